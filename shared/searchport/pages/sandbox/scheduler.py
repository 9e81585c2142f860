"""Sharing a few workers fairly among the reads that want one.

It is a multilevel feedback queue. A waiting read preempts one that has run for longer than the waiter's time slice,
and the preempted read starts again later, with a longer slice and a lower priority. So a quick page never waits long
behind slow ones, and a slow page that delays nobody is never interrupted.

Threads do the waiting, and not an event loop, because one pool serves every loop in the process.
"""

import threading
import time
from dataclasses import dataclass

from searchport.pages.sandbox.process import Worker

MAX_WORKERS = 2
# One worker serves ordinary pages fastest. Another starts only once a read has taken this long.
SLOW_SECONDS = 0.5
FIRST_SLICE_SECONDS = 1.0
_SLICE_GROWTH = 4
_POLL_SECONDS = 0.05


@dataclass(eq=False)
class Ticket:
    """One read's claim to a worker."""

    size: int
    time_slice: float = FIRST_SLICE_SECONDS
    started: float = 0.0
    preempted: bool = False
    cancelled: bool = False

    def running_for(self) -> float:
        return time.monotonic() - self.started


class Scheduler:
    """Every method may be called from any thread."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._idle: list[Worker] = []
        self._running: dict[Ticket, Worker] = {}
        self._waiting: list[Ticket] = []

    def start_workers(self, count: int) -> None:
        """Starts workers until there are `count`. Raises `OSError` if a process cannot be started."""
        with self._changed:
            for worker in list(self._idle):
                if not worker.is_alive():
                    self._idle.remove(worker)
                    worker.close()
            while len(self._idle) + len(self._running) < count:
                self._idle.insert(0, Worker())

    def starting(self) -> list[Worker]:
        """The idle workers that may not be ready yet."""
        with self._changed:
            return [worker for worker in self._idle if worker.may_be_starting]

    def acquire(self, ticket: Ticket) -> Worker | None:
        """Blocks until the ticket has a worker, which `release` must get back. None means that it was cancelled."""
        with self._changed:
            self._waiting.append(ticket)
            try:
                while not ticket.cancelled:
                    if ticket is min(self._waiting, key=_priority) and self._make_room(ticket):
                        ticket.started = time.monotonic()
                        ticket.preempted = False
                        self._running[ticket] = self._idle.pop()
                        return self._running[ticket]
                    self._changed.wait(_POLL_SECONDS)
                return None
            finally:
                self._waiting.remove(ticket)
                self._changed.notify_all()

    def release(self, ticket: Ticket, *, reusable: bool) -> None:
        with self._changed:
            worker = self._running.pop(ticket)
            if reusable and not ticket.preempted and not ticket.cancelled:
                self._idle.append(worker)
            else:
                worker.close()
            self._changed.notify_all()

    def cancel(self, ticket: Ticket) -> None:
        """Ends the ticket's wait, or kills its worker."""
        with self._changed:
            ticket.cancelled = True
            if ticket in self._running:
                self._running[ticket].kill()
            self._changed.notify_all()

    def close(self) -> None:
        """Ends the idle workers."""
        with self._changed:
            while self._idle:
                self._idle.pop().close()

    def disown(self) -> None:
        """For a forked child, whose copies of the pipes would keep its parent's workers alive."""
        for worker in self._idle:
            worker.close_pipes()

    def _make_room(self, ticket: Ticket) -> bool:
        """Whether a worker is idle. If none is, this may preempt a read, whose worker is then soon replaced."""
        self.start_workers(1)
        if not self._idle and any(other.running_for() > SLOW_SECONDS for other in self._running):
            self.start_workers(MAX_WORKERS)
        if self._idle:
            return True
        self._preempt_for(ticket)
        return False

    def _preempt_for(self, ticket: Ticket) -> None:
        if any(other.preempted for other in self._running):
            return
        # Only the youngest read gives way, which loses the least work and lets the oldest run to its end.
        youngest = max(self._running, key=lambda other: other.started)
        if youngest.running_for() > ticket.time_slice:
            youngest.preempted = True
            youngest.time_slice = max(youngest.time_slice, ticket.time_slice * _SLICE_GROWTH)
            self._running[youngest].kill()


def _priority(ticket: Ticket) -> tuple[float, int]:
    """Reads that have not yet proved slow go first, and among them the smallest."""
    return ticket.time_slice, ticket.size
