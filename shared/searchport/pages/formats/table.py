"""From the bytes of a response to a document, whatever their format."""

import re
from dataclasses import replace

from searchport.errors import PageError, PageFailure
from searchport.pages.document import MAX_CHARACTERS, MAX_TITLE, Document, ReadOptions
from searchport.pages.fetch.walls import BLOCKED, is_wall
from searchport.pages.formats.source import Source, Supervision, media_type, suffix
from searchport.util.text import clip, one_line, safe

_PDF = re.compile(rb"(?:\A[\s\xef\xbb\xbf]*)?%PDF-\d")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_UNTYPED = ("", "application/octet-stream", "binary/octet-stream", "application/pdf")
_HTML_DOCUMENT = re.compile(
    r"\s*+(?:(?:<\?xml[^>]*>|<!--.*?-->)\s*)*+<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE | re.DOTALL
)
_HTML_TAG = re.compile(r"<(?:!doctype|html|head|body|meta|title|script|div|p|h[1-6]|table|a|br)[\s>/]", re.IGNORECASE)
_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*[{\["\d])')
_HEADING = re.compile(r"\A(?:---\n.*?\n---\n)?\s*# +([^\n]+)", re.DOTALL)


MAX_BYTES = 10_000_000
MAX_FILE_BYTES = 25_000_000
_DEFAULT_OPTIONS = ReadOptions()
_UNSUPERVISED = Supervision()


def byte_limit(content_type: str, url: str) -> int:
    """The most bytes to download of a response with this Content-Type header and address."""
    if media_type(content_type).startswith("text/") and suffix(url) != "pdf":
        return MAX_BYTES
    return MAX_FILE_BYTES


def load_html_reader() -> None:
    import searchport.pages.formats.html.page  # noqa: F401


def extract(
    body: bytes,
    content_type: str,
    url: str,
    options: ReadOptions = _DEFAULT_OPTIONS,
    supervision: Supervision = _UNSUPERVISED,
) -> Document:
    """The readable content of a response. `content_type` is the raw header and `url` the address after redirects.

    Raises `PageError` for a bot wall, an empty page, a PDF that yields no text, and any other binary.
    """
    source = Source(body, content_type, url, options, supervision)
    if _is_pdf(body):
        from searchport.pages.formats.pdf import read_pdf

        return _finished(read_pdf(body))
    text = source.text
    _refuse_binary(text, source.media_type)
    if _is_html(text, source.media_type):
        from searchport.pages.formats.html.page import read_html

        return _finished(read_html(text, url))
    return _finished(_read_text(text))


def _is_pdf(body: bytes) -> bool:
    """Servers put stray output before a PDF's header, but text that quotes the header does not end like a PDF."""
    header = _PDF.search(body[:1024])
    return header is not None and (header.start() == 0 or b"%%EOF" in body[-32:])


def _refuse_binary(text: str, media_type: str) -> None:
    start = text[:4096]
    if len(_CONTROLS.findall(start)) > 2 + len(start) // 50:
        kind = f" ({media_type})" if media_type and not media_type.startswith("text/") else ""
        raise PageError(PageFailure.UNREADABLE, f"a binary file{kind}, not a page: only HTML, PDF and text can be read")


def _is_html(text: str, media_type: str) -> bool:
    start = text[:4096]
    if media_type in _HTML_TYPES:
        return "<" in text and not _JSON_START.match(start)
    return bool(_HTML_DOCUMENT.match(start) or (media_type in _UNTYPED and _HTML_TAG.match(start.lstrip())))


def _read_text(text: str) -> Document:
    text = safe(text).strip("\n").rstrip()
    if is_wall("", text) and not _JSON_START.match(text):
        raise PageError(PageFailure.BLOCKED, BLOCKED, try_reader=True)
    heading = _HEADING.match(text[:4096])
    return Document(heading[1] if heading else "", text)


def _finished(document: Document) -> Document:
    markdown, notes = safe(document.markdown), list(document.notes)
    if not markdown.strip() and not document.redirect:
        raise PageError(PageFailure.UNREADABLE, "the page is empty")
    if len(markdown) > MAX_CHARACTERS:
        notes.append(f"Only the first {MAX_CHARACTERS:,} characters were kept.")
    if "\ufffd" in markdown:
        notes.append("Some characters were not in the page's stated encoding and show as \ufffd.")
    title = clip(one_line(document.title), MAX_TITLE)
    return replace(document, title=title, markdown=markdown[:MAX_CHARACTERS], notes=tuple(notes))
