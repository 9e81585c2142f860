"""Turning a source's text into passages that say where they stand."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from hashlib import blake2b
from typing import Generic, TypeVar
from urllib.parse import quote

from searchport.passages.splitting import Grain, split
from searchport.passages.types import Passage, Source
from searchport.util.markdown_links import unlink

T = TypeVar("T")


class _Marks(Generic[T]):
    """Named offsets in a text, such as its anchors or its pages."""

    def __init__(self, offsets: Mapping[T, int]) -> None:
        self._names = sorted(offsets, key=offsets.__getitem__)
        self._offsets = sorted(offsets.values())

    def nearest(self, offset: int) -> T | None:
        """The last mark at or before the offset."""
        count = bisect_right(self._offsets, offset)
        return self._names[count - 1] if count else None


class Locator:
    """Makes the passages of one source, each with its link, its page and an id of its own."""

    def __init__(self, source: Source) -> None:
        self._url = source.url
        self._anchors = _Marks(source.anchors)
        self._pages = _Marks(source.page_starts)
        self._ids: Counter[str] = Counter()

    def page(self, offset: int | None) -> int | None:
        return None if offset is None else self._pages.nearest(offset)

    def passage(self, text: str, path: tuple[str, ...], offset: int | None, score: float = 0.0) -> Passage:
        return Passage(
            self._new_id(text, path), text, path, offset, self._link(offset), self.page(offset), round(score, 2)
        )

    def _link(self, offset: int | None) -> str:
        # A URL that keeps its fragment is a route in a single-page app, and has no room for another.
        if offset is None or "#" in self._url:
            return self._url
        if (page := self.page(offset)) is not None:
            return f"{self._url}#page={page}"
        if anchor := self._anchors.nearest(offset):
            return f"{self._url}#{quote(anchor, safe='/:@!$&*+,;=', errors='replace')}"
        return self._url

    def _new_id(self, text: str, path: tuple[str, ...]) -> str:
        """An id from the content, so that it outlasts an edit elsewhere in the page."""
        digest = blake2b("\n".join((*path, text)).encode(errors="replace"), digest_size=4).hexdigest()
        self._ids[digest] += 1
        return digest if self._ids[digest] == 1 else f"{digest}-{self._ids[digest]}"


def chunks(source: Source, max_words: int) -> list[Passage]:
    """The source's loose texts and then all its Markdown, in passages of at most `max_words` that stand alone."""
    grain = Grain.of_chunks(max_words)
    locator = Locator(source)
    loose = [unit for text in source.loose for unit in split(text, grain)]
    in_page = split(source.markdown, grain, source.page_starts.values())
    passages = [locator.passage(unit.text, unit.path, None) for unit in loose]
    return passages + [locator.passage(unit.text, unit.path, unit.offset) for unit in in_page]


def passage_at(source: Source, start: int, end: int, section_path: tuple[str, ...] = ()) -> Passage:
    """A stretch of the source's Markdown as a passage."""
    text = unlink(source.markdown[start:end]).text.strip("\n").rstrip()
    return Locator(source).passage(text, section_path, start)
