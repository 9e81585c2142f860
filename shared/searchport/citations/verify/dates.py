"""Finding the dates in a text."""

import re
from decimal import Decimal

from searchport.citations.verify.facts import Amount, Date, Fact, Figure
from searchport.citations.verify.numerals import MONTHS, any_of

# A month's name counts only with its capital, since "may" and "march" are verbs too.
_MONTH = rf"(?<![a-z])(?=(?-i:[A-Z]))(?P<month>{any_of(MONTHS)})(?![a-zäöü])"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?![\d%]|[.,]\d)"
_FORMS = (
    # 2024-03-05
    rf"{_YEAR}[-/.](?P<month>[01]?\d)[-/.](?P<day>[0-3]?\d)(?!\d)",
    # 05.03.2024 and 3/5/2024
    rf"(?P<day>[0-3]?\d)(?P<separator>[./])(?P<month>[0-3]?\d)[./]{_YEAR}",
    # 2024年3月5日
    rf"(?:{_YEAR} ?年 ?)?(?P<month>[01]?\d) ?月(?: ?(?P<day>[0-3]?\d) ?[日号])?",
    # 5th of March 2024
    rf"{_DAY}\.? (?:of )?{_MONTH}(?:\.?,? {_YEAR})?",
    # March 5, 2024
    rf"{_MONTH}\.? {_DAY}(?:,? {_YEAR})?",
    # March 2024
    rf"{_MONTH}(?:\.?,? (?:of )?{_YEAR})?",
)
# Fuller forms come first, and each is blanked out before the next is looked for.
PATTERNS = tuple(re.compile(rf"(?<!\d)(?<!\d[.,]){form}", re.IGNORECASE) for form in _FORMS)


def figure(match: re.Match[str]) -> Figure:
    """The figure for a match of one of `PATTERNS`."""
    parts = match.groupdict()
    year = int(parts["year"] or 0)
    day = int(parts.get("day") or 0)
    month = _month_number(parts["month"])
    orders = [(month, day)]
    if parts.get("separator") == "/":
        # Americans put the month first.
        orders.append((day, month))

    facts: set[Fact] = {Amount(Decimal(number)) for number in (year, day) if number}
    readings: list[frozenset[Fact]] = []
    for month, day in orders:
        facts |= {Date(year, month, day), Date(year, month, 0), Date(0, month, day), Date(0, month, 0)}
        if not year:
            facts |= {Date(0, month, day, yearless=True), Date(0, month, 0, yearless=True)}
        readings.append(frozenset({Date(year, month, day)}))
        # A page often gives the year once, and its other dates without one.
        readings.append(frozenset({Date(0, month, day, yearless=True), Amount(Decimal(year))}))

    # A month's name alone is evidence, but no claim.
    if not any(map(str.isdigit, match[0])):
        readings = []
    return Figure(match.start(), match.end(), tuple(readings), frozenset(facts))


def _month_number(month: str) -> int:
    if month.isdigit():
        return int(month)
    return MONTHS.get(month.casefold(), 0)
