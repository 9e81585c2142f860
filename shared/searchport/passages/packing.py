"""Filling a token budget with the best units of a pool."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from math import ceil, log

from searchport.passages.answer_kinds import is_claim
from searchport.passages.chunks import Locator
from searchport.passages.layout import place_line, source_heading, sources_text
from searchport.passages.pool import Pool, Scores
from searchport.passages.terms import Question, terms_of
from searchport.passages.tokens import estimate_tokens, fractional_tokens
from searchport.passages.types import Passage, QuotedSource
from searchport.passages.units import joined
from searchport.util.text import clip

# The mark that stands between two passages, with its line breaks.
_GAP_TOKENS = 1.9
# A unit is left out when this share of its words is in one that was already taken, along with all its facts.
_DUPLICATE_SHARE = 0.8
# What two sentences that read alike may disagree on: a figure, a name or a denial.
_FACT = re.compile(r"\d+|(?<=\w )[A-Z]\w+|\b(?:no|not|never|cannot|\w+n['’]t)\b|[不没未]")
# The next unit is chosen among so many of the best that are left.
_CHOICES = 25
# The packer gives up when so many units did not fit.
_MOST_MISSES = 120
# Added to every cost when units are compared, so that a scrap does not win for being cheap.
_COST_FLOOR = 10
# How fast a source's appeal falls as it is quoted more: if it held the answer, that is likely in by now.
_SOURCE_FATIGUE = 0.4
# The same for a section.
_SECTION_FATIGUE = 0.3
# How much a unit loses when its words, beyond those of the questions, have been quoted already.
_NOVELTY = 0.5
# What a unit gains for standing beside one that was taken: an answer often runs on, and it reads better.
_CONTINUITY = 0.6
# Less of a unit than this says nothing.
_SHORTEST_CHARS = 20
# The part of the budget that guaranteed sources share before the rest is open to all.
_GUARANTEED_SHARE = 0.5


def pack(pool: Pool, rankings: Sequence[Scores], max_tokens: int, questions: Sequence[Question]) -> list[QuotedSource]:
    """The best units that fit, as `layout.sources_text` prints them. Each ranking gets an equal share."""
    basket = _Basket(pool, questions)
    guaranteed = [number for number, source in enumerate(pool.sources) if source.guaranteed]
    for source in guaranteed:
        share = int(max_tokens * _GUARANTEED_SHARE / len(guaranteed))
        own = [_of_source(pool, scores, source) for scores in rankings]
        _fill(basket, own, min(max_tokens, basket.tokens + share))
    _fill(basket, rankings, max_tokens)
    quoted = basket.quoted()
    # The whole can cost a little more than its parts, as when a heading has to be printed twice.
    while quoted and (tokens := estimate_tokens(sources_text(quoted))) > max_tokens:
        basket.drop_last(1 - max_tokens / tokens)
        quoted = basket.quoted()
    return quoted or _start_of_best(pool, rankings, max_tokens)


def _start_of_best(pool: Pool, rankings: Sequence[Scores], max_tokens: int) -> list[QuotedSource]:
    """For a budget that no whole unit fits: as much of the best one as does."""
    for scores in filter(None, rankings):
        position = max(scores, key=scores.__getitem__)
        unit = pool.units[position]
        locator = Locator(pool.source_of(position))
        text = joined([unit])
        while len(text) > _SHORTEST_CHARS:
            text = clip(text, len(text) * 9 // 10)
            passage = locator.passage(text, unit.path, pool.offset(position), scores[position])
            quoted = pool.quoted({pool.texts[position].source: [passage]})
            if estimate_tokens(sources_text(quoted)) <= max_tokens:
                return quoted
    return []


def _of_source(pool: Pool, scores: Scores, source: int) -> Scores:
    """The scores of one source's units. If none has a score, its units rank in page order."""
    positions = [position for position, text in enumerate(pool.texts) if text.source == source]
    scored = {position: scores[position] for position in positions if position in scores}
    return scored or pool.in_page_order(positions)


def _fill(basket: "_Basket", rankings: Sequence[Scores], limit: float) -> None:
    """The ranking that has spent least takes its next unit, until none has one that fits."""
    takers = [_take_best(basket, scores, limit) for scores in rankings]
    spent = dict.fromkeys(takers, 0.0)
    while spent:
        taker = min(spent, key=spent.__getitem__)
        cost = next(taker, None)
        if cost is None:
            del spent[taker]
        else:
            spent[taker] += cost


def _take_best(basket: "_Basket", scores: Scores, limit: float) -> Iterator[float]:
    """Adds the unit with the best odds for its cost, again and again, and yields what each cost."""
    waiting = iter(sorted(scores, key=scores.__getitem__, reverse=True))
    choices: list[int] = []
    misses = 0
    while misses < _MOST_MISSES:
        choices += islice(waiting, _CHOICES - len(choices))
        if not choices:
            return
        choices = [position for position in choices if position not in basket.scores]
        costs = basket.costs_within(choices, limit - basket.tokens)
        misses += len(choices) - len(costs)
        choices = list(costs)
        if not choices:
            continue
        best = max(choices, key=lambda each: scores[each] - log(costs[each] + _COST_FLOOR) + basket.appeal(each))
        choices.remove(best)
        if not basket.repeats(best):
            basket.add(best, scores[best], costs[best])
            yield costs[best]


class _Basket:
    """The units taken so far, and what they cost to print."""

    def __init__(self, pool: Pool, questions: Sequence[Question]) -> None:
        self._pool = pool
        self._asked_terms = {term for question in questions for term in question.terms}
        # The evidence for a claim is scattered, and does not run on as an answer does.
        self._continuity = 0.0 if all(is_claim(question.text) for question in questions) else _CONTINUITY
        self._locators = [Locator(source) for source in pool.sources]
        self._line_tokens = cache(lambda text: fractional_tokens(f"{text}\n"))
        self._words = cache(lambda position: set(terms_of(pool.units[position].text)))
        self._overheads: dict[int, dict[object, float]] = {}
        self._paid_for: set[object] = set()
        # By source, the words that have been quoted from the page itself.
        self._page_words: dict[int, set[str]] = defaultdict(set)
        self._beside_taken: set[int] = set()
        self._taken_from: Counter[int] = Counter()
        self._taken_under: Counter[tuple[int, tuple[str, ...]]] = Counter()
        self._known_words = set(self._asked_terms)
        self.scores: Scores = {}
        self.tokens = 0.0

    def costs_within(self, positions: list[int], room: float) -> dict[int, float]:
        """The costs of the units that fit. A word is at least a token, which rules many out without counting."""
        costs = {position: self._cost(position) for position in positions if self._pool.units[position].words <= room}
        return {position: cost for position, cost in costs.items() if cost <= room}

    def _cost(self, position: int) -> float:
        """The tokens that a unit would add, with whatever must be printed above it and is not yet."""
        if position not in self._overheads:
            self._overheads[position] = {key: self._line_tokens(line) for key, line in self._shared_lines(position)}
        overhead = sum(tokens for key, tokens in self._overheads[position].items() if key not in self._paid_for)
        if not overhead and position not in self._beside_taken:
            overhead = _GAP_TOKENS
        return overhead + self._line_tokens(self._pool.units[position].text)

    def appeal(self, position: int) -> float:
        """How what has been taken changes a unit's score."""
        source, path = self._pool.texts[position].source, self._pool.units[position].path
        fatigue = _SOURCE_FATIGUE * log(1 + self._taken_from[source])
        if len(path) > 1:
            fatigue += _SECTION_FATIGUE * log(1 + self._taken_under[source, path])
        words = self._words(position)
        new_share = (1 + len(words - self._known_words)) / (1 + len(words - self._asked_terms))
        continuity = self._continuity if position in self._beside_taken else 0.0
        return continuity - fatigue + _NOVELTY * log(new_share)

    def repeats(self, position: int) -> bool:
        """Whether a unit says what one that was taken does. Rows and entries are alike by nature, and never do."""
        if self._pool.units[position].wrappers:
            return False
        if self._is_snippet(position) and self._is_within(
            position, self._page_words[self._pool.texts[position].source]
        ):
            return True
        return any(self._is_within(position, self._words(taken)) for taken in self.scores)

    def _is_snippet(self, position: int) -> bool:
        text = self._pool.texts[position]
        return text.is_loose and not text.is_featured

    def _is_within(self, position: int, quoted_words: set[str]) -> bool:
        """Whether most of a unit's words are among these, and all of its facts."""
        words = self._words(position)
        if not words or len(words & quoted_words) < _DUPLICATE_SHARE * len(words):
            return False
        facts = set(terms_of(" ".join(_FACT.findall(self._pool.units[position].text))))
        # Two sentences that differ in a word of the questions answer different things.
        facts |= words & self._asked_terms
        return facts <= quoted_words

    def add(self, position: int, score: float, cost: float) -> None:
        self._paid_for.update(self._overheads[position])
        self._beside_taken.update(self._pool.neighbours(position))
        self._known_words |= self._words(position)
        source = self._pool.texts[position].source
        self._taken_from[source] += 1
        self._taken_under[source, self._pool.units[position].path] += 1
        self.scores[position] = score
        self.tokens += cost
        if not self._pool.texts[position].is_loose:
            self._page_words[source] |= self._words(position)
            self._drop_repeated_snippets(source)

    def _drop_repeated_snippets(self, source: int) -> None:
        """A snippet is cut from its page, so it adds nothing once the same sentences have been taken from there."""
        of_source = [position for position in self.scores if self._pool.texts[position].source == source]
        for position in filter(self._is_snippet, of_source):
            if self._is_within(position, self._page_words[source]):
                del self.scores[position]
                self.tokens -= self._line_tokens(self._pool.units[position].text)

    def drop_last(self, share: float) -> None:
        """Gives back this share of the units, the last taken first. Nothing may be added afterwards."""
        for _ in range(min(len(self.scores), ceil(share * len(self.scores)))):
            self.scores.popitem()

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

    def _shared_lines(self, position: int) -> Iterator[tuple[object, str]]:
        """The lines that are printed once for all the units that share them, each after what tells it apart."""
        unit, text, page = self._pool.units[position], self._pool.texts[position], self._page(position)
        source = self._pool.source_of(position)
        yield text.source, source_heading(1, source.title, source.date, source.url)
        if place := place_line(unit.path, page, source.title):
            yield (text, unit.path, page), place
        for wrapper in unit.wrappers:
            yield (text, wrapper, page), f"{wrapper.opening}\n{wrapper.closing}"

    def _page(self, position: int) -> int | None:
        return self._locators[self._pool.texts[position].source].page(self._pool.offset(position))
