"""Tables that are not written as tables, and tables that only arrange a page."""

from turbohtml import Element

from searchport.pages.formats.html.grid import rows_of
from searchport.pages.formats.html.tree import LITTLE_TEXT, child_elements, has_text, size

_ARIA_TABLES = ":is([role=table], [role=grid]):not(table)"
_ARIA_CELLS = "[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]"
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
    for cells in rows.values():
        for cell in cells:
            cell.tag = "div"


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
