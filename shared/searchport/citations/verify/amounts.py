"""Finding the amounts in a text: numbers, with their scale and their unit, currency or percent sign."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import zip_longest

from searchport.citations.verify import numerals
from searchport.citations.verify.facts import ANY_UNIT, NO_UNIT, PERCENT, Amount, Fact, Figure, Version
from searchport.citations.verify.numerals import CURRENCIES, SCALES, WORDS, any_of
from searchport.citations.verify.units import MEASURES

_HAN_DIGITS = "".join(numerals.HAN_DIGITS)
_HAN_PLACES = "".join(numerals.HAN_PLACES)
# Spaces and Markdown's emphasis, between a number and its unit.
_GAP = r"[*_` ]{0,4}"
_WORD_END = r"(?![a-zäöü])"

# The signs and codes that may stand before a number, as $ and USD do.
_SIGNS = any_of(name for name in CURRENCIES if len(name) <= 3 and name < "\u3000")
_PREFIX = rf"(?:(?P<before>百分之|(?<![a-z])(?:{_SIGNS})|[$€£¥]){_GAP})?"
_IN_DIGITS = (
    # 1億2000万
    rf"(?P<han>(?:\d{{1,9}}(?:,\d{{3}})?(?:\.\d{{1,9}})? ?[{_HAN_PLACES}]{{1,3}}){{1,4}}(?:\d{{1,4}}(?![\d.,年]))?)"
    # 1 200, then 1,200.5 and 3.11.7, then .5
    r"|(?P<digits>\d{1,3}(?:[ '’]\d{3}(?!\d)){1,6}(?:[.,]\d{1,20})?"
    r"|\d{1,40}(?:[.,]\d{1,40}){0,9}"
    r"|(?<![^ (=<>])\.\d{1,20})"
)
_TWO_WORDS = rf"(?:{any_of(numerals.TENS)})[- ](?:{any_of(numerals.UNITS)})"
_IN_WORDS = (
    rf"(?<![a-z])(?P<word>{_TWO_WORDS}|{any_of(filter(str.isalpha, WORDS))}){_WORD_END}"
    rf"|(?P<ideographs>[{_HAN_DIGITS}十][{_HAN_DIGITS}{_HAN_PLACES}]{{0,15}}|(?<=分之)百)"
)
_SCALE = (
    rf"(?:(?:{_GAP}|-)(?P<scale>{any_of(name for name in SCALES if len(name) > 1)}){_WORD_END}"
    rf"|(?P<letter>[kmbt]){_WORD_END}(?!\d))?"
)
_UNIT = (
    rf"(?:(?:\.? ?|{_GAP}|-)"
    rf"(?:(?P<percent>\\?%|パーセント|(?:per ?cent|prozent|pct){_WORD_END})"
    rf"|(?P<after>{any_of(CURRENCIES)}){_WORD_END}(?! ?\d))"
    rf"|(?:{_GAP}|-)(?P<measure>{any_of(MEASURES)})(?![^\W_]))?"
)
_WRITTEN_IN_DIGITS = re.compile(rf"{_PREFIX}(?:{_IN_DIGITS}){_SCALE}{_UNIT}", re.IGNORECASE)
_WRITTEN_ANY_WAY = re.compile(rf"{_PREFIX}(?:{_IN_DIGITS}|{_IN_WORDS}){_SCALE}{_UNIT}", re.IGNORECASE)
_RANGE_WORD = re.compile(r" ?(?:[-–—~〜～/至到]|to|and|or|bis|und|から) ?")
_FIRST_OF_TWO_YEARS = re.compile(r"(?P<century>[12]\d)\d\d[-–/]")
_CHARS_BEFORE = 20
_NO_NAME = r"(?:About|Around|Roughly|Nearly|Almost|Only|Just|Over|Under|Some|At|By|From|With|The) "
_BEFORE_A_VERSION = re.compile(rf"(?:\b[vV]|\bversions? |(?<!\bp)(?!{_NO_NAME})[A-Z][\w+#.]*[ -])\Z")
_MAJOR_AND_MINOR = re.compile(r"\d+[.,]\d+")
# As a number, version 3.10 would be 3.1.
_CONFUSABLE_VERSION = re.compile(r"[1-9]\d?\.[1-3]0?")
# With fewer digits, a name often stands for words that its source spells out, as Q3 and CO2 do.
_MODEL_NUMBER_DIGITS = 3
# Written so, they are sizes of memory and not grams, metres or miles.
_SIZE_SUFFIXES = ("G", "M", "Mi")


def figures(text: str, *, spelled_out: bool) -> Iterator[Figure]:
    """The amounts written in digits, and with `spelled_out`, those written in words too."""
    pattern = _WRITTEN_ANY_WAY if spelled_out else _WRITTEN_IN_DIGITS
    matches = list(pattern.finditer(text))
    for match, following in zip_longest(matches, matches[1:]):
        starts_a_range = following and _RANGE_WORD.fullmatch(text, match.end(), following.start())
        yield _figure(match, following if starts_a_range else None)


def _figure(match: re.Match[str], range_end: re.Match[str] | None) -> Figure:
    before = match.string[max(0, match.start() - _CHARS_BEFORE) : match.start()]
    readings: list[frozenset[Fact]] = []
    facts: set[Fact] = set()
    for amount in _meanings(match, range_end, before):
        facts.add(amount)
        readings.append(frozenset({amount}))
        # $45 matches 45, either way round, but not €45 or 45 km.
        if amount.unit == ANY_UNIT:
            facts.add(Amount(amount.value, NO_UNIT))
        elif amount.unit != PERCENT:
            facts.add(Amount(amount.value, ANY_UNIT))
            readings.append(frozenset({Amount(amount.value, NO_UNIT)}))

    digits = match["digits"]
    if not facts and digits:
        # A list such as 1,2,3, or else a version.
        facts = {Amount(Decimal(part)) for part in digits.split(",") if part.isdigit()}
        facts = facts or {Version(digits)}
        readings = [frozenset(facts)]

    in_name = bool(re.search(r"[A-Z]-\Z", before))
    figure = Figure(match.start(), match.end(), tuple(readings), frozenset(facts), in_name)
    if not digits or match["percent"] or match["scale"]:
        return figure
    if not digits.isdigit():
        return _as_version_too(figure, match, before)
    follows_letters = re.search(r"[A-Za-z]\Z", before) and not re.search(r"\b[vV]\Z", before)
    if follows_letters and not (match["before"] or match["after"] or match["letter"]):
        return _as_part_of_name(figure, digits, before)
    return figure


def _as_version_too(figure: Figure, match: re.Match[str], before: str) -> Figure:
    """In a source, both 3.10 and 3.10.4 give version 3.10. In a claim, 3.10 is that version only after a name."""
    opening = _MAJOR_AND_MINOR.match(match["digits"])
    if not opening:
        return figure
    version = Version(opening[0].replace(",", "."))
    readings = figure.readings
    if match[0] == version.text and _BEFORE_A_VERSION.search(before):
        if _CONFUSABLE_VERSION.fullmatch(version.text):
            readings = ()
        readings += (frozenset({version}),)
    return replace(figure, readings=readings, facts=figure.facts | {version})


def _as_part_of_name(figure: Figure, digits: str, before: str) -> Figure:
    """The digits of H100 or IPv6, which are no amount."""
    facts: frozenset[Fact] = frozenset({Version(digits)})
    # After a whole word, a page has probably just lost a space.
    if re.search(r"[A-Za-z]{2}\Z", before):
        facts |= figure.facts
    readings: tuple[frozenset[Fact], ...] = ()
    # FY2024 is also written FY24.
    if len(digits) >= _MODEL_NUMBER_DIGITS and not before.endswith("FY"):
        readings = (frozenset({Version(digits)}), frozenset({Amount(Decimal(digits))}))
    return Figure(figure.start, figure.start + len(digits), readings, facts, in_name=True)


def _meanings(match: re.Match[str], range_end: re.Match[str] | None, before: str) -> set[Amount]:
    numbers = _numbers(match)
    scales = _scales(match)
    unit = _unit(match)
    meanings = {Amount(number * scale, unit) for number in numbers for scale in scales}

    # In "3 to 5 million", the first number may share the second's scale and unit.
    if range_end and scales == [1] and unit != PERCENT:
        shared_unit = _unit(range_end) or unit
        meanings |= {Amount(number * scale, shared_unit) for number in numbers for scale in _range_scales(range_end)}

    # The 20 of "2019–20" is 2020.
    years = _FIRST_OF_TWO_YEARS.fullmatch(before[-5:])
    if years and re.fullmatch(r"\d\d", match[0]):
        meanings.add(Amount(Decimal(years["century"] + match[0])))
    return meanings


def _numbers(match: re.Match[str]) -> list[Decimal]:
    """The values that the number itself may have, before its scale."""
    parts = match.groupdict()
    word = (parts.get("word") or "").lower()
    if word:
        is_article = word in ("a", "ein", "eine") and not match["scale"]
        if is_article or word not in WORDS:
            return []
        return [Decimal(WORDS[word])]

    ideographs = parts["han"] or parts.get("ideographs")
    if not ideographs:
        return numerals.digit_values(match["digits"])
    values = [numerals.han_value(ideographs)]
    # 千 is also the "kilo" of 千米 and 千克.
    if ideographs.endswith("千") and match.string.startswith(tuple("米克瓦卡"), match.end()):
        values.append(numerals.han_value(ideographs[:-1]))
    return values


def _scales(match: re.Match[str]) -> list[int]:
    name = match["scale"] or match["letter"] or ""
    scale = SCALES.get(name.casefold(), 1)
    # 5m may be metres, and 5t tonnes.
    if name in ("m", "t", "b") and not match["before"]:
        return [scale, 1]
    return [scale]


def _range_scales(range_end: re.Match[str]) -> list[int]:
    places = re.search(f"[{_HAN_PLACES}]+$", range_end["han"] or "")
    if places:
        return [int(numerals.han_value(places[0]))]
    return _scales(range_end)


def _unit(match: re.Match[str]) -> str:
    if match["percent"] or match["before"] == "百分之":
        return PERCENT
    currency = match["before"] or match["after"]
    if currency:
        return CURRENCIES.get(currency.casefold(), ANY_UNIT)
    if match["measure"] in _SIZE_SUFFIXES:
        return ANY_UNIT
    return MEASURES.get((match["measure"] or "").casefold(), ANY_UNIT)
