"""Markdown, JSON, source code and any other text: it comes back as it is."""

import re
from typing import NoReturn

from searchport.errors import PageError, PageFailure
from searchport.pages.document import Document
from searchport.pages.fetch.walls import BLOCKED, is_wall
from searchport.pages.formats import markup
from searchport.pages.formats.finishing import finished
from searchport.pages.formats.sniffing import is_json
from searchport.pages.formats.source import Source
from searchport.util.text import safe

# Files whose comments start with #, as a Markdown heading does.
_CODE_SUFFIX = re.compile(r"py[iw]?|(?:ba|z|k|fi)?sh|ps1|rb|p[lm]|r|jl|exs?|tf|nix|mk|cmake|ya?ml|toml|ini|cfg|conf")
_CODE_FILE = re.compile(r"/(?:Dockerfile|Makefile|Gemfile|robots\.txt|requirements[\w-]{0,20}\.txt)$")
_LIKE_A_HEADING = re.compile(r"^ {0,3}#{1,6} ", re.MULTILINE)


def read_text(source: Source) -> Document:
    text = safe(markup.without_colour_codes(source.text())).strip("\n").rstrip()
    if is_json(source):
        return Document("", text)
    if is_wall("", text):
        raise PageError(PageFailure.BLOCKED, BLOCKED, try_reader=True)
    if _is_code(source) and _LIKE_A_HEADING.search(text):
        return Document("", markup.fenced(text))
    return _as_document(text, source.url)


def read_markdown(text: str, url: str) -> Document:
    """Markdown from a paid reader, treated as a fetched file would be. It takes linear time, and needs no sandbox.

    Raises `PageError` if it is empty.
    """
    return finished(_as_document(safe(text).strip("\n").rstrip(), url))


def _as_document(text: str, url: str) -> Document:
    markdown = markup.without_embedded_files(text)
    notes = []
    if markdown != text:
        notes.append("The base64 of embedded files was left out.")
    document = Document(markup.first_heading(markdown), markdown, notes=tuple(notes))
    return markup.with_links(document, url)


def _is_code(source: Source) -> bool:
    if source.media_type == "text/markdown":
        return False
    return bool(source.start.startswith("#!") or _CODE_SUFFIX.fullmatch(source.suffix) or _CODE_FILE.search(source.url))


def refuse_binary(source: Source) -> NoReturn:
    raise binary_file(source)


def binary_file(source: Source) -> PageError:
    kind = ""
    if source.media_type and not source.media_type.startswith("text/"):
        kind = f" ({source.media_type})"
    return PageError(
        PageFailure.UNREADABLE, f"a binary file{kind}, not a page: only HTML, PDF, office files and text can be read"
    )
