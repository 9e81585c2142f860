"""Reading a page: redirects of every kind, sharing, containment, and what may go to a paid reader."""

import asyncio
import logging

import httpx
import pytest

from searchport.call import OWNER, Call
from searchport.errors import PageError, PageFailure, SearchportError
from searchport.pages.document import ReadOptions
from searchport.util.aio import cancel
from tests.support.pdfs import pdf
from tests.support.web import article, hang, html

URL = "https://a.example/page"
PAGE = article("Rivers", "The Nile flows north through eleven countries and is 6,650 km long.")
SHELL = '<title>App</title><div id="root">Loading…</div><script src="/app.js"></script>'
RENDERED = {"markdown": "# Rendered\n\nThe real text of the page.", "metadata": {"title": "Rendered"}, "credits": 2}
READER = "serper-scrape.test"


class Reading:
    """One instance's page service, with a call of its own for each read."""

    def __init__(self, product):
        self.product = product

    async def service(self):
        return (await self.product.runtime.services()).pages

    async def __call__(self, url=URL, seconds=23, **options):
        call = Call.start(OWNER, seconds)
        try:
            page, self.cached = await (await self.service()).read(call, url, **options)
            return page
        finally:
            await call.finish()

    async def failure(self, url=URL, **options):
        with pytest.raises(PageError) as caught:
            await self(url, **options)
        return caught.value

    async def part(self, page, offset, next_offset):
        call = Call.start(OWNER)
        note = await (await self.service()).track_part(call, page, offset, next_offset)
        await call.finish()
        return note


@pytest.fixture
def read(start, web):
    web.on(READER, RENDERED)
    return Reading(start("serper", SEARCH_PRIVATE_HOSTS="wiki.example"))


def refresh(target, **headers):
    page = f'<html><head><meta http-equiv="refresh" content="0; url={target}"></head><body>Redirecting…</body></html>'
    return httpx.Response(200, text=page, headers={"content-type": "text/html", **headers})


def scan():
    return httpx.Response(200, content=pdf(""), headers={"content-type": "application/pdf"})


async def test_a_meta_refresh_is_followed_with_its_cookie_and_the_final_address_is_reported(read, web):
    web.on("a.example/page", refresh("latest/guide", **{"set-cookie": "seen=1"}))
    web.on("a.example/latest/guide", PAGE)
    page = await read()
    assert (page.url, page.document.title) == ("https://a.example/latest/guide", "Rivers")
    assert [request.headers.get("cookie") for request in web.requests] == [None, "seen=1"]


async def test_a_lone_frame_is_followed(read, web):
    web.on("a.example/page", '<html><frameset><frame src="main.html"></frameset></html>')
    web.on("a.example/main.html", PAGE)
    assert (await read()).url == "https://a.example/main.html"


@pytest.mark.parametrize("host", ["inside.example", "wiki.example"])
async def test_a_meta_refresh_goes_through_the_guard(read, web, host):
    web.addresses = {host: ["10.0.0.5"]}
    web.on("a.example", refresh(f"http://{host}/"))
    assert (await read.failure()).kind is PageFailure.REFUSED
    assert len(web.requests) == 1


async def test_meta_refreshes_and_redirects_count_towards_one_limit(read, web):
    web.on("a.example/page", refresh("other"))
    web.on("a.example/other", httpx.Response(302, headers={"location": "/page"}))
    assert "redirect loop" in str(await read.failure())
    assert len(web.requests) == 11


BLOB = "https://github.com/tide/tables/blob/main/src/moon.py"
RAW = "raw.githubusercontent.com/tide/tables/main/src/moon.py"


@pytest.mark.parametrize("url", [BLOB, f"{BLOB}?plain=1#L3", "https://short.example/x"])
async def test_a_github_files_page_gives_the_file_under_its_own_address(read, web, url):
    web.on("short.example", httpx.Response(302, headers={"location": BLOB}))
    web.on("github.com", PAGE)
    web.on(RAW, httpx.Response(200, text="def phase(day):\n    return day % 29.5"))
    page = await read(url)
    assert page.url == f"https://{RAW}"
    assert "    return day % 29.5" in page.document.markdown


async def test_an_html_file_on_github_is_given_as_its_source(read, web):
    source = '<!DOCTYPE html>\n<html><head><meta http-equiv="refresh" content="0; url=/x"></head></html>'
    web.on("raw.githubusercontent.com", httpx.Response(200, text=source))
    assert source in (await read(BLOB.replace(".py", ".html"))).document.markdown


async def test_the_github_files_address_is_guarded_and_its_page_serves_when_there_is_no_file(read, web):
    web.on("github.com", PAGE)
    assert (await read(BLOB)).url == BLOB
    web.addresses = {"raw.githubusercontent.com": ["10.0.0.5"]}
    assert (await read.failure(BLOB, fresh=True)).kind is PageFailure.REFUSED
    assert len(web.sent("raw.githubusercontent.com")) == 1


async def test_options_are_part_of_the_cache_key(read, web):
    web.on("pages", httpx.Response(200, content=pdf("The first page of it.", "The second page of it.")))
    second = ReadOptions(pdf_pages=(2, 2))
    assert "first" in (await read()).document.markdown
    assert "first" not in (await read(options=second)).document.markdown
    assert "first" not in (await read(options=second)).document.markdown and read.cached
    assert "first" in (await read()).document.markdown and read.cached


async def test_a_scan_goes_to_a_paid_reader_once_whatever_the_options(read, web):
    web.on("pages", lambda request: scan())
    assert (await read()).via == "serper"
    page = await read(options=ReadOptions(pdf_pages=(1, 1)))
    assert "cannot apply pdf_pages" in " ".join(page.document.notes)
    assert len(web.sent(READER)) == 1


async def test_without_pay_no_reader_is_asked_and_a_later_read_still_may(read, web):
    web.on("a.example", html("", 403))
    web.on("b.example", SHELL)
    assert (await read.failure(pay=False)).try_reader
    assert (await read("https://b.example/", pay=False)).document.thin
    assert web.sent(READER) == []
    assert (await read("https://b.example/")).via == "serper"


@pytest.mark.parametrize("url", ["https://wiki.example/", "https://wiki.example/away", "https://a.example/signed"])
@pytest.mark.parametrize("answer", [lambda request: SHELL, lambda request: scan()], ids=["thin", "unparsable"])
async def test_a_private_or_signed_page_that_yields_no_text_is_not_sent_to_a_reader(read, web, url, answer):
    web.on("pages", answer)
    web.on("wiki.example/away", httpx.Response(302, headers={"location": URL}))
    web.on("a.example/signed", httpx.Response(302, headers={"location": f"{URL}?sig=abc"}))
    await asyncio.gather(read(url), return_exceptions=True)
    assert web.sent("pages") and web.sent(READER) == []


async def test_a_paid_readers_markdown_loses_its_inline_images_and_lists_its_links(read, web):
    web.on("pages", html("", 403))
    web.on(READER, RENDERED | {"markdown": f"![Map](data:image/png;base64,{'A' * 9000})\n\nSee [the delta](/delta)."})
    document = (await read()).document
    assert "AAAA" not in document.markdown
    assert document.link_labels == {"https://a.example/delta": "the delta"}


async def test_a_call_that_runs_out_of_time_waiting_for_a_purchase_leaves_the_buyers_lease(read, web):
    web.on(READER, RENDERED, delay=5)
    buyer = asyncio.create_task(read(provider="serper"))
    await asyncio.sleep(0.5)
    with pytest.raises(SearchportError):
        await read(provider="serper", seconds=1)
    await asyncio.gather(buyer, read(provider="serper"))
    assert sum(request.url.host == READER for request in web.requests) == 1


async def test_a_reader_is_known_by_its_alias_and_barred_by_it(start, web):
    web.on(READER, RENDERED)
    web.on("pages", html("", 403))
    await Reading(start("serper", SEARCH_DISABLED_ENGINES="google")).failure()
    assert web.sent(READER) == []
    assert (await Reading(start("serper"))(provider="Google")).via == "serper"


async def test_any_exception_is_that_pages_error_and_is_logged_without_its_words(read, web, caplog):
    web.on("a.example", TypeError("private words"))
    web.on("b.example", PAGE)
    error, page = await asyncio.gather(read.failure(), read("https://b.example/"))
    assert (str(error), page.document.title) == ("the page could not be read (TypeError)", "Rivers")
    assert [record.levelno for record in caplog.records if "TypeError" in record.message] == [logging.ERROR]
    assert "private words" not in caplog.text


async def test_a_malformed_content_type_does_not_stop_the_page(read, web):
    header = "text/html; charset*=utf-8''a; charset*0=b"
    web.on("pages", httpx.Response(200, text=PAGE, headers={"content-type": header}))
    assert (await read()).document.title == "Rivers"


async def test_reads_of_one_page_at_the_same_moment_make_one_request(read, web):
    web.on("pages", PAGE, delay=2)
    pages = await asyncio.gather(read(), read(f"{URL}#top"), read("A.example/page", pay=False))
    assert {page.document.title for page in pages} == {"Rivers"}
    assert len(web.requests) == 1


async def test_one_waiters_deadline_or_cancellation_does_not_fail_the_others(read, web):
    web.on("pages", PAGE, delay=5)
    hasty = asyncio.create_task(read.failure(seconds=1, pay=False))
    cancelled = asyncio.create_task(read())
    await asyncio.sleep(0.5)
    patient = asyncio.create_task(read())
    await asyncio.sleep(0.1)
    cancelled.cancel()
    assert (await hasty).kind is PageFailure.TIMEOUT
    assert (await patient).document.title == "Rivers"
    assert len(web.requests) == 1


async def test_nothing_runs_once_the_last_waiter_has_left(read, web):
    web.on("pages", [hang, PAGE])
    before = asyncio.all_tasks()
    await asyncio.gather(read.failure(seconds=1, pay=False), read.failure(seconds=2, pay=False))
    assert asyncio.all_tasks() == before
    assert (await read()).document.title == "Rivers"


async def test_no_host_gets_more_than_four_requests_at_once(read, web):
    open_now = {"a.example": 0, "b.example": 0}
    most = dict(open_now)

    async def slow(request):
        host = request.headers["host"]
        open_now[host] += 1
        most[host] = max(most[host], open_now[host])
        await asyncio.sleep(1)
        open_now[host] -= 1
        return PAGE

    web.on("pages", slow)
    await asyncio.gather(*(read(f"https://{host}/{number}") for host in open_now for number in range(10)))
    assert most == {"a.example": 4, "b.example": 4}


async def test_a_page_that_only_waited_for_its_turn_is_not_paid_for(read, web):
    web.on("pages", hang)
    busy = [asyncio.create_task(read.failure(f"{URL}{number}", pay=False)) for number in range(4)]
    await asyncio.sleep(0.1)
    assert (await read.failure()).kind is PageFailure.TIMEOUT
    await asyncio.gather(*busy)
    assert web.sent(READER) == []


@pytest.fixture
async def versions(read, web):
    web.on("pages", [article("A", "First text. " * 50), article("A", "Other text. " * 50)])
    return await read(), await read(fresh=True)


async def test_a_change_between_any_two_parts_is_noted_and_starting_again_clears_it(read, versions):
    old, new = versions
    assert await read.part(old, 0, 100) is None
    assert await read.part(old, 100, 200) is None
    assert "changed" in await read.part(new, 200, 300)
    assert [await read.part(new, offset, offset + 100) for offset in (0, 100, 200, 300)] == [None] * 4


@pytest.mark.parametrize("other_goes_first", [False, True])
async def test_a_second_agent_on_the_key_does_not_hide_the_change_from_the_first(read, versions, other_goes_first):
    old, new = versions
    await read.part(old, 0, 100)
    await read.part(new, 0, 100)
    if other_goes_first:
        await read.part(new, 100, 200)
    assert "changed" in await read.part(new, 100, 200)


async def test_an_offset_of_the_callers_own_is_checked_against_the_first_part(read, versions):
    old, new = versions
    await read.part(old, 0, 100)
    assert await read.part(old, 77, None) is None
    assert "changed" in await read.part(new, 77, None)


async def test_a_reader_who_may_have_the_new_text_is_told_how_to_tell_and_is_not_sent_round_in_circles(read, versions):
    old, new = versions
    await read.part(old, 0, 100)
    await read.part(new, 0, 100)
    assert "unless your earlier part was fetched 2027-01-15T08:00:00Z" in await read.part(new, 100, 200)


async def test_a_call_takes_no_more_text_than_fits_in_memory_and_another_call_reads_the_rest(read, web, monkeypatch):
    monkeypatch.setattr("searchport.pages.memory.MAX_TEXT_BYTES_A_CALL", 25_000)
    web.on("pages", lambda request: httpx.Response(200, text="tide " * 2000))
    service = await read.service()
    call = Call.start(OWNER)
    for number in range(2):
        await service.read(call.part(), f"{URL}{number}")
    with pytest.raises(PageError, match="read this page in another call"):
        await service.read(call.part(), URL)
    await call.finish()
    assert (await read()).document.markdown.startswith("tide")


async def test_large_downloads_take_turns_and_all_arrive(read, web, monkeypatch):
    monkeypatch.setattr("searchport.pages.memory.MAX_BYTES_IN_TRANSIT", 3000)
    monkeypatch.setattr("searchport.pages.memory._SMALL_BYTES", 100)
    arriving = {}
    most = 0

    async def pieces(host):
        nonlocal most
        for sent in range(100, 2100, 100):
            await asyncio.sleep(0.01)
            arriving[host] = sent
            most = max(most, sum(arriving.values()))
            yield b"tide " * 20
        del arriving[host]

    web.on("pages", lambda request: httpx.Response(200, content=pieces(request.headers["host"])))
    pages = await asyncio.gather(*(read(f"https://site{number}.example/") for number in range(10)))
    assert [(page.via, page.document.markdown.count("tide")) for page in pages] == [("direct", 400)] * 10
    # The limit, the one download that goes on, and a piece of each of the others.
    assert most <= 3000 + 2000 + 10 * 100


async def test_a_site_that_stalls_in_a_large_download_does_not_hold_up_the_others(read, web, monkeypatch):
    monkeypatch.setattr("searchport.pages.memory.MAX_BYTES_IN_TRANSIT", 3000)
    monkeypatch.setattr("searchport.pages.memory._SMALL_BYTES", 100)

    async def pieces(host):
        for _ in range(20):
            yield b"tide " * 20
            await asyncio.sleep(60 if host == "slow.example" else 0.01)

    web.on("pages", lambda request: httpx.Response(200, content=pieces(request.headers["host"])))
    slow = asyncio.create_task(read("https://slow.example/"))
    await asyncio.sleep(0.1)
    pages = await asyncio.gather(*(read(f"https://site{number}.example/") for number in range(5)))
    assert [(page.via, page.document.markdown.count("tide")) for page in pages] == [("direct", 400)] * 5
    assert not slow.done()
    await cancel([slow])
