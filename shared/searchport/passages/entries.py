"""Recognising the entry of a term that a question asks about, such as a flag, a function or a section."""

import re

from searchport.passages.blocks import unescaped
from searchport.passages.terms import Question, terms_of
from searchport.passages.units import Unit

_MARKS = re.compile(r"^[\s>]*(?:- |#+ )?|\*\*|`|¶")
# A name's parameters, its value, or a placeholder after it.
_ARGUMENTS = re.compile(r"(?<=\w) ?\(.*|(?<=\w)\[?=\S*|\s*\[?<[^<>]+>\]?|(?<=\w)\[.*")
_KIND_OF_NAME = re.compile(r"^(?:class|exception|def|async|await|classmethod|staticmethod|abstractmethod|coroutine) +")
_OTHER_SPELLING = 0.6


def entry_match(unit: Unit, question: Question, weights: dict[str, float]) -> float:
    """From 0 to 1: how much of the question is the name of something whose entry starts in this unit."""
    total = sum(weights[term] for term in dict.fromkeys(question.terms))
    best = 0.0
    for line in unescaped(unit.defines).split("\n"):
        written = _MARKS.sub("", line).strip()
        bare = _KIND_OF_NAME.sub("", _ARGUMENTS.sub("", written))
        for name in {written, *bare.split(", ")}:
            best = max(best, _symbol_match(name.strip(), question), _word_match(name, question, weights, total))
    return best


def _symbol_match(name: str, question: Question) -> float:
    for symbol in question.symbols:
        if name == symbol or name.startswith(f"{symbol}. "):
            return 1.0
        if name.startswith(f"{symbol} ") or name.endswith(f".{symbol}") or symbol.endswith(f".{name}"):
            return 0.9
    return 0.0


def _word_match(name: str, question: Question, weights: dict[str, float], total: float) -> float:
    """If the question has all the name's words, how much of it they are. A name may go without its module."""
    for form in (name, name.rpartition(".")[2]):
        terms = set(terms_of(form))
        if not terms or not terms <= set(question.terms):
            continue
        share = sum(weights[term] for term in sorted(terms)) / total
        # The flag `-n` and the name `n` have the same words, and are not the same thing.
        is_as_typed = form.strip() in question.text.rstrip("?").split()
        return share**2 * (1.0 if is_as_typed else _OTHER_SPELLING)
    return 0.0
