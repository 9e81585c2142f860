"""Publication dates as providers display them, and the date filter as callers type it."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from email.utils import parsedate_tz

from searchport.util.clock import DAY, HOUR, MINUTE, moment

WINDOWS = {"hour": HOUR, "day": DAY, "week": 7 * DAY, "month": 31 * DAY, "year": 365 * DAY}

_AGES = {"sec": 1, "min": MINUTE, "hr": HOUR, **WINDOWS, "month": 30.44 * DAY}
_AGES |= {"分钟": MINUTE, "小时": HOUR, "天": DAY, "周": 7 * DAY, "个月": _AGES["month"], "年": 365 * DAY}
_AGE = re.compile(rf"(\d{{1,3}}|an?) ?({'|'.join(_AGES)})[a-z]* ?(?:ago|前)")
# "2 years ago" does not tell the day.
_ISO_LENGTH = {"month": 7, "个月": 7, "year": 4, "年": 4}
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,2})(?!\d)")
_WINDOW_NAMES = {
    name: window for window in WINDOWS for name in (window, window[0], f"p{window[0]}", f"1{window[0]}", f"1{window}")
} | {"today": "day", "24h": "day", "24hours": "day", "7d": "week", "7days": "week", "30d": "month", "30days": "month"}
_RANGE = re.compile(r"(\d{4}-\d\d?-\d\d?)?(?:\.{2,3}|to|[/,–—])(\d{4}-\d\d?-\d\d?)?")


def iso_date(shown: str, now: float) -> str:
    """The date in ISO form, no more exact than what was shown. Text that cannot be worked out comes back as it is."""
    text = shown.strip().lower()
    if age := _AGE.fullmatch("1 day ago" if text in ("yesterday", "昨天") else text):
        seconds = (int(age[1]) if age[1].isdigit() else 1) * _AGES[age[2]]
        return (moment(now) - timedelta(seconds=seconds)).date().isoformat()[: _ISO_LENGTH.get(age[2], 10)]
    try:
        if numbers := _YEAR_FIRST.match(text):
            return date(*map(int, numbers.groups())).isoformat()
        # The mail date parser reads month names in either order, whatever the locale, but needs a time of day.
        short = re.sub(r"\b([a-z]{3})t?\b\.?", r"\1", text)
        if re.search(r"[a-z]{3}.*\b\d{4}\b", short) and (named := parsedate_tz(f"{short} 00:00")):
            return date(*named[:3]).isoformat()
    except (ValueError, OverflowError):
        pass
    return shown.strip()


@dataclass(frozen=True)
class Freshness:
    """Either a window back from now, or a range of days."""

    window: str | None = None
    first: date | None = None
    last: date | None = None

    @classmethod
    def parse(cls, text: str) -> "Freshness":
        bare = re.sub(r"^(?:qdr:|past|last|this)|[\s_]", "", text.strip().lower())
        if window := _WINDOW_NAMES.get(bare.strip("-")):
            return cls(window)
        days = _RANGE.fullmatch(bare)
        if not days or not any(days.groups()):
            raise ValueError("use hour, day, week, month, year, or a range such as 2026-01-01..2026-03-31")
        first, last = (date(*map(int, day.split("-"))) if day else None for day in days.groups())
        if first and last and first > last:
            raise ValueError("the range ends before it starts")
        return cls(None, first, last)

    def span(self, now: float) -> tuple[datetime, datetime]:
        """The first and last moments, for a provider that takes only a range."""
        today = moment(now)
        if self.window:
            return today - timedelta(seconds=WINDOWS[self.window]), today
        first, last = self.first or date(1970, 1, 2), self.last or max(today.date(), self.first or date.min)
        return (
            datetime(first.year, first.month, first.day, tzinfo=today.tzinfo),
            datetime(last.year, last.month, last.day, 23, 59, 59, tzinfo=today.tzinfo),
        )

    def __str__(self) -> str:
        return self.window or f"{self.first or ''}..{self.last or ''}"
