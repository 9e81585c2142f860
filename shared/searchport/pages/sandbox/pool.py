"""Reading a response in a worker process. One pool serves the whole process, and its workers end with it."""

import asyncio
import atexit
import logging
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from searchport.errors import PageError, PageFailure
from searchport.pages.document import Document, ReadOptions
from searchport.pages.sandbox.limits import OUT_OF_MEMORY
from searchport.pages.sandbox.messages import Refusal, Request
from searchport.pages.sandbox.process import WorkerDied
from searchport.pages.sandbox.scheduler import MAX_WORKERS, SLOW_SECONDS, Scheduler, Ticket

log = logging.getLogger(__name__)

# Each read has a thread that waits for it. Threads are made only as they are needed.
_MAX_THREADS = 256
# A worker starts in about a tenth of this.
_START_SECONDS = 1.0
# Native code that is refused memory aborts, so that cannot be told from any other crash.
_CRASHED = Refusal(PageFailure.TOO_LARGE, f"{OUT_OF_MEMORY}, or crashes the parser")


class Pool:
    def __init__(self) -> None:
        self.scheduler = Scheduler()
        self._threads = ThreadPoolExecutor(_MAX_THREADS, thread_name_prefix="sandbox")

    def warm_up(self, workers: int = 1) -> None:
        # If no process can be started, the read that needs one says so.
        with suppress(OSError):
            self.scheduler.start_workers(workers)

    async def read(self, request: Request, seconds: float) -> Document:
        loop = asyncio.get_running_loop()
        ticket = Ticket(len(request.body))
        reading = loop.run_in_executor(self._threads, self._read_blocking, ticket, request)
        # A slow read may end with its worker killed, and the next page should find another one ready.
        spare = loop.call_later(SLOW_SECONDS, self.warm_up, MAX_WORKERS)
        try:
            await asyncio.wait([reading], timeout=seconds)
        finally:
            spare.cancel()
            if not reading.done():
                self.scheduler.cancel(ticket)
                await asyncio.wait([reading])

        await self._wait_for_spares(request.deadline)
        outcome = reading.result()
        if outcome is None:
            raise PageError(PageFailure.TIMEOUT, f"timed out: reading it took more than {seconds:.3g} s")
        if isinstance(outcome, Document):
            return outcome
        if outcome.trace:
            log.warning("%s\n%s", outcome.message, outcome.trace)
        raise PageError(outcome.kind, outcome.message, try_reader=outcome.try_reader)

    async def _wait_for_spares(self, deadline: float) -> None:
        """A worker that was still starting would go on after the reply, and slow the next call on Lambda."""
        loop = asyncio.get_running_loop()
        starts = [loop.run_in_executor(self._threads, worker.wait_until_ready) for worker in self.scheduler.starting()]
        if starts:
            await asyncio.wait(starts, timeout=min(_START_SECONDS, deadline - time.monotonic()))

    def _read_blocking(self, ticket: Ticket, request: Request) -> Document | Refusal | None:
        """The outcome, or None if time ran out.

        It tries again after a preemption, without a page that ended a worker, and once if something else ended it.
        """
        died_before = False
        while not ticket.cancelled:
            try:
                return self._attempt(ticket, request)
            except OSError as error:
                return Refusal(PageFailure.UNREADABLE, f"no process could be started to read it ({error.strerror})")
            except WorkerDied as death:
                if ticket.preempted or ticket.cancelled:
                    continue
                if death.by_request:
                    if death.page is None or death.page in request.skipped_pages:
                        return None if time.monotonic() > request.deadline else _CRASHED
                    request = request._replace(skipped_pages=request.skipped_pages | {death.page})
                elif died_before:
                    log.warning("%s", death)
                    return Refusal(PageFailure.UNREADABLE, str(death), try_reader=True)
                else:
                    died_before = True
        return None

    def _attempt(self, ticket: Ticket, request: Request) -> Document | Refusal | None:
        worker = self.scheduler.acquire(ticket)
        if worker is None:
            return None
        reusable = False
        try:
            reply = worker.exchange(request)
            reusable = not reply.bloated
            return reply.outcome
        finally:
            self.scheduler.release(ticket, reusable=reusable)


_pool = Pool()


def warm_up() -> None:
    """Starts a worker if there is none, without waiting for it. Call it before a fetch, so that the two overlap."""
    _pool.warm_up()


async def read_document(body: bytes, content_type: str, url: str, options: ReadOptions, seconds: float) -> Document:
    """The readable content of a response. `content_type` is the raw header and `url` the address after redirects.

    Every failure is a `PageError`, and costs only this page. The parse is killed after `seconds`, or when the caller
    is cancelled. A long PDF that would not be done by then gives the pages read so far, with a note.
    """
    return await _pool.read(Request(body, content_type, url, options, time.monotonic() + seconds), seconds)


@atexit.register
def stop_workers() -> None:
    """Ends the idle workers. The next read starts a new one."""
    _pool.scheduler.close()


def _start_afresh() -> None:
    """A forked child must not share its parent's workers, and has none of its threads."""
    global _pool
    _pool.scheduler.disown()
    _pool = Pool()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
