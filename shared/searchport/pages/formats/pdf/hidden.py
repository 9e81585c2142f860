"""Text that is white on white. No person sees it, and it may be there to instruct a model."""

from collections.abc import Iterator
from ctypes import c_float, c_uint
from itertools import count
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from searchport.pages.formats.pdf.blocks import letters

# Looking at every character is slow, so a few white words can be missed.
_SAMPLE_STEP = 24
_LEAST_LETTERS = 8
# Of 255, in each of red, green and blue.
_NEARLY_WHITE = 245
_RENDERED_PIXELS = 800
_CLOSING_MARKS = ".!?,;:\"')"


class _Line(NamedTuple):
    """A white stretch of one line. Its edges are in the page's own coordinates."""

    text: str
    left: float
    bottom: float
    right: float
    top: float


def find_hidden_lines(page: pypdfium2.PdfPage, characters: pypdfium2.PdfTextPage) -> list[str]:
    """The text of each line, or part of one, that is white and leaves no mark on the page."""
    lines = [line for line in _white_lines(characters) if len(letters(line.text)) >= _LEAST_LETTERS]
    if not lines:
        return []
    # Most white text is on a coloured box or a picture, which is much quicker to see than by drawing the page.
    for left, bottom, right, top in _backdrops(page):
        lines = [
            line for line in lines if not (left < line.right and line.left < right and bottom < _middle(line) < top)
        ]
        if not lines:
            return []
    # PDFium also calls a gradient white, and white letters may have an outline.
    return [line.text for line in _leaving_no_mark(page, lines)]


def mark_hidden(markdown: str, hidden_lines: list[str], plain_text: str) -> str:
    """The page's Markdown with those lines as `[hidden: …]`, unless the page also shows the same words."""
    if not hidden_lines:
        return markdown
    printed = letters(plain_text)
    concealed = letters(" ".join(hidden_lines))
    # A line is found by its letters alone, since the Markdown has other marks and spaces between them.
    offsets = [offset for offset, character in enumerate(markdown) if character.isalnum()]
    skeleton = "".join(filter(str.isalnum, markdown))
    spans = []
    for line in dict.fromkeys(hidden_lines):
        if printed.count(letters(line)) > concealed.count(letters(line)):
            continue
        wanted = "".join(filter(str.isalnum, line))
        start = skeleton.find(wanted)
        while start >= 0:
            end = offsets[start + len(wanted) - 1] + 1
            while end < len(markdown) and markdown[end] in _CLOSING_MARKS:
                end += 1
            spans.append((offsets[start], end))
            start = skeleton.find(wanted, start + len(wanted))

    pieces = []
    position = 0
    for start, end in _merged(spans, markdown):
        pieces += [markdown[position:start], "[hidden: ", markdown[start:end], "]"]
        position = end
    return "".join([*pieces, markdown[position:]])


def _merged(spans: list[tuple[int, int]], markdown: str) -> list[tuple[int, int]]:
    """In order, with spans joined that overlap or have only a space between them."""
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and not markdown[merged[-1][1] : start].strip(" "):
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _white_lines(characters: pypdfium2.PdfTextPage) -> Iterator[_Line]:
    colour = (c_uint(), c_uint(), c_uint(), c_uint())
    handle = characters.raw

    def is_white(index: int) -> bool:
        return bool(raw.FPDFText_GetFillColor(handle, index, *colour)) and _is_white(colour)

    def farthest(start: int, step: int) -> int:
        """The last white character of the line in one direction. A space may have any colour, or none."""
        found = start
        for index in count(start + step, step):
            character = raw.FPDFText_GetUnicode(handle, index)
            if character > ord(" ") and is_white(index):
                found = index
            elif character != ord(" "):
                break
        return found

    last = -1
    for sample in range(0, characters.count_chars(), _SAMPLE_STEP):
        if sample <= last or not is_white(sample):
            continue
        first = farthest(sample, -1)
        last = farthest(sample, 1)
        boxes = [characters.get_rect(number) for number in range(characters.count_rects(first, last + 1 - first))]
        if boxes:
            lefts, bottoms, rights, tops = zip(*boxes, strict=True)
            text = characters.get_text_range(first, last + 1 - first)
            yield _Line(text, min(lefts), min(bottoms), max(rights), max(tops))


def _is_white(colour: tuple[c_uint, ...]) -> bool:
    red, green, blue, _ = colour
    return red.value >= _NEARLY_WHITE and green.value >= _NEARLY_WHITE and blue.value >= _NEARLY_WHITE


def _middle(line: _Line) -> float:
    return (line.bottom + line.top) / 2


def _backdrops(page: pypdfium2.PdfPage) -> Iterator[list[float]]:
    """The left, bottom, right and top of everything on the page but its text and its white shapes."""
    colour = (c_uint(), c_uint(), c_uint(), c_uint())
    edges = (c_float(), c_float(), c_float(), c_float())
    for index in range(raw.FPDFPage_CountObjects(page)):
        drawn = raw.FPDFPage_GetObject(page.raw, index)
        kind = raw.FPDFPageObj_GetType(drawn)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            continue
        if kind == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPageObj_GetFillColor(drawn, *colour) and _is_white(colour):
            continue
        if raw.FPDFPageObj_GetBounds(drawn, *edges):
            yield [edge.value for edge in edges]


def _leaving_no_mark(page: pypdfium2.PdfPage, lines: list[_Line]) -> Iterator[_Line]:
    bitmap = page.render(scale=_RENDERED_PIXELS / max(page.get_size()), grayscale=True)
    pixels = bytes(bitmap.buffer)
    position = bitmap.get_posconv(page)
    for line in lines:
        corners = position.to_bitmap(line.left, line.bottom), position.to_bitmap(line.right, line.top)
        (left, right), (top, bottom) = (sorted(max(0, value) for value in axis) for axis in zip(*corners, strict=True))
        # The edges are left out, since the neighbouring words may reach into them.
        rows = (pixels[y * bitmap.stride :][: bitmap.width][left + 1 : right] for y in range(top + 1, bottom))
        if all(min(row, default=_NEARLY_WHITE) >= _NEARLY_WHITE for row in rows):
            yield line
