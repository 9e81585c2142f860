"""The deploying guide, followed with the real sam against MiniStack, whose functions are the arm64 build under qemu."""

import itertools
import re
from types import SimpleNamespace

import pytest

from tests.deploy.conftest import TIDES
from tests.deploy.ministack import build, current_clone
from tests.deploy.people import Agent, Api, Owner, patiently
from tests.support.pdfs import pdf
from tests.support.web import KEYS, article, keys

pytestmark = pytest.mark.toolchain


@pytest.fixture(scope="module")
def live(account, providers, tmp_path_factory):
    clone = build(current_clone(tmp_path_factory.mktemp("clone")))
    stack = account.deploy(clone, "searchport")
    owner = Owner(stack, providers.variables(), tmp_path_factory.mktemp("home"))
    # It prints the key even when its test search meets a cold start that is too slow.
    first_setup = owner.attempt("setup", **keys("serper"))
    key = re.search(r"sp_[\w-]{43}", first_setup.stdout)[0]
    api = Api(stack)
    yield SimpleNamespace(clone=clone, stack=stack, owner=owner, setup=first_setup, api=api, agent=Agent(api, key))
    assert not re.search(f"canary|{key}", stack.logs())


def test_a_clone_that_was_never_built_is_refused(account, tmp_path):
    done = account.sam(current_clone(tmp_path), "deploy", "--stack-name", "unbuilt")
    assert done.returncode != 0
    assert re.search(r"not found at .*\.aws-sam/build/template\.yaml", done.stderr)
    assert "unbuilt" not in [
        each["StackName"] for each in account.call("cloudformation", "list_stacks")["StackSummaries"]
    ]


def test_setup_copies_the_key_and_its_test_search_is_answered(live):
    assert "Copied SERPER_API_KEY to SSM" in live.setup.stderr
    assert live.stack.outputs["McpUrl"] in live.setup.stdout
    assert "Test search: serper answered" in patiently(lambda: live.owner.run("setup")).stderr


def test_a_misspelt_provider_is_refused_before_the_stack_changes(live, account):
    done = account.sam(live.clone, "deploy", "--parameter-overrides", "ProviderOrder=serper,tavilly")
    assert done.returncode != 0 and "ProviderOrder" in done.stderr
    assert live.stack.function("EndpointFunction")["Environment"]["Variables"]["SEARCH_PROVIDER_ORDER"] == ""


def test_doctor_tries_the_stacks_own_key_from_inside_it(live, providers):
    def examine():
        providers.received.clear()
        # Only Serper's search has a stand-in here, so the other checks fail.
        report = live.owner.attempt("doctor").output
        assert re.search(r"ok +store .*DynamoDB", report) and re.search(r"ok +search serper", report), report
        assert KEYS["SERPER"] in [request.headers.get("x-api-key") for request in providers.received]

    patiently(examine)


def test_the_documented_policy_is_enough_for_the_other_commands(live):
    for command in (
        "config set SEARCH_DEPTH standard",
        "config list",
        "config unset SEARCH_DEPTH",
        "keys create nightly",
        "keys cap nightly --daily-usd 2",
        "keys revoke nightly",
        "usage",
        "providers --status",
        "cache stats",
        "cache clear",
        "connect cursor",
    ):
        live.owner.run(*command.split())


def test_both_functions_are_arm64_with_a_whole_core(live):
    for name in ("EndpointFunction", "JobFunction"):
        function = live.stack.function(name)
        assert (function["Architectures"], function["MemorySize"]) == (["arm64"], 1769)


def test_a_lookup_quotes_the_page_that_it_found(live):
    def look_up():
        reply = live.agent.call("lookup", question="What causes the tides?")
        assert TIDES in str(reply["sources"]), reply

    patiently(look_up)


def test_a_pdf_is_read(live, providers):
    document = pdf("Spring tides follow the full moon.", "Neap tides follow the quarter moon.")
    providers.answers["files"] = lambda request: (200, document, {"content-type": "application/pdf"})
    page = patiently(lambda: live.agent.call("scrape", url=f"{providers.url}/files/tides.pdf", force_refresh=True))
    assert re.search("Spring tides follow.*Neap tides follow", page["content"], re.DOTALL)


def test_research_runs_on_the_state_machine_and_the_job_function(live):
    # The same request would join the same job.
    questions = (f"What causes the tides on {count} coasts?" for count in range(2, 10))

    def research():
        job = live.agent.follow(live.agent.call("deep_research", query=next(questions), depth="basic", wait_seconds=0))
        assert job["status"] == "completed" and "pull of the moon" in job["result"]["report"], job
        return job

    job = patiently(research)
    executions = live.stack.account.call(
        "stepfunctions", "list_executions", stateMachineArn=live.stack.ids["JobMachine"]
    )
    assert job["job_id"] in [each["name"] for each in executions["executions"]]


def test_a_crawl_runs_there_too(live, providers):
    def site(request):
        if request.path.endswith("/"):
            return article("Guide", "Start here.", '<p>Read on about <a href="tides">the tides</a>.</p>')
        if request.path.endswith("/tides"):
            return article("Tides", TIDES)
        return 404, ""

    providers.answers["guide"] = site
    editions = itertools.count()

    def crawl():
        url = f"{providers.url}/guide/{next(editions)}/"
        job = live.agent.follow(live.agent.call("crawl", url=url, wait_seconds=0))
        assert job["status"] == "completed", job
        assert [page.get("title") for page in job["result"]["pages"]] == ["Guide", "Tides"]

    patiently(crawl)
    assert "aws" in [row["provider"] for row in live.owner.rows("usage")]


def test_rest_and_its_openapi_document_are_reached_through_the_api(live):
    assert "/v1/search" in live.api.get("/openapi.json").json["paths"]
    assert live.api.send({"query": "tides"}, path="/v1/search").status == 401

    def search():
        reply = live.api.send({"query": "tides"}, path="/v1/search", headers=live.agent.headers)
        assert reply.status == 200 and reply.json["results"][0]["title"] == "Tides", reply.text

    patiently(search)


def test_deleting_a_second_stack_leaves_the_first_ones_artifacts(live, account):
    def artifacts():
        (bucket,) = account.call("s3", "list_buckets")["Buckets"]
        return {each["Key"] for each in account.call("s3", "list_objects_v2", Bucket=bucket["Name"])["Contents"]}

    before = artifacts()
    account.deploy(live.clone, "staging")
    assert artifacts() > before
    done = account.sam(live.clone, "delete", "--stack-name", "staging", "--no-prompts")
    assert done.returncode == 0, done.stdout + done.stderr
    assert artifacts() == before
