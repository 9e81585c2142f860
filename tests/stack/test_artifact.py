"""The built functions under the Lambda emulator, with the real template's table, roles and state machines on moto."""

import asyncio
import json
import re
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from searchport.tools.catalog import DEFAULT
from tests.providers.test_recordings import ANSWERS, FAILURES, recording, untracked
from tests.support.deployment import moto_cloud
from tests.support.emulator import emulated
from tests.support.gateway import gateway
from tests.support.inspector import inspect
from tests.support.lambdas import Caller, RestCaller
from tests.support.loopback import upstream
from tests.support.pdfs import pdf
from tests.support.reference import ROOT
from tests.support.template import sam_local_variables
from tests.support.web import article, goto, keys

pytestmark = pytest.mark.toolchain
REPLAYED = ("recorded/serper/", "recorded/html-engines/duckduckgo", "recorded/html-engines/bing")
VIDEO_ID = re.compile(r"youtube\.com/(?:watch\?v=|live/)([\w-]{11})")
LOOPBACK_ONLY = ROOT / "tests/stack/loopback_only.py"
REVISIONS = {"modern": "2026-07-28", "legacy": "2025-11-25"}
NEEDS = {"reviews": {"place_id": "ChIJ"}, "lens": {"image_url": "https://pictures.example/a.jpg"}}


@pytest.fixture(scope="module")
def cloud():
    with moto_cloud() as cloud:
        yield cloud


@contextmanager
def deployed(cloud):
    with upstream() as server, gateway() as front, ExitStack() as stack:
        deployment = cloud.deploy()
        deployment.put_secrets(keys("serper"))
        front.function, jobs = (
            stack.enter_context(emulated(name, deployment.variables(name) | server.variables(), LOOPBACK_ONLY))
            for name in ("EndpointFunction", "JobFunction")
        )
        deployment.run_jobs_with(lambda event: (result := jobs(event), "errorType" in result))
        key = deployment.create_key()
        yield SimpleNamespace(deployment=deployment, server=server, front=front, key=key)
        assert not re.search(f"canary|Traceback|{key}", front.function.log() + jobs.log())


@pytest.fixture(scope="module")
def shared(cloud):
    with deployed(cloud) as live:
        yield live


@pytest.fixture
def live(shared):
    shared.front.events.clear()
    with patch.dict(shared.server.answers):
        yield shared


@pytest.fixture(params=[Caller, RestCaller], ids=["mcp", "rest"])
def caller(live, request):
    return request.param(live.front.function, live.key)


def replayed(recordings):
    files = [file for file in recordings if file.startswith(REPLAYED)]
    assert files
    return files


def check_links(reply, wanted):
    """The reply has the recording's links in order. Only another address of a video that it has may be left out."""
    found = [each.get("url", "") for each in reply["results"]]
    videos = set(VIDEO_ID.findall(" ".join(found)))
    kept = [link for link in wanted if link in found or not videos.intersection(VIDEO_ID.findall(link))]
    assert found == kept, reply["notes"]


def with_python_client(live, era, calls):
    async def run():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {live.key}"}, timeout=40) as http,
            Client(
                streamable_http_client(live.front.url, http_client=http), mode="auto" if era == "modern" else era
            ) as client,
        ):
            assert len((await client.list_tools()).tools) == len(DEFAULT)
            return [await client.call_tool("search", arguments) for arguments in calls]

    results = asyncio.run(run())
    assert live.front.events[-1]["headers"]["mcp-protocol-version"] == REVISIONS[era]
    return results


def replay(live, file, status=200):
    """Has the recording's provider answer with it, and gives a search that goes there."""
    provider, body = recording(file)
    kind = {"content-type": "application/json"} if file.endswith(".json") else {}
    live.server.answers[provider] = lambda request: (status, body, kind)
    return {"query": file, "provider": provider, "force_refresh": True, "output_format": "json"}


@pytest.mark.parametrize("era", REVISIONS)
@pytest.mark.parametrize("file", replayed(ANSWERS))
def test_the_python_client_gets_every_recordings_results_twice_in_a_row(live, file, era):
    kind, count, expected = ANSWERS[file]
    arguments = replay(live, file) | {"type": kind, "num_results": max(count, 1)} | NEEDS.get(kind, {})
    wanted = [untracked(link) for link in expected(recording(file)[1].decode())]
    for result in with_python_client(live, era, [arguments] * 2):
        assert not result.is_error, result.content[0].text
        reply = json.loads(result.content[0].text)
        check_links(reply, wanted)
        assert not reply["cached"]


@pytest.mark.parametrize("file", replayed(ANSWERS))
def test_rest_gives_every_recordings_results(live, file):
    kind, count, expected = ANSWERS[file]
    arguments = replay(live, file) | {"type": kind, "num_results": max(count, 1)} | NEEDS.get(kind, {})
    reply = RestCaller(live.front.function, live.key).json("search", **arguments)
    wanted = [untracked(link) for link in expected(recording(file)[1].decode())]
    check_links(reply, wanted)


@pytest.mark.parametrize("file", replayed(FAILURES))
def test_a_recorded_failure_comes_out_as_the_right_error_twice_in_a_row(cloud, file):
    status, kind = FAILURES[file]
    # A stack of its own, since a failure rests its provider.
    with deployed(cloud) as live:
        for era in REVISIONS:
            for result in with_python_client(live, era, [replay(live, file, status)] * 2):
                assert result.is_error and kind in result.content[0].text


@pytest.mark.parametrize("era", REVISIONS)
def test_the_inspector_lists_tools_and_searches_twice_in_a_row(live, era):
    file = "recorded/serper/search-2.json"
    assert len(inspect(live.front.url, live.key, era, "tools/list")["tools"]) == len(DEFAULT)
    for _ in range(2):
        result = inspect(live.front.url, live.key, era, "tools/call", "search", num_results=10, **replay(live, file))
        found = [each["url"] for each in json.loads(result["content"][0]["text"])["results"]]
        assert found == [untracked(link) for link in ANSWERS[file][2](recording(file)[1].decode())]
    assert REVISIONS[era] in {event["headers"].get("mcp-protocol-version") for event in live.front.events}


def test_the_inspector_follows_a_task_to_its_result(live):
    result = inspect(live.front.url, live.key, "modern", "tools/call", "resolve_links", links=[goto("task")])
    assert "https://task.example/page" in result["content"][0]["text"]
    assert "tasks/get" in [event["headers"].get("mcp-method") for event in live.front.events]


def test_research_runs_through_the_built_job_function(live, caller):
    def search(request):
        return {"organic": [{"title": "Tides", "link": f"{live.server.url}/pages/tides", "snippet": "On tides."}]}

    live.server.answers["serper"] = search
    # With the same key, it would join the job that the other interface started.
    caller.key = live.deployment.create_key(type(caller).__name__)
    job = caller.finished(caller.json("deep_research", query="tides and the moon", depth="basic"))
    assert job["status"] == "completed" and "is about tides and the moon" in job["result"]["report"]
    assert live.deployment.ended("JobMachine", job["job_id"])[0] == "SUCCEEDED"


def test_research_quotes_the_results_of_a_recorded_search(live, caller):
    found = json.loads(recording("recorded/serper/search-3.json")[1])
    # Its links are turned to pages on this machine, each of which says what the recording says of it.
    rows = {f"/{number}": row for number, row in enumerate(found["organic"])}
    for path, row in rows.items():
        row["link"] = f"{live.server.url}/pages{path}"
    live.server.answers["serper"] = lambda request: found
    live.server.answers["pages"] = lambda request: article(rows[request.path]["title"], rows[request.path]["snippet"])

    caller.key = live.deployment.create_key(f"recorded-{type(caller).__name__}")
    job = caller.finished(caller.json("deep_research", query=found["searchParameters"]["q"], depth="basic"))
    assert job["status"] == "completed"
    cited = {source["url"]: source["title"] for source in job["result"]["sources"]}
    assert cited == {row["link"]: row["title"] for row in rows.values()}
    assert rows["/0"]["snippet"] in job["result"]["report"]


def test_scrape_gives_a_readers_recorded_page(live, caller):
    read = json.loads(recording("recorded/serper/scrape-1.json")[1])
    live.server.answers["serper_scrape"] = lambda request: read
    page = caller.json("scrape", url="https://example.com/", provider="serper", force_refresh=True)
    assert (page["via"], page["title"], page["cached"]) == ("serper", read["metadata"]["title"], False)
    assert page["content"] == read["markdown"]
    assert live.server.received[-1].body["url"] == "https://example.com/"


def test_it_reads_html_and_pdf(live, caller):
    paragraphs = [f"Paragraph {n} tells how the moon pulls on the oceans, twice in every day." for n in range(12)]
    pages = {
        "/a": article("Tides", *paragraphs).replace("main>", "div>"),
        "/a.pdf": (200, pdf("Spring tides follow the full moon."), {"content-type": "application/pdf"}),
    }
    live.server.answers["pages"] = lambda request: pages[request.path]
    page = caller.json("scrape", url=f"{live.server.url}/pages/a", force_refresh=True)
    assert paragraphs[-1] in page["content"]
    answers = caller.json("scrape", url=f"{live.server.url}/pages/a.pdf", questions=["moons"], force_refresh=True)
    assert "Spring tides" in json.dumps(answers)


def test_it_knows_countries_and_languages(live, caller):
    caller.json("search", query="Gezeiten", country="Germany", search_lang="German", force_refresh=True)
    assert live.server.received[-1].body.items() >= {"gl": "de", "hl": "de"}.items()


def test_sam_local_mode_needs_no_table_and_makes_no_aws_call():
    with upstream() as server:
        variables = sam_local_variables() | server.variables() | keys("serper")
        with emulated("EndpointFunction", variables | {"AWS_ENDPOINT_URL": f"{server.url}/aws"}) as function:
            for name, status in (("health", 200), ("no-key", 401), ("tools-list", 200), ("search", 200)):
                result = function(json.loads((ROOT / f"events/{name}.json").read_text()))
                assert result["statusCode"] == status
            assert "https://site0.example/" in result["body"]
            caller = Caller(function, "local-token")
            job = caller.finished(caller.json("resolve_links", links=[goto("a")], wait_seconds=0))
            assert job["result"]["links"][0]["url"] == "https://a.example/page"
    assert {request.service for request in server.received} == {"serper"}
