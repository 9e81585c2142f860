"""The terms by which a question and a text are matched, in any script."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

import Stemmer

from searchport.passages import english
from searchport.util.text import CJK

# Korean has spaces, but joins particles to its words.
_SYLLABIC = CJK + "\uac00-\ud7a3"
# Thai, Lao, Burmese and Khmer.
_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"
_SYLLABIC_RUN = re.compile(f"[{_SYLLABIC}]+")
_RUN = re.compile(f"[{_SYLLABIC}]+|[{_UNSPACED}]+")
# `\w` leaves out the vowel signs of Indian scripts.
_PUNCTUATION = re.compile(f"[^\\w \n\u0900-\u0963\u0966-\u0dff{_UNSPACED}]")
# Accents, Hebrew and Arabic vowel marks, and invisible joiners. The Russian stemmer needs й as it is.
_MARKS = re.compile("[\xad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670\u200c\u200d](?<!и\u0306)")
_UNDECOMPOSED = {"ı": "i", "ł": "l", "ø": "o", "đ": "d", "æ": "ae", "œ": "oe", "・": " "}
# Each stemmer, with the first letter of its script and the first one past it.
_ALPHABETS = (
    ("english", "0", "\u0250"),
    ("greek", "\u0370", "\u0400"),
    ("russian", "\u0400", "\u0500"),
    ("arabic", "\u0600", "\u0700"),
    ("hindi", "\u0900", "\u0980"),
    ("tamil", "\u0b80", "\u0c00"),
)
_ARABIC = re.compile("[\u0600-\u06ff]")
# What makes a Chinese or Japanese sentence a question, and its particles. They are rare in answers, and so would
# count for much.
_UNSPACED_STOP_WORDS = re.compile(
    "为什么|是什么|有哪些|什么时候|什么|怎么样|怎么办|怎么|怎样|如何|哪些|哪里|哪个|多少|是否|请问|[的吗呢哪谁是]|ですか|ますか|とは"
)
_QUOTED_CODE = re.compile(r"`([^`\s]{1,60})`")
# What shows that a word is code: the dash of a flag, a dot within a name, or a mark that prose has little use for.
_CODE_MARK = re.compile(r"^--?[^-]|\w\.\w|[#$%&*+/:;<=>@\\^_|~{}\[\]]")
# Such marks as prose does use them: alone, or to end a word.
_PROSE_MARK = re.compile(r"\w+[:;%*]|[:;/&]")
_QUOTES = "\"'“”‘’,"
# Each term is a pass over the text, so a pasted page must not become the question.
_MOST_TERMS = 120
_MOST_RUN_CHARS = 60
_MOST_SYMBOLS = 10
_MOST_CHARS = 4000


@dataclass(frozen=True)
class Question:
    """A question as the things to look for."""

    text: str
    # In order: the stems of its words, and overlapping pieces of what it has in scripts that do not mark words.
    terms: tuple[str, ...]
    pieces: frozenset[str]
    # Finds, in normalised text, every word that may have one of the stems.
    candidates: re.Pattern[str]
    # What it writes as code, to be matched exactly.
    symbols: tuple[str, ...]
    # Strings that a text which answers it probably contains, once its letter case is folded.
    clues: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Question":
        text = " ".join(text[:_MOST_CHARS].split())
        symbols = tuple(dict.fromkeys(_symbols(text)))[:_MOST_SYMBOLS]
        words = _key_words(english.FRAMING.sub(" ", text.lower())) or _key_words(text)
        if not (words or symbols):
            words = normalised(text).split()
        words = words[:_MOST_TERMS]
        terms = tuple(_terms(words))[:_MOST_TERMS]
        pieces = frozenset(filter(_RUN.match, terms))
        spaced = [form for word in words if not _RUN.match(word) for form in _forms(word)]
        beginnings = "|".join(sorted(set(map(_beginning_pattern, spaced)))) or "(?!)"
        candidates = re.compile(f" ((?:{beginnings})[^ \n]*)")
        accented = [word for word in re.findall(r"\w+", _RUN.sub(" ", text.casefold())) if not word.isascii()]
        clues = {*map(_beginning, spaced + accented[:_MOST_TERMS]), *pieces, *map(str.casefold, symbols)}
        return cls(text, terms, pieces, candidates, symbols, tuple(sorted(clues)))

    def find_terms(self, text: str) -> Iterator[tuple[int, str]]:
        """The place and the term of each match in a normalised text, in which a space stands before every word."""
        wanted = set(self.terms)
        for found in self.candidates.finditer(text):
            term = stem(found[1])
            if term in wanted:
                yield found.start(1), term
        for piece in self.pieces:
            place = text.find(piece)
            while place >= 0:
                yield place, piece
                place = text.find(piece, place + 1)


def terms_of(text: str) -> list[str]:
    """The terms that a text would have as a question."""
    return list(_terms(_key_words(text)))


def normalised(text: str) -> str:
    """The text's words between spaces, in one case and width and with no accents. Lines stay apart."""
    if text.isascii():
        return _PUNCTUATION.sub(" ", text.lower().replace("_", " "))
    text = _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    for letter, plain in _UNDECOMPOSED.items():
        text = text.replace(letter, plain)
    text = _PUNCTUATION.sub(" ", unicodedata.normalize("NFC", text).replace("_", " "))
    return _RUN.sub(r" \g<0> ", text)


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """The word's stem, in the language that its script suggests."""
    word = english.BASE_FORM.get(word, word)
    for language, first, past in _ALPHABETS:
        if first <= word < past:
            # A stemmer is not thread-safe, and is cheap to make without its cache.
            return str(Stemmer.Stemmer(language, 0).stemWord(word))
    return word


def symbol_pattern(symbol: str) -> re.Pattern[str]:
    """Matches the symbol where it is not part of a longer one."""
    first, last = symbol[0], symbol[-1]
    before = r"\w" if first.isalnum() else re.escape(first)
    if first == "-":
        # A hyphen within a word is no flag.
        before += r"\w"
    after = r"\w-" if last.isalnum() or last == "_" else re.escape(last)
    literal = re.escape(symbol)
    return re.compile(f"{literal}(?<![{before}]{literal})(?![{after}])")


def _key_words(text: str) -> list[str]:
    return [word for word in _UNSPACED_STOP_WORDS.sub(" ", normalised(text)).split() if word not in english.STOP_WORDS]


def _terms(words: list[str]) -> Iterator[str]:
    for word in words:
        if _RUN.match(word):
            yield from _pieces(word[:_MOST_RUN_CHARS])
        else:
            yield stem(word)


def _forms(word: str) -> list[str]:
    """The word, and its forms that may start differently."""
    base = _irregular_by_stem().get(stem(word))
    return [word, base, *english.FORMS[base]] if base else [word]


@cache
def _irregular_by_stem() -> dict[str, str]:
    return {stem(word): word for word in english.FORMS}


def _beginning(word: str) -> str:
    """What the regular forms of a word start with. A stemmer may change a stem's last letter."""
    if word in english.BASE_FORM:
        return word
    shared = stem(word)
    while not word.startswith(shared):
        shared = shared[:-1]
    if len(shared) > 4:
        return shared[:-1]
    return shared or word


def _beginning_pattern(word: str) -> str:
    if _ARABIC.match(word):
        # Arabic joins articles and prepositions to the front of a word.
        return f"[^ \n]{{0,4}}{re.escape(stem(word)[:2])}"
    return re.escape(_beginning(word))


def _pieces(run: str) -> list[str]:
    pairs = ["".join(pair) for pair in pairwise(run)]
    if _SYLLABIC_RUN.match(run):
        return [*run, *pairs]
    # A single letter of an alphabet means nothing.
    triples = [pair + letter for pair, letter in zip(pairs, run[2:], strict=False)]
    return [*pairs, *triples]


def _symbols(question: str) -> Iterator[str]:
    yield from _QUOTED_CODE.findall(question)
    for word in _RUN.sub(" ", _QUOTED_CODE.sub(" ", question)).split():
        word = _without_sentence_marks(word)
        if len(word) <= 60 and _CODE_MARK.search(word) and not _PROSE_MARK.fullmatch(word):
            yield word


def _without_sentence_marks(word: str) -> str:
    """A word less the punctuation round it, and less a function's arguments or a flag's value."""
    word = word.rstrip("？").strip(_QUOTES).removesuffix(".")
    if len(word) > 2:
        # Or else the question mark is the symbol, as in `$?`.
        word = word.removesuffix("?").strip(_QUOTES)
    if call := re.match(r"\(?([\w.-]+)[=()]", word):
        return call[1]
    return word
