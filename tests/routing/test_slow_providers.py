"""A request that is under way gets the rest of the call, unless the owner sets a time limit."""

import asyncio

import httpx
import pytest

from searchport.store.sqlite import SqliteStore
from tests.support.web import body_of, hang, serper_reply


def now():
    return asyncio.get_running_loop().time()


@pytest.mark.parametrize(("hedge", "extra_requests"), [("true", 1), ("false", 0)])
async def test_the_only_provider_may_take_twelve_seconds(start, web, hedge, extra_requests):
    web.delays["serper.test"] = 12
    product = start("serper", SEARCH_HEDGE=hedge)
    for number in range(5):
        assert len((await product.json("search", query=f"q{number}"))["results"]) == 10
    assert now() == pytest.approx(5 * 12, abs=0.5)
    assert len(web.requests) == 5 + extra_requests


async def test_each_of_its_pages_may_too(start, web):
    web.delays["serper.test"] = 12
    reply = await start("serper", SEARCH_HEDGE="false").json("search", query="x", num_results=30)
    assert (len(reply["results"]), len(web.requests)) == (30, 3)


@pytest.mark.parametrize("other", [httpx.Response(401), httpx.Response(503), hang])
@pytest.mark.parametrize("hedge", ["true", "false"])
async def test_a_slow_request_is_not_given_up_for_a_provider_that_fails(start, web, other, hedge):
    web.delays["serper.test"] = 12
    web.on("tavily.test", other)
    reply = await start("serper", "tavily", SEARCH_HEDGE=hedge).json("search", query="x")
    assert reply["providers"] == ["serper"]
    assert len(web.sent("serper.test")) == 1


async def test_the_owners_time_limit_is_kept(start, web):
    web.delays["serper.test"] = 12
    product = start("serper", SERPER_TIMEOUT_MS="10000", SERPER_RETRIES="0", SEARCH_HEDGE="false")
    assert "timed out (after 10 s)" in await product.error("search", query="x")


@pytest.mark.parametrize("pages", [1, 3])
async def test_a_lost_request_to_a_provider_that_is_usually_quick_is_still_retried(start, web, pages):
    product = start("serper", SEARCH_HEDGE="false")
    for number in range(3):
        await product.text("search", query=f"q{number}")
    web.on("serper.test", [hang, lambda request: serper_reply("/search", body_of(request))])
    reply = await product.json("search", query="x", num_results=10 * pages)
    assert (len(reply["results"]), len(web.requests)) == (10 * pages, 3 + pages + 1)
    assert now() < 11


async def test_a_lone_provider_that_hangs_is_recorded_as_timing_out(start, web):
    web.on("serper.test/search", hang)
    product = start("serper")
    assert "serper: timed out" in await product.error("search", query="x")
    assert "timed out" in (await product.json("status"))["providers"][0]["health"]


@pytest.mark.parametrize("pages", [1, 10])
async def test_a_slow_reservation_is_neither_hedged_nor_blamed_on_the_provider(start, web, monkeypatch, pages):
    add = SqliteStore.add

    async def confirmed_late(self, *args, **kwargs):
        added = await add(self, *args, **kwargs)
        await asyncio.sleep(4.5)
        return added

    monkeypatch.setattr(SqliteStore, "add", confirmed_late)
    product = start("serper", "tavily")
    assert (await product.json("search", query="x", num_results=10 * pages))["notes"] == []
    assert await product.spent() == pages / 1000
    assert (await product.json("status"))["providers"][0]["usual_ms"] == 50
