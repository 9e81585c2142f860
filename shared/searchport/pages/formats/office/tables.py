"""Giving the tables in anydoc's Markdown their headers."""

import re

from searchport.pages.formats.grid import with_one_header_row

# The header, the rule below it, and as many rows as show where the header ends.
_TOP_OF_A_TABLE = re.compile(r"^\|.*\|\n\|(?: --- \|)+(?:\n\|.*\|$){1,3}", re.MULTILINE)
_BAR = re.compile(r"(?<!\\)\|")


def with_table_headers(markdown: str) -> str:
    """Few authors mark a row as the header. anydoc then writes an empty one, which is all that a passage would show."""
    return _TOP_OF_A_TABLE.sub(_with_header, markdown)


def _with_header(top: re.Match[str]) -> str:
    header, rule, *body = top[0].split("\n")
    rows = [[cell.strip() for cell in _BAR.split(line)[1:-1]] for line in (header, *body)]
    if not any(rows[0]):
        del rows[0]
    header, *body = (f"| {' | '.join(row)} |" for row in with_one_header_row(rows))
    return "\n".join([header, rule, *body])
