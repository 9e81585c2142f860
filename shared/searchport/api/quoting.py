"""What `read` adds to a search: the top pages are read, and the best passages among them go under their results."""

from searchport.api.context import ToolContext
from searchport.api.listing import Listing
from searchport.api.results.base import UNTRUSTED, tidy_notes
from searchport.api.results.search import SearchPage, SearchResult
from searchport.evidence.reading import READABLE_TYPES, Reading, read_pages, reading_notes, worth_reading
from searchport.evidence.sources import page_source
from searchport.passages.tokens import estimate_tokens
from searchport.passages.types import Passage
from searchport.util.clock import timestamp
from searchport.util.text import counted

# Without `max_tokens`, the passages get this much for each page that was read, wherever they come from.
_TOKENS_A_PAGE = 400
_MOST_TOKENS = 8000
# A search's footer, and the note that says which results did not fit.
_FOOTER_TOKENS = 60
# The frame round one result's passages.
_FRAME_TOKENS = 12


async def read_top(context: ToolContext, listing: Listing, count: int, *, fresh: bool) -> list[Reading]:
    """Reads the top pages of a listing in parallel. A failure costs only that page."""
    search = listing.search
    if not count:
        return []
    if search.type not in READABLE_TYPES:
        listing.notes.append(f"read does not apply to {search.type} results")
        return []
    chosen = worth_reading(listing.shown, count)
    if len(chosen) < min(count, len(listing.shown)):
        listing.notes.append(f"{counted(len(chosen), 'page')} read, as the other links are unresolved redirects")
    readings = await read_pages(
        context.services.pages,
        context.call,
        chosen,
        include_domains=search.include_domains,
        exclude_domains=search.exclude_domains,
        fresh=fresh,
    )
    listing.notes += reading_notes(readings)
    return readings


async def quoted(
    context: ToolContext, pages: list[SearchPage], readings: list[list[Reading]], max_tokens: int | None
) -> list[SearchPage]:
    """The searches, with what was read for each put under its results. All their pages compete for one budget."""
    if max_tokens:
        readings = _with_room_to_quote(pages, readings, max_tokens)
    by_url = {reading.url: reading for of_search in readings for reading in of_search}
    sources = {
        reading.url: page_source(reading.page, result=reading.result, rank=rank)
        for of_search in readings
        for rank, reading in enumerate(of_search)
        if reading.page
    }
    # A search by image has no words, so its first result's title stands in for them.
    questions = [page.query or page.results[0].title for page in pages if page.results]
    budget = _passage_budget(pages, by_url, max_tokens)
    quotes = await context.services.ranker.fill(context.call, list(sources.values()), questions, max_tokens=budget)

    passages = {source.url: source.passages for source in quotes.sources}

    def with_reading(result: SearchResult) -> SearchResult:
        if result.url not in by_url:
            return result
        # Two results can lead to one page, whose passages are then shown under the first.
        source = sources.get(result.url)
        return _with_reading(result, by_url[result.url], passages.pop(source.url, []) if source else [])

    return [
        page.model_copy(
            update={"results": list(map(with_reading, page.results)), "notes": tidy_notes(page.notes, quotes.notes)}
        )
        for page in pages
    ]


def _with_room_to_quote(pages: list[SearchPage], readings: list[list[Reading]], max_tokens: int) -> list[list[Reading]]:
    """The top readings of each search: as many as can be listed with a third of the budget left for passages."""
    for depth in range(max(map(len, readings)), 1, -1):
        top = [of_search[:depth] for of_search in readings]
        by_url = {reading.url: reading for of_search in top for reading in of_search}
        if _passage_budget(pages, by_url, max_tokens) >= max_tokens // 3:
            return top
    return [of_search[:1] for of_search in readings]


def _with_reading(result: SearchResult, reading: Reading, passages: list[Passage]) -> SearchResult:
    if reading.page is None:
        return result.model_copy(update={"read_error": str(reading.error)})
    fetched_at = timestamp(reading.page.fetched_at)
    return result.model_copy(update={"fetched_at": fetched_at, "trust": UNTRUSTED, "passages": passages})


def _passage_budget(pages: list[SearchPage], readings: dict[str, Reading], max_tokens: int | None) -> int:
    """What is left of `max_tokens` beside the list. Results that were not read give way for up to half of it."""
    pages_read = sum(reading.page is not None for reading in readings.values())
    if max_tokens is None:
        return min(_TOKENS_A_PAGE * pages_read, _MOST_TOKENS)
    results = [result for page in pages for result in page.results]
    fixed = _FRAME_TOKENS * pages_read + sum(_FOOTER_TOKENS + estimate_tokens(" ".join(page.notes)) for page in pages)
    whole_list = fixed + sum(map(_listing_tokens, results))
    read_results = fixed + sum(_listing_tokens(result) for result in results if result.url in readings)
    return max(max_tokens - whole_list, min(max_tokens // 2, max_tokens - read_results), 0)


def _listing_tokens(result: SearchResult) -> int:
    return estimate_tokens(f"10. {result.title} ({result.date})\n{result.url}\n {result.snippet}\n")
