"""The part of a page that `questions` and `find` look in: the section that the caller named, or else all of it."""

from dataclasses import dataclass, replace
from typing import TypeVar

from searchport.api.scrape.opened import OpenedPage
from searchport.evidence.sources import page_source
from searchport.pages.document import Document
from searchport.pages.outline import Outline, Place
from searchport.passages.types import Passage, Source

T = TypeVar("T")


@dataclass(frozen=True)
class Scope:
    document: Document
    outline: Outline
    source: Source
    # Where it starts in the page's Markdown.
    start: int
    # How a reply names it, after "is not".
    wording: str

    @classmethod
    def of(cls, opened: OpenedPage) -> "Scope":
        page = opened.page
        if len(opened.places) == 1:
            (place,) = opened.places
            section = _section(page.document, place)
            source = page_source(replace(page, document=section))
            return cls(section, Outline(section), source, place.start, "in that section")
        is_partly_read = len(page.document.page_starts) < page.document.page_count
        wording = "in the pages that were read" if is_partly_read else "on the page"
        return cls(page.document, opened.outline, page_source(page), 0, wording)

    def in_page(self, passage: Passage) -> Passage:
        """One of its passages, with an offset that counts from the top of the page."""
        if passage.offset is None:
            return passage
        return replace(passage, offset=self.start + passage.offset)


def _section(document: Document, place: Place) -> Document:
    return replace(
        document,
        markdown=document.markdown[place.start : place.end],
        anchors=_marks_in(place, document.anchors),
        page_starts=_marks_in(place, document.page_starts),
        trimmed="",
    )


def _marks_in(place: Place, marks: dict[T, int]) -> dict[T, int]:
    """The anchors or page starts of a place, counted from its start. The last one above it stands at its start."""
    above = [name for name, offset in marks.items() if offset <= place.start]
    inside = {name: offset - place.start for name, offset in marks.items() if place.start < offset < place.end}
    return dict.fromkeys(above[-1:], 0) | inside
