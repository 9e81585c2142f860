"""The quotas of a new AWS account, met head on."""

import asyncio
import json
import threading
import time
from unittest.mock import patch

import pytest
from botocore.session import Session

from searchport.api.variables import StackParameters
from searchport.util.aws import Aws
from tests.support.loopback import upstream
from tests.support.template import machine
from tests.support.web import article

SSM_READS_A_SECOND = 40
CONCURRENCY = 10


class ThrottledSsm:
    """Answers so many reads in each second, and refuses the rest as SSM does. Its first second is used up."""

    def __init__(self):
        self.refused = 0
        self._answered = []
        self._lock = threading.Lock()

    def __call__(self, request):
        with self._lock:
            now = time.monotonic()
            self._answered = self._answered or [now] * SSM_READS_A_SECOND
            if sum(now - moment < 1 for moment in self._answered) >= SSM_READS_A_SECOND:
                self.refused += 1
                return 400, {"__type": "ThrottlingException", "message": "Rate exceeded"}
            self._answered.append(now)
        return {"Parameters": [{"Name": "/searchport/test/SERPER_API_KEY", "Value": "k"}]}


@pytest.mark.real_time
async def test_a_hundred_cold_starts_at_once_all_get_their_keys_from_ssm(monkeypatch):
    instances = [Aws() for _ in range(100)]
    # One session spares each instance reading SSM's description. Each still has its own client and retries.
    with upstream() as server, patch("botocore.session.Session", return_value=Session()):
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"{server.url}/ssm")
        ssm = server.answers["ssm"] = ThrottledSsm()
        try:
            reads = [StackParameters(aws, "/searchport/test", time.time).current() for aws in instances]
            assert await asyncio.gather(*reads) == [{"SERPER_API_KEY": "k"}] * len(instances)
        finally:
            for aws in instances:
                aws.close()
    assert ssm.refused


class SmallAccount(Aws):
    """Step Functions, retrying a throttled step as the real state machine does, and Lambda with its few slots."""

    def __init__(self):
        super().__init__()
        self.slots = asyncio.Semaphore(CONCURRENCY)
        self.worker = None
        self.executions = []
        self.throttled = 0

    async def call(self, service, operation, params, **options):
        assert operation == "start_execution"
        self.executions.append(asyncio.create_task(self._execute(**json.loads(params["input"]))))
        return {}

    async def _execute(self, job_id, step, wait):
        while step:
            await asyncio.sleep(wait)
            await self._find_a_slot()
            async with self.slots:
                following = await self.worker.run(job_id, step)
            step, wait = following.step, following.wait

    async def _find_a_slot(self):
        retrier = machine("JobMachine")["States"]["RunStep"]["Retry"][0]
        for attempt in range(retrier["MaxAttempts"]):
            if not self.slots.locked():
                return
            self.throttled += 1
            pause = retrier["IntervalSeconds"] * retrier["BackoffRate"] ** attempt
            await asyncio.sleep(min(pause, retrier["MaxDelaySeconds"]))
        pytest.fail("a step never found a free slot")


@pytest.mark.parametrize("seconds_between_calls", [0.05, 2])
async def test_ten_calls_that_wait_on_jobs_do_not_starve_their_steps(start, web, seconds_between_calls):
    web.on("pages", article("Tides", "The pull of the moon causes the tides, which rise twice a day on most coasts."))
    account = SmallAccount()
    product = start("serper", seams={"aws": account, "in_lambda": True}, SEARCH_JOB_MACHINE="machine")
    account.worker = (await product.runtime.services()).jobs.worker

    async def call(tool, **arguments):
        # A throttled caller asks again a second later, and holds no place in a queue.
        while account.slots.locked():  # noqa: ASYNC110
            await asyncio.sleep(1)
        async with account.slots:
            return await product.json(tool, **arguments)

    async def agent(number):
        job = await call("deep_research", query=f"What causes the tides on {number} coasts?", depth="basic")
        while job["status"] == "working":
            await asyncio.sleep(seconds_between_calls)
            job = await call("get_job", job_id=job["job_id"])
        return job["status"]

    began = asyncio.get_running_loop().time()
    assert await asyncio.gather(*map(agent, range(CONCURRENCY))) == ["completed"] * CONCURRENCY
    assert asyncio.get_running_loop().time() - began < 60
    await asyncio.gather(*account.executions)
    assert account.throttled
