"""One page's plain text, from PDFium. It is the measure of what layout analysis may lose, and its stand-in."""

from contextlib import closing
from dataclasses import dataclass, field

import pypdfium2
from pypdfium2 import raw

from searchport.pages.formats.pdf.accents import find_loose_accents
from searchport.pages.formats.pdf.blocks import Block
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
    # It has annotations, which include the fields of a form.
    annotated: bool = False
    # One picture fills it, and any text is no more than a caption or a scanner's stamp.
    is_picture: bool = False
    can_lay_out: bool = False
    too_heavy: bool = False
    damaged: bool = False


def read_page(pdf: pypdfium2.PdfDocument, number: int) -> Page:
    """The page, with its plain text as its only block."""
    try:
        with closing(pdf[number - 1]) as page:
            objects = raw.FPDFPage_CountObjects(page)
            if objects > _MAX_TEXT_OBJECTS and _estimate_text_objects(page, objects) > _MAX_TEXT_OBJECTS:
                return Page(number, too_heavy=True)
            with closing(page.get_textpage()) as characters:
                text = characters.get_text_bounded().replace("\r\n", "\n").replace("\ufffe", LINE_END_HYPHEN)
                accented = find_loose_accents(characters, text)
            annotated = raw.FPDFPage_GetAnnotCount(page) > 0
            is_picture = len(text) < _LONGEST_STAMP and objects < _MOST_OBJECTS_OF_A_SCAN and _is_one_picture(page)
    except pypdfium2.PdfiumError:
        return Page(number, damaged=True)
    return Page(
        number,
        text,
        plain_blocks(text),
        accented,
        annotated=annotated,
        is_picture=is_picture,
        can_lay_out=(annotated or bool(text.strip())) and objects <= _MAX_OBJECTS_TO_LAY_OUT,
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
