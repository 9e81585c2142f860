"""Passages and their sources as a reply shows them."""

from collections.abc import Iterable

from searchport.passages.layout import sources_text
from searchport.passages.types import QuotedSource
from searchport.util.untrusted import framed


def framed_sources(sources: Iterable[QuotedSource]) -> str:
    """Numbered sources with their passages, in one frame."""
    return framed(sources_text(sources))
