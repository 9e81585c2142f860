"""Dates as pages write them."""

import re
from datetime import UTC, date, datetime

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = rf"(?P<month>{_MONTHS.replace(' ', '|')})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# 03/04/2025 is left out: it is March in one country and April in the next.
_FORMS = tuple(
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<!\d){_YEAR}[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)(?!\d)",
        rf"\b{_MONTH} {_DAY},? {_YEAR}(?!\d)",
        rf"(?<!\d){_DAY}[ -](?:of )?{_MONTH},?[ -]{_YEAR}(?!\d)",
        rf"(?<![\d.])(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}(?!\d)",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:T|$)",
    )
)
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
_LONGEST = 200


def iso_date(shown: str) -> str:
    """The first date in the text as YYYY-MM-DD, in the page's own time zone, or nothing."""
    text = " ".join(shown[: 5 * _LONGEST].split())[:_LONGEST]
    if seconds := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(seconds[1]), UTC).date().isoformat()
    matches = filter(None, (form.search(text) for form in _FORMS))
    found = min(matches, key=lambda match: match.start(), default=None)
    if found is None:
        return ""
    month = found["month"].lower()
    number = int(month) if month.isdecimal() else _MONTHS.find(month) // 4 + 1
    try:
        day = date(int(found["year"]), number, int(found["day"]))
    except ValueError:
        return ""
    return "" if day == date(1970, 1, 1) else day.isoformat()  # what a missing date turns into
