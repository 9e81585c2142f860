"""What providers answer with, in one shape whoever served it."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from searchport.errors import Failure, ProviderError
from searchport.providers.exchange import Exchange, given
from searchport.util import urls
from searchport.util.dates import iso_date
from searchport.util.text import clip, from_html, from_markdown, one_line

SNIPPET_CHARS = 300
_TITLE_CHARS = 200
_DETAIL_CHARS = 500
_DETAIL_ITEMS = 20
_FIELD_CHARS = 2500
# No API gives more in one reply, and each row costs time to read.
_MOST_ROWS = 200
_CODE = re.compile(r"(`[^`]+`)")
_GAP = re.compile(r"\[\.\.\.\]|^\.\.\.$", re.MULTILINE)
# Extracts run a page's lines together, which leaves a heading's mark after a full stop.
_INLINE_HEADING = re.compile(r"(?<=[.!?] )# ")
_ITALIC = re.compile(r"(?<![\w*])\*(?=[^\s*])([^*\n]{1,500})(?<=\S)\*(?![\w*])")

Row = dict[str, Any]


@dataclass(frozen=True)
class Result:
    title: str
    url: str
    snippet: str = ""
    date: str = ""
    # Where a redirect leads, if the provider hints at it.
    host: str = ""
    # What the type of search is for, such as a price or an address. Always shown.
    details: dict[str, Any] = field(default_factory=dict)
    # Shown only at full verbosity.
    extras: dict[str, Any] = field(default_factory=dict)
    providers: tuple[str, ...] = ()
    # Its place in the search, from 0.
    rank: int = 0
    # Longer passages of the page, in Markdown, where the provider sends more than `snippet` holds.
    excerpts: tuple[str, ...] = ()

    @property
    def target_host(self) -> str:
        """The host that the link ends at, or "" when that is not known."""
        return self.host if urls.is_redirect(self.url) else urls.host(self.url)


def result(
    title: Any,
    url: Any,
    snippet: Any = None,
    *,
    date: Any = None,
    now: float = 0.0,
    host: str = "",
    details: Mapping[str, Any] | None = None,
    extras: Mapping[str, Any] | None = None,
    snippet_chars: int = SNIPPET_CHARS,
    needs_url: bool = True,
) -> Result | None:
    """A result from a provider's fields, any of which may be missing or of the wrong type.

    None for a row with no usable link. Markup must already be gone: text is kept as it is.
    """
    link = urls.tidy(url) if isinstance(url, str) else ""
    if not (link or (line(title) and not needs_url)):
        return None
    return Result(
        title=line(title, _TITLE_CHARS) or urls.host(link),
        url=link,
        snippet=line(snippet, snippet_chars),
        date=iso_date(line(date, 60), now) if date else "",
        host=host if urls.is_redirect(link) else "",
        details=_fields(details),
        extras=_fields(extras),
    )


def _fields(fields: Mapping[str, Any] | None) -> Row:
    """Cleaned fields, less a link that is not one and any field so large that one result could fill a reply."""
    kept = cleaned(fields).items() if fields else ()
    return {
        name: value
        for name, value in kept
        if (urls.tidy(str(value)) if name.endswith("_url") else len(str(value)) <= _FIELD_CHARS)
    }


def line(value: Any, limit: int = _DETAIL_CHARS) -> str:
    """A provider's text as one safe line; "" for anything that is not text or a number."""
    return clip(one_line(str(value)[: limit * 8]), limit) if type(value) in (str, int, float) else ""


def extract(value: Any) -> str:
    """Passages of a page's Markdown as plain text, enough for a snippet."""
    text = value[: SNIPPET_CHARS * 10] if isinstance(value, str) else ""
    # Markdown may hold HTML, except in code, where a tag is what the page is about.
    text = "".join(part if index % 2 else from_html(part) for index, part in enumerate(_CODE.split(text)))
    return _ITALIC.sub(r"\1", _INLINE_HEADING.sub("", from_markdown(_GAP.sub("…", text))))


def pick(row: Any, **fields: str) -> Row:
    """A row's fields under our names."""
    source = row if isinstance(row, dict) else {}
    return {ours: source.get(theirs) for ours, theirs in fields.items()}


def cleaned(value: Any, depth: int = 3) -> Any:
    """A provider's nested fields, bounded, with all text made safe and what is empty left out."""
    if isinstance(value, str):
        return urls.tidy(value) if value.startswith(("http://", "https://")) and " " not in value else line(value)
    if isinstance(value, dict) and depth:
        fields = islice(((name, each) for name, each in value.items() if each is not None), _DETAIL_ITEMS)
        return given({line(name, 80): cleaned(each, depth - 1) for name, each in fields})
    if isinstance(value, list | tuple) and depth:
        return [kept for each in value[:_DETAIL_ITEMS] if (kept := cleaned(each, depth - 1))]
    if isinstance(value, int | float):
        return value if abs(value) < 1e30 and math.isfinite(value) else None
    return None


def listed(value: Any) -> list[Any]:
    """An optional list, whose shape is no reason to lose the results beside it."""
    return value if isinstance(value, list) else []


def rows(value: Any) -> list[Row]:
    """The objects in a reply's main list. Anything else in its place is an unreadable reply, not an empty one."""
    objects = [row for row in listed(value)[:_MOST_ROWS] if isinstance(row, dict)]
    if not objects and value != []:
        raise TypeError("expected a list of objects")
    return objects


@dataclass(frozen=True)
class ProviderPage:
    """One page of a provider's answer."""

    results: list[Result]
    # Whatever stands beside the results: answer_box, knowledge_graph, people_also_ask, related_searches and so on.
    blocks: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    # For a provider that pages by cursor: the request for the next page.
    more: "Exchange[ProviderPage] | None" = None
    # The same as JSON, where pages are paid for: it comes back in `Query.resume`, to save asking for them again.
    cursor: Mapping[str, Any] | None = None

    @classmethod
    def of(
        cls,
        results: Iterable[Result | None],
        blocks: Mapping[str, Any] | None = None,
        notes: Iterable[str] = (),
        more: "Exchange[ProviderPage] | None" = None,
    ) -> "ProviderPage":
        """Drops ads and unusable rows. When no row is usable, the reply's shape has changed."""
        read = list(results)
        if read and not any(read):
            raise ValueError("no row has a link")
        kept = [each for each in read if each and not urls.is_ad(each.url)]
        return cls(kept, cleaned(blocks or {}, depth=4), tuple(notes), more)


@dataclass(frozen=True)
class Plan:
    """How one provider would serve a query."""

    # Sent in parallel; their results are joined in this order. Empty when the provider cannot reach `query.start`.
    exchanges: list[Exchange[ProviderPage]]
    # The names from `query.FILTERS` that these requests apply if they are given. The rest each get a note.
    applied: set[str] = field(default_factory=set)
    # How many leading results come before `query.start`.
    skip: int = 0
    # Anything else that differs from what was asked. The provider's name is put before each.
    notes: list[str] = field(default_factory=list)
    # How many results each exchange asks for, where they are numbered pages.
    size: int = 0


@dataclass(frozen=True)
class Article:
    """A page as a paid reader saw it."""

    url: str
    title: str
    markdown: str
    # What the site answered the reader with, where the reader says.
    status: int = 200
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, url: str, title: Any, markdown: Any, status: int = 200, notes: Iterable[str] = ()) -> "Article":
        """An article from a reader's fields. Only a page that the site answered with an error may have no text."""
        if not isinstance(markdown, str | None):
            raise TypeError("expected text")
        if status < 400 and not (markdown or "").strip():
            raise ProviderError(Failure.REFUSED, "it found no text on the page")
        return cls(url, line(title, _TITLE_CHARS), markdown or "", status, tuple(notes))
