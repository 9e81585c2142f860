"""The text of a PDF."""

import threading
from contextlib import closing

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from searchport.errors import PageError, PageFailure
from searchport.pages.document import MAX_CHARACTERS, Document

MAX_PAGES = 300

# PDFium keeps process-wide state, and a read that its caller gave up on may still be running in another thread.
_PDFIUM = threading.Lock()
# PDFium puts one of these where a word was hyphenated at the end of a line.
_LINE_END_HYPHENS = {0x02: None, 0xFFFE: None}


def read_pdf(body: bytes) -> Document:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(body)) as pdf:
            title, total, pages = _title(pdf), len(pdf), _page_texts(pdf)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY)
        raise PageError(
            PageFailure.UNREADABLE, "the PDF is locked with a password" if locked else "the PDF is damaged"
        ) from error
    if not any(pages):
        raise PageError(PageFailure.UNREADABLE, "the PDF has no text: it is probably scanned", try_reader=True)
    sections = [f"## Page {number}\n\n{text}" if total > 1 else text for number, text in enumerate(pages, 1) if text]
    return Document(title, "\n\n".join(sections), notes=_notes(pages, total))


def _title(pdf: pypdfium2.PdfDocument) -> str:
    try:
        return str(pdf.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return ""


def _page_texts(pdf: pypdfium2.PdfDocument) -> list[str]:
    texts, size = [], 0
    for index in range(min(len(pdf), MAX_PAGES)):
        texts.append(_page_text(pdf, index))
        size += len(texts[-1])
        if size > MAX_CHARACTERS:
            break
    return texts


def _page_text(pdf: pypdfium2.PdfDocument, index: int) -> str:
    with closing(pdf[index]) as page, closing(page.get_textpage()) as text:
        return str(text.get_text_range()).translate(_LINE_END_HYPHENS).strip()


def _notes(pages: list[str], total: int) -> tuple[str, ...]:
    notes = []
    if len(pages) < total:
        notes.append(f"Only the first {len(pages)} of {total} PDF pages were read.")
    if blank := pages.count(""):
        notes.append(f"No text on {blank} of {len(pages)} PDF pages: blank or scanned.")
    return tuple(notes)
