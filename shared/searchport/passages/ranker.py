"""The passages of one or many sources that best answer some questions. Every tool that quotes a page comes here."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from heapq import nlargest
from typing import TypeVar

from searchport.call import Call
from searchport.errors import SearchportError
from searchport.passages.answer_kinds import is_claim
from searchport.passages.bm25 import WordMatch, match_words
from searchport.passages.chunks import Locator
from searchport.passages.embeddings import Similarity
from searchport.passages.indexing import Indexer
from searchport.passages.layout import note_tokens
from searchport.passages.narrowing import weight
from searchport.passages.packing import pack
from searchport.passages.pool import Pool, Scores
from searchport.passages.reranking import Reranking
from searchport.passages.scoring import passage_scores, unit_scores
from searchport.passages.splitting import FINE, Grain
from searchport.passages.terms import Question
from searchport.passages.types import Answers, Passage, QuotedSource, Quotes, Source
from searchport.providers.registry import Registry
from searchport.routing.router import Router
from searchport.store.protocol import Store
from searchport.util.aio import compute, gather
from searchport.util.clock import Clock

T = TypeVar("T")

# Indexing gets this long even when reading the pages took all of the call's time.
_LEAST_INDEXING_SECONDS = 1.0
# What is indexed in place of the sources' whole text, when that fails or runs out of time.
_FALLBACK_CHARS = 100_000
# The most words in a passage for a claim.
_CLAIM_WORDS = 75
# What a reranker's logit adds. Passages' scores are BM25's, which spread wider than the odds that units are given.
_LOGIT_IN_PASSAGE_SCORES = 1.0
_LOGIT_IN_UNIT_SCORES = 0.4
_ONLY_THE_START = "the text could not be ranked whole, so the passages come from its start"
_NOTHING_MATCHES = "no passage has the question's words, so these are the first ones; reword it"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Ranked:
    pool: Pool
    questions: list[Question]
    # For each question.
    scores: list[Scores]
    notes: list[str]


class PassageRanker:
    """Ranks by words, and by meaning where a model is set up. A model's failure costs only its part, with a note."""

    def __init__(self, similarity: Similarity | None = None, reranking: Reranking | None = None) -> None:
        self._indexer = Indexer()
        self._similarity = similarity
        self._reranking = reranking

    async def fill(self, call: Call, sources: Sequence[Source], questions: Sequence[str], *, max_tokens: int) -> Quotes:
        """The best passages of all the sources that `layout.sources_text` prints within `max_tokens`, in page order.

        The questions share the budget equally. If nothing matches any of them, it gives the start of each source.
        """
        ranked = await self._rank(call, sources, questions, FINE)
        pool, rankings, notes = ranked.pool, ranked.scores, ranked.notes
        if pool.units and not any(rankings):
            rankings = [pool.in_page_order(range(len(pool.units)))]
            notes.append(_NOTHING_MATCHES)
        budget = _beside_notes(max_tokens, notes)
        return Quotes(await _computed(sources, lambda: pack(pool, rankings, budget, ranked.questions)), notes)

    async def fill_each(
        self, call: Call, sources: Sequence[Source], questions: Sequence[str], *, max_tokens: int
    ) -> Answers:
        """As `fill`, but with each question's passages apart. A question that nothing matches has none."""
        ranked = await self._rank(call, sources, questions, FINE)
        share = _beside_notes(max_tokens, ranked.notes) // max(1, sum(map(bool, ranked.scores)))

        def packed() -> list[list[QuotedSource]]:
            return [pack(ranked.pool, [scores], share, ranked.questions) if scores else [] for scores in ranked.scores]

        return Answers(await _computed(sources, packed), ranked.notes)

    async def top(
        self, call: Call, sources: Sequence[Source], questions: Sequence[str], *, count: int, max_words: int
    ) -> Answers:
        """For each question, up to `count` matching passages of all the sources together, best first.

        A claim gets shorter passages than a question, since its evidence is a few sentences from several places.
        """
        by_size = defaultdict(list)
        for question in questions:
            by_size[min(max_words, _CLAIM_WORDS) if is_claim(question) else max_words].append(question)
        best = {}
        notes = []
        for words, of_size in by_size.items():
            ranked = await self._rank(call, sources, of_size, Grain.of_passages(words))
            notes += ranked.notes
            for question, scores in zip(of_size, ranked.scores, strict=True):
                best[question] = _best(ranked.pool, scores, count)
        return Answers([best[question] for question in questions], list(dict.fromkeys(notes)))

    async def chunks(
        self, call: Call, source: Source, question: str, *, max_words: int
    ) -> tuple[list[Passage], list[str]]:
        """A source's whole text in order, as `chunks.chunks` cuts it but with scores, and notes on the ranking."""
        ranked = await self._rank(call, [source], [question], Grain.of_chunks(max_words))
        pool, scores = ranked.pool, ranked.scores[0]
        locator = Locator(source)
        passages = [
            locator.passage(unit.text, unit.path, pool.offset(position), scores.get(position, 0.0))
            for position, unit in enumerate(pool.units)
        ]
        return passages, ranked.notes

    async def _rank(self, call: Call, sources: Sequence[Source], texts: Sequence[str], grain: Grain) -> _Ranked:
        notes: list[str] = []
        questions = [Question.parse(text) for text in texts]
        pool, matches = await self._matched(call, sources, questions, grain, notes)
        relevance = await self._with_meaning(call, pool, questions, [each.scores for each in matches], notes)
        score = passage_scores if grain.standalone else unit_scores

        def scored() -> list[Scores]:
            return [score(pool, *each) for each in zip(questions, matches, relevance, strict=True)]

        scores = await _computed(sources, scored)
        # Chunks are given whole and in order, so a better ranking of them is not worth paying for.
        if not grain.is_exhaustive:
            rerank = partial(self._reranked, call, pool, grain, notes)
            scores = await gather(map(rerank, questions, scores, relevance))
        return _Ranked(pool, questions, scores, list(dict.fromkeys(notes)))

    async def _matched(
        self, call: Call, sources: Sequence[Source], questions: list[Question], grain: Grain, notes: list[str]
    ) -> tuple[Pool, list[WordMatch]]:
        def match(these: Sequence[Source]) -> tuple[Pool, list[WordMatch]]:
            pool = self._indexer.pool(these, questions, grain)
            return pool, [match_words(pool.indexes, question) for question in questions]

        try:
            async with asyncio.timeout(max(call.remaining(), _LEAST_INDEXING_SECONDS)):
                return await _computed(sources, lambda: match(sources))
        except Exception:
            # The search and the pages may have been paid for, and must not be lost to whatever went wrong here.
            log.exception("indexing failed")
        notes.append(_ONLY_THE_START)
        chars = _FALLBACK_CHARS // max(1, len(sources))
        try:
            return match([replace(source, markdown=source.markdown[:chars]) for source in sources])
        except Exception:
            log.exception("indexing failed again")
        notes[-1] = "the text could not be ranked, so it has no passages"
        return Pool(sources, []), [WordMatch({}, {}, {}) for _ in questions]

    async def _with_meaning(
        self, call: Call, pool: Pool, questions: list[Question], by_words: list[Scores], notes: list[str]
    ) -> list[Scores]:
        if self._similarity is None or not questions:
            return by_words
        if not all(source.shareable for source in pool.sources):
            notes.append("ranked by words alone: a private page is not sent to the embedding service")
        try:
            return await self._similarity.relevance(call, pool, [question.text for question in questions], by_words)
        except SearchportError as error:
            notes.append(f"ranked by words alone: {error}")
            return by_words

    async def _reranked(
        self,
        call: Call,
        pool: Pool,
        grain: Grain,
        notes: list[str],
        question: Question,
        scores: Scores,
        relevance: Scores,
    ) -> Scores:
        if self._reranking is None:
            return scores
        worth = _LOGIT_IN_PASSAGE_SCORES if grain.standalone else _LOGIT_IN_UNIT_SCORES
        try:
            return await self._reranking.rescored(call, pool, question.text, scores, relevance, weight=worth)
        except SearchportError as error:
            notes.append(f"not reranked: {error}")
            return scores


def passage_ranker(registry: Registry, router: Router, store: Store, clock: Clock) -> PassageRanker:
    """A ranker that uses the embeddings server and the rerankers that the owner has set up, if any."""
    embedders = registry.embedders.usable
    rerankers = registry.rerankers.usable
    similarity = Similarity(embedders[0], router, store) if embedders else None
    reranking = Reranking(rerankers, router) if rerankers else None
    return PassageRanker(similarity, reranking)


def _beside_notes(max_tokens: int, notes: list[str]) -> int:
    """What is left of a budget for passages. The caller cannot leave room for notes that it has not seen."""
    return max(max_tokens - note_tokens(notes), max_tokens * 3 // 4)


async def _computed(sources: Sequence[Source], work: Callable[[], T]) -> T:
    return await compute(work, chars=sum(weight(source.markdown) for source in sources))


def _best(pool: Pool, scores: Scores, count: int) -> list[QuotedSource]:
    locators = [Locator(source) for source in pool.sources]
    by_source = defaultdict(list)
    for position in nlargest(count, scores, key=scores.__getitem__):
        unit, source = pool.units[position], pool.texts[position].source
        passage = locators[source].passage(unit.text, unit.path, pool.offset(position), scores[position])
        by_source[source].append(passage)
    return pool.quoted(by_source)
