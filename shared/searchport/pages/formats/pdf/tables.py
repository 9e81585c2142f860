"""Mending tables that have empty cells.

liteparse takes a row with empty cells for the second line of the row above, which puts figures under the wrong name.
Or it starts a new table there, without the empty columns.
Where the columns are plainly apart, the table is built again from the positions of its text.
"""

import re
from bisect import bisect_right
from itertools import pairwise

from searchport.pages.formats.pdf.blocks import Block, block_text, have_same_letters, letters
from searchport.pages.formats.pdf.geometry import Line, Run, column_edges, lines_of, runs_in

# A number, or what a comparison has in its place.
_FIGURE = re.compile(r"\W{0,3}\d[\d.,' ]*\W{0,2}(?: ?[A-Z]{2,3})?|Yes|No|N/A|[Xx✓✔✗✘]")
# Tables that are closer than this, in points, may be pieces of one.
_PIECE_GAP = 15
_TALLEST_HEADER = 24
_LEAST_SPARSE_COLUMNS = 3


def mend_tables(blocks: list[Block], runs: list[Run]) -> list[Block]:
    groups: list[list[Block]] = []
    for block in blocks:
        if groups and _is_next_piece(groups[-1][-1], block):
            groups[-1].append(block)
        else:
            groups.append([block])

    result = []
    for group in groups:
        rebuilt = _rebuilt(group, runs) if group[0].kind == "table" else None
        result.extend([rebuilt] if rebuilt else group)
    return result


def find_sparse_tables(blocks: list[Block], runs: list[Run]) -> list[Block]:
    """The blocks, with a table for each header and paragraph that are one with no rules and many empty cells."""
    result: list[Block] = []
    for block in blocks:
        table = _sparse_table(result[-1], block, runs) if result else None
        if table:
            result[-1] = table
        else:
            result.append(block)
    return result


def _sparse_table(header: Block, body: Block, runs: list[Run]) -> Block | None:
    if header.kind not in ("paragraph", "heading") or body.kind != "paragraph" or not header.box or not body.box:
        return None
    if header.box.height > _TALLEST_HEADER or not 0 <= body.box.top - header.box.bottom < _PIECE_GAP:
        return None
    names = runs_in(header.box, runs)
    if len(names) < _LEAST_SPARSE_COLUMNS or len(lines_of(names)) > 1:
        return None
    own = names + runs_in(body.box, runs)
    edges = column_edges(own)
    rows = [_cells(line, edges) for line in lines_of(own)]
    if len(edges) != len(names) or len(rows) < 3 or not all(row[0] for row in rows):
        return None
    table = Block("table", rows=rows, box=header.box.joined(body.box))
    return table if _has_same_text(table, [header, body]) else None


def _has_same_text(table: Block, originals: list[Block]) -> bool:
    return have_same_letters(block_text(table), " ".join(map(block_text, originals)))


def _is_next_piece(above: Block, below: Block) -> bool:
    if above.kind != "table" or below.kind != "table" or not above.box or not below.box:
        return False
    return 0 <= below.box.top - above.box.bottom < _PIECE_GAP


def _rebuilt(pieces: list[Block], runs: list[Run]) -> Block | None:
    """The table with a row for each line of figures, or None if it has that already or its columns are unclear."""
    first, last = pieces[0].box, pieces[-1].box
    if first is None or last is None:
        return None
    box = first.joined(last)
    own = runs_in(box, runs)
    edges = column_edges(own)
    old_rows = [row for piece in pieces for row in piece.rows]
    if len(edges) < max(map(len, old_rows)):
        return None

    lines = [_cells(line, edges) for line in lines_of(own)]
    if not (_has_merged_records(lines, old_rows) or _has_lost_columns(pieces, lines)):
        return None
    table = Block("table", rows=_rows(lines), box=box)
    return table if _has_same_text(table, pieces) else None


def _cells(line: Line, edges: list[float]) -> list[str]:
    cells = [""] * len(edges)
    for run in line:
        column = bisect_right(edges, run.box.left) - 1
        cells[column] = f"{cells[column]} {run.text}".lstrip()
    return cells


def _is_record(cells: list[str]) -> bool:
    """Whether a line is a row in its own right: it has a name, and a figure beside it."""
    return bool(cells[0]) and any(_FIGURE.fullmatch(cell) for cell in cells[1:])


def _has_merged_records(lines: list[list[str]], old_rows: list[list[str]]) -> bool:
    """Whether some row's name holds that of a record after the words of an earlier line."""
    names = {letters(row[0]) for row in old_rows}
    for above, line in pairwise(lines):
        if not _is_record(line) or letters(line[0]) in names or line[0][0].islower():
            continue
        # The line above is a row too, and not the first line of this one's name.
        if above[0] and any(above[1:]) and (_is_record(above) or above is lines[0]):
            return True
    return False


def _has_lost_columns(pieces: list[Block], lines: list[list[str]]) -> bool:
    """Whether one table was cut in two where its records have empty cells, and the later piece has fewer columns."""
    first, *others = (len(piece.rows[0]) for piece in pieces)
    if first != len(lines[0]) or all(width == first for width in others):
        return False
    return all(map(_is_record, lines[len(pieces[0].rows) :]))


def _rows(lines: list[list[str]]) -> list[list[str]]:
    rows = [lines[0]]
    for line in lines[1:]:
        has_figure = any(_FIGURE.fullmatch(cell) for cell in line[1:])
        if not has_figure and (not line[0] or line[0][0].islower()):
            rows[-1] = [f"{above} {below}".strip() for above, below in zip(rows[-1], line, strict=True)]
        else:
            rows.append(line)
    return rows
