"""Numbers and months as several languages write them."""

import re
from decimal import Decimal
from itertools import count


def _counted(names: str, start: int = 1, step: int = 1) -> dict[str, int]:
    return {name: n for group, n in zip(names.split(), count(start, step)) for name in group.split("/")}


_UNITS = _counted(
    "one/first two/second three/third four/fourth five/fifth six/sixth seven/seventh eight/eighth nine/ninth"
)
_TENS = _counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
_EINER = _counted("ein zwei drei vier fünf sechs sieben acht neun")
_ZEHNER = _counted("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig", 20, 10)
WORDS = {
    **_UNITS,
    **_TENS,
    **_EINER,
    **_ZEHNER,
    **_counted("ten/tenth/zehn eleven/eleventh/elf twelve/twelfth/dozen/zwölf thirteen/thirteenth/dreizehn", 10),
    **_counted("fourteen/fourteenth/vierzehn fifteen/fifteenth/fünfzehn sixteen/sixteenth/sechzehn", 14),
    **_counted(
        "seventeen/seventeenth/siebzehn eighteen/eighteenth/achtzehn nineteen/nineteenth/neunzehn twentieth", 17
    ),
    **_counted("zero/null a/eine/eins twice", 0),
    **{f"{ten}{gap}{unit}": a + b for ten, a in _TENS.items() for unit, b in _UNITS.items() for gap in "- "},
    **{f"{unit}und{ten}": a + b for ten, a in _ZEHNER.items() for unit, b in _EINER.items()},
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

_DIGITS = _counted("零/〇 一 二/两/兩 三 四 五 六 七 八 九", 0)
_PLACES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8, "兆": 10**12}
HAN_DIGITS, HAN_PLACES = "".join(_DIGITS), "".join(_PLACES)


def han(text: str) -> Decimal:
    """The value of a Chinese or Japanese number, such as 三十五, 1.2万亿 or 1億2000万."""
    total = section = digits = Decimal(0)
    for token in re.findall(r"\d+(?:\.\d+)?|\w", text.replace(",", "")):
        place = _PLACES.get(token)
        if not place:
            digits = digits * 10 + Decimal(_DIGITS.get(token, token))
        elif place < 10**4:
            section, digits = section + (digits or 1) * place, Decimal(0)
        else:
            total = (
                ((total + section + digits) or Decimal(1)) * place
                if total < place
                else total + (section + digits) * place
            )
            section = digits = Decimal(0)
    return total + section + digits


def values(digits: str) -> list[Decimal]:
    """What digits with separators may mean: 1.200 is two numbers, by the writer's language, and 1.2.3 is none."""
    digits = re.sub(r"[ '’]", "", digits)
    found = []
    if re.fullmatch(r"[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?", digits):
        found.append(digits.replace(",", ""))
    elif re.fullmatch(r"\d*(?:[.,]\d+)?", digits):
        found.append(digits.replace(",", "."))
    if re.fullmatch(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?", digits):
        found.append(digits.replace(".", "").replace(",", "."))
    return [Decimal(each) for each in found]
