"""Reading a page directly, which is free: fetch it, parse it, and go on to wherever it sends its visitors."""

import asyncio
from dataclasses import dataclass, replace

from searchport.errors import PageError, PageFailure
from searchport.pages.cache import DIRECT, Page
from searchport.pages.document import Document, ReadOptions
from searchport.pages.failures import contained
from searchport.pages.fetch.client import Fetched, Fetcher, timed_out
from searchport.pages.fetch.github import raw_file_url
from searchport.pages.fetch.robots_tag import says_nofollow
from searchport.pages.fetch.visit import Visit
from searchport.pages.sandbox.pool import read_document, warm_up
from searchport.util import urls
from searchport.util.aio import cancel
from searchport.util.clock import Clock

MAX_FETCH_SECONDS = 22.0
# A parse stops this long before the deadline, so that the pages of a long PDF that it has read can still be returned.
_SECONDS_AFTER_PARSE = 0.3
_GOTO_UNRESOLVED = "blocked: Google has not released this link, and only Serper (SERPER_API_KEY) resolves it"


@dataclass(eq=False)
class DirectRead:
    """One read of one cleaned URL. `deadline` is by the loop's clock, and may be put off while the read runs."""

    fetcher: Fetcher
    clock: Clock
    url: str
    options: ReadOptions
    visit: Visit
    deadline: float
    fetch_seconds: float = MAX_FETCH_SECONDS
    # Whether the site has done its part: the page is being parsed, or its download was held back for lack of room.
    delivered: bool = False

    async def run(self) -> Page:
        """The page. Every failure is a `PageError`, unless it is the visit's gate that stops the read."""
        with contained():
            warm_up()
            self.visit.throttle = self._throttle
            url = self.url
            while True:
                try:
                    fetched = await self._fetch(url)
                    self.fetcher.downloads.complete(self)
                    document = await self._parse(fetched)
                finally:
                    self.fetcher.downloads.release(self)
                if not document.redirect:
                    break
                self.visit.keep_cookies(fetched.url, fetched.headers)
                url = self.visit.redirect(fetched.url, document.redirect)
            if any(map(says_nofollow, fetched.headers.get_list("x-robots-tag"))):
                document = replace(document, nofollow=document.links)
            return Page.of(
                fetched.url, document, DIRECT, self.clock(), shareable=self.visit.shareable, options=self.options
            )

    async def _fetch(self, url: str) -> Fetched:
        self.delivered = False
        fetched = await self._fetch_github_file(url)
        if fetched:
            return fetched
        fetched = await self._get(url)
        if urls.is_goto(fetched.url):
            raise PageError(PageFailure.BLOCKED, _GOTO_UNRESOLVED)
        if fetched.url != url:
            return await self._fetch_github_file(fetched.url) or fetched
        return fetched

    async def _fetch_github_file(self, url: str) -> Fetched | None:
        file_url = raw_file_url(url)
        if file_url is None:
            return None
        try:
            return await self._get(file_url)
        except PageError as error:
            # The address of a folder can look like a file's. Only its page exists.
            if error.kind is PageFailure.MISSING:
                return None
            raise

    async def _get(self, url: str) -> Fetched:
        return await self.fetcher.get(url, timeout=self.fetch_seconds, visit=self.visit)

    async def _throttle(self, size: int) -> None:
        downloads = self.fetcher.downloads
        downloads.add(self, size)
        if downloads.must_wait(self):
            self.delivered = True
            await downloads.wait_for_room(self)

    async def _parse(self, fetched: Fetched) -> Document:
        self.delivered = True
        while True:
            deadline = self.deadline
            left = deadline - asyncio.get_running_loop().time()
            seconds = min(MAX_FETCH_SECONDS, max(left - _SECONDS_AFTER_PARSE, left / 2, 0.01))
            try:
                return await read_document(fetched.body, fetched.content_type, fetched.url, self.options, seconds)
            except PageError as error:
                has_more_time = self.deadline > deadline + 1 and seconds < MAX_FETCH_SECONDS
                if error.kind is PageFailure.TIMEOUT and has_more_time:
                    continue
                error.try_reader = error.try_reader and self.visit.shareable
                raise


@dataclass
class _Flight:
    read: DirectRead
    task: "asyncio.Task[Page]"
    waiters: int = 0


class DirectReader:
    """Direct reads in single flight: callers who want the same page at the same moment share one read.

    The read belongs to none of them. Each waits for as long as its own time allows, and the last to leave stops it.
    """

    def __init__(self, fetcher: Fetcher, clock: Clock) -> None:
        self._fetcher = fetcher
        self._clock = clock
        self._flights: dict[tuple[str, ReadOptions, bool], _Flight] = {}

    async def read(self, url: str, options: ReadOptions, *, fresh: bool, fetch_seconds: float, deadline: float) -> Page:
        """The page at a cleaned URL. It has `fetch_seconds` to arrive, and until `deadline` to be parsed."""
        key = (url, options, fresh)
        flight = self._flights.get(key)
        if flight is None:
            read = DirectRead(self._fetcher, self._clock, url, options, Visit(fresh=fresh), deadline)
            flight = _Flight(read, asyncio.create_task(read.run()))
            self._flights[key] = flight
        flight.read.deadline = max(flight.read.deadline, deadline)
        flight.waiters += 1
        try:
            return await _wait_for(flight, fetch_seconds, deadline)
        finally:
            flight.waiters -= 1
            if flight.waiters == 0:
                del self._flights[key]
                await cancel([flight.task])


async def _wait_for(flight: _Flight, fetch_seconds: float, deadline: float) -> Page:
    await asyncio.wait([flight.task], timeout=fetch_seconds)
    if not flight.task.done() and not flight.read.delivered:
        raise PageError(PageFailure.TIMEOUT, timed_out(fetch_seconds), try_reader=flight.read.visit.may_try_reader)
    if not flight.task.done():
        await asyncio.wait([flight.task], timeout=deadline - asyncio.get_running_loop().time())
    if not flight.task.done():
        raise PageError(PageFailure.TIMEOUT, "timed out: the page arrived too late to be read")
    return flight.task.result()
