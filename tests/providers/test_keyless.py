"""Searching with no key, and what changes once there is one."""

import os
import re
import shlex
import subprocess
import sys

import httpx
import pytest

from tests.providers.contract import fixture
from tests.support.loopback import upstream
from tests.support.reference import ROOT

CHALLENGE = '<form id="challenge-form"><div class="captcha"></div></form>'
KEYLESS_HOSTS = ["tavily.test", "keenable.test", "firecrawl.test", "duckduckgo.test", "bing.test"]


def hosts(web):
    return list(dict.fromkeys(request.url.host for request in web.requests))


def answers(web, *names):
    for name in names:
        web.on(f"{name}.test", fixture(name).searches[0].reply)


@pytest.mark.real_time
def test_with_both_engines_blocked_and_no_key_the_readmes_first_command_answers(tmp_path):
    first = re.search(
        r"^(?:uv run |uvx .*?)?searchport ([^#\n]+)", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE
    )
    with upstream() as server:
        server.answers |= {"duckduckgo": lambda request: (202, CHALLENGE), "bing": lambda request: CHALLENGE}
        rows = [{"title": "A page", "url": f"{server.url}/pages/1", "content": first[1] * 5}]
        server.answers["tavily"] = lambda request: {"results": rows}
        folders = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "SEARCH_DATA_DIR"), str(tmp_path))
        aws = {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
        command = [sys.executable, "-m", "searchport", *shlex.split(first[1])]
        done = subprocess.run(
            command, env=server.variables() | folders | aws, capture_output=True, text=True, timeout=60
        )
    assert done.returncode == 0 and rows[0]["url"] in done.stdout, done.stderr
    assert server.received[0].headers["x-tavily-access-mode"] == "keyless"
    assert not any("authorization" in request.headers for request in server.received)


async def test_when_all_refuse_each_was_asked_once_in_order_and_the_error_names_a_free_key(start, web):
    for host in KEYLESS_HOSTS:
        web.on(host, httpx.Response(429))
    product = start()
    error = await product.error("search", query="tides")
    assert [request.url.host for request in web.requests] == KEYLESS_HOSTS
    assert "https://app.tavily.com" in error and "TAVILY_API_KEY" in error
    await product.error("search", query="more tides")
    assert len(web.requests) == len(KEYLESS_HOSTS) and await product.spent() == 0


async def test_the_next_keyless_vendor_answers_for_one_that_refuses(start, web):
    web.on("tavily.test", httpx.Response(429, json={"error": {"retry_after_seconds": 900}}))
    answers(web, "keenable")
    reply = await start().json("search", query="tides")
    assert (reply["providers"], reply["cost_usd"]) == (["keenable"], 0)


async def test_once_a_key_is_set_no_keyless_provider_sees_a_query_unless_it_is_named(start, web):
    web.on("serper.test", httpx.Response(403))
    error = await start("serper").error("search", query="tides")
    await start("serper").error("search", query="tides", provider="all")
    assert hosts(web) == ["serper.test"] and "free" not in error
    named = await start("serper", SEARCH_PROVIDER_ORDER="serper,tavily").json("search", query="tides")
    assert named["providers"] == ["tavily"]


async def test_a_key_that_is_not_for_web_search_leaves_the_keyless_order_as_it_is(start):
    assert (await start("openalex", "jina", "gemini").json("search", query="tides"))["providers"] == ["tavily"]


async def test_scholar_goes_to_openalex_with_no_key_and_falls_back_to_it_with_one(start, web):
    answers(web, "openalex")
    assert (await start().json("search", query="a", type="scholar"))["providers"] == ["openalex"]
    assert (await start("brave").json("search", query="b", type="scholar"))["providers"] == ["openalex"]
    assert (await start("serper").json("search", query="c", type="scholar", provider="all"))["providers"] == ["serper"]
    web.on("serper.test", httpx.Response(403))
    assert (await start("serper").json("search", query="d", type="scholar"))["providers"] == ["openalex"]
    assert "serves scholar" in await start("brave", SEARCH_DISABLED_ENGINES="openalex").error(
        "search", query="e", type="scholar"
    )


async def test_a_page_that_is_walled_goes_to_no_keyless_reader(start, web):
    web.on("pages", httpx.Response(403))
    await start().error("scrape", url="https://a.example/page")
    assert "JINA_API_KEY" in await start().error("scrape", url="https://a.example/page", provider="jina")
    assert not [host for host in hosts(web) if host.endswith(".test")]


async def test_wikipedia_answers_by_name(start, web):
    answers(web, "wikipedia")
    reply = await start("serper").json("search", query="tides", provider="wikipedia")
    assert reply["results"][0]["url"].startswith("https://en.wikipedia.org/wiki/")
