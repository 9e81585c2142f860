"""Pages that have been read, kept so that further parts and questions cost no fetch."""

import logging
from dataclasses import dataclass

from searchport.access.aws_meter import AwsMeter
from searchport.call import Call
from searchport.errors import StoreError
from searchport.pages.document import Document, ReadOptions
from searchport.pages.fetch.guard import carries_secret
from searchport.store.codec import encode, load
from searchport.store.memory import LruCache
from searchport.store.protocol import Store, cached_value, digest
from searchport.util.aio import gather
from searchport.util.clock import HOUR, MINUTE, Clock

PAGES_GROUP = "page"
PAGE_SECONDS = HOUR
DEFAULT_OPTIONS = ReadOptions()
# The `via` of a page that no paid reader served.
DIRECT = "direct"

_CHARACTERS_IN_MEMORY = 6_000_000
# Roughly what a link or an anchor, and the rest of a page, weigh in memory beside its text.
_CHARACTERS_PER_LINK = 200
_CHARACTERS_PER_PAGE = 5_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Page:
    """A document, with where and when it was read. `url` is the address after redirects."""

    url: str
    document: Document
    # `DIRECT`, or the name of the paid reader.
    via: str
    fetched_at: float
    # Whether its text may go to an embedding service or a reranker.
    shareable: bool
    # The same for the same text.
    fingerprint: str
    options: ReadOptions = DEFAULT_OPTIONS

    @classmethod
    def of(
        cls,
        url: str,
        document: Document,
        via: str,
        now: float,
        *,
        shareable: bool,
        options: ReadOptions = DEFAULT_OPTIONS,
    ) -> "Page":
        return cls(url, document, via, now, shareable, digest(document.markdown)[:32], options)


def cache_key(url: str, options: ReadOptions) -> str:
    """What a page is kept under: its URL, and the options that it was read with unless they are the defaults."""
    key = url
    if options.whole_page:
        key += " whole"
    if options.pdf_pages:
        first, last = options.pdf_pages
        key += f" pages {first}-{last}"
    return key


def keys_of(key: str, page: Page) -> set[str]:
    """`key`, and that of the page's final URL: a caller may ask for the next part by either."""
    # What was read with a password is kept only under the URL that holds it.
    if carries_secret(key):
        return {key}
    return {key, cache_key(page.url, page.options)}


class PageCache:
    """Pages in the store, behind a bounded cache in memory. A store that fails is taken for an empty one."""

    def __init__(self, store: Store, clock: Clock, meter: AwsMeter | None = None) -> None:
        self._store = store
        self._clock = clock
        self._meter = meter
        self._memory = LruCache[Page](_CHARACTERS_IN_MEMORY, clock)

    async def get(self, key: str) -> Page | None:
        return self._memory.get(key) or await self.stored(key)

    async def stored(self, key: str, *, remember: bool = True) -> Page | None:
        """The store's copy, which another instance may have written since this one last looked.

        Whoever passes over many pages once does not `remember` them, so that others' stay in memory.
        """
        value = await cached_value(self._store, PAGES_GROUP, digest(key))
        if not value:
            return None
        try:
            page = load(Page, value)
        except StoreError as error:
            log.warning("going on without a cached page: %s", error)
            return None
        if remember:
            self._remember(key, page)
        return page

    async def save(self, call: Call, key: str, page: Page) -> None:
        """Keeps the page that `key` led to, in memory and in the store."""
        keys = keys_of(key, page)
        # Callers who shared one read all come here with the same page.
        if self._memory.get(key) == page:
            return
        for each in keys:
            self._remember(each, page)
        await self.write(call, keys, page, _lifetime(page))

    async def write(self, call: Call, keys: set[str], page: Page, seconds: float) -> bool:
        """Stores the page. False if the store failed, or the page is large and the caller's cap has no room for it."""
        data = encode(page)
        try:
            if self._meter and not await self._meter.admit_write(call, len(data) * len(keys)):
                return False
            await gather(self._store.put(PAGES_GROUP, digest(key), data, seconds) for key in keys)
        except StoreError as error:
            log.warning("a page was not cached: %s", error)
            return False
        return True

    def _remember(self, key: str, page: Page) -> None:
        # Only briefly, so that another instance's refresh or `cache clear` soon shows here too.
        seconds = min(MINUTE, page.fetched_at + _lifetime(page) - self._clock())
        self._memory.put(key, page, seconds, weight=_weight(page.document))


def _lifetime(page: Page) -> float:
    # A paid reader may do better on a thin page, and should soon get another chance.
    if page.document.thin:
        return MINUTE
    return PAGE_SECONDS


def _weight(document: Document) -> int:
    text = len(document.markdown) + len(document.trimmed)
    links = len(document.links) + len(document.anchors)
    return _CHARACTERS_PER_PAGE + text + links * _CHARACTERS_PER_LINK
