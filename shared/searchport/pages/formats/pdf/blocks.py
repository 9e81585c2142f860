"""The parts of a PDF page, and their Markdown."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from liteparse import AnnotationRect, TextItem

from searchport.pages.formats import markup

Kind = Literal["heading", "paragraph", "list_item", "code", "table"]

_NOT_A_LETTER = re.compile(r"[\W_]+")
_SCRIPT_TAG = re.compile(r"</?su[pb]>")
_BOLD_FONT = re.compile(r"bold|black|heavy|demi|-medi|cmbx|sfbx", re.IGNORECASE)
_MARKDOWN_NUMBER = re.compile(r"\d{1,9}[.)]")


class Box(NamedTuple):
    """In points, from the top left of the page."""

    left: float
    top: float
    right: float
    bottom: float

    def holds_centre_of(self, other: "Box") -> bool:
        across = self.left <= (other.left + other.right) / 2 <= self.right
        return across and self.top <= (other.top + other.bottom) / 2 <= self.bottom

    def joined(self, other: "Box") -> "Box":
        return Box(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
        )


class Run(NamedTuple):
    """Text on one line with no wide gap in it. The font is that of its first character."""

    text: str
    box: Box
    font: str
    size: float

    @property
    def is_bold(self) -> bool:
        return _BOLD_FONT.search(self.font) is not None

    @property
    def pitch(self) -> float:
        """The mean width of a character, as a share of the font's size."""
        return (self.box.right - self.box.left) / len(self.text) / (self.size or 1)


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


def box_of(placed: AnnotationRect | TextItem) -> Box:
    return Box(placed.x, placed.y, placed.x + placed.width, placed.y + placed.height)


def runs_in(box: Box | None, runs: list[Run]) -> list[Run]:
    if box is None:
        return []
    # Most runs are far above or below, and this first test is much the cheaper.
    near = (run for run in runs if run.box.bottom > box.top and run.box.top < box.bottom)
    return [run for run in near if box.holds_centre_of(run.box)]


def letters(text: str) -> str:
    """What is left to compare of a text once its spacing, marks and letter case are gone."""
    return _NOT_A_LETTER.sub("", _SCRIPT_TAG.sub("", text)).casefold()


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
