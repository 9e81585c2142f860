"""What the text forms have in common."""

from collections.abc import Iterable

from searchport.access.prices import MICROS, dollars
from searchport.passages.layout import passages_text
from searchport.passages.types import Passage
from searchport.util.untrusted import framed


def note_lines(notes: Iterable[str]) -> list[str]:
    return [f"Note: {note}" for note in notes]


def usd(amount: float) -> str:
    return dollars(amount * MICROS)


def framed_passages(passages: Iterable[Passage], title: str = "") -> str:
    """The passages of one page in a frame. A heading that only repeats `title` is left out."""
    return framed(passages_text(passages, title))
