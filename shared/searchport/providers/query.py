"""A search as every provider is asked it, and the pieces that several of them spell alike."""

import math
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from searchport.util.dates import Freshness
from searchport.util.locales import Language

TYPES = (
    "web",
    "news",
    "images",
    "videos",
    "shopping",
    "places",
    "maps",
    "reviews",
    "lens",
    "scholar",
    "patents",
    "autocomplete",
    "aggregated",
)

# What a provider must either apply or be seen not to. The names are the tool's arguments.
FILTERS = (
    "country",
    "search_lang",
    "ui_lang",
    "location",
    "freshness",
    "safesearch",
    "autocorrect",
    "place_id",
    "cid",
    "fid",
    "ll",
    "sort_by",
    "size",
    "orientation",
    "color",
)


@dataclass(frozen=True)
class Query:
    """One search, with its arguments already checked and reduced to one spelling each."""

    text: str
    type: str = "web"
    # The results wanted, counted from 0. Both are multiples of ten, so that nearby requests share a cached page.
    start: int = 0
    count: int = 10
    country: str | None = None
    search_lang: Language | None = None
    ui_lang: Language | None = None
    location: str | None = None
    freshness: Freshness | None = None
    # Entries made by `urls.domain_filter`. `providers.domains` spells them for each provider.
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()
    safesearch: str | None = None  # off, moderate or strict
    autocorrect: bool | None = None
    place_id: str | None = None
    cid: str | None = None
    fid: str | None = None
    ll: str | None = None
    sort_by: str | None = None  # relevance, newest, highest or lowest
    image_url: str | None = None
    size: str | None = None  # small, medium or large
    orientation: str | None = None  # landscape, portrait or square
    color: str | None = None
    resolve_links: bool = True
    # The results will be read for passages, so a provider that has a mode for long excerpts should use it.
    # Left out of `repr`, from which stored searches get their keys; any field added later must be too.
    for_evidence: bool = field(default=False, repr=False)
    # Where an earlier search left off: `{provider, rank, cursor}`, with the `ProviderPage.cursor` of its last page.
    resume: Mapping[str, Any] | None = None

    @property
    def end(self) -> int:
        return self.start + self.count

    def filters(self) -> list[str]:
        """The names of the filters that it sets."""
        return [name for name in FILTERS if getattr(self, name) is not None]

    def pages(self, size: int) -> range:
        """The provider's pages, from 0, that hold the results wanted. `start % size` results come before them."""
        return range(self.start // size, math.ceil(self.end / size))


def applied_by(fields: Mapping[str, object], **filters: str) -> set[str]:
    """The filters that a request applies, given the field that carries each."""
    return {name for name, carrier in filters.items() if carrier in fields}


def shortened(text: str, max_chars: int, max_words: int = sys.maxsize) -> tuple[str, list[str]]:
    """The text within a provider's limits, and a note if that took a cut."""
    words = text.split()
    short = " ".join(words[:max_words])
    if len(short) > max_chars:
        # One character more shows whether the last word ends at the limit. Text with no spaces is cut anywhere.
        whole_words = short[: max_chars + 1].rsplit(" ", 1)[0]
        short = whole_words[:max_chars]
    if short.split() == words:
        return short, []
    return short, [f"the query was cut to its first {len(short)} characters"]


def without_commands(text: str, marks: str = "!") -> str:
    """The text with quotes round each word that an engine would obey, as it does a !bang, and not search for."""
    return re.sub(rf"(?<!\S)[{re.escape(marks)}]\S*", r'"\g<0>"', text)


def coarse_window(query: Query) -> tuple[str | None, list[str]]:
    """The window for a provider that knows only day, week, month and year, with its notes. None for a range."""
    if not query.freshness:
        return None, []
    if query.freshness.window == "hour":
        return "day", ["freshness was widened from an hour to a day"]
    return query.freshness.window, []


def wants_safe_search(query: Query) -> bool | None:
    """`safesearch` for a provider that has only on and off. None when the caller did not say."""
    if query.safesearch is None:
        return None
    return query.safesearch != "off"


def google_dates(freshness: Freshness, now: float) -> str:
    """The date filter as Google's `tbs` spells it."""
    if freshness.window:
        return f"qdr:{freshness.window[0]}"
    first, last = freshness.span(now)
    return f"cdr:1,cd_min:{first:%m/%d/%Y},cd_max:{last:%m/%d/%Y}"
