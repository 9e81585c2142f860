import asyncio
import gzip
import logging
import socket

import brotli
import httpx
import pytest

from searchport import __version__
from searchport.errors import BadInput, PageError
from searchport.pages.fetch.client import Fetcher
from searchport.pages.fetch.visit import Visit
from searchport.pages.formats.table import MAX_BYTES
from searchport.util.bodies import read_body

PUBLIC, OTHER, IPV6 = "93.184.216.34", "93.184.216.35", "2606:2800::1"
URL = "https://a.example/"
NAMES = {
    "a.example": [PUBLIC],
    "b.example": [PUBLIC],
    "many.example": [IPV6, PUBLIC, OTHER],
    "mixed.example": [PUBLIC, "10.0.0.1"],
    "wiki.internal": ["10.0.0.2"],
}


class Web:
    """A fake resolver and a transport that records requests. It gives its replies in turn, then repeats the last."""

    def __init__(self, *replies, private=(), contact=None):
        self.replies, self.requests, self.lookups = list(replies or [reply()]), [], []
        self.fetcher = Fetcher(frozenset(private), self.resolve, httpx.MockTransport(self.answer), contact)

    async def resolve(self, host, port):
        self.lookups.append(host)
        if host == "slow.example":
            await asyncio.Event().wait()
        if host not in NAMES:
            raise socket.gaierror
        return NAMES[host]

    def answer(self, request):
        self.requests.append(request)
        answer = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(answer, Exception):
            raise answer
        return answer

    async def get(self, url=URL, **options):
        self.visit = Visit(**options)
        return await self.fetcher.get(url, timeout=5, visit=self.visit)

    async def shares(self, url):
        await self.get(url)
        return self.visit.shareable

    async def failure(self, url=URL):
        with pytest.raises(PageError) as caught:
            await self.get(url)
        return caught.value

    def sent(self, header):
        return [request.headers.get(header) for request in self.requests]


class Endless(httpx.AsyncByteStream):
    def __init__(self, chunk, pause=0):
        self.chunk, self.pause, self.sent, self.closed = chunk, pause, 0, False

    async def __aiter__(self):
        while True:
            await asyncio.sleep(self.pause)
            self.sent += len(self.chunk)
            yield self.chunk

    async def aclose(self):
        self.closed = True


def reply(status=200, body=b"page", **headers):
    headers = {name.replace("_", "-"): value for name, value in {"content_type": "text/html", **headers}.items()}
    return httpx.Response(status, headers=headers, stream=httpx.ByteStream(body) if isinstance(body, bytes) else body)


def redirect(location, **headers):
    return reply(302, location=location, **headers)


async def test_the_connection_goes_to_the_address_that_was_checked():
    web = Web()
    page = await web.get("https://a.example:8443/p%2Fq?x=1#top")
    [request] = web.requests
    assert (page.url, page.content_type, page.body) == ("https://a.example:8443/p%2Fq?x=1", "text/html", b"page")
    assert web.visit.shareable
    assert (str(request.url), web.lookups) == (f"https://{PUBLIC}:8443/p%2Fq?x=1", ["a.example"])
    assert (request.headers["host"], request.extensions["sni_hostname"]) == ("a.example:8443", "a.example")
    assert request.headers["user-agent"] == f"searchport/{__version__}"


async def test_only_a_fresh_read_asks_caches_to_stand_aside():
    web = Web()
    await web.get()
    await web.get(fresh=True)
    assert web.sent("cache-control") == [None, "no-cache"]


@pytest.mark.parametrize("host", ["wiki.internal", "mixed.example", "10.0.0.1", "0xa.1", "[::ffff:10.0.0.1]"])
async def test_a_private_address_is_refused_directly_and_after_a_redirect(host):
    web = Web(redirect(f"http://{host}/"))
    for url in (f"http://{host}/", URL):
        error = await web.failure(url)
        assert (str(error).startswith("refused"), error.try_reader) == (True, False)
    assert web.sent("host") == ["a.example"]
    with pytest.raises(PageError, match="refused"):
        await web.fetcher.shareable(f"http://{host}/")


async def test_a_name_that_turns_private_between_hops_is_refused():
    web, answers = Web(redirect("/next")), [[PUBLIC], ["10.0.0.1"]]

    async def resolve(host, port):
        return answers.pop(0)

    web.fetcher = Fetcher(frozenset(), resolve, httpx.MockTransport(web.answer))
    assert "refused" in str(await web.failure())
    assert [request.url.host for request in web.requests] == [PUBLIC]


@pytest.mark.parametrize(("listed", "host"), [("Wiki.Internal", "wiki.internal"), ("::1", "[::1]"), ("10.0.0.1",) * 2])
async def test_a_listed_private_host_is_read_but_never_shared(listed, host):
    web = Web(private=[listed])
    assert not await web.shares(f"http://{host}/")
    assert not await web.fetcher.shareable(f"http://{host}/")
    assert await web.fetcher.shareable(URL)
    assert len(web.requests) == 1


def test_a_private_host_that_is_no_host_is_named():
    with pytest.raises(BadInput, match="SEARCH_PRIVATE_HOSTS"):
        Web(private=["http://wiki.internal"])


@pytest.mark.parametrize(
    "hops", [(URL, "/?sig=abc"), (URL, "https://me:pw@b.example/"), ("http://wiki.internal/", URL)]
)
async def test_one_confidential_hop_keeps_the_whole_fetch_from_readers(hops):
    first, answers = hops[0], (redirect(hops[1]), redirect("https://b.example/end"))
    assert not await Web(*answers, reply(), private=["wiki.internal"]).shares(first)
    assert not (await Web(*answers, reply(403), private=["wiki.internal"]).failure(first)).try_reader


async def test_redirects_end_at_the_final_url():
    web = Web(redirect("/doc/"), redirect("p 2#top"), reply())
    assert (await web.get("https://a.example/doc")).url == "https://a.example/doc/p%202"


async def test_a_login_goes_to_its_own_origin_only():
    hops = ["https://a.example/in", "https://b.example/", "http://a.example/", "https://a.example:444/"]
    web = Web(*(redirect(hop) for hop in hops), reply())
    await web.get("https://me:p%40ss@a.example/")
    await web.get()
    assert web.sent("authorization") == ["Basic bWU6cEBzcw=="] * 2 + [None] * 4
    assert (await web.get("https://me:pw@a.example/")).url == URL


@pytest.mark.parametrize(
    ("answer", "start", "try_reader"),
    [
        *((reply(status), f"the site answered HTTP {status}", False) for status in (304, 302, 400, 404, 410)),
        *((reply(status), f"the site answered HTTP {status}", True) for status in (408, 500, 502)),
        *((reply(status), "blocked", True) for status in (401, 403, 429, 451, 503, 999)),
        (reply(200, cf_mitigated="challenge"), "blocked", True),
        (reply(202, x_amzn_waf_action="challenge"), "blocked", True),
        (httpx.ReadTimeout("private words"), "timed out", True),
        (httpx.ReadError("private words"), "the connection broke", True),
        (httpx.ConnectError("private words"), "could not connect", True),
        (httpx.ConnectError("[SSL: CERTIFICATE_VERIFY_FAILED] private words"), "TLS", True),
        (reply(content_encoding="gzip"), "the page's compressed data", True),
        (reply(content_encoding="br"), "the page's compressed data", True),
        (reply(content_encoding="zstd"), "the site used a compression", True),
        (reply(content_length="99000000"), "too large", False),
        (redirect("file:///notes.txt"), "refused", False),
        (redirect("http://[broken"), "refused", False),
        (redirect("https://gone.example/"), "unknown host", False),
        (redirect("https://slow.example/"), "timed out", False),
        (redirect(URL), "redirect loop", False),
    ],
)
async def test_a_failure_names_its_cause_and_whether_a_reader_might_help(answer, start, try_reader, caplog):
    caplog.set_level(logging.DEBUG)
    error = await Web(answer).failure(f"{URL}?q=private")
    assert (str(error).startswith(start), error.try_reader) == (True, try_reader)
    secret = await Web(answer).failure("https://me:private@a.example/")
    assert not secret.try_reader
    assert "private" not in f"{error} {secret} {caplog.text}"


async def test_ten_redirects_are_followed_and_no_more():
    assert (await Web(*[redirect("/")] * 10, reply()).get()).body == b"page"
    assert "redirect loop" in str(await Web(*[redirect("/")] * 11, reply()).failure())


async def test_the_next_address_is_tried_with_ipv4_first():
    web = Web(httpx.ConnectTimeout(""), httpx.ConnectError(""), reply())
    await web.get("https://many.example/")
    assert [request.url.host for request in web.requests] == [PUBLIC, OTHER, IPV6]
    assert [request.extensions.get("timeout") for request in web.requests] == [{"connect": 3}, {"connect": 3}, None]


async def test_a_lookup_that_hangs_ends_when_only_checking():
    with pytest.raises(PageError, match="timed out"):
        await Web().fetcher.shareable("https://slow.example/")


async def test_a_slow_drip_ends_at_the_deadline():
    drip = Endless(b"x", pause=1)
    error = await Web(reply(body=drip)).failure()
    assert ("timed out" in str(error), error.try_reader, drip.closed) == (True, True, True)
    assert drip.sent <= 5


async def test_an_endless_body_is_dropped_at_the_limit():
    flood = Endless(b"x" * 100_000)
    assert "too large" in str(await Web(reply(body=flood)).failure())
    assert (flood.sent, flood.closed) == (MAX_BYTES + 100_000, True)


@pytest.mark.parametrize(
    ("coding", "compress"),
    [("gzip", lambda data: gzip.compress(data, 1)), ("br", lambda data: brotli.compress(data, quality=1))],
)
async def test_the_limit_is_on_decoded_bytes(coding, compress):
    page = b"page " * 500_000
    assert (await Web(reply(body=compress(page), content_encoding=coding)).get()).body == page
    bomb = compress(bytes(MAX_BYTES + 1))
    assert "too large" in str(await Web(reply(body=bomb, content_encoding=coding)).failure())


@pytest.mark.parametrize("chunk_size", [1, 7, 1000])
async def test_every_member_of_a_gzip_body_is_read_and_padding_is_ignored(chunk_size):
    body = gzip.compress(b"high ") + gzip.compress(b"") + gzip.compress(b"tide") + b"\0\0\n"

    async def chunks():
        for start in range(0, len(body), chunk_size):
            yield body[start : start + chunk_size]

    response = httpx.Response(200, content=chunks(), headers={"content-encoding": "gzip"})
    assert await read_body(response, 100) == b"high tide"


async def test_the_members_of_a_gzip_body_share_its_limit():
    members = gzip.compress(bytes(MAX_BYTES // 2), 1) * 3
    assert "too large" in str(await Web(reply(body=members, content_encoding="gzip")).failure())


@pytest.mark.parametrize(("path", "kind"), [("a", "application/pdf"), ("a", ""), ("a.PDF", "text/plain")])
async def test_a_file_may_be_larger_than_a_page(path, kind):
    pdf = b"%PDF-" + bytes(MAX_BYTES)
    assert len((await Web(reply(body=pdf, content_type=kind)).get(URL + path)).body) == len(pdf)


async def test_a_cookie_goes_back_to_its_own_site_within_one_fetch_only():
    hops = [redirect("/again", set_cookie="region=north"), redirect("https://b.example/"), redirect(URL), reply()]
    web = Web(*hops)
    await web.get()
    await web.get()
    assert web.sent("cookie") == [None, "region=north", None, "region=north", None]


async def test_a_cookie_keeps_to_its_attributes():
    web = Web(
        redirect("http://a.example/", set_cookie="a=1; Secure"),
        redirect("https://b.example/", set_cookie="b=2; Domain=b.example"),
        reply(),
    )
    await web.get()
    assert web.sent("cookie") == [None, None, None]


async def test_the_owners_contact_is_in_the_user_agent_and_a_refusal_without_one_names_the_setting():
    assert "SEARCH_CONTACT" in str(await Web(reply(403)).failure())
    web = Web(reply(403), contact="zoë@a.example\r\nX-Other: (1)")
    assert "SEARCH_CONTACT" not in str(await web.failure())
    assert web.sent("user-agent") == [f"searchport/{__version__} (zo%C3%AB@a.example%0D%0AX-Other: %281%29)"]


async def test_raw_bytes_are_refused_or_cut_past_their_limit():
    fetcher = Web(reply(body=b"0123456789")).fetcher
    assert not (await fetcher.get_bytes(URL, max_bytes=10, timeout=5)).truncated
    cut = await fetcher.get_bytes(URL, max_bytes=4, timeout=5, truncate=True)
    assert (cut.body, cut.truncated) == (b"0123", True)
    with pytest.raises(PageError, match="too large"):
        await fetcher.get_bytes(URL, max_bytes=4, timeout=5)


async def test_raw_bytes_are_guarded_and_can_forbid_redirects():
    web = Web(redirect("/elsewhere"))
    with pytest.raises(PageError, match="not a public address"):
        await web.fetcher.get_bytes("https://wiki.internal/", max_bytes=10, timeout=5)
    with pytest.raises(PageError, match="no redirect"):
        await web.fetcher.get_bytes(URL, max_bytes=10, timeout=5, visit=Visit(max_redirects=0))
    assert web.sent("host") == ["a.example"]


async def test_a_gate_sees_every_hop_and_its_waits_are_not_the_sites():
    seen = []

    async def gate(url):
        seen.append(url)
        await asyncio.sleep(60)

    assert (await Web(redirect("/next"), reply()).get(gate=gate)).body == b"page"
    assert seen == [URL, f"{URL}next"]
