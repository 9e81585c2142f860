"""Single flight across instances: of identical searches, one holds a lease and pays, and the others wait for it.

The lease lives in the cache's own item. That leaves no moment at which the lease is gone and the result not yet there.
"""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from searchport.call import Call
from searchport.errors import Failure, NoAnswer, ProviderError, SearchportError, StoreError
from searchport.search.stored import StoredSearch
from searchport.store.codec import load
from searchport.store.protocol import Store
from searchport.util.clock import Clock

CACHE_GROUP = "search"
# The holder renews it while it works, so a waiter takes over this soon after the holder dies.
LEASE_SECONDS = 4.0


@dataclass(frozen=True)
class SharedFailure:
    """The providers' failures, left for those who waited, who would only meet them again."""

    at: float
    # By provider: a `Failure`'s name, and the detail.
    causes: dict[str, tuple[str, str]]

    @classmethod
    def of(cls, error: BaseException, now: float) -> "SharedFailure | None":
        """None unless it is all the providers' doing: a spent budget, say, is the holder's own."""
        if not isinstance(error, NoAnswer):
            return None
        causes = {}
        for name, cause in error.causes.items():
            if not isinstance(cause, ProviderError):
                return None
            causes[name] = (cause.kind.name, cause.detail)
        return cls(now, causes)

    def error(self) -> NoAnswer:
        causes: dict[str, SearchportError] = {}
        for name, (kind, detail) in self.causes.items():
            # A later version, running beside this one during an upgrade, may know more kinds.
            causes[name] = ProviderError(Failure.__members__.get(kind, Failure.OUTAGE), detail)
        return NoAnswer(causes)


@dataclass(frozen=True)
class CacheEntry:
    """One query's item in the store."""

    # It goes on serving while a lease is held, and stays if the holder fails.
    outcome: StoredSearch | None = None
    held_until: float = 0.0
    # The tens that the lease is for.
    tens: list[int] = field(default_factory=list)
    failed: SharedFailure | None = None

    @classmethod
    def from_stored(cls, value: Any) -> "CacheEntry":
        entry = load(cls, value)
        if entry.outcome is None or "excerpts" not in value:
            return entry
        excerpts = load(list[tuple[str, ...]], value["excerpts"])
        pairs = zip(entry.outcome.results, excerpts, strict=False)
        results = [replace(result, excerpts=its_own) for result, its_own in pairs]
        return replace(entry, outcome=replace(entry.outcome, results=results))

    def to_stored(self) -> dict[str, Any]:
        """Any excerpts go beside the search, in the order of its results."""
        value = dict(vars(self))
        if self.outcome:
            value["outcome"] = self.outcome.without_excerpts()
            excerpts = [result.excerpts for result in self.outcome.results]
            if any(excerpts):
                value["excerpts"] = excerpts
        return value

    def is_held(self, now: float) -> bool:
        # A lease that seems to last much longer than any does was taken before the clock stepped back.
        return 0 < self.held_until - now <= 2 * LEASE_SECONDS


class Lease:
    """The right to search for `tens` under one cache key. `earlier` is what is cached so far, until `earlier_ends`."""

    def __init__(
        self, store: Store, clock: Clock, key: str, tens: range, earlier: StoredSearch | None, earlier_ends: float
    ) -> None:
        self.earlier = earlier
        self._store = store
        self._clock = clock
        self._key = key
        self._entry = CacheEntry(earlier, tens=list(tens))
        self._earlier_ends = earlier_ends
        # The item's version while the lease is ours.
        self._version: str | None = None

    async def acquire(self, seen_version: str | None) -> bool:
        """Takes the lease, unless somebody has written the item since it was seen."""
        self._version = seen_version
        await self._renew()
        return self._version is not None

    async def hold(self, call: Call, search: Awaitable[StoredSearch]) -> StoredSearch:
        """Runs the search, renewing the lease meanwhile.

        A failure releases it. After a success, it is for the caller to write the result over it.
        """
        ended: asyncio.Future[BaseException | None] = asyncio.get_running_loop().create_future()
        # Deferred, so that the release is still written when this task has been cancelled.
        call.defer(self._keep_until(ended))
        try:
            outcome = await search
        except BaseException as error:
            ended.set_result(error)
            raise
        ended.set_result(None)
        return outcome

    async def _keep_until(self, ended: "asyncio.Future[BaseException | None]") -> None:
        while self._version:
            done, _ = await asyncio.wait([ended], timeout=LEASE_SECONDS / 2)
            if done:
                break
            with suppress(StoreError):
                await self._renew()
        if self._version and (error := ended.result()):
            await self._write(replace(self._entry, failed=SharedFailure.of(error, self._clock())))

    async def _renew(self) -> None:
        await self._write(replace(self._entry, held_until=self._clock() + LEASE_SECONDS))

    async def _write(self, entry: CacheEntry) -> None:
        ttl = max(LEASE_SECONDS, self._earlier_ends - self._clock())
        self._version = await self._store.swap(CACHE_GROUP, self._key, entry.to_stored(), ttl, expect=self._version)
