"""Items from a later version, for an earlier one, and damaged ones."""

import asyncio
from contextlib import closing

import pytest

from searchport.errors import StoreError
from searchport.providers.results import Result
from searchport.store.codec import decode, encode, load
from searchport.store.sqlite import SqliteStore
from tests.support.product import links
from tests.support.virtual_time import clock


@pytest.fixture
def store(tmp_path):
    with closing(SqliteStore(tmp_path, clock)) as store:
        yield store


def test_a_dataclass_comes_back_as_it_went_in_whatever_fields_were_added():
    result = Result("Title", "https://a.example/", details={"rating": 4}, providers=("serper",))
    stored = decode(encode(encode(result)))
    assert load(list[Result], [stored | {"added_later": 1}]) == [result]


def test_a_wrong_value_is_a_store_error_that_names_its_field_and_not_its_content():
    with pytest.raises(StoreError, match=r"^the store holds a damaged Result \(field rank\)$"):
        load(Result, {"title": "", "url": "", "rank": "secret"})


async def test_unknown_fields_in_searches_and_provider_health_are_ignored(start, store):
    first = await start("serper").json("search", query="x")
    for group in ("health", "search", "result"):
        (item,) = await store.list(group)
        search = item.value.get("outcome", item.value)
        for part in (item.value, search, *search.get("results", ())):
            part["added_later"] = 1
        await store.put(group, item.name, item.value, 600)

    product = start("serper")
    assert (await product.json("search", query="x"))["search_id"] == first["search_id"]
    assert links(await product.json("refine", search_id=first["search_id"])) == links(first)
    await product.text("search", query="y")
    assert (await store.list("health"))[0].value["requests"] == 2


async def test_a_damaged_health_or_cache_item_costs_no_search_and_is_replaced(start, store):
    await start("serper").text("search", query="x")
    for group, value in (("health", {"serial": "?"}), ("search", {"outcome": 1})):
        (item,) = await store.list(group)
        await store.put(group, item.name, value, 600)
    await asyncio.sleep(1)
    assert [(await start("serper").json("search", query="x"))["cached"] for _ in range(2)] == [False, True]
    assert (await store.list("health"))[0].value["requests"] == 1


async def test_a_search_stores_no_field_that_a_rolled_back_stack_would_fail_on(start, web, store):
    web.on("tavily.test", {"results": [{"title": "T", "url": "https://a.example/", "content": "Long text. " * 200}]})
    await start("tavily").text("search", query="x")
    ((health,), (cached,), (by_id,)) = [await store.list(group) for group in ("health", "search", "result")]
    assert " ".join(sorted(health.value)) == (
        "failed_at failure hedge_credit hedges latency only proved_at requests rest_until rests serial strikes suspects"
    )
    assert cached.value["outcome"] == by_id.value
    assert " ".join(sorted(by_id.value)) == (
        "asked blocks created ends exclude_domains goto_links id include_domains lifetime notes partial providers "
        "query results resume type unapplied"
    )
    assert " ".join(sorted(by_id.value["results"][0])) == "date details extras host providers rank snippet title url"
