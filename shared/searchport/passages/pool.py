"""The units of several sources, ranked as one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from searchport.passages.index import Index
from searchport.passages.layout import place_line
from searchport.passages.types import Passage, QuotedSource, Source
from searchport.passages.units import Unit, joined

# A number for some of a pool's units, by their position.
Scores = dict[int, float]
_PARAGRAPH_REACH = 4


@dataclass(frozen=True, eq=False)
class Text:
    """A source's Markdown or one of its loose texts, indexed. `source` is the source's position."""

    source: int
    index: Index
    is_loose: bool
    is_featured: bool = False


class Pool:
    """A unit is known by its position in `units`, where each text's units stand together and in order."""

    def __init__(self, sources: Sequence[Source], texts: Sequence[Text]) -> None:
        self.sources = sources
        self.indexes = [text.index for text in texts]
        self.units: list[Unit] = []
        self.texts: list[Text] = []
        for text in texts:
            self.units += text.index.units
            self.texts += [text] * len(text.index.units)

    def source_of(self, position: int) -> Source:
        return self.sources[self.texts[position].source]

    def follows(self, position: int, earlier: int) -> bool:
        """Whether a unit comes directly after another in the same text."""
        if earlier < 0 or position >= len(self.units) or self.texts[position] is not self.texts[earlier]:
            return False
        return self.units[position].number == self.units[earlier].number + 1

    def neighbours(self, position: int) -> list[int]:
        found = []
        if self.follows(position, position - 1):
            found.append(position - 1)
        if self.follows(position + 1, position):
            found.append(position + 1)
        return found

    def same_paragraph(self, position: int) -> list[int]:
        """The other units of a unit's paragraph, as far as a few on each side."""
        found = []
        for later in range(position, position - _PARAGRAPH_REACH, -1):
            if not self._runs_on(later):
                break
            found.append(later - 1)
        for later in range(position + 1, position + 1 + _PARAGRAPH_REACH):
            if not self._runs_on(later):
                break
            found.append(later)
        return found

    def _runs_on(self, position: int) -> bool:
        """Whether a unit continues the line of the one before."""
        is_within = position < len(self.units) and "\n" not in self.units[position].separator
        return is_within and self.follows(position, position - 1)

    def in_page_order(self, positions: Iterable[int]) -> Scores:
        """Scores that prefer the start of each text, for when nothing else tells units apart."""
        return {position: -float(self.units[position].number) for position in positions}

    def in_context(self, position: int) -> str:
        """A unit for embedding: after its source's title and its heading, and with its wrappers."""
        unit = self.units[position]
        above = dict.fromkeys(filter(None, [self.source_of(position).title, *unit.path[-1:]]))
        return "\n".join([*above, joined([unit])])

    def under_heading(self, position: int) -> str:
        """A unit for reranking. A title that matches the question would make every unit of its page look good."""
        unit = self.units[position]
        heading = place_line(unit.path, None, self.source_of(position).title).removeprefix("## ")
        return f"{heading}\n{joined([unit])}" if heading else joined([unit])

    def offset(self, position: int) -> int | None:
        """Where a unit starts in its source's Markdown, if that is where it comes from."""
        return None if self.texts[position].is_loose else self.units[position].offset

    def quoted(self, by_source: Mapping[int, list[Passage]]) -> list[QuotedSource]:
        """The sources at these positions with their passages, numbered in the mapping's order."""
        numbered = []
        for n, (position, passages) in enumerate(by_source.items(), 1):
            source = self.sources[position]
            numbered.append(QuotedSource(n, source.title, source.url, source.date, passages))
        return numbered
