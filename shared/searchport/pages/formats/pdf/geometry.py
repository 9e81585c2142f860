"""Where text stands on a PDF page."""

import re
from functools import reduce
from typing import NamedTuple

from liteparse import AnnotationRect, TextItem

_BOLD_FONT = re.compile(r"bold|black|heavy|demi|-medi|cmbx|sfbx", re.IGNORECASE)


class Box(NamedTuple):
    """In points, from the top left of the page."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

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


Line = list[Run]


def box_of(placed: AnnotationRect | TextItem) -> Box:
    return Box(placed.x, placed.y, placed.x + placed.width, placed.y + placed.height)


def runs_in(box: Box | None, runs: list[Run]) -> list[Run]:
    if box is None:
        return []
    # Most runs are far above or below, and this first test is much the cheaper.
    near = (run for run in runs if run.box.bottom > box.top and run.box.top < box.bottom)
    return [run for run in near if box.holds_centre_of(run.box)]


def lines_of(runs: list[Run]) -> list[Line]:
    """The runs from top to bottom, and in each line from left to right."""
    lines: list[Line] = []
    for run in sorted(runs, key=lambda run: run.box.top + run.box.bottom):
        middle = (run.box.top + run.box.bottom) / 2
        if lines and middle < lines[-1][0].box.bottom:
            lines[-1].append(run)
        else:
            lines.append([run])
    return [sorted(line, key=lambda run: run.box.left) for line in lines]


def column_edges(runs: list[Run]) -> list[float]:
    """The left edge of each band of the page that text occupies."""
    edges = []
    right = float("-inf")
    for run in sorted(runs, key=lambda run: run.box.left):
        if run.box.left > right:
            edges.append(run.box.left)
        right = max(right, run.box.right)
    return edges


def line_text(line: Line) -> str:
    return " ".join(run.text for run in line)


def line_box(line: Line) -> Box:
    return reduce(Box.joined, (run.box for run in line))
