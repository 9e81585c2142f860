"""Stored searches: by what was asked, for ten minutes, and by `search_id`.

The cache item is also the lease that makes identical searches wait for one another. As one item, it leaves no moment
at which the lease is gone and the result not yet there.
"""

import asyncio
import logging
import re
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from searchport.call import Call
from searchport.errors import Failure, NoAnswer, NotFound, ProviderError, SearchportError, StoreError
from searchport.search.stored import StoredSearch
from searchport.store.memory import LruCache
from searchport.store.protocol import Store
from searchport.util.aio import gather
from searchport.util.clock import DAY, MINUTE, Clock
from searchport.util.text import bare_id

CACHE_GROUP = "search"
RESULTS_GROUP = "result"
# The holder renews it while it works, so a waiter takes over this soon after the holder dies.
LEASE_SECONDS = 4.0
_BRIEFLY = MINUTE
_ID = re.compile(r"s[0-9]{15}")

log = logging.getLogger(__name__)


def new_id() -> str:
    # Digits take a third of the tokens that as many random letters would.
    return f"s{secrets.randbelow(10**15):015}"


@dataclass(frozen=True)
class Wanted:
    key: str
    tens: range
    fresh: bool


@dataclass
class _Lease:
    wanted: Wanted
    version: str | None
    # What is cached so far. It goes on serving meanwhile, and stays if the new search fails.
    earlier: StoredSearch | None


class SearchCache:
    def __init__(self, store: Store, clock: Clock, ttl: float, in_memory: int) -> None:
        self._store, self._clock, self._ttl = store, clock, ttl
        self._memory = LruCache[StoredSearch](in_memory * 10, clock)

    async def by_id(self, search_id: str) -> StoredSearch:
        search_id = bare_id(search_id)
        item = await self._store.get(RESULTS_GROUP, search_id) if _ID.fullmatch(search_id) else None
        if item is None:
            raise NotFound("search_id: unknown or expired; search again")
        return StoredSearch.load(item.value)

    async def keep(self, outcome: StoredSearch, seconds: float) -> None:
        """Keeps a `search_id` alive for longer, unless its provider's terms have shortened its life."""
        if outcome.lifetime >= DAY:
            await self._store.put(RESULTS_GROUP, outcome.id, outcome, seconds)

    async def get_or_search(
        self,
        call: Call,
        wanted: Wanted,
        search: Callable[[StoredSearch | None], Awaitable[StoredSearch]],
        *,
        meanwhile: Callable[[], Awaitable[None]],
    ) -> tuple[StoredSearch, bool]:
        """The outcome, and whether it came from the cache.

        `search` is given any cached outcome that it can build on. `meanwhile` shares the lease's round trip.
        """
        if not wanted.fresh and (outcome := self._memory.get(wanted.key)) and not outcome.lacks(wanted.tens):
            return outcome, True
        try:
            found = await self._found_or_lease(call, wanted, meanwhile)
        except StoreError as error:
            log.warning("searching without the cache: %s", error)
            found = _Lease(wanted, None, None)
        if isinstance(found, Wanted):
            return await self.get_or_search(call, found, search, meanwhile=meanwhile)
        if isinstance(found, StoredSearch):
            self._remember(wanted.key, found)
            return found, True
        outcome = await self._holding(call, found, search(None if wanted.fresh else found.earlier))
        self._remember(wanted.key, outcome)
        call.defer(self._save(wanted.key, outcome))
        return outcome, False

    async def _save(self, key: str, outcome: StoredSearch) -> None:
        # Kept a little while even with the cache off, for those who waited.
        ttl = max(self._fresh_for(outcome), LEASE_SECONDS)
        by_id, cached = await asyncio.gather(
            self._store.put(RESULTS_GROUP, outcome.id, outcome, outcome.created + outcome.lifetime - self._clock()),
            self._store.put(CACHE_GROUP, key, {"outcome": outcome, "held_until": 0}, ttl),
            return_exceptions=True,
        )
        if by_id:
            # Or "search again" would go on giving an id that names nothing.
            self._memory.put(key, outcome, 0)
            await self._store.delete(CACHE_GROUP, key)
        if error := by_id or cached:
            raise error

    def _fresh_for(self, outcome: StoredSearch) -> float:
        ttl = min(self._ttl, outcome.lifetime, self._ttl if outcome.results and not outcome.partial else _BRIEFLY)
        return outcome.created + ttl - self._clock()

    def _remember(self, key: str, outcome: StoredSearch) -> None:
        # Briefly, so that another instance's refresh or `cache clear` soon shows here too.
        ttl = min(self._fresh_for(outcome), _BRIEFLY)
        self._memory.put(key, outcome, ttl, weight=max(10, len(outcome.results)))

    async def _found_or_lease(
        self, call: Call, wanted: Wanted, meanwhile: Callable[[], Awaitable[None]]
    ) -> StoredSearch | _Lease | Wanted:
        """The outcome, or the right to search for it, or what to ask for instead."""
        asked, pause = self._clock(), 0.02
        item = await self._store.get(CACHE_GROUP, wanted.key, consistent=False)
        while True:
            entry: dict[str, Any] = item.value if item else {"outcome": None, "held_until": 0}
            outcome = StoredSearch.load(entry["outcome"]) if entry["outcome"] else None
            current = outcome if outcome and self._fresh_for(outcome) > 0 else None
            if (
                outcome
                and not outcome.lacks(wanted.tens)
                and (outcome.created > asked or (current and not wanted.fresh))
            ):
                return outcome
            # Only those who waited for it share a failure. A later caller tries again.
            if (failed := entry.get("failed")) and failed["at"] > asked and entry["tens"] == list(wanted.tens):
                raise NoAnswer({name: _cause(*cause) for name, cause in failed["causes"].items()})
            if entry["held_until"] <= self._clock():
                lease = _Lease(wanted, item.version if item else None, current)
                await gather([self._write(lease, LEASE_SECONDS), meanwhile()])
                if lease.version:
                    return lease
            elif set(entry["tens"]).isdisjoint(wanted.tens):
                # The holder is after another page. Rather than queue behind it, this page gets an entry of its own.
                return replace(wanted, key=f"{wanted.key}:{wanted.tens.start}")
            else:
                await asyncio.sleep(min(pause, call.remaining()))
                pause = min(pause * 1.4, 0.25)
            if call.remaining() <= 0:
                raise SearchportError("The same search, started by another call, did not finish in time. Try again")
            item = await self._store.get(CACHE_GROUP, wanted.key)

    async def _write(self, lease: _Lease, seconds: float, failed: dict[str, Any] | None = None) -> None:
        value = {
            "outcome": lease.earlier,
            "held_until": self._clock() + seconds,
            "tens": list(lease.wanted.tens),
            "failed": failed,
        }
        ttl = max(LEASE_SECONDS, self._fresh_for(lease.earlier) if lease.earlier else 0)
        lease.version = await self._store.swap(CACHE_GROUP, lease.wanted.key, value, ttl, expect=lease.version)

    async def _holding(self, call: Call, lease: _Lease, search: Awaitable[StoredSearch]) -> StoredSearch:
        ended: asyncio.Future[BaseException | None] = asyncio.get_running_loop().create_future()

        async def keep() -> None:
            while lease.version and not (await asyncio.wait([ended], timeout=LEASE_SECONDS / 2))[0]:
                with suppress(StoreError):
                    await self._write(lease, LEASE_SECONDS)
            if lease.version and (error := ended.result()):
                await self._write(lease, 0, self._shared_failure(error))

        call.defer(keep())
        try:
            outcome = await search
        except BaseException as error:
            ended.set_result(error)
            raise
        ended.set_result(None)
        return outcome

    def _shared_failure(self, error: BaseException) -> dict[str, Any] | None:
        """The providers' failures, which a waiter would only meet again. A spent budget is the holder's own."""
        causes = error.causes if isinstance(error, NoAnswer) else {}
        shared = {
            name: (each.kind.name, each.detail) for name, each in causes.items() if isinstance(each, ProviderError)
        }
        return {"at": self._clock(), "causes": shared} if 0 < len(shared) == len(causes) else None


def _cause(kind: str, detail: str) -> SearchportError:
    return ProviderError(Failure[kind], detail)
