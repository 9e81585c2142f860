"""Filling a token budget with the best units of a pool."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from searchport.passages.chunks import Locator
from searchport.passages.layout import place_line, source_heading
from searchport.passages.pool import Pool
from searchport.passages.terms import normalised
from searchport.passages.tokens import estimate_tokens
from searchport.passages.types import Passage, QuotedSource
from searchport.passages.units import joined

# The mark that stands between two passages, with its line breaks.
_GAP_TOKENS = 2
# A unit is left out when this share of its words is in one that was already taken.
_DUPLICATE_SHARE = 0.8
# The packer gives up when so many units in a row did not fit.
_MOST_MISSES = 40
# The part of the budget that guaranteed sources share before the rest is open to all.
_GUARANTEED_SHARE = 0.5

Scores = dict[int, float]


def pack(pool: Pool, rankings: Sequence[Scores], max_tokens: int) -> list[QuotedSource]:
    """The best units that fit, as `layout.sources_text` prints them. Each ranking gets an equal share."""
    basket = _Basket(pool)
    guaranteed = [number for number, source in enumerate(pool.sources) if source.guaranteed]
    for source in guaranteed:
        share = int(max_tokens * _GUARANTEED_SHARE / len(guaranteed))
        own = [_of_source(pool, scores, source) for scores in rankings]
        _fill(basket, own, min(max_tokens, basket.tokens + share))
    _fill(basket, rankings, max_tokens)
    return basket.quoted()


def _of_source(pool: Pool, scores: Scores, source: int) -> Scores:
    """The scores of one source's units. If none has a score, its units rank in page order."""
    positions = [position for position, text in enumerate(pool.texts) if text.source == source]
    return {position: scores[position] for position in positions if position in scores} or dict.fromkeys(positions, 0.0)


def _fill(basket: "_Basket", rankings: Sequence[Scores], limit: int) -> None:
    """The ranking that has spent least takes its next unit, until none has one that fits."""
    takers = [_take_best(basket, scores, limit) for scores in rankings]
    spent = dict.fromkeys(takers, 0)
    while spent:
        taker = min(spent, key=spent.__getitem__)
        cost = next(taker, None)
        if cost is None:
            del spent[taker]
        else:
            spent[taker] += cost


def _take_best(basket: "_Basket", scores: Scores, limit: int) -> Iterator[int]:
    """Adds units to the basket, best first, and yields what each cost."""
    misses = 0
    for position in sorted(scores, key=scores.__getitem__, reverse=True):
        if position in basket.scores:
            continue
        cost = basket.cost(position)
        if basket.tokens + cost > limit or basket.repeats(position):
            misses += 1
            if misses == _MOST_MISSES:
                return
            continue
        misses = 0
        basket.add(position, scores[position], cost)
        yield cost


class _Basket:
    """The units taken so far, and what they cost to print."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._locators = [Locator(source) for source in pool.sources]
        self._paid_for: set[tuple[int, object]] = set()
        self._word_sets: list[set[str]] = []
        self.scores: Scores = {}
        self.tokens = 0

    def cost(self, position: int) -> int:
        """The tokens that a unit would add, with whatever must be printed above it and is not yet."""
        source = self._pool.texts[position].source
        unpaid = [line for key, line in self._overheads(position) if (source, key) not in self._paid_for]
        is_joined = any(near in self.scores for near in self._pool.neighbours(position))
        gap = 0 if is_joined or unpaid else _GAP_TOKENS
        return estimate_tokens("\n".join([*unpaid, self._pool.units[position].text, ""])) + gap

    def repeats(self, position: int) -> bool:
        words = self._words(position)
        return any(len(words & taken) >= _DUPLICATE_SHARE * len(words) for taken in self._word_sets)

    def add(self, position: int, score: float, cost: int) -> None:
        source = self._pool.texts[position].source
        self._paid_for.update((source, key) for key, _ in self._overheads(position))
        self._word_sets.append(self._words(position))
        self.scores[position] = score
        self.tokens += cost

    def quoted(self) -> list[QuotedSource]:
        """The sources in the order given, each with its passages in page order."""
        by_source: dict[int, list[Passage]] = defaultdict(list)
        for run in self._runs():
            first, text = self._pool.units[run[0]], self._pool.texts[run[0]]
            quotation = joined([self._pool.units[position] for position in run])
            score = max(self.scores[position] for position in run)
            passage = self._locators[text.source].passage(quotation, first.path, self._pool.offset(run[0]), score)
            by_source[text.source].append(passage)
        return self._pool.quoted(by_source)

    def _runs(self) -> list[list[int]]:
        runs: list[list[int]] = []
        for position in sorted(self.scores):
            if runs and self._continues(position, runs[-1][-1]):
                runs[-1].append(position)
            else:
                runs.append([position])
        return runs

    def _continues(self, position: int, earlier: int) -> bool:
        """Whether a unit belongs in the same passage as an earlier one: it follows it, or shares its wrapper."""
        pool = self._pool
        unit, other = pool.units[position], pool.units[earlier]
        if pool.texts[position] is not pool.texts[earlier] or unit.path != other.path:
            return False
        if self._page(position) != self._page(earlier):
            return False
        return pool.follows(position, earlier) or any(wrapper in other.wrappers for wrapper in unit.wrappers)

    def _overheads(self, position: int) -> list[tuple[object, str]]:
        """The lines that are printed once for all the units that share them, each with what tells it apart."""
        unit, source, page = self._pool.units[position], self._pool.source_of(position), self._page(position)
        lines: list[tuple[object, str]] = [(None, source_heading(1, source.title, source.date, source.url))]
        if place := place_line(unit.path, page, source.title):
            lines.append(((unit.path, page), place))
        lines += [((wrapper, page), f"{wrapper.opening}\n{wrapper.closing}") for wrapper in unit.wrappers]
        return lines

    def _page(self, position: int) -> int | None:
        return self._locators[self._pool.texts[position].source].page(self._pool.offset(position))

    def _words(self, position: int) -> set[str]:
        return set(normalised(self._pool.units[position].text).split())
