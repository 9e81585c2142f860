"""Printing: plain in a pipe, spaced and coloured on a terminal."""

import json
import re
import shutil
import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

from searchport.util.text import one_line, printable, safe
from searchport.util.untrusted import CLOSING_TAG, OPENING_TAG

_WIDEST = 110
_INDENT = "   "

format_option = click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", help="Form of the output."
)


def print_reply(text: str, *, as_json: bool = False) -> None:
    # A remote endpoint's reply is outside text like any other.
    text = printable(text)
    if not sys.stdout.isatty():
        # As bytes, so that a pipe gets UTF-8 whatever the locale.
        click.echo(text.encode())
    elif as_json:
        click.echo(json.dumps(json.loads(text), indent=2, ensure_ascii=False))
    else:
        width = min(shutil.get_terminal_size().columns, _WIDEST)
        click.echo("\n".join(styled(text, width)).strip("\n"))


def print_notes(notes: Sequence[str], last_line: str) -> None:
    """What a command says when its result has gone to a file."""
    click.echo(safe("\n".join([*(f"Note: {note}" for note in notes), last_line])), err=True)


def styled(text: str, width: int) -> Iterator[str]:
    """A reply's lines for a terminal: frames become rules, and prose is wrapped between words."""
    lines = text.split("\n")
    is_listing = "search_id" in lines[-1]
    in_page = False
    in_code = False
    for number, line in enumerate(lines, 1):
        if line in (OPENING_TAG, CLOSING_TAG):
            in_page = line == OPENING_TAG
            in_code = False
            yield click.style("─" * width, dim=True)
        elif in_code or line.lstrip().startswith("```"):
            if line.lstrip().startswith("```"):
                in_code = not in_code
            yield line
        elif number == len(lines):
            yield "\n" + click.style(line, dim=True)
        elif line.startswith("Note: ") and not in_page:
            yield click.style(_wrapped(line, width), fg="yellow")
        elif is_listing and not in_page:
            yield _listing_line(line, width)
        else:
            yield _markdown_line(line, width)


def _listing_line(line: str, width: int) -> str:
    if line.startswith("http"):
        return _INDENT + click.style(line, fg="cyan")
    if line.startswith(" "):
        return _wrapped(_INDENT + line.strip(), width)
    return "\n" + click.style(_wrapped(line, width), bold=line[:1].isdigit())


def _markdown_line(line: str, width: int) -> str:
    if re.match(r"#{1,6} ", line):
        return click.style(line, bold=True)
    is_table_row = line.lstrip().startswith("|")
    return line if is_table_row else _wrapped(line, width)


def _wrapped(line: str, width: int) -> str:
    """Later lines keep the indent of the first. A URL is never broken."""
    indent = " " * (len(line) - len(line.lstrip()))
    return textwrap.fill(line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def print_rows(rows: Sequence[Mapping[str, Any]], form: str, empty: str) -> None:
    """Rows as a table or as JSON."""
    if form == "json":
        click.echo(json.dumps(rows, indent=2, ensure_ascii=False).encode())
        return
    if not rows:
        click.echo(empty, err=True)
        return
    header = [name.replace("_", " ").upper() for name in rows[0]]
    cells = [[_cell(value) for value in row.values()] for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]
    for row in (header, *cells):
        click.secho("  ".join(map(str.ljust, row, widths)).rstrip(), bold=row is header)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    return "-" if value in (None, "") else one_line(str(value))
