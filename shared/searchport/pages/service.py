"""Reading a page: from the cache, else directly, which is free, else through a paid reader."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from searchport.call import Call
from searchport.errors import BudgetError, NoAnswer, PageError, PageFailure
from searchport.pages.cache import DEFAULT_OPTIONS, Page, PageCache, cache_key
from searchport.pages.document import ReadOptions
from searchport.pages.fetch.guard import Resolver, allowed_hosts, carries_secret, clean_url
from searchport.pages.formats.table import extract
from searchport.pages.paid import Readers
from searchport.pages.parts import PartTracker
from searchport.pages.purchases import Order, Purchases
from searchport.providers.base import Reader
from searchport.settings import Settings
from searchport.store.protocol import Store
from searchport.util import urls
from searchport.util.clock import Clock

if TYPE_CHECKING:
    import httpx

    from searchport.pages.fetch.client import Fetcher

_DIRECT_SECONDS = 22.0
# A direct fetch leaves a reader this long if the call can spare it, and a reader is not paid with less than the least.
_READER_SECONDS, _READER_LEAST_SECONDS = 12.0, 4.0
# In a single-page app the fragment names the page, and only a reader that runs scripts can follow it.
_ROUTE = re.compile(r"#[/!][!#-;=?-~]{1,500}(?=[\s\"'>)]*$)")
_THIN = "the page has almost no text without JavaScript"
_WITHHELD = "a private address or a URL that may hold credentials is never sent to a paid reader"


@dataclass(frozen=True)
class _Request:
    url: str
    route: str
    readers: list[Reader]
    fresh: bool
    insist: bool
    at: float
    options: ReadOptions


class PageService:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        readers: Readers,
        clock: Clock,
        resolver: Resolver,
        transport: "httpx.AsyncBaseTransport | None",
    ) -> None:
        self.cache, self.readers = PageCache(store, clock), readers
        self._purchases = Purchases(store, self.cache, clock)
        self._parts = PartTracker(store)
        self._private_hosts = allowed_hosts(settings.search_private_hosts)
        self._clock, self._resolver, self._transport = clock, resolver, transport
        # A native parser cannot be cancelled, and the PDF one is not thread-safe: one page at a time.
        self._parser = ThreadPoolExecutor(1, thread_name_prefix="extract")

    async def read(
        self,
        call: Call,
        url: str,
        *,
        provider: str = "auto",
        fresh: bool = False,
        named: bool = False,
        options: ReadOptions = DEFAULT_OPTIONS,
        pay: bool = True,
    ) -> tuple[Page, bool]:
        """The page, and whether it came from the cache. `named` says that the caller asked for this very page."""
        route, readers = "".join(_ROUTE.findall(url)[:1]), self.readers.choose(provider)
        url = clean_url(url)
        if (
            not fresh
            and (page := await self.cache.get(cache_key(url + route, options)))
            and provider in ("auto", page.via)
        ):
            call.counts["cache_hits"] += 1
            return page, True
        request = _Request(
            url, route, [] if urls.is_goto(url) or not pay else readers, fresh, named or fresh, self._clock(), options
        )
        if provider in ("auto", "direct"):
            page = await self._direct_first(call, request)
        elif request.readers and await self._fetcher.shareable(url) and not carries_secret(url + route):
            page = await self._paid(call, request)
        else:
            raise PageError(PageFailure.REFUSED, f"{_WITHHELD}; use provider=auto")
        # A paid copy is saved as it is bought, and an empty shell must not take its place.
        if page.via == "direct" and not (page.document.thin and (provider == "direct" or not pay)):
            page = replace(page, options=options)
            call.defer(self.cache.save(cache_key(url + route, options), page))
        return page, False

    async def track_part(self, call: Call, page: Page, offset: int, next_offset: int | None) -> str | None:
        """Records that the caller is given the part of `page` from `offset` to `next_offset` (None: to its end).

        Gives a note for the caller if the page has changed since the part before.
        """
        return await self._parts.track(call, page, offset, next_offset)

    async def aclose(self) -> None:
        self._parser.shutdown(wait=False, cancel_futures=True)
        if "_fetcher" in vars(self):
            await self._fetcher.aclose()

    @cached_property
    def _fetcher(self) -> "Fetcher":
        from searchport.pages.fetch.client import Fetcher

        return Fetcher(self._private_hosts, self._resolver, self._transport)

    async def _direct_first(self, call: Call, request: _Request) -> Page:
        try:
            page = await self._direct(call, request)
        except PageError as error:
            if request.readers and error.try_reader:
                return await self._fall_back(call, request, error.kind, str(error))
            withheld = request.readers and error.kind is PageFailure.BLOCKED and carries_secret(request.url)
            raise PageError(error.kind, f"{error}; {_WITHHELD}") if withheld else error from None
        if not page.document.thin:
            return page
        if not (request.readers and page.shareable):
            return _noted(page, f"{_THIN}, and no paid reader could be used")
        try:
            return await self._fall_back(call, request, PageFailure.UNREADABLE, _THIN)
        except PageError as error:
            return _noted(page, str(error))

    async def _fall_back(self, call: Call, request: _Request, kind: PageFailure, why: str) -> Page:
        if carries_secret(request.url + request.route):
            raise PageError(kind, f"{why}; {_WITHHELD}")
        if call.remaining() < _READER_LEAST_SECONDS:
            raise PageError(kind, f"{why}, and too little time was left for a paid reader")
        try:
            return _noted(await self._paid(call, request), f"direct fetch: {why}")
        except (NoAnswer, BudgetError) as error:
            raise PageError(kind, f"{why}. The paid readers did no better: {error}") from None

    async def _direct(self, call: Call, request: _Request) -> Page:
        seconds = min(_DIRECT_SECONDS, call.remaining() * 0.9)
        if request.readers and call.remaining() > 1.5 * _READER_SECONDS:
            seconds = min(seconds, call.remaining() - _READER_SECONDS)
        fetched = await self._fetcher.get(request.url, timeout=max(0.01, seconds), fresh=request.fresh)
        if urls.is_goto(fetched.url):
            raise PageError(
                PageFailure.BLOCKED,
                "blocked: Google has not released this link, and only Serper (SERPER_API_KEY) resolves it",
            )
        parse = partial(extract, fetched.body, fetched.content_type, fetched.url)
        try:
            async with asyncio.timeout_at(call.deadline):
                document = await asyncio.get_running_loop().run_in_executor(self._parser, parse)
        except TimeoutError:
            raise PageError(PageFailure.TIMEOUT, "timed out: the page arrived too late to be read") from None
        except PageError as error:
            error.try_reader &= fetched.shareable
            raise
        return Page.of(fetched.url + request.route, document, "direct", self._clock(), shareable=fetched.shareable)

    async def _paid(self, call: Call, request: _Request) -> Page:
        url = request.url + request.route

        async def buy(part: Call) -> Page:
            final_url, document, name = await self.readers.read(part, url, request.readers, fresh=request.fresh)
            return Page.of(url if request.route else final_url, document, name, self._clock(), shareable=True)

        order = Order(url, [each.name for each in request.readers], request.at, request.insist)
        return await self._purchases.once(call, order, buy)


def _noted(page: Page, note: str) -> Page:
    return replace(page, document=replace(page.document, notes=(note, *page.document.notes)))
