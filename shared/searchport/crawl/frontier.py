"""The pages that a crawl knows of, and which to read next."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from searchport.crawl.journal import Link, Role, Target
from searchport.crawl.scope import page_key
from searchport.crawl.topic import Topic

# Past the first number, only a page whose link shares a term with the question is remembered.
MAX_KNOWN = 10_000
_MAX_KNOWN_WITH_TERMS = 20_000
_MAX_MENTIONS = 12
# A term beside a link counts for this much of one in its label.
_NEARBY_WEIGHT = 0.5
# And one that only another link to the same page has, for this much.
_ELSEWHERE_WEIGHT = 0.3
# A term in the page's own address says that the page is about it, and adds this much again.
_ADDRESS_WEIGHT = 0.5
# What these are worth next to the start, beside 1 for a link that has every term: any page, a folder's own page, and
# a table of contents. While no link looks likely, they lead the crawl to the pages that have the most links.
_PAGE_WORTH = 0.08
_FOLDER_WORTH = 0.15
_CONTENTS_WORTH = 0.5
_FOLDER = re.compile(r"/(?:index\.\w+)?$")
_CONTENTS = re.compile(r"(?:\w+ ){0,3}(?:contents|toc|site ?map|index)|all (?:pages|topics|articles)", re.IGNORECASE)
# The terms' weights are worked out again once the number of pages known, or read, has grown by this factor.
_REWEIGH_GROWTH = 1.1

_Mention = tuple[tuple[str, ...], tuple[str, ...]]
_Priority = tuple[int, float, int, int]


@dataclass(slots=True)
class Candidate:
    url: str
    depth: int
    label: str
    # Its place in the order of discovery.
    order: int
    address_terms: tuple[str, ...]
    # The `terms` and `nearby_terms` of the links to it.
    mentions: list[_Mention] = field(default_factory=list)

    @property
    def terms(self) -> set[str]:
        return {term for own, nearby in self.mentions for term in own + nearby}


class Frontier:
    """Breadth first, or best first when links hold a question's terms. Rare terms count for more."""

    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self._texts_read = 0
        self._texts_with_term: Counter[str] = Counter()
        self._known: dict[str, Candidate] = {}
        self._taken: set[str] = set()
        self._waiting = 0
        self._pages_with_term: Counter[str] = Counter()
        self._weights: dict[str, float] = {}
        self._counts_when_weighed = (0, 0)
        self._avoided_folders: set[str] = set()
        # A page is pushed again when its priority rises. Its older entries are passed over once it is taken.
        self._heap: list[tuple[_Priority, str]] = []

    def __len__(self) -> int:
        """How many known pages are still to be read."""
        return self._waiting

    def knows(self, url: str) -> bool:
        """Whether a link or a list has named the page."""
        return page_key(url) in self._known

    def has_room_for(self, link: Link) -> bool:
        limit = _MAX_KNOWN_WITH_TERMS if link.terms else MAX_KNOWN
        return len(self._known) < limit or self.knows(link.url)

    def add(self, link: Link) -> bool:
        """Takes note of a link, and says whether it told anything new."""
        key = page_key(link.url)
        if key in self._taken and not (link.terms or link.nearby_terms):
            return False
        candidate = self._known.get(key)
        changed = candidate is None
        if candidate is None:
            address_terms = self._topic.terms_in_link(link.url, "")
            candidate = Candidate(link.url, link.depth, link.label, len(self._known), address_terms)
            self._known[key] = candidate
            if key not in self._taken:
                self._waiting += 1
        if link.depth < candidate.depth:
            candidate.depth = link.depth
            changed = True
        if link.label and not candidate.label:
            candidate.label = link.label
            changed = True
        if self._add_mention(candidate, link):
            changed = True
        if changed and key not in self._taken:
            heapq.heappush(self._heap, (self._priority(candidate), key))
        return changed

    def add_text(self, terms: Iterable[str]) -> None:
        """Takes note of the question's terms that a page's text has. One that most pages have says little."""
        self._texts_read += 1
        self._texts_with_term.update(terms)

    def claim(self, url: str) -> bool:
        """Marks a page as taken. False if it was already, under any spelling."""
        key = page_key(url)
        if key in self._taken:
            return False
        self._taken.add(key)
        if key in self._known:
            self._waiting -= 1
        return True

    def take(self) -> Target:
        """The best of the pages that are still to be read. There must be one."""
        known, read = self._counts_when_weighed
        if len(self._known) > known * _REWEIGH_GROWTH or self._texts_read > read * _REWEIGH_GROWTH:
            self._reweigh()
        while True:
            _, key = heapq.heappop(self._heap)
            candidate = self._known[key]
            if self.claim(candidate.url):
                return Target(candidate.url, Role.PAGE, candidate.depth)

    def avoid(self, folder: str) -> None:
        """Puts the pages under a path after all others."""
        self._avoided_folders.add(folder.rstrip("/") + "/")
        self._reweigh()

    def take_from_elsewhere(self) -> Target:
        """As `take`, but the page that was found last, since the links of one section stand together."""
        waiting = (candidate for key, candidate in self._known.items() if key not in self._taken)
        candidate = min(waiting, key=lambda each: (self._times_avoided(each), -each.order))
        self.claim(candidate.url)
        return Target(candidate.url, Role.PAGE, candidate.depth)

    def unread(self) -> list[Candidate]:
        """The pages that are still to be read, best first."""
        self._reweigh()
        return [self._known[key] for _, key in sorted(self._heap)]

    def likelihood(self, url: str, title_terms: tuple[str, ...] = ()) -> float:
        """How well the links to a page, and its title if it has been read, match the question: from 0 to 1."""
        mentions: list[_Mention] = [(title_terms, ())]
        candidate = self._known.get(page_key(url))
        if candidate:
            mentions += candidate.mentions
        return self._match(mentions)

    def _add_mention(self, candidate: Candidate, link: Link) -> bool:
        own = set(link.terms)
        every = own.union(link.nearby_terms)
        if not every:
            return False
        for terms, nearby in candidate.mentions:
            if own.issubset(terms) and every.issubset(terms + nearby):
                return False
        new_terms = every - candidate.terms
        if len(candidate.mentions) >= _MAX_MENTIONS and not new_terms:
            return False
        self._pages_with_term.update(new_terms)
        candidate.mentions.append((link.terms, link.nearby_terms))
        return True

    def _reweigh(self) -> None:
        rarity = {term: self._rarity(term) for term in self._topic.terms}
        total = sum(rarity.values()) or 1.0
        self._weights = {term: value / total for term, value in rarity.items()}
        self._counts_when_weighed = (len(self._known), self._texts_read)
        self._heap = [(self._priority(each), key) for key, each in self._known.items() if key not in self._taken]
        heapq.heapify(self._heap)

    def _rarity(self, term: str) -> float:
        in_links = math.log(1 + len(self._known) / (1 + self._pages_with_term[term]))
        in_texts = math.log(1 + (1 + self._texts_read) / (1 + self._texts_with_term[term]))
        return in_links * in_texts

    def _priority(self, candidate: Candidate) -> _Priority:
        """The least comes first."""
        score = 0.0
        if self._topic.terms:
            score += self._match(candidate.mentions)
            score += _ADDRESS_WEIGHT * self._weigh(candidate.address_terms)
            score += _worth_as_index(candidate) / max(1, candidate.depth) ** 2
        return self._times_avoided(candidate), -score, candidate.depth, candidate.order

    def _times_avoided(self, candidate: Candidate) -> int:
        if not self._avoided_folders:
            return 0
        path = urlsplit(candidate.url).path + "/"
        return sum(path.startswith(folder) for folder in self._avoided_folders)

    def _match(self, mentions: list[_Mention]) -> float:
        """The share of the question that the best one link covers, with some credit for what the others add."""
        if not mentions:
            return 0.0
        best = 0.0
        anywhere: set[str] = set()
        for own, nearby in mentions:
            best = max(best, self._weigh(own) + _NEARBY_WEIGHT * self._weigh(nearby))
            anywhere.update(own, nearby)
        return best + _ELSEWHERE_WEIGHT * (self._weigh(tuple(sorted(anywhere))) - best)

    def _weigh(self, terms: tuple[str, ...]) -> float:
        return sum(self._weights.get(term, 0.0) for term in terms)


def _worth_as_index(candidate: Candidate) -> float:
    if _CONTENTS.fullmatch(candidate.label):
        return _CONTENTS_WORTH
    if _FOLDER.search(candidate.url):
        return _FOLDER_WORTH
    return _PAGE_WORTH
