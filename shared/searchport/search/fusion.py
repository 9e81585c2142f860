"""Joining result lists: duplicates out, and reciprocal rank fusion across providers."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from searchport.providers.results import Result
from searchport.util import urls
from searchport.util.text import CJK

# The usual constant of reciprocal rank fusion: a result scores 1 / (60 + its rank) in each list.
_RANK_OFFSET = 60

# With its pluses and hashes, so that C, C++ and C# differ.
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+[+#]*")
_SITE_SUFFIX = re.compile(r" [-|–—·] (?!.* [-|–—·] ).{1,30}$")
# What usually, but not always, leaves a page the same: AMP, `.html`, and parameters that name the referrer.
_URL_ADORNMENT = re.compile(r"^amp\.|/amp(?=[/?])|\.html?(?=\?)|(?<=[?&])(?:ref|source|from|amp)=[^&#]*&?")
_VERSION_FOLDER = re.compile(r"/(v\d[\d.]*+|\d++\.[\d.x]++)(?=/)")

# Two snippets are the same text when they share this much of the shorter one's words.
_SAME_SNIPPET_SHARE = 0.8
# With fewer words than these, a snippet or a title could be alike by chance.
_MIN_SNIPPET_WORDS = 6
_MIN_TITLE_WORDS = 4
# A title that more results than this share tells nothing, and comparing them all would take quadratic time.
_MAX_NAMESAKES = 5


def identity(result: Result) -> str:
    """Equal for two results that are certainly the same thing."""
    # Several images can come from one page, and a suggestion or a review may have no link.
    link = result.details.get("image_url") or result.url
    if not link or not urls.host(link):
        return f"{result.title}\n{result.date}\n{result.snippet}"
    return urls.canonical(link)


def distinct(results: Iterable[Result]) -> list[Result]:
    """The results in order, with each repeat folded into the first: the same link, or the same title and snippet."""
    kept: list[Result] = []
    positions: dict[Hashable, int] = {}
    for result in results:
        keys = _duplicate_keys(result)
        position = next((positions[key] for key in keys if key in positions), None)
        if position is None:
            position = len(kept)
            kept.append(result)
        else:
            kept[position] = _combined(kept[position], result)
        for key in keys:
            positions.setdefault(key, position)
    return kept


def not_among(results: Iterable[Result], others: Iterable[Result]) -> list[Result]:
    """The results that repeat none of the others, as `distinct` judges it."""
    seen = {key for other in others for key in _duplicate_keys(other)}
    return [result for result in results if seen.isdisjoint(_duplicate_keys(result))]


def fuse(lists: Sequence[Sequence[Result]]) -> list[Result]:
    """Several rankings as one, by reciprocal rank. Ties keep the order of the lists."""
    fusion = _Fusion()
    for number, results in enumerate(lists):
        fusion.add(number, distinct(results))
    return [entry.result for entry in sorted(fusion.entries, key=lambda entry: -entry.score)]


def _duplicate_keys(result: Result) -> list[Hashable]:
    """Two results that share any of these are shown once."""
    keys: list[Hashable] = [identity(result)]
    if result.url and result.snippet and not _is_listing(result):
        # Two versions of a manual read alike, and the caller may need either.
        versions = tuple(_VERSION_FOLDER.findall(result.url))
        keys.append((result.title, result.snippet, versions))
    return keys


def _is_listing(result: Result) -> bool:
    """Whether it is an image, a place or an offer, many of which rightly have the same words."""
    return "image_url" in result.details or "address" in result.details or "price" in result.details


def _combined(first: Result, repeat: Result) -> Result:
    """The first result, with whatever only its repeat knows."""
    repeat_has_real_link = urls.is_redirect(first.url) and not urls.is_redirect(repeat.url)
    link = repeat if repeat_has_real_link else first
    return replace(
        first,
        url=link.url,
        host=link.host,
        snippet=first.snippet or repeat.snippet,
        excerpts=first.excerpts or repeat.excerpts,
        date=first.date or repeat.date,
        details=repeat.details | first.details,
        providers=tuple(dict.fromkeys(first.providers + repeat.providers)),
    )


@dataclass
class _Entry:
    """One page in a fusion, and the numbers of the lists that had it."""

    result: Result
    score: float = 0.0
    lists: set[int] = field(default_factory=set)

    @cached_property
    def title_words(self) -> tuple[str, ...]:
        """Without the site's name, which some providers add."""
        title = _SITE_SUFFIX.sub("", self.result.title)
        return tuple(_WORD.findall(title.casefold())) or (self.result.title,)

    @cached_property
    def snippet_words(self) -> set[str]:
        return set(_WORD.findall(self.result.snippet.casefold()))


class _Fusion:
    """Providers spell one page's link, title and snippet differently, so this also matches results that are alike."""

    def __init__(self) -> None:
        self.entries: list[_Entry] = []
        self._by_key: dict[Hashable, _Entry] = {}
        self._by_title: dict[tuple[str, ...], list[_Entry]] = {}

    def add(self, number: int, results: Sequence[Result]) -> None:
        # Exact matches first: a likeness must not claim an entry whose own link is still to come in this list.
        unmatched = []
        for rank, result in enumerate(results, 1):
            keys = _duplicate_keys(result)
            entry = next((self._by_key[key] for key in keys if key in self._by_key), None)
            if entry:
                entry.result = _combined(entry.result, result)
                self._score(entry, keys, number, rank)
            else:
                unmatched.append((rank, keys, result))
        for rank, keys, result in unmatched:
            self._score(self._entry_like(result, number), keys, number, rank)

    def _entry_like(self, result: Result, number: int) -> _Entry:
        """Another list's entry for the same page, or else a new one."""
        new = _Entry(result)
        namesakes = self._by_title.setdefault(new.title_words, [])
        from_other_lists = (entry for entry in namesakes if number not in entry.lists)
        for entry in islice(from_other_lists, _MAX_NAMESAKES):
            if _same_page(entry, new):
                entry.result = _combined(entry.result, result)
                return entry
        namesakes.append(new)
        self.entries.append(new)
        return new

    def _score(self, entry: _Entry, keys: list[Hashable], number: int, rank: int) -> None:
        for key in keys:
            self._by_key.setdefault(key, entry)
        if number not in entry.lists:
            entry.score += 1 / (_RANK_OFFSET + rank)
            entry.lists.add(number)


def _same_page(one: _Entry, other: _Entry) -> bool:
    """Whether two results with the same title and different links are one page. A title alone never decides."""
    first, second = one.result, other.result
    if _is_listing(first):
        return False
    if urls.video_id(first.url) or urls.video_id(second.url):
        return urls.video_id(first.url) == urls.video_id(second.url)

    same_text = _same_text(one, other)
    if not first.target_host or not second.target_host:
        return same_text
    same_site = urls.site(first.target_host) == urls.site(second.target_host)
    if urls.is_redirect(first.url) or urls.is_redirect(second.url):
        return same_site and (same_text or len(one.title_words) >= _MIN_TITLE_WORDS)
    if _unadorned(first.url) == _unadorned(second.url):
        return True
    # Much the same text on another site is a mirror. On one site, it is two pages made from one template.
    return same_text and not same_site


def _same_text(one: _Entry, other: _Entry) -> bool:
    fewer = min(len(one.snippet_words), len(other.snippet_words))
    shared = len(one.snippet_words & other.snippet_words)
    return fewer >= _MIN_SNIPPET_WORDS and shared >= _SAME_SNIPPET_SHARE * fewer


def _unadorned(url: str) -> str:
    return _URL_ADORNMENT.sub("", urls.canonical(url)).replace("&#", "#")
