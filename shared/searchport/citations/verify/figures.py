"""Finding the figures in a text, in a form that is the same for every way of writing one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from searchport.citations.drafts import blanked
from searchport.citations.verify.numerals import CURRENCIES, HAN_DIGITS, HAN_PLACES, MONTHS, SCALES, WORDS, han, values

Fact = tuple[object, ...]


def _any_of(names: list[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


_NARROW = str.maketrans("０１２３４５６７８９．％＄￥\u00a0\u202f\u2009\n·٪", "0123456789.%$¥    .%")
_WIDE_COMMA = re.compile("(?<=[０-９])，(?=[０-９]{3})")
_GAP = r"[*_` ]{0,4}"
_END = r"(?![a-zäöü])"
_CURRENCY = _any_of(list(CURRENCIES))
_SIGN = _any_of([name for name in CURRENCIES if len(name) <= 3 and name < "\u3000"])
_DIGITS = r"\d{1,3}(?:[ '’]\d{3}(?!\d)){1,6}(?:[.,]\d{1,20})?|\d{1,40}(?:[.,]\d{1,40}){0,9}|(?<![^ (=<>])\.\d{1,20}"
_HAN = (
    rf"(?:\d{{1,9}}(?:,\d{{3}})?(?:\.\d{{1,9}})? ?[{HAN_PLACES}]{{1,3}}){{1,4}}"
    r"(?:\d{1,4}(?![\d.,年]))?"
)
_TENS = _any_of([name for name in WORDS if name.endswith("ty")])
_UNITS = _any_of([name for name in WORDS if f"twenty-{name}" in WORDS])
_SPELLED = (
    rf"(?<![a-z])(?P<word>(?:{_TENS})[- ](?:{_UNITS})|{_any_of([name for name in WORDS if name.isalpha()])}){_END}"
    rf"|(?P<ideographs>[{HAN_DIGITS}十][{HAN_DIGITS}{HAN_PLACES}]{{0,15}}|(?<=分之)百)"
)
_AMOUNT = (
    rf"(?:(?P<before>百分之|(?<![a-z])(?:{_SIGN})|[$€£¥]){_GAP})?(?:(?P<han>{_HAN})|(?P<digits>{_DIGITS})|WORD)"
    rf"(?:(?:{_GAP}|-)(?P<scale>{_any_of([name for name in SCALES if len(name) > 1])}){_END}"
    rf"|(?P<letter>[kmbt]){_END}(?!\d))?"
    rf"(?:(?:\.? ?|{_GAP}|-)(?:(?P<percent>\\?%|パーセント|(?:per ?cent|prozent|pct){_END})"
    rf"|(?P<after>{_CURRENCY}){_END}(?! ?\d)))?"
)
_IN_DIGITS = re.compile(_AMOUNT.replace("|WORD", ""), re.IGNORECASE)
_IN_ANY_FORM = re.compile(_AMOUNT.replace("WORD", _SPELLED), re.IGNORECASE)
_RANGE = re.compile(r" ?(?:[-–—~〜～/至到]|to|and|or|bis|und|から) ?")
# A list, because other capitals before a slash may be a unit, as in "5 GW/7 GW".
_NAMES = re.compile(r"(?<![\w/])(?:(?:HTTP|SPDY|SIP|RTSP|OS|PS)/\d(?:\.\d)?|24/7(?:/365)?)(?![\w%/]|[.,]\d)")
_MONTH = rf"(?<![a-z])(?=(?-i:[A-Z]))(?P<m>{_any_of(list(MONTHS))}){_END}"
_YEAR = r"(?P<y>[12]\d{3})(?!\d)"
_DAY = r"(?P<d>[0-3]?\d)(?:st|nd|rd|th)?(?![\d%]|[.,]\d)"
_DATES = tuple(
    re.compile(rf"(?<!\d)(?<!\d[.,]){form}", re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-/.](?P<m>[01]?\d)[-/.](?P<d>[0-3]?\d)(?!\d)",
        rf"(?P<d>[0-3]?\d)(?P<either>[./])(?P<m>[0-3]?\d)[./]{_YEAR}",
        rf"(?:{_YEAR} ?年 ?)?(?P<m>[01]?\d) ?月(?: ?(?P<d>[0-3]?\d) ?[日号])?",
        rf"{_DAY}\.? (?:of )?{_MONTH}(?:\.?,? {_YEAR})?",
        rf"{_MONTH}\.? {_DAY}(?:,? {_YEAR})?",
        rf"{_MONTH}(?:\.?,? (?:of )?{_YEAR})?",
    )
)


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    # A source supports the figure when it has every fact of any one reading.
    readings: tuple[frozenset[Fact], ...]
    facts: frozenset[Fact]
    # Part of a name such as COVID-19, which is no claim of the sentence it stands in.
    in_name: bool = False

    def among(self, facts: frozenset[Fact]) -> bool:
        return any(reading <= facts for reading in self.readings)


def claimed(text: str) -> list[Figure]:
    """The figures that a report must have support for: those written in digits, less names such as HTTP/2."""
    return [figure for figure in _figures(blanked(_NAMES, text, "\x00"), _IN_DIGITS) if figure.readings]


def stated(text: str) -> frozenset[Fact]:
    """All that a source's figures support, spelled-out ones included."""
    return frozenset(fact for figure in _figures(text, _IN_ANY_FORM) for fact in figure.facts)


def _figures(text: str, amounts: re.Pattern[str]) -> Iterator[Figure]:
    text = _WIDE_COMMA.sub(",", text).translate(_NARROW)
    for form in _DATES:
        yield from map(_date, form.finditer(text))
        text = blanked(form, text, "\x00")
    matches = list(amounts.finditer(text))
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        in_range = following and _RANGE.fullmatch(text, match.end(), following.start())
        yield _amount(match, following if in_range else None)


def _date(match: re.Match[str]) -> Figure:
    parts = match.groupdict()
    year, day = int(parts["y"] or 0), int(parts.get("d") or 0)
    month = int(parts["m"]) if parts["m"].isdigit() else MONTHS.get(parts["m"].casefold(), 0)
    readings: list[set[Fact]] = []
    facts: set[Fact] = {(each, "") for each in (year, day) if each}
    for m, d in [(month, day), (day, month)] if parts.get("either") == "/" else [(month, day)]:
        facts |= {("date", year, m, d), ("date", year, m, 0), ("date", 0, m, d), ("date", 0, m, 0)}
        readings.append({("date", year, m, d)})
        # A page often gives the year once and its other dates without one.
        readings.append({("undated", m, d), (year, "")})
        facts |= set() if year else {("undated", m, d), ("undated", m, 0)}
    has_digits = any(map(str.isdigit, match[0]))
    return Figure(match.start(), match.end(), tuple(map(frozenset, readings)) if has_digits else (), frozenset(facts))


def _amount(match: re.Match[str], range_end: re.Match[str] | None) -> Figure:
    """In a range such as 3 to 5 million, the first number may share the second's scale and unit."""
    before = match.string[max(0, match.start() - 5) : match.start()]
    numbers, unit = _numbers(match), _unit(match)
    meanings = {(number * scale, unit) for number in numbers for scale in _scales(match)}
    if range_end and _scales(match) == [1] and unit != "%":
        meanings |= {(n * scale, _unit(range_end) or unit) for n in numbers for scale in _range_scales(range_end)}
    if (years := re.fullmatch(r"([12]\d)\d\d[-–/]", before)) and re.fullmatch(r"\d\d", match[0]):
        meanings.add((Decimal(years[1] + match[0]), ""))
    readings: list[set[Fact]] = [{meaning} for meaning in meanings]
    facts: set[Fact] = set(meanings)
    for value, unit in meanings:
        # An amount matches one with no currency beside it, but not one in another currency.
        facts |= set() if unit == "%" else {(value, "")} if unit else {(value, "bare")}
        readings += [] if unit in ("", "%") else [{(value, "bare")}]
    if not numbers and match["digits"]:
        facts = {(Decimal(part), "") for part in match["digits"].split(",") if part.isdigit()} or {(match["digits"],)}
        readings = [facts]
    if re.search(r"[A-Za-z]\Z", before) and match[0].isdigit() and not re.search(r"\b[vV]\Z", before):
        readings, facts = [], facts if re.search(r"[A-Za-z]{2}\Z", before) else set()
    in_name = bool(re.search(r"[A-Z]-\Z", before))
    return Figure(match.start(), match.end(), tuple(map(frozenset, readings)), frozenset(facts), in_name)


def _numbers(match: re.Match[str]) -> list[Decimal]:
    parts = match.groupdict()
    if word := parts.get("word"):
        value = WORDS.get(word.lower())
        is_article = word.lower() in ("a", "ein", "eine") and not match["scale"]
        return [] if value is None or is_article else [Decimal(value)]
    if ideographs := parts["han"] or parts.get("ideographs"):
        # 千 is also the "kilo" of 千米 and 千克.
        kilo = ideographs.endswith("千") and match.string.startswith(tuple("米克瓦卡"), match.end())
        return [han(ideographs), han(ideographs[:-1])] if kilo else [han(ideographs)]
    return values(match["digits"])


def _scales(match: re.Match[str]) -> list[int]:
    name = match["scale"] or match["letter"] or ""
    scale = SCALES.get(name.casefold(), 1)
    # 5m may be metres, and 5t tonnes.
    return [scale, 1] if name in ("m", "t", "b") and not match["before"] else [scale]


def _range_scales(match: re.Match[str]) -> list[int]:
    places = re.search(f"[{HAN_PLACES}]+$", match["han"] or "")
    return [int(han(places[0]))] if places else _scales(match)


def _unit(match: re.Match[str]) -> str:
    if match["percent"] or match["before"] == "百分之":
        return "%"
    return CURRENCIES.get((match["before"] or match["after"] or "").casefold(), "")
