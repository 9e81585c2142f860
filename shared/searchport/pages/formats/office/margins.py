"""What stands in the margins of an office file, which anydoc leaves out: comments, and Word's headers and footers."""

import re
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

from searchport.pages.formats import markup
from searchport.util.text import one_line

_PART = re.compile(r"word/comments\.xml|xl/(?:comments/)?comments?\d*\.xml|(?:xl/threadedC|ppt/c)omments/\w+\.xml")
_HEADER_PART = re.compile(r"word/(?:header|footer)\d*\.xml")
_COMMENT_TAGS = ("comment", "threadedComment", "cm")
_PAGE_NUMBER = re.compile(r"(?:page|of|[\W\d])*+", re.IGNORECASE)
_TEXT_TAGS = ("t", "text")
# For its older versions, Excel repeats each thread as a plain comment that starts so.
_COPY_OF_A_THREAD = "[Threaded comment]"


def comments_section(package: ZipFile) -> str:
    """A heading and a list, with the cell that a comment is on, or "" if the file has none."""
    lines: list[str] = []
    for name in filter(_PART.fullmatch, package.namelist()):
        lines += [f"- {markup.as_text(comment)}" for comment in _comments(package.read(name))]
    return _section("Comments", lines)


def headers_section(package: ZipFile) -> str:
    """A heading and a list of the different headers and footers, or "" if they hold no more than a page number."""
    parts = map(package.read, filter(_HEADER_PART.fullmatch, package.namelist()))
    texts = dict.fromkeys(one_line("".join(map(_own_text, _elements(part)))) for part in parts)
    lines = [f"- {markup.as_text(text)}" for text in texts if not _PAGE_NUMBER.fullmatch(text)]
    return _section("Headers and footers", lines)


def _section(title: str, lines: list[str]) -> str:
    if not lines:
        return ""
    return "\n".join([markup.heading(2, title), "", *lines])


def _elements(part: bytes) -> Iterable[ElementTree.Element]:
    try:
        return ElementTree.fromstring(part).iter()
    except (ElementTree.ParseError, LookupError, ValueError):
        return ()


def _comments(part: bytes) -> Iterator[str]:
    for element in _elements(part):
        if _name(element) not in _COMMENT_TAGS:
            continue
        text = one_line("".join(map(_own_text, element.iter())))
        if not text or text.startswith(_COPY_OF_A_THREAD):
            continue
        cell = element.get("ref")
        yield one_line(f"{cell}: {text}") if cell else text


def _own_text(element: ElementTree.Element) -> str:
    if _name(element) in ("p", "tab", "br"):
        return " "
    if _name(element) in _TEXT_TAGS:
        return element.text or ""
    return ""


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]
