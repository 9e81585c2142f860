"""The upgrading guide, followed on MiniStack: deploy the last release, use it, upgrade it, and roll it back."""

import asyncio
import json
import os
import subprocess
import threading
import time
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from searchport.jobs.runners import StepFunctionsRunner
from searchport.store.dynamodb import DynamoStore
from searchport.util.aws import Aws
from searchport.util.clock import DAY
from tests.deploy.conftest import TIDES
from tests.deploy.ministack import RELEASED, build, current_clone, released_clone
from tests.deploy.people import Agent, Api, Owner, patiently
from tests.support.emulator import python313
from tests.support.packages import install_once
from tests.support.reference import ROOT
from tests.support.sign_in import App
from tests.support.web import chat, keys

pytestmark = pytest.mark.toolchain
NAME = "searchport"


class ReleasedOwner:
    """Runs the release's own `searchport` command, with the libraries that it pinned."""

    def __init__(self, clone, stack):
        def installation(folder):
            yield ["uv", "venv", "-q", "--clear", "--no-project", "--python", python313(), folder]
            pins = f'git -C "$1" show {RELEASED}:shared/requirements.txt'
            yield ["sh", "-c", f'{pins} | uv pip install -q --only-binary :all: --python "$0" -r -', folder, ROOT]

        self._python = install_once("released", installation) / "bin/python"
        aws = {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
        own = {"AWS_ENDPOINT_URL": stack.account.url, "PYTHONPATH": str(clone / "shared"), "HOME": str(clone)}
        self._variables = aws | own

    def run(self, *arguments):
        command = [self._python, "-P", "-m", "searchport", *arguments, "--stack", NAME]
        return subprocess.check_output(command, env=self._variables, text=True).strip()

    def rows(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json"))


class SlowWriter:
    """A research model that does not answer the request for the report until it is released."""

    def __init__(self):
        self.asked = threading.Event()
        self.released = threading.Event()

    def __call__(self, request):
        if TIDES not in json.dumps(request.body):
            return chat('["tides"]')
        self.asked.set()
        self.released.wait(600)
        return chat("The pull of the moon causes the tides [1].")


def searches(agent, query="tides"):
    """Checks that the agent gets results, and gives the reply."""
    reply = patiently(lambda: agent.call("search", query=query))
    assert [each["title"] for each in reply["results"]] == ["Tides"]
    return reply


def serper_spend(rows):
    return {row["key"]: row["usd"] for row in rows if row["provider"] == "serper"}


@pytest.fixture(scope="module")
def released(account, providers, tmp_path_factory):
    """A stack of the last release that has keys, usage, a sign-in and a job in mid-run."""
    clone = build(released_clone(tmp_path_factory.mktemp("released")))
    stack = account.deploy(clone, NAME, "--parameter-overrides", "OAuth=true", "DailyUsd=5", "ProviderOrder=Serper")
    for name, value in keys("serper", "openrouter").items():
        account.call("ssm", "put_parameter", Name=f"/searchport/{NAME}/{name}", Value=value, Type="SecureString")

    owner = ReleasedOwner(clone, stack)
    api = Api(stack)
    key = owner.run("keys", "create", "agent", "--daily-usd", "3")
    agent = Agent(api, key)
    researcher = Agent(api, owner.run("keys", "create", "researcher"))
    revoked = Agent(api, owner.run("keys", "create", "revoked"))
    owner.run("keys", "revoke", "revoked")

    search = searches(agent)
    app = App(api)
    tokens = app.exchange(app.code(key, resource=None)).json

    writer = providers.answers["openrouter"] = SlowWriter()
    questions = (f"What causes the tides on {count} coasts?" for count in range(2, 10))

    def research_as_far_as_the_report():
        job = researcher.call("deep_research", query=next(questions), depth="basic", wait_seconds=0)
        assert writer.asked.wait(120), researcher.call("get_job", job_id=job["job_id"], wait_seconds=0)
        return job

    job = patiently(research_as_far_as_the_report)
    yield SimpleNamespace(
        clone=clone,
        stack=stack,
        owner=owner,
        api=api,
        agent=agent,
        researcher=researcher,
        revoked=revoked,
        search=search,
        app=app,
        tokens=tokens,
        writer=writer,
        job=job,
        keys=owner.rows("keys", "list"),
        spend=serper_spend(owner.rows("usage")),
    )
    writer.released.set()


@pytest.fixture(scope="module")
def upgraded(released, account, providers, tmp_path_factory):
    clone = build(current_clone(tmp_path_factory.mktemp("current")))
    # AWS ends the executions of a state machine that an update deletes. MiniStack would let them go on.
    machine = released.stack.ids["ResearchMachine"]
    running = account.call("stepfunctions", "list_executions", stateMachineArn=machine, statusFilter="RUNNING")
    for execution in running["executions"]:
        account.call("stepfunctions", "stop_execution", executionArn=execution["executionArn"])
    stack = account.deploy(clone, NAME)
    released.writer.released.set()
    owner = Owner(stack, providers.variables(), tmp_path_factory.mktemp("home"))
    return SimpleNamespace(stack=stack, owner=owner, keys=owner.rows("keys", "list"), usage=owner.rows("usage"))


@pytest.fixture(scope="module")
def rolled_back(released, upgraded, account, providers):
    """The newer version serves for a while first, so that the table holds what it stores."""
    newcomer = Agent(released.api, upgraded.owner.run("keys", "create", "newcomer").stdout.strip())
    searches(newcomer, "stored by the newer version")
    patiently(lambda: newcomer.call("scrape", url=f"{providers.url}/pages/newer"))
    patiently(lambda: newcomer.call("lookup", question="What causes the tides?"))
    stack = account.deploy(released.clone, NAME)
    upgraded.owner.run("cache", "clear")
    return SimpleNamespace(stack=stack, newcomer=newcomer)


def skip_the_grace_period(stack, job_id):
    """A reader ends a job that has shown no sign of life for some minutes. This has them pass at once."""

    async def age():
        aws = Aws()
        store = DynamoStore(stack.outputs["TableName"], aws, time.time)
        item = await store.get("job", job_id)
        aged = item.value | {"expected_by": item.value["expected_by"] - StepFunctionsRunner.grace}
        await store.swap("job", job_id, aged, DAY, expect=item.version)
        aws.close()

    with patch.dict(os.environ, AWS_ENDPOINT_URL=stack.account.url):
        asyncio.run(age())


def test_an_upgrade_keeps_the_url_the_table_and_the_parameters(released, upgraded):
    for output in ("McpUrl", "TableName"):
        assert upgraded.stack.outputs[output] == released.stack.outputs[output]
    function = upgraded.stack.function("EndpointFunction")
    assert function["Environment"]["Variables"]["SEARCH_DAILY_USD"] == "5"
    assert function["MemorySize"] == 1769


def test_an_upgrade_keeps_the_keys_with_their_caps_and_usage(released, upgraded):
    for before, after in zip(released.keys, upgraded.keys, strict=True):
        assert before.items() <= after.items()
    assert serper_spend(upgraded.usage)["agent"] == released.spend["agent"] > 0
    searches(released.agent, "after the upgrade")
    assert released.revoked.status_of_listing() == 401


def test_the_upgraded_stack_runs_the_new_code_on_what_the_old_stored(released, upgraded):
    assert released.api.get("/openapi.json").status == 200
    refined = patiently(lambda: released.agent.call("refine", search_id=released.search["search_id"]))
    assert [each["title"] for each in refined["results"]] == ["Tides"]


def test_an_upgrade_keeps_a_sign_in(released, upgraded):
    searches(Agent(released.api, released.tokens["access_token"]))
    refreshed = released.app.refresh(released.tokens)
    assert refreshed.status == 200, refreshed.text
    searches(Agent(released.api, refreshed.json["access_token"]))


def test_a_job_that_was_running_ends_with_its_evidence(released, upgraded, providers):
    skip_the_grace_period(upgraded.stack, released.job["job_id"])
    job = released.researcher.follow(released.job)
    assert job["status"] in ("completed", "partial"), job
    assert [each["url"] for each in job["result"]["sources"]] == [f"{providers.url}/pages/tides"]
    assert "pull of the moon" in job["result"]["report"]


def test_a_rollback_keeps_the_url_and_runs_the_old_code(released, rolled_back):
    assert rolled_back.stack.outputs["McpUrl"] == released.stack.outputs["McpUrl"]
    assert released.api.get("/openapi.json").status == 404


def test_a_rolled_back_stack_accepts_its_keys_and_searches(released, rolled_back):
    searches(released.agent, "after the rollback")
    searches(rolled_back.newcomer, "stored by the newer version")
    searches(rolled_back.newcomer, "What causes the tides?")
    assert released.revoked.status_of_listing() == 401


def test_a_rolled_back_stack_reads_pages_and_reports_its_status_and_usage(released, rolled_back, providers):
    page = patiently(lambda: rolled_back.newcomer.call("scrape", url=f"{providers.url}/pages/newer"))
    assert TIDES in page["content"]
    assert patiently(lambda: released.agent.call("status"))["providers"]
    assert serper_spend(released.owner.rows("usage"))["newcomer"] > 0
