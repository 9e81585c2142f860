"""Asking leave before each request: of robots.txt, and of the host's pace."""

import asyncio
from http import HTTPStatus

from searchport.crawl.hosts import Hosts
from searchport.crawl.robots import Robots, fetch_robots
from searchport.errors import PageError
from searchport.jobs.step import Step
from searchport.pages.fetch.client import Fetcher
from searchport.pages.fetch.statuses import StatusError
from searchport.pages.fetch.visit import Hop, Visit
from searchport.store.codec import load
from searchport.util import urls
from searchport.util.clock import MINUTE

FETCH_SECONDS = 15.0
# A longer wait for a turn is spent between steps, where nothing is billed.
MAX_WAIT_SECONDS = 5.0
# Halfway through a chain of redirects, leaving would mean asking for its first address again.
MAX_WAIT_IN_REDIRECT_SECONDS = MINUTE


class Guest:
    """The manners of one step. Nothing turns them off."""

    def __init__(self, step: Step, fetcher: Fetcher, hosts: Hosts) -> None:
        self._step = step
        self._fetcher = fetcher
        self._hosts = hosts
        self._robots: dict[str, Robots] = {}
        self._lock = asyncio.Lock()

    async def ask_leave(self, url: str, *, redirected: bool) -> None:
        """Returns when the URL may be requested. Raises `PageError` if it never may, and `NotNow` if not yet."""
        robots = await self.robots(url)
        robots.require_allowed(url)
        await self._take_turn(url, redirected=redirected)

    async def robots(self, url: str) -> Robots:
        """The rules of the URL's origin."""
        hop = Hop.of(url)
        if hop.origin not in self._robots:
            async with self._lock:
                robots = await self._load_robots(hop.origin)
            self._hosts[hop.host].keep_apart(robots.crawl_delay)
            self._robots[hop.origin] = robots
        return self._robots[hop.origin]

    def answered(self, url: str) -> None:
        self._hosts[urls.host(url)].answered()

    def back_off_if_throttled(self, url: str, error: PageError) -> bool:
        """Slows down if the error is a 429 or a 503, and says whether it was."""
        if not isinstance(error, StatusError):
            return False
        if error.status not in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
            return False
        self._hosts[urls.host(url)].back_off(error.seconds_to_wait(self._step.clock()))
        return True

    async def _load_robots(self, origin: str) -> Robots:
        name = f"robots {origin}"
        saved = await self._step.saved([name])
        if name in saved:
            return load(Robots, saved[name])
        robots = await self._fetch_robots(origin)
        await self._step.save(name, robots)
        return robots

    async def _fetch_robots(self, origin: str) -> Robots:
        hops: list[str] = []

        async def pace(url: str) -> None:
            await self._take_turn(url, redirected=bool(hops))
            hops.append(url)

        return await fetch_robots(self._fetcher, origin, Visit(gate=pace), FETCH_SECONDS)

    async def _take_turn(self, url: str, *, redirected: bool) -> None:
        at_most = MAX_WAIT_SECONDS
        if redirected:
            at_most = min(MAX_WAIT_IN_REDIRECT_SECONDS, self._step.call.remaining() / 2)
        await self._hosts[urls.host(url)].take_turn(at_most)
