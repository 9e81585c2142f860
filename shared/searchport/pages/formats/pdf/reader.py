"""Reading a PDF: which pages, what to do about one that cannot be read, and what to tell the caller."""

import time
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from searchport.errors import PageError, PageFailure
from searchport.pages.document import MAX_CHARACTERS, Document, Metadata
from searchport.pages.formats import markup
from searchport.pages.formats.pdf.blocks import to_markdown
from searchport.pages.formats.pdf.headings import apply_bookmarks, read_bookmarks
from searchport.pages.formats.pdf.hidden import mark_hidden
from searchport.pages.formats.pdf.layout import lay_out
from searchport.pages.formats.pdf.page import Page, plain_blocks, read_page
from searchport.pages.formats.pdf.running_heads import remove_running_heads
from searchport.pages.formats.pdf.spelling import Speller
from searchport.pages.formats.source import LAYOUT, Source, Supervision
from searchport.util.text import safe

MAX_PAGES = 300
# A page that ends its worker costs a fresh start, so reading stops at this many pages that are too heavy.
MAX_HEAVY_PAGES = 3
# liteparse holds a whole batch in memory, and opens the file again for each.
_BATCH_PAGES = 75
# On a page of figures, its time grows with the square of the words. A batch of this weight takes up to two seconds.
_BATCH_WEIGHT = 8_000**2
# About how many times as long a page's layout takes as its plain text.
_LAYOUT_SLOWDOWN = 4
# The pages that load within this time stay loaded for the layout. Time bounds their memory, which nothing reports.
_KEEPING_SECONDS = 0.15
_MAX_LISTED_RANGES = 12


def read_pdf(source: Source) -> Document:
    # liteparse would hand anything that does not start with the header to LibreOffice.
    body = source.body[source.body.index(b"%PDF-") :]
    with closing(_open(body)) as pdf:
        page_count = len(pdf)
        wanted = _wanted_pages(source.options.pdf_pages, page_count)
        bookmarks = read_bookmarks(pdf)
        began = time.monotonic()
        pages = _read_pages(pdf, wanted[:MAX_PAGES], source.supervision)
        laid_out = _lay_out(body, pdf, pages, source.supervision, time.monotonic() - began)
        source.supervision.start_page(None)
        for page in pages:
            page.blocks = page.blocks or plain_blocks(page.text)
        apply_bookmarks(pages, bookmarks)
        title = _stated(pdf, "Title")
        metadata = _metadata(pdf)

    heads = remove_running_heads(pages)
    markdown, page_starts = _join(pages, page_count)
    if not markdown or _is_stamped_scan(pages):
        raise _no_text(pages, page_count)
    pages = [page for page in pages if page.number in page_starts]
    notes = _notes(pages, wanted, page_count) + heads.notes
    plain = [page.number for page in pages[laid_out:]]
    if plain:
        notes.append(f"Plain text, without headings or tables, for lack of time or memory: {_named(plain)} of the PDF.")
    return Document(
        title,
        markdown,
        notes=tuple(notes),
        metadata=metadata,
        page_starts=page_starts,
        page_count=page_count,
        trimmed="\n".join(heads.texts),
    )


def _open(body: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise PageError(PageFailure.UNREADABLE, "the PDF is locked with a password") from None
        raise PageError(PageFailure.UNREADABLE, "the PDF is damaged or cut short") from None


def _wanted_pages(asked: tuple[int, int] | None, page_count: int) -> range:
    first, last = asked or (1, page_count)
    if first > page_count:
        raise PageError(PageFailure.UNREADABLE, f"there is no page {first}: the PDF ends at page {page_count}")
    return range(max(first, 1), min(last, page_count) + 1)


def _read_pages(pdf: pypdfium2.PdfDocument, numbers: range, supervision: Supervision) -> list[Page]:
    """The plain text of the first of these pages: as many as there is time and room for, and at least one."""
    pages = []
    size = 0
    heavy = 0
    keep_until = time.monotonic() + _KEEPING_SECONDS
    for number in numbers:
        if number in supervision.skipped_pages:
            page = Page(number, too_heavy=True)
        else:
            supervision.start_page(number)
            page = read_page(pdf, number, keep_until)
        pages.append(page)
        size += len(page.text)
        heavy += page.too_heavy
        if size > MAX_CHARACTERS or heavy == MAX_HEAVY_PAGES or time.monotonic() > supervision.stop_at:
            break
    return pages


def _lay_out(
    body: bytes, pdf: pypdfium2.PdfDocument, pages: list[Page], supervision: Supervision, reading_seconds: float
) -> int:
    """Lays out the pages a batch at a time while there is time for another, and says how many it got through."""
    if LAYOUT in supervision.skipped_pages:
        return 0
    supervision.start_page(LAYOUT)
    seconds_a_page = _LAYOUT_SLOWDOWN * reading_seconds / len(pages)
    done = 0
    for batch in _batches(pages):
        began = time.monotonic()
        if began + seconds_a_page * len(batch) > supervision.stop_at:
            return done
        lay_out(body, pdf, batch)
        seconds_a_page = (time.monotonic() - began) / len(batch)
        done += len(batch)
    return done


def _batches(pages: list[Page]) -> Iterator[list[Page]]:
    batch: list[Page] = []
    weight = 0
    for page in pages:
        batch.append(page)
        weight += page.text.count(" ") ** 2
        if len(batch) == _BATCH_PAGES or weight > _BATCH_WEIGHT:
            yield batch
            batch = []
            weight = 0
    if batch:
        yield batch


def _join(pages: list[Page], page_count: int) -> tuple[str, dict[int, int]]:
    """The Markdown of as many whole pages as fit, and where each starts. It is "" if no page has text."""
    speller = Speller(pages)
    parts = []
    starts = {}
    offset = 0
    has_text = False
    for page in pages:
        text = mark_hidden(to_markdown(page.blocks), page.hidden_lines, page.text)
        text = safe(speller.mend(text, page)).strip()
        if has_text and offset + len(text) > MAX_CHARACTERS - 100:
            break
        has_text = has_text or bool(text)
        if page_count > 1:
            # A comment and no heading, since a section goes on from one page to the next.
            text = f"<!-- Page {page.number} -->\n\n{text}".rstrip()
        starts[page.number] = offset
        parts.append(text)
        offset += len(text) + len("\n\n")
    return "\n\n".join(parts) if has_text else "", starts


def _is_stamped_scan(pages: list[Page]) -> bool:
    """Whether every page is a picture with the same few words on it, as a scanner or an archive adds."""
    stamps = {"".join(filter(str.isalpha, page.text)) for page in pages}
    return len(pages) > 1 and len(stamps) == 1 and all(page.is_picture for page in pages)


def _no_text(pages: list[Page], page_count: int) -> PageError:
    if all(page.damaged for page in pages):
        return PageError(PageFailure.UNREADABLE, "the PDF is damaged or cut short")
    last = pages[-1].number
    heavy = [page.number for page in pages if page.too_heavy]
    if heavy:
        message = f"too large: {_named(heavy)} of the PDF would take too much time or memory to read"
        kind = PageFailure.TOO_LARGE
    elif len(pages) == page_count:
        message = "the PDF has no text: it is probably scanned"
        kind = PageFailure.UNREADABLE
    else:
        message = f"the PDF has no text on {_named([page.number for page in pages])}: it is blank or scanned there"
        kind = PageFailure.UNREADABLE
    if last < page_count:
        message += f"; pdf_pages reaches the rest of its {page_count} pages"
    return PageError(kind, message, try_reader=not heavy)


def _notes(pages: list[Page], wanted: range, page_count: int) -> list[str]:
    notes = []
    if len(pages) < page_count:
        note = f"This is {_named([page.number for page in pages])} of the PDF's {page_count}."
        left = wanted[len(pages) :]
        if left:
            following = _ranges(list(left[:MAX_PAGES]))
            note += f" Not read: {_named(list(left))}. Scrape with pdf_pages={following} to go on, or name any pages."
        notes.append(note)

    heavy = [page.number for page in pages if page.too_heavy]
    if heavy:
        notes.append(f"Left out, for taking too much time or memory: {_named(heavy)} of the PDF.")
    damaged = [page.number for page in pages if page.damaged]
    if damaged:
        notes.append(f"Left out as damaged: {_named(damaged)} of the PDF.")
    blank = [page.number for page in pages if not (page.blocks or page.too_heavy or page.damaged)]
    if blank:
        notes.append(f"No text on {_named(blank)} of the PDF: blank or scanned.")
    pictures = [page.number for page in pages if page.is_picture and page.blocks]
    if pictures:
        notes.append(f"Mostly a picture or a scan, whose words were not read: {_named(pictures)} of the PDF.")
    return notes


def _named(numbers: list[int]) -> str:
    return f"page {numbers[0]}" if len(numbers) == 1 else f"pages {_ranges(numbers)}"


def _ranges(numbers: list[int]) -> str:
    """Ascending numbers as "1-3, 7"."""
    ranges = []
    for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in run)
        ranges.append(f"{first}-{rest[-1]}" if rest else str(first))
    if len(ranges) > _MAX_LISTED_RANGES:
        return f"{', '.join(ranges[:_MAX_LISTED_RANGES])} and more ({len(numbers)} in all)"
    return ", ".join(ranges)


def _metadata(pdf: pypdfium2.PdfDocument) -> Metadata:
    return Metadata(
        published=markup.iso_day(_stated(pdf, "CreationDate")),
        modified=markup.iso_day(_stated(pdf, "ModDate")),
        author=markup.fact(_stated(pdf, "Author")),
        description=markup.fact(_stated(pdf, "Subject")),
    )


def _stated(pdf: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return markup.unless_placeholder(str(pdf.get_metadata_value(key)))
    except UnicodeDecodeError:
        return ""
