"""Accents that are drawn apart from their letters, as TeX's older fonts do: "Poincar´e".

The text alone cannot say which letter has the accent, or whether it is an apostrophe ("it´s"). Its position does.
"""

import re
import unicodedata

import pypdfium2
from pypdfium2 import raw

_COMBINING = {
    "`": "\u0300",
    "´": "\u0301",
    "ˆ": "\u0302",
    "^": "\u0302",
    "˜": "\u0303",
    "~": "\u0303",
    "¯": "\u0304",
    "˘": "\u0306",
    "˙": "\u0307",
    "¨": "\u0308",
    "˚": "\u030a",
    "˝": "\u030b",
    "ˇ": "\u030c",
    "¸": "\u0327",
    "˛": "\u0328",
}
_ACCENTS = re.escape("".join(_COMBINING))
_ACCENT = re.compile(f"[{_ACCENTS}]")
_LETTER = rf"[^\W\d_{_ACCENTS}]"
_ACCENTED_WORD = re.compile(rf"(?<!{_LETTER}){_LETTER}*+(?:[{_ACCENTS}]{_LETTER}*+)++")
# An accent goes on an i or a j that has lost its dot.
_DOTLESS = {"ı": "i", "ȷ": "j"}


def find_loose_accents(characters: pypdfium2.PdfTextPage, text: str) -> dict[str, str]:
    """The right spelling of each such word of a page, by `_key`."""
    if not _ACCENT.search(text):
        return {}
    spellings = {}
    for word in _ACCENTED_WORD.finditer(characters.get_text_range()):
        spelling = _composed(characters, word)
        if spelling != word[0]:
            spellings[_key(word[0])] = spelling
    return spellings


def mend_accents(text: str, spellings: dict[str, str]) -> str:
    if not spellings:
        return text
    return _ACCENTED_WORD.sub(lambda word: spellings.get(_key(word[0]), word[0]), text)


def _key(word: str) -> str:
    """The same wherever the accents stand, since liteparse may order them otherwise than PDFium."""
    return _ACCENT.sub("", word) + "".join(sorted(_ACCENT.findall(word)))


def _composed(characters: pypdfium2.PdfTextPage, word: re.Match[str]) -> str:
    pieces = list(word[0])
    letters = [place for place, piece in enumerate(pieces) if piece not in _COMBINING]
    if not letters:
        return word[0]
    # PDFium counts in UTF-16 units, and a mathematical letter takes two.
    start = len(word.string[: word.start()].encode("utf-16-le")) // 2
    spans = [_span(characters, start + place) for place in range(len(pieces))]
    for accent in _ACCENT.finditer(word[0]):
        centre = sum(spans[accent.start()]) / 2
        base = next((place for place in letters if spans[place][0] < centre < spans[place][1]), None)
        if base is not None:
            pieces[base] = _DOTLESS.get(pieces[base], pieces[base]) + _COMBINING[accent[0]]
            pieces[accent.start()] = ""
    return unicodedata.normalize("NFC", "".join(pieces))


def _span(characters: pypdfium2.PdfTextPage, text_index: int) -> tuple[float, float]:
    """A character's left and right edges."""
    index = raw.FPDFText_GetCharIndexFromTextIndex(characters, text_index)
    if index < 0:
        return 0.0, 0.0
    left, _, right, _ = characters.get_charbox(index)
    return left, right
