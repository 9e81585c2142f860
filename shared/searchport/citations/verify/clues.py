"""Where in a long text a fact could be stated. Reading figures is slow, and looking for a few digits is quick."""

import re
from collections.abc import Iterator
from decimal import Decimal

from searchport.citations.verify.facts import Amount, Date, Fact
from searchport.citations.verify.numerals import HAN_DIGITS, HAN_PLACES, MONTHS, SCALES, WORDS

# What may stand between two significant digits, as in 1,200 and 1億2000万.
_BETWEEN_DIGITS = rf"[0.,'’· \u00a0\u202f\u2009{''.join(HAN_PLACES)}]{{0,8}}?"
_NON_ASCII_DIGITS = r"[^\D0-9]+"
_ARTICLES = ("a", "ein", "eine")


def positions(fact: Fact, lowered: str) -> Iterator[int]:
    """Positions in the lower-cased text, likeliest first. Every statement of the fact covers at least one of them."""
    for pattern in _patterns(fact, lowered.isascii()):
        for match in re.finditer(pattern, lowered):
            yield match.start()


def _patterns(fact: Fact, ascii_only: bool) -> Iterator[str]:
    if isinstance(fact, Amount):
        yield from _amount_patterns(fact.value, ascii_only)
    elif isinstance(fact, Date):
        yield from _date_patterns(fact)
    else:
        yield "[.,·．]".join(re.split("[.,]", fact.text))
    if not ascii_only:
        yield _NON_ASCII_DIGITS


def _date_patterns(date: Date) -> Iterator[str]:
    if date.year:
        yield str(date.year)
        return
    yield from (name for name, month in MONTHS.items() if month == date.month)
    yield rf"{date.month}(?: ?月|[-/.]\d)"


def _amount_patterns(value: Decimal, ascii_only: bool) -> Iterator[str]:
    """A scale only adds zeros, so 1.2 million and 1,200,000 share their significant digits."""
    digits = _significant(value)
    # The first digit leads the pattern, since the search for a plain character is much the quickest.
    first = rf"{digits[0]}(?<![1-9]{digits[0]})"
    yield _BETWEEN_DIGITS.join([first, *digits[1:]]) + "(?![1-9])"
    if 1000 <= value < 3000:
        yield rf"[-–/]{int(value) % 100:02}"

    for word, number in WORDS.items():
        if _significant(Decimal(number)) == digits and word not in _ARTICLES:
            yield rf"{word}(?![a-z])"
    if digits == "1":
        # "A million"
        yield from (rf"{scale}(?![a-z])" for scale in SCALES if len(scale) > 1)
    if not ascii_only:
        ideographs = [name for name, digit in HAN_DIGITS.items() if digit == int(digits[0])]
        if digits[0] == "1":
            ideographs += ["十", "百"]
        yield f"[{''.join(ideographs)}]"


def _significant(value: Decimal) -> str:
    return "".join(map(str, value.as_tuple().digits)).strip("0") or "0"
