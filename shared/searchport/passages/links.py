"""Dropping link targets from Markdown, without losing track of where the remaining text stood."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

_BRACKET = re.compile(
    r"""
        \\. | ``[^\n]{1,500}?`` | `[^`\n]{1,500}+`      # an escape or a code span, where brackets are plain text
      | (?P<opening> !?\[ )
      | (?P<closing> \] (?P<target> \(
            (?: <[^<>\n]*+> | (?:[^()\s\\]++ | \\. | \([^()\s]*+\))*+ )
            (?: [ ]"(?:[^"\\\n]|\\.){0,300}+" )?
        \) )? )
    """,
    re.VERBOSE,
)


class Unlinked(NamedTuple):
    """Markdown with each link and image reduced to its text."""

    text: str
    # The places in `text` where something was removed, and how many characters were gone by then.
    places: Sequence[int] = ()
    removed: Sequence[int] = ()

    def original_offset(self, offset: int) -> int:
        """Where a place in `text` was in the Markdown. The start of a link's text maps to its bracket."""
        removals = bisect_right(self.places, offset - 1)
        return offset + self.removed[removals - 1] if removals else offset

    def links_between(self, start: int, end: int) -> int:
        """How many links a stretch of `text` held. Each took two removals."""
        return (bisect_right(self.places, end) - bisect_right(self.places, start - 1)) // 2


def unlink(markdown: str) -> Unlinked:
    if "](" not in markdown:
        return Unlinked(markdown)
    kept, places, removed = [], [], []
    position = gone = 0
    for start, end in _link_marks(markdown):
        kept.append(markdown[position:start])
        places.append(start - gone)
        gone += end - start
        removed.append(gone)
        position = end
    kept.append(markdown[position:])
    return Unlinked("".join(kept), places, removed)


def _link_marks(markdown: str) -> list[tuple[int, int]]:
    """The spans of each link's opening bracket, and of its closing bracket with the target, in order."""
    marks = []
    open_brackets = []
    for found in _BRACKET.finditer(markdown):
        if found["opening"]:
            open_brackets.append(found.span())
        elif found["closing"] and open_brackets:
            opening = open_brackets.pop()
            if found["target"]:
                marks += [opening, found.span()]
    return sorted(marks)
