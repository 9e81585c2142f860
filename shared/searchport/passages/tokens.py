"""How many tokens a text is by o200k_base, closely enough to fill a budget, with no tokenizer to load.

The estimate is a weighted count of what the text is made of. The weights come from a least-squares fit to that
tokenizer's counts, on prose in over a hundred languages and on code, tables and URLs, with too low an estimate
counting as the greater error. For a limit that must never be passed, use `util.text.tokens`.
"""

import re
from functools import cache, lru_cache
from math import ceil
from string import ascii_lowercase

_MARK = r"[!-/:-@\[-`{-~]"
# Each match of a pattern costs so many tokens. They are compiled on first use, which a cold start need not wait for.
_ASCII_COSTS = (
    (r"[A-Z]*[a-z]+|[A-Z]+", 0.61),  # a word, before its letters are charged
    (r"[A-Z](?=[A-Z])", 0.13),  # a capital within a word
    (r"[0-9]{1,3}", 1.09),
    (r" [0-9]", 0.56),  # a space never joins the number after it
    (rf"(?: {_MARK}|{_MARK}(?![A-Za-z])){_MARK}*\n*", 1.11),  # a run of punctuation
    (rf"{_MARK}(?<!{_MARK}.)(?<! .)(?=[A-Za-z])", 0.26),  # one mark that joins the word after it
    (rf"({_MARK})(?<={_MARK}{_MARK}.)(?<!\1\1)", 0.88),  # the third and later marks of a mixed run
    (rf"\n(?<!{_MARK}\n)(?<!\n\n)|[ \t]{{2,32}}", 0.84),  # a line break or an indent
    (r"([^\w\s])\1{15}", 1.0),  # a long rule
)
# What two letters in a row add, in eighths of a token: a pair that common words have seldom splits a word.
# The row is the first letter and the column is the second, both from a to z.
_PAIR_EIGHTHS = """
    60009900290030909100800002 48960909509000198000099909 39090905590000000040249900 03023699699910000970000909
    11000078999300200001900039 28950649590000099040099009 94090900090992831009009909 10290000090000009000209900
    04000500508270003020909992 00006099999009699903099909 99900400408000909905999900 58900000009000309921019009
    00000009301129009900399920 12002000701005309002509040 02009030790140009020000200 09090694399090000041399009
    99909999399099990059099999 43000903090000200100500030 89500990291000230211170500 41301000099070200010000909
    20200030362001000000699009 78090909500000109000999995 60900090090009079009099990 00799999090509929000909008
    70997990099999009103990900 50090909999000099929000000
"""
# The first and last code point of a script, and what one of its characters costs.
_SCRIPT_COSTS = (
    (0x00A0, 0x00FF, 1.04),  # Latin-1
    (0x0100, 0x036F, 0.65),  # other accented letters
    (0x0370, 0x03FF, 0.41),  # Greek
    (0x0410, 0x0451, 0.27),  # Russian
    (0x0400, 0x052F, 0.59),  # other Cyrillic
    (0x0530, 0x058F, 0.41),  # Armenian
    (0x0590, 0x05FF, 0.51),  # Hebrew
    (0x0600, 0x066F, 0.38),  # Arabic
    (0x0670, 0x06FF, 1.1),  # letters added to Arabic for other languages
    (0x0A00, 0x0A7F, 0.66),  # Gurmukhi
    (0x0B00, 0x0B7F, 1.17),  # Odia
    (0x0D80, 0x0DFF, 0.66),  # Sinhala
    (0x0900, 0x0E7F, 0.47),  # the other Indian scripts, and Thai
    (0x0E80, 0x0FFF, 2.0),  # Lao and Tibetan
    (0x1000, 0x109F, 0.66),  # Burmese
    (0x10A0, 0x10FF, 0.41),  # Georgian
    (0x1780, 0x17FF, 0.66),  # Khmer
    (0x1E00, 0x1EFF, 0.1),  # Vietnamese, whose words are mostly paid for by their other letters
    (0x2000, 0x206F, 1.06),  # punctuation
    (0x2070, 0x2BFF, 2.03),  # symbols
    (0x3000, 0x303F, 1.06),  # Chinese and Japanese punctuation
    (0x3040, 0x30FF, 0.53),  # kana
    (0x4E00, 0x9FFF, 1.75),  # Han, unless it is a common simplified character
    (0xAC00, 0xD7A3, 0.71),  # Hangul
    (0xFF00, 0xFF65, 1.06),  # full-width forms
    (0x1F300, 0x1FAFF, 2.3),  # emoji
)
_COMMON_HAN_COST = 0.85
# GB 2312 lists the 3,755 most common Han characters first, under these leading bytes.
_COMMON_HAN_BYTES = range(0xB0, 0xD8)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_SPACE_BEFORE_HAN = re.compile(" [\u3040-\u9fff]")
_SPACE_BEFORE_HAN_COST = 1.09
_RUSSIAN_LETTER = re.compile("[\u0410-\u044f]")
_ONLY_IN_RUSSIAN = re.compile("[ыэ]")
_NEVER_IN_RUSSIAN = re.compile("[\u0452-\u052f]")
# The tokenizer knows fewer words of the other languages that use Russian letters.
_NOT_RUSSIAN_SURCHARGE = 0.14


def estimate_tokens(text: str) -> int:
    """Seldom more than a twentieth too low on a text of a hundred tokens or more, and up to a third too high."""
    return ceil(fractional_tokens(text))


def fractional_tokens(text: str) -> float:
    """The estimate before rounding, for adding up the parts of a text."""
    tokens = sum(cost * len(re.findall(pattern, text)) for pattern, cost in _ASCII_COSTS)
    tokens += _letter_pair_tokens(text)
    if not text.isascii():
        tokens += _other_script_tokens(text)
    return tokens


def _letter_pair_tokens(text: str) -> float:
    letters = text.encode("ascii", "replace").lower()
    eighths = _pair_table()
    total = 0
    for start in (0, 1):
        # Two bytes read as one number index the table. The second pass takes the pairs that the first steps over.
        end = start + max(0, len(letters) - start) // 2 * 2
        total += sum(map(eighths.__getitem__, memoryview(letters)[start:end].cast("H")))
    return total / 8


@cache
def _pair_table() -> bytes:
    table = bytearray(1 << 16)
    for first, row in zip(ascii_lowercase, _PAIR_EIGHTHS.split(), strict=True):
        for second, eighths in zip(ascii_lowercase, row, strict=True):
            [pair] = memoryview((first + second).encode()).cast("H")
            table[pair] = int(eighths)
    return bytes(table)


def _other_script_tokens(text: str) -> float:
    tokens = sum(map(_character_tokens, _NOT_ASCII.findall(text)))
    tokens += _SPACE_BEFORE_HAN_COST * len(_SPACE_BEFORE_HAN.findall(text))
    if _NEVER_IN_RUSSIAN.search(text) or not _ONLY_IN_RUSSIAN.search(text):
        tokens += _NOT_RUSSIAN_SURCHARGE * len(_RUSSIAN_LETTER.findall(text))
    return tokens


@lru_cache(maxsize=8192)
def _character_tokens(character: str) -> float:
    if "\u4e00" <= character <= "\u9fff" and character.encode("gb2312", "replace")[0] in _COMMON_HAN_BYTES:
        return _COMMON_HAN_COST
    for first, last, cost in _SCRIPT_COSTS:
        if first <= ord(character) <= last:
            return cost
    # The tokenizer spells out any other script byte by byte.
    return len(character.encode(errors="replace"))
