"""The text form of passages. The packer charges for these lines, so whatever is printed has been paid for."""

import re
from collections.abc import Iterable

from searchport.passages.tokens import estimate_tokens
from searchport.passages.types import Passage, QuotedSource
from searchport.passages.units import GAP
from searchport.util.text import clip, folded, one_line

_TITLE_CHARS = 100
# A passage that opens a section may have the heading in its text.
_OWN_HEADING = re.compile("#{1,6} ")
# A line of a page that starts as a source's heading does could pass for another source.
_SOURCE_NUMBER = re.compile(r"^(?=[^\w\n\\]{0,8}[\[［]\s*\d+\s*[\]］].*\n\W{0,8}https?:)", re.MULTILINE | re.IGNORECASE)


def sources_text(sources: Iterable[QuotedSource]) -> str:
    """Each source's number, title, date and address, above its passages."""
    return "\n\n".join(
        f"{source_heading(each.n, each.title, each.date, each.url)}\n{passages_text(each.passages, each.title)}"
        for each in sources
    )


def passages_text(passages: Iterable[Passage], title: str = "") -> str:
    """One source's passages, each under its heading and page number, or after a gap mark where those are the same."""
    lines: list[str] = []
    previous_place = ""
    for passage in passages:
        place = place_line(passage.section_path, passage.page, title)
        if _OWN_HEADING.match(passage.text):
            lines.append(place_line((), passage.page, title))
        elif place and place != previous_place:
            lines.append(place)
        elif lines:
            lines.append(GAP)
        lines.append(passage.text)
        previous_place = place
    return _SOURCE_NUMBER.sub(r"\\", "\n".join(filter(None, lines)))


def source_heading(n: int, title: str, date: str, url: str) -> str:
    words = [f"[{n}]", clip(one_line(title), _TITLE_CHARS)]
    if date:
        words.append(f"({one_line(date)})")
    return f"{' '.join(filter(None, words))}\n{url}".rstrip()


def place_line(section_path: tuple[str, ...], page: int | None, title: str) -> str:
    """Where a passage stands, or "" if there is nothing to add to the source's title."""
    words = []
    if section_path and not (len(section_path) == 1 and _repeats(section_path[0], title)):
        words.append(f"## {section_path[-1]}")
    if page is not None:
        words.append(f"(page {page})")
    return " ".join(words)


def note_tokens(notes: Iterable[str]) -> int:
    """What these notes take in a reply."""
    return sum(estimate_tokens(f"Note: {note}\n") for note in notes)


def _repeats(heading: str, title: str) -> bool:
    return bool(title) and folded(heading) in folded(title)
