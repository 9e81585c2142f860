"""What every check of a report works with: its sources, corrections to its text, and the flags that explain them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

# The marks that a check leaves in the text.
UNVERIFIED = "[unverified]"
NO_SOURCE = "[no source]"
NO_LINK = "[link removed]"
ANY_MARK = "|".join(map(re.escape, (UNVERIFIED, NO_SOURCE, NO_LINK)))


@dataclass(frozen=True)
class Source:
    """A numbered source, with all that the model was shown of it."""

    n: int
    title: str
    url: str
    text: str


@dataclass(frozen=True)
class Flag:
    """Something that a check removed or marked. `kind` is citation, url, source_list, quotation or figure."""

    kind: str
    text: str
    reason: str


@dataclass(frozen=True)
class Edit:
    """Replaces `text[start:end]`."""

    start: int
    end: int
    text: str
    flags: tuple[Flag, ...] = ()


def apply_edits(text: str, edits: Iterable[Edit]) -> tuple[str, list[Flag]]:
    """The corrected text and the reasons. Of two edits that overlap, only the first is made."""
    parts: list[str] = []
    flags: list[Flag] = []
    done = 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        if edit.start < done:
            continue
        parts += [text[done : edit.start], edit.text]
        # A bracket that touches a parenthesis would become a link.
        if edit.text.endswith("]") and text.startswith("(", edit.end):
            parts.append(" ")
        flags += edit.flags
        done = edit.end
    parts.append(text[done:])
    return "".join(parts), flags


def blanked(pattern: re.Pattern[str], text: str, filler: str = " ") -> str:
    """The text with each match overwritten, so that everything else keeps its position."""
    return pattern.sub(lambda match: filler * len(match[0]), text)


def lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line, with the position at which it starts."""
    start = 0
    for line in text.split("\n"):
        yield start, line
        start += len(line) + 1
