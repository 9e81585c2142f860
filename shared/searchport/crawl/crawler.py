"""One step of a crawl: fetch, a few addresses at a time, until nothing is left or it is time to pause."""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import replace

from searchport.crawl.attempt import Attempt
from searchport.crawl.guest import MAX_WAIT_SECONDS, Guest
from searchport.crawl.hosts import RENEWAL_SECONDS, Hosts, NotNow
from searchport.crawl.journal import Entry, Journal, Outcome
from searchport.crawl.state import CrawlState
from searchport.crawl.texts import PageTexts
from searchport.errors import StoreError
from searchport.jobs.step import Step
from searchport.pages.fetch.client import Fetcher
from searchport.pages.fetch.connections import MAX_REQUESTS_PER_HOST
from searchport.util.aio import cancel
from searchport.util.text import counted

# A step starts nothing new this close to its end, so that the last pages have their time to arrive and be parsed.
_SECONDS_FOR_LAST_PAGES = 45.0
# How long a crawl keeps a host when another crawl is waiting for it.
_TURN_SECONDS = 10.0
# How long a crawl with a question waits for a page that later ones have overtaken.
_STRAGGLER_SECONDS = 5.0
# The links of a page that only repeats another count as this much deeper. They mostly lead further into a mirror.
_REPEAT_DEPTH = 10


class Crawler:
    def __init__(self, step: Step, state: CrawlState, fetcher: Fetcher, texts: PageTexts, hosts: Hosts) -> None:
        self._step = step
        self._state = state
        self._fetcher = fetcher
        self._texts = texts
        self._hosts = hosts
        self._guest = Guest(step, fetcher, hosts)
        self._journal = Journal(step, state.entry_count)
        self._running: set[asyncio.Task[None]] = set()
        self._last_started: deque[asyncio.Task[None]] = deque(maxlen=MAX_REQUESTS_PER_HOST)
        self._pause: NotNow | None = None
        self._started_at = step.clock()
        seconds = step.call.remaining()
        self._stop_at = self._started_at + max(seconds - _SECONDS_FOR_LAST_PAGES, seconds / 4)

    async def run(self, until: float) -> None:
        """Returns when the crawl is over. Raises `NotNow` if it has to go on in another step, or `until` has come."""
        self._stop_at = min(self._stop_at, until)
        upkeep = asyncio.create_task(self._keep_up())
        try:
            while True:
                self._collect_finished()
                if self._may_start_another():
                    await self._start_next()
                elif self._running:
                    await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
                else:
                    break
        finally:
            await cancel([*self._running, upkeep])
        if self._pause:
            raise self._pause

    def _may_start_another(self) -> bool:
        if self._pause or len(self._running) >= MAX_REQUESTS_PER_HOST or not self._state.can_take():
            return False
        now = self._step.clock()
        turn_is_over = self._hosts.others_wait and now > self._started_at + _TURN_SECONDS
        if now >= self._stop_at or turn_is_over:
            self._pause = NotNow(0.0, "")
        return self._pause is None

    async def _start_next(self) -> None:
        """The choice is made only when the host is free, since each page that arrives meanwhile may improve it."""
        await self._wait_for_straggler()
        if self._state.scope:
            try:
                await self._hosts[self._state.scope.host].wait_until_free(MAX_WAIT_SECONDS)
            except NotNow as pause:
                self._pause = pause
        self._collect_finished()
        if self._pause or not self._state.can_take():
            return
        attempt = Attempt(self._state.take(), self._state, self._step, self._guest, self._fetcher, self._texts)
        task = asyncio.create_task(self._run_attempt(attempt))
        self._running.add(task)
        self._last_started.append(task)
        await attempt.under_way.wait()

    async def _wait_for_straggler(self) -> None:
        """A slow page is often a large index. Going on without its links would spend `max_pages` on guesses."""
        if self._state.topic.terms and len(self._last_started) == self._last_started.maxlen:
            await asyncio.wait([self._last_started[0]], timeout=_STRAGGLER_SECONDS)

    def _collect_finished(self) -> None:
        """Raises what a finished attempt raised. A page's failure is an entry, so this is the store's or a bug."""
        for task in [task for task in self._running if task.done()]:
            self._running.remove(task)
            task.result()

    async def _run_attempt(self, attempt: Attempt) -> None:
        try:
            entry = await attempt.run()
        except NotNow as pause:
            # Nothing was sent and nothing is written, so the next step finds the target waiting again.
            self._pause = pause
            return
        # Nothing is awaited between these, so that the journal has the entries in the order that the state had them.
        entry = self._keep_new_links(self._skip_if_repeat(entry))
        self._state.record(entry)
        entry = replace(entry, pages_tried=self._state.pages_tried, expected_pages=self._state.expected_pages)
        await self._journal.append(entry)

    def _skip_if_repeat(self, entry: Entry) -> Entry:
        if entry.text is None or not self._state.is_repeat(entry.text.wording):
            return entry
        links = [replace(link, depth=link.depth + _REPEAT_DEPTH) for link in entry.links]
        return replace(entry, outcome=Outcome.SKIPPED, text=None, links=links)

    def _keep_new_links(self, entry: Entry) -> Entry:
        frontier = self._state.frontier
        new_links = []
        dropped = entry.links_dropped
        for link in entry.links:
            if not frontier.has_room_for(link):
                dropped = True
            elif frontier.add(link):
                new_links.append(link)
        return replace(entry, links=new_links, links_dropped=dropped)

    async def _keep_up(self) -> None:
        """Renews the leases and shows progress. If the store fails, a lease runs out and the step pauses by itself."""
        while True:
            await asyncio.sleep(RENEWAL_SECONDS)
            with suppress(StoreError):
                await self._hosts.renew()
                await self._step.checkpoint(progress(self._state))


def progress(state: CrawlState) -> str:
    return f"read {counted(state.pages_read, 'page')} of about {state.expected_pages}"
