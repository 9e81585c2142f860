"""Being a good guest: how fast a host is asked, by all of a deployment's crawls together.

Only one crawl at a time holds a host's lease in the store, so the limits that it keeps in its own process are the
deployment's. Crawls of the same host queue for the lease and take turns.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from searchport.errors import SearchportError
from searchport.store.codec import load
from searchport.store.protocol import Store, digest
from searchport.util.clock import HOUR, MINUTE, Clock

HOSTS_GROUP = "crawl-host"
# A little over a fifth of a second, so that no second holds six requests even when they arrive unevenly.
MIN_INTERVAL_SECONDS = 0.22
RENEWAL_SECONDS = 4.0
_LEASE_SECONDS = 20.0
# How often a crawl in the queue asks again, and how late it may be before it loses its place.
_POLL_SECONDS = 3.0
_QUEUE_GRACE_SECONDS = 8.0
_FIRST_BACKOFF_SECONDS = 2.0
_MAX_BACKOFF_SECONDS = MINUTE
# Each back-off halves the pace too, down to this.
_SLOWEST_INTERVAL_SECONDS = 2.0


class NotNow(SearchportError):
    """The host may not be asked for this many seconds, which are better spent between two steps than inside one."""

    def __init__(self, seconds: float, reason: str) -> None:
        super().__init__(reason)
        self.seconds = seconds


@dataclass
class _Record:
    """A host's item in the store. Times are by the wall clock."""

    holder: str = ""
    held_until: float = 0.0
    next_request_at: float = 0.0
    # The holder's pace, which whoever takes over from a crashed holder has to wait out once.
    interval: float = MIN_INTERVAL_SECONDS
    # Throttled answers that have not been followed by a good one.
    backoffs: int = 0
    # The crawls that wait, in order, each with the time at which it loses its place.
    queue: dict[str, float] = field(default_factory=dict)


class Host:
    """One crawl's use of one host, during one step."""

    def __init__(self, name: str, job_id: str, store: Store, clock: Clock) -> None:
        self._item_name = digest(name)
        self._job_id = job_id
        self._store = store
        self._clock = clock
        self._lock = asyncio.Lock()
        self._held_until = 0.0
        self._interval = MIN_INTERVAL_SECONDS
        self._last_request_at = 0.0
        self._paused_until = 0.0
        self._backoffs = 0
        # Whether another crawl was in the queue when the lease was last written.
        self.others_wait = False

    async def wait_until_free(self, at_most: float) -> None:
        """Returns once a request may be sent. Raises `NotNow` if that is more than `at_most` seconds away."""
        async with self._lock:
            if not self._held_until:
                await self._acquire(at_most)
        while True:
            now = self._clock()
            if now > self._held_until:
                raise NotNow(_POLL_SECONDS, "waiting for its turn at the site")
            wait = self._next_request_at - now
            if wait <= 0:
                return
            if wait > at_most:
                raise _asked_to_wait(wait)
            # The floor keeps a rounding error in the clock from becoming a busy loop.
            await asyncio.sleep(max(wait, 0.001))

    async def take_turn(self, at_most: float) -> None:
        """As `wait_until_free`, and counts a request as sent."""
        await self.wait_until_free(at_most)
        self._last_request_at = self._clock()

    def keep_apart(self, seconds: float) -> None:
        """Leaves at least this long between requests, as a `Crawl-delay` asks."""
        self._interval = max(self._interval, seconds)

    def back_off(self, retry_after: float | None) -> None:
        """Pauses after a 429 or a 503, for as long as the site asks and for twice as long each time in a row."""
        pause = min(_FIRST_BACKOFF_SECONDS * 2 ** min(self._backoffs, 10), _MAX_BACKOFF_SECONDS)
        pause = max(pause, retry_after or 0.0)
        self._paused_until = max(self._paused_until, self._clock() + pause)
        self._backoffs += 1
        self.keep_apart(min(2 * self._interval, _SLOWEST_INTERVAL_SECONDS))

    def answered(self) -> None:
        self._backoffs = 0

    async def renew(self) -> None:
        def extend(record: _Record) -> None:
            if record.holder == self._job_id:
                record.held_until = self._clock() + _LEASE_SECONDS
                self._write_pace(record)

        async with self._lock:
            if self._held_until:
                self._note_lease(await self._update(extend))

    async def release(self) -> None:
        def give_back(record: _Record) -> None:
            if record.holder == self._job_id:
                record.holder = ""
                self._write_pace(record)

        if self._held_until:
            self._held_until = 0.0
            await self._update(give_back)

    @property
    def _next_request_at(self) -> float:
        return max(self._last_request_at + self._interval, self._paused_until)

    async def _acquire(self, at_most: float) -> None:
        def take_or_queue(record: _Record) -> None:
            now = self._clock()
            if record.holder and (record.holder == self._job_id or record.held_until < now):
                # Its step crashed, and may have sent a request at any time until then.
                record.next_request_at = max(record.next_request_at, now + record.interval)
                record.holder = ""
            is_first = next(iter(record.queue), self._job_id) == self._job_id
            wait = record.next_request_at - now
            if record.holder or not is_first or wait > at_most:
                record.queue[self._job_id] = now + min(max(wait, _POLL_SECONDS), MINUTE) + _QUEUE_GRACE_SECONDS
                return
            record.queue.pop(self._job_id, None)
            record.holder = self._job_id
            record.held_until = now + _LEASE_SECONDS

        record = await self._update(take_or_queue)
        if record.holder != self._job_id:
            wait = record.next_request_at - self._clock()
            if wait > at_most:
                raise _asked_to_wait(wait)
            raise NotNow(_POLL_SECONDS, "waiting for another crawl of the site")
        self._paused_until = record.next_request_at
        self._backoffs = record.backoffs
        self._note_lease(record)

    def _note_lease(self, record: _Record) -> None:
        if record.holder == self._job_id:
            self._held_until = record.held_until
        self.others_wait = bool(record.queue)

    def _write_pace(self, record: _Record) -> None:
        record.next_request_at = self._next_request_at
        record.interval = self._interval
        record.backoffs = self._backoffs

    async def _update(self, change: Callable[[_Record], None]) -> _Record:
        while True:
            item = await self._store.get(HOSTS_GROUP, self._item_name)
            record = _Record()
            version = None
            if item:
                record = load(_Record, item.value)
                version = item.version
            now = self._clock()
            record.queue = {job_id: expiry for job_id, expiry in record.queue.items() if expiry > now}
            change(record)
            if await self._store.swap(HOSTS_GROUP, self._item_name, record, HOUR, expect=version):
                return record


class Hosts:
    """The hosts that one step has asked: the site, and any that its robots.txt or its first address leads to."""

    def __init__(self, job_id: str, store: Store, clock: Clock) -> None:
        self._job_id = job_id
        self._store = store
        self._clock = clock
        self._hosts: dict[str, Host] = {}

    def __getitem__(self, name: str) -> Host:
        if name not in self._hosts:
            self._hosts[name] = Host(name, self._job_id, self._store, self._clock)
        return self._hosts[name]

    @property
    def others_wait(self) -> bool:
        return any(host.others_wait for host in self._hosts.values())

    async def renew(self) -> None:
        for host in list(self._hosts.values()):
            await host.renew()

    async def release(self) -> None:
        for host in self._hosts.values():
            await host.release()


def _asked_to_wait(seconds: float) -> NotNow:
    return NotNow(seconds, f"waiting {seconds:.0f} s, as the site asks")
