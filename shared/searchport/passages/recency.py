"""Which sources later ones have overtaken. A search for news also finds last year's story on the same subject."""

import re
from collections.abc import Sequence
from datetime import date
from math import log

from searchport.passages.types import Source

_DAY_IN_ADDRESS = re.compile(r"/((?:19|20)\d\d)[/-]?(\d\d)[/-]?(\d\d)[/-]")
_ISO_DAY = re.compile(r"^(\d{4})-(\d\d)-(\d\d)")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_ABOUT_THE_PRESENT = re.compile(
    r"""\b(?:
        (?:this|last)[ ](?:week|weekend|month) | this[ ]year | today | yesterday | now | latest | newest
      | recent(?:ly)? | currently
    )\b | 最新|最近|今天|昨天|本周|今年|目前|现在""",
    re.VERBOSE | re.IGNORECASE,
)
# Staleness grows with the logarithm of the weeks that a source is behind, and is full at about three months.
_FULLY_STALE = log(1 + 13)
# How much staleness counts when the question does not say that it is about the present.
_UNASKED_SHARE = 0.6


def staleness(question: str, sources: Sequence[Source]) -> list[float]:
    """For each source, how far it is behind the newest, from 0 to 1. One with no date is taken to be kept current.

    Unless the question is about the present, only a date in the address counts: that marks a story of its day, whereas
    a reference page stays true however old it is. Where the question names a year, sources from later years overtake
    nothing.
    """
    is_about_the_present = bool(_ABOUT_THE_PRESENT.search(question))
    days = [_day(_DAY_IN_ADDRESS, source.url) for source in sources]
    share = _UNASKED_SHARE
    if is_about_the_present:
        days = [day or _day(_ISO_DAY, source.updated) for day, source in zip(days, sources, strict=True)]
        share = 1.0

    last_year = max(map(int, _YEAR.findall(question)), default=date.max.year)
    newest = max((day for day in days if day and day.year <= last_year), default=date.min)
    return [share * _behind(day, newest) if day else 0.0 for day in days]


def _behind(day: date, newest: date) -> float:
    weeks = max(0, (newest - day).days) / 7
    return min(1.0, log(1 + weeks) / _FULLY_STALE)


def _day(pattern: re.Pattern[str], text: str) -> date | None:
    found = pattern.search(text)
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None
