import json
import subprocess
import sys
import tempfile

import pytest

from searchport.lambdas import endpoint, jobs
from searchport.util.aws import Aws
from tests.support.events import api_event, rpc
from tests.support.lambdas import Caller
from tests.support.loopback import upstream
from tests.support.reference import ROOT
from tests.support.template import sam_local_variables
from tests.support.web import article, goto, keys

# Event: its function, the status, and what the result holds.
EVENTS = {
    "health": (endpoint, 200, "auth_required"),
    "no-key": (endpoint, 401, "key is required"),
    "tools-list": (endpoint, 200, "deep_research"),
    "search": (endpoint, 200, "https://site0.example/rust-async-runtimes"),
    "scrape": (endpoint, 200, "The moon pulls"),
    "research": (endpoint, 200, "The moon pulls"),
    "job-step": (jobs, None, '"step": ""'),
}
PARSERS = {"trafilatura", "lxml", "turbohtml", "html_to_markdown", "pypdfium2", "liteparse", "anydoc", "feedparser"}
_LOADED = """
import json, sys
from functions.endpoint.app import handler
for event in json.load(sys.stdin):
    assert "isError\\":true" not in handler(event, None)["body"]
    print("loaded", *sys.modules)
"""


@pytest.fixture
def variables(web, monkeypatch, tmp_path):
    """With the paid AWS services on, to show that they stay unused."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(Aws, "client", lambda *args, **kwargs: pytest.fail("sam local made an AWS client"))
    page = article("Tides", "The moon pulls on the oceans, and that is what causes the tides twice a day.")
    web.on("pages", page)
    web.on("example.com", page)
    return sam_local_variables(AgentCore="true", BedrockModel="vendor.model") | keys("serper")


@pytest.mark.parametrize("name", sorted({*EVENTS, *(path.stem for path in (ROOT / "events").iterdir())}))
def test_every_sample_event_works_with_the_example_env_file(name, warm, variables):
    function, status, expected = EVENTS[name]
    result = warm(function, variables)(json.loads((ROOT / f"events/{name}.json").read_text()))
    assert result.get("statusCode") == status
    assert expected in json.dumps(result)


def test_a_job_advances_during_get_job_even_on_another_instance(warm, variables, web):
    first, second = (Caller(warm(endpoint, variables), "local-token") for _ in range(2))
    job = first.json("deep_research", query="What causes the tides?", wait_seconds=0)
    assert job["status"] == "working" and not web.sent("pages")
    assert second.finished(job)["status"] == "completed"
    assert first.json("resolve_links", links=[goto("a")])["result"]["links"][0]["url"] == "https://a.example/page"


def test_listing_tools_and_a_plain_search_load_no_more_than_they_need(tmp_path):
    bodies = [rpc("tools/list"), rpc("tools/call", name="search", arguments={"query": "tides"})]
    events = json.dumps([api_event(body, headers={"x-api-key": "local-token"}) for body in bodies])
    with upstream() as server:
        variables = sam_local_variables() | server.variables() | keys("serper") | {"TMPDIR": str(tmp_path)}
        output = subprocess.check_output(
            [sys.executable, "-c", _LOADED], input=events, text=True, env=variables, cwd=ROOT
        )
    listing, searching = (set(line.split()) for line in output.splitlines() if line.startswith("loaded"))
    assert not listing & {"httpx", "searchport.api.services", "searchport.providers.registry", "searchport.research"}
    assert "searchport.providers.apis.serper" in searching
    assert (
        searching & (PARSERS | {"Stemmer", "genai_prices", "pycountry", "searchport.citations.verify", "markdown_it"})
        == set()
    )
