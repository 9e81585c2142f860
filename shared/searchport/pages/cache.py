"""Pages that have been read, kept so that further parts and questions cost no fetch."""

import logging
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from searchport.call import Call
from searchport.errors import StoreError
from searchport.pages.document import Document, ReadOptions
from searchport.store.memory import LruCache
from searchport.store.protocol import Store, cached_value, digest
from searchport.util.aio import gather
from searchport.util.clock import DAY, HOUR, MINUTE, Clock

PAGES_GROUP = "page"
READINGS_GROUP = "reading"
PAGE_SECONDS = HOUR
DEFAULT_OPTIONS = ReadOptions()
_CHARS_IN_MEMORY = 6_000_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Page:
    url: str
    document: Document
    via: str
    fetched_at: float
    # Whether its text may go to an embedding service.
    shareable: bool
    fingerprint: str
    options: ReadOptions = DEFAULT_OPTIONS

    @classmethod
    def of(cls, url: str, document: Document, via: str, now: float, *, shareable: bool) -> "Page":
        return cls(url, document, via, now, shareable, digest(document.markdown)[:32])

    @classmethod
    def load(cls, value: dict[str, Any]) -> "Page":
        return _PAGE.validate_python(value)


_PAGE = TypeAdapter(Page)


def cache_key(url: str, options: ReadOptions) -> str:
    """What a page is kept under: its URL, and the options that it was read with unless they are the defaults."""
    key = url
    if options.whole_page:
        key += " whole"
    if options.pdf_pages:
        first, last = options.pdf_pages
        key += f" pages {first}-{last}"
    return key


class PageCache:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store, self._clock = store, clock
        self._memory = LruCache[Page](_CHARS_IN_MEMORY, clock)

    async def get(self, url: str) -> Page | None:
        return self._memory.get(url) or await self.stored(url)

    async def stored(self, url: str) -> Page | None:
        if not (value := await cached_value(self._store, PAGES_GROUP, digest(url))):
            return None
        self._remember(url, page := Page.load(value))
        return page

    async def save(self, url: str, page: Page) -> None:
        # A caller asks for the next part by the final URL as often as by the first. What was read with a
        # password is kept only under the URL that holds it.
        names = {url, cache_key(page.url, page.options)} if page.shareable else {url}
        for each in names:
            self._remember(each, page)
        try:
            await gather(self._store.put(PAGES_GROUP, digest(each), page, _lifetime(page)) for each in names)
        except StoreError as error:
            log.warning("a page was not cached: %s", error)

    def start_reading(self, call: Call, page: Page) -> None:
        call.defer(self._store.put(READINGS_GROUP, _reading(call, page), page.fingerprint, DAY))

    async def changed_since_start(self, call: Call, page: Page) -> bool:
        """Whether this caller was given the first part of a different text."""
        return await cached_value(self._store, READINGS_GROUP, _reading(call, page)) not in (None, page.fingerprint)

    def _remember(self, url: str, page: Page) -> None:
        # Briefly, so that another instance's refresh or `cache clear` soon shows here too.
        ttl = min(MINUTE, page.fetched_at + _lifetime(page) - self._clock())
        self._memory.put(url, page, ttl, weight=len(page.document.markdown) + 20_000)


def _lifetime(page: Page) -> float:
    return MINUTE if page.document.thin else PAGE_SECONDS


def _reading(call: Call, page: Page) -> str:
    return digest(f"{call.caller.id} {page.url}")
