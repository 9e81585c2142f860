"""Writing Markdown, and the small part of reading it that several formats share."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import islice
from urllib.parse import urljoin

from searchport.pages.document import MAX_URLS, Document
from searchport.util.markdown import MARKDOWN_LINK
from searchport.util.text import clip, one_line

MAX_FACT = 300
# A page may repeat one link without end.
_MAX_LINKS_SEEN = 4 * MAX_URLS
# One very long row must not widen all the others. Markdown reads the cells that a row lacks as empty.
_MAX_PADDED_WIDTH = 40

# What would make a line of text a heading, a fence, a quotation, a rule or a comment.
_BLOCK_MARK = re.compile(r"^( {0,3})(?=#{1,6}(?:[ \t]|$)|```|~~~|>|<!--|[-=]++[ \t]*+$)", re.MULTILINE)
_BACKTICKS = re.compile(r"`{3,}")
_SCRIPT = re.compile(r"<(su[pb])>([^<>]{0,200})</\1>")
_FIRST_HEADING = re.compile(r"\A(?:---\n.*?\n---\n)?\s*# +([^\n]+)", re.DOTALL)
_EMBEDDED_FILE = re.compile(r"(data:[\w.+-]{1,40}/[\w.+-]{1,80}(?:;[\w=-]{1,40}){0,3};base64,)[A-Za-z0-9+/=%]{200,}+")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,40}[A-Za-z]")
_DATE = re.compile(r"(?:D:)?(\d{4})-?(\d\d)-?(\d\d)")
# What programs write for a title, an author or a subject when they are given none.
_PLACEHOLDERS = ("anonymous", "unspecified", "untitled", "unknown", "powerpoint presentation", "word document")


def as_text(text: str) -> str:
    """The text, escaped so that none of its lines starts a Markdown block."""
    return _BLOCK_MARK.sub(r"\1\\", text)


def heading(level: int, text: str) -> str:
    return f"{'#' * min(level, 6)} {one_line(text)}"


def fenced(code: str, language: str = "") -> str:
    longest = max(map(len, _BACKTICKS.findall(code)), default=2)
    fence = "`" * (longest + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def pipe_table(rows: Sequence[Sequence[str]]) -> str:
    """A table whose header is the first row."""
    width = max(map(len, rows))
    lines = [_table_row(rows[0], width), "|" + " --- |" * width]
    lines.extend(_table_row(row, min(width, _MAX_PADDED_WIDTH)) for row in rows[1:])
    return "\n".join(lines)


def _table_row(cells: Sequence[str], width: int) -> str:
    escaped = (" ".join(cell.split()).replace("|", "\\|") for cell in cells)
    padding = "  |" * (width - len(cells))
    return f"| {' | '.join(escaped)} |{padding}"


def with_script_marks(text: str) -> str:
    """`<sup>` and `<sub>` as they are written for a web page: 10^6^, H_2O and x_{ij}."""
    return _SCRIPT.sub(_script_mark, text)


def _script_mark(script: re.Match[str]) -> str:
    content = script[2].strip()
    if not content:
        return script[2]
    following = script.string[script.end() : script.end() + 1]
    if script[1] == "sup":
        marked = f"^{content}^"
    elif (len(content) == 1 or content.isdecimal()) and not following.isdecimal():
        marked = f"_{content}"
    else:
        marked = f"_{{{content}}}"
    return script[2].replace(content, marked, 1)


def without_embedded_files(markdown: str) -> str:
    """Each long `data:` address loses its base64, which would crowd out the text."""
    return _EMBEDDED_FILE.sub(r"\1…", markdown)


def without_colour_codes(text: str) -> str:
    """Logs and program output hold a terminal's codes, which would show as "[32m"."""
    return _COLOUR_CODE.sub("", text)


def first_heading(markdown: str) -> str:
    """The top-level heading that the text opens with, after any front matter, or ""."""
    found = _FIRST_HEADING.match(markdown[:4096])
    return found[1] if found else ""


def iso_day(stated: str) -> str:
    """The day of an ISO or a PDF timestamp, or "" if it is neither."""
    found = _DATE.match(stated.strip())
    if not found:
        return ""
    try:
        return date(int(found[1]), int(found[2]), int(found[3])).isoformat()
    except ValueError:
        return ""


def fact(stated: str) -> str:
    """A value for `Metadata`."""
    return clip(one_line(stated), MAX_FACT)


def unless_placeholder(stated: str) -> str:
    """What a file declares about itself, or "" if that is only a program's default."""
    return "" if stated.strip("()").casefold() in _PLACEHOLDERS else stated


def with_links(document: Document, base_url: str) -> Document:
    """The document with the links and images of its Markdown listed."""
    labels: dict[str, str] = {}
    images: dict[str, None] = {}
    for link in islice(MARKDOWN_LINK.finditer(document.markdown), _MAX_LINKS_SEEN):
        url = web_address(link[3].strip("<>"), base_url)
        if not url:
            continue
        if link[1]:
            images[url] = None
        else:
            labels.setdefault(url, fact(link[2]))
        if len(labels) + len(images) >= MAX_URLS:
            break
    labelled = {url: label for url, label in labels.items() if label}
    return replace(document, links=tuple(labels), images=tuple(images), link_labels=labelled)


def web_address(target: str, base_url: str) -> str:
    """The http(s) URL of another page that a link's target names, or ""."""
    if not target or target.startswith("#"):
        return ""
    try:
        url = urljoin(base_url, target)
    except ValueError:
        return ""
    return url if url.startswith(("http://", "https://")) else ""
