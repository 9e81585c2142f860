"""Fetching one address directly, with the address guard on every hop."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import cast

import httpx

from searchport.errors import PageError, PageFailure
from searchport.pages.fetch.connections import Connections, is_tls_failure
from searchport.pages.fetch.guard import Resolver, allowed_hosts, carries_secret, checked_addresses, clean_url
from searchport.pages.fetch.statuses import require_page
from searchport.pages.fetch.visit import Hop, Throttle, Visit
from searchport.pages.formats.table import byte_limit
from searchport.pages.memory import Downloads
from searchport.util.bodies import ACCEPT_ENCODING, BodyTooLarge, read_body
from searchport.util.user_agent import user_agent

_ACCEPT_PAGE = "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8"
_REDIRECT_STATUSES = {301, 302, 303, 307, 308}
_UNREADABLE_CODINGS = {"zstd", "compress"}
# About how many times as large a compressed page is once it is decoded.
_EXPANSION = 6


@dataclass(frozen=True)
class Fetched:
    """A successful response. `url` is the address after redirects."""

    url: str
    headers: httpx.Headers
    body: bytes
    # Whether `body` is only the start of a longer one.
    truncated: bool = False

    @property
    def content_type(self) -> str:
        return str(self.headers.get("content-type", ""))


class Fetcher:
    """Every failure of a fetch is a `PageError`, and a `StatusError` if the site answered."""

    def __init__(
        self,
        private_hosts: frozenset[str],
        resolver: Resolver,
        transport: httpx.AsyncBaseTransport | None = None,
        contact: str | None = None,
    ) -> None:
        self._private_hosts = allowed_hosts(private_hosts)
        self._resolver = resolver
        self._connections = Connections(transport)
        self.downloads = Downloads()
        self._has_contact = bool(contact)
        self._headers = {
            "User-Agent": user_agent(contact),
            "Accept-Encoding": ACCEPT_ENCODING,
            # The pool knows a connection by its IP address, so a kept one would serve other names on that address
            # with no check of their certificates.
            "Connection": "close",
        }

    async def get(self, url: str, *, timeout: float, visit: Visit | None = None) -> Fetched:
        """A page, of at most the size that its format may have.

        `timeout` covers everything from the first lookup to the last byte, except the waits of the visit's gate.
        """
        visit = visit or Visit()
        async with self._open(url, visit, _ACCEPT_PAGE, timeout) as (final_url, response):
            if visit.throttle:
                response.stream = _ThrottledStream(response, visit.throttle)
            limit = byte_limit(response.headers.get("content-type", ""), final_url)
            return Fetched(final_url, response.headers, await _read_whole(response, limit))

    async def get_bytes(
        self,
        url: str,
        *,
        max_bytes: int,
        timeout: float,
        truncate: bool = False,
        accept: str = "*/*",
        visit: Visit | None = None,
    ) -> Fetched:
        """A file that is not read as a page. One past `max_bytes` is refused, or with `truncate` cut there."""
        async with self._open(url, visit or Visit(), accept, timeout) as (final_url, response):
            if not truncate:
                return Fetched(final_url, response.headers, await _read_whole(response, max_bytes))
            try:
                return Fetched(final_url, response.headers, await read_body(response, max_bytes))
            except BodyTooLarge as error:
                return Fetched(final_url, response.headers, error.start, truncated=True)

    async def shareable(self, url: str) -> bool:
        """Whether the URL may go to a paid reader. Raises `PageError` for a refused address or an unknown host."""
        url = clean_url(url)
        hop = Hop.of(url)
        await self._checked_addresses(hop)
        return hop.host not in self._private_hosts and not carries_secret(url)

    async def aclose(self) -> None:
        await self._connections.aclose()

    @asynccontextmanager
    async def _open(
        self, url: str, visit: Visit, accept: str, timeout: float
    ) -> AsyncIterator[tuple[str, httpx.Response]]:
        """Follows redirects, and gives the final URL and its response while the body is read."""
        url = clean_url(url)
        with _as_page_errors(visit, timeout):
            async with asyncio.timeout(timeout) as timer:
                while True:
                    hop = Hop.of(url)
                    addresses = await self._admit(url, hop, visit, timer)
                    headers = {**visit.headers(hop), **self._headers, "Accept": accept}
                    async with self._connections.slot(hop.host):
                        visit.sent = True
                        async with aclosing(await self._connections.send(hop, addresses, headers)) as response:
                            if not _is_redirect(response):
                                require_page(response, has_contact=self._has_contact)
                                _require_known_coding(response)
                                yield hop.url, response
                                return
                    visit.keep_cookies(hop.url, response.headers)
                    url = visit.redirect(hop.url, response.headers["location"])

    async def _admit(self, url: str, hop: Hop, visit: Visit, timer: asyncio.Timeout) -> list[str]:
        """Puts a hop to the guard and to the visit's gate, and gives the addresses that may be dialled for it."""
        visit.sent = False
        is_private = hop.host in self._private_hosts
        if is_private or carries_secret(url):
            visit.shareable = False
        # A public site must not be able to send us to a private host, even one that the owner allows.
        if is_private and visit.referrer and visit.referrer not in self._private_hosts:
            raise PageError(PageFailure.REFUSED, "refused: a public site redirects to a private host")
        visit.referrer = hop.host
        if visit.gate:
            with _paused(timer):
                await visit.gate(hop.url)
        if is_private and self._connections.is_proxied(hop):
            # There is nothing to check, and it may be a name that only the proxy can look up.
            return []
        return await self._checked_addresses(hop)

    async def _checked_addresses(self, hop: Hop) -> list[str]:
        allowed = hop.host in self._private_hosts
        return await checked_addresses(hop.host, hop.port, self._resolver, allow_private=allowed)


class _ThrottledStream(httpx.AsyncByteStream):
    def __init__(self, response: httpx.Response, throttle: Throttle) -> None:
        self._stream = cast(httpx.AsyncByteStream, response.stream)
        self._expansion = _EXPANSION if "content-encoding" in response.headers else 1
        self._throttle = throttle

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            await self._throttle(len(chunk) * self._expansion)
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


def timed_out(seconds: float) -> str:
    return f"timed out: the page did not arrive within {round(seconds, 1):g} s"


@contextmanager
def _paused(timer: asyncio.Timeout) -> Iterator[None]:
    loop = asyncio.get_running_loop()
    left = (timer.when() or 0.0) - loop.time()
    timer.reschedule(None)
    yield
    timer.reschedule(loop.time() + left)


@contextmanager
def _as_page_errors(visit: Visit, timeout: float) -> Iterator[None]:
    """Words a library's error ourselves, since it may quote the URL or the server."""
    try:
        yield
    except PageError as error:
        error.try_reader = error.try_reader and visit.may_try_reader
        raise
    except (TimeoutError, httpx.TimeoutException):
        raise PageError(PageFailure.TIMEOUT, timed_out(timeout), try_reader=visit.may_try_reader) from None
    except (httpx.TransportError, OSError, zlib.error) as error:
        raise PageError(PageFailure.UNREACHABLE, _cause(error), try_reader=visit.may_try_reader) from None


def _cause(error: Exception) -> str:
    if isinstance(error, zlib.error):
        return "the page's compressed data is damaged"
    if is_tls_failure(error):
        return "TLS failed: the site's certificate or encryption is not valid"
    if isinstance(error, httpx.ConnectError):
        return "could not connect to the site"
    return "the connection broke before the whole page arrived"


def _is_redirect(response: httpx.Response) -> bool:
    return response.status_code in _REDIRECT_STATUSES and "location" in response.headers


def _require_known_coding(response: httpx.Response) -> None:
    if response.headers.get("content-encoding", "").strip().lower() in _UNREADABLE_CODINGS:
        raise PageError(PageFailure.UNREADABLE, "the site used a compression that was not asked for", try_reader=True)


async def _read_whole(response: httpx.Response, limit: int) -> bytes:
    too_large = PageError(PageFailure.TOO_LARGE, f"too large: a file of this type may have {limit / 10**6:g} MB")
    declared = response.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    try:
        return await read_body(response, limit)
    except BodyTooLarge:
        raise too_large from None
