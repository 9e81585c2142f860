"""Circuit breakers, shared between instances through the store.

Each instance changes its own copy at once, and saves it by compare and swap. When another instance has saved first,
it takes that copy and replays its own unsaved changes on it.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field

from searchport.call import Call
from searchport.errors import StoreError
from searchport.providers.base import Provider
from searchport.routing.breaker import CircuitBreaker
from searchport.store.codec import load
from searchport.store.protocol import Item, Store, digest
from searchport.util.clock import DAY, Clock

_GROUP = "health"
_KEEP_SECONDS = 7 * DAY
_REFRESH_SECONDS = 1.0
# Routine changes are written in batches, since each write is billed.
_CHANGES_PER_SAVE = 5
_MAX_UNSAVED = 100
_SAVE_TRIES = 3

_HEDGES_GROUP = "hedge"
_HEDGE_CLAIM_TIMEOUT = 0.25
_HEDGE_CLAIM_TTL = 10

Change = Callable[[CircuitBreaker], None]

log = logging.getLogger(__name__)


def breaker_name(provider: Provider, purpose: str) -> str:
    """The name of a provider's breaker. It covers the provider's settings, so a corrected one starts afresh."""
    return f"{provider.name}:{purpose}:{digest(provider.identity)[:8]}"


@dataclass
class _Replica:
    """This instance's copy of a stored breaker, and the changes to it that the store does not have yet."""

    breaker: CircuitBreaker = field(default_factory=CircuitBreaker)
    version: str | None = None
    unsaved: list[Change] = field(default_factory=list)
    needs_saving: bool = False
    is_saving: bool = False

    def rebase(self, stored: CircuitBreaker, version: str | None) -> None:
        self.breaker = stored
        self.version = version
        for change in self.unsaved:
            change(self.breaker)


class Health:
    """Every provider's circuit breaker, by name. A failing store never fails a request: routing uses what it knows."""

    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._replicas: defaultdict[str, _Replica] = defaultdict(_Replica)
        self._refreshed_at = 0.0
        self._refreshing = asyncio.Lock()

    def breaker(self, name: str) -> CircuitBreaker:
        """The breaker as this instance knows it. Change it only through `change`."""
        return self._replicas[name].breaker

    async def refresh(self) -> None:
        """Catches up with other instances, at most once a second."""
        async with self._refreshing:
            # Negative when the clock has stepped back, which must not put off the next refresh.
            age = self._clock() - self._refreshed_at
            if 0 <= age < _REFRESH_SECONDS:
                return
            try:
                for item in await self._store.list(_GROUP):
                    self._catch_up(item)
            except StoreError as error:
                log.warning("provider health was not read: %s", error)
            self._refreshed_at = self._clock()

    async def claim_hedge(self, name: str) -> bool:
        """Takes one of the hedges that a breaker has credit for.

        Many instances may see the same credit at once, so each hedge has a number that only one of them can claim.
        """
        breaker = self.breaker(name)
        numbers = range(breaker.hedges, breaker.hedges + int(breaker.hedge_credit))
        try:
            async with asyncio.timeout(_HEDGE_CLAIM_TIMEOUT):
                for number in numbers:
                    if await self._store.swap(_HEDGES_GROUP, f"{name}:{number}", 1, _HEDGE_CLAIM_TTL, expect=None):
                        return True
        except (StoreError, TimeoutError):
            # A slow store must not keep a search from its hedge.
            return True
        return False

    def change(self, call: Call, name: str, change: Change, *, urgent: bool = False) -> None:
        """Changes a breaker here at once. The store gets it within this call if it is `urgent`, and else in a batch."""
        replica = self._replicas[name]
        # Other instances should hear of a recovery as soon as they heard of the failure.
        was_failing = replica.breaker.strikes > 0
        change(replica.breaker)
        replica.unsaved.append(change)
        if urgent or was_failing or len(replica.unsaved) >= _CHANGES_PER_SAVE:
            replica.needs_saving = True
        if replica.is_saving:
            return
        del replica.unsaved[:-_MAX_UNSAVED]
        if replica.needs_saving:
            replica.is_saving = True
            call.defer(self._save(name, replica))

    def _catch_up(self, item: Item) -> None:
        replica = self._replicas[item.name]
        if replica.is_saving or item.version == replica.version:
            return
        stored = _read(item)
        if stored.serial > replica.breaker.serial:
            replica.rebase(stored, item.version)

    async def _save(self, name: str, replica: _Replica) -> None:
        try:
            for _ in range(_SAVE_TRIES):
                replica.needs_saving = False
                await self._try_to_save(name, replica)
                if not replica.needs_saving:
                    return
        finally:
            replica.is_saving = False

    async def _try_to_save(self, name: str, replica: _Replica) -> None:
        # A snapshot, as more changes may come while the write is under way.
        snapshot = deepcopy(replica.breaker)
        snapshot.serial += 1
        included = len(replica.unsaved)

        version = await self._store.swap(_GROUP, name, snapshot, _KEEP_SECONDS, expect=replica.version)
        if version:
            replica.version = version
            replica.breaker.serial = snapshot.serial
            del replica.unsaved[:included]
            return

        item = await self._store.get(_GROUP, name)
        if item:
            replica.rebase(_read(item), item.version)
        else:
            replica.rebase(CircuitBreaker(), None)
        replica.needs_saving = True


def _read(item: Item) -> CircuitBreaker:
    """The stored breaker. One that cannot be read counts as new, and the next save replaces it."""
    try:
        return load(CircuitBreaker, item.value)
    except StoreError as error:
        log.warning("the health of %s was not read: %s", item.name, error)
        return CircuitBreaker()
