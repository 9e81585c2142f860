"""The text of a crawl's pages. It is kept in the page cache, where `scrape` finds it too."""

from searchport.call import Call
from searchport.crawl.journal import Text
from searchport.crawl.topic import Topic
from searchport.pages.cache import DIRECT, PAGE_SECONDS, Page, PageCache, keys_of
from searchport.store.protocol import digest
from searchport.util.clock import MINUTE, Clock
from searchport.util.markdown import without_links

# An older copy could leave the cache before the crawl has ended and been saved.
_RECENT_SECONDS = 10 * MINUTE


class PageTexts:
    def __init__(self, cache: PageCache, clock: Clock) -> None:
        self._cache = cache
        self._clock = clock

    async def recent(self, url: str) -> Page | None:
        """A copy that spares the site a request: one that was just read directly, from this very address."""
        page = await self._cache.stored(url, remember=False)
        if page is None or page.via != DIRECT or page.url != url or page.document.thin:
            return None
        if self._clock() - page.fetched_at > _RECENT_SECONDS:
            return None
        return page

    async def keep(self, call: Call, url: str, page: Page) -> bool:
        """Stores the page that `url` led to, and says whether it could."""
        keys = {_key(url, page)}
        if not page.document.thin:
            keys = keys_of(url, page)
        return await self._cache.write(call, keys, page, PAGE_SECONDS)

    def describe(self, url: str, page: Page, topic: Topic) -> Text:
        words = without_links(page.document.markdown)
        return Text(_key(url, page), page.fingerprint, digest(words)[:32], len(words), dict(topic.counts(words)))

    async def load(self, text: Text) -> Page | None:
        """The page as the crawl read it. None if it has left the cache, or a different text has taken its place."""
        page = await self._cache.stored(text.cache_key, remember=False)
        if page and page.fingerprint == text.fingerprint:
            return page
        return None


def _key(url: str, page: Page) -> str:
    """A thin page is kept apart, so that `scrape` still offers it to a paid reader."""
    if page.document.thin:
        return f"{url} crawled"
    return url
