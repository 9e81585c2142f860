"""Where a crawl stands, as its journal's entries add up."""

import posixpath
from collections import deque
from dataclasses import replace
from urllib.parse import urlsplit

from searchport.crawl.frontier import Frontier
from searchport.crawl.journal import Entry, LoadSaved, Outcome, Rebuff, Role, Target, read_entries
from searchport.crawl.plan import MAX_LISTED, MAX_LISTS, CrawlPlan
from searchport.crawl.scope import Scope, page_key
from searchport.crawl.topic import Topic

# So many pages in a row, and the site is taken to have shut the crawl out.
_MAX_REBUFFS = {Rebuff.REFUSAL: 5, Rebuff.SILENCE: 10}
# After this many, the crawl tries other parts of the site, since it may only have met one closed section.
_REBUFFS_BEFORE_TURNING = 3


class CrawlState:
    def __init__(self, plan: CrawlPlan) -> None:
        self.plan = plan
        self.topic = Topic(plan.question)
        self.frontier = Frontier(self.topic)
        # Known once the first address has been followed to its end.
        self.scope: Scope | None = None
        self.entry_count = 0
        # The entries of the pages to report, without their links.
        self.pages: list[Entry] = []
        self.notes: dict[str, None] = {}
        self.pages_tried = 0
        self.listed_by_sitemaps = 0
        self.links_outside = False
        self.links_dropped = False
        # The pages that have been rebuffed since the last that was not, by address.
        self._rebuffs: dict[str, Rebuff] = {}
        # The keys of the addresses at which pages have ended, after their redirects.
        self._ended_at: set[str] = set()
        self._wordings: set[str] = set()
        self._lists: deque[Target] = deque()
        self._lists_seen: set[str] = set()
        self._retries: deque[Target] = deque()
        self._start: Target | None = Target(plan.url, Role.START)
        self._lists_in_flight = 0

    @classmethod
    async def load(cls, plan: CrawlPlan, load_saved: LoadSaved) -> "CrawlState":
        state = cls(plan)
        async for entry in read_entries(load_saved):
            state._mark_taken(entry.target)
            for link in entry.links:
                state.frontier.add(link)
            state.record(entry)
        return state

    @property
    def pages_read(self) -> int:
        return sum(entry.outcome is Outcome.READ for entry in self.pages)

    @property
    def expected_pages(self) -> int:
        return min(self.plan.max_pages, self.pages_tried + len(self.frontier))

    @property
    def has_more(self) -> bool:
        """Whether pages are known, or may be listed, that have not been read."""
        return bool(len(self.frontier) or self._retries or self.links_dropped or self.lists_left)

    @property
    def lists_left(self) -> bool:
        return any(not target.guessed for target in self._lists)

    @property
    def shut_out(self) -> Rebuff | None:
        """The kind of failure that has stopped the crawl, if one has. A page that is in flight may yet disprove it."""
        rebuffs = list(self._rebuffs.values())
        for kind, most in _MAX_REBUFFS.items():
            if rebuffs.count(kind) >= most:
                return kind
        return None

    def is_page(self, url: str) -> bool:
        """Whether the address is known to be a page's, and not only one that a redirect leads through."""
        return self.frontier.knows(url) or page_key(url) in self._ended_at

    def is_list(self, url: str) -> bool:
        return url in self._lists_seen

    def is_repeat(self, wording: str) -> bool:
        return wording in self._wordings

    def can_take(self) -> bool:
        """Whether there is something to fetch now. What is in flight may yet bring more."""
        if self.shut_out:
            return False
        if self._start or self._wants_list():
            return True
        # Pages wait for the lists, which may name better ones.
        return not self._lists_in_flight and (self._wants_page() or bool(self._retries))

    def take(self) -> Target:
        """The next address to fetch, when `can_take` says that there is one."""
        if self._start:
            target = self._start
        elif self._wants_list():
            target = self._lists[0]
        elif self._wants_page() and len(self._rebuffs) >= _REBUFFS_BEFORE_TURNING:
            target = self.frontier.take_from_elsewhere()
        elif self._wants_page():
            target = self.frontier.take()
        else:
            target = self._retries[0]
        self._mark_taken(target)
        return target

    def record(self, entry: Entry) -> None:
        """Adds the result of a target that was taken. Its links are in the frontier already."""
        self.entry_count += 1
        self.notes.update(dict.fromkeys(entry.notes))
        self.links_outside = self.links_outside or entry.links_outside
        self.links_dropped = self.links_dropped or entry.links_dropped
        for url in entry.hops:
            self.frontier.claim(url)
        self._queue_lists(entry.lists)
        if entry.outcome is Outcome.POSTPONED:
            self._queue_retry(entry)
        if entry.target.is_page:
            self._record_page(entry)
            return
        self._lists_in_flight -= 1
        if entry.target.role is Role.SITEMAP:
            self.listed_by_sitemaps += len(entry.links)

    def _wants_list(self) -> bool:
        if not self._lists:
            return False
        if self.plan.list_only:
            return self._sitemaps_may_add()
        return self.pages_tried < self.plan.max_pages and self._sitemaps_may_add()

    def _sitemaps_may_add(self) -> bool:
        """With a question, a later sitemap may hold a likelier page, however many are known."""
        return bool(self.topic.terms) or self.listed_by_sitemaps < MAX_LISTED

    def _wants_page(self) -> bool:
        return len(self.frontier) > 0 and self.pages_tried < self.plan.max_pages

    def _mark_taken(self, target: Target) -> None:
        if not target.is_page:
            self._lists.remove(target)
            self._lists_in_flight += 1
            return
        if target.role is Role.START:
            self._start = None
        elif target.earlier_tries:
            self._retries.remove(target)
        if not target.earlier_tries:
            self.pages_tried += 1
        self.frontier.claim(target.url)

    def _queue_lists(self, targets: list[Target]) -> None:
        for target in targets:
            if target.url in self._lists_seen:
                continue
            if len(self._lists_seen) >= MAX_LISTS:
                self.links_dropped = True
                self.notes["the site has more sitemaps than a crawl reads"] = None
                return
            self._lists_seen.add(target.url)
            self._lists.append(target)
            # A link to it, as in a page's footer, must not fetch it again.
            self.frontier.claim(target.url)

    def _queue_retry(self, entry: Entry) -> None:
        retry = replace(entry.target, url=entry.url, earlier_tries=entry.target.earlier_tries + 1)
        if retry.role is Role.START:
            self._start = retry
        elif retry.is_page:
            self._retries.append(retry)
        else:
            self._lists.append(retry)

    def _record_page(self, entry: Entry) -> None:
        self._ended_at.add(page_key(entry.url))
        self._count_rebuff(entry)
        if entry.target.role is Role.START and entry.outcome is not Outcome.POSTPONED:
            self.scope = Scope.of(self.plan, entry.url, entry.folder)
            if entry.outcome is Outcome.SKIPPED:
                # It was read only for its links, and is not one of the pages that were asked for.
                self.pages_tried -= 1
        if entry.text:
            self._wordings.add(entry.text.wording)
            self.frontier.add_text(entry.text.term_counts.keys())
        if entry.outcome in (Outcome.READ, Outcome.FAILED):
            self.pages.append(replace(entry, links=[], lists=[]))

    def _count_rebuff(self, entry: Entry) -> None:
        if entry.rebuff is None:
            self._rebuffs.clear()
        elif not entry.target.earlier_tries:
            self._rebuffs[entry.target.url] = entry.rebuff
            if len(self._rebuffs) == _REBUFFS_BEFORE_TURNING:
                section = posixpath.commonpath([urlsplit(url).path for url in self._rebuffs])
                self.frontier.avoid(section)
