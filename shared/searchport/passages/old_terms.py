"""The terms by which a question and a passage are matched, in any script."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import chain, cycle
from operator import add

import Stemmer

from searchport.util.text import CJK

# Korean has spaces, but joins particles to its words.
_SYLLABIC = CJK + "\uac00-\ud7a3"
# Thai, Lao, Burmese and Khmer.
_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"
_RUN = re.compile(f"([{_SYLLABIC}]+)|([{_UNSPACED}]+)")
# `\w` leaves out the vowel signs of Indian scripts.
_WORD = re.compile(r"[\w\u0900-\u0963\u0966-\u0dff]+")
_LINK_TARGET = re.compile(r"\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*)?")
# Accents, Hebrew and Arabic vowel marks, and invisible joiners. The Russian stemmer needs й as it is.
_MARKS = re.compile("[\xad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670\u200c\u200d](?<!и\u0306)")
_UNDECOMPOSED = (("ı", "i"), ("ł", "l"), ("ø", "o"), ("đ", "d"), ("æ", "ae"), ("œ", "oe"), ("・", " "))
# Each language, with the range in which its words sort.
_ALPHABETS = (
    ("english", "0", "\u0250"),
    ("greek", "\u0370", "\u0400"),
    ("russian", "\u0400", "\u0500"),
    ("arabic", "\u0600", "\u0700"),
    ("hindi", "\u0900", "\u0980"),
    ("tamil", "\u0b80", "\u0c00"),
)
_AFTER_ALPHABETS = max(after for _, _, after in _ALPHABETS)

_STOP_WORDS = frozenset(
    _WORD.findall("""
    a about an and are as at be been by can could did do does for from had has have how i if in into is it its many me
    much my of on or s should that the their there these they this those to was we were what when where which who whom
    whose why will with would you your
    """)
)


def words(text: str) -> list[str]:
    """Words in one case and width, with no accents. Scripts that do not mark words give overlapping pieces."""
    text = _LINK_TARGET.sub(" ", text).replace("_", " ")
    if text.isascii():
        return _WORD.findall(text.lower())
    parts = _RUN.split(_folded(text))
    return [word for cut, part in zip(cycle(_CUTS), parts) if part for word in cut(part)]


def key_words(question: str) -> list[str]:
    """The question's words without the empty ones, unless it has no others."""
    every = words(question)
    return [word for word in every if word not in _STOP_WORDS] or every


def stems(vocabulary: Iterable[str]) -> dict[str, str]:
    """Each word's stem, by the language that its script suggests."""
    found = {word: word for word in vocabulary}
    ordered = sorted(word for word in found if word < _AFTER_ALPHABETS)
    for language, first, after in _ALPHABETS:
        if group := ordered[bisect_left(ordered, first) : bisect_left(ordered, after)]:
            # A stemmer is not thread-safe, and is cheap to make without its cache.
            found.update(zip(group, Stemmer.Stemmer(language, 0).stemWords(group), strict=True))
    return found


def _folded(text: str) -> str:
    text = _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    for letter, plain in _UNDECOMPOSED:
        text = text.replace(letter, plain)
    return unicodedata.normalize("NFC", text)


def _singles_and_pairs(run: str) -> Iterable[str]:
    return chain(run, map(add, run, run[1:]))


def _pairs_and_triples(run: str) -> Iterable[str]:
    """A single letter of an alphabet means nothing."""
    pairs = list(map(add, run, run[1:]))
    return chain(pairs, map(add, pairs, run[2:]))


# `_RUN.split` gives other text, a syllabic run and an unspaced run, in turn.
_CUTS: tuple[Callable[[str], Iterable[str]], ...] = (_WORD.findall, _singles_and_pairs, _pairs_and_triples)
