"""Dropping link targets from Markdown, without losing track of where the remaining text stood."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

# A span ends at a run of backticks as long as its first. It may wrap, but not into another block.
CODE_SPAN = re.compile(
    r"""
    \\[\\`]
    | (?P<ticks>`++)
      (?: (?P<code> (?: [^`\n]++ | (?!(?P=ticks)(?!`))`++ | \n(?![ \t]*+(?:[-*+>\#|\d\n]|\Z)) ){1,40}+ )
          (?P=ticks)(?!`) )?
    """,
    re.VERBOSE,
)
# What follows a link's label: its address, which may hold one level of parentheses, and perhaps a title.
LINK_TARGET = r"""
    \(
        ( <[^<>\n]*+> | (?: [^()\s\\]++ | \\\S | \( [^()\s]*+ \) )*+ )
        (?: [ ]++ (?: "(?:[^"\\\n]|\\.){0,300}+" | '[^'\n]{0,300}+' ) )?
    \)
"""
_MARKS = rf"""
      \\.
    | (?P<opening> !?\[ )
    | (?P<closing> \] (?P<target> {LINK_TARGET} )? )
    | (?P<blank_line> \n\n )
"""
# Each starts with a look ahead, which passes over plain text quickly.
_MARK = re.compile(rf"(?=[\\!\[\]\n]) (?: {_MARKS} )", re.VERBOSE)
_MARK_OR_CODE = re.compile(rf"(?=[\\!\[\]\n`]) (?: {_MARKS} | {CODE_SPAN.pattern} )", re.VERBOSE)
_BRACKET_ESCAPE = re.compile(r"\\(?=[\[\]])")
# A label may hold an image or a few brackets. The limit bounds the work on text that nests them without end.
_MOST_OPEN_BRACKETS = 8

Span = tuple[int, int]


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
    """The text must hold no code block, whose brackets would be taken for links."""
    if "](" not in markdown:
        return Unlinked(markdown)
    return _without(markdown, sorted(chain.from_iterable(_links(markdown, _MARK_OR_CODE))))


def as_labels(prose: str) -> str:
    r"""As `unlink`, for text whose code has been set aside and which is to become plain text.

    A bracket in a label also loses its backslash. One elsewhere does not, since `\[` may open a formula.
    """
    if "](" not in prose:
        return prose
    links = list(_links(prose, _MARK))
    spans = list(chain.from_iterable(links))
    if _BRACKET_ESCAPE.search(prose):
        in_labels = (_BRACKET_ESCAPE.finditer(prose, opening[1], closing[0]) for opening, closing in links)
        spans += {escape.span() for escape in chain.from_iterable(in_labels)}
    return _without(prose, sorted(spans)).text


def _without(markdown: str, spans: list[Span]) -> Unlinked:
    kept, places, removed = [], [], []
    position = gone = 0
    for start, end in spans:
        kept.append(markdown[position:start])
        places.append(start - gone)
        gone += end - start
        removed.append(gone)
        position = end
    kept.append(markdown[position:])
    return Unlinked("".join(kept), places, removed)


def _links(markdown: str, marks: re.Pattern[str]) -> Iterator[tuple[Span, Span]]:
    """For each link and image, the span of its opening bracket, and that of its closing bracket with the target."""
    open_brackets: deque[Span] = deque(maxlen=_MOST_OPEN_BRACKETS)
    for found in marks.finditer(markdown):
        if found["opening"]:
            open_brackets.append(found.span())
        elif found["closing"] and open_brackets:
            opening = open_brackets.pop()
            if found["target"]:
                yield opening, found.span()
        elif found["blank_line"]:
            open_brackets.clear()
