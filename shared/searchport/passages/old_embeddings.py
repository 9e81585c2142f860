"""How close in meaning each passage is to a question, from an embeddings server."""

import struct
from base64 import b64decode, b64encode
from collections.abc import Sequence
from operator import mul

from searchport.call import Call
from searchport.errors import SearchportError
from searchport.pages.cache import PAGE_SECONDS
from searchport.providers.embeddings import BATCH, Embedder
from searchport.routing.route import Policy, Route
from searchport.routing.router import Router
from searchport.store.protocol import Store, cached_value, digest

VECTORS_GROUP = "vectors"
POLICY = Policy("embed", timeout=8)
MOST_PASSAGES = 5 * BATCH

Vector = Sequence[float]


class Similarity:
    def __init__(self, embedder: Embedder, router: Router, store: Store) -> None:
        self.embedder, self._router, self._store = embedder, router, store

    async def between(self, call: Call, questions: list[str], passages: list[str]) -> list[list[float]]:
        """For each question, its cosine with each passage."""
        if len(passages) > MOST_PASSAGES:
            raise SearchportError(f"the page has more than {MOST_PASSAGES} passages")
        name = digest("\0".join((self.embedder.base_url, self.embedder.settings.embedding_model_name, *passages)))
        stored = await cached_value(self._store, VECTORS_GROUP, name)
        vectors = await self._embed(call, questions if stored else questions + passages)
        asked, texts = vectors[: len(questions)], vectors[len(questions) :]
        if not stored:
            stored = [_pack(vector) for vector in texts]
            call.defer(self._store.put(VECTORS_GROUP, name, stored, PAGE_SECONDS))
        # Always from the stored form, so that the first answer and later ones have the same scores.
        texts = [_unpack(text) for text in stored]
        if len({len(vector) for vector in (*asked, *texts)}) > 1:
            raise SearchportError("the server changed its vector size")
        return [[sum(map(mul, question, text)) for text in texts] for question in asked]

    async def _embed(self, call: Call, texts: list[str]) -> list[Vector]:
        batches = [self.embedder.embed(texts[at : at + BATCH]) for at in range(0, len(texts), BATCH)]
        answer = await self._router.first(call, POLICY, [Route(self.embedder, batches)], texts[-1])
        if answer.shortfall:
            raise answer.shortfall
        return [vector for batch in answer.values for vector in batch]


def _pack(vector: Vector) -> str:
    return b64encode(struct.pack(f"<{len(vector)}e", *vector)).decode()


def _unpack(text: str) -> Vector:
    data = b64decode(text)
    return struct.unpack(f"<{len(data) // 2}e", data)
