import asyncio

import httpx
import pytest

from tests.support.product import links, notes
from tests.support.web import article, body_of, goto, hang, html, organic, serper_reply

ROWS = [
    *organic("x", count=3),
    {
        "title": "Hinted",
        "link": goto("hinted"),
        "snippet": "About tides.",
        "displayedLink": "https://hinted.example › a",
    },
    {"title": "Hidden", "link": goto("hidden"), "snippet": "More.", "displayedLink": "460+ likes · 2 years ago"},
]
REAL = ["https://hinted.example/page", "https://hidden.example/page"]
RESOLVE = "serper.test/resolve"


def resolved(request):
    return serper_reply("/resolve", body_of(request))


def not_yet(request):
    return body_of(request) | {"retryAfter": 90}


def now():
    return asyncio.get_running_loop().time()


@pytest.fixture
def product(start, web):
    web.on("serper.test/search", {"organic": ROWS})
    web.on("pages", article("Tides", "The moon causes tides."))
    return start("serper")


async def test_auto_counts_the_redirects_shows_their_hosts_and_gives_the_search_id(product, web):
    text = await product.text("search", query="x")
    assert f"{goto('hinted')} (redirect to hinted.example)" in text and "(redirect to an unknown site)" in text
    assert "2 Google redirects above" in text and "resolve_links search_id=s" in text
    await product.text("search", query="x", link_resolution="none")
    assert [body.get("resolveLinks") for body in web.bodies("serper.test")] == [None, False]


async def test_resolved_links_show_in_the_job_in_later_cache_hits_and_in_refine(product, start, web):
    other = start("serper")
    search_id = (await other.json("search", query="x"))["search_id"]
    job = await product.json("resolve_links", search_id=search_id)
    assert job["status"] == "completed" and links(job["result"])[3:] == REAL
    assert links(await other.json("search", query="x"))[3:] == REAL
    assert links(await other.json("refine", search_id=search_id))[3:] == REAL
    await asyncio.sleep(6 * 86_400)
    assert REAL[0] in await product.text("get_job", job_id=job["job_id"])
    await asyncio.sleep(86_401)
    assert "no such job" in await product.error("get_job", job_id=job["job_id"])
    assert len(web.requests) == 2


async def test_all_resolves_in_the_call_when_there_is_time(product):
    reply = await product.json("search", query="x", link_resolution="all")
    assert links(reply)[3:] == REAL and "job_id" not in reply and reply["notes"] == []


async def test_all_gives_the_results_and_the_job_when_resolve_blocks_for_thirty_seconds(product, web):
    web.delays[RESOLVE] = 30
    reply = await product.json("search", query="x", link_resolution="all")
    assert len(reply["results"]) == 5 and now() < 25
    assert links((await product.json("get_job", job_id=reply["job_id"]))["result"])[3:] == REAL


@pytest.mark.parametrize("answer", [httpx.Response(403), httpx.Response(500), {"organic": []}, body_of])
async def test_a_failure_to_resolve_never_fails_a_search(product, web, answer):
    web.on(RESOLVE, answer)
    reply = await product.json("search", query="x", link_resolution="all")
    assert len(reply["results"]) == 5 and "0 of 2 links resolved" in notes(reply)


async def test_retry_after_is_honoured_and_only_what_is_left_is_sent_again(product, web):
    def half(request):
        return {"organic": [resolved(request)["organic"][0], body_of(request)["organic"][1]], "retryAfter": 90}

    web.on(RESOLVE, [half, resolved])
    job = await product.job("resolve_links", links=[goto("hinted"), goto("hidden"), "https://plain.example/"])
    assert [each["url"] for each in job["result"]["links"]] == [*REAL, "https://plain.example/"]
    assert [len(body["organic"]) for body in web.bodies(RESOLVE)] == [2, 1]
    assert 90 < now() < 93


async def test_a_job_gives_up_at_its_limit_and_can_be_started_again(product, web):
    web.on(RESOLVE, not_yet)
    job = await product.job("resolve_links", links=goto("a"), max_wait_seconds=100)
    assert job["status"] == "failed" and "not released" in job["progress"] and len(web.requests) == 2
    web.on(RESOLVE, resolved)
    assert (await product.job("resolve_links", links=goto("a")))["status"] == "completed"


async def test_links_go_in_batches_of_a_hundred_and_a_long_result_pages(product, web):
    many = [goto(f"n{n}{'x' * 50}") for n in range(450)]
    job, got = await product.job("resolve_links", links=many), []
    assert [len(body["organic"]) for body in web.bodies(RESOLVE)] == [100, 100, 100, 100, 50]
    assert job["next_offset"]
    while True:
        got += job["result"]["links"]
        if job["next_offset"] is None:
            break
        job = await product.json("get_job", job_id=job["job_id"], offset=job["next_offset"])
    assert [each["link"] for each in got] == many


async def test_a_target_that_is_not_a_web_link_is_not_believed(product, web):
    web.on(RESOLVE, {"organic": [{"link": "javascript:alert(1)"}, {"link": goto("other")}, {"link": REAL[0]}]})
    job = await product.job("resolve_links", links=[goto("a"), goto("b"), goto("c")])
    assert job["status"] == "partial"
    assert [each["url"] for each in job["result"]["links"]] == [None, None, REAL[0]]


async def test_scrape_resolves_a_goto_link_or_gives_the_job_and_the_next_try_is_instant(product, web):
    assert (await product.json("scrape", url=goto("hinted")))["url"] == REAL[0]
    web.delays[RESOLVE] = 30
    assert (await product.json("scrape", url=goto("hidden")))["job_id"] and now() < 25
    await asyncio.sleep(15)
    began = now()
    assert (await product.json("scrape", url=goto("hidden")))["url"] == REAL[1]
    assert now() - began < 0.1 and web.sent("www.google.com") == []


async def test_scrape_does_not_wait_for_a_job_that_sleeps_past_the_call(product, web):
    web.on(RESOLVE, not_yet)
    assert "in 90 s" in await product.text("scrape", url=goto("a")) and now() < 1


async def test_without_serper_googles_verification_page_is_never_content(start, web):
    web.on("www.google.com", html("<title>Google</title><p>Please hold on while something happens.</p>"))
    assert "blocked" in await start("tavily").error("scrape", url=goto("a"))
    assert web.sent("tavily.test") == []


async def test_read_and_rag_prefer_results_that_are_resolved(product, web):
    web.on("serper.test/search", {"organic": ROWS[::-1]})
    reply = await product.json("search", query="tides", read=2)
    assert ["passages" in each for each in reply["results"]] == [False, False, True, True, False]
    rag = await product.json("search_rag_context", query="tides", num_results=3)
    assert not any("goto" in chunk["url"] for chunk in rag["chunks"])


async def test_domain_filters_stay_true_while_a_target_is_unknown(product):
    reply = await product.json("search", query="x", exclude_domains=["hinted.example", "site0.example"])
    assert len(reply["results"]) == 2 and "1 result withheld" in notes(reply)
    assert links((await product.job("resolve_links", search_id=reply["search_id"]))["result"])[2:] == REAL[1:]
    assert len((await product.json("search", query="x", exclude_domains="hidden.example"))["results"]) == 4


async def test_a_link_that_resolves_to_another_result_is_shown_once(product, web):
    web.on(RESOLVE, {"organic": [{"link": ROWS[0]["link"] + "?utm_source=g"}, {"link": REAL[1]}]})
    assert len((await product.json("search", query="x", link_resolution="all"))["results"]) == 4


async def test_a_retry_joins_the_running_job_and_another_key_cannot_touch_it(product, start, web):
    web.on(RESOLVE, hang)
    await product.sign_in("one")
    jobs = await asyncio.gather(*(product.json("resolve_links", links=goto("a"), wait_seconds=1) for _ in range(5)))
    (job_id,) = {job["job_id"] for job in jobs}
    assert len(web.requests) == 1
    other = start("serper")
    await other.sign_in("two")
    unknown = await other.error("get_job", job_id="j" + "0" * 39)
    assert (
        await other.error("get_job", job_id=job_id)
        == await other.error("get_job", job_id=job_id, cancel=True)
        == unknown
    )
    assert (await other.json("resolve_links", links=goto("a"), wait_seconds=0))["job_id"] != job_id
    assert (await product.json("get_job", job_id=job_id, wait_seconds=0))["status"] == "working"
