"""Scoring a page's passages against a question."""

from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from itertools import chain, pairwise
from math import dist, fsum, log, sqrt

from searchport.passages.old_terms import key_words, stems, words
from searchport.passages.split import Passage

_K1 = 1.2
_B = 0.75
# Only the best passages by BM25 are read word by word, which bounds the work on a huge page.
_SHORTLIST = 30
_SENTENCE_TERMS = 20
_PHRASE_WEIGHT = 0.5


class Index:
    """BM25, with a bonus where the question's terms stand close together. Threads may share one."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        # Each word is kept once, however often the page has it.
        vocabulary: dict[str, str] = {}

        def shared_words(text: str) -> list[str]:
            found = words(text)
            return list(map(vocabulary.setdefault, found, found))

        bodies = [shared_words(passage.text) for passage in passages]
        paths = {path: shared_words(" ".join(path)) for path in {passage.section_path for passage in passages}}
        stem = stems(vocabulary).__getitem__
        self._terms = [list(map(stem, body)) for body in bodies]
        self._counts = list(map(Counter, self._terms))
        # Taken before the paths are added, or a long section would make its own subject look commonplace.
        self._passages_with = Counter(chain.from_iterable(self._counts))
        for counts, passage in zip(self._counts, passages, strict=True):
            counts.update(map(stem, paths[passage.section_path]))
        self._damping = _damping(list(map(len, bodies)))

    def scores(self, question: str) -> list[float]:
        """One score for each passage, in page order; 0 where no term matched."""
        asked = key_words(question)
        terms = list(map(stems(asked).__getitem__, asked))
        weights = {term: self._rarity(term) for term in terms}
        scores = [_bm25(counts, damping, weights) for counts, damping in zip(self._counts, self._damping, strict=True)]
        phrases = set(pairwise(terms))
        for number in nlargest(_SHORTLIST, range(len(scores)), key=scores.__getitem__):
            hits = [(place, term) for place, term in enumerate(self._terms[number]) if term in weights]
            scores[number] += _best_sentence(hits, weights) + _PHRASE_WEIGHT * _shared_phrases(hits, phrases, weights)
        return scores

    def _rarity(self, term: str) -> float:
        return log((len(self._terms) + 1) / (self._passages_with[term] + 0.5))


def _damping(lengths: list[int]) -> list[float]:
    """BM25's length factor, with a floor so that a bare heading or caption does not win for being short."""
    usual = sum(lengths) / len(lengths) if any(lengths) else 1
    return [_K1 * (1 - _B + _B * max(length / usual, 0.5)) for length in lengths]


def _bm25(counts: Counter[str], damping: float, weights: dict[str, float]) -> float:
    matched = counts.keys() & weights.keys()
    return fsum(weights[term] * counts[term] * (_K1 + 1) / (counts[term] + damping) for term in matched)


def _best_sentence(hits: list[tuple[int, str]], weights: dict[str, float]) -> float:
    """The most weight of distinct terms in any stretch as long as a sentence."""
    best = 0.0
    recent: dict[str, int] = {}
    for place, term in hits:
        recent = {other: seen for other, seen in recent.items() if place - seen < _SENTENCE_TERMS}
        recent[term] = place
        best = max(best, fsum(map(weights.__getitem__, recent)))
    return best


def _shared_phrases(hits: list[tuple[int, str]], phrases: set[tuple[str, str]], weights: dict[str, float]) -> float:
    """The weight of neighbours in the question that have at most one word between them here."""
    near = {(first, second) for (place, first), (later, second) in pairwise(hits) if later - place <= 2}
    return fsum(min(weights[first], weights[second]) for first, second in near & phrases)


def blend(words: list[float], similarities: list[float]) -> list[float]:
    """Word scores and embedding similarities added as z-scores, shifted so that the lowest is 0."""
    sums = [one + other for one, other in zip(_z_scores(words), _z_scores(similarities), strict=True)]
    lowest = min(sums, default=0.0)
    return [value - lowest for value in sums]


def _z_scores(values: list[float]) -> list[float]:
    if len(set(values)) < 2:
        return [0.0] * len(values)
    mean = fsum(values) / len(values)
    spread = dist(values, [mean] * len(values)) / sqrt(len(values))
    return [(value - mean) / spread for value in values]
