"""What is done to every document, whatever its format."""

from dataclasses import replace
from typing import TypeVar

from searchport.errors import PageError, PageFailure
from searchport.pages.document import MAX_CHARACTERS, MAX_TITLE, Document
from searchport.util.text import clip, one_line, safe

Name = TypeVar("Name")

_LONGEST_LINE_TO_DROP = 10_000


def finished(document: Document) -> Document:
    """The document with safe text of a bounded length, and offsets that fit that text."""
    markdown = safe(document.markdown)
    if not markdown.strip() and not document.redirect:
        raise PageError(PageFailure.UNREADABLE, "the page is empty")

    anchors = document.anchors
    page_starts = document.page_starts
    if markdown != document.markdown:
        anchors = _moved(anchors, document.markdown, markdown)
        page_starts = _moved(page_starts, document.markdown, markdown)

    notes = list(document.notes)
    if len(markdown) > MAX_CHARACTERS:
        markdown = _cut(markdown)
        anchors = _before(anchors, len(markdown))
        page_starts = _before(page_starts, len(markdown))
        notes.append(f"Only the first {MAX_CHARACTERS:,} characters were kept.")
    if "\ufffd" in markdown:
        notes.append("Some characters were not in the page's stated encoding and show as \ufffd.")

    return replace(
        document,
        title=clip(one_line(document.title), MAX_TITLE),
        markdown=markdown,
        trimmed=safe(document.trimmed[:MAX_CHARACTERS]),
        notes=tuple(notes),
        anchors=anchors,
        page_starts=page_starts,
    )


def _moved(offsets: dict[Name, int], raw: str, cleaned: str) -> dict[Name, int]:
    """Offsets of lines in `raw`, as offsets of the same lines in `cleaned`, which is `safe(raw)`."""
    new_offsets = {}
    old = new = 0
    for offset in sorted(set(offsets.values())):
        new += len(safe(raw[old:offset]))
        old = offset
        # Cleaning piece by piece can differ a little from cleaning the whole, so go to the start of the line.
        new_offsets[offset] = cleaned.rfind("\n", 0, new) + 1
    return {name: new_offsets[offset] for name, offset in offsets.items()}


def _before(offsets: dict[Name, int], end: int) -> dict[Name, int]:
    return {name: offset for name, offset in offsets.items() if offset < end}


def _cut(markdown: str) -> str:
    """At the end of a line where one is near, since half of a table's row would show a wrong number."""
    line_end = markdown.rfind("\n", MAX_CHARACTERS - _LONGEST_LINE_TO_DROP, MAX_CHARACTERS + 1)
    return markdown[: line_end if line_end > 0 else MAX_CHARACTERS]
