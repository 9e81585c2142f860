import asyncio

import httpx
import pytest

from searchport.errors import StoreError
from searchport.providers.query import Query
from searchport.providers.results import Result
from searchport.search.batch import Batch
from searchport.search.lease import CacheEntry
from searchport.search.stored import StoredSearch
from searchport.store.codec import decode, encode
from tests.support.product import links
from tests.support.virtual_time import clock
from tests.support.web import body_of, goto, hang, serper_reply


def healthy(request):
    return serper_reply(request.url.path, body_of(request))


async def test_a_search_is_cached_for_ten_minutes_across_instances(start, web):
    first = await start("serper").json("search", query="x")
    await asyncio.sleep(590)
    second = await start("serper").json("search", query=" x ")
    assert (second["cached"], second["cost_usd"], second["search_id"]) == (True, 0, first["search_id"])
    await asyncio.sleep(11)
    assert not (await start("serper").json("search", query="x"))["cached"]


async def test_a_search_id_names_the_same_results_for_a_day_whatever_is_refreshed(start, web):
    product = start("serper")
    first = await product.json("search", query="x")
    web.on("serper.test", serper_reply("/search", {"q": "changed"}))
    second = await product.json("search", query="x", force_refresh=True)
    assert links(second) != links(first)
    assert links(await start("serper").json("search", query="x")) == links(second)
    await asyncio.sleep(86_000)
    assert links(await product.json("refine", search_id=first["search_id"])) == links(first)
    await asyncio.sleep(500)
    assert "search again" in await product.error("refine", search_id=first["search_id"])


async def test_brave_results_are_stored_for_only_ten_minutes(start, web):
    web.on("brave.test", {"type": "search", "web": {"results": [{"title": "T", "url": "https://a.example/"}]}})
    product = start("serper", "brave")
    search_id = (await product.json("search", query="x", provider="all"))["search_id"]
    await asyncio.sleep(601)
    assert "search again" in await product.error("refine", search_id=search_id)


async def test_the_cache_can_be_turned_off(start, web):
    product = start("serper", SERPER_CACHE_TTL_MS="0")
    assert [(await product.json("search", query="x"))["cached"] for _ in range(2)] == [False, False]


@pytest.mark.parametrize("seconds", [0.05, 9])
async def test_identical_searches_in_many_instances_make_one_paid_call(start, web, seconds):
    web.delays["serper.test"] = seconds
    replies = await asyncio.gather(*(start("serper", SEARCH_HEDGE="0").json("search", query="x") for _ in range(20)))
    assert len(web.requests) == len({reply["search_id"] for reply in replies}) == 1


async def test_a_waiter_takes_over_when_the_holder_dies(start, web, monkeypatch):
    async def dead(*args, **kwargs):
        raise StoreError("gone")

    web.on("serper.test", [hang, healthy])
    holder = start("serper", SEARCH_HEDGE="false")
    doomed = asyncio.create_task(holder.call("search", query="x"))
    await asyncio.sleep(0.1)
    monkeypatch.setattr(holder.runtime.store, "swap", dead)
    doomed.cancel()
    await asyncio.gather(*(start("serper").text("search", query="x") for _ in range(5)))
    assert asyncio.get_running_loop().time() < 5
    assert len(web.requests) == 2


@pytest.mark.parametrize("failure", [httpx.Response(200, text="{"), hang])
async def test_those_who_waited_share_a_failure_and_the_next_caller_tries_again(start, web, failure):
    web.on("serper.test", failure)
    errors = await asyncio.gather(*(start("serper", SEARCH_HEDGE="0").error("search", query="x") for _ in range(20)))
    assert len(web.requests) <= 3 and "serper: " in errors[0]
    web.on("serper.test", healthy)
    await asyncio.sleep(0.1)
    await start("serper").text("search", query="x")


async def test_a_holders_spent_budget_is_not_its_waiters(start, web):
    poor, rich = start("serper"), start("serper")
    await poor.sign_in("poor", 0)
    replies = await asyncio.gather(poor.call("search", query="x"), rich.call("search", query="x"))
    assert [reply.is_error for reply in replies] == [True, False]


async def test_an_id_that_could_not_be_stored_is_not_handed_out_again(start, monkeypatch):
    product, failures = start("serper"), [True]
    put = product.runtime.store.put

    async def failing_once(group, *args):
        if group == "result" and failures and failures.pop():
            raise StoreError("the store failed")
        await put(group, *args)

    monkeypatch.setattr(product.runtime.store, "put", failing_once)
    await product.text("search", query="x")
    await product.text("refine", search_id=(await product.json("search", query="x"))["search_id"])


@pytest.mark.parametrize(
    ("calls", "requests"),
    [
        ([{"num_results": 10}, {"num_results": 20}, {"num_results": 30}, {"page": 2}], 3),
        ([{"type": "shopping", "page": page} for page in (2, 1, 3, 4)], 1),
        ([{"type": "images", "num_results": 20, "page": page} for page in (1, 2, 3, 4)], 1),
        ([{}, {"type": "news"}, {"type": "aggregated"}], 3),
    ],
)
async def test_no_page_is_bought_twice(start, web, calls, requests):
    for arguments in calls:
        await start("serper").text("search", query="x", **arguments)
    assert len(web.requests) == requests


@pytest.mark.parametrize("provider", ["serper", "all"])
@pytest.mark.parametrize("count", [3, 7, 10, 15, 25])
async def test_pages_neither_skip_nor_repeat_when_a_provider_gives_short_ones(start, web, provider, count):
    web.on("serper.test", lambda request: healthy(request) | {"organic": healthy(request)["organic"][:8]})
    product, shown = start("serper", "tavily"), []
    for page in range(1, 5):
        reply = await product.json("search", query="x", provider=provider, num_results=count, page=page)
        assert len(reply["results"]) <= count
        shown += links(reply)
    assert shown == links(await product.json("refine", search_id=reply["search_id"], limit=100))[: len(shown)]
    assert len(shown) >= 3 * count


async def test_a_failing_cache_never_fails_a_search(start, monkeypatch):
    async def failing(*args, **kwargs):
        raise StoreError("the store failed")

    product = start("serper")
    for operation in ("get", "put", "swap", "list"):
        monkeypatch.setattr(product.runtime.store, operation, failing)
    assert len((await product.json("search", query="x"))["results"]) == 10


async def test_a_cached_search_takes_one_store_round_trip_and_an_uncached_one_four(start, web, monkeypatch):
    async def trips():
        product, loop = start("serper"), asyncio.get_running_loop()
        for name in ("get", "put", "swap", "add", "list"):

            async def slow(*args, operation=getattr(product.runtime.store, name), **kwargs):  # noqa: B008
                await asyncio.sleep(0.1)
                return await operation(*args, **kwargs)

            monkeypatch.setattr(product.runtime.store, name, slow)
        began = loop.time()
        await product.text("search", query="x")
        return round((loop.time() - began) * 10)

    web.delays["serper.test"] = 0
    assert [await trips(), await trips()] == [4, 1]


async def test_an_aggregated_search_is_no_fresher_than_its_oldest_part(start, web):
    product = start("serper")
    await product.text("search", query="x")
    await asyncio.sleep(590)
    await product.text("search", query="x", type="aggregated")
    await asyncio.sleep(20)
    assert not (await product.json("search", query="x", type="aggregated"))["cached"]


async def test_resolving_links_does_not_keep_brave_results_any_longer(start, web):
    web.on("serper.test/search", {"organic": [{"title": "Hidden", "link": goto("hidden")}]})
    web.on("brave.test", {"type": "search", "web": {"results": [{"title": "T", "url": "https://a.example/"}]}})
    product = start("serper", "brave")
    ids = {}
    for provider in ("serper", "all"):
        ids[provider] = (await product.json("search", query="x", provider=provider))["search_id"]
    for provider in ("all", "serper"):
        web.on("serper.test/resolve", {"organic": [{"link": goto("hidden")}]} if provider == "all" else healthy)
        await product.call("resolve_links", search_id=ids[provider])
    await asyncio.sleep(2 * 86_400)
    await product.text("refine", search_id=ids["serper"])
    assert "search again" in await product.error("refine", search_id=ids["all"])


@pytest.mark.parametrize(
    ("step", "arguments"), [(5, {"force_refresh": True}), (3600, {"force_refresh": True}), (3600, {})]
)
async def test_a_clock_that_steps_back_does_not_pass_off_an_old_search_as_new(start, web, step, arguments):
    await start("serper").text("search", query="x")
    behind = start("serper", seams={"clock": lambda: clock() - step})
    assert not (await behind.json("search", query="x", **arguments))["cached"]
    assert len(web.requests) == 2


async def test_a_clock_that_steps_back_does_not_bring_back_a_failure_or_its_lease(start, web):
    web.on("serper.test", [httpx.Response(400), healthy])
    await start("serper").error("search", query="x")
    await start("serper", seams={"clock": lambda: clock() - 3600}).text("search", query="x")
    assert asyncio.get_running_loop().time() < 1


async def test_refreshes_at_the_same_moment_share_one_request(start, web):
    await start("serper").text("search", query="x")
    await asyncio.gather(*(start("serper").text("search", query="x", force_refresh=True) for _ in range(5)))
    assert len(web.requests) == 2


def test_a_cached_search_keeps_its_excerpts():
    results = [Result("A", "https://a.example/"), Result("B", "https://b.example/", excerpts=("One", "Two"))]
    entry = CacheEntry(StoredSearch.of(Batch(results=results, providers=["exa"], asked=[0]), Query("x"), created=1))
    assert CacheEntry.from_stored(decode(encode(entry.to_stored()))) == entry
