"""How close in meaning each unit is to a question, from an embeddings server."""

import struct
from base64 import b64decode, b64encode
from collections.abc import Sequence
from itertools import groupby, islice
from operator import mul
from statistics import fmean, pstdev

from searchport.call import Call
from searchport.errors import SearchportError
from searchport.passages.pool import Pool, Scores
from searchport.providers.embeddings import BATCH, Embedder
from searchport.routing.route import Policy, Route
from searchport.routing.router import Router
from searchport.store.protocol import Store, cached_value, digest
from searchport.util.aio import gather
from searchport.util.clock import HOUR

VECTORS_GROUP = "vectors"
POLICY = Policy("embed", timeout=8)
MOST_UNITS = 5 * BATCH
# As long as a page is cached.
_VECTOR_SECONDS = HOUR

Vector = Sequence[float]


class Similarity:
    def __init__(self, embedder: Embedder, router: Router, store: Store) -> None:
        self.embedder = embedder
        self._router = router
        self._store = store

    async def relevance(self, call: Call, pool: Pool, questions: Sequence[str], by_words: list[Scores]) -> list[Scores]:
        """Each question's word scores, blended with closeness in meaning. Raises `SearchportError` on a failure.

        A unit that shares no word with the question is relevant if it is as close as `SIMILARITY_THRESHOLD` asks.
        """
        positions = _worth_embedding(pool, by_words)
        if not positions:
            return by_words
        by_source = groupby(positions, lambda position: pool.texts[position].source)
        groups = [[pool.in_context(position) for position in of_source] for _, of_source in by_source]
        asked, vectors = await self._vectors(call, questions, groups)
        threshold = self.embedder.settings.similarity_threshold
        blended = []
        for question, words in zip(asked, by_words, strict=True):
            cosines = {at: sum(map(mul, question, vector)) for at, vector in zip(positions, vectors, strict=True)}
            blended.append(blend(words, cosines, threshold))
        return blended

    async def _vectors(
        self, call: Call, questions: Sequence[str], groups: list[list[str]]
    ) -> tuple[list[Vector], list[Vector]]:
        """The vectors of the questions, and of all the groups' texts. Each group's are cached together."""
        model = (self.embedder.base_url, self.embedder.settings.embedding_model_name)
        names = [digest("\0".join((*model, *texts))) for texts in groups]
        stored = await gather(cached_value(self._store, VECTORS_GROUP, name) for name in names)
        missing = [text for texts, found in zip(groups, stored, strict=True) if not found for text in texts]
        fresh = iter(await self._embed(call, [*questions, *missing]))
        asked = list(islice(fresh, len(questions)))

        vectors: list[Vector] = []
        for name, texts, packed in zip(names, groups, stored, strict=True):
            if not packed:
                packed = [_pack(vector) for vector in islice(fresh, len(texts))]
                call.defer(self._store.put(VECTORS_GROUP, name, packed, _VECTOR_SECONDS))
            # Always from the stored form, so that the first answer and later ones have the same scores.
            vectors += map(_unpack, packed)
        if len({len(vector) for vector in (*asked, *vectors)}) > 1:
            raise SearchportError("the server changed its vector size")
        return asked, vectors

    async def _embed(self, call: Call, texts: list[str]) -> list[Vector]:
        batches = [self.embedder.embed(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)]
        answer = await self._router.first(call, POLICY, [Route(self.embedder, batches)], texts[-1])
        if answer.shortfall:
            raise answer.shortfall
        return [vector for batch in answer.values for vector in batch]


def blend(words: Scores, cosines: Scores, threshold: float) -> Scores:
    """Word scores and cosines added as z-scores, and shifted so that none is negative.

    A unit that was not embedded counts as being of average closeness.
    """
    every = sorted(words.keys() | cosines.keys())
    by_words = _z_scores({position: words.get(position, 0.0) for position in every})
    by_meaning = _z_scores(cosines)
    sums = {position: by_words[position] + by_meaning.get(position, 0.0) for position in every}
    lowest = min(sums.values(), default=0.0)
    relevant = [position for position in every if position in words or cosines[position] >= threshold]
    return {position: sums[position] - lowest for position in relevant}


def _worth_embedding(pool: Pool, by_words: list[Scores]) -> list[int]:
    """The units that may be shared, in order. If they are too many, the best by words and then the earliest."""

    def appeal(position: int) -> tuple[float, int]:
        return -max(scores.get(position, 0.0) for scores in by_words), pool.units[position].number

    shareable = [position for position in range(len(pool.units)) if pool.source_of(position).shareable]
    return sorted(sorted(shareable, key=appeal)[:MOST_UNITS])


def _z_scores(values: Scores) -> Scores:
    spread = pstdev(values.values()) if values else 0.0
    if not spread:
        return dict.fromkeys(values, 0.0)
    mean = fmean(values.values())
    return {position: (value - mean) / spread for position, value in values.items()}


def _pack(vector: Vector) -> str:
    return b64encode(struct.pack(f"<{len(vector)}e", *vector)).decode()


def _unpack(text: str) -> Vector:
    data = b64decode(text)
    return struct.unpack(f"<{len(data) // 2}e", data)
