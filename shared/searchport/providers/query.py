"""A search as every provider is asked it, and the pieces that several of them spell alike."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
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
_LONG_LISTS = "the domain lists were too long to send whole, so they were applied to the results"


@dataclass(frozen=True)
class Query:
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
    # Bare hosts. They are enforced on the results too, so a provider sends as much of them as it can.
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
    for_evidence: bool = False
    # Where an earlier search left off: `{provider, rank, cursor}`, with the `ProviderPage.cursor` of its last page.
    resume: Mapping[str, Any] | None = None

    @property
    def end(self) -> int:
        return self.start + self.count

    def filters(self) -> list[str]:
        return [name for name in FILTERS if getattr(self, name) is not None]

    def pages(self, size: int) -> range:
        """The provider's pages, from 0, that hold the results wanted. `start % size` results come before them."""
        return range(self.start // size, -(-self.end // size))


def applied_by(fields: Mapping[str, object], **filters: str) -> set[str]:
    """The filters that a request applies, given the field that carries each."""
    return {name for name, field in filters.items() if field in fields}


def shortened(text: str, max_chars: int, max_words: int = 10_000) -> tuple[str, list[str]]:
    """The text within a provider's limits, and a note if that took a cut."""
    short = " ".join(text.split()[:max_words])
    if len(short) > max_chars:
        short = short[: max_chars + 1].rsplit(" ", 1)[0][:max_chars]
    return short, [] if short.split() == text.split() else [f"the query was cut to its first {len(short)} characters"]


def with_sites(query: Query, max_chars: int, max_words: int = 10_000, negation: str = "-") -> tuple[str, list[str]]:
    """The query with `site:` operators for its domains, within a provider's limits, and notes on what did not fit."""
    wanted = " OR ".join(f"site:{domain}" for domain in query.include_domains)
    operators = [f"({wanted})" if len(query.include_domains) > 1 else wanted] if wanted else []
    operators += [f"{negation}site:{domain}" for domain in query.exclude_domains]
    # The words of the query may give up half their room to the operators, and no more.
    chars = max_chars - min(len(query.text), max_chars // 2)
    words = max_words - min(len(query.text.split()), max_words // 2)
    sent = _fitting(operators, chars, words)
    suffix = "".join(f" {operator}" for operator in sent)
    text, notes = shortened(query.text, max_chars - len(suffix), max_words - len(suffix.split()))
    if len(sent) < len(operators):
        notes.append(_LONG_LISTS)
    return text + suffix, notes


def _fitting(operators: Iterable[str], chars: int, words: int) -> list[str]:
    kept = []
    for operator in operators:
        if len(operator) < chars and len(operator.split()) <= words:
            kept.append(operator)
            chars, words = chars - len(operator) - 1, words - len(operator.split())
    return kept


def without_commands(text: str, marks: str = "!") -> str:
    """The text with quotes round each word that an engine would obey, as it does a !bang, and not search for."""
    return re.sub(rf"(?<!\S)[{re.escape(marks)}]\S*", r'"\g<0>"', text)


def domain_lists(query: Query, most_included: int, most_excluded: int) -> tuple[list[str], list[str], list[str]]:
    """The domains to include and to exclude within a provider's limits, and a note if some were held back."""
    # Part of an include list would hide the other domains' results.
    include = query.include_domains if len(query.include_domains) <= most_included else ()
    exclude = query.exclude_domains[:most_excluded]
    whole = (include, exclude) == (query.include_domains, query.exclude_domains)
    return list(include), list(exclude), [] if whole else [_LONG_LISTS]


def one_domain_list(query: Query) -> dict[str, list[str]]:
    """For an API that refuses both lists at once. The one that narrows more is sent."""
    if query.include_domains:
        return {"includeDomains": list(query.include_domains)}
    return {"excludeDomains": list(query.exclude_domains)}


def coarse_window(query: Query) -> tuple[str | None, list[str]]:
    """The window for a provider that knows only day, week, month and year. None for a range of dates."""
    window = query.freshness.window if query.freshness else None
    return ("day", ["freshness was widened from an hour to a day"]) if window == "hour" else (window, [])


def google_dates(freshness: Freshness, now: float) -> str:
    """The date filter as Google's `tbs` spells it."""
    if freshness.window:
        return f"qdr:{freshness.window[0]}"
    first, last = freshness.span(now)
    return f"cdr:1,cd_min:{first:%m/%d/%Y},cd_max:{last:%m/%d/%Y}"
