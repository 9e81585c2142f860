import asyncio
from itertools import count

import httpx
import pytest

from tests.support.product import notes
from tests.support.web import body_of, hang, serper_reply, tavily_reply


async def timed(product, query):
    began = asyncio.get_running_loop().time()
    await product.text("search", query=query)
    return asyncio.get_running_loop().time() - began


async def test_a_hung_provider_is_passed_in_two_seconds_with_no_history(start, web):
    web.on("serper.test", hang)
    product = start("serper", "tavily")
    assert "hedged" in notes(await product.json("search", query="first"))
    assert asyncio.get_running_loop().time() < 2.3
    assert max([await timed(product, f"q{n}") for n in range(20)][2:]) < 1


async def test_usual_latency_is_shared_so_a_new_instance_passes_a_hang_within_a_second(start, web):
    for n in range(20):
        await timed(start("serper", "tavily"), f"q{n}")
    web.on("serper.test", hang)
    assert max([await timed(start("serper", "tavily"), f"h{n}") for n in range(10)]) < 1
    status = await start("serper", "tavily").json("status")
    assert status["providers"][0]["hedges"] == 2


@pytest.mark.parametrize("instances", [1, 4])
@pytest.mark.parametrize("providers", [("serper",), ("serper", "tavily")])
async def test_a_slow_tail_is_cut_for_under_a_tenth_more_requests(start, web, providers, instances):
    arrivals = count(1)

    def sometimes_slow(reply):
        async def answer(request):
            await asyncio.sleep(5 if next(arrivals) % 20 == 0 else 0.05)
            return reply(request.url.path, body_of(request))

        return answer

    web.on("serper.test", sometimes_slow(serper_reply), delay=0)
    web.on("tavily.test", sometimes_slow(tavily_reply), delay=0)
    products = [start(*providers) for _ in range(instances)]

    async def client(number):
        return [await timed(products[number % instances], f"q{number}-{n}") for n in range(25)]

    assert max(map(max, await asyncio.gather(*map(client, range(4))))) < 1
    assert len(web.requests) <= 110


@pytest.mark.parametrize("providers", [("serper",), ("serper", "tavily")])
async def test_a_provider_that_is_always_slow_is_not_hedged_once_that_is_known(start, web, providers):
    web.delays["serper.test"] = 3
    product = start(*providers)
    for n in range(20):
        await timed(product, f"q{n}")
    assert len(web.sent("serper.test")) >= 20
    assert len(web.requests) == 21


async def test_hedges_stay_within_their_share_however_erratic_the_provider(start, web):
    arrivals = count()

    async def erratic(request):
        await asyncio.sleep(4 if next(arrivals) % 7 == 6 else 0.05)
        return serper_reply("/search", body_of(request))

    web.on("serper.test", erratic)
    product = start("serper")
    for n in range(100):
        await timed(product, f"q{n}")
    assert 100 < len(web.requests) <= 110


async def test_calls_that_wait_on_a_hung_provider_leave_it_once_others_find_it_down(start, web):
    product = start("serper", "tavily")
    for n in range(5):
        await timed(product, f"q{n}")
    web.on("serper.test", hang)
    assert max(await asyncio.gather(*(timed(product, f"h{n}") for n in range(10)))) < 1


async def test_hedging_can_be_turned_off(start, web):
    web.on("serper.test", hang)
    assert 10 < await timed(start("serper", "tavily", SEARCH_HEDGE="false"), "x") < 10.5


@pytest.mark.parametrize("slow_page", [1, 7])
async def test_one_slow_page_of_many_is_hedged_by_itself(start, web, slow_page):
    product = start("serper", "tavily")
    for n in range(5):
        await timed(product, f"q{n}")
    stalls = [hang]

    def answer(request):
        stall = stalls.pop() if stalls and body_of(request).get("page", 1) == slow_page else None
        return stall(request) if stall else serper_reply("/search", body_of(request))

    web.on("serper.test", answer)
    assert len((await product.json("search", query="x", num_results=100))["results"]) == 100
    assert len(web.requests) == 5 + 11
    assert asyncio.get_running_loop().time() < 1


async def test_the_share_holds_when_many_instances_meet_one_slow_moment(start, web):
    for n in range(5):
        await timed(start("serper"), f"q{n}")
    web.delays["serper.test"] = 1
    await asyncio.gather(*(timed(start("serper"), f"s{n}") for n in range(30)))
    assert len(web.requests) == 5 + 30 + 3


async def test_slow_requests_among_answered_ones_do_not_rest_a_provider(start, web):
    product = start("serper", "tavily")
    for n in range(5):
        await timed(product, f"q{n}")
    web.on("serper.test", lambda r: hang(r) if "slow" in body_of(r)["q"] else serper_reply("/search", body_of(r)))
    slow = asyncio.gather(timed(product, "slow 1"), timed(product, "slow 2"))
    await asyncio.sleep(0.1)
    await asyncio.gather(timed(product, "quick"), slow)
    assert (await product.json("search", query="next"))["providers"] == ["serper"]


@pytest.mark.parametrize("providers", [("serper",), ("serper", "tavily")])
async def test_a_hedge_that_is_slow_too_is_hedged_once_more(start, web, providers):
    for provider in providers:
        for n in range(5):
            await start(*providers).text("search", query=f"q{n}", provider=provider)
    web.on("serper.test", [*[hang] * (3 - len(providers)), serper_reply("/search", {"q": "x"})])
    web.on("tavily.test", hang)
    assert await timed(start(*providers), "x") < 1


async def test_a_slow_request_that_fails_while_its_hedge_runs_buys_no_third(start, web):
    web.on("serper.test", httpx.Response(500), delay=2.1)
    web.delays["tavily.test"] = 0.5
    reply = await start("serper", "tavily", "brave").json("search", query="x")
    assert reply["providers"] == ["tavily"] and not web.sent("brave.test")


async def test_a_hedge_that_fails_while_the_slow_request_runs_is_replaced_at_once(start, web):
    web.on("serper.test", hang)
    web.on("brave.test", httpx.Response(500))
    assert await timed(start("serper", "tavily", "brave", SEARCH_PROVIDER_ORDER="serper,brave,tavily"), "x") < 2.2
