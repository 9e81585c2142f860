"""Cutting each block of a text to size, in the way that suits its kind."""

import re
from collections.abc import Iterable, Iterator

from searchport.passages.cutting import LINES, PROSE, Breaks, Size, cut, words_in
from searchport.passages.placement import Placed, is_label
from searchport.passages.units import PARAGRAPH_BREAK, Unit, Wrapper
from searchport.util.markdown_links import Unlinked, unlink

_TRAILING_SPACES = re.compile(r"(?<![ \t])[ \t]++(?=\n)")
_FULL_FORM = re.compile(r"\s*\(([^\s(),]{1,20})[),]")
_RULE_CELL = re.compile(r"[ \t]*+(:?)-++(:?)[ \t]*+")


def pieces(placed: Iterable[Placed], size: Size, *, room_for_headings: bool) -> Iterator[Unit]:
    """Units no larger than `size` with their wrappers, and no larger than a block. Headings are units too.

    With `room_for_headings`, the block under a heading is cut so that its first piece fits beside that.
    """
    last_entry = -1
    heading = ""
    for each in placed:
        room = size.less(heading) if heading and not _is_cramped(size.less(heading), size) else size
        is_heading = each.block.kind == "heading"
        heading = unlink(each.block.text).text if is_heading and room_for_headings else ""
        if not each.term:
            yield from _block_pieces(each, size if is_heading else room)
            continue
        # An outer term comes round again after the entries nested in it, and opens nothing then.
        yield from _definition_pieces(each, room, opens_entry=each.term_offset > last_entry)
        last_entry = max(last_entry, each.term_offset)


def _definition_pieces(placed: Placed, size: Size, *, opens_entry: bool) -> Iterator[Unit]:
    """The pieces of a block that defines a term, each with the term, unless that is too long to repeat."""
    term: Wrapper | None = Wrapper(placed.term_offset, placed.term)
    room = size.less(placed.term)
    if _is_cramped(room, size):
        term = None
        room = size
        if opens_entry:
            yield from _cut(Unlinked(placed.term), placed.term_offset, placed.path, size, PROSE)
    for position, unit in enumerate(_block_pieces(placed, room)):
        unit.term = term
        if opens_entry and position == 0:
            unit.defines = _names(placed.term, unit.text)
            unit.offset = term.offset if term else unit.offset
        yield unit


def _names(term: str, definition: str) -> str:
    """A term, and its full form where the definition opens with that, as in "? ($?) Expands to…"."""
    full_form = _FULL_FORM.match(definition)
    return f"{term}\n{full_form[1]}" if full_form else term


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
    # The later parts of a row that is cut no longer line up with the header.
    row_size = Size(room.most + room.spare, room.most + room.spare)
    for row in rows:
        for unit in _cut(unlink(row), offset, placed.path, row_size, LINES, separator="\n"):
            unit.frame = frame
            yield unit
        offset += len(row) + 1


def _is_cramped(room: Size, whole: Size) -> bool:
    """Whether a repeated wrapper would take up most of every unit."""
    return room.most * 4 < whole.most


def _cut(
    source: Unlinked, offset: int, path: tuple[str, ...], size: Size, breaks: Breaks, separator: str = PARAGRAPH_BREAK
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
