"""Trying one address, and writing down what came of it."""

import asyncio
import re
from dataclasses import replace

from searchport.crawl.discovery import Found, LinkFinder
from searchport.crawl.guest import FETCH_SECONDS, Guest
from searchport.crawl.hosts import NotNow
from searchport.crawl.journal import Entry, Outcome, Rebuff, Role, Target
from searchport.crawl.scope import Scope, page_key, start_folder
from searchport.crawl.site_lists import MAX_LLMS_BYTES, MAX_SITEMAP_BYTES, parse_llms_txt, parse_sitemap
from searchport.crawl.state import CrawlState
from searchport.crawl.texts import PageTexts
from searchport.errors import PageError, PageFailure, SearchportError
from searchport.jobs.step import Step
from searchport.pages.cache import DEFAULT_OPTIONS, Page
from searchport.pages.direct import DirectRead
from searchport.pages.failures import contained
from searchport.pages.fetch.client import Fetcher
from searchport.pages.fetch.statuses import StatusError
from searchport.pages.fetch.visit import Visit
from searchport.util import urls

MAX_TRIES = 3
# Left to the step after its last page, for saving that page and giving back its leases.
_SECONDS_TO_SAVE = 3.0
_LIST_NAME = re.compile(r"site.?map|llms|\.(?:xml|txt|gz)\b", re.IGNORECASE)
_NO_PAGE_THERE = (PageFailure.MISSING, PageFailure.UNREADABLE, PageFailure.TOO_LARGE)
_NOT_STORED = "some pages could not be stored (the store failed, or the daily cap has no room for large ones)"


class _AlreadyTaken(SearchportError):
    """A redirect leads to an address that the crawl has read, or is reading."""


class Attempt:
    """One try of one target, through its redirects."""

    def __init__(
        self, target: Target, state: CrawlState, step: Step, guest: Guest, fetcher: Fetcher, texts: PageTexts
    ) -> None:
        self._target = target
        self._state = state
        self._step = step
        self._guest = guest
        self._fetcher = fetcher
        self._texts = texts
        self._visit = Visit(gate=self._admit)
        if state.scope:
            self._visit.referrer = state.scope.host
        # The addresses that have been requested, and the one that is being asked for now.
        self._hops: list[str] = []
        self._url = target.url
        self._page_links: tuple[str, ...] = ()
        # Set once the first request has had its turn, or none is needed.
        self.under_way = asyncio.Event()

    async def run(self) -> Entry:
        """The entry, with every link that is in scope. Raises `NotNow` if nothing could be sent yet."""
        try:
            with contained():
                if self._target.is_page:
                    return await self._read_page()
                return await self._read_list()
        except _AlreadyTaken:
            return self._entry(Outcome.SKIPPED)
        except NotNow:
            if not self._hops:
                raise
            return self._postponed("the site's pace left no time to follow its redirects")
        except PageError as error:
            return await self._failed(error)
        finally:
            self.under_way.set()

    async def _admit(self, url: str) -> None:
        """The visit's gate: called before each request."""
        if self._hops:
            self._check_redirect(url)
        self._url = url
        await self._guest.ask_leave(url, redirected=bool(self._hops))
        self._hops.append(url)
        self.under_way.set()

    def _check_redirect(self, url: str) -> None:
        # A second request is allowed, since the first may only have set a cookie.
        if self._hops.count(url) > 1:
            raise PageError(PageFailure.UNREACHABLE, "redirect loop")
        scope = self._state.scope
        if scope is None:
            return
        if self._target.is_page:
            self._check_page_redirect(url, scope)
        else:
            self._check_list_redirect(url, scope)

    def _check_page_redirect(self, url: str, scope: Scope) -> None:
        if not scope.covers(url):
            raise PageError(PageFailure.REFUSED, "it redirects out of the crawl's scope")
        if self._is_own_spelling(url) or self._state.frontier.claim(url):
            return
        # Some sites send every visit through one address that checks a cookie, and then sends it back.
        may_be_cookie_check = self._visit.has_cookies and not self._state.is_page(url)
        if not may_be_cookie_check:
            raise _AlreadyTaken

    def _check_list_redirect(self, url: str, scope: Scope) -> None:
        if urls.host(url) not in (scope.host, urls.host(self._target.url)):
            raise PageError(PageFailure.REFUSED, "it redirects to another host")
        if self._is_own_spelling(url):
            return
        # Many sites redirect every unknown address to their front page, or to a page that says "not found".
        if (self._target.guessed or self._state.is_page(url)) and not _LIST_NAME.search(url):
            raise PageError(PageFailure.MISSING, "it redirects to a web page")
        if self._state.is_list(url):
            raise _AlreadyTaken

    def _is_own_spelling(self, url: str) -> bool:
        return page_key(url) in map(page_key, self._hops)

    async def _read_page(self) -> Entry:
        page = await self._recent_copy()
        is_stored = page is not None
        if page is None:
            page = await self._fetch_page()
        self._page_links = page.document.links

        finder = await self._link_finder()
        found = await finder.in_page(page.document, self._target.depth + 1)
        entry = self._entry(Outcome.READ, found)
        if self._target.role is Role.START:
            entry = replace(entry, lists=finder.first_lists(self._url))
            if _is_a_list(entry) or not self._scope().covers(page.url):
                return replace(entry, outcome=Outcome.SKIPPED)

        text = self._texts.describe(self._target.url, page, self._state.topic)
        entry = replace(entry, title=page.document.title, text=text)
        if not is_stored and not await self._texts.keep(self._step.call, self._target.url, page):
            entry.notes.append(_NOT_STORED)
        if page.document.thin:
            entry.notes.append("some pages have almost no text, and may need JavaScript, which a crawl does not run")
        return entry

    async def _recent_copy(self) -> Page | None:
        page = await self._texts.recent(self._target.url)
        if page:
            robots = await self._guest.robots(page.url)
            robots.require_allowed(page.url)
            self.under_way.set()
        return page

    async def _fetch_page(self) -> Page:
        deadline = self._step.call.deadline - _SECONDS_TO_SAVE
        url = self._target.url
        read = DirectRead(self._fetcher, self._step.clock, url, DEFAULT_OPTIONS, self._visit, deadline, FETCH_SECONDS)
        try:
            async with asyncio.timeout_at(deadline):
                page = await read.run()
        except TimeoutError:
            raise PageError(PageFailure.TIMEOUT, "timed out") from None
        self._guest.answered(page.url)
        return page

    async def _read_list(self) -> Entry:
        is_sitemap = self._target.role is Role.SITEMAP
        max_bytes = MAX_LLMS_BYTES
        parse = parse_llms_txt
        if is_sitemap:
            max_bytes = MAX_SITEMAP_BYTES
            parse = parse_sitemap
        fetched = await self._fetcher.get_bytes(
            self._target.url, max_bytes=max_bytes, timeout=FETCH_SECONDS, truncate=True, visit=self._visit
        )
        site_list = await asyncio.to_thread(parse, fetched)

        finder = await self._link_finder()
        entry = self._entry(Outcome.READ, await finder.in_site_list(site_list.pages, self._target.role))
        entry = replace(entry, lists=finder.in_index(site_list.sitemaps, fetched.url))
        if site_list.truncated:
            entry.notes.append(f"the site's {self._target.role} was too large, and only its start was read")
            entry = replace(entry, links_dropped=True)
        return entry

    async def _failed(self, error: PageError) -> Entry:
        if self._guest.back_off_if_throttled(self._url, error):
            return replace(self._postponed(str(error)), rebuff=Rebuff.REFUSAL)
        entry = replace(self._failure(str(error)), rebuff=_rebuff(error))
        if self._target.role is Role.START and error.kind in _NO_PAGE_THERE:
            # A folder may have no page of its own, or one that needs JavaScript, and still have a sitemap.
            finder = await self._link_finder()
            entry = replace(entry, lists=finder.first_lists(self._url))
            if _is_a_list(entry) and error.kind is not PageFailure.MISSING:
                entry = replace(entry, outcome=Outcome.SKIPPED)
        return entry

    def _postponed(self, cause: str) -> Entry:
        if self._target.earlier_tries + 1 >= MAX_TRIES:
            return self._failure(cause)
        return replace(self._entry(Outcome.POSTPONED), error=cause)

    def _failure(self, cause: str) -> Entry:
        entry = replace(self._entry(Outcome.FAILED), error=cause)
        if not self._target.is_page and not self._target.guessed:
            entry.notes.append(f"a sitemap could not be read: {cause}")
        return entry

    def _entry(self, outcome: Outcome, found: Found | None = None) -> Entry:
        found = found or Found()
        entry = Entry(
            self._target,
            outcome,
            self._url,
            hops=tuple(self._hops),
            links=found.links,
            links_outside=found.outside,
            links_dropped=found.dropped,
        )
        if self._target.role is Role.START:
            entry = replace(entry, folder=self._scope().folder)
        if found.disallowed:
            entry.notes.append("pages that the site's robots.txt forbids were left out")
        return entry

    def _scope(self) -> Scope:
        """The crawl's scope. It is the start's own attempt that settles it."""
        if self._state.scope:
            return self._state.scope
        plan = self._state.plan
        return Scope.of(plan, self._url, start_folder(plan.url, self._url, self._page_links))

    async def _link_finder(self) -> LinkFinder:
        scope = self._scope()
        return LinkFinder(scope, await self._guest.robots(scope.origin), self._state.topic)


def _is_a_list(start: Entry) -> bool:
    """Whether the crawl starts at a sitemap or llms.txt, which is then no page of the result."""
    return any(each.url == start.url for each in start.lists)


def _rebuff(error: PageError) -> Rebuff | None:
    if error.kind is PageFailure.BLOCKED:
        return Rebuff.REFUSAL
    if error.kind in (PageFailure.TIMEOUT, PageFailure.UNREACHABLE) and not isinstance(error, StatusError):
        return Rebuff.SILENCE
    return None
