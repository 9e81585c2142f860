"""Finding the figures in a text: its dates, then its amounts."""

import re
from collections.abc import Iterator

from searchport.citations.drafts import blanked
from searchport.citations.verify import amounts, dates
from searchport.citations.verify.facts import Figure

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


def claimed(text: str) -> list[Figure]:
    """The figures that need support, in order: those written in digits, less names such as HTTP/2."""
    found = _figures(blanked(_NAMES_WITH_DIGITS, text, BREAK), spelled_out=False)
    return sorted((figure for figure in found if figure.readings), key=lambda figure: figure.start)


def claimed_in_words(text: str) -> list[Figure]:
    """The English numbers from two up that are spelled out. "One" and "first" are too often no count."""
    found = _figures(text, spelled_out=True)
    return [figure for figure in found if figure.readings and _CARDINAL.match(text, figure.start, figure.end)]


def stated(text: str) -> Iterator[Figure]:
    """The figures that a source gives, spelled-out ones included."""
    return _figures(text, spelled_out=True)


def _figures(text: str, *, spelled_out: bool) -> Iterator[Figure]:
    text = _WIDE_THOUSANDS_COMMA.sub(",", text).translate(_TO_ASCII)
    for pattern in dates.PATTERNS:
        yield from map(dates.figure, pattern.finditer(text))
        text = blanked(pattern, text, BREAK)
    yield from amounts.figures(text, spelled_out=spelled_out)
