"""What providers answer with, in one shape whoever served it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from searchport.errors import Failure, ProviderError
from searchport.providers.exchange import Exchange, Reply
from searchport.providers.fields import GAP, SNIPPET_CHARS, Row, cleaned, extract, line, texts
from searchport.util import urls
from searchport.util.dates import iso_date
from searchport.util.text import clip, safe

# All the excerpts of one result together. They are stored with the search, and every kilobyte stored is billed.
EXCERPT_CHARS = 6000
_TITLE_CHARS = 200
_DATE_CHARS = 60
_FIELD_CHARS = 2500


@dataclass(frozen=True)
class Result:
    """One search result. It is stored, so its fields keep their names and a new one needs a default."""

    title: str
    url: str
    snippet: str = ""
    date: str = ""
    # Where a redirect leads, if the provider hints at it.
    host: str = ""
    # What the type of search is for, such as a price or an address. Always shown.
    details: dict[str, Any] = field(default_factory=dict)
    # The rest, such as sitelinks, which a text reply shows only at full verbosity.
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
    excerpts: Any = None,
    snippet_chars: int = SNIPPET_CHARS,
    needs_url: bool = True,
) -> Result | None:
    """A result from a provider's fields, any of which may be missing or of the wrong type.

    None for a row with no usable link. The title and the snippet must already be free of markup.
    """
    link = urls.tidy(url) if isinstance(url, str) else ""
    title = line(title, _TITLE_CHARS)
    if not link and (needs_url or not title):
        return None
    return Result(
        title=title or urls.host(link),
        url=link,
        snippet=line(snippet, snippet_chars),
        date=iso_date(line(date, _DATE_CHARS), now) if date else "",
        host=host if urls.is_redirect(link) else "",
        details=_bounded_fields(details),
        extras=_bounded_fields(extras),
        excerpts=_bounded_excerpts(excerpts),
    )


def excerpted(title: Any, url: Any, markdown: Any, **fields: Any) -> Result | None:
    """A result from a provider that sends passages of the page, as text or a list, in place of a snippet."""
    is_long = sum(map(len, texts(markdown))) > SNIPPET_CHARS
    return result(title, url, extract(markdown), excerpts=markdown if is_long else None, **fields)


def image_details(details: Row, page_url: Any) -> Row:
    """An image's details with a source, which is the host of its page where the provider names none."""
    if line(details.get("source")) or not isinstance(page_url, str) or urls.is_redirect(page_url):
        return details
    return details | {"source": urls.host(page_url)}


def _bounded_fields(fields: Mapping[str, Any] | None) -> Row:
    """Cleaned fields, less a link that is not one and any field so large that one result could fill a reply."""
    if not fields:
        return {}
    kept = {}
    for name, value in cleaned(fields).items():
        if name.endswith("_url") or name == "thumbnail":
            if urls.tidy(str(value)):
                kept[name] = value
        elif len(str(value)) <= _FIELD_CHARS:
            kept[name] = value
    return kept


def _bounded_excerpts(value: Any) -> tuple[str, ...]:
    """Each passage by itself, so that text from two parts of a page is never quoted as one."""
    passages = (passage for text in texts(value) for passage in GAP.split(text[: 2 * EXCERPT_CHARS]))
    kept = []
    room = EXCERPT_CHARS
    for passage in passages:
        if room < SNIPPET_CHARS:
            break
        text = clip(safe(passage).strip(), room)
        if text:
            kept.append(text)
            room -= len(text)
    return tuple(kept)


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


def without_filter(exchange: Exchange[ProviderPage], name: str) -> Exchange[ProviderPage]:
    """A fallback that leaves out a filter which the provider refused, and says so in its page's notes."""

    def parse(reply: Reply) -> ProviderPage:
        page = exchange.parse(reply)
        return replace(page, notes=(*page.notes, f"it refused {name}, so the search was made without it"))

    return replace(exchange, parse=parse)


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
