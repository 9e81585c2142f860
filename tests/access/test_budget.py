import asyncio
import json

import httpx
import pytest

from searchport.access.budget import Budget, Usage
from searchport.call import OWNER, Call, Caller
from searchport.errors import BadInput, StoreError
from searchport.store.sqlite import SqliteStore
from tests.support.product import notes, stored_text
from tests.support.virtual_time import clock
from tests.support.web import body_of, hang, serper_reply


async def test_fifty_searches_at_once_with_budget_for_ten_make_ten_paid_calls(start, web):
    instances = [start("serper", SEARCH_DAILY_USD="0.01") for _ in range(5)]
    replies = await asyncio.gather(*(instances[n % 5].call("search", query=f"q{n}") for n in range(50)))
    assert len(web.sent("serper.test")) == sum(not reply.is_error for reply in replies) == 10


async def test_at_the_cap_the_error_says_what_to_do_and_the_cache_still_answers(start, web):
    product = start("serper")
    await product.sign_in("agent", 0.001)
    await product.text("search", query="first")
    error = await product.error("search", query="second")
    assert all(part in error for part in ("$0.001", "2027-01-16T00:00:00Z", "searchport keys cap"))
    assert "$0.001" in await product.error("search", query="first", force_refresh=True)
    assert (await start("serper").json("search", query="first"))["cached"]
    assert len(web.requests) == 1


async def test_the_deployments_cap_binds_every_key_and_resets_at_midnight(start):
    product = start("serper", SEARCH_DAILY_USD="0.001")
    await product.sign_in("one")
    await product.text("search", query="first")
    await product.sign_in("two")
    assert "SEARCH_DAILY_USD" in await product.error("search", query="second")
    await asyncio.sleep(16 * 3600)
    await product.text("search", query="second")


async def test_a_changed_cap_applies_within_a_minute(start):
    product = start("serper")
    key = await product.runtime.keys.create("agent", 0)
    assert (await product.runtime.keys.caller(key)).daily_usd == 0
    await start().runtime.keys.set_cap("Agent", 2)
    await asyncio.sleep(31)
    assert (await product.runtime.keys.caller(key)).daily_usd == 2


@pytest.mark.parametrize(
    ("provider", "answer", "spent"),
    [
        ("serper", httpx.Response(403), 0),
        ("serper", httpx.Response(500), 0),
        ("serper", httpx.ConnectError("refused"), 0),
        ("serper", httpx.ReadError("reset"), 0.001),
        ("serper", httpx.Response(200, text="{broken"), 0.001),
        ("serper", hang, 0.001),
        ("tavily", httpx.Response(429), 0),
        ("tavily", httpx.Response(504), 0.008),
    ],
)
async def test_only_a_failure_that_is_certainly_unbilled_is_refunded(start, web, provider, answer, spent):
    web.on(f"{provider}.test", answer)
    product = start(provider, SERPER_RETRIES="0", SEARCH_HEDGE="false")
    await product.error("search", query="x")
    assert await product.spent() == spent


async def test_a_lost_hedge_still_counts(start, web):
    web.on("serper.test", hang)
    product = start("serper", "tavily")
    assert (await product.json("search", query="x"))["cost_usd"] == await product.spent() == 0.009


@pytest.mark.parametrize(("credits", "spent"), [(3, 0.0015), (0, 0), (-5, 0.0005), (1e12, 0.0005), ("x", 0.0005)])
async def test_a_request_is_settled_at_what_the_provider_reports_at_the_owners_price(start, web, credits, spent):
    web.on("serper.test", lambda request: serper_reply("/search", body_of(request)) | {"credits": credits})
    product = start("serper", SEARCH_PRICES="serper = 0.0005")
    await product.text("search", query="x")
    assert await product.spent() == spent


async def test_a_failing_budget_check_sends_nothing(start, web, monkeypatch):
    async def failing(*args, **kwargs):
        raise StoreError("the store failed")

    product = start("serper")
    monkeypatch.setattr(product.runtime.store, "add", failing)
    assert "budget could not be checked" in await product.error("search", query="x")
    assert web.requests == []


async def test_status_shows_a_caller_their_own_spend_and_nobody_elses(start):
    product = start("serper")
    await product.sign_in("busy")
    await product.text("search_many", queries=["a", "b", "c"])
    assert (await product.json("status"))["spend"]["by_provider"] == {"serper": 0.003}
    await product.sign_in("idle", 2)
    status = await product.json("status")
    assert status["spend"] | {"today_usd": 0, "by_provider": {}, "cap_usd": 2, "left_usd": 2} == status["spend"]
    assert "busy" not in json.dumps(status)


async def test_a_key_is_stored_hashed_and_stops_within_a_minute_of_being_revoked(start, tmp_path):
    keys = start().runtime.keys
    key = await keys.create("agent")
    assert (await keys.caller(key)).name == "agent"
    assert key[3:] not in stored_text(tmp_path)
    with pytest.raises(BadInput, match="exists"):
        await keys.create("AGENT")
    await start().runtime.keys.revoke("agent")
    await asyncio.sleep(31)
    assert await keys.caller(key) is None
    assert await keys.caller(await keys.create("agent"))


async def test_a_settlement_after_midnight_corrects_the_day_of_its_reservation(store):
    budget = Budget(store, clock, daily_usd=1)
    call = Call.start(OWNER)
    reservation = await budget.reserve(call, "serper", 5000)
    await asyncio.sleep(17 * 3600)
    budget.settle(call, reservation, 2000)
    await call.finish()
    assert await budget.usage(2) == [Usage("2027-01-15", "owner", "serper", 2000)]


async def test_what_a_key_has_left_is_no_more_than_the_deployment_has(store):
    budget = Budget(store, clock, daily_usd=1)
    await budget.hold(Caller("a", "busy", 10), "serper", 900_000)
    assert (await budget.standing(Caller("b", "idle", 0.5))).left == 100_000


async def test_pages_that_were_paid_for_in_advance_but_never_sent_are_refunded(start, web):
    web.on("serper.test", httpx.Response(200, text="{broken"))
    product = start("serper", SEARCH_RATE_LIMITS="serper=1", SEARCH_HEDGE="false")
    await product.error("search", query="x", num_results=50)
    assert len(web.requests) == 1
    assert await product.spent() == 0.001


async def test_a_reservation_that_the_store_cannot_confirm_is_not_made_again_by_page_or_provider(
    start, web, monkeypatch
):
    add = SqliteStore.add

    async def applied_but_unconfirmed(self, group, *args, **kwargs):
        await add(self, group, *args, **kwargs)
        raise StoreError("the store failed")

    monkeypatch.setattr(SqliteStore, "add", applied_but_unconfirmed)
    product = start("serper", "tavily", "brave")
    error = await product.error("search", query="x", num_results=100)
    assert "no paid request was sent" in error and "nothing was spent" not in error
    assert web.requests == []
    assert await product.spent() == 0.01


@pytest.mark.parametrize("cap", ["25", "0.001"])
async def test_a_hedge_that_is_cancelled_while_its_price_is_being_reserved_costs_nothing(start, web, monkeypatch, cap):
    add = SqliteStore.add

    async def applied_and_slow_to_say_so(self, *args, **kwargs):
        added = await add(self, *args, **kwargs)
        await asyncio.sleep(0.2)
        return added

    monkeypatch.setattr(SqliteStore, "add", applied_and_slow_to_say_so)
    web.delays["serper.test"] = 2.1
    product = start("serper", "tavily", SEARCH_DAILY_USD=cap)
    reply = await product.json("search", query="x")
    assert "hedged" in notes(reply) and not web.sent("tavily.test")
    assert reply["cost_usd"] == await product.spent() == 0.001
