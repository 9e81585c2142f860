"""Finding the quotations in a text, and comparing one with a source by its words alone."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from searchport.citations.addresses import LINK_TARGET, TAG
from searchport.citations.drafts import ANY_MARK
from searchport.util.text import CJK

# A page's own reference numbers, which are no part of what it says.
FOOTNOTE = r"\[\^?\d{1,3}(?:(?:, |[-–])\d{1,3}){0,20}\\?\]"

_QUOTED = re.compile(
    r"„[^„“”\"]++[“”\"]|“[^“”]++”|«[^«»]++»|»[^«»]++«|「[^「」]++」|『[^『』]++』|＂[^＂]++＂"
    # After a letter or a digit, a straight mark closes a quotation or means inches.
    r"|(?<![A-Za-z\d])[\"“](?!\s)[^\"“”]++[\"”]"
    # Single marks need two words inside them, and one within a word is an apostrophe.
    r"|(?<![^\s(])['‘](?=[^\W\d]\w*+ \w)(?:[^'‘’]|(?<=\w)['’](?=\w))++['’]"
)
_WORD = re.compile(rf"[{CJK}]|\d+(?:[.,]\d+)*|[^\W\d_{CJK}]+|[%$€£]")
_MARK_OR_FOOTNOTE = re.compile(rf"{ANY_MARK}|{FOOTNOTE}")
# An ellipsis or an editor's bracket. The bracket takes the rest of its word with it, as in "[T]he".
_OMISSION = re.compile(r"(\. ?\. ?\.|…|⋯|(?:(?<![A-Za-z])[A-Za-z]++)?\[[^\[\]]*+\][A-Za-z]*+)")
# A negation of the words that come next, as in "was never" and "has not been".
_NEGATION = re.compile(
    r"(?:\b(?:not(?! only| just)|never|no|cannot|nicht|nie|kein\w*)|n['’]t)\b"
    r"(?: (?:be|been|yet|ever|always|an?))?\s*+\Z"
)
_BRACKET = re.compile(r"[\[\]]")
_NEGATION_CHARS = 40
# Each further place that is tried costs a pass over the text.
_MAX_OCCURRENCES = 5
_COINED_TERM = re.compile(r"\W(?:no-)?([a-z\d]++(?:-[a-z\d]++){0,2})[.,]?\W", re.IGNORECASE)
_LINK = re.compile(rf"\[([^\[\]]*+)\]{LINK_TARGET.pattern}")


class Piece(NamedTuple):
    """A stretch of a quotation between its omissions and insertions."""

    words: tuple[str, ...]
    # Whether what was inserted before it negates it.
    negated: bool = False


@dataclass(frozen=True)
class Quotation:
    pieces: tuple[Piece, ...]
    # The parts of a single coined term such as "lock-free" or "no-lock". Anything longer has none.
    term_parts: tuple[tuple[str, ...], ...]

    @classmethod
    def parse(cls, written: str) -> "Quotation":
        # The pattern has a group, so stretches and what parts them alternate.
        split = ["", *_OMISSION.split(_without_markup(written))]
        pieces = []
        for omission, stretch in zip(split[::2], split[1::2], strict=True):
            piece = Piece(words(normalized(stretch)), _negates(omission.casefold()))
            if piece.words:
                pieces.append(piece)
        term = _COINED_TERM.fullmatch(written)
        parts = term[1].split("-") if term else []
        return cls(tuple(pieces), tuple(words(normalized(part)) for part in parts))

    @property
    def word_count(self) -> int:
        return sum(len(piece.words) for piece in self.pieces)


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the text has quotations, with their quotation marks."""
    return (match.span() for match in _QUOTED.finditer(text))


def normalized(text: str) -> str:
    """The text without markup, letter case, entities or typographic variants."""
    return unicodedata.normalize("NFKC", html.unescape(_without_markup(text))).casefold()


def words(normalized_text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(normalized_text))


def has_in_order(pieces: Sequence[Piece], normalized_text: str) -> bool:
    """Whether the text has the pieces in order, with no "not" left out or put in before one."""
    position = 0
    for index, piece in enumerate(pieces):
        for start, end in islice(_occurrences(piece.words, normalized_text, position), _MAX_OCCURRENCES):
            # What comes before a quotation is not a part of it that was left out.
            opens_quotation = index == 0 and not piece.negated
            left_out = normalized_text[max(position, start - _NEGATION_CHARS) : start]
            if opens_quotation or _negates(left_out) == piece.negated:
                position = end
                break
        else:
            return False
    return True


def _negates(text: str) -> bool:
    return bool(_NEGATION.search(_BRACKET.sub("", text)))


def _occurrences(wanted: tuple[str, ...], normalized_text: str, start: int) -> Iterator[tuple[int, int]]:
    while span := _find(wanted, normalized_text, start):
        yield span
        start = span[1]


def _find(wanted: tuple[str, ...], normalized_text: str, start: int) -> tuple[int, int] | None:
    """The first place, from `start` on, where the text has these whole words in a row."""
    # Only the surroundings of the rarest word are split into words, which is the slow part on a long page.
    longest = sorted(set(wanted), key=len, reverse=True)[:5]
    anchor = min(longest, key=normalized_text.count)
    # Room for far more punctuation and spacing than there are letters, as in a padded table.
    reach = 4 * sum(map(len, wanted)) + 200
    needle = f" {' '.join(wanted)} "

    position = normalized_text.find(anchor, start)
    while position >= 0:
        window_start = max(start, position - reach)
        found = list(_WORD.finditer(normalized_text, window_start, position + 3 * reach))
        # The window's edges may cut a word in two, and "never" must not be found as "ever".
        if window_start > start:
            found = found[1:]
        if position + 3 * reach < len(normalized_text):
            found = found[:-1]
        haystack = f" {' '.join(match[0] for match in found)} "
        index = haystack.find(needle)
        if index >= 0:
            first_word = haystack.count(" ", 0, index)
            return found[first_word].start(), found[first_word + len(wanted) - 1].end()
        position = normalized_text.find(anchor, position + 2 * reach)
    return None


def _without_markup(text: str) -> str:
    text = _LINK.sub(r"\1", text)
    text = TAG.sub("", text)
    text = _MARK_OR_FOOTNOTE.sub("", text)
    return text.replace("*", "").replace("\u00ad", "")
