"""A page's content: all of it, one section, or the part that fits."""

import difflib
import re
from functools import cached_property, partial
from itertools import islice

from searchport.api.context import ToolContext
from searchport.api.limits import part_end
from searchport.api.requests.scrape import ScrapeRequest, fragment_of, pdf_page_of
from searchport.api.results.base import tidy_notes
from searchport.api.results.pages import PageResult
from searchport.api.scrape.opened import OpenedPage
from searchport.api.scrape.room import largest_fitting
from searchport.errors import BadInput
from searchport.pages.outline import Place
from searchport.passages.blocks import blocks
from searchport.util.aio import compute
from searchport.util.markdown import from_markdown, without_links
from searchport.util.shares import fair_share
from searchport.util.text import clip

_MOST_CANDIDATES = 30
_MOST_TITLES_COMPARED = 2000
# These fragments name no element: a route in a single-page app, a text to highlight, and the top of the page.
_NOT_AN_ANCHOR = re.compile(r"[/!]|:~:|top$|$")

# The start and end of a stretch of a page's Markdown.
Span = tuple[int, int]


async def check_place(context: ToolContext, request: ScrapeRequest, opened: OpenedPage) -> None:
    """Finds the section that the request names.

    Raises `BadInput` if the page lacks that section or the offset. A request for passages can do without both.
    """
    if request.section:
        opened.places = await compute(partial(_places_named, request, opened), chars=opened.chars)
    if request.wants_only_passages:
        return
    if request.offset > opened.chars:
        problem = f"offset: the page has only {opened.chars:,} characters"
        changed = await context.services.pages.track_part(context.call, opened.page, request.offset, None)
        raise BadInput(f"{problem}; {changed}" if changed else problem)


def _places_named(request: ScrapeRequest, opened: OpenedPage) -> list[Place]:
    name = request.section or ""
    places = opened.outline.named(name)
    if not places and not request.wants_only_passages:
        # In a long PDF, the notes say which pages were not read.
        raise BadInput(". ".join([_no_such_section(name, opened), *opened.page.document.notes]))
    return places


async def with_content(
    context: ToolContext, request: ScrapeRequest, pages: list[OpenedPage], results: list[PageResult]
) -> list[PageResult]:
    """The results with their content. The pages share the reply, and a short one leaves its room to the others."""
    parts = [_Part(request, page, result) for page, result in zip(pages, results, strict=True)]
    fitted = await compute(partial(_fitted, context, request, parts), chars=sum(page.chars for page in pages))

    results = []
    for opened, result in zip(pages, fitted, strict=True):
        changed = await context.services.pages.track_part(context.call, opened.page, request.offset, result.next_offset)
        if changed:
            result = result.model_copy(update={"notes": tidy_notes([changed], result.notes)})
        results.append(result)
    return results


def _fitted(context: ToolContext, request: ScrapeRequest, parts: list["_Part"]) -> list[PageResult]:
    # Once is enough, and the longest page is the first to be cut.
    max(parts, key=lambda part: part.length).suggests_outline = True
    size = _part_size(context, request, parts)
    # A fragment matters only where the page is too long to give whole.
    narrowed = [part.narrow_to_fragment() for part in parts if part.length > size or pdf_page_of(part.opened.asked)]
    if any(narrowed):
        size = _part_size(context, request, parts)
    return [part.result(size) for part in parts]


def _part_size(context: ToolContext, request: ScrapeRequest, parts: list["_Part"]) -> int:
    lengths = [part.length for part in parts]
    bounds = [bound for bound in (request.max_chars, context.audience.limit.max_chars) if bound]
    most = fair_share(lengths, min(bounds)) if bounds else max(lengths)
    # Taking marks out only shortens a part, and is too slow to repeat on megabytes. A token budget is small, though,
    # and asks to be filled.
    keep_marks = not request.max_tokens

    def build(size: int) -> list[PageResult]:
        return [part.result(size, keep_marks=keep_marks) for part in parts]

    return largest_fitting(context, request, build, most, least=1)


class _Part:
    """The stretch of one page that is wanted, of which a reply gives the beginning."""

    def __init__(self, request: ScrapeRequest, opened: OpenedPage, bare: PageResult) -> None:
        self.opened = opened
        self.suggests_outline = False
        self._request = request
        self._bare = bare
        self._markdown = opened.page.document.markdown
        self._notes: list[str] = []
        self._start = request.offset
        self._end = len(self._markdown)
        if opened.places:
            self._choose_section()

    @property
    def length(self) -> int:
        return self._end - self._start

    def narrow_to_fragment(self) -> bool:
        """Goes to the place that the address's #fragment names, and says whether it did."""
        fragment = fragment_of(self.opened.asked)
        if self._request.offset or self._request.section or _NOT_AN_ANCHOR.match(fragment):
            return False
        shown = clip(fragment, 100)
        page_starts = self.opened.page.document.page_starts
        if page_starts and (number := pdf_page_of(self.opened.asked)):
            starts = [start for page, start in page_starts.items() if page >= number]
            if starts:
                self._start = starts[0]
                self._notes.append(f"it starts at #{shown}")
                return True
        elif place := self.opened.outline.at_anchor(fragment):
            self._start = place.start
            self._end = place.end
            self._notes.append(f"this is only #{shown}; without that, the page is read from its top")
            return True
        self._notes.append(f"#{shown} names nothing on this page")
        return False

    def result(self, size: int, *, keep_marks: bool = False) -> PageResult:
        if len(self.opened.places) > 1 and not self.length:
            return self._candidates()
        end = min(part_end(self._markdown, self._start, size), self._end)
        if self.length <= size:
            end = self._end
        is_cut = end < self._end
        notes = list(self._notes)
        is_first_part = is_cut and self._start == 0 and not self._request.section
        if is_first_part and self.suggests_outline and self.opened.outline.has_sections:
            notes.append("outline=true lists the sections; section, find or questions go straight to a place")
        fields = {
            "content": self._markdown[self._start : end] if keep_marks else self._content(end),
            "next_offset": end if is_cut else None,
            "span": (self._start, end),
            "notes": tidy_notes(self._bare.notes, notes),
        }
        return self._bare.model_copy(update=fields)

    def _choose_section(self) -> None:
        places = self.opened.places
        offset = self._request.offset
        if not offset:
            # An ambiguous name has no content, and the candidates are listed in its place.
            self._start, self._end = (places[0].start, places[0].end) if len(places) == 1 else (0, 0)
        elif holding := [place for place in places if place.start <= offset < place.end]:
            self._end = holding[-1].end
        else:
            self._notes.append("section was ignored, since offset lies outside it")

    def _candidates(self) -> PageResult:
        places = self.opened.places
        note = f"{len(places)} sections have that name; give an anchor as section, or add an offset"
        entries = [self.opened.outline_entry(place) for place in places[:_MOST_CANDIDATES]]
        return self._bare.model_copy(update={"outline": entries, "notes": tidy_notes(self._bare.notes, [note])})

    def _content(self, end: int) -> str:
        """The text from the start to `end`. Offsets always count in the Markdown, whatever is taken out of it."""
        text = self._markdown[self._start : end]
        if self._request.include_markdown and self._request.inline_links:
            return text
        # A part may begin inside a code block, whose lines must not be taken for Markdown.
        fence = self._open_fence
        if not self._request.include_markdown:
            return from_markdown(fence + text)
        return without_links(fence + text).removeprefix(fence)

    @cached_property
    def _open_fence(self) -> str:
        before = self._markdown[: self._start]
        if "```" not in before and "~~~" not in before:
            return ""
        for block in blocks(self._markdown):
            if block.offset >= self._start:
                break
            if block.kind == "code" and self._start < block.offset + len(block.text):
                return f"{block.fence}\n"
        return ""


def _no_such_section(name: str, opened: OpenedPage) -> str:
    titles = [section.title for section in opened.outline.sections[:_MOST_TITLES_COMPARED]]
    if not titles:
        return "section: this page has no headings; use find or questions"
    # A manual's anchors are the names of its terms.
    anchors = list(islice(opened.page.document.anchors, _MOST_TITLES_COMPARED))
    close = difflib.get_close_matches(name, titles, n=3) or difflib.get_close_matches(name, anchors, n=3)
    advice = f"the closest are {', '.join(map(repr, close))}; " if close else ""
    return f"section: no heading, anchor or term is named {clip(name, 100)!r}; {advice}outline=true lists the headings"
