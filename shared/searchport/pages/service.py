"""Reading a page: from the cache, else directly, which is free, else through a paid reader."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from searchport.access.aws_meter import AwsMeter
from searchport.call import Call
from searchport.errors import BudgetError, NoAnswer, OutOfTime, PageError, PageFailure
from searchport.pages.cache import DEFAULT_OPTIONS, DIRECT, Page, PageCache, cache_key
from searchport.pages.document import ReadOptions
from searchport.pages.failures import contained
from searchport.pages.fetch.guard import Resolver, allowed_hosts, carries_secret, clean_url
from searchport.pages.memory import admit_text, no_room_for_text
from searchport.pages.paid import AUTO, Readers
from searchport.pages.parts import PartTracker
from searchport.pages.purchases import Order, Purchases
from searchport.providers.base import Reader
from searchport.providers.registry import canonical
from searchport.settings import Settings
from searchport.store.protocol import Store
from searchport.util import urls
from searchport.util.clock import Clock

if TYPE_CHECKING:
    import httpx

    from searchport.pages.direct import DirectReader
    from searchport.pages.fetch.client import Fetcher

# A direct fetch leaves a paid reader this long, if the call can spare it.
_READER_SECONDS = 12.0
# With less than this left, a reader would be paid for an answer that comes too late.
_READER_LEAST_SECONDS = 4.0
# In a single-page app the fragment names the page, and only a reader that runs scripts can follow it.
_ROUTE = re.compile(r"#[/!][!#-;=?-~]{1,500}(?=[\s\"'>)]*$)")
_THIN = "the page has almost no text without JavaScript"
_WITHHELD = "a private address or a URL that may hold credentials is never sent to a paid reader"


@dataclass(frozen=True)
class _Request:
    # Cleaned, and so without its fragment.
    url: str
    # The fragment, if it is a single-page app's route.
    route: str
    options: ReadOptions
    # The paid readers that may be used, in order.
    readers: list[Reader]
    fresh: bool
    named: bool
    made_at: float

    @property
    def address(self) -> str:
        return self.url + self.route


class PageService:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        readers: Readers,
        clock: Clock,
        resolver: Resolver,
        transport: "httpx.AsyncBaseTransport | None",
        meter: AwsMeter,
    ) -> None:
        self.cache = PageCache(store, clock, meter)
        self.readers = readers
        self._purchases = Purchases(store, self.cache, clock)
        self._parts = PartTracker(store)
        self._private_hosts = allowed_hosts(settings.search_private_hosts)
        self._contact = settings.search_contact
        self._clock = clock
        self._resolver = resolver
        self._transport = transport

    async def read(
        self,
        call: Call,
        url: str,
        *,
        provider: str = AUTO,
        fresh: bool = False,
        named: bool = False,
        options: ReadOptions = DEFAULT_OPTIONS,
        pay: bool = True,
    ) -> tuple[Page, bool]:
        """The page, and whether it came from the cache.

        `named` says that the caller asked for this very page, so a reader that has just failed on it is tried again.
        Without `pay`, no reader is used, and an error's `try_reader` says whether one might have helped.

        Raises `BadInput` for a bad URL or provider, and `PageError` for any failure of the page. A reader that is
        named in `provider` may also fail with `NoAnswer`, `BudgetError` or `OutOfTime`.
        """
        provider = canonical(provider)
        readers = self.readers.choose(provider)
        cleaned = clean_url(url)
        if not pay or urls.is_goto(cleaned):
            readers = []
        request = _Request(cleaned, _route(url), options, readers, fresh, named, self._clock())

        with contained():
            page, cached = await self._find(call, request, provider)
        if not admit_text(call, page.document):
            # The error's traceback would otherwise keep the page in memory.
            del page
            raise no_room_for_text()
        if cached:
            call.counts["cache_hits"] += 1
            return page, True

        # A paid copy is saved as it is bought. An empty shell that no reader was offered must not take its place.
        passed_over_readers = provider == DIRECT or not pay
        if page.via == DIRECT and not (page.document.thin and passed_over_readers):
            call.defer(self.cache.save(call, cache_key(request.address, options), page))
        return page, False

    async def track_part(self, call: Call, page: Page, offset: int, next_offset: int | None) -> str | None:
        """Records that the caller is given the part of `page` from `offset` to `next_offset` (None: to its end).

        Gives a note for the caller if the page has changed since the part before.
        """
        return await self._parts.track(call, page, offset, next_offset)

    async def aclose(self) -> None:
        if "fetcher" in vars(self):
            await self.fetcher.aclose()

    @cached_property
    def fetcher(self) -> "Fetcher":
        """The guarded HTTP client. It loads httpx, which a cold start does not need."""
        from searchport.pages.fetch.client import Fetcher

        return Fetcher(self._private_hosts, self._resolver, self._transport, self._contact)

    @cached_property
    def _direct(self) -> "DirectReader":
        from searchport.pages.sandbox.pool import warm_up

        # The parser's process starts while httpx loads.
        warm_up()
        from searchport.pages.direct import DirectReader

        return DirectReader(self.fetcher, self._clock)

    async def _find(self, call: Call, request: _Request, provider: str) -> tuple[Page, bool]:
        page = await self._cached(request, provider)
        if page:
            return page, True
        if provider in (AUTO, DIRECT):
            return await self._read_directly_first(call, request), False
        return await self._read_by_named_reader(call, request), False

    async def _cached(self, request: _Request, provider: str) -> Page | None:
        if request.fresh:
            return None
        page = await self.cache.get(cache_key(request.address, request.options))
        if page and provider in (AUTO, page.via):
            return page
        return None

    async def _read_by_named_reader(self, call: Call, request: _Request) -> Page:
        if not request.readers or carries_secret(request.address) or not await self.fetcher.shareable(request.url):
            raise PageError(PageFailure.REFUSED, f"{_WITHHELD}; use provider=auto")
        return await self._buy(call, request)

    async def _read_directly_first(self, call: Call, request: _Request) -> Page:
        try:
            page = await self._read_directly(call, request)
        except PageError as error:
            if request.readers and error.try_reader:
                return await self._fall_back(call, request, error.kind, str(error))
            if request.readers and error.kind is PageFailure.BLOCKED and carries_secret(request.url):
                raise PageError(error.kind, f"{error}; {_WITHHELD}") from None
            raise

        if not page.document.thin:
            return page
        if not request.readers or not page.shareable:
            return _with_note(page, f"{_THIN}, and no paid reader could be used")
        try:
            return await self._fall_back(call, request, PageFailure.UNREADABLE, _THIN)
        except PageError as error:
            return _with_note(page, str(error))

    async def _read_directly(self, call: Call, request: _Request) -> Page:
        seconds = call.remaining() * 0.9
        if request.readers and call.remaining() > 1.5 * _READER_SECONDS:
            seconds = call.remaining() - _READER_SECONDS
        page = await self._direct.read(
            request.url, request.options, fresh=request.fresh, fetch_seconds=max(0.01, seconds), deadline=call.deadline
        )
        return replace(page, url=page.url + request.route)

    async def _fall_back(self, call: Call, request: _Request, kind: PageFailure, cause: str) -> Page:
        """Buys a page whose direct read failed for `cause`."""
        if carries_secret(request.address):
            raise PageError(kind, f"{cause}; {_WITHHELD}")
        if call.remaining() < _READER_LEAST_SECONDS:
            raise PageError(kind, f"{cause}, and too little time was left for a paid reader")
        try:
            page = await self._buy(call, request)
        except (NoAnswer, BudgetError, OutOfTime) as error:
            raise PageError(kind, f"{cause}. The paid readers did no better: {error}") from None
        return _with_note(page, f"direct fetch: {cause}")

    async def _buy(self, call: Call, request: _Request) -> Page:
        """A reader takes no options, so its one copy of a page serves for all of them."""
        if request.options == DEFAULT_OPTIONS:
            return await self._buy_once(call, request)
        page = await self._cached(replace(request, options=DEFAULT_OPTIONS), AUTO)
        if page is None or page.via not in (reader.name for reader in request.readers):
            page = await self._buy_once(call, request)
        return _with_note(page, f"{page.via} cannot apply pdf_pages or whole_page, so this is its usual reading")

    async def _buy_once(self, call: Call, request: _Request) -> Page:
        async def buy(part: Call) -> Page:
            page = await self.readers.read(part, request.address, request.readers, fresh=request.fresh)
            if request.route:
                # A reader reports the final URL without its fragment.
                return replace(page, url=request.address)
            return page

        names = [reader.name for reader in request.readers]
        order = Order(request.address, names, request.made_at, insist=request.named or request.fresh)
        return await self._purchases.once(call, order, buy)


def _route(url: str) -> str:
    match = _ROUTE.search(url)
    return match[0] if match else ""


def _with_note(page: Page, note: str) -> Page:
    document = replace(page.document, notes=(note, *page.document.notes))
    return replace(page, document=document)
