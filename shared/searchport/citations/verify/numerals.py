"""Numbers and months as several languages write them."""

import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import count


def _counted(names: str, start: int = 1, step: int = 1) -> dict[str, int]:
    """Numbers the space-separated groups in turn. The names within a group, split by "/", share its number."""
    numbers = {}
    for group, number in zip(names.split(), count(start, step)):
        numbers.update(dict.fromkeys(group.split("/"), number))
    return numbers


UNITS = _counted(
    "one/first two/second three/third four/fourth five/fifth six/sixth seven/seventh eight/eighth nine/ninth"
)
TENS = _counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
_GERMAN_UNITS = _counted("ein zwei drei vier fünf sechs sieben acht neun")
_GERMAN_TENS = _counted("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig", 20, 10)
WORDS = {
    **UNITS,
    **TENS,
    **_GERMAN_UNITS,
    **_GERMAN_TENS,
    **_counted("ten/tenth/zehn eleven/eleventh/elf twelve/twelfth/dozen/zwölf thirteen/thirteenth/dreizehn", 10),
    **_counted("fourteen/fourteenth/vierzehn fifteen/fifteenth/fünfzehn sixteen/sixteenth/sechzehn", 14),
    **_counted(
        "seventeen/seventeenth/siebzehn eighteen/eighteenth/achtzehn nineteen/nineteenth/neunzehn twentieth", 17
    ),
    **_counted("zero/null a/eine/eins twice", 0),
    **{f"{ten}{gap}{unit}": a + b for ten, a in TENS.items() for unit, b in UNITS.items() for gap in "- "},
    **{f"{unit}und{ten}": a + b for ten, a in _GERMAN_TENS.items() for unit, b in _GERMAN_UNITS.items()},
}
MONTHS = _counted(
    "january/jan/januar february/feb/februar march/mar/märz april/apr may/mai june/jun/juni july/jul/juli august/aug "
    "september/sept/sep october/oct/oktober/okt november/nov december/dec/dezember/dez"
)
SCALES = {
    name: 10**power
    for names, power in {
        "hundred hundert": 2,
        "thousand tausend tsd k": 3,
        "lakh": 5,
        "million millions millionen millones mio mln mn m": 6,
        "crore": 7,
        "billion billions milliarde milliarden milliard milliards mrd bn b": 9,
        "trillion trillions billionen tn t": 12,
    }.items()
    for name in names.split()
}
# Each name of a currency, with its sign.
CURRENCIES = {
    name: names[0]
    for names in (
        "$ usd dollar dollars 美元 ドル",
        "€ eur euro euros 欧元 ユーロ",
        "£ gbp 英镑",
        "¥ jpy cny rmb yen yuan 円 日元 元",
    )
    for name in names.split()
}

HAN_DIGITS = _counted("零/〇 一 二/两/兩 三 四 五 六 七 八 九", 0)
HAN_PLACES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8, "兆": 10**12}

# 1,200.5, and India's 1,20,000
_COMMAS_GROUP = re.compile(r"[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?")
# 1.200,5
_POINTS_GROUP = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?")
_UNGROUPED = re.compile(r"\d*(?:[.,]\d+)?")


def any_of(names: Iterable[str]) -> str:
    """A pattern for any of the names, which prefers the longest."""
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


def han_value(text: str) -> Decimal:
    """The value of a Chinese or Japanese number, such as 三十五, 1.2万亿 or 1億2000万.

    These count in groups of four places: 十, 百 and 千 build a group, and 万 and above multiply it.
    """
    total = Decimal(0)
    group = Decimal(0)
    digits = Decimal(0)
    for token in re.findall(r"\d+(?:\.\d+)?|\w", text.replace(",", "")):
        place = HAN_PLACES.get(token)
        if place is None:
            digits = digits * 10 + Decimal(HAN_DIGITS.get(token, token))
            continue
        if place < 10**4:
            group += (digits or 1) * place
        elif total < place:
            # A larger place multiplies all that came before it, as in 万亿.
            total = (total + group + digits or Decimal(1)) * place
            group = Decimal(0)
        else:
            total += (group + digits) * place
            group = Decimal(0)
        digits = Decimal(0)
    return total + group + digits


def digit_values(digits: str) -> list[Decimal]:
    """What digits with separators may mean: 1.200 is two numbers, by the writer's language, and 1.2.3 is none."""
    digits = re.sub(r"[ '’]", "", digits)
    values = []
    if _COMMAS_GROUP.fullmatch(digits):
        values.append(Decimal(digits.replace(",", "")))
    elif _UNGROUPED.fullmatch(digits):
        values.append(Decimal(digits.replace(",", ".")))
    if _POINTS_GROUP.fullmatch(digits):
        values.append(Decimal(digits.replace(".", "").replace(",", ".")))
    return values
