"""A page's outline, or one section's."""

from searchport.api.context import ToolContext
from searchport.api.requests.scrape import ScrapeRequest
from searchport.api.results.base import tidy_notes
from searchport.api.results.pages import OutlineEntry, PageResult
from searchport.api.scrape.opened import OpenedPage
from searchport.api.scrape.room import fair_share, largest_fitting

# What a line of the outline takes beside its title and anchor.
_LINE_CHARS = 8


def with_outlines(
    context: ToolContext, request: ScrapeRequest, pages: list[OpenedPage], results: list[PageResult]
) -> list[PageResult]:
    outlines = [_entries(request, page) for page in pages]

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
        sections = [each for each in sections if any(place.start <= each.start < place.end for place in opened.places)]
    return [opened.outline_entry(section) for section in sections]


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
