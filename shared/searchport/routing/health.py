"""Provider records, shared between instances through the store."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field

from searchport.call import Call
from searchport.errors import StoreError
from searchport.providers.base import Provider
from searchport.routing.breaker import CircuitBreaker
from searchport.store.protocol import Item, Store, digest
from searchport.util.clock import DAY, Clock

_GROUP = "health"
_HEDGES_GROUP = "hedge"
_CLAIM_SECONDS = 0.25
_CLAIM_LASTS = 10
_REFRESH_SECONDS = 1.0
# Routine changes are written in batches, since each write is billed.
_BATCH = 5
_MOST_UNSAVED = 100

Change = Callable[[CircuitBreaker], None]
log = logging.getLogger(__name__)


@dataclass
class _Lane:
    """A stored record, and our changes to it that the store does not have yet."""

    record: CircuitBreaker = field(default_factory=CircuitBreaker)
    version: str | None = None
    unsaved: list[Change] = field(default_factory=list)
    urgent: bool = False
    saving: bool = False

    def rebase(self, item: Item | None) -> None:
        self.record, self.version = (CircuitBreaker(**item.value), item.version) if item else (CircuitBreaker(), None)
        for change in self.unsaved:
            change(self.record)


def lane_name(provider: Provider, purpose: str) -> str:
    # With the key and address in the name, a corrected setting is not held to the old one's failures.
    return f"{provider.name}:{purpose}:{digest(provider.key + provider.base_url)[:8]}"


class Health:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store, self._clock = store, clock
        self._lanes: defaultdict[str, _Lane] = defaultdict(_Lane)
        self._refreshed = 0.0
        self._refreshing = asyncio.Lock()

    def record(self, lane: str) -> CircuitBreaker:
        return self._lanes[lane].record

    async def refresh(self) -> None:
        """Catches up with other instances. Routing goes on with what it knows if the store fails."""
        async with self._refreshing:
            if self._clock() - self._refreshed < _REFRESH_SECONDS:
                return
            try:
                for item in await self._store.list(_GROUP):
                    lane = self._lanes[item.name]
                    if not lane.saving and item.value["serial"] > lane.record.serial:
                        lane.rebase(item)
            except StoreError as error:
                log.warning("provider health was not read: %s", error)
            self._refreshed = self._clock()

    async def claim_hedge(self, lane: str) -> bool:
        """Takes one of the hedges that the record has credit for. Many instances may see the same credit at once."""
        record = self.record(lane)
        numbers = range(record.hedges, record.hedges + int(record.hedge_credit))
        # A slow store must not keep a search from its hedge.
        with suppress(StoreError, TimeoutError):
            async with asyncio.timeout(_CLAIM_SECONDS):
                for number in numbers:
                    if await self._store.swap(_HEDGES_GROUP, f"{lane}:{number}", 1, _CLAIM_LASTS, expect=None):
                        return True
                return False
        return True

    def change(self, call: Call, name: str, change: Change, *, urgent: bool = False) -> None:
        lane = self._lanes[name]
        was_failing = lane.record.strikes > 0
        change(lane.record)
        lane.unsaved.append(change)
        lane.urgent |= urgent or was_failing or len(lane.unsaved) >= _BATCH
        if not lane.saving:
            del lane.unsaved[:-_MOST_UNSAVED]
            if lane.urgent:
                lane.saving = True
                call.defer(self._save(name, lane))

    async def _save(self, name: str, lane: _Lane) -> None:
        try:
            for _ in range(3):
                record, included, lane.urgent = deepcopy(lane.record), len(lane.unsaved), False
                record.serial += 1
                if version := await self._store.swap(_GROUP, name, record, 7 * DAY, expect=lane.version):
                    lane.version, lane.record.serial = version, record.serial
                    del lane.unsaved[:included]
                else:
                    lane.rebase(await self._store.get(_GROUP, name))
                    lane.urgent = True
                if not lane.urgent:
                    return
        finally:
            lane.saving = False
