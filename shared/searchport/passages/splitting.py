"""Cutting a Markdown text into units along its structure."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from searchport.passages.blocks import Block, blocks, excerpts
from searchport.passages.cutting import Size, words_in
from searchport.passages.pieces import pieces
from searchport.passages.placement import is_label, placed_blocks
from searchport.passages.units import Unit, joined

# About how long a unit is, for numbering the units of an excerpt without reading what comes before it.
_USUAL_UNIT_CHARS = 200


@dataclass(frozen=True)
class Grain:
    """How a text is to be cut."""

    size: Size
    # Whether a unit stands alone, with its wrappers in its text, and its heading too if it opens a section. If not,
    # each table row stays apart from its neighbours, so that it can be ranked by itself.
    standalone: bool
    # Whether all the units are to be given, as chunks. They are then filled up across the entries of different terms.
    is_exhaustive: bool = False

    @classmethod
    def of_passages(cls, max_words: int) -> "Grain":
        return cls(Size(max_words, max_words), standalone=True)

    @classmethod
    def of_chunks(cls, max_words: int) -> "Grain":
        return cls(Size(max_words, max_words), standalone=True, is_exhaustive=True)


# For filling a token budget. A unit runs longer only to keep a sentence, a table row or a code block whole.
FINE = Grain(Size(usual=30, most=120, spare=400), standalone=False)


def split(markdown: str, grain: Grain, page_starts: Iterable[int] = ()) -> list[Unit]:
    """The whole text in order. No unit spans two sections, or two pages of a PDF."""
    return _units(blocks(markdown), (), grain, sorted(page_starts), first_number=0)


def split_spans(
    markdown: str, spans: Sequence[tuple[int, int]], grain: Grain, page_starts: Iterable[int] = ()
) -> list[Unit]:
    """As `split`, but only these stretches of the text."""
    starts = sorted(page_starts)
    units: list[Unit] = []
    for excerpt in excerpts(markdown, spans):
        first_number = excerpt.offset // _USUAL_UNIT_CHARS
        if units:
            first_number = max(first_number, units[-1].number + 2)
        units += _units(excerpt.blocks, excerpt.headings_above, grain, starts, first_number)
    return units


def _units(
    of_text: Iterable[Block], headings_above: Sequence[Block], grain: Grain, page_starts: list[int], first_number: int
) -> list[Unit]:
    def place(unit: Unit) -> tuple[object, ...]:
        """Only neighbours in the same place may merge."""
        page = bisect_right(page_starts, unit.offset)
        if grain.standalone:
            return unit.path, page
        return unit.path, page, unit.term, unit.frame and unit.offset

    small = pieces(placed_blocks(of_text, headings_above), grain.size, room_for_headings=grain.standalone)
    small = _with_leading_headings(small) if grain.standalone else _without_headings(small)
    units = [
        _merged(group, unwrap=grain.standalone)
        for _, neighbours in groupby(small, place)
        for group in _groups(neighbours, grain)
    ]
    depth = first_number
    for number, unit in enumerate(units, first_number):
        unit.number = number
        unit.depth = depth
        depth += unit.is_prose
    return units


def _with_leading_headings(units: Iterable[Unit]) -> Iterator[Unit]:
    """The units, with a heading that leads straight to a deeper one moved into that one's section.

    A heading defines its title.
    """
    leading: list[Unit] = []
    for unit in units:
        if leading and not (unit.is_heading and _is_under(unit, leading[-1])):
            yield from (replace(heading, path=leading[-1].path) for heading in leading)
            leading = []
        if unit.is_heading:
            leading.append(replace(unit, defines="".join(unit.path[-1:])))
        else:
            yield unit
    yield from (replace(heading, path=leading[-1].path) for heading in leading)


def _without_headings(units: Iterable[Unit]) -> Iterator[Unit]:
    """The units less the headings that their paths hold whole. A section's first unit defines its title."""
    heading = None
    for unit in units:
        if heading and _is_in_path(heading, unit):
            unit.defines = f"{heading.path[-1]}\n{unit.defines}".rstrip()
        elif heading:
            yield heading
        heading = unit if unit.is_heading else None
        if not heading:
            yield unit
    if heading:
        yield heading


def _is_under(unit: Unit, heading: Unit) -> bool:
    return len(unit.path) > len(heading.path) and unit.path[: len(heading.path)] == heading.path


def _is_in_path(heading: Unit, following: Unit) -> bool:
    is_whole = bool(heading.path) and not heading.path[-1].endswith("…")
    return is_whole and (_is_under(following, heading) if following.is_heading else following.path == heading.path)


def _groups(units: Iterable[Unit], grain: Grain) -> Iterator[list[Unit]]:
    """Runs of neighbours that fit in one unit together."""
    group: list[Unit] = []
    words = 0
    for unit in units:
        if group and (words + _added_words(group[-1], unit) > grain.size.usual or _must_part(group[-1], unit, grain)):
            carried = _introduction(group, unit, grain.size)
            if rest := group[: len(group) - len(carried)]:
                yield rest
            group = carried
            words = sum(each.words for each in carried)
        words += _added_words(group[-1] if group else None, unit)
        group.append(unit)
    if group:
        yield group


def _must_part(previous: Unit, unit: Unit, grain: Grain) -> bool:
    """Whether a unit starts a section or another term's entry. Either stays with the heading above it."""
    if previous.is_heading:
        return False
    return unit.is_heading or (unit.term != previous.term and not grain.is_exhaustive)


def _introduction(group: list[Unit], following: Unit, size: Size) -> list[Unit]:
    """The group's last unit, if it is a heading or a label that belongs with the following unit and fits beside it."""
    last = group[-1]
    if last.term:
        # Within an entry, `defines` marks the entry's start. A later label, such as "Note", introduces what follows.
        introduces = last.term == following.term and not last.defines and is_label(last.text)
    else:
        introduces = last.is_heading or bool(last.defines)
    if following.is_heading or last.frame or not introduces:
        return []
    return [last] if last.words + _added_words(None, following) <= size.most else []


def _added_words(previous: Unit | None, unit: Unit) -> int:
    if not (unit.term or unit.frame):
        return unit.words
    already_open = previous.wrappers if previous else []
    opened = [each for each in unit.wrappers if each not in already_open]
    return unit.words + sum(words_in(f"{each.opening}\n{each.closing}") for each in opened)


def _merged(group: list[Unit], *, unwrap: bool) -> Unit:
    first = group[0]
    if len(group) == 1 and not (unwrap and first.wrappers):
        return first
    if unwrap:
        merged = replace(first, text=joined(group), term=None, frame=None)
    else:
        merged = replace(first, text=first.text + "".join(unit.separator + unit.text for unit in group[1:]))
    merged.words = sum(unit.words for unit in group)
    merged.links = sum(unit.links for unit in group)
    merged.defines = "\n".join(unit.defines for unit in group if unit.defines)
    return merged
