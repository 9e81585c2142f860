"""How well the words of each unit in a pool match a question."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise
from math import log

from searchport.passages.index import Index, Matches
from searchport.passages.terms import Question

_K1 = 1.2
_B = 0.75
# Only the best units by BM25 are checked for terms that stand together, which bounds the work on a huge page.
_SHORTLIST = 30
_SENTENCE_CHARS = 120
# The most characters between two terms that still make a phrase: an ending and one short word.
_PHRASE_GAP = 9
_PHRASE_WEIGHT = 0.5


@dataclass(frozen=True)
class WordMatch:
    """Units are known by their position in the pool. One that matches no term is absent."""

    scores: dict[int, float]
    terms: dict[int, Counter[str]]
    # How rare each term of the question is in the pool.
    weights: dict[str, float]
    # The units that match in their own text, and not only in what they stand under.
    in_own_text: Set[int] = frozenset()


def match_words(indexes: Sequence[Index], question: Question) -> WordMatch:
    """BM25 over the units of all the indexes together, with a bonus where the question's terms stand close."""
    matches: Matches = {}
    in_context: dict[int, list[str]] = {}
    lengths: list[int] = []
    for index in indexes:
        first = len(lengths)
        matches.update((first + position, found) for position, found in index.in_bodies(question).items())
        in_context.update((first + position, found) for position, found in index.in_contexts(question).items())
        lengths += index.lengths
    if not lengths:
        return WordMatch({}, {}, {})

    terms = {position: Counter([term for _, term in found]) for position, found in matches.items()}
    # Rarity is taken before headings are added, or a long section would make its own subject look commonplace.
    units_with = Counter(term for counts in terms.values() for term in counts)
    weights = {term: log((len(lengths) + 1) / (units_with[term] + 0.5)) for term in question.terms + question.symbols}
    for position, found in in_context.items():
        terms.setdefault(position, Counter()).update(found)

    usual_length = sum(lengths) / len(lengths)
    scores = {position: _bm25(terms[position], lengths[position] / usual_length, weights) for position in sorted(terms)}
    phrases = set(pairwise(question.terms))
    for position in nlargest(_SHORTLIST, scores, key=scores.__getitem__):
        in_order = sorted(matches.get(position, ()))
        scores[position] += _best_sentence(in_order, weights)
        scores[position] += _PHRASE_WEIGHT * _shared_phrases(in_order, phrases, weights)
    return WordMatch(scores, terms, weights, matches.keys())


def _bm25(counts: Counter[str], relative_length: float, weights: dict[str, float]) -> float:
    # The floor keeps a bare caption from winning for being short.
    damping = _K1 * (1 - _B + _B * max(relative_length, 0.5))
    return sum(weights[term] * count * (_K1 + 1) / (count + damping) for term, count in sorted(counts.items()))


def _best_sentence(matches: list[tuple[int, str]], weights: dict[str, float]) -> float:
    """The most weight of distinct terms in any stretch as long as a sentence."""
    best = 0.0
    last_seen: dict[str, int] = {}
    for place, term in matches:
        last_seen[term] = place
        best = max(best, sum(weights[other] for other, seen in last_seen.items() if place - seen < _SENTENCE_CHARS))
    return best


def _shared_phrases(matches: list[tuple[int, str]], phrases: set[tuple[str, str]], weights: dict[str, float]) -> float:
    """The weight of the terms that are neighbours both in the question and here."""
    near = {
        (first, second)
        for (place, first), (later, second) in pairwise(matches)
        if later - place - len(first) <= _PHRASE_GAP
    }
    return sum(min(weights[first], weights[second]) for first, second in sorted(near & phrases))
