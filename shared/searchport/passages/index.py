"""One text's units, ready to be searched.

A page is asked a few questions at most, so nothing is inverted: the normalised text is kept in one string, which each
question scans. That takes little more memory than the text itself, in any script.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate

from searchport.passages.blocks import unescaped
from searchport.passages.terms import Question, normalised, symbol_pattern
from searchport.passages.units import Unit

# For each text that has any, the place and the term of each match.
Matches = dict[int, list[tuple[int, str]]]


class _Texts:
    """Many short texts, searched as one string with a line for each."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._written = unescaped("\n".join(" " + text.replace("\n", " ") for text in texts))
        self._normalised = normalised(self._written)
        self.lengths = _line_lengths(self._normalised)
        self._starts = list(accumulate(self.lengths))

    def matches(self, question: Question) -> Matches:
        found: Matches = defaultdict(list)
        for place, term in question.find_terms(self._normalised):
            found[bisect_right(self._starts, place)].append((place, term))
        if question.symbols:
            starts = list(accumulate(_line_lengths(self._written)))
            for symbol in question.symbols:
                for match in symbol_pattern(symbol).finditer(self._written):
                    number = bisect_right(starts, match.start())
                    found[number].append((self._starts[number] - 1, symbol))
        return found


class Index:
    """Threads may share one."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self.units = units
        self._bodies = _Texts(unit.text for unit in units)
        self.lengths = self._bodies.lengths[: len(units)]
        by_context = defaultdict(list)
        for position, unit in enumerate(units):
            by_context[unit.path, unit.term, unit.frame].append(position)
        self._sharing_context = list(by_context.values())
        # How many sections and entries the text has.
        self.places = len({(path, term) for path, term, _ in by_context})
        self._contexts = _Texts(_context(units[positions[0]]) for positions in self._sharing_context)

    def in_bodies(self, question: Question) -> Matches:
        return self._bodies.matches(question)

    def in_contexts(self, question: Question) -> dict[int, list[str]]:
        """For each unit, the terms in what it stands under: its headings, its term and its table's header."""
        found = {}
        for context, matches in self._contexts.matches(question).items():
            terms = [term for _, term in matches]
            found.update(dict.fromkeys(self._sharing_context[context], terms))
        return found


def _context(unit: Unit) -> str:
    return " ".join([*unit.path, *(wrapper.opening for wrapper in unit.wrappers)])


def _line_lengths(text: str) -> list[int]:
    return [len(line) + 1 for line in text.split("\n")]
