"""The doctor's checks on a scripted web, and its command against a server on loopback."""

import json
import logging

import httpx
import pytest
from click.testing import CliRunner

from searchport.api.client import Searchport
from searchport.api.doctor import Report, examine
from searchport.cli.doctor import doctor as command
from searchport.cli.setup_checks import check_keys, contact_check
from searchport.errors import StoreError
from searchport.store.sqlite import SqliteStore
from tests.providers.contract import chat, fixture
from tests.support.loopback import upstream
from tests.support.virtual_time import clock
from tests.support.web import BASE_URLS, KEYS, hang, html, keys

SERPER = keys("serper")


def error(status, body):
    return httpx.Response(status, json=body)


@pytest.fixture
def doctor(web, tmp_path, caplog):
    """Runs the checks, and gives the report and its findings by role and name. No key may get out."""
    caplog.set_level(logging.DEBUG, "searchport")
    web.on("serper-scrape.test", fixture("serper").read.reply)
    web.on("openalex.test", fixture("openalex").searches[0].reply)

    async def doctor(variables, **seams):
        variables = BASE_URLS | {"SEARCH_DATA_DIR": str(tmp_path)} | variables
        report = await examine(lambda: Searchport(variables, clock=clock, transport=web.transport, **seams))
        as_json = json.dumps(report.to_json())
        assert "canary-" not in as_json + caplog.text
        assert Report.from_json(json.loads(as_json)) == report
        return report, {f"{each.role} {each.name}": each for each in report.findings}

    return doctor


async def test_everything_in_use_gets_one_request_and_what_it_cost_counts_against_the_cap(doctor, web, start):
    web.on("jina.test", fixture("jina").read.reply, delay=1.5)
    web.on("gemini.test", chat())
    web.on("embed.test", {"data": [{"embedding": [1]}], "usage": {"total_tokens": 20}})
    web.on("rerank.test", {"results": [{"index": 0, "relevance_score": 1}]})
    servers = {"EMBEDDING_SERVER_URL": "http://embed.test", "RERANK_SERVER_URL": "http://rerank.test"}
    report, found = await doctor(keys("serper", "jina", "gemini") | servers | {"SEARCH_CONTACT": "me@a.example"})

    assert {name: each.verdict for name, each in found.items()} == dict.fromkeys(
        [
            *("settings values", "settings contact", "store store", "search serper", "search openalex"),
            *("reader serper", "reader jina", "model gemini", "embedder embedding", "reranker rerank"),
        ],
        "ok",
    )
    assert len(web.requests) == len({request.url.host for request in web.requests}) == 7
    assert found["reader jina"].ms == pytest.approx(1500, abs=50)
    spent = 0.001 + 0.002 + 0.0001 + 0.0008 + 0.000003 + 0.0025
    assert report.cost_usd == pytest.approx(spent) == await start().spent()


@pytest.mark.parametrize(
    ("answer", "problem", "words"),
    [
        (error(401, {"error": {"message": f"Wrong key {KEYS['OPENAI']}"}}), "bad key", "OPENAI_API_KEY"),
        (error(429, {"error": {"code": "insufficient_quota"}}), "out of credit", "Add credit"),
        (error(404, {"error": {"code": "model_not_found"}}), "wrong model", "SEARCH_OPENAI_MODEL"),
        (html("<h1>Access denied</h1>", 403), "blocked", "refuses requests from this address"),
        ({"output": [{"text": "Yes"}]}, "changed reply", "Update searchport"),
        (httpx.ConnectError("no route"), "unreachable", "openai.test can be reached"),
        (error(429, {}), "rate limited", "SEARCH_RATE_LIMITS"),
        (error(503, {}), "outage", "status page"),
        (hang, "timed out", "status page"),
    ],
)
async def test_a_models_failures_are_told_apart_with_what_to_do(doctor, web, answer, problem, words):
    web.on("openai.test", answer)
    report, found = await doctor(keys("serper", "openai") | {"SEARCH_OPENAI_MODEL": "gpt-5.4-mini"})
    [failure] = report.failures
    assert failure is found["model openai"] and failure.problem == problem
    assert words in f"{failure.detail} {failure.advice}"
    assert len(web.sent("openai.test")) == 1


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (error(403, {"message": "Unauthorized."}), "bad key"),
        (error(400, {"message": "Not enough credits"}), "out of credit"),
        (html("<h1>Attention required</h1>", 403), "blocked"),
        ({"hits": []}, "changed reply"),
        (httpx.ConnectTimeout("no answer"), "unreachable"),
    ],
)
async def test_a_search_providers_failures_are_told_apart(doctor, web, answer, problem):
    web.on("serper.test", answer)
    report, _ = await doctor(SERPER)
    assert [(each.name, each.problem) for each in report.failures] == [("serper", problem)]


async def test_a_provider_in_cooldown_is_tried_all_the_same_and_status_learns_the_outcome(doctor, web, start):
    web.on("serper.test", [httpx.Response(429, headers={"retry-after": "600"}), fixture("serper").searches[0].reply])
    assert (await doctor(SERPER))[0].failures
    assert "serper: rate limited" in await start("serper").text("status")
    assert not (await doctor(SERPER))[0].failures


async def test_with_no_key_each_keyless_provider_is_tried_and_a_free_key_is_named(doctor, web):
    web.on("keenable.test", error(401, {}))
    web.on("duckduckgo.test", '<form id="challenge-form"></form>')
    report, found = await doctor({})
    tried = [each.name for each in report.findings if each.role == "search"]
    assert tried == ["tavily", "keenable", "firecrawl", "duckduckgo", "bing", "openalex"]
    assert found["search tavily"].verdict == "ok" and report.cost_usd == 0
    assert found["search keenable"].problem == found["search duckduckgo"].problem == "blocked"
    assert "KEENABLE_API_KEY" in found["search keenable"].advice
    assert "TAVILY_API_KEY" in found["settings keys"].advice
    assert "SEARCH_CONTACT" in found["settings contact"].detail


async def test_a_disabled_vendor_is_tried_in_no_role(doctor, web):
    await doctor(keys("serper", "tavily") | {"SEARCH_DISABLED_ENGINES": "google,openalex"})
    assert {request.url.host for request in web.requests} == {"tavily.test"}


async def test_a_model_that_only_thought_works_and_an_unknown_price_or_a_small_context_is_a_warning(doctor, web):
    web.on("localhost:11434", chat("length", ""))
    report, found = await doctor(SERPER | {"SEARCH_OPENAI_MODEL": "mine", "OPENAI_BASE_URL": "http://localhost:11434"})
    assert not report.failures and found["model openai"].verdict == "warning"
    assert "openai_input=0" in found["model openai"].advice
    assert "SEARCH_OPENAI_CONTEXT_TOKENS" in found["model openai"].advice


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"SEARCH_DAILY_USD": "plenty"}, "SEARCH_DAILY_USD"),
        ({"SEARCH_DISABLED_ENGINES": "tavilly"}, "SEARCH_DISABLED_ENGINES"),
        ({"GEMINI_API_KEY": "canary- with a space"}, "GEMINI_API_KEY"),
    ],
)
async def test_a_bad_setting_is_a_finding_and_nothing_is_sent(doctor, web, variables, named):
    report, _ = await doctor(SERPER | variables)
    [failure] = report.failures
    assert failure.problem == "bad setting" and named in failure.detail and not web.requests


async def test_a_provider_in_the_order_that_has_no_key_is_a_failure(doctor):
    report, _ = await doctor(SERPER | {"SEARCH_PROVIDER_ORDER": "exa,serper"})
    assert ["EXA_API_KEY" in each.advice for each in report.failures] == [True]


async def test_at_the_cap_no_paid_request_is_sent(doctor, web):
    report, found = await doctor(SERPER | {"SEARCH_DAILY_USD": "0"})
    assert found["search serper"].problem == "not sent" and "cap" in found["search serper"].detail
    assert report.cost_usd == 0 and not web.sent("serper.test")


async def test_a_store_that_cannot_be_written_is_named(doctor, tmp_path):
    class ReadOnly(SqliteStore):
        async def put(self, *args):
            raise StoreError("the store is read-only")

    _, found = await doctor(SERPER, store=ReadOnly(tmp_path, clock))
    assert found["store store"].problem == "store failure" and str(tmp_path) in found["store store"].advice


async def test_setup_copies_what_belongs_to_a_vendor_unless_its_key_is_rejected(web, start):
    web.on("exa.test", error(401, {}))
    web.on("anthropic.test", fixture("anthropic").reply)
    local = keys("serper", "exa", "anthropic", "openai") | fixture("anthropic").variables | {"BRAVE_API_KEY": "a b"}
    checks = {each.name: each for each in await check_keys(start().runtime, local)}
    assert {name: each.rejected for name, each in checks.items()} == {
        "serper": False,
        "brave": True,
        "exa": True,
        "anthropic": False,
    }
    assert checks["serper"].verdict == "works, 2,500 credits"
    assert checks["anthropic"].settings.keys() == {"ANTHROPIC_API_KEY", "SEARCH_ANTHROPIC_MODEL"}
    assert not checks["exa"].settings and "EXA_API_KEY" in checks["exa"].verdict


def test_setup_names_the_contact_and_copies_it():
    assert "SEARCH_CONTACT is not set" in contact_check({}).verdict
    assert contact_check({"SEARCH_CONTACT": "me@a.example"}).settings == {"SEARCH_CONTACT": "me@a.example"}


@pytest.mark.real_time
def test_the_command_prints_each_outcome_and_the_spend_and_fails_when_a_check_does(tmp_path, monkeypatch):
    with upstream() as server:
        server.answers["serper_scrape"] = lambda request: fixture("serper").read.reply
        variables = (
            server.variables() | SERPER | {"SEARCH_DATA_DIR": str(tmp_path), "SEARCH_DISABLED_ENGINES": "openalex"}
        )
        monkeypatch.setattr("searchport.cli.doctor.variables", lambda: variables)
        good = CliRunner().invoke(command, catch_exceptions=False)
        server.answers["serper"] = lambda request: (403, {"message": KEYS["SERPER"]})
        bad = CliRunner().invoke(command, catch_exceptions=False)
        as_json = CliRunner().invoke(command, ["--format", "json"], catch_exceptions=False)

    assert good.exit_code == 0 and "No check failed. Spent $0.003" in good.output
    [line] = [line for line in bad.output.splitlines() if "search serper" in line]
    assert line.startswith("failed") and " ms " in line and "bad key" in line
    assert bad.exit_code == as_json.exit_code == 1 and json.loads(as_json.stdout)["ok"] is False
    assert "canary-" not in bad.output + as_json.output


async def test_a_missing_key_is_not_called_a_miscopied_one(doctor, web):
    web.on("anthropic.test", error(401, {"error": {"type": "authentication_error"}}))
    _, found = await doctor(SERPER | {"SEARCH_ANTHROPIC_MODEL": "claude-haiku-5-5"})
    assert found["model anthropic"].advice == "It wants a key, and ANTHROPIC_API_KEY is not set."


async def test_the_owners_own_server_is_not_said_to_turn_their_address_away(doctor, web):
    web.on("searxng.test", html("<h1>Forbidden</h1>", 403))
    _, found = await doctor({"SEARXNG_BASE_URL": "http://searxng.test"})
    assert "search.formats" in found["search searxng"].detail
    assert found["search searxng"].advice.startswith("Check the settings of the server at SEARXNG_BASE_URL")


async def test_an_unlisted_model_on_openrouter_needs_no_price_as_its_reply_gives_the_cost(doctor, web):
    web.on("openrouter.test", chat(cost=0))
    _, found = await doctor(keys("serper", "openrouter") | {"OPENROUTER_MODEL": "acme/new:free"})
    assert (found["model openrouter"].verdict, found["model openrouter"].cost_usd) == ("ok", 0)


async def test_a_server_that_wants_a_login_is_not_taken_for_aws(doctor, web):
    web.on("searxng.test", httpx.Response(401))
    _, found = await doctor({"SEARXNG_BASE_URL": "http://searxng.test"})
    assert found["search searxng"].advice == "It wants a login. Check SEARXNG_BASE_URL, which may hold one."


async def test_setup_neither_tries_nor_copies_the_key_of_a_disabled_vendor(web, tmp_path):
    variables = BASE_URLS | keys("serper", "tavily") | {"SEARCH_DISABLED_ENGINES": "Google"}
    async with Searchport({"SEARCH_DATA_DIR": str(tmp_path)}, clock=clock, transport=web.transport) as client:
        checks = {each.name: each for each in await check_keys(client, variables)}
    assert checks["serper"].settings == {} and "SEARCH_DISABLED_ENGINES" in checks["serper"].verdict
    assert "TAVILY_API_KEY" in checks["tavily"].settings
    assert {request.url.host for request in web.requests} == {"tavily.test"}
