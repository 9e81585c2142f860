"""Finding the figures in a text: its dates, then its amounts."""

import re
from collections.abc import Iterator

from searchport.citations.drafts import blanked
from searchport.citations.verify import amounts, dates
from searchport.citations.verify.facts import ANY_UNIT, NO_UNIT, Amount, Figure
from searchport.citations.verify.numerals import TENS, UNITS, any_of

# Stands in for text that is no figure, and keeps the words on either side of it from joining into one.
BREAK = "\x00"

_TO_ASCII = str.maketrans("０１２３４５６７８９．％＄￥\u00a0\u202f\u2009\n·٪", "0123456789.%$¥    .%")
_WIDE_THOUSANDS_COMMA = re.compile("(?<=[０-９])，(?=[０-９]{3})")
# A fixed list, because other capitals before a slash may be a unit, as in "5 GW/7 GW".
_NAMES_WITH_DIGITS = re.compile(
    r"(?<![\w/])(?:(?:HTTP|SPDY|SIP|RTSP|OS|PS)/\d(?:\.\d)?|24/7(?:/365)?)(?![\w%/]|[.,]\d)"
)
_CARDINAL = re.compile(
    r"(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]+teen|[a-z]+ty|a [a-z]+)\b", re.IGNORECASE
)
# Only a part of "two hundred and fifty", "one point five" or "half a million" would be read.
_LONGER_NUMBER_BEFORE = re.compile(
    r"(?:(?:hundred|thousand|illion)(?: and)?|point|half|(?:quarter|third)s? of)[ -]\Z", re.IGNORECASE
)
_LONGER_NUMBER_AFTER = re.compile(
    rf"[ -](?:(?:and )?(?:{any_of([*UNITS, *TENS])}|ten|eleven|twelve|[a-z]+teen)|and a|point|thousand|[mb]illion)\b",
    re.IGNORECASE,
)
# Up to this, a number in words with no unit is often the writer's own count, as in "there are three reasons".
_MOST_COUNTED = 12


def claimed(text: str) -> list[Figure]:
    """The figures that need support, in order: those written in digits, less names such as HTTP/2."""
    found = _figures(blanked(_NAMES_WITH_DIGITS, text, BREAK), spelled_out=False)
    return sorted((figure for figure in found if figure.readings), key=lambda figure: figure.start)


def claimed_in_words(text: str) -> list[Figure]:
    """The English numbers from two up that are spelled out. "One" and "first" are too often no count."""
    found = _figures(text, spelled_out=True)
    return [figure for figure in found if figure.readings and _is_whole_cardinal(text, figure)]


def may_be_own_count(figure: Figure) -> bool:
    """Whether the figure is small and has no unit."""
    meanings = [fact for fact in figure.facts if isinstance(fact, Amount)]
    return all(each.value <= _MOST_COUNTED and each.unit in (ANY_UNIT, NO_UNIT) for each in meanings)


def stated(text: str) -> Iterator[Figure]:
    """The figures that a source gives, spelled-out ones included."""
    return _figures(text, spelled_out=True)


def _is_whole_cardinal(text: str, figure: Figure) -> bool:
    if not _CARDINAL.match(text, figure.start, figure.end):
        return False
    before = text[max(0, figure.start - 20) : figure.start]
    return not _LONGER_NUMBER_BEFORE.search(before) and not _LONGER_NUMBER_AFTER.match(text, figure.end)


def _figures(text: str, *, spelled_out: bool) -> Iterator[Figure]:
    text = _WIDE_THOUSANDS_COMMA.sub(",", text).translate(_TO_ASCII)
    for pattern in dates.PATTERNS:
        yield from map(dates.figure, pattern.finditer(text))
        text = blanked(pattern, text, BREAK)
    yield from amounts.figures(text, spelled_out=spelled_out)
