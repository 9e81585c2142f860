"""Stored searches: by what was asked, for ten minutes, and by `search_id`."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from searchport.call import Call
from searchport.errors import NotFound, OutOfTime, StoreError
from searchport.search.lease import CACHE_GROUP, LEASE_SECONDS, CacheEntry, Lease
from searchport.search.paging import Window
from searchport.search.stored import SEARCH_ID, StoredSearch
from searchport.store.codec import load
from searchport.store.memory import LruCache
from searchport.store.protocol import Store
from searchport.util.aio import both, gather
from searchport.util.clock import DAY, MAX_CLOCK_SKEW, MINUTE, Clock
from searchport.util.text import bare_id

RESULTS_GROUP = "result"
# An empty or incomplete search may soon come out better.
_INCOMPLETE_SECONDS = MINUTE
# Short, so that another instance's refresh or `cache clear` soon shows here too.
_IN_MEMORY_SECONDS = MINUTE
# Memory is bounded by results, so that a few long searches cannot take much more of it than many short ones.
_RESULTS_PER_SEARCH = 10
_FIRST_POLL_SECONDS = 0.02
_MAX_POLL_SECONDS = 0.25

log = logging.getLogger(__name__)


class SearchCache:
    """Searches for `ttl` seconds, with up to `in_memory` of them also kept in this process."""

    def __init__(self, store: Store, clock: Clock, ttl: float, in_memory: int) -> None:
        self._store = store
        self._clock = clock
        self._ttl = ttl
        self._memory = LruCache[StoredSearch](in_memory * _RESULTS_PER_SEARCH, clock)

    async def by_id(self, search_id: str) -> StoredSearch:
        """Raises `NotFound` for an id that is unknown or has expired."""
        search_id = bare_id(search_id)
        if SEARCH_ID.fullmatch(search_id):
            item = await self._store.get(RESULTS_GROUP, search_id)
            if item:
                return load(StoredSearch, item.value)
        raise NotFound("search_id: unknown or expired; search again")

    async def keep(self, outcome: StoredSearch, seconds: float) -> None:
        """Keeps a `search_id` alive for longer, unless its provider's terms have shortened its life."""
        if outcome.lifetime >= DAY:
            await self._store.put(RESULTS_GROUP, outcome.id, outcome.without_excerpts(), seconds)

    async def get_or_search(
        self,
        call: Call,
        key: str,
        window: Window,
        search: Callable[[StoredSearch | None], Awaitable[StoredSearch]],
        *,
        fresh: bool,
        beside_read: Callable[[], Awaitable[None]],
        beside_lease: Callable[[], Awaitable[None]],
    ) -> tuple[StoredSearch, bool]:
        """A search that holds the window, and whether it came from the cache. A failing store never fails it.

        `search` is given any cached search that it can build on. With `fresh`, only results that arrive after this
        call began will do. `beside_read` and `beside_lease` share the round trips of the store's first read and of the
        write that takes the lease.
        """
        remembered = None if fresh else self._memory.get(key)
        if remembered and not window.missing_from(remembered):
            return remembered, True

        try:
            _, (key, found) = await both(beside_read(), self._find_or_lease(call, key, window, fresh, beside_lease))
        except StoreError as error:
            log.warning("searching without the cache: %s", error)
            outcome = await search(None)
        else:
            if isinstance(found, StoredSearch):
                self._remember(key, found)
                return found, True
            outcome = await found.hold(call, search(None if fresh else found.earlier))

        self._remember(key, outcome)
        call.defer(self._save(key, outcome))
        return outcome, False

    async def _find_or_lease(
        self, call: Call, key: str, window: Window, fresh: bool, beside_lease: Callable[[], Awaitable[None]]
    ) -> tuple[str, StoredSearch | Lease]:
        """Waits for the search or the right to make it. Also returns its key, which may be the page's own."""
        began = self._clock()
        pause = _FIRST_POLL_SECONDS
        first_seen, version = await self._read(key, consistent=fresh)
        entry = first_seen
        while True:
            current = entry.outcome if self._is_current(entry.outcome) else None
            usable = _arrived_since(entry, first_seen, began) or (None if fresh else current)
            if usable and not window.missing_from(usable):
                return key, usable

            # Only those who waited for it share a failure. A later caller tries again.
            if entry.failed and entry.failed != first_seen.failed and entry.tens == list(window.tens):
                raise entry.failed.error()

            if not entry.is_held(self._clock()):
                current_ends = self._expiry(current) if current else 0.0
                lease = Lease(self._store, self._clock, key, window.tens, current, current_ends)
                acquired, _ = await gather([lease.acquire(version), beside_lease()])
                if acquired:
                    return key, lease
            elif set(entry.tens).isdisjoint(window.tens):
                # The holder is after another page. Rather than queue behind it, this page gets an entry of its own.
                return await self._find_or_lease(call, f"{key}:{window.tens.start}", window, fresh, beside_lease)
            else:
                await asyncio.sleep(min(pause, call.remaining()))
                pause = min(pause * 1.4, _MAX_POLL_SECONDS)

            if call.remaining() <= 0:
                raise OutOfTime("The same search, started by another call, did not finish in time. Try again")
            entry, version = await self._read(key, consistent=True)

    async def _read(self, key: str, *, consistent: bool) -> tuple[CacheEntry, str | None]:
        item = await self._store.get(CACHE_GROUP, key, consistent=consistent)
        if item is None:
            return CacheEntry(), None
        return CacheEntry.from_stored(item.value), item.version

    async def _save(self, key: str, outcome: StoredSearch) -> None:
        now = self._clock()
        id_ttl = outcome.created + outcome.lifetime - now
        # Kept a little while even with the cache off, for those who waited.
        cache_ttl = max(self._expiry(outcome) - now, LEASE_SECONDS)
        id_error, cache_error = await asyncio.gather(
            self._store.put(RESULTS_GROUP, outcome.id, outcome.without_excerpts(), id_ttl),
            self._store.put(CACHE_GROUP, key, CacheEntry(outcome).to_stored(), cache_ttl),
            return_exceptions=True,
        )
        if id_error:
            # The id names nothing. If it stayed cached, searching again would only hand out the same id.
            self._memory.discard(key)
            await self._store.delete(CACHE_GROUP, key)
            raise id_error
        if cache_error:
            raise cache_error

    def _remember(self, key: str, outcome: StoredSearch) -> None:
        ttl = min(self._expiry(outcome) - self._clock(), _IN_MEMORY_SECONDS)
        self._memory.put(key, outcome, ttl, weight=max(_RESULTS_PER_SEARCH, len(outcome.results)))

    def _is_current(self, outcome: StoredSearch | None) -> bool:
        # One that is dated in the future was made before the clock stepped back, so its age is unknown.
        return outcome is not None and outcome.created - MAX_CLOCK_SKEW <= self._clock() < self._expiry(outcome)

    def _expiry(self, outcome: StoredSearch) -> float:
        """When the search stops answering its query. Its `search_id` lasts longer."""
        ttl = min(self._ttl, outcome.lifetime)
        if outcome.partial or not outcome.results:
            ttl = min(ttl, _INCOMPLETE_SECONDS)
        return outcome.created + ttl


def _arrived_since(entry: CacheEntry, first_seen: CacheEntry, began: float) -> StoredSearch | None:
    """The entry's search, if another call fetched it while this one waited.

    Its date alone cannot show that: once the clock has stepped back, an old search is dated after `began` too.
    """
    outcome = entry.outcome
    if outcome is None or outcome.created <= began:
        return None
    was_there_before = first_seen.outcome is not None and first_seen.outcome.created == outcome.created
    return None if was_there_before else outcome
