"""How many calls, errors and cache hits each caller has had, by UTC day.

The counts gather in memory and are written in batches, so that counting does not cost a write on every call. They
have a group of their own, apart from spend: nothing that reads money can mistake them for it.
"""

import asyncio
import logging
import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice

from searchport.access.budget import KEEP_SECONDS, utc_day
from searchport.call import Call
from searchport.errors import StoreError
from searchport.store.protocol import Store
from searchport.util.clock import DAY, Clock

SAVE_EVERY_SECONDS = 15
_GROUP = "activity"
# A DynamoDB update expression holds 4 KB.
_COUNTERS_PER_WRITE = 90

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DailyActivity:
    day: str
    caller_id: str
    calls: int
    errors: int
    cache_hits: int


class Activity:
    """One process's counts. Make one for the life of the process.

    With `in_lambda`, nothing runs between calls, so counts that are waiting go out with a later call. Anywhere else
    a timer saves them.
    """

    def __init__(self, store: Store, clock: Clock, *, in_lambda: bool = False) -> None:
        self._store = store
        self._clock = clock
        self._in_lambda = in_lambda
        # By day, and then by "<caller id>/<what is counted>".
        self._unsaved: defaultdict[str, Counter[str]] = defaultdict(Counter)
        # By the event loop's clock.
        self._saved_at = -math.inf
        self._waiting_since = math.inf
        self._timer: asyncio.TimerHandle | None = None
        self._timed_save: asyncio.Task[None] | None = None

    def record(self, call: Call, *, failed: bool) -> None:
        """Counts a tool call that has ended. It may defer a write on the call, so it comes before `Call.finish`."""
        counts = self._unsaved[utc_day(self._clock())]
        counts[f"{call.caller.id}/calls"] += 1
        counts[f"{call.caller.id}/errors"] += failed
        counts[f"{call.caller.id}/cache_hits"] += call.counts["cache_hits"]

        loop = asyncio.get_running_loop()
        now = loop.time()
        self._waiting_since = min(self._waiting_since, now)
        # A call that is waiting for other writes anyway can take the counts along without another round trip.
        is_writing = any(not write.done() for write in call.deferred)
        since = self._saved_at if is_writing else self._waiting_since
        if now - since >= SAVE_EVERY_SECONDS:
            call.defer(self._save(self._take_unsaved()))
        elif not self._in_lambda and not self._timer:
            self._timer = loop.call_later(SAVE_EVERY_SECONDS, self._on_timer)

    async def aclose(self) -> None:
        """Saves what is waiting. Call it before the store is closed."""
        await self._save(self._take_unsaved())
        if self._timed_save:
            await self._timed_save

    async def history(self, days: int) -> list[DailyActivity]:
        """The saved counts of today and the days before it, oldest first."""
        first_day = utc_day(self._clock() - (days - 1) * DAY)
        rows = []
        for item in await self._store.list(_GROUP, start=first_day):
            counts = Counter(item.value)
            for caller_id in sorted({name.rpartition("/")[0] for name in counts}):
                row = DailyActivity(
                    day=item.name,
                    caller_id=caller_id,
                    calls=counts[f"{caller_id}/calls"],
                    errors=counts[f"{caller_id}/errors"],
                    cache_hits=counts[f"{caller_id}/cache_hits"],
                )
                rows.append(row)
        return rows

    def _on_timer(self) -> None:
        self._timed_save = asyncio.create_task(self._save(self._take_unsaved()))

    def _take_unsaved(self) -> dict[str, Counter[str]]:
        """Hands over the waiting counts, and starts a new batch."""
        if self._timer:
            self._timer.cancel()
            self._timer = None
        self._saved_at = asyncio.get_running_loop().time()
        self._waiting_since = math.inf
        unsaved = self._unsaved
        self._unsaved = defaultdict(Counter)
        return unsaved

    async def _save(self, unsaved: dict[str, Counter[str]]) -> None:
        """The counts of a write that fails are dropped, since it may have been applied."""
        try:
            for day, counts in unsaved.items():
                counters = ((name, count) for name, count in counts.items() if count)
                while batch := dict(islice(counters, _COUNTERS_PER_WRITE)):
                    await self._store.add(_GROUP, day, batch, KEEP_SECONDS)
        except StoreError as error:
            log.warning("call counts were not saved: %s", error)
