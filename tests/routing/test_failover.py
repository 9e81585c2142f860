import asyncio
from itertools import pairwise

import httpx
import pytest

from tests.support.product import notes
from tests.support.web import KEYS, body_of, hang, serper_reply

EMPTY = {"searchParameters": {}, "organic": [], "credits": 1}
FAILURES = {
    "unavailable": httpx.Response(503),
    "could not connect": httpx.ConnectError("refused"),
    "connection broke": httpx.ReadError("reset"),
    "rate limited": httpx.Response(429, headers={"retry-after": "20"}),
    "out of credit": httpx.Response(400, json={"message": "Not enough credits", "statusCode": 400}),
    "key rejected": httpx.Response(403, json={"message": f"Unauthorized {KEYS['SERPER']}"}),
    "unreadable reply": httpx.Response(200, text="<html>gateway</html>"),
    "refused the request": httpx.Response(400, json={"message": "Query not allowed."}),
    "no results": EMPTY,
}


def healthy(request):
    return serper_reply(request.url.path, body_of(request))


def now():
    return asyncio.get_running_loop().time()


@pytest.mark.parametrize("cause", FAILURES)
async def test_with_a_healthy_provider_next_any_failure_moves_on_at_once_and_is_named(start, web, cause):
    web.on("serper.test", FAILURES[cause])
    reply = await start("serper", "tavily").json("search", query="x")
    assert reply["providers"] == ["tavily"]
    assert cause in notes(reply)
    assert now() < 0.15
    assert len(web.sent("serper.test")) == 1


async def test_when_all_fail_the_error_gives_each_cause_and_is_not_cached(start, web):
    web.on("serper.test", [FAILURES["out of credit"], healthy])
    web.on("tavily.test", httpx.Response(432, json={"detail": {"error": KEYS["TAVILY"]}}))
    web.on("brave.test", httpx.Response(422, json={"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}))
    product = start("serper", "tavily", "brave")
    error = await product.error("search", query="x")
    assert all(part in error for part in ("serper: out of credit", "tavily: out of credit", "brave: key rejected"))
    assert (await product.json("search", query="x"))["providers"] == ["serper"]


async def test_an_empty_result_gets_one_second_opinion_and_is_then_an_answer(start, web):
    web.on("serper.test", EMPTY)
    web.on("tavily.test", {"results": []})
    product = start("serper", "tavily", "brave")
    assert "No results" in await product.text("search", query="x")
    assert web.sent("brave.test") == []
    assert (await product.json("search", query="x"))["cached"]
    await asyncio.sleep(61)
    assert not (await product.json("search", query="x"))["cached"]


async def test_an_empty_result_stands_when_the_second_opinion_fails(start, web):
    web.on("serper.test", EMPTY)
    web.on("tavily.test", httpx.Response(500))
    assert (await start("serper", "tavily").json("search", query="x"))["results"] == []
    assert len(web.requests) == 2


async def test_a_lone_provider_is_retried_after_the_wait_that_it_asks_for(start, web):
    web.on("serper.test", [httpx.Response(429, headers={"retry-after": "3"}), httpx.Response(502), healthy])
    await start("serper").text("search", query="x")
    assert len(web.requests) == 3
    assert 3.5 < now() < 5


@pytest.mark.parametrize(
    ("answer", "requests"),
    [(httpx.Response(500), 3), (httpx.Response(403), 1), (httpx.Response(429, headers={"retry-after": "60"}), 1)],
)
async def test_retries_are_few_and_only_where_they_can_help(start, web, answer, requests):
    web.on("serper.test", answer)
    await start("serper").error("search", query="x")
    assert len(web.requests) == requests
    assert now() < 3


async def test_a_call_ends_inside_its_deadline_when_everything_hangs(start, web):
    web.on("serper.test", hang)
    web.on("tavily.test", hang)
    error = await start("serper", "tavily").error("search", query="x")
    assert "serper: timed out" in error and "tavily: timed out" in error
    assert now() <= 25
    assert len(asyncio.all_tasks()) <= 3


@pytest.mark.parametrize(("settings", "arguments"), [({"SEARCH_FALLBACK": "false"}, {}), ({}, {"provider": "serper"})])
async def test_failover_can_be_declined(start, web, settings, arguments):
    web.on("serper.test", httpx.Response(403))
    await start("serper", "tavily", **settings).error("search", query="x", **arguments)
    assert web.sent("tavily.test") == []


async def test_a_fallback_keeps_the_type_and_names_the_filters_it_cannot_apply(start, web):
    web.on("serper.test", httpx.Response(403))
    product = start("serper", "tavily")
    assert "serper: key rejected" in await product.error("search", query="x", type="images", provider="serper")
    reply = await product.json("search", query="x", type="news", location="Oslo")
    assert web.bodies("tavily.test")[-1]["topic"] == "news"
    assert "tavily could not apply location" in notes(reply)


async def test_a_redirect_from_a_provider_is_not_followed(start, web):
    web.on("serper.test", httpx.Response(307, headers={"location": "http://elsewhere.test/"}))
    await start("serper", SERPER_RETRIES="0").error("search", query="x")
    assert web.sent("elsewhere.test") == []


async def test_a_block_page_is_a_failure_that_says_so(start, web):
    web.on("duckduckgo.test", httpx.Response(202, text='<form id="challenge-form"></form>'))
    web.on("bing.test", '<title>x - Search</title><div class="captcha"><div id="turnstile-widget"></div></div>')
    product = start(SEARCH_PROVIDER_ORDER="duckduckgo,bing")
    error = await product.error("search", query="x")
    assert "duckduckgo: blocked" in error and "bing: blocked" in error
    assert "resting" in await product.error("search", query="y")
    assert len(web.requests) == 2


@pytest.mark.parametrize(
    ("cause", "searches", "rest"), [("key rejected", 1, 300), ("rate limited", 1, 20), ("unavailable", 3, 30)]
)
async def test_a_rest_is_shared_between_instances_and_ends(start, web, cause, searches, rest):
    web.on("serper.test", FAILURES[cause])
    for n in range(searches + 2):
        await start("serper", "tavily").text("search", query=f"q{n}")
    assert len(web.sent("serper.test")) == searches
    web.on("serper.test", healthy)
    await asyncio.sleep(rest)
    assert (await start("serper", "tavily").json("search", query="later"))["providers"] == ["serper"]


@pytest.mark.parametrize("answer", [httpx.Response(500), httpx.Response(400), hang])
async def test_one_bad_query_never_rests_a_provider(start, web, answer):
    web.on(
        "serper.test", lambda r: healthy(r) if body_of(r)["q"] != "bad" else answer(r) if callable(answer) else answer
    )
    product = start("serper", "tavily")
    for _ in range(6):
        await product.text("search", query="bad", force_refresh=True)
    assert (await product.json("search", query="good"))["providers"] == ["serper"]


async def test_a_corrected_key_is_not_held_to_the_old_ones_failures(start, web):
    web.on("serper.test", [httpx.Response(403), healthy])
    await start("serper", "tavily").text("search", query="a")
    assert (await start("tavily", SERPER_API_KEY="new").json("search", query="b"))["providers"] == ["serper"]


async def test_a_one_a_second_plan_waits_when_alone_and_fails_over_when_not(start, web):
    times = []
    web.on("serper.test", lambda request: times.append(now()) or healthy(request))
    reply = await start("serper", SEARCH_RATE_LIMITS="serper=1").json("search_many", queries=list("abcde"))
    assert all(search["providers"] == ["serper"] for search in reply["searches"])
    assert len(times) == 5 and all(later - earlier >= 1 for earlier, later in pairwise(times))
    began = now()
    reply = await start("serper", "tavily", SEARCH_RATE_LIMITS="serper=1").json("search_many", queries=list("fghij"))
    assert [search["providers"][0] for search in reply["searches"]].count("tavily") == 3
    assert now() - began < 1.5


async def test_a_later_page_that_fails_costs_only_that_page(start, web):
    web.on("serper.test", lambda r: httpx.Response(500) if body_of(r).get("page") == 2 else healthy(r))
    reply = await start("serper").json("search", query="x", num_results=30)
    assert len(reply["results"]) == 20
    assert "missing" in notes(reply)
    assert [body.get("page", 1) for body in web.bodies("serper.test")].count(1) == 1


async def test_one_call_one_type_or_a_firewall_page_does_not_rest_a_provider_for_everyone(start, web):
    product = start("serper", "tavily")

    async def still_first():
        web.on("serper.test", healthy)
        return (await product.json("search", query=f"q{len(web.requests)}"))["providers"] == ["serper"]

    web.on("serper.test", httpx.Response(500))
    await product.text("search_many", queries=list("abcd"), location="nowhere")
    assert await still_first()
    web.on("serper.test", httpx.Response(500))
    for n in range(4):
        await product.error("search", type="lens", image_url=f"https://a.example/{n}.png")
    assert await still_first()
    web.on("serper.test", httpx.Response(403, text="<html>Request blocked</html>"))
    await product.text("search", query="an odd query")
    assert await still_first()


async def test_a_second_opinion_is_reported_and_not_waited_for_long(start, web):
    web.on("serper.test", EMPTY)
    web.on("tavily.test", hang)
    assert "second opinion from tavily: was slow" in notes(await start("serper", "tavily").json("search", query="x"))
    assert now() < 2.3


async def test_near_the_cap_the_first_pages_are_the_ones_bought(start, web):
    reply = await start("serper", SEARCH_DAILY_USD="0.003").json("search", query="x", num_results=50)
    assert [body.get("page", 1) for body in web.bodies("serper.test")] == [1, 2, 3]
    assert "results 31-40, 41-50 are missing" in notes(reply)


async def test_providers_are_sent_the_owners_contact(start, web):
    await start("serper", SEARCH_CONTACT="owner@a.example").text("search", query="x")
    assert "owner@a.example" in web.requests[0].headers["user-agent"]
