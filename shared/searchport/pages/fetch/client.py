"""Fetching one page directly, with the address guard on every hop."""

import asyncio
import zlib
from base64 import b64encode
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urljoin, urlsplit

import httpx

from searchport import __version__
from searchport.errors import BadInput, PageError, PageFailure
from searchport.pages.fetch.guard import PORTS, Resolver, allowed_hosts, carries_secret, checked_addresses, clean_url
from searchport.util.bodies import ACCEPT_ENCODING, BodyTooLarge, read_body

MAX_BYTES = 10_000_000
MAX_PDF_BYTES = 25_000_000
MAX_REDIRECTS = 10
_SECONDS_BEFORE_NEXT_ADDRESS = 3

_HEADERS = {
    "User-Agent": f"searchport/{__version__}",
    "Accept": "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": ACCEPT_ENCODING,
    # The pool knows a connection by its IP address, so a kept one would serve other names with no certificate check.
    "Connection": "close",
}
_REDIRECTS = {301, 302, 303, 307, 308}
_BLOCKS = {401, 403, 429, 451, 503, 999}
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_UNREADABLE_CODINGS = {"br", "zstd", "compress"}
_PDF_HINTS = ("pdf", "octet-stream", "download")


@dataclass(frozen=True)
class Fetched:
    url: str
    status: int
    content_type: str
    body: bytes
    # Whether the URL and the text may go to a paid reader or an embedding service.
    shareable: bool


class _Hop(NamedTuple):
    """A cleaned URL, taken apart. `url` and `authority` leave out the userinfo."""

    url: str
    scheme: str
    authority: str
    host: str
    port: int
    userinfo: str

    @classmethod
    def of(cls, url: str) -> "_Hop":
        parts = urlsplit(url)
        userinfo, _, authority = parts.netloc.rpartition("@")
        port = PORTS[parts.scheme] if parts.port is None else parts.port
        bare = parts._replace(netloc=authority).geturl()
        return cls(bare, parts.scheme, authority, parts.hostname or "", port, userinfo)


@dataclass
class _Visit:
    """What one fetch has learnt on its way through the redirects."""

    timeout: float
    fresh: bool
    shareable: bool = True
    checked: bool = False
    # A public site must not be able to send us to a private host, even one that the owner allows.
    outside: bool = False
    logins: dict[tuple[str, str], str] = field(default_factory=dict)

    def headers(self, hop: _Hop) -> dict[str, str]:
        headers = {"Host": hop.authority, **_HEADERS}
        origin = hop.scheme, hop.authority
        if hop.userinfo:
            user, _, password = hop.userinfo.partition(":")
            self.logins[origin] = b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
        if origin in self.logins:
            headers["Authorization"] = f"Basic {self.logins[origin]}"
        if self.fresh:
            headers["Cache-Control"] = "no-cache"
        return headers


class Fetcher:
    """Talks to the transport directly: a client would keep cookies, use the environment's proxy and log URLs."""

    def __init__(
        self, private_hosts: frozenset[str], resolver: Resolver, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        self._private_hosts = allowed_hosts(private_hosts)
        self._resolver = resolver
        self._transport = transport

    async def get(self, url: str, *, timeout: float, fresh: bool = False) -> Fetched:
        """A 2xx page, or `PageError`. `timeout` covers everything from the first lookup to the last byte."""
        visit = _Visit(timeout, fresh)
        try:
            async with asyncio.timeout(timeout):
                return await self._follow(clean_url(url), visit)
        except PageError as error:
            kind, message, try_reader = error.kind, str(error), error.try_reader
        except (httpx.TransportError, OSError, zlib.error) as error:
            kind = PageFailure.TIMEOUT if isinstance(error, TimeoutError) else PageFailure.UNREACHABLE
            message, try_reader = _cause(error, timeout), True
        raise PageError(kind, message, try_reader=try_reader and visit.shareable and visit.checked)

    async def shareable(self, url: str) -> bool:
        """Whether the URL may go to a paid reader. Raises `PageError` for a refused address or an unknown host."""
        url = clean_url(url)
        await self._addresses(_Hop.of(url))
        return not self._confidential(url)

    async def aclose(self) -> None:
        if self._transport:
            await self._transport.aclose()

    def _confidential(self, url: str) -> bool:
        return urlsplit(url).hostname in self._private_hosts or carries_secret(url)

    async def _addresses(self, hop: _Hop) -> list[str]:
        allowed = hop.host in self._private_hosts
        return await checked_addresses(hop.host, hop.port, self._resolver, allow_private=allowed)

    async def _follow(self, url: str, visit: _Visit) -> Fetched:
        for _ in range(MAX_REDIRECTS + 1):
            hop = _Hop.of(url)
            visit.shareable &= not self._confidential(url)
            visit.checked = False
            if visit.outside and hop.host in self._private_hosts:
                raise PageError(PageFailure.REFUSED, "refused: a public site redirects to a private host")
            addresses = await self._addresses(hop)
            visit.checked = True
            visit.outside |= hop.host not in self._private_hosts
            async with aclosing(await self._send(hop, addresses, visit)) as response:
                if response.status_code not in _REDIRECTS or "location" not in response.headers:
                    _require_page(response)
                    content_type = response.headers.get("content-type", "")
                    body = await _read(response, _byte_limit(content_type, hop.url))
                    return Fetched(hop.url, response.status_code, content_type, body, visit.shareable)
                url = _redirect(hop.url, response.headers["location"])
        raise PageError(PageFailure.UNREACHABLE, f"redirect loop: the page redirected more than {MAX_REDIRECTS} times")

    async def _send(self, hop: _Hop, addresses: list[str], visit: _Visit) -> httpx.Response:
        if self._transport is None:
            self._transport = httpx.AsyncHTTPTransport(limits=httpx.Limits(max_connections=None))
        failures = []
        for address in addresses:
            patience = None if address == addresses[-1] else min(_SECONDS_BEFORE_NEXT_ADDRESS, visit.timeout / 2)
            try:
                return await self._transport.handle_async_request(_request(hop, address, visit, patience))
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                failures.append(error)
        # The last failure is often only a missing IPv6 route.
        raise failures[0]


def _request(hop: _Hop, address: str, visit: _Visit, connect_seconds: float | None) -> httpx.Request:
    target = hop.url.removeprefix(f"{hop.scheme}://{hop.authority}")
    return httpx.Request(
        "GET",
        httpx.URL(scheme=hop.scheme, host=address, port=hop.port, raw_path=target.encode()),
        headers=visit.headers(hop),
        extensions={"sni_hostname": hop.host, "timeout": {"connect": connect_seconds}},
    )


def _redirect(url: str, location: str) -> str:
    try:
        return clean_url(urljoin(url, location))
    except (BadInput, ValueError):
        raise PageError(
            PageFailure.REFUSED, "refused: the page redirects to something that is not a valid http(s) URL"
        ) from None


def _require_page(response: httpx.Response) -> None:
    status = response.status_code
    if any(name in response.headers for name in _CHALLENGE_HEADERS):
        raise PageError(PageFailure.BLOCKED, f"blocked by a bot check (HTTP {status})", try_reader=True)
    if response.is_success:
        return
    # The standard phrase, since the server's own is text from the web.
    answer = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".rstrip()
    if status == 401 and "www-authenticate" in response.headers:
        raise PageError(PageFailure.MISSING, f"the site answered {answer}: it needs a login")
    if status in _BLOCKS:
        raise PageError(PageFailure.BLOCKED, f"blocked by the site ({answer})", try_reader=True)
    raise PageError(
        PageFailure.MISSING if 400 <= status < 500 else PageFailure.UNREACHABLE,
        f"the site answered {answer}",
        try_reader=status >= 500 or status == 408,
    )


def _byte_limit(content_type: str, url: str) -> int:
    labels = content_type.lower() or "application/octet-stream"
    may_be_pdf = any(hint in labels for hint in _PDF_HINTS) or urlsplit(url).path.lower().endswith(".pdf")
    return MAX_PDF_BYTES if may_be_pdf else MAX_BYTES


async def _read(response: httpx.Response, limit: int) -> bytes:
    too_large = PageError(
        PageFailure.TOO_LARGE,
        f"too large: a page may have {MAX_BYTES // 10**6} MB and a PDF {MAX_PDF_BYTES // 10**6} MB",
    )
    declared = response.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    if response.headers.get("content-encoding", "").lower() in _UNREADABLE_CODINGS:
        raise PageError(PageFailure.UNREADABLE, "the site used a compression that was not asked for", try_reader=True)
    try:
        body = await read_body(response, limit)
    except BodyTooLarge:
        raise too_large from None
    if len(body) > MAX_BYTES and b"%PDF-" not in body[:1024]:
        raise too_large
    return body


def _cause(error: Exception, timeout: float) -> str:
    """Our own words, since a library's may quote the URL or the server."""
    if isinstance(error, TimeoutError | httpx.TimeoutException):
        return f"timed out: the page did not arrive within {round(timeout, 1):g} s"
    if isinstance(error, zlib.error):
        return "the page's compressed data is damaged"
    if "SSL" in str(error):
        return "TLS failed: the site's certificate or encryption is not valid"
    if isinstance(error, httpx.ConnectError):
        return "could not connect to the site"
    return "the connection broke before the whole page arrived"
