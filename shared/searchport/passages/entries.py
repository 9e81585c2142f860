"""Recognising the entry of a term that a question asks about, such as a flag, a function or a section."""

import re

from searchport.passages.blocks import unescaped
from searchport.passages.terms import Question, symbol_pattern, terms_of
from searchport.passages.units import Unit

_MARKS = re.compile(r"^[\s>]*(?:- |#+ )?|\*\*|`|¶")
# A name's parameters, its value, or a placeholder after it.
_ARGUMENTS = re.compile(r"(?<=\w)\(.*|(?<=\w)\[?=\S*|\s*\[?<[^<>]+>\]?|(?<=\w)\[.*")
_KIND_OF_NAME = re.compile(r"^(?:class|exception|def|async|await|classmethod|staticmethod|abstractmethod|coroutine) +")
# A manual may give a symbol's full form only as the first word of its definition.
_LEADING_CHARS = 6


def entry_match(unit: Unit, question: Question, weights: dict[str, float]) -> float:
    """From 0 to 1: how much of the question is the name of something whose entry starts in this unit."""
    total = sum(weights[term] for term in set(question.terms))
    best = 0.0
    for line in unescaped(unit.defines).split("\n"):
        written = _MARKS.sub("", line).strip()
        for name in _KIND_OF_NAME.sub("", _ARGUMENTS.sub("", written)).split(", "):
            best = max(best, _symbol_match(name.strip(), question), _word_match(name, question, weights, total))
    if unit.term and any(_opens_with(unit.text, symbol) for symbol in question.symbols):
        best = max(best, 0.8)
    return best


def _symbol_match(name: str, question: Question) -> float:
    for symbol in question.symbols:
        if name == symbol or name.startswith(f"{symbol}. "):
            return 1.0
        if name.startswith(f"{symbol} ") or name.endswith(f".{symbol}") or symbol.endswith(f".{name}"):
            return 0.9
    return 0.0


def _word_match(name: str, question: Question, weights: dict[str, float], total: float) -> float:
    """The question's share that the name's words have, if the question has them all. A prefix does not count."""
    for form in (name, name.rpartition(".")[2]):
        terms = set(terms_of(form))
        if terms and terms <= weights.keys() and total:
            share = sum(weights[term] for term in terms) / total
            is_exact = form.strip() in question.text.split()
            # A symbol such as `-n` and a name such as `n` have the same words, and are not the same thing.
            return share**2 * (1.0 if is_exact else 0.5 if question.symbols else 0.8)
    return 0.0


def _opens_with(text: str, symbol: str) -> bool:
    found = symbol_pattern(symbol).search(unescaped(text[: _LEADING_CHARS + len(symbol) + 2]))
    return found is not None and text[: found.start()].strip(" `") == "("
