"""The table of formats: from the bytes of a response to a document, whatever their format."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import NamedTuple

from searchport.errors import PageError, PageFailure
from searchport.pages.document import Document, ReadOptions
from searchport.pages.formats import sniffing
from searchport.pages.formats.finishing import finished
from searchport.pages.formats.source import UNTYPED, Source, Supervision, media_type, suffix

MAX_BYTES = 10_000_000
MAX_FILE_BYTES = 25_000_000


class Format(NamedTuple):
    # What a message calls it.
    name: str
    # It must be quick, and import no parser.
    accepts: Callable[[Source], bool]
    # "module:function" in this package. It is imported on first use, since parsers are slow to load.
    reader: str
    max_bytes: int

    def load(self) -> Callable[[Source], Document]:
        read: Callable[[Source], Document] = resolve_name(f"{__package__}.{self.reader}")
        return read


HTML = Format("a web page", sniffing.is_html, "webpage:read_webpage", MAX_BYTES)

# The first that accepts a response reads it, so the specific come before the generic.
FORMATS = (
    Format("an office file", sniffing.is_office, "office.reader:read_office", MAX_FILE_BYTES),
    Format("a PDF", sniffing.is_pdf, "pdf.reader:read_pdf", MAX_FILE_BYTES),
    Format("a binary file", sniffing.is_binary, "text:refuse_binary", MAX_FILE_BYTES),
    Format("a notebook", sniffing.is_notebook, "notebook:read_notebook", MAX_FILE_BYTES),
    Format("a feed", sniffing.is_feed, "feed:read_feed", MAX_BYTES),
    HTML,
    Format("a CSV file", sniffing.is_csv, "delimited:read_csv", MAX_BYTES),
    Format("a text file", lambda source: True, "text:read_text", MAX_BYTES),
)

_FILE_SUFFIXES = {"pdf", "ipynb", *sniffing.OFFICE_SUFFIXES}
_FILE_TYPE_WORDS = ("pdf", "download", "zip", "ipynb", *sniffing.OFFICE_TYPE_WORDS)
_DEFAULT_OPTIONS = ReadOptions()
_UNSUPERVISED = Supervision()


def byte_limit(content_type: str, url: str) -> int:
    """The most bytes to download of a response with this Content-Type header and address."""
    declared = media_type(content_type)
    if declared in UNTYPED or suffix(url) in _FILE_SUFFIXES:
        return MAX_FILE_BYTES
    if any(word in declared for word in _FILE_TYPE_WORDS):
        return MAX_FILE_BYTES
    return MAX_BYTES


def extract(
    body: bytes,
    content_type: str,
    url: str,
    options: ReadOptions = _DEFAULT_OPTIONS,
    supervision: Supervision = _UNSUPERVISED,
) -> Document:
    """The readable content of a response. `content_type` is the raw header and `url` the address after redirects.

    Raises `PageError` for a bot wall and for whatever yields no text. It runs in this process, with no limit on time
    or memory: what comes from the web goes through `sandbox.pool.read_document`.
    """
    source = Source(body, content_type, url, options, supervision)
    chosen = next(each for each in FORMATS if each.accepts(source))
    if len(body) > chosen.max_bytes:
        raise PageError(PageFailure.TOO_LARGE, f"too large: {chosen.name} may have {chosen.max_bytes // 10**6} MB")
    read = chosen.load()
    return finished(read(source))
