"""Passages and their sources as a reply shows them."""

from collections.abc import Iterable

from searchport.passages.layout import passages_text, sources_text
from searchport.passages.types import Passage, QuotedSource
from searchport.util.untrusted import framed


def framed_sources(sources: Iterable[QuotedSource]) -> str:
    """Numbered sources with their passages, in one frame."""
    return framed(sources_text(sources))


def framed_passages(passages: Iterable[Passage], title: str = "") -> str:
    """The passages of one page in a frame. A heading that only repeats `title` is left out."""
    return framed(passages_text(passages, title))
