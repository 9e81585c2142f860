"""Passages and their sources as a reply shows them."""

from collections.abc import Iterable
from typing import Any

from searchport.passages.layout import passages_text, sources_text
from searchport.passages.tokens import estimate_tokens
from searchport.passages.types import Passage, QuotedSource
from searchport.util.untrusted import framed

# What the frame adds to the text that a token budget was filled with.
FRAME_TOKENS = estimate_tokens(framed(""))


def framed_sources(sources: Iterable[QuotedSource]) -> str:
    """Numbered sources with their passages, in one frame."""
    return framed(sources_text(sources))


def framed_passages(passages: Iterable[Passage], title: str = "") -> str:
    """The passages of one page in a frame. A heading that only repeats `title` is left out."""
    return framed(passages_text(passages, title))


def passage_json(passage: Passage) -> dict[str, Any]:
    fields = {
        "id": passage.id,
        "text": passage.text,
        "score": passage.score,
        "section_path": list(passage.section_path),
        "offset": passage.offset,
        "link": passage.link,
    }
    if passage.page is not None:
        fields["page"] = passage.page
    return fields


def source_json(source: QuotedSource) -> dict[str, Any]:
    return {
        "n": source.n,
        "title": source.title,
        "url": source.url,
        "date": source.date or None,
        "passages": [passage_json(passage) for passage in source.passages],
    }
