"""Finding the quotations in a text, and comparing one with a source by its words alone."""

import html
import re
import unicodedata
from collections.abc import Iterator

from searchport.citations.addresses import LINK_TARGET, TAG
from searchport.citations.drafts import MARK
from searchport.util.text import CJK

# A page's own reference numbers, which are no part of what it says.
FOOTNOTE = r"\\?\[\^?\d{1,3}(?:(?:, |[-–])\d{1,3}){0,20}\\?\]"

_QUOTED = re.compile(
    r"„[^„“”\"]++[“”\"]|“[^“”]++”|«[^«»]++»|»[^«»]++«|「[^「」]++」|『[^『』]++』|＂[^＂]++＂"
    r"|(?<![A-Za-z\d])[\"“](?!\s)[^\"“”]++[\"”]"
    r"|(?<![^\s(])['‘](?=[^\W\d]\w*+ \w)(?:[^'‘’]|(?<=\w)['’](?=\w))++['’]"
)
_WORD = re.compile(rf"[{CJK}]|\d+(?:[.,]\d+)*|[^\W\d_{CJK}]+|[%$€£]")
_IGNORED = re.compile(rf"{MARK}|{FOOTNOTE}|[*\u00ad]")
# An editor's bracket takes the rest of its word with it, as in "[T]he".
_OMISSION = re.compile(r"\. ?\. ?\.|…|⋯|(?:(?<![A-Za-z])[A-Za-z]++)?\[[^\[\]]*+\][A-Za-z]*+")
_COMPOUND = re.compile(r"\W(?:no-)?([a-z\d]++(?:-[a-z\d]++){0,2})[.,]?\W", re.IGNORECASE)
_LINK_TEXT = re.compile(rf"\[([^\[\]]*+)\]{LINK_TARGET.pattern}")


def quoted(text: str) -> Iterator[tuple[int, int]]:
    return (match.span() for match in _QUOTED.finditer(text))


def wording(text: str) -> str:
    """The words, each between spaces, so that a part of a word or a number matches nothing."""
    plain = unicodedata.normalize("NFKC", html.unescape(_unmarked(text))).casefold()
    return f" {' '.join(_WORD.findall(plain))} "


def pieces(quotation: str) -> tuple[str, ...]:
    """The wording of each stretch between the quotation's omissions and insertions."""
    return tuple(words for part in _OMISSION.split(_unmarked(quotation)) if (words := wording(part)).strip())


def term_words(quotation: str) -> list[str]:
    """The wording of each part of a single coined term such as "lock-free" or "no-lock". Anything longer has none."""
    term = _COMPOUND.fullmatch(quotation)
    return [wording(word) for word in term[1].split("-")] if term else []


def contains(words: str, parts: tuple[str, ...]) -> bool:
    position = 0
    for part in parts:
        if (position := words.find(part, position)) < 0:
            return False
        position += len(part) - 1
    return True


def _unmarked(text: str) -> str:
    return _IGNORED.sub("", TAG.sub("", _LINK_TEXT.sub(r"\1", text)))
