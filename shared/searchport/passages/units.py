"""Cutting a Markdown text into units, the smallest things that are ranked, and joining units into quotations."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from searchport.passages.cutting import LINES, PROSE, Breaks, Size, cut, words_in
from searchport.passages.links import Unlinked, unlink
from searchport.passages.placement import Placed, is_label, placed_blocks

GAP = "…"
_PARAGRAPH_BREAK = "\n\n"
_TRAILING_SPACES = re.compile(r"(?<![ \t])[ \t]++(?=\n)")
_RULE_CELL = re.compile(r"[ \t]*+(:?)-++(:?)[ \t]*+")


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
    separator: str = _PARAGRAPH_BREAK
    term: Wrapper | None = None
    frame: Wrapper | None = None
    # The terms or labels whose entries start in it, a line each.
    defines: str = ""
    is_heading: bool = False
    links: int = 0
    # Its place among the text's units. Two that follow each other in the text have consecutive numbers.
    number: int = 0

    @property
    def wrappers(self) -> list[Wrapper]:
        return [wrapper for wrapper in (self.term, self.frame) if wrapper]


def pieces(placed: Iterable[Placed], size: Size) -> Iterator[Unit]:
    """Units no larger than `size` with their wrappers, and no larger than a block. Headings are units too."""
    previous_term = None
    for each in placed:
        term = Wrapper(each.term_offset, each.term) if each.term else None
        opens_entry = term is not None and term != previous_term
        previous_term = term
        room = size.less(each.term) if term else size
        if term and _is_cramped(room, size):
            if opens_entry:
                yield from _cut(Unlinked(term.opening), term.offset, each.path, size, PROSE)
            term, room = None, size
        for position, unit in enumerate(_block_pieces(each, room)):
            unit.term = term
            if opens_entry and position == 0:
                unit.defines = each.term
                if term:
                    unit.offset = term.offset
            yield unit


def packed(units: Iterable[Unit], size: Size, page_starts: Sequence[int], *, mixed: bool) -> Iterator[Unit]:
    """Neighbours within a section and a page, merged for as long as they fit.

    With `mixed`, units merge whatever their wrappers, which become part of the text. Without it, a table row or the
    entry of a term stays apart, so that it can be ranked by itself.
    """

    def place(unit: Unit) -> tuple[object, ...]:
        page = bisect_right(page_starts, unit.offset)
        if mixed:
            return unit.path, page
        return unit.path, page, unit.term, unit.frame and unit.offset

    for _, neighbours in groupby(units, place):
        for group in _groups(neighbours, size):
            yield _merged(group, unwrap=mixed)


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
            parts.append(_PARAGRAPH_BREAK if opened else _between(previous, unit))
        parts += [f"{each.opening}\n" for each in opened]
        parts.append(unit.text)
        open_wrappers, previous = wrappers, unit
    parts += [f"\n{each.closing}" for each in open_wrappers if each.closing]
    return "".join(parts)


def _between(previous: Unit, unit: Unit) -> str:
    return unit.separator if unit.number <= previous.number + 1 else f"\n{GAP}\n"


def _groups(units: Iterable[Unit], size: Size) -> Iterator[list[Unit]]:
    group: list[Unit] = []
    words = 0
    for unit in units:
        added = _added_words(group[-1] if group else None, unit)
        starts_section = bool(group) and unit.is_heading and not group[-1].is_heading
        if group and (starts_section or words + added > size.usual):
            carried = _introduction(group, unit, size)
            if rest := group[: len(group) - len(carried)]:
                yield rest
            group = carried
            words = sum(_added_words(None, each) for each in carried)
            added = _added_words(group[-1] if group else None, unit)
        group.append(unit)
        words += added
    if group:
        yield group


def _introduction(group: list[Unit], following: Unit, size: Size) -> list[Unit]:
    """The group's last unit, if it is a heading or a label that belongs with the following unit and fits beside it."""
    last = group[-1]
    if following.is_heading or last.wrappers or not (last.is_heading or last.defines):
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


def _block_pieces(placed: Placed, size: Size) -> Iterator[Unit]:
    block = placed.block
    if block.kind == "code":
        yield from _code_pieces(placed, size)
    elif block.kind == "table":
        yield from _table_pieces(placed, size)
    else:
        for unit in _cut(unlink(block.text), block.offset, placed.path, size, PROSE):
            unit.is_heading = block.kind == "heading"
            if unit.offset == block.offset and not (unit.is_heading or placed.term) and is_label(unit.text):
                unit.defines = unit.text
            yield unit


def _code_pieces(placed: Placed, size: Size) -> Iterator[Unit]:
    """Code whole if it fits, or else its lines between repeated fences."""
    block = placed.block
    opening, _, code = block.text.partition("\n")
    body, _, last_line = code.rpartition("\n")
    if last_line.strip() == block.fence.strip():
        code = body
    room = size.less(f"{opening}\n{block.fence}")
    if _is_cramped(room, size) or not code.strip():
        yield from _cut(Unlinked(block.text), block.offset, placed.path, size, LINES)
        return
    if words_in(code) <= room.most:
        room = Size(room.most, room.most)
    frame = Wrapper(block.offset, opening.rstrip(), block.fence)
    for position, unit in enumerate(_cut(Unlinked(code), block.offset + len(opening) + 1, placed.path, room, LINES)):
        unit.frame = frame
        if position == 0:
            unit.offset = block.offset
        yield unit


def _table_pieces(placed: Placed, size: Size) -> Iterator[Unit]:
    """Each row, with the header as its frame."""
    block = placed.block
    names, rule, *rows = block.text.split("\n")
    offset = block.offset + len(names) + len(rule) + 2
    if rows and not names.strip("| \t"):
        # A table that marks no header most often has it in its first row.
        names = rows.pop(0)
        offset += len(names) + 1
    header = unlink(names).text.rstrip() + "\n" + _RULE_CELL.sub(r"\1-\2", rule)
    room = size.less(header)
    if _is_cramped(room, size) or not rows:
        yield from _cut(unlink(block.text), block.offset, placed.path, size, LINES)
        return
    frame = Wrapper(block.offset, header)
    for row in rows:
        for unit in _cut(unlink(row), offset, placed.path, Size(room.most, room.most), LINES, separator="\n"):
            unit.frame = frame
            yield unit
        offset += len(row) + 1


def _is_cramped(room: Size, whole: Size) -> bool:
    """Whether a repeated wrapper would take up most of every unit."""
    return room.most * 4 < whole.most


def _cut(
    source: Unlinked, offset: int, path: tuple[str, ...], size: Size, breaks: Breaks, separator: str = _PARAGRAPH_BREAK
) -> Iterator[Unit]:
    words = words_in(source.text)
    spans = [(0, len(source.text))] if words <= size.usual else cut(source.text, size, breaks)
    for start, end in spans:
        part = source.text[start:end]
        text = part.rstrip()
        if not text:
            continue
        if len(part) < len(source.text):
            words = words_in(text)
        yield Unit(
            _TRAILING_SPACES.sub("", text) if " \n" in text else text,
            offset + source.original_offset(start),
            path,
            words,
            separator,
            links=source.links_between(start, end) if source.places else 0,
        )
        separator = "\n" if "\n" in part[len(text) :] else part[len(text) :][:1]


def split(markdown: str, size: Size, page_starts: Iterable[int] = (), *, as_chunks: bool = False) -> list[Unit]:
    """A whole text in order. Chunks stand alone, with their headings and wrappers in their text."""
    return split_blocks(placed_blocks(markdown), size, page_starts, as_chunks=as_chunks)


def split_blocks(placed: Iterable[Placed], size: Size, page_starts: Iterable[int], *, as_chunks: bool) -> list[Unit]:
    small = pieces(placed, size)
    if not as_chunks:
        small = _without_headings(small)
    units = list(packed(small, size, sorted(page_starts), mixed=as_chunks))
    for number, unit in enumerate(units):
        unit.number = number
    return units


def _without_headings(units: Iterable[Unit]) -> Iterator[Unit]:
    """The units less their headings, which are in the path. One that no path holds whole is kept."""
    heading = None
    for unit in units:
        if heading and (unit.path[: len(heading.path)] != heading.path or _is_clipped(heading)):
            yield heading
        heading = unit if unit.is_heading else None
        if not heading:
            yield unit
    if heading:
        yield heading


def _is_clipped(heading: Unit) -> bool:
    return not heading.path or heading.path[-1].endswith("…")
