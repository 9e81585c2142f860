"""A page's outline, or one section's."""

from bisect import bisect_right
from itertools import accumulate

from searchport.api.context import ToolContext
from searchport.api.requests.scrape import ScrapeRequest
from searchport.api.results.base import tidy_notes
from searchport.api.results.pages import OutlineEntry, PageResult
from searchport.api.scrape.opened import OpenedPage
from searchport.api.scrape.room import largest_fitting
from searchport.pages.outline import MAX_SECTIONS, Place
from searchport.util.shares import fair_share

# What a line of the outline takes beside its title and anchor.
_LINE_CHARS = 8


def with_outlines(
    context: ToolContext, request: ScrapeRequest, pages: list[OpenedPage], results: list[PageResult]
) -> list[PageResult]:
    outlines = [_entries(request, page) for page in pages]
    if any(len(page.outline.sections) == MAX_SECTIONS for page in pages):
        context.notes.append(f"only a page's first {MAX_SECTIONS:,} headings are known")

    def build(chars: int) -> list[PageResult]:
        return [_with_outline(result, entries, chars) for result, entries in zip(results, outlines, strict=True)]

    lengths = [sum(map(_chars, entries)) for entries in outlines]
    most = fair_share(lengths, request.max_chars) if request.max_chars else max(lengths)
    chars = largest_fitting(context, request, build, most, least=1)
    if (request.questions or request.find) and chars < max(lengths):
        # The passages need room too.
        chars //= 2
    return build(chars)


def _entries(request: ScrapeRequest, opened: OpenedPage) -> list[OutlineEntry]:
    sections = [section for section in opened.outline.sections if section.start >= request.offset]
    if opened.places:
        sections = _within(opened.places, sections)
    return [opened.outline_entry(section) for section in sections]


def _within(places: list[Place], sections: list[Place]) -> list[Place]:
    """The sections that start in any of the places, which are in page order and may nest."""
    starts = [place.start for place in places]
    # How far the first so many places reach.
    reach = list(accumulate((place.end for place in places), max, initial=0))
    return [section for section in sections if section.start < reach[bisect_right(starts, section.start)]]


def _with_outline(result: PageResult, entries: list[OutlineEntry], chars: int) -> PageResult:
    """The outline within `chars`. Its deepest levels go first, and only then its end."""
    notes = [] if entries else ["this page has no headings; use find or questions"]
    levels = sorted({entry.level for entry in entries})
    # The top two levels stay, since the top one is often the page's title alone.
    while len(levels) > 2 and sum(map(_chars, entries)) > chars:
        deepest = levels.pop()
        entries = [entry for entry in entries if entry.level < deepest]
        notes = [f"headings below level {levels[-1]} did not fit; outline=true with a section gives that one's"]

    kept: list[OutlineEntry] = []
    next_offset = None
    for entry in entries:
        chars -= _chars(entry)
        if chars < 0 and kept:
            next_offset = entry.offset
            break
        kept.append(entry)
    return result.model_copy(
        update={"outline": kept, "next_offset": next_offset, "notes": tidy_notes(result.notes, notes)}
    )


def _chars(entry: OutlineEntry) -> int:
    return len(entry.title) + len(entry.anchor or "") + _LINE_CHARS
