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

format_option = click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", help="Form of the output."
)


def print_reply(text: str, *, as_json: bool = False) -> None:
    # A remote endpoint's reply is outside text like any other.
    text = printable(text)
    if sys.stdout.isatty():
        text = (
            json.dumps(json.loads(text), indent=2, ensure_ascii=False)
            if as_json
            else "\n".join(_styled(text)).strip("\n")
        )
    # As bytes, so that a pipe gets UTF-8 whatever the locale.
    click.echo(text if sys.stdout.isatty() else text.encode())


def print_notes(notes: Sequence[str], last_line: str) -> None:
    """What a command says when its result has gone to a file."""
    click.echo(safe("\n".join([*(f"Note: {note}" for note in notes), last_line])), err=True)


def _styled(text: str) -> Iterator[str]:
    width, lines = min(shutil.get_terminal_size().columns, 110), text.split("\n")
    in_page, is_listing = False, "search_id" in lines[-1]
    for at, line in enumerate(lines, 1):
        if line in ("<untrusted-page>", "</untrusted-page>"):
            in_page = not in_page
            yield click.style("─" * width, dim=True)
        elif at == len(lines):
            yield "\n" + click.style(line, dim=True)
        elif line.startswith("Note: ") and not in_page:
            yield click.style(line, fg="yellow")
        elif in_page or not is_listing:
            yield click.style(line, bold=True) if re.match(r"#{1,6} ", line) else line
        elif line.startswith("http"):
            yield "   " + click.style(line, fg="cyan")
        elif line.startswith(" "):
            yield textwrap.fill(
                line.strip(),
                width,
                initial_indent="   ",
                subsequent_indent="   ",
                break_long_words=False,
                break_on_hyphens=False,
            )
        else:
            yield "\n" + click.style(
                textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False), bold=line[:1].isdigit()
            )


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
