"""`queries`, `urls`, `instructions` and `follow_up`."""

import asyncio
import json

import httpx
import pytest

from tests.research.world import FACT, MODEL, QUESTION, queries, results, shown
from tests.support.product import notes
from tests.support.web import article, body_of, chat, goto, html

RECIPE = "https://bakery.example/rye"
ALMANAC = "https://almanac.example/moon"


def paid_requests(web):
    return {*queries(web), *(request.headers["host"] + request.url.path for request in web.sent("pages"))}


async def test_the_callers_queries_replace_the_plan(start, web):
    job = await start("serper", "openrouter").job("deep_research", query=QUESTION, queries=["tides x", "ocean y"])
    assert (job["status"], queries(web), len(web.sent(MODEL))) == ("completed", ["tides x", "ocean y"], 1)


async def test_with_queries_and_no_model_the_brief_follows_their_order(start, web):
    def page(request):
        if request.headers["host"].startswith("rye"):
            return article("Rye", f"Rye bread needs a sour starter, says {request.headers['host']}.")
        return article("Tides", FACT)

    web.on("pages", page)
    job = await start("serper").job("deep_research", query="Two things", queries=["rye bread", "ocean tides"])
    report = job["result"]["report"]
    order = [report.index(each) for each in ("## rye bread", "sour starter", "## ocean tides", "16.3", "## Sources")]
    assert job["status"] == "completed" and order == sorted(order)
    assert [source["n"] for source in job["result"]["sources"]] == list(range(1, len(job["result"]["sources"]) + 1))


async def test_a_part_with_little_to_say_is_not_crowded_out(start, web):
    def page(request):
        host = request.headers["host"]
        if host.startswith("rye"):
            return article("Loaves", "A loaf of rye wants a sour starter.")
        lines = [f"Ocean tides at {host} gauge g{n} rose by h{n} at t{n} on d{n} near p{n}." for n in range(400)]
        return article("Tides", *lines)

    web.on("pages", page)
    await start("serper", "openrouter").job("deep_research", query=QUESTION, queries=["ocean tides", "rye starter"])
    assert "sour starter" in json.dumps(shown(web))


@pytest.mark.parametrize("providers", [("serper",), ("serper", "openrouter")])
@pytest.mark.parametrize("finds_pages", [True, False])
async def test_a_part_with_no_evidence_is_named_in_the_report_and_the_notes(start, web, providers, finds_pages):
    def search(request):
        if "zebra" not in body_of(request)["q"]:
            return results(request)
        rows = [{"title": "Sale", "link": "https://shop.example/", "snippet": "Buy now."}] if finds_pages else []
        return {"organic": rows, "searchParameters": {}}

    web.on("serper.test/search", search)
    job = await start(*providers).job("deep_research", query=QUESTION, queries=["ocean tides", "zebra migration"])
    gap = 'no evidence was found for "zebra migration"'
    assert (
        job["status"] == "partial" and gap in job["notes"] and f"## Not covered\n\n- {gap}" in job["result"]["report"]
    )
    assert 'for "ocean tides"' not in notes(job)


async def test_every_readable_named_page_gets_a_share_and_an_unreadable_one_is_reported(start, web):
    web.on("bakery.example", article("Rye", *(f"Step s{n}: knead k{n} with w{n} for m{n}." for n in range(2000))))
    web.on("walled.example", html("", 404))
    named = [RECIPE, "almanac.example/moon", "https://walled.example/"]
    job = await start("serper", "openrouter").job("deep_research", query=QUESTION, urls=named)
    sources = shown(web)["sources"]
    assert [source["host"] for source in sources[:2]] == ["bakery.example", "almanac.example"] and len(sources) > 2
    assert "knead" in sources[0]["text"] and "16.3" in sources[1]["text"]
    assert job["status"] == "partial" and "https://walled.example/ could not be read" in job["result"]["report"]


@pytest.mark.parametrize("providers", [("serper",), ("serper", "openrouter")])
async def test_urls_in_the_question_are_read_and_nothing_is_searched_for_them(start, web, providers):
    web.on("bakery.example", article("Rye", "Mix the flour.", "<h2>Baking</h2>", "Bake it for an hour."))
    job = await start(*providers).job("deep_research", query=f"Summarise {RECIPE} and <{ALMANAC}>.")
    sources = job["result"]["sources"]
    assert job["status"] == "completed" and not queries(web)
    assert [source["url"] for source in sources] == [RECIPE, ALMANAC]
    assert job["result"]["report"].count("## Baking") <= 1
    assert all(words in json.dumps(sources[0]) for words in ("Mix the flour.", "Bake it for an hour."))


async def test_a_link_in_the_question_never_reaches_a_search_engine(start, web):
    await start("serper").job("deep_research", query=f"Is {ALMANAC}?key=private right about ocean tides?")
    assert web.sent("almanac.example") and queries(web)[0] == "right ocean tides"


async def test_a_named_google_link_is_resolved_and_read(start):
    job = await start("serper").job("deep_research", query="Summarise it", urls=[goto("almanac")])
    assert [source["url"] for source in job["result"]["sources"]] == ["https://almanac.example/page"]


async def test_a_mistyped_url_is_refused_before_anything_is_paid(start, web):
    assert "urls:" in await start("serper").error("deep_research", query=QUESTION, urls=["ftp://files.example/a"])
    assert not web.requests


async def test_instructions_reach_the_writer_or_are_said_to_be_unused(start, web):
    await start("serper", "openrouter").job("deep_research", query=QUESTION, instructions="For a child, in 50 words")
    assert shown(web)["instructions"] == "For a child, in 50 words"
    job = await start("serper").job("deep_research", query=QUESTION, instructions="For a sailor")
    assert "instructions were not applied" in notes(job)


async def test_a_follow_up_plans_from_the_earlier_report_and_pays_for_nothing_twice(start, web):
    almanac = article("Tides", FACT, "<h2>Fauna</h2>", "Sandpipers feed on the mudflats.")
    web.on("pages", almanac)
    first = await start("serper", "openrouter").job("deep_research", query=QUESTION, depth="basic", urls=[ALMANAC])
    before = paid_requests(web)
    web.requests.clear()

    # Past every cache, and in a process that remembers nothing.
    await asyncio.sleep(2 * 86_400)
    web.on(MODEL, [chat('["Tides A", "sandpipers mudflats"]'), chat("Sandpipers feed there [1].")])
    product = start("serper", "openrouter")
    job = await product.job("deep_research", query="Which birds feed there?", follow_up=first["job_id"], urls=[ALMANAC])

    plan = json.loads(web.bodies(MODEL)[0]["messages"][1]["content"])["earlier"]
    assert plan["question"] == QUESTION and "16.3 metres" in plan["report"] and "[1]" not in plan["report"]
    assert queries(web) == ["sandpipers mudflats"]
    assert before.isdisjoint(paid_requests(web))
    assert job["status"] == "completed" and "tides-b0.example" in json.dumps(shown(web))


async def test_a_follow_up_that_needs_nothing_new_finds_new_passages_in_the_old_pages(start, web):
    filler = [f"Ocean tides at gauge g{n} rose by h{n} at t{n} on d{n} near p{n}." for n in range(300)]
    birds = [*(f"Gull g{n} nests at r{n} by s{n} on u{n}." for n in range(50)), "Sandpipers feed on the mudflats."]
    web.on("pages", article("Coast", FACT, *filler, "<h2>Fauna</h2>", *birds))
    product = start("serper", "openrouter", SERPER_CACHE_TTL_MS="0")
    job = await product.job("deep_research", query=QUESTION, depth="basic")
    assert "Sandpipers" not in json.dumps(shown(web))
    web.requests.clear()
    await asyncio.sleep(7200)

    for question in ("Where do sandpipers feed?", "And the sandpipers again?"):
        web.on(MODEL, [chat("[]"), chat("On the mudflats [1].")])
        job = await product.job("deep_research", query=question, follow_up=job["job_id"])
        assert job["status"] == "completed" and "Sandpipers feed" in json.dumps(shown(web)["sources"])
    assert not paid_requests(web)


async def test_with_no_model_a_follow_up_borrows_the_earlier_subject_and_filters(start, web):
    product = start("serper")
    first = await product.job("deep_research", query=QUESTION, country="ca")
    web.requests.clear()
    await product.job("deep_research", query="How high are they?", follow_up=first["job_id"])
    assert (queries(web)[0], web.bodies("serper.test/search")[0]["gl"]) == (
        "causes ocean tides How high are they?",
        "ca",
    )


async def test_a_follow_up_with_other_filters_searches_again_and_drops_pages_outside_them(start, web):
    product = start("serper")
    first = await product.job("deep_research", query=QUESTION, queries=["tides a"])
    job = await product.job(
        "deep_research",
        query=QUESTION,
        queries=["tides a"],
        follow_up=first["job_id"],
        exclude_domains="tides-a0.example",
    )
    assert len(queries(web)) == 2 and "tides-a0.example" not in job["result"]["report"]


async def test_a_follow_up_can_name_only_the_callers_own_finished_research(start, web):
    product = start("serper", "openrouter")
    await product.sign_in("first")
    theirs = await product.job("deep_research", query=QUESTION)
    await product.sign_in("second")
    links = await product.job("resolve_links", links=[goto("a")])
    web.on("serper.test/search", httpx.Response(400))
    failed = await product.job("deep_research", query="Anything else?", queries=["else"])
    web.delays[MODEL] = 60
    working = await product.json("deep_research", query="Slowly?", wait_seconds=0)

    for job, cause in [
        (theirs, "no such job"),
        (links, "resolve job"),
        (failed, "nothing"),
        (working, "still working"),
    ]:
        error = await product.error("deep_research", query="And then?", follow_up=job["job_id"])
        assert error.startswith("follow_up: ") and cause in error


async def test_parts_and_pages_past_the_limits_are_said_to_be_left_out(start, web):
    question = "Why do tides rise? Why do tides fall? When do tides turn? Where do tides race?"
    job = await start("serper").job("deep_research", query=question, depth="basic")
    assert job["status"] == "partial" and 'none for "Where do tides race?"' in job["result"]["report"]

    links = " ".join(f"https://site{n}.example/" for n in range(12))
    job = await start("serper").job("deep_research", query=f"Summarise {links}")
    assert len(job["result"]["sources"]) == 10 and "first 10 of the 12" in job["result"]["report"]


async def test_a_page_that_fails_is_replaced_from_its_own_query(start, web):
    web.on("zebra-stripes0.example", html("", 404))
    web.on("pages", lambda request: article("Facts", f"Ocean tides and zebra stripes, by {request.headers['host']}."))
    asked = [*(f"tides {letter}" for letter in "abcdefghi"), "zebra stripes"]
    await start("serper").job("deep_research", query="Ten things", queries=asked, depth="basic")
    assert web.sent("zebra-stripes2.example") and not web.sent("tides-a2.example")


async def test_two_routes_of_one_app_are_two_pages(start):
    routes = ["https://app.example/#/pricing", "https://app.example/#/limits"]
    job = await start("serper").job("deep_research", query="Summarise", urls=routes)
    assert [source["url"] for source in job["result"]["sources"]] == routes


async def test_a_named_page_for_which_the_model_has_no_room_is_reported(start, web):
    def page(request):
        name = request.headers["host"].partition(".")[0]
        return article(f"Tides at {name} " * 8, f"Ocean tides at {name} rise a long way. " * 30)

    web.on("pages", page)
    web.on("openai.test", chat("Tides rise [1]."))
    product = start("serper", "openai", SEARCH_OPENAI_MODEL="small", SEARCH_OPENAI_CONTEXT_TOKENS="1400")
    named = [f"https://port{n}.example/" for n in range(10)]
    job = await product.job("deep_research", query="Summarise", urls=named)
    hosts = [source["host"] for source in shown(web, "openai.test")["sources"]]
    left_out = [url for url in named if httpx.URL(url).host not in hosts]
    assert left_out and job["status"] == "partial"
    assert all(f"{url} was read, but none of it" in job["result"]["report"] for url in left_out)


async def test_a_long_chain_of_follow_ups_keeps_the_first_jobs_pages(start, web):
    product = start("serper", "openrouter")
    job = await product.job("deep_research", query=QUESTION, queries=["ocean tides"], depth="basic")
    web.requests.clear()
    for turn in range(12):
        web.on(MODEL, [chat("[]"), chat("High [1].")])
        job = await product.job("deep_research", query=f"How high are tides, take {turn}?", follow_up=job["job_id"])
        assert job["status"] == "completed"
    assert not paid_requests(web)


async def test_a_follow_up_says_when_an_earlier_jobs_pages_have_expired(start):
    product = start("serper")
    job = await product.job("deep_research", query=f"Summarise {ALMANAC}")
    for query in ("ocean tides", "spring tides"):
        assert "expired" not in notes(job)
        await asyncio.sleep(4 * 86_400)
        job = await product.job("deep_research", query=QUESTION, queries=[query], follow_up=job["job_id"])
    assert "1 oldest page had expired" in notes(job)


async def test_a_follow_ups_planner_is_not_told_that_a_failed_search_is_at_hand(start, web):
    web.on("serper.test/search", lambda each: httpx.Response(400) if "moon" in body_of(each)["q"] else results(each))
    product = start("serper", "openrouter")
    first = await product.job("deep_research", query=QUESTION, queries=["ocean tides", "moon"])
    web.requests.clear()
    await product.job("deep_research", query="And the moon?", follow_up=first["job_id"])
    assert json.loads(web.bodies(MODEL)[0]["messages"][1]["content"])["earlier"]["searched"] == ["ocean tides"]


async def test_a_question_on_several_lines_is_searched_as_whole_sentences(start, web):
    await start("serper").job("deep_research", query="Why do ocean tides\nrise?\n\nWhen do tides  turn?", depth="basic")
    assert queries(web)[1:] == ["Why do ocean tides rise?", "When do tides turn?"]
