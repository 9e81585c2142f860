"""The parts of a PDF page, and their Markdown."""

import re
from dataclasses import dataclass, field
from typing import Literal

from searchport.pages.formats import markup
from searchport.pages.formats.pdf.geometry import Box

Kind = Literal["heading", "paragraph", "list_item", "code", "table"]

_NOT_A_LETTER = re.compile(r"[\W_]+")
_SCRIPT_TAG = re.compile(r"</?su[pb]>")
_MARKDOWN_NUMBER = re.compile(r"\d{1,9}[.)]")


@dataclass
class Block:
    kind: Kind
    text: str = ""
    # A heading's level, or how deeply a list item is nested.
    level: int = 0
    # A list item's number or letter, as it is printed.
    marker: str = ""
    rows: list[list[str]] = field(default_factory=list)
    box: Box | None = None
    is_running_head: bool = False


def letters(text: str) -> str:
    """What is left to compare of a text once its spacing, marks and letter case are gone."""
    return _NOT_A_LETTER.sub("", _SCRIPT_TAG.sub("", text)).casefold()


def have_same_letters(one: str, other: str) -> bool:
    """Whether one text is the other in another order, with nothing lost or added."""
    return sorted(letters(one)) == sorted(letters(other))


def block_text(block: Block) -> str:
    cells = (cell for row in block.rows for cell in row)
    return " ".join([block.marker, block.text, *cells]).strip()


def to_markdown(blocks: list[Block]) -> str:
    parts = []
    previous = None
    for block in blocks:
        in_list = previous == block.kind == "list_item"
        parts += ["\n" if in_list else "\n\n", _markdown(block, in_list)]
        previous = block.kind
    return "".join(parts[1:])


def _markdown(block: Block, in_list: bool) -> str:
    if block.kind == "code":
        return markup.fenced(block.text)
    if block.kind == "table":
        return markup.with_script_marks(markup.pipe_table(block.rows))
    text = markup.with_script_marks(block.text)
    if block.kind == "heading":
        return markup.heading(block.level, text)
    if block.kind == "paragraph":
        return markup.as_text(text)

    # An indented item with no list above it would be read as code.
    indent = "  " * block.level if in_list else ""
    if _MARKDOWN_NUMBER.fullmatch(block.marker):
        return f"{indent}{block.marker} {markup.as_text(text)}"
    return f"{indent}- {markup.as_text(f'{block.marker} {text}'.lstrip())}"
