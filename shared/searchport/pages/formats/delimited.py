"""CSV and its relatives, as a Markdown table."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from searchport.pages.document import Document
from searchport.pages.formats.grid import grid_to_markdown
from searchport.pages.formats.markup import without_colour_codes
from searchport.pages.formats.source import Source
from searchport.pages.formats.text import read_text

if TYPE_CHECKING:
    from _csv import Reader

# The order settles a tie: a file that has both uses its commas in numbers and prose.
_DELIMITERS = "\t;|,"
_SAMPLE_CHARACTERS = 100_000
_SAMPLE_ROWS = 200
# The first line of a file that is meant for Excel may name the delimiter.
_DECLARATION = re.compile(r'"?sep=([^\r\n])"?[\r\n]+', re.IGNORECASE)
_DECIMAL_LIST = re.compile(r"[^,\n]*+(?:\s++-?[\d.]++(?:,\d++)?)++\s*")


def read_csv(source: Source) -> Document:
    text = without_colour_codes(source.text()).rstrip("\x1a\0")
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    declared = _DECLARATION.match(text)
    if declared:
        delimiter = declared[1]
        text = text[declared.end() :]
    else:
        delimiter = _find_delimiter(text[:_SAMPLE_CHARACTERS])
    if not delimiter:
        return read_text(source)

    if _has_stray_quote(text, delimiter):
        document = read_text(source)
        note = "A quotation mark in this CSV file is not closed, so it is shown as it is and not as a table."
        return replace(document, notes=(*document.notes, note))
    markdown, notes = grid_to_markdown(_rows(text, delimiter))
    return Document("", markdown, notes=tuple(notes))


def _rows(text: str, delimiter: str, *, strict: bool = False) -> "Reader":
    return csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _find_delimiter(sample: str) -> str:
    """The one that gives the most rows of one width, or "" for a single column.

    `csv.Sniffer` is misled by title lines and decimal commas.
    """
    best = ""
    most_rows = 0
    for delimiter in _DELIMITERS:
        widths = Counter(len(row) for row in islice(_rows(sample, delimiter), _SAMPLE_ROWS) if row)
        unsplit = widths.pop(1, 0)
        rows = max(widths.values(), default=0)
        # A list of numbers with decimal commas is one column, and its header shows that.
        is_list = unsplit and delimiter == "," and _DECIMAL_LIST.fullmatch(sample)
        if rows > most_rows and not is_list:
            best = delimiter
            most_rows = rows
    return best


def _has_stray_quote(text: str, delimiter: str) -> bool:
    """Whether a quotation mark that opens a cell has swallowed the rows after it."""
    strict = _rows(text, delimiter, strict=True)
    while True:
        first_line = strict.line_num + 1
        try:
            next(strict)
        except StopIteration:
            return False
        except csv.Error:
            # Within one line the fault is harmless, as with a space after the closing mark.
            if strict.line_num > first_line:
                return True
