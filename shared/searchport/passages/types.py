"""What the ranker takes and gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Source:
    """A text to quote from: a page that was read, what a search provider sent about it, or both."""

    url: str
    title: str = ""
    markdown: str = ""
    date: str = ""
    # The latest day on which it is known to have been written or changed, in ISO form.
    updated: str = ""
    # Its place in the search results, from 0.
    rank: int = 0
    # Whether its text may be sent to an embedding service or a reranker.
    shareable: bool = True
    # The offset in `markdown` of each #fragment, and of each page of a PDF.
    anchors: Mapping[str, int] = field(default_factory=dict)
    page_starts: Mapping[int, int] = field(default_factory=dict)
    # Texts that have no place in `markdown`: snippets and excerpts.
    loose: tuple[str, ...] = ()
    # Likewise, but shown by a search engine as the answer, and so likely to be one whatever its words.
    featured: tuple[str, ...] = ()
    # Whether it gets a share of a token budget however it ranks, as a page that the caller named should.
    guaranteed: bool = False


@dataclass(frozen=True)
class Passage:
    """A quotation from a source. Its text is Markdown without link targets, and "…" marks what it skips."""

    id: str
    text: str
    section_path: tuple[str, ...] = ()
    # Where it starts in the source's Markdown. None for one of the source's loose texts.
    offset: int | None = None
    # The source's URL with the nearest anchor above the passage, or with `#page=N`.
    link: str = ""
    page: int | None = None
    # Comparable only among the passages of one question.
    score: float = 0.0


@dataclass(frozen=True)
class QuotedSource:
    """A source with the passages taken from it. `n` counts from 1."""

    n: int
    title: str
    url: str
    date: str
    passages: list[Passage]


@dataclass(frozen=True)
class Quotes:
    """The sources that were quoted, and notes on anything that changed how they were ranked."""

    sources: list[QuotedSource]
    notes: list[str]


@dataclass(frozen=True)
class Answers:
    """For each question in turn, the sources that were quoted for it."""

    by_question: list[list[QuotedSource]]
    notes: list[str]
