"""Cutting a run of text to size at its most natural breaks."""

import re
from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

from searchport.util.text import CJK, word_count

# Bounds text with few spaces (Thai, base64, minified JSON), and is loose enough for indented code.
CHARS_PER_WORD = 15

_ITEM = re.compile(r"\n(?=[ \t]{0,12}(?:[-*+]|\d{1,9}[.)]) )")
_SENTENCE = re.compile(
    rf"""[.!?…؟।]
        (?<!\b[A-Z]\.) (?<!\b(?:Mr|Ms|Dr|St|Mt|Jr|No|vs)\.) (?<!\b(?:Mrs|Sen|Rep|Gov|Gen|Jan|Feb|Aug|Oct|Nov|Dec|Fig)\.)
        (?<!^\d\.) (?<!^\d\d\.)
        [)\]"'”’*]{{0,3}} \s (?![a-z])
      | [。！？；][”」』）]?
      | [!?;] (?=[{CJK}])
    """,
    re.VERBOSE | re.MULTILINE,
)
_LINE = re.compile(r"\n")
_CLAUSE = re.compile(rf"[,;:|]\s|[，、]|,(?=[{CJK}])")
_SPACE = re.compile(r"\s")
# A break is recognised by what follows it, which may lie just out of reach.
_LOOKAHEAD_CHARS = 24


class Breaks(NamedTuple):
    """Where a kind of text may be cut, best first. A part runs over its usual size to end at a clean break."""

    clean: tuple[re.Pattern[str], ...]
    forced: tuple[re.Pattern[str], ...]


PROSE = Breaks((_ITEM, _SENTENCE), (_LINE, _CLAUSE, _SPACE))
LINES = Breaks((_LINE,), (_SENTENCE, _CLAUSE, _SPACE))


class Size(NamedTuple):
    """How many words a part usually has, and the most that it may have."""

    usual: int
    most: int
    # Further words that only a wrapper, or a table row that must stay whole, may take.
    spare: int = 0

    def less(self, text: str) -> "Size":
        """The size of a part that must leave room for this text."""
        most = self.most - max(0, words_in(text) - self.spare)
        return Size(min(self.usual, most), most, self.spare)


def words_in(text: str) -> int:
    """The text's length in words, where a very long word counts as several."""
    return max(word_count(text), ceil((len(text) + 2) / CHARS_PER_WORD))


def cut(text: str, size: Size, breaks: Breaks) -> Iterator[tuple[int, int]]:
    """The spans of parts of about equal size. Together they cover the text."""
    start = 0
    while start < len(text):
        end = _end_of_part(text, start, size, breaks)
        yield start, end
        start = end


def _end_of_part(text: str, start: int, size: Size, breaks: Breaks) -> int:
    reach = _reach(text, start, size.usual)
    if reach == len(text):
        return reach
    left = len(text) - start
    parts = ceil(left / (reach - start))
    aim = start + left // parts
    if end := _nearest_break(text, start, reach, aim, breaks.clean):
        return end

    furthest = _reach(text, start, size.most)
    if end := _nearest_break(text, start, furthest, aim, breaks.clean):
        return end
    if furthest == len(text):
        return furthest
    return _nearest_break(text, start, reach, aim, breaks.forced) or reach


def _reach(text: str, start: int, words: int) -> int:
    """Where the longest run from `start` with no more than so many words ends."""
    run = re.compile(rf"(?:\s*+(?:[{CJK}]{{1,2}}|[^\s{CJK}]++)){{0,{words}}}+\s*")
    return next(run.finditer(text, start, start + words * CHARS_PER_WORD - 2)).end()


def _nearest_break(text: str, start: int, reach: int, aim: int, patterns: tuple[re.Pattern[str], ...]) -> int | None:
    """The break nearest to `aim`, of the best kind that occurs within reach."""
    for pattern in patterns:
        ends = [found.end() for found in pattern.finditer(text, start, reach + _LOOKAHEAD_CHARS)]
        if within := [end for end in ends if end <= reach]:
            return min(within, key=lambda end: abs(end - aim))
    return None
