"""Joining result lists: duplicates out, and reciprocal rank across providers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from searchport.providers.results import Result
from searchport.util import urls
from searchport.util.text import CJK

_RANK_OFFSET = 60
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+[+#]*")
_SITE_SUFFIX = re.compile(r" [-|–—·] (?!.* [-|–—·] ).{1,30}$")
_ADORNMENT = re.compile(r"^amp\.|/amp(?=[/?])|\.html?(?=\?)|(?<=[?&])(?:ref|source|from|amp)=[^&#]*&?")
_SAME_SNIPPET = 0.8
_TELLING_SNIPPET = 6
_TELLING_TITLE = 4
# A title that more results than this share tells nothing.
_NAMESAKES = 5


def identity(result: Result) -> str:
    """Equal for two results that are certainly the same thing."""
    # Several images can come from one page, and a suggestion or a review may have no link.
    link = result.details.get("image_url") or result.url
    if not link or not urls.host(link):
        return f"{result.title}\n{result.date}\n{result.snippet}"
    return urls.canonical(link)


@dataclass
class _Entry:
    result: Result
    score: float = 0.0
    lists: set[int] = field(default_factory=set)

    @cached_property
    def title(self) -> tuple[str, ...]:
        """The title's words, without the site's name that some providers add."""
        words = tuple(_WORD.findall(_SITE_SUFFIX.sub("", self.result.title).casefold()))
        return words or (self.result.title,)

    @cached_property
    def snippet(self) -> set[str]:
        return set(_WORD.findall(self.result.snippet.casefold()))

    def absorb(self, other: Result) -> None:
        mine = self.result
        link = other if urls.is_redirect(mine.url) and not urls.is_redirect(other.url) else mine
        self.result = replace(
            mine,
            url=link.url,
            host=link.host,
            snippet=mine.snippet or other.snippet,
            date=mine.date or other.date,
            details=other.details | mine.details,
            providers=tuple(dict.fromkeys(mine.providers + other.providers)),
        )


def _same_page(one: _Entry, other: _Entry) -> bool:
    """Whether two results with the same title and different links are one page. A title alone never decides."""
    first, second = one.result, other.result
    if "image_url" in first.details or "address" in first.details or "price" in first.details:
        return False
    if urls.video_id(first.url) or urls.video_id(second.url):
        return urls.video_id(first.url) == urls.video_id(second.url)
    fewer = min(len(one.snippet), len(other.snippet))
    same_text = fewer >= _TELLING_SNIPPET and len(one.snippet & other.snippet) >= _SAME_SNIPPET * fewer
    hosts = {urls.site(each.target_host) for each in (first, second)}
    if urls.is_redirect(first.url) or urls.is_redirect(second.url):
        one_site = len(hosts) == 1 and "" not in hosts
        return same_text if "" in hosts else one_site and (same_text or len(one.title) >= _TELLING_TITLE)
    # On one site, the same title and text under two paths are two versions of a manual.
    return _unadorned(first.url) == _unadorned(second.url) or (same_text and len(hosts) == 2)


def _unadorned(url: str) -> str:
    """A canonical URL without what usually, but not always, leaves the page the same."""
    return _ADORNMENT.sub("", urls.canonical(url)).replace("&#", "#")


def distinct(results: Iterable[Result]) -> list[Result]:
    """One provider's results, each once. It has told its own pages apart, so only the link counts here."""
    entries: dict[str, _Entry] = {}
    for result in results:
        entry = entries.setdefault(identity(result), _Entry(result))
        if entry.result is not result:
            entry.absorb(result)
    return [entry.result for entry in entries.values()]


def fuse(lists: Sequence[Sequence[Result]]) -> list[Result]:
    """Several rankings as one, by reciprocal rank. Ties keep the order of the lists."""
    entries: list[_Entry] = []
    by_link: dict[str, _Entry] = {}
    by_title: dict[tuple[str, ...], list[_Entry]] = {}
    # Links first: a title must not claim an entry whose own link is still to come in the same list.
    for number, results in enumerate(lists):
        ranked = [(rank, identity(result), _Entry(result)) for rank, result in enumerate(distinct(results), 1)]
        for rank, link, new in sorted(ranked, key=lambda each: each[1] not in by_link):
            namesakes = islice((each for each in by_title.get(new.title, ()) if number not in each.lists), _NAMESAKES)
            entry = by_link.get(link) or next((each for each in namesakes if _same_page(each, new)), new)
            if entry is new:
                entries.append(new)
                by_title.setdefault(new.title, []).append(new)
            else:
                entry.absorb(new.result)
            by_link[link] = entry
            entry.score += 0 if number in entry.lists else 1 / (_RANK_OFFSET + rank)
            entry.lists.add(number)
    return [entry.result for entry in sorted(entries, key=lambda entry: -entry.score)]
