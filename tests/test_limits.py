"""Every stated limit at its value, just over it and at ten times it. Reply sizes are in stress/test_reply_sizes.py."""

import asyncio
import gzip
import json
import random
from bisect import bisect_right

import httpx
import pytest

from searchport.pages.outline import MAX_SECTIONS
from searchport.server.app import build_app
from searchport.store.codec import encode
from searchport.store.dynamodb import PART_BYTES, DynamoStore
from searchport.util.aws import Aws
from tests.support import aws
from tests.support.events import rpc
from tests.support.pdfs import pdf
from tests.support.product import notes
from tests.support.web import article, goto, serper_reply

URL = "https://a.example/"
QUERY, PAGE, LENS = {"query": "tides"}, {"url": URL}, {"type": "lens"}
MB = 1_000_000


def words(size):
    return ("tides " * size)[: size - 1] + "s"


def url(size):
    return URL.ljust(size, "a")


def several(make):
    return lambda count: [make(n) for n in range(count)]


def streamed(body, kind="text/plain", **headers):
    """A body whose length is not declared."""
    return httpx.Response(200, headers={"content-type": kind, **headers}, stream=httpx.ByteStream(body))


@pytest.fixture
async def product(start, web):
    web.on("pages", article("Tides", "The moon pulls the tides up twice a day, all round the world."))
    return start("serper")


@pytest.mark.parametrize(
    ("tool", "others", "name", "limit", "make"),
    [
        ("search", {}, "query", 10_000, words),
        ("search_rag_context", {}, "query", 10_000, words),
        ("deep_research", {}, "query", 10_000, words),
        ("search_many", {}, "queries", 10_000, lambda size: [words(size)]),
        ("search_many", {}, "queries", 10, several("tides {}".format)),
        ("search_many", {}, "queries", 10, lambda count: "\n".join(f"tides {n}" for n in range(count))),
        ("search", QUERY, "location", 500, words),
        ("search", QUERY, "include_domains", 100, several("site{}.example".format)),
        ("search", QUERY, "exclude_domains", 100, several("other{}.example".format)),
        ("search", LENS, "image_url", 8000, url),
        ("scrape", {}, "url", 8000, url),
        ("fetch", {}, "id", 8000, url),
        ("scrape", PAGE, "questions", 10, several("tides {}?".format)),
        ("scrape", PAGE, "questions", 1000, lambda size: [words(size)]),
        ("scrape", {}, "urls", 20, several((URL + "{}").format)),
        ("scrape", {}, "urls", 8000, lambda size: [url(size)]),
        ("scrape", PAGE, "find", 10, several("tides {}".format)),
        ("scrape", PAGE, "find", 500, lambda size: [words(size)]),
        ("lookup", {}, "question", 10_000, words),
        ("lookup", QUERY, "queries", 5, several("tides {}".format)),
        ("lookup", QUERY, "urls", 10, several((URL + "{}").format)),
        ("deep_research", QUERY, "queries", 10, several("tides {}".format)),
        ("deep_research", QUERY, "queries", 400, lambda size: [words(size)]),
        ("deep_research", QUERY, "urls", 10, several((URL + "{}").format)),
        ("deep_research", QUERY, "instructions", 2000, words),
        ("crawl", {}, "url", 8000, url),
        ("crawl", PAGE, "question", 1000, words),
        ("crawl", PAGE, "include_paths", 20, several(lambda n: "/" + "*" * n)),
        ("crawl", PAGE, "exclude_paths", 20, several("/{}/".format)),
        ("crawl", PAGE, "exclude_paths", 500, lambda size: ["/".ljust(size, "a")]),
        ("resolve_links", {}, "links", 500, several(goto)),
        ("resolve_links", {}, "links", 8000, lambda size: [url(size)]),
    ],
)
async def test_an_argument_is_taken_at_its_limit_and_refused_at_once_past_it(
    product, web, tool, others, name, limit, make
):
    for size in (limit + 1, limit * 10):
        message = await product.error(tool, **others, **{name: make(size)})
        assert message.startswith(name) and f"{limit:,}" in message and len(message) < 200
    assert not web.requests and asyncio.get_running_loop().time() == 0
    assert await product.json(tool, **others, **{name: make(limit)})


@pytest.mark.parametrize(
    ("tool", "others", "name", "limit"),
    [
        ("search", QUERY, "num_results", 100),
        ("search", QUERY, "page", 100),
        ("search", QUERY, "read", 5),
        ("search", QUERY, "max_chars", 1_000_000),
        ("search", QUERY, "max_tokens", 10_000),
        ("lookup", QUERY, "max_tokens", 10_000),
        ("lookup", QUERY, "read", 10),
        ("search", QUERY, "min_rating", 5),
        ("search_many", {"queries": ["tides"]}, "num_results", 100),
        ("search_rag_context", QUERY, "read", 5),
        ("search_rag_context", QUERY, "max_chunk_words", 1000),
        ("scrape", PAGE, "max_chars", 5_000_000),
        ("scrape", PAGE, "max_passages", 20),
        ("scrape", PAGE, "max_chunk_words", 1000),
        ("scrape", PAGE, "max_tokens", 10_000),
        ("scrape", PAGE, "links_offset", 100_000),
        ("crawl", PAGE, "max_pages", 1000),
        ("crawl", PAGE, "max_tokens", 10_000),
        ("resolve_links", {"links": [goto("a")]}, "max_wait_seconds", 3600),
        ("deep_research", QUERY, "wait_seconds", 25),
    ],
)
async def test_a_number_past_its_limit_is_read_as_the_limit_with_a_note(product, tool, others, name, limit):
    for asked in (limit, limit + 1, limit * 10):
        reply = await product.json(tool, **others, **{name: asked})
        assert (f"{name} was read as {limit:,}" in notes(reply)) == (asked > limit)


async def test_a_thousand_results_asked_for_cost_what_a_hundred_do(product, web):
    assert len((await product.json("search", query="tides", num_results=1000))["results"]) == 100
    assert len(web.requests) == 10


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("limit", [200, 600, 2000])
@pytest.mark.parametrize(("tool", "what"), [("search", QUERY), ("search_many", {"queries": list("abcdefghij")})])
async def test_a_search_reply_keeps_to_max_chars_or_says_that_it_could_not(product, tool, what, limit, form):
    reply = await product.text(tool, **what, max_chars=limit, output_format=form)
    assert len(reply) <= limit or "max_chars" in reply, len(reply)


async def test_a_url_that_passes_the_limit_once_encoded_is_refused_as_too_long(product, web):
    long = URL + "潮" * 1000
    assert "8,000" in await product.error("scrape", url=long)
    assert "8,000" in await product.error("resolve_links", links=[URL + '"' * 3000 + "a"])
    assert not web.requests


async def test_the_next_part_of_a_page_with_the_longest_url_can_be_fetched(product, web):
    web.on("pages", article("Tides", words(40_000)))
    first = json.loads(await product.text("fetch", id=url(8000)))
    assert json.loads(await product.text("fetch", id=first["metadata"]["next_id"]))["text"]


@pytest.mark.parametrize("how", ["declared", "streamed", "compressed"])
async def test_a_page_past_ten_megabytes_is_refused_and_goes_to_no_reader(product, web, how):
    body = b"a" * (10 * MB + 1)
    answers = {
        "declared": lambda: streamed(b"", **{"content-length": str(len(body))}),
        "streamed": lambda: streamed(body),
        "compressed": lambda: streamed(gzip.compress(body, 1), **{"content-encoding": "gzip"}),
    }
    web.on("pages", answers[how]())
    assert "too large: a file of this type may have 10 MB" in await product.error("scrape", url=URL)
    assert len(web.requests) == 1


async def test_a_page_of_ten_megabytes_is_read_up_to_five_million_characters_and_says_so(product, web):
    web.on("pages", streamed(words(10 * MB).encode()))
    reply = await product.json("scrape", url=URL, offset=5 * MB - 10)
    assert (reply["total_chars"], len(reply["content"]), reply["next_offset"]) == (5 * MB, 10, None)
    assert "first 5,000,000 characters" in notes(reply)


async def test_a_pdf_may_have_25_megabytes(product, web):
    head, mark, tail = pdf("The tides rise twice a day.").rpartition(b"startxref")
    for extra in (0, 1):
        padding = b" " * (25 * MB + extra - len(head + mark + tail))
        web.on("pages", streamed(head + padding + mark + tail, "application/pdf"))
        assert ("may have 25 MB" if extra else "twice a day") in (
            await product.call("scrape", url=f"{URL}{extra}")
        ).text


@pytest.mark.parametrize("pages", [300, 301, 3000])
async def test_a_pdf_is_read_to_page_300_and_says_when_there_was_more(product, web, pages):
    web.on("pages", streamed(pdf(*(f"Tide {n}." for n in range(1, pages + 1))), "application/pdf"))
    reply = await product.json("scrape", url=URL)
    assert reply["content"].endswith("Tide 300.")
    assert (f"pages 1-300 of the PDF's {pages}" in notes(reply)) == (pages > 300)


@pytest.mark.parametrize("hops", [10, 11, 100])
async def test_ten_redirects_are_followed_and_no_more(product, web, hops):
    onward = [httpx.Response(302, headers={"location": f"/{n}"}) for n in range(hops)]
    web.on("pages", [*onward, article("Tides", "The moon pulls the tides up twice a day.")])
    output = await product.call("scrape", url=URL, provider="direct")
    assert ("twice a day" if hops == 10 else "more than 10 times") in output.text and len(web.requests) == 11


@pytest.mark.parametrize("size", [10 * MB, 10 * MB + 1])
async def test_a_provider_reply_past_ten_megabytes_is_passed_over(start, web, size):
    web.on("serper.test", streamed(json.dumps(serper_reply("/search", {})).encode().ljust(size), "application/json"))
    reply = await start("serper", "tavily").json("search", query="tides")
    assert (reply["providers"], "too large" in notes(reply)) == (
        (["tavily"], True) if size > 10 * MB else (["serper"], False)
    )


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize(("size", "status"), [(MB, 200), (MB + 1, 413), (10 * MB, 413)])
async def test_a_request_body_may_have_one_megabyte(product, size, status, declared):
    body = json.dumps(rpc("tools/list")).encode().ljust(size)

    async def chunks():
        for at in range(0, size, 65_536):
            yield body[at : at + 65_536]

    transport = httpx.ASGITransport(build_app(product.runtime, loopback=True))
    async with httpx.AsyncClient(transport=transport, headers={"content-type": "application/json"}) as client:
        reply = await client.post("http://localhost/mcp", content=body if declared else chunks())
    assert reply.status_code == status and ("tools" if status == 200 else "too large") in reply.text.lower()


async def post(product, tool, **request):
    transport = httpx.ASGITransport(build_app(product.runtime, loopback=True))
    async with httpx.AsyncClient(transport=transport) as client:
        return await client.post(f"http://localhost/v1/{tool}", **request)


@pytest.mark.parametrize(("size", "status"), [(MB, 200), (MB + 1, 400), (10 * MB, 400)])
async def test_a_rest_body_may_have_one_megabyte(product, size, status):
    reply = await post(product, "search", content=json.dumps(QUERY).ljust(size))
    assert reply.status_code == status and ("results" if status == 200 else "1,000,000 bytes") in reply.text


@pytest.mark.parametrize(("size", "parts"), [(3_900_000, 1), (4_100_000, 2)])
async def test_a_rest_reply_comes_in_parts_only_past_four_megabytes(product, web, size, parts):
    web.on("pages", streamed(words(size).encode()))
    contents = []
    offset = 0
    while offset is not None:
        reply = await post(product, "scrape", json=PAGE | {"offset": offset})
        # As Lambda carries it, inside a JSON string.
        assert len(json.dumps(reply.text)) <= 4 * MB
        contents.append(reply.json()["content"])
        offset = reply.json()["next_offset"]
    assert len(contents) == parts and "".join(contents) == words(size)


@pytest.mark.parametrize("rows", [250_000, 250_001])
async def test_a_csv_file_is_read_to_row_250000_and_says_when_there_was_more(product, web, rows):
    web.on("pages", streamed(b"a,b\n" + b"1,2\n" * (rows - 1), "text/csv"))
    assert ("250,000 rows" in notes(await product.json("scrape", url=URL))) == (rows > 250_000)


@pytest.mark.parametrize("count", [MAX_SECTIONS - 1, MAX_SECTIONS + 1])
async def test_an_outline_knows_50000_headings_and_says_when_there_may_be_more(product, web, count):
    web.on("pages", streamed(b"# a\n\n" * count, "text/markdown"))
    reply = await product.json("scrape", url=URL, outline=True)
    assert ("first 50,000 headings" in notes(reply)) == (count > MAX_SECTIONS)


@pytest.mark.parametrize(("page", "wanted"), [("a", "a" * 499 + "b"), ("*", "* b")], ids=["letters", "marks"])
async def test_a_string_that_a_page_nearly_has_everywhere_costs_only_its_own_matches(product, web, page, wanted):
    web.on("pages", streamed(f"{page * 2 * MB}\n\nTides rise.".encode()))
    reply = await product.json("scrape", url=URL, find=[wanted, "tides"])
    assert "find gave up" in notes(reply)
    assert [(match["find"], match["passages"][0]["text"]) for match in reply["matches"]] == [("tides", "Tides rise.")]
    assert "find gave up" in await product.text("scrape", url=URL, find=[wanted])


async def test_a_repetitive_string_is_found_where_it_stands(product, web):
    wanted = "-" * 100 + " total"
    web.on("pages", streamed(f"Tides\n\nx {'-' * 300} x\n\nx {'-' * 300} total\n".encode()))
    assert (await product.json("scrape", url=URL, find=[wanted]))["matches"][0]["count"] == 1


async def test_an_entry_in_a_long_list_of_bold_items_does_not_run_to_the_lists_end(product, web):
    web.on("pages", streamed("".join(f"- **port{n}**\n" for n in range(5000)).encode(), "text/markdown"))
    content = (await product.json("scrape", url=URL, section="port7"))["content"]
    assert content.startswith("- **port7**") and "port100" not in content


@pytest.mark.parametrize("read", [1, 5])
async def test_pages_too_long_to_chunk_together_are_cut_with_a_note_that_says_where(product, web, read):
    # Lines are what is costly to chunk, and blank ones keep this test quick.
    web.on("pages", streamed(b"Tides." + b"\n" * 100_000 + b"The end.", "text/markdown"))
    reply = await product.json("search_rag_context", query="tides", read=read)
    assert ("The end." in str(reply["chunks"])) == (read == 1)
    assert ("scrape with offset=" in notes(reply)) == (read == 5)


@pytest.mark.real_time
async def test_a_stored_value_is_split_only_past_the_item_limit_and_comes_back_whole(monkeypatch):
    noise = random.Random(0).randbytes(10 * PART_BYTES).hex()
    over = bisect_right(range(2 * PART_BYTES), PART_BYTES, key=lambda length: len(encode(noise[:length])))
    with aws.moto_server() as address, aws.client(address, "dynamodb") as client:
        monkeypatch.setenv("AWS_ENDPOINT_URL", address)
        for length, items in ((over - 1, 1), (over, 2), (over * 19 // 2, 10)):
            table, clients, value = aws.create_table(address), Aws(), noise[:length]
            store = DynamoStore(table, clients, lambda: 0.0)
            await store.put("page", "n" * 64, value, 60)
            assert (await store.get("page", "n" * 64)).value == value
            assert client.describe_table(TableName=table)["Table"]["ItemCount"] == items
            clients.close()
