"""The real state machine files, run by moto with the real handlers under their roles."""

import asyncio
import time

import pytest

from searchport.jobs.runners import StepFunctionsRunner
from searchport.lambdas import jobs
from searchport.research.steps import Research
from tests.support.product import Product
from tests.support.web import article, body_of, chat, goto, keys, organic, serper_reply

QUESTION = "What causes the tides?"
KEYS = keys("serper", "openrouter")


@pytest.fixture
def stack(cloud, warm, web):
    web.on("serper.test/search", lambda request: {"organic": hidden_in_part(body_of(request)["q"]), "credits": 1})
    web.on("pages", article("Tides", "The pull of the moon causes the tides, which rise twice a day on most coasts."))
    web.on("openrouter.test", model)
    stack = cloud.deploy()
    stack.put_secrets(KEYS)
    stack.steps, stack.faults, invoke = [], [], warm(jobs, stack.variables("JobFunction"))

    def as_lambda(event):
        stack.steps.append(event)
        try:
            if stack.faults:
                raise stack.faults.pop()
            return invoke(event), False
        except Exception as error:
            return {"errorType": type(error).__name__, "errorMessage": str(error)}, True

    stack.run_jobs_with(as_lambda)
    return stack


def hidden_in_part(query):
    first, *rest = organic(query)
    return [first | {"link": goto("hidden")}, *rest]


def model(request):
    is_report = "research report" in body_of(request)["messages"][0]["content"]
    return chat("The pull of the moon causes the tides [1]." if is_report else '["tides", "moon", "sun"]')


def ask_again(web, seconds):
    """Serper resolves the first link and asks for time, then resolves the rest."""
    first = {"organic": [{"link": "https://a.example/page"}, {"link": goto("b")}], "retryAfter": seconds}
    web.on("serper.test/resolve", [first, lambda request: serper_reply("/resolve", body_of(request))])


def locally(web, folder, tool, **arguments):
    async def run():
        product = Product(web, folder, KEYS, clock=time.time)
        try:
            return await product.job(tool, **arguments)
        finally:
            await product.runtime.aclose()

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("tool", "resource", "arguments", "steps"),
    [
        ("resolve_links", "JobMachine", {"links": [goto("a"), goto("b")]}, "resolve"),
        ("deep_research", "JobMachine", {"query": QUESTION, "depth": "basic"}, "plan search resolve read write"),
    ],
)
def test_a_machine_finishes_its_job_with_the_local_runners_result(
    stack, connect, web, tmp_path, tool, resource, arguments, steps
):
    caller = connect(stack)
    job = caller.finished(caller.json(tool, wait_seconds=0, **arguments))
    assert job["status"] == "completed" and job["result"]
    assert stack.ended(resource, job["job_id"])[0] == "SUCCEEDED"
    assert stack.steps == [{"job_id": job["job_id"], "step": step, "wait": 0} for step in steps.split()]
    assert job | {"job_id": ""} == locally(web, tmp_path, tool, **arguments) | {"job_id": ""}


def test_retry_after_is_spent_in_a_wait_state(stack, connect, web):
    ask_again(web, 1)
    caller = connect(stack)
    job = caller.finished(caller.json("resolve_links", links=[goto("a"), goto("b")]))
    assert [each["url"] for each in job["result"]["links"]] == ["https://a.example/page", "https://b.example/page"]
    states = ["RunStep", "WhatNext", "Wait", "RunStep", "WhatNext", "Done"]
    assert stack.ended("JobMachine", job["job_id"]) == ("SUCCEEDED", states)


def test_a_step_that_fails_once_is_tried_again(stack, connect):
    stack.faults.append(MemoryError())
    caller = connect(stack)
    assert caller.finished(caller.json("resolve_links", links=[goto("a")]))["status"] == "completed"
    assert len(stack.steps) == 2


def test_a_step_that_fails_three_times_ends_the_job_with_its_cause_and_what_was_gathered(stack, connect, monkeypatch):
    async def broken(self, step):
        raise ZeroDivisionError

    monkeypatch.setattr(Research, "_write", broken)
    caller = connect(stack)
    job = caller.finished(caller.json("deep_research", query=QUESTION, depth="basic"))
    assert job["status"] == "partial" and job["result"]["sources"]
    assert "the write step failed (" in job["progress"]
    assert ["error" in event for event in stack.steps if event["step"] == "write"] == [False, False, False, True]
    status, states = stack.ended("JobMachine", job["job_id"])
    assert (status, states[-2:]) == ("FAILED", ["EndJob", "Failed"])


def test_an_aborted_execution_ends_the_job_with_what_was_gathered(stack, connect, web, clock):
    ask_again(web, 3)
    caller = connect(stack)
    job = caller.json("resolve_links", links=[goto("a"), goto("b")], wait_seconds=0)
    while "asking again" not in job["progress"]:
        job = caller.json("get_job", job_id=job["job_id"], wait_seconds=0.1)
    stack.cloud.call("stepfunctions", "stop_execution", executionArn=stack.execution("JobMachine", job["job_id"]))
    assert stack.ended("JobMachine", job["job_id"])[0] == "ABORTED"
    clock.ahead = StepFunctionsRunner.grace + 5
    job = caller.finished(job)
    assert job["status"] == "partial" and "aborted" in job["progress"]
    assert [each["url"] for each in job["result"]["links"]] == ["https://a.example/page", None]
