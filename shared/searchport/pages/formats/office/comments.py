"""The comments in a Word, Excel or PowerPoint file, which anydoc leaves out. One may qualify a figure."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

from searchport.pages.formats import markup
from searchport.util.text import one_line

_PART = re.compile(r"word/comments\.xml|xl/(?:comments/)?comments?\d*\.xml|(?:xl/threadedC|ppt/c)omments/\w+\.xml")
_COMMENT_TAGS = ("comment", "threadedComment", "cm")
_TEXT_TAGS = ("t", "text")
# For its older versions, Excel repeats each thread as a plain comment that starts so.
_COPY_OF_A_THREAD = "[Threaded comment]"


def comments_section(package: ZipFile) -> str:
    """A heading and a list, with the cell that a comment is on, or "" if the file has none."""
    lines: list[str] = []
    for name in filter(_PART.fullmatch, package.namelist()):
        lines += [f"- {markup.as_text(comment)}" for comment in _comments(package.read(name))]
    if not lines:
        return ""
    return "\n".join([markup.heading(2, "Comments"), "", *lines])


def _comments(part: bytes) -> Iterator[str]:
    try:
        root = ElementTree.fromstring(part)
    except (ElementTree.ParseError, LookupError, ValueError):
        return
    for element in root.iter():
        if _name(element) not in _COMMENT_TAGS:
            continue
        text = one_line("".join(map(_own_text, element.iter())))
        if not text or text.startswith(_COPY_OF_A_THREAD):
            continue
        cell = element.get("ref")
        yield one_line(f"{cell}: {text}") if cell else text


def _own_text(element: ElementTree.Element) -> str:
    if _name(element) == "p":
        return " "
    if _name(element) in _TEXT_TAGS:
        return element.text or ""
    return ""


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]
