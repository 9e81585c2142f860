"""A crawl through the real state machine in moto, with a step whose process is killed."""

import asyncio
import json
import os
import subprocess
import sys
import time

import pytest

from searchport import Searchport
from searchport.lambdas import endpoint, jobs
from tests.crawl.sites import numbered
from tests.support.deployment import moto_cloud
from tests.support.lambdas import Caller, instance
from tests.support.loopback import upstream

pytestmark = pytest.mark.real_time

PAGES = 12
ONE_STEP = """
import json, os, sys
from searchport.lambdas.jobs import jobs_handler
from tests.support.events import lambda_context
jobs_handler(os.environ)(json.loads(sys.argv[1]), lambda_context())
"""


def locally(variables, folder, url):
    async def crawl():
        async with Searchport(variables | {"SEARCH_DATA_DIR": str(folder)}) as client:
            return (await client.crawl(url, question="page number 7")).model_dump(mode="json")

    return asyncio.run(crawl())


def test_a_crawl_whose_step_is_killed_halfway_ends_as_it_does_on_the_local_runner(tmp_path):
    answer = numbered(PAGES)
    doomed = []
    ahead = []

    def clock():
        return time.time() + sum(ahead)

    def serve(request):
        if request.service == "p6" and doomed:
            doomed.pop().kill()
        return answer(f"/{request.service}")

    with upstream() as site, moto_cloud() as cloud:
        site.answers = dict.fromkeys(["", *(f"p{number}" for number in range(PAGES))], serve)
        stack = cloud.deploy()
        job_variables = stack.variables("JobFunction") | site.variables()
        endpoint_variables = stack.variables("EndpointFunction") | site.variables()
        exits = []

        def as_lambda(event):
            if exits:
                return run_step(event), False
            process = subprocess.Popen(
                [sys.executable, "-c", ONE_STEP, json.dumps(event)], env=os.environ | job_variables
            )
            doomed.append(process)
            exits.append(process.wait())
            # Past the lease that the dead step still holds on its job.
            ahead.append(13)
            return {"errorType": "Runtime.ExitError", "errorMessage": "signal: killed"}, True

        with (
            instance(jobs.handler_for, job_variables, clock=clock) as run_step,
            instance(endpoint.handler_for, endpoint_variables, clock=clock) as call,
        ):
            stack.run_jobs_with(as_lambda)
            caller = Caller(call, stack.create_key())
            job = caller.finished(caller.json("crawl", url=site.url, question="page number 7", wait_seconds=0))
            assert stack.ended("JobMachine", job["job_id"])[0] == "SUCCEEDED"
            assert caller.json("scrape", url=f"{site.url}/p3")["cached"]

        asked = [request.service for request in site.received]
        assert exits == [-9] and asked.count("p6") == 2 and asked.count("robots.txt") == asked.count("p1") == 1
        assert (job["status"], len(job["result"]["pages"])) == ("completed", PAGES)
        assert job["result"] == locally(site.variables(), tmp_path, site.url)["result"]
