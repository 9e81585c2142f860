"""Telling formats apart. Servers mislabel files, so what the bytes show outranks the header and the address."""

import re

from searchport.pages.formats.source import UNTYPED, Source

ZIP_SIGNATURE = b"PK\x03\x04"
# The compound file: .doc, .xls and .ppt, and the wrapper around a newer file that has a password.
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
RTF_SIGNATURE = b"{\\rtf"

OFFICE_SUFFIXES = frozenset(
    ("doc", "docx", "docm", "rtf", "odt", "epub", "ppt", "pptx", "ppsx", "odp", "xls", "xlsx", "xlsm", "xlsb", "ods")
)
OFFICE_TYPE_WORDS = ("officedocument", "opendocument", "msword", "ms-word", "ms-excel", "ms-powerpoint", "epub", "rtf")

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_CSV_TYPE_WORDS = ("csv", "separated-values", "ms-excel")

_PDF_HEADER = re.compile(rb"(?:\A[\s\xef\xbb\xbf]*)?%PDF-\d")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_XML_PROLOG = r"\s*+(?:(?:<\?[^>]*>|<!--.*?-->)\s*)*+"
_HTML_DOCUMENT = re.compile(rf"{_XML_PROLOG}<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE | re.DOTALL)
_HTML_TAG = re.compile(r"\s*<(?:!doctype|html|head|body|meta|title|script|div|p|h[1-6]|table|a|br)[\s>/]", re.I)
_FEED = re.compile(
    rf"{_XML_PROLOG}(?:<!DOCTYPE[^>]*>\s*)?<(?:rss[\s>]|(?:atom:)?feed[\s>]|rdf:RDF\s[^>]*purl\.org/rss/)", re.DOTALL
)
_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*[{\["\d])')
_NOTEBOOK = re.compile(r'\s*\{\s*"(?:cells|metadata|nbformat|nbformat_minor)"\s*:')


def is_office(source: Source) -> bool:
    """Any container that may hold an office file or a book. The reader looks inside."""
    return source.body.startswith((ZIP_SIGNATURE, OLE_SIGNATURE, RTF_SIGNATURE))


def is_pdf(source: Source) -> bool:
    """Servers put stray output before a PDF's header, but text that quotes the header does not end like a PDF."""
    header = _PDF_HEADER.search(source.body[:1024])
    return header is not None and (header.start() == 0 or b"%%EOF" in source.body[-32:])


def is_binary(source: Source) -> bool:
    return len(_CONTROLS.findall(source.start)) > 2 + len(source.start) // 50


def is_json(source: Source) -> bool:
    return _JSON.match(source.start) is not None


def is_notebook(source: Source) -> bool:
    return _NOTEBOOK.match(source.start) is not None and b'"nbformat"' in source.body


def is_feed(source: Source) -> bool:
    return _FEED.match(source.start) is not None


def is_html(source: Source) -> bool:
    # GitHub serves a repository's HTML files as their source, which is what its page for the file shows.
    if source.url.startswith("https://raw.githubusercontent.com/"):
        return False
    if source.media_type in _HTML_TYPES:
        return b"<" in source.body and not is_json(source)
    if _HTML_DOCUMENT.match(source.start):
        return True
    # Markdown may open with a tag too. What is labelled as a file to download, and does so, is HTML.
    labelled_as_file = source.media_type in (*UNTYPED, "application/pdf", "application/vnd.ms-excel")
    return labelled_as_file and _HTML_TAG.match(source.start) is not None


def is_csv(source: Source) -> bool:
    """By its label alone, since prose has commas too."""
    labelled = source.suffix in ("csv", "tsv") or any(word in source.media_type for word in _CSV_TYPE_WORDS)
    return labelled and not is_json(source)
