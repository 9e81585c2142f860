"""Powers and indices that liteparse runs into their base, so that 10 to the 7th would be read as 107.

It marks only those in much smaller type, and browsers and report writers set them larger. Looking at each character
is slow, so only the runs that have a digit and are too tall for their font are looked at.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from ctypes import c_double
from itertools import groupby
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from searchport.pages.formats.pdf.blocks import Block
from searchport.pages.formats.pdf.geometry import Run, runs_in
from searchport.pages.formats.pdf.page import Page, characters_of

_JOINED_DIGIT = re.compile(r"[\w)][-+]?\d|\d[^\W\d]|[^\W\d][.,]\d")
# How much taller than a plain run of its font a run with a script is.
_TALLER = 1.045
_TALLEST = 1.8
_FEW_RUNS = 5
# The height of a plain run as a share of its font's size, for most fonts.
_PLAIN_HEIGHT = 1.2
# A script's distance from the baseline, and its greatest height, as shares of the height of the line's type.
_LEAST_SHIFT = 0.08
_GREATEST_SHIFT = 0.7
_GREATEST_HEIGHT = 0.93
# The characters that PDFium's text and liteparse's have in common. Tags are matched only to be passed over.
_COMPARED = re.compile(r"</?su[pb]>|(?P<character>[^\W_]|[-+−–—=()])")
# liteparse writes some formulas as TeX.
_TEX_SCRIPT = re.compile(r"[_^]\{")
_AS_HYPHENS = str.maketrans("−–—", "---")


class _Skeleton(NamedTuple):
    """The comparable characters of a text, and where each stands in it."""

    text: str
    offsets: list[int]


class _Script(NamedTuple):
    """Its first and last characters are counted in its run's skeleton."""

    tag: str
    first: int
    last: int


def mark_scripts(page: Page, runs: list[Run], pdf: pypdfium2.PdfDocument) -> None:
    """Puts `<sup>` and `<sub>` around the page's scripts that lack them."""
    suspects = _tall_runs(runs)
    if not suspects:
        return
    blocks = filter(_may_lack_marks, page.blocks)
    placed = [(block, run) for block in blocks for run in runs_in(block.box, suspects)]
    if not placed:
        return
    with characters_of(pdf, page) as characters:
        text = characters.get_text_range()
        left, _, _, top = characters.page.get_bbox()
        for block, run in placed:
            indexes = _character_indexes(run, characters, text, (left, top))
            scripts = list(_scripts(characters, indexes))
            if scripts:
                _mark(block, run, runs, scripts)


def _may_lack_marks(block: Block) -> bool:
    return block.kind != "code" and not _TEX_SCRIPT.search(block.text)


def _tall_runs(runs: list[Run]) -> list[Run]:
    by_font: dict[tuple[str, float], list[Run]] = defaultdict(list)
    for run in runs:
        by_font[run.font, run.size].append(run)
    tall = []
    for (_, size), alike in by_font.items():
        heights = sorted(run.box.height for run in alike)
        # Most runs are plain, but a font with only a few may have none that is.
        plain = heights[len(heights) // 4] if len(heights) > _FEW_RUNS else min(heights[0], _PLAIN_HEIGHT * size)
        taller = [run for run in alike if _TALLER * plain < run.box.height < _TALLEST * plain]
        if size <= 1:
            # Some files state one size for all their type. A height that runs of mere words have is larger type.
            larger = {round(run.box.height, 1) for run in taller if run.text.replace(" ", "").isalpha()}
            taller = [run for run in taller if round(run.box.height, 1) not in larger]
        tall += [run for run in taller if _JOINED_DIGIT.search(run.text)]
    return tall


def _skeleton(text: str) -> _Skeleton:
    offsets = [found.start() for found in _COMPARED.finditer(text) if found["character"]]
    return _Skeleton("".join(text[offset] for offset in offsets).translate(_AS_HYPHENS), offsets)


def _character_indexes(
    run: Run, characters: pypdfium2.PdfTextPage, text: str, corner: tuple[float, float]
) -> list[int]:
    """PDFium's index for each character of the run's skeleton, or none if the run is not found."""
    left, top = corner
    middle = top - (run.box.top + run.box.bottom) / 2
    first = characters.get_index(left + run.box.left + 1, middle, 2, run.box.height / 2)
    if first is None:
        return []
    start = raw.FPDFText_GetTextIndexFromCharIndex(characters, first)
    # PDFium may put a line break on each side of a script.
    printed = _skeleton(text[start : start + 2 * len(run.text)])
    wanted = _skeleton(run.text).text
    if not printed.text.startswith(wanted):
        return []
    offsets = printed.offsets[: len(wanted)]
    return [raw.FPDFText_GetCharIndexFromTextIndex(characters, start + offset) for offset in offsets]


def _scripts(characters: pypdfium2.PdfTextPage, indexes: list[int]) -> Iterator[_Script]:
    baselines = [_baseline(characters, index) for index in indexes]
    one_on_each = dict(zip(baselines, indexes, strict=True))
    if len(one_on_each) < 2 or min(indexes) < 0:
        return
    heights = {baseline: _height(characters, index) for baseline, index in one_on_each.items()}
    main = max(heights, key=heights.__getitem__)
    for baseline, group in groupby(range(len(indexes)), key=baselines.__getitem__):
        places = list(group)
        is_shifted = _LEAST_SHIFT * heights[main] < abs(baseline - main) < _GREATEST_SHIFT * heights[main]
        if is_shifted and heights[baseline] < _GREATEST_HEIGHT * heights[main]:
            yield _Script("sup" if baseline > main else "sub", places[0], places[-1])


def _baseline(characters: pypdfium2.PdfTextPage, index: int) -> float:
    x, y = c_double(), c_double()
    raw.FPDFText_GetCharOrigin(characters, index, x, y)
    return round(y.value, 1)


def _height(characters: pypdfium2.PdfTextPage, index: int) -> float:
    _, bottom, _, top = characters.get_charbox(index, loose=True)
    return float(top - bottom)


def _mark(block: Block, run: Run, runs: list[Run], scripts: list[_Script]) -> None:
    wanted = _skeleton(run.text).text
    if block.kind != "table":
        block.text = _marked(block.text, wanted, scripts)
        return
    # Another cell may have the same characters with no script among them.
    alike = [each for each in runs_in(block.box, runs) if each.text == run.text]
    cells = [(row, column) for row in block.rows for column, cell in enumerate(row) if _skeleton(cell).text == wanted]
    if len(cells) != len(alike):
        cells = [(row, column) for row in block.rows for column, cell in enumerate(row) if run.text in cell]
    if len(cells) == len(alike):
        row, column = cells[alike.index(run)]
        row[column] = _marked(row[column], wanted, scripts)


def _marked(text: str, wanted: str, scripts: list[_Script]) -> str:
    """The text with the scripts tagged in the first stretch that has the run's skeleton and no tags yet."""
    skeleton = _skeleton(text)
    start = skeleton.text.find(wanted)
    while start >= 0:
        offsets = skeleton.offsets[start : start + len(wanted)]
        if not re.search("</?su[pb]>", text[offsets[0] : offsets[-1]]):
            for tag, first, last in reversed(scripts):
                left, right = offsets[first], offsets[last] + 1
                text = f"{text[:left]}<{tag}>{text[left:right]}</{tag}>{text[right:]}"
            break
        start = skeleton.text.find(wanted, start + 1)
    return text
