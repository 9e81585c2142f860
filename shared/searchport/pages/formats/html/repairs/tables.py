"""Tables that are not written as tables, and tables that only arrange a page."""

from itertools import takewhile

from turbohtml import Element, Text

from searchport.pages.formats.html.grid import rows_of
from searchport.pages.formats.html.tree import BLOCKS, LITTLE_TEXT, child_elements, has_text, size

_ARIA_TABLES = ":is([role=table], [role=grid]):not(table)"
_ARIA_CELLS = "[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]"
_GRID_HEADER = "div[class*=head i]"
_LAYOUT_SIGNS = "pre, h1, h2, h3, p + p + p"
_LONGEST_DATA_CELL = 10 * LITTLE_TEXT
_MOST_ROWS_IN_POST = 4


def build_aria_tables(body: Element) -> None:
    """Boxes that declare themselves rows and cells."""
    for box in body.select(f"{_ARIA_TABLES}:not(:has(table, {_ARIA_TABLES}))"):
        rows = [row.select(_ARIA_CELLS) for row in box.select("[role=row]:not([role=row] *)")]
        if not any(rows):
            continue
        table = Element("table")
        for cells in rows:
            for cell in cells:
                cell.tag = "th" if cell.attr("role") == "columnheader" else "td"
                if span := cell.attr("aria-colspan"):
                    cell.attrs["colspan"] = span
            table.append(Element("tr", None, cells))
        box.append(table)


def build_grid_tables(body: Element) -> None:
    """A CSS grid has no rows, only cells, so the number of header cells says where each row ends."""
    for box in body.select(f"div:is([class*=table i], [class*=grid i]):has(> {_GRID_HEADER}:first-child)"):
        cells = child_elements(box)
        width = sum(1 for _ in takewhile(lambda cell: cell.matches(_GRID_HEADER), cells))
        if not 1 < width < len(cells) or len(cells) % width or any(cell.tag != "div" for cell in cells):
            continue
        for number, cell in enumerate(cells):
            cell.tag = "th" if number < width else "td"
        box.tag = "table"
        for start in range(0, len(cells), width):
            row = Element("tr")
            box.append(row)
            row.extend(cells[start : start + width])


def join_signatures(body: Element) -> None:
    """A table may only line up a function's parameters. Its parentheses then have cells of their own."""
    for table in body.select("table:has(td + td + td):not(:has(th, table, p))"):
        rows = [child_elements(row) for row in rows_of(table)]
        opens = len(rows[0]) > 2 and rows[0][1].text.strip() == "("
        if opens and any(cell.text.strip() == ")" for cell in rows[-1]):
            cells = [cell for row in rows for cell in row]
            _put_on_one_line(cells)
            table.replace_with(Element("p", None, cells))


def _put_on_one_line(cells: list[Element]) -> None:
    for cell in cells:
        cell.tag = "span"
        cell.append(Text(" "))


def unwrap_layout_tables(body: Element) -> None:
    """A pipe table would put an article, or a code listing, on one line."""
    layouts = set()
    others = []
    for table in body.select("table"):
        rows = {row: child_elements(row) for row in rows_of(table)}
        build = (table.attr("class"), tuple(map(len, rows.values())))
        if _is_layout(table, list(rows.values())):
            layouts.add(build)
            _unwrap(table, rows)
        elif table.attr("class") and len(rows) <= _MOST_ROWS_IN_POST and table.matches(":has(a[href]):not(:has(th))"):
            others.append((table, rows, build))
    # A forum has a table for each post, and those of the short posts are built like those of the long ones.
    for table, rows, build in others:
        if build in layouts:
            _unwrap(table, rows)


def _unwrap(table: Element, rows: dict[Element, list[Element]]) -> None:
    for part in (table, *child_elements(table), *rows):
        part.tag = "div"
    for row, cells in rows.items():
        for cell in cells:
            cell.tag = "div"
        # Short cells side by side read as one line, such as a function's type and its name.
        are_inline = not any(cell.has_class("icon") or cell.select_one(f"{BLOCKS}, br") for cell in cells)
        if are_inline and size(row) < LITTLE_TEXT:
            _put_on_one_line(cells)


def _is_layout(table: Element, rows: list[list[Element]]) -> bool:
    if table.attr("role") in ("presentation", "none") or table.select_one("h1"):
        return True
    if len(rows) == 1 and rows[0] and rows[0][0].has_class("icon"):  # a tip or a warning, beside its sign
        return True
    has_header = any(map(_is_header, rows))
    if has_header or table.select_one(":scope > thead"):
        return table.select_one("table") is not None and _has_long_cell(rows)
    if all(sum(map(has_text, cells)) <= 1 for cells in rows):
        return True
    if table.select_one("table"):
        is_regular = len(rows) > 2 and len({len(cells) for cells in rows}) == 1
        if not is_regular or _has_long_cell(rows):
            return True
    return table.select_one(_LAYOUT_SIGNS) is not None or _has_long_cell(rows)


def _is_header(cells: list[Element]) -> bool:
    return any(cell.tag == "th" for cell in cells) and sum(map(has_text, cells)) > 1


def _has_long_cell(rows: list[list[Element]]) -> bool:
    return any(size(cell) > _LONGEST_DATA_CELL for cells in rows for cell in cells)
