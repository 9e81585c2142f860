"""Units, the smallest things that are ranked, and how they are joined into a quotation."""

from collections.abc import Sequence
from dataclasses import dataclass

GAP = "…"
PARAGRAPH_BREAK = "\n\n"
_LEAST_PROSE_WORDS = 10
_FULL_STOPS = tuple(".!。！।")
_CLOSING_MARKS = '"”’)）」*'


@dataclass(frozen=True, slots=True)
class Wrapper:
    """What must stand around a unit for it to make sense: a term, a table's header, or the fences of code."""

    offset: int
    opening: str
    closing: str = ""


@dataclass(slots=True)
class Unit:
    """A few sentences, a table row or some lines of code, without link targets."""

    text: str
    offset: int
    path: tuple[str, ...]
    words: int
    # The white space between it and the unit before.
    separator: str = PARAGRAPH_BREAK
    term: Wrapper | None = None
    frame: Wrapper | None = None
    # The terms or labels whose entries start in it, a line each.
    defines: str = ""
    is_heading: bool = False
    links: int = 0
    # Its place among the text's units. Two that follow each other in the text have consecutive numbers.
    number: int = 0
    # How many units of prose come before it. A byline, a list of contents or a box of facts pushes nothing down.
    depth: int = 0

    @property
    def is_prose(self) -> bool:
        return self.words >= _LEAST_PROSE_WORDS and self.text.rstrip(_CLOSING_MARKS).endswith(_FULL_STOPS)

    @property
    def is_row(self) -> bool:
        """Whether its frame is a table's header. Code's frame is closed as well."""
        return self.frame is not None and not self.frame.closing

    @property
    def wrappers(self) -> list[Wrapper]:
        return [wrapper for wrapper in (self.term, self.frame) if wrapper]


def joined(units: Sequence[Unit]) -> str:
    """Units of one section as one text, with each wrapper once, and a mark where units between them are missing."""
    parts = []
    open_wrappers: list[Wrapper] = []
    previous = None
    for unit in units:
        wrappers = unit.wrappers
        parts += [f"\n{each.closing}" for each in open_wrappers if each.closing and each not in wrappers]
        opened = [each for each in wrappers if each not in open_wrappers]
        if previous:
            parts.append(PARAGRAPH_BREAK if opened else _between(previous, unit))
        parts += [f"{each.opening}\n" for each in opened]
        parts.append(unit.text)
        open_wrappers, previous = wrappers, unit
    parts += [f"\n{each.closing}" for each in open_wrappers if each.closing]
    return "".join(parts)


def _between(previous: Unit, unit: Unit) -> str:
    return unit.separator if unit.number <= previous.number + 1 else f"\n{GAP}\n"
