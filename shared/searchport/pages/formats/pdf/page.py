"""One page's plain text, from PDFium. It is the measure of what layout analysis may lose, and its stand-in."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field

import pypdfium2
from pypdfium2 import raw

from searchport.pages.formats.pdf.accents import find_loose_accents
from searchport.pages.formats.pdf.blocks import Block
from searchport.pages.formats.pdf.geometry import Line
from searchport.pages.formats.pdf.hidden import find_hidden_lines
from searchport.util.text import safe

# PDFium puts this in place of a hyphen at the end of a line, and of the line break.
LINE_END_HYPHEN = "\x02"
# A page with more objects than this is a dense plot or a map, whose layout takes much memory and tells nothing.
_MAX_OBJECTS_TO_LAY_OUT = 30_000
# PDFium's time can grow with the square of a page's text objects. A dense page set letter by letter has 10,000.
_MAX_TEXT_OBJECTS = 60_000
_LONGEST_STAMP = 150
_MOST_OBJECTS_OF_A_SCAN = 50
_SCAN_SHARE = 0.7


@dataclass
class Page:
    number: int
    text: str = ""
    blocks: list[Block] = field(default_factory=list)
    # Words whose accents are drawn apart from their letters, and their right spelling.
    accented: dict[str, str] = field(default_factory=dict)
    # The lines that are white on white.
    hidden_lines: list[str] = field(default_factory=list)
    # Once it is laid out: the lines that may be its running head and foot.
    outermost_lines: list[Line] = field(default_factory=list)
    # It has annotations, which include the fields of a form.
    annotated: bool = False
    # One picture fills it, and any text is no more than a caption or a scanner's stamp.
    is_picture: bool = False
    can_lay_out: bool = False
    too_heavy: bool = False
    damaged: bool = False
    characters: pypdfium2.PdfTextPage | None = None


def read_page(pdf: pypdfium2.PdfDocument, number: int, keep_until: float) -> Page:
    """The page, with its plain text and no blocks yet.

    If it is read before `keep_until`, by `time.monotonic`, its characters stay loaded until `pdf` is closed.
    """
    try:
        with ExitStack() as loaded:
            page = loaded.enter_context(closing(pdf[number - 1]))
            objects = raw.FPDFPage_CountObjects(page)
            if objects > _MAX_TEXT_OBJECTS and _estimate_text_objects(page, objects) > _MAX_TEXT_OBJECTS:
                return Page(number, too_heavy=True)
            characters = loaded.enter_context(closing(page.get_textpage()))
            result = _read_loaded(number, page, characters, objects)
            if time.monotonic() < keep_until:
                result.characters = characters
                loaded.pop_all()
            return result
    except pypdfium2.PdfiumError:
        return Page(number, damaged=True)


@contextmanager
def characters_of(pdf: pypdfium2.PdfDocument, page: Page) -> Iterator[pypdfium2.PdfTextPage]:
    """The page's characters, which are loaded again unless they were kept."""
    if page.characters is not None:
        yield page.characters
        return
    with closing(pdf[page.number - 1]) as loaded, closing(loaded.get_textpage()) as characters:
        yield characters


def _read_loaded(number: int, page: pypdfium2.PdfPage, characters: pypdfium2.PdfTextPage, objects: int) -> Page:
    text = characters.get_text_bounded().replace("\r\n", "\n").replace("\ufffe", LINE_END_HYPHEN)
    annotated = raw.FPDFPage_GetAnnotCount(page) > 0
    is_simple = objects <= _MAX_OBJECTS_TO_LAY_OUT
    return Page(
        number,
        text,
        accented=find_loose_accents(characters, text),
        hidden_lines=find_hidden_lines(page, characters) if is_simple else [],
        annotated=annotated,
        is_picture=len(text) < _LONGEST_STAMP and objects < _MOST_OBJECTS_OF_A_SCAN and _is_one_picture(page),
        can_lay_out=(annotated or bool(text.strip())) and is_simple,
    )


def _is_one_picture(page: pypdfium2.PdfPage) -> bool:
    width, height = page.get_size()
    for picture in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE], max_depth=1):
        left, bottom, right, top = picture.get_bounds()
        if (right - left) * (top - bottom) > _SCAN_SHARE * width * height:
            return True
    return False


def plain_blocks(text: str) -> list[Block]:
    text = safe(text.replace(LINE_END_HYPHEN, "")).strip()
    return [Block("paragraph", text)] if text else []


def _estimate_text_objects(page: pypdfium2.PdfPage, objects: int) -> int:
    step = objects // 500
    sample = (raw.FPDFPage_GetObject(page, index) for index in range(0, objects, step))
    return step * sum(raw.FPDFPageObj_GetType(each) == raw.FPDF_PAGEOBJ_TEXT for each in sample)
