"""Publication dates as providers display them, and the date filter as callers type it."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from email.utils import parsedate_tz

from searchport.util.clock import DAY, HOUR, MINUTE, moment

WINDOWS = {"hour": HOUR, "day": DAY, "week": 7 * DAY, "month": 31 * DAY, "year": 365 * DAY}

_MONTH = 30.44 * DAY
_AGE_UNITS = {
    **WINDOWS,
    "sec": 1,
    "min": MINUTE,
    "hr": HOUR,
    "month": _MONTH,
    "秒": 1,
    "分钟": MINUTE,
    "小时": HOUR,
    "天": DAY,
    "周": 7 * DAY,
    "个月": _MONTH,
    "年": 365 * DAY,
}
_AGE = re.compile(rf"(\d{{1,3}}|an?) ?({'|'.join(_AGE_UNITS)})[a-z]* ?(?:ago|前)")
_DAYS_AGO = {"today": 0, "今天": 0, "刚刚": 0, "yesterday": 1, "昨天": 1, "前天": 2}
# "2 years ago" does not tell the day, so its ISO date is cut to this many characters.
_ISO_LENGTH = {"month": 7, "个月": 7, "year": 4, "年": 4}
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,2})(?!\d)")
# Chinese engines leave out the year when it is the present one.
_NO_YEAR = re.compile(r"(\d{1,2})月(\d{1,2})日")
_CHINA_OFFSET = 8 * HOUR

# Each window by its name, its initial, Brave's "pd", and "1d" or "1day".
_WINDOW_NAMES = {
    name: window for window in WINDOWS for name in (window, window[0], f"p{window[0]}", f"1{window[0]}", f"1{window}")
}
_WINDOW_NAMES |= {"today": "day", "24h": "day", "24hours": "day"}
_WINDOW_NAMES |= {"7d": "week", "7days": "week", "30d": "month", "30days": "month"}
_RANGE = re.compile(r"(\d{4}-\d\d?-\d\d?)?(?:\.{2,3}|to|[/,–—])(\d{4}-\d\d?-\d\d?)?")


def iso_date(shown: str, now: float) -> str:
    """The date in ISO form, no more exact than what was shown. Text that cannot be worked out comes back as it is."""
    text = shown.strip().lower()
    try:
        return _relative(text, now) or _absolute(text, now) or shown.strip()
    except (ValueError, OverflowError):
        return shown.strip()


def is_exact_date(shown: str) -> bool:
    """Whether the text starts with a year, a month and a day."""
    return bool(_YEAR_FIRST.match(shown))


def _relative(text: str, now: float) -> str | None:
    """For text such as "yesterday" or "3 hours ago"."""
    if text in _DAYS_AGO:
        return moment(now - _DAYS_AGO[text] * DAY).date().isoformat()
    age = _AGE.fullmatch(text)
    if not age:
        return None
    number, unit = age.groups()
    count = int(number) if number.isdigit() else 1
    day = (moment(now) - timedelta(seconds=count * _AGE_UNITS[unit])).date()
    return day.isoformat()[: _ISO_LENGTH.get(unit)]


def _absolute(text: str, now: float) -> str | None:
    """For text that names a month and a day. Raises `ValueError` when there is no such day."""
    if numbers := _YEAR_FIRST.match(text):
        return date(*map(int, numbers.groups())).isoformat()
    if numbers := _NO_YEAR.fullmatch(text):
        month, day = map(int, numbers.groups())
        today = moment(now + _CHINA_OFFSET)
        is_past = (month, day) <= (today.month, today.day)
        return date(today.year if is_past else today.year - 1, month, day).isoformat()
    # The mail date parser reads month names in either order, whatever the locale, but needs a time of day.
    abbreviated = re.sub(r"\b([a-z]{3})t?\b\.?", r"\1", text)
    has_month_and_year = re.search(r"[a-z]{3}.*\b\d{4}\b", abbreviated)
    if has_month_and_year and (parsed := parsedate_tz(f"{abbreviated} 00:00")):
        return date(*parsed[:3]).isoformat()
    return None


@dataclass(frozen=True)
class Freshness:
    """Either a window back from now, or a range of days."""

    window: str | None = None
    first: date | None = None
    last: date | None = None

    @classmethod
    def parse(cls, text: str) -> "Freshness":
        """From a window's name in any common spelling, or a range that may be open at one end. Raises `ValueError`."""
        bare = re.sub(r"^(?:qdr:|past|last|this)|[\s_]", "", text.strip().lower())
        if window := _WINDOW_NAMES.get(bare.strip("-")):
            return cls(window)
        days = _RANGE.fullmatch(bare)
        if not days or not any(days.groups()):
            raise ValueError("use hour, day, week, month, year, or a range such as 2026-01-01..2026-03-31")
        first, last = map(_day, days.groups())
        if first and last and first > last:
            raise ValueError("the range ends before it starts")
        return cls(None, first, last)

    def span(self, now: float) -> tuple[datetime, datetime]:
        """The first and last moments, for a provider that takes only a range."""
        today = moment(now)
        if self.window:
            return today - timedelta(seconds=WINDOWS[self.window]), today
        first = self.first or date(1970, 1, 2)
        last = self.last or max(today.date(), first)
        return datetime.combine(first, time.min, UTC), datetime.combine(last, time(23, 59, 59), UTC)

    def __str__(self) -> str:
        return self.window or f"{self.first or ''}..{self.last or ''}"


def _day(text: str | None) -> date | None:
    if not text:
        return None
    return date(*map(int, text.split("-")))
