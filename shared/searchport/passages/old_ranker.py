"""The passages of a page that best answer a question."""

import asyncio
from dataclasses import dataclass
from heapq import nlargest

from searchport.call import Call
from searchport.errors import SearchportError
from searchport.pages.cache import PAGE_SECONDS, Page
from searchport.passages.old_bm25 import Index, blend
from searchport.passages.old_embeddings import Similarity
from searchport.passages.split import Passage, split
from searchport.store.memory import LruCache
from searchport.util.clock import Clock

_CHARS_INDEXED = 2_000_000
# Past this, indexing would hold up other calls on the event loop.
_CHARS_ON_THE_LOOP = 200_000


@dataclass(frozen=True)
class Scored:
    passage: Passage
    score: float


class OldRanker:
    def __init__(self, similarity: Similarity, threshold: float, clock: Clock) -> None:
        self._similarity, self._threshold = similarity, threshold
        self._indexes = LruCache[tuple[list[Passage], Index]](_CHARS_INDEXED, clock)

    async def best(
        self, call: Call, page: Page, questions: list[str], *, count: int, max_words: int
    ) -> tuple[list[list[Scored]], list[str]]:
        """For each question its best passages, which may be none; and notes on how they were ranked."""
        passages, index = await self._indexed(page, max_words)
        similarities, notes = await self._similarities(call, page, questions, passages)
        answers = []
        for question, close in zip(questions, similarities, strict=True):
            words = index.scores(question)
            scores = blend(words, close) if close else words
            relevant = (at for at, score in enumerate(words) if score > 0 or (close and close[at] >= self._threshold))
            answers.append(
                [Scored(passages[at], round(scores[at], 2)) for at in nlargest(count, relevant, scores.__getitem__)]
            )
        return answers, notes

    async def passages(self, page: Page, max_words: int) -> list[Passage]:
        return (await self._indexed(page, max_words))[0]

    async def _indexed(self, page: Page, max_words: int) -> tuple[list[Passage], Index]:
        def build() -> tuple[list[Passage], Index]:
            passages = split(markdown, max_words)
            return passages, Index(passages)

        markdown, key = page.document.markdown, f"{page.fingerprint} {max_words}"
        if (indexed := self._indexes.get(key)) is None:
            indexed = build() if len(markdown) < _CHARS_ON_THE_LOOP else await asyncio.to_thread(build)
            self._indexes.put(key, indexed, PAGE_SECONDS, weight=min(len(markdown) + 5000, _CHARS_INDEXED))
        return indexed

    async def _similarities(
        self, call: Call, page: Page, questions: list[str], passages: list[Passage]
    ) -> tuple[list[list[float]], list[str]]:
        none: list[list[float]] = [[] for _ in questions]
        if not self._similarity.embedder.configured or not passages:
            return none, []
        if not page.shareable:
            return none, ["ranked by words alone: a private page is not sent to the embedding service"]
        texts = ["\n".join((*passage.section_path[-1:], passage.text)) for passage in passages]
        try:
            return await self._similarity.between(call, questions, texts), []
        except SearchportError as error:
            return none, [f"ranked by words alone: {error}"]
