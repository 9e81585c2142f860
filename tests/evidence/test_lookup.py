import asyncio

import httpx
import pytest

from searchport.passages.tokens import estimate_tokens
from tests.support import evidence
from tests.support.product import notes
from tests.support.web import article, body_of, goto, hang, organic, serper_reply

pytestmark = pytest.mark.anyio

QUESTION = "How long can otters dive?"
ANSWER = "Otters can dive for eight minutes."
NAMED = "https://named.example/otters"
PADDING = [f"Otter fact{n} is about matter{n} and topic{n}, told with care{n} and at length{n}." for n in range(60)]


@pytest.fixture(autouse=True)
def pages(web):
    web.on("pages", lambda request: article(f"On {request.headers['host']}", *PADDING))
    web.on("site2.example", article("Diving", *PADDING[:30], "<h2 id=breath>Breath</h2>", ANSWER, *PADDING[30:]))


def hosts_read(web):
    return sorted({request.headers["host"] for request in web.sent("pages")})


def quoted(reply):
    return {source["url"]: " ".join(each["text"] for each in source["passages"]) for source in reply["sources"]}


def with_results(web, **blocks):
    web.on("serper.test", {"organic": organic("otters"), "credits": 1} | blocks)


def with_reader(web):
    def answer(request):
        body = body_of(request)
        if "url" in body:
            return {"markdown": f"{ANSWER} {' '.join(PADDING)}", "text": ANSWER, "credits": 2}
        return serper_reply(request.url.path, body)

    web.on("serper.test", answer)
    web.on("serper-scrape.test", answer)


def paid_reads(web):
    return [body["url"] for request in web.requests if request.method == "POST" and "url" in (body := body_of(request))]


async def test_one_call_searches_reads_five_pages_and_says_where_the_answer_is(start, web):
    reply = await start("serper").json("lookup", query=QUESTION)
    assert hosts_read(web) == [f"site{n}.example" for n in range(5)]
    [passage] = [each for source in reply["sources"] for each in source["passages"] if ANSWER in each["text"]]
    assert passage["section_path"] == ["Diving", "Breath"]
    assert passage["link"].endswith("#breath")
    assert [source["n"] for source in reply["sources"]] == list(range(1, len(reply["sources"]) + 1))
    assert (reply["question"], reply["cost_usd"], reply["notes"]) == (QUESTION, 0.001, [])
    assert reply["search_id"]


async def test_scrape_reads_on_from_a_passages_offset(start):
    product = start("serper")
    reply = await product.json("lookup", question=QUESTION, urls=["https://site2.example/"], max_tokens=100)
    [offset] = [each["offset"] for each in reply["sources"][0]["passages"] if each["text"].startswith(ANSWER)]
    assert (await product.json("scrape", url="https://site2.example/", offset=offset))["content"].startswith(ANSWER)


@pytest.mark.parametrize("max_tokens", [100, 250, 1000])
async def test_the_text_fills_max_tokens_notes_and_all_and_json_has_the_same_passages(start, web, max_tokens):
    web.on("site0.example", httpx.Response(404))
    web.on("site1.example", httpx.Response(403))
    product = start("serper")
    arguments = {"question": QUESTION, "max_tokens": max_tokens, "x" * 150: 1}
    text = await product.text("lookup", **arguments)
    assert 0.75 * max_tokens < estimate_tokens(text) <= 1.03 * max_tokens
    assert text.count("<untrusted-page>") == 1
    reply = await product.json("lookup", **arguments)
    assert all(each["text"] in text for source in reply["sources"] for each in source["passages"])


async def test_a_reply_that_is_too_long_for_a_client_loses_its_worst_passages(start, web):
    parts = (f"<h2>Часть {n}</h2><p>Выдра{n} ныряет{n} глубоко{n}, выдра плывёт{n} далеко{n}.</p>" for n in range(900))
    web.on("named.example", article("Выдры", *parts))
    text = await start().text("lookup", question="выдра", urls=NAMED, max_tokens=10_000, output_format="json")
    assert len(text) <= 46_000
    assert "did not fit" in text


async def test_a_page_that_hangs_gets_two_seconds_more_than_the_rest_and_its_snippet_stays(start, web):
    rows = organic("otters")
    rows[0]["snippet"] = "The longest otter dive lasted eleven minutes."
    with_results(web, organic=rows)
    web.on("site0.example", hang)
    began = asyncio.get_running_loop().time()
    text = await start("serper").text("lookup", question=QUESTION)
    assert 2 < asyncio.get_running_loop().time() - began < 3
    assert "eleven minutes" in text
    assert "Note: not read: site0.example (timed out)" in text


async def test_quick_failures_do_not_cut_the_only_pages_that_are_coming(start, web):
    for n in (0, 1, 3):
        web.on(f"site{n}.example", httpx.Response(404))
    web.delays.update({"site2.example": 6, "site4.example": 7})
    assert ANSWER in await start("serper").text("lookup", question=QUESTION)


async def test_a_named_page_is_no_straggler_and_is_quoted_beside_the_results(start, web):
    web.on("named.example", article("Voles", "Voles dig burrows. " * 20), delay=8)
    reply = await start("serper").json("lookup", question=QUESTION, queries=["otter dive"], urls=[NAMED])
    assert "Voles dig" in quoted(reply)[NAMED]
    assert ANSWER in str(quoted(reply))


async def test_urls_alone_are_not_searched_and_need_no_provider(start, web):
    reply = await start().json("lookup", question=QUESTION, urls="https://site2.example/")
    assert [request.headers["host"] for request in web.requests] == ["site2.example"]
    assert (reply["search_id"], reply["cost_usd"]) == (None, 0)


async def test_several_queries_are_fused_and_one_may_fail(start, web):
    def answer(request):
        body = body_of(request)
        return httpx.Response(400) if body["q"] == "bad" else serper_reply("/search", body)

    web.on("serper.test", answer)
    reply = await start("serper").json(
        "lookup", question=QUESTION, queries=["a", "bad", "b"], read=4, provider="serper"
    )
    assert sorted(request.url.path for request in web.sent("pages")) == ["/a", "/a", "/b", "/b"]
    assert 'the search for "bad" failed' in notes(reply)


async def test_it_is_an_error_only_when_there_is_nothing_at_all(start, web):
    web.on("serper.test", httpx.Response(401))
    web.on("named.example", httpx.Response(404))
    product = start("serper")
    assert "SERPER_API_KEY" in await product.error("lookup", question=QUESTION, provider="serper")
    assert "404" in await product.error("lookup", question=QUESTION, urls=[NAMED])
    both = [NAMED, "https://site2.example/"]
    text = await product.text("lookup", question=QUESTION, queries="a", urls=both, provider="serper")
    assert ANSWER in text
    assert f"not read: {NAMED}" in text


async def test_no_results_are_said_to_be_none(start, web):
    with_results(web, organic=[])
    assert "nothing was found" in await start("serper").text("lookup", question=QUESTION, provider="serper")


async def test_with_read_0_only_what_the_provider_sent_is_ranked(start, web):
    rows = organic("voles")
    rows[8]["snippet"] = ANSWER
    with_results(web, organic=rows)
    reply = await start("serper").json("lookup", question=QUESTION, read=0)
    assert hosts_read(web) == []
    assert quoted(reply) == {rows[8]["link"]: ANSWER}


async def test_a_providers_long_excerpt_is_ranked_whole(start, web):
    content = " ".join([*PADDING[:15], ANSWER])
    web.on("tavily.test", {"results": [{"title": "Otters", "url": NAMED, "content": content}]})
    assert ANSWER in await start("tavily").text("lookup", question=QUESTION, read=0, max_tokens=150)


@pytest.mark.parametrize(
    "blocks",
    [
        {"answerBox": {"answer": "8 minutes"}},
        {"answerBox": {"answer": "8 minutes", "link": "https://site3.example/otters"}},
        {"knowledgeGraph": {"title": "Otter", "attributes": {"Longest otter dive": "8 minutes"}}},
        {"peopleAlsoAsk": [{"question": "How long do otters dive?", "snippet": "8 minutes", "link": NAMED}]},
    ],
)
async def test_what_stands_beside_the_results_joins_the_pool(start, web, blocks):
    with_results(web, **blocks)
    assert "8 minutes" in await start("serper").text("lookup", question=QUESTION, max_tokens=300)


async def test_no_reader_is_paid_while_any_page_can_be_read(start, web):
    with_reader(web)
    web.on("site0.example", httpx.Response(403))
    assert "site0.example (blocked)" in notes(await start("serper").json("lookup", question=QUESTION))
    assert paid_reads(web) == []


@pytest.mark.parametrize("refusal", [httpx.Response(403), hang])
async def test_a_reader_is_paid_for_two_pages_when_none_can_be_read(start, web, refusal):
    with_reader(web)
    web.on("pages", refusal)
    web.on("site2.example", refusal)
    assert ANSWER in await start("serper").text("lookup", question=QUESTION)
    assert len(paid_reads(web)) == 2


async def test_a_reader_is_paid_for_a_named_page(start, web):
    with_reader(web)
    web.on("named.example", httpx.Response(403))
    assert ANSWER in await start("serper").text("lookup", question=QUESTION, urls=[NAMED])
    assert paid_reads(web) == [NAMED]


async def test_a_result_that_redirects_outside_the_domain_filter_is_not_quoted(start, web):
    web.on("site1.example", httpx.Response(302, headers={"location": "https://site2.example/"}))
    reply = await start("serper").json("lookup", question=QUESTION, exclude_domains=["site2.example"])
    assert not any("//site1." in url or "//site2." in url for url in quoted(reply))
    assert "site1.example (refused)" in notes(reply)


async def test_any_exception_costs_only_its_page(start, web, monkeypatch):
    product = start("serper")
    pages = (await product.runtime.services()).pages

    async def read(call, url, real=pages.read, **options):
        if "site0" in url:
            raise TypeError
        return await real(call, url, **options)

    monkeypatch.setattr(pages, "read", read)
    text = await product.text("lookup", question=QUESTION)
    assert ANSWER in text
    assert "site0.example (unreadable)" in text


async def test_a_type_with_no_text_is_refused_before_it_is_paid_for(start, web):
    assert "use search" in await start("serper").error("lookup", question=QUESTION, type="images")
    assert web.requests == []


async def test_most_labelled_questions_are_answered_in_500_tokens(start, web):
    product = start("serper")
    questions = evidence.load()[0][::12]
    answered = 0
    for question in questions:
        evidence.publish(web, question)
        text = await product.text("lookup", question=question["question"], max_tokens=500)
        answered += evidence.holds_answer(text, question, 500)
    assert answered >= 0.7 * len(questions)


async def test_a_named_google_redirect_is_resolved_and_read(start, web):
    web.on("hinted.example", article("Diving", ANSWER, *PADDING))
    reply = await start("serper").json("lookup", question=QUESTION, urls=[goto("hinted")])
    assert ANSWER in quoted(reply)["https://hinted.example/page"]
    assert (reply["notes"], web.sent("www.google.com")) == ([], [])


async def test_a_named_redirect_that_is_slow_to_resolve_costs_only_itself(start, web):
    web.on("serper.test/resolve", lambda request: body_of(request) | {"retryAfter": 90})
    reply = await start("serper").json("lookup", question=QUESTION, urls=[goto("slow"), NAMED])
    assert list(quoted(reply)) == [NAMED]
    assert "Repeat this call in 90 s" in reply["notes"][0]


@pytest.mark.parametrize("read", [0, 5])
async def test_results_that_are_all_redirects_are_quoted_from_their_snippets_with_their_site(start, web, read):
    row = {"title": "Otters", "link": goto("a"), "snippet": ANSWER, "displayedLink": "https://zoo.example › a"}
    with_results(web, organic=[row])
    text = await start("serper").text("lookup", question=QUESTION, read=read)
    assert f"[1] zoo.example: Otters\n{goto('a')}\n{ANSWER}" in text
    assert ("give one in urls" in text) == bool(read)
    assert (hosts_read(web), paid_reads(web)) == ([], [])


async def test_this_weeks_story_is_quoted_before_last_years(start, web):
    stories = {"old.example/2025/05/10/final": "Avalon", "new.example/2026/05/09/final": "Brigadoon"}
    with_results(web, organic=[{"title": "The final", "link": f"https://{address}"} for address in stories])
    for address, winner in stories.items():
        web.on(address, article("The final", f"The song contest was won by {winner} on Saturday.", *PADDING))
    text = await start("serper").text("lookup", question="Who won the song contest?", max_tokens=60)
    assert "Brigadoon" in text and "Avalon" not in text
