"""Indexing sources into a pool, in bounded time and memory whatever their size."""

import threading
import time
from collections.abc import Sequence
from hashlib import blake2b

from searchport.passages.index import Index
from searchport.passages.narrowing import likeliest_spans, weight
from searchport.passages.pool import Pool, Text
from searchport.passages.splitting import Grain, split, split_spans
from searchport.passages.terms import Question
from searchport.passages.types import Source
from searchport.store.memory import LruCache
from searchport.util.clock import HOUR
from searchport.util.shares import fair_share

# The most that one pool indexes, as `narrowing.weight` measures it: about 250,000 words of English.
POOL_WEIGHT = 1_500_000
_CACHE_WEIGHT = 2 * POOL_WEIGHT
_ENTRY_WEIGHT = 2000


class Indexer:
    """Builds pools, and keeps recent indexes so that another question about a page is quick. Threads may share one."""

    def __init__(self) -> None:
        self._cache = LruCache[Index](_CACHE_WEIGHT, time.monotonic)
        self._lock = threading.Lock()

    def pool(self, sources: Sequence[Source], questions: Sequence[Question], grain: Grain) -> Pool:
        """The sources' units. Of a text that is over its share, only the parts likeliest to answer are indexed."""
        weights = [weight(source.markdown) for source in sources]
        share = fair_share(weights, POOL_WEIGHT)
        texts = []
        for position, source in enumerate(sources):
            for text in source.featured:
                texts.append(Text(position, Index(split(text, grain)), is_loose=True, is_featured=True))
            texts += [Text(position, Index(split(text, grain)), is_loose=True) for text in source.loose]
            # Chunks must add up to the whole text, and are few for its length.
            if weights[position] <= share or grain.is_exhaustive:
                index = self._whole(source, grain, weights[position])
            else:
                spans = likeliest_spans(source.markdown, questions, share)
                index = Index(split_spans(source.markdown, spans, grain, source.page_starts.values()))
            texts.append(Text(position, index, is_loose=False))
        return Pool(sources, texts)

    def _whole(self, source: Source, grain: Grain, text_weight: int) -> Index:
        page_starts = list(source.page_starts.values())
        key = blake2b(f"{grain} {page_starts} {source.markdown}".encode(errors="replace")).hexdigest()
        with self._lock:
            index = self._cache.get(key)
        if index is None:
            index = Index(split(source.markdown, grain, page_starts))
            with self._lock:
                self._cache.put(key, index, HOUR, weight=text_weight + _ENTRY_WEIGHT)
        return index
