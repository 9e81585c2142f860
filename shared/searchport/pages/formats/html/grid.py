"""Placing a table's cells in columns."""

from collections.abc import Iterator

from turbohtml import Element

from searchport.pages.formats.html.tree import child_elements, integer

# As in a browser, which also takes `rowspan=0` to mean the rest of the rows.
_WIDEST_SPAN = 1000
_TO_THE_END = 65_534
# At the end of a row, a wider span only means "all the columns".
_WIDEST_LAST_SPAN = 30
# Each column that a cell spans costs a pipe, so without a limit a small table could become vast.
_SPARE_SPANNED_CELLS = 100_000
_SPANNED_CELLS_PER_CELL = 4

Row = list[Element | None]


def rows_of(table: Element) -> Iterator[Element]:
    """The table's own rows, without those of tables inside it."""
    for part in child_elements(table):
        if part.tag == "tr":
            yield part
        elif part.tag in ("thead", "tbody", "tfoot"):
            yield from child_elements(part)


def grid(table: Element) -> Iterator[tuple[Element, Row]]:
    """Each row with its cells by column. A column that a merged cell reaches into holds None."""
    if table.select_one("[colspan], [rowspan]") is None:
        for row in rows_of(table):
            yield row, list(child_elements(row))
        return

    last_row_covered: dict[int, int] = {}
    room = _SPARE_SPANNED_CELLS
    group = None
    for number, row in enumerate(rows_of(table)):
        if row.parent != group:  # a cell never reaches out of its head, body or foot
            group = row.parent
            last_row_covered.clear()
        cells: Row = []
        own_cells = child_elements(row)
        room += _SPANNED_CELLS_PER_CELL * len(own_cells)
        for cell in own_cells:
            while room > 0 and last_row_covered.get(len(cells), -1) >= number:
                cells.append(None)
                room -= 1
            width = integer(cell.attr("colspan"), 1)
            widest = _WIDEST_LAST_SPAN if cell == own_cells[-1] else _WIDEST_SPAN
            if not 1 <= width <= min(widest, room):
                width = 1
            height = integer(cell.attr("rowspan"), 1) or _TO_THE_END
            if height > 1:
                for column in range(len(cells), len(cells) + width):
                    last_row_covered[column] = number + height - 1
            cells.append(cell)
            cells.extend(None for _ in range(width - 1))
            room -= width - 1
        yield row, cells
