"""The rows of a sheet or a CSV file as Markdown. People put titles, gaps and several tables on one sheet."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise, zip_longest

from searchport.pages.document import MAX_CHARACTERS
from searchport.pages.formats import markup

Row = list[str]

MAX_ROWS = 250_000

_FIGURE = re.compile(r"\W{0,3}\d[\d\s.,:/%-]*")
_YEAR = re.compile(r"(?:19|20)\d\d")
_MAX_PREAMBLE = 20
_CELL_MARKUP = len(" | ")


def grid_to_markdown(rows: Iterable[Row]) -> tuple[str, list[str]]:
    """Tables, each under its title lines, and a note if there were too many rows to take them all."""
    remaining = map(_trimmed, rows)
    taken = _as_many_as_fit(remaining)
    blocks: list[str] = []
    for section in _sections(taken):
        titles = _count_titles(section)
        blocks.extend(markup.as_text(" ".join(filter(None, row))) for row in section[:titles])
        if section[titles:]:
            blocks.append(markup.pipe_table(with_one_header_row(_without_empty_columns(section[titles:]))))

    notes = []
    if any(remaining):
        notes.append(f"A table has more than {len(taken):,} rows, and the later ones were left out.")
    return "\n\n".join(blocks), notes


def with_one_header_row(rows: list[Row]) -> list[Row]:
    """The table with a header of two rows joined, since Markdown has only one: "2023" over "In" is "2023 In".

    A label that spans columns stands in the first of them, as a merged cell's does.
    """
    if len(rows) < 3 or any(_FIGURE.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in rows[1]):
        return rows
    columns = list(zip_longest(rows[0], rows[1], fillvalue=""))
    header = []
    spanned = []
    group = ""
    for number, ((upper, lower), (next_upper, next_lower)) in enumerate(pairwise([*columns, ("", "")])):
        if upper and lower and (next_upper or not next_lower):
            # This label spans nothing, so what is under it is data.
            return rows
        if upper or not lower:
            group = upper if lower else ""
        elif group:
            spanned.append(number)
        header.append(f"{upper or group} {lower}".strip())
    if not _has_figure([cell for number, cell in enumerate(rows[2]) if number in spanned]):
        return rows
    # A label over the first column is more often a title, with "Rent" and its amount below. Groups repeat their parts.
    lower_labels = list(filter(None, rows[1]))
    if rows[0][0] and 1 in spanned and len(set(lower_labels)) == len(lower_labels):
        return rows
    return [header, *rows[2:]]


def _trimmed(row: Row) -> Row:
    """Without the space around each cell, or the empty cells at its end."""
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _as_many_as_fit(rows: Iterator[Row]) -> list[Row]:
    taken = []
    size = 0
    for row in islice(rows, MAX_ROWS):
        taken.append(row)
        size += sum(map(len, row)) + _CELL_MARKUP * len(row)
        if size > MAX_CHARACTERS:
            break
    return taken


def _sections(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """The filled rows, split where a gap is followed by a new table. Any other gap is only spacing."""
    section: list[Row] = []
    for run in _runs(rows):
        if section and _starts_new_table(section[-1], run):
            yield section
            section = []
        section.extend(run)
    if section:
        yield section


def _runs(rows: Iterable[Row]) -> Iterator[list[Row]]:
    run: list[Row] = []
    for row in chain(rows, [[]]):
        if row:
            run.append(row)
        elif run:
            yield run
            run = []


def _starts_new_table(previous: Row, run: list[Row]) -> bool:
    """Whether rows after a gap open with a header: words where the row before had figures, with rows below it."""
    table = run[_count_titles(run) :]
    if len(table) < 2:
        return False
    return _has_figure(previous) and not _has_figure(table[0]) and _has_figure(table[1])


def _has_figure(row: Row) -> bool:
    return any(_FIGURE.fullmatch(cell) for cell in row)


def _count_titles(rows: list[Row]) -> int:
    """How many rows stand above the table's header. A list of one column has none."""
    # An export may open with facts about itself, a name and a value to a row.
    for count, (row, below) in enumerate(pairwise(rows[:_MAX_PREAMBLE])):
        if len(row) > 2:
            if _filled(row) == len(row) and not _has_figure(row) and _has_figure(below):
                return count
            break

    for count, row in enumerate(rows):
        if _filled(row) > 1:
            # In a table of two columns whose corner is empty, the header has one cell too.
            above = rows[count - 1]
            if count and _filled(row) == 2 and len(above) == len(row):
                return count - 1
            return count
    return 1 if len(rows) == 1 else 0


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _without_empty_columns(rows: list[Row]) -> list[Row]:
    used = sorted({column for row in rows for column, cell in enumerate(row) if cell})
    if len(used) == used[-1] + 1:
        return rows
    return [[row[column] for column in used[: bisect_left(used, len(row))]] for row in rows]
