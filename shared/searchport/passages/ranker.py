"""The passages of one or many sources that best answer a question."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest

from searchport.call import Call
from searchport.passages.bm25 import match_words
from searchport.passages.chunks import Locator
from searchport.passages.cutting import Size
from searchport.passages.embeddings import Similarity
from searchport.passages.index import Index
from searchport.passages.old_ranker import OldRanker
from searchport.passages.old_ranker import Scored as Scored
from searchport.passages.packing import pack
from searchport.passages.pool import Pool, Text
from searchport.passages.scoring import evidence_scores
from searchport.passages.terms import Question
from searchport.passages.types import Answers, Passage, Quotes, Source
from searchport.passages.units import split
from searchport.util.clock import Clock


class PassageRanker(OldRanker):
    def __init__(self, similarity: Similarity, threshold: float, clock: Clock, reranking: None = None) -> None:
        super().__init__(similarity, threshold, clock)

    async def fill(self, call: Call, sources: Sequence[Source], questions: Sequence[str], *, max_tokens: int) -> Quotes:
        pool = _pool(sources, Size(40, 120), False)
        return Quotes(pack(pool, [_scores(pool, each) for each in questions], max_tokens), [])

    async def fill_each(
        self, call: Call, sources: Sequence[Source], questions: Sequence[str], *, max_tokens: int
    ) -> Answers:
        pool = _pool(sources, Size(40, 120), False)
        return Answers([pack(pool, [_scores(pool, each)], max_tokens // len(questions)) for each in questions], [])

    async def top(
        self, call: Call, sources: Sequence[Source], questions: Sequence[str], *, count: int, max_words: int
    ) -> Answers:
        pool = _pool(sources, Size(max_words, max_words), True)
        answers = []
        for question in questions:
            scores = match_words(pool.indexes, Question.parse(question)).scores
            locators = [Locator(source) for source in sources]
            by_source = defaultdict(list)
            for at in nlargest(count, scores, key=scores.__getitem__):
                unit, source = pool.units[at], pool.texts[at].source
                by_source[source].append(locators[source].passage(unit.text, unit.path, pool.offset(at), scores[at]))
            answers.append(pool.quoted(by_source))
        return Answers(answers, [])

    async def chunks(
        self, call: Call, source: Source, question: str, *, max_words: int
    ) -> tuple[list[Passage], list[str]]:
        pool = _pool([source], Size(max_words, max_words), True)
        scores, locator = match_words(pool.indexes, Question.parse(question)).scores, Locator(source)
        units = enumerate(pool.units)
        return [locator.passage(unit.text, unit.path, pool.offset(at), scores.get(at, 0)) for at, unit in units], []


def _scores(pool: Pool, text: str) -> dict[int, float]:
    question = Question.parse(text)
    words = match_words(pool.indexes, question)
    return evidence_scores(pool, question, words, words.scores)


def _pool(sources: Sequence[Source], size: Size, as_chunks: bool) -> Pool:
    texts = []
    for at, source in enumerate(sources):
        texts += [Text(at, Index(split(text, size, as_chunks=as_chunks)), True) for text in source.loose]
        units = split(source.markdown, size, source.page_starts.values(), as_chunks=as_chunks)
        texts.append(Text(at, Index(units), False))
    return Pool(sources, texts)
