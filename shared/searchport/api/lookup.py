"""`lookup`: search, read the top pages, and give only the passages that answer."""

from dataclasses import dataclass, field, replace

from searchport.api.context import ToolContext
from searchport.api.finding import find
from searchport.api.listing import Listing
from searchport.api.requests.lookup import LookupRequest
from searchport.api.results.base import ECHO_CHARS, tidy_notes
from searchport.api.results.lookup import LookupResult
from searchport.api.scrape.opening import open_page
from searchport.errors import PageError, SearchportError
from searchport.evidence.quick import read_quickly
from searchport.evidence.reading import Reading, read_page, reading_notes, worth_reading
from searchport.evidence.sources import reading_sources, with_answers, with_private_marked
from searchport.pages.cache import DEFAULT_OPTIONS
from searchport.pages.paid import AUTO
from searchport.passages.layout import note_tokens
from searchport.passages.tokens import estimate_tokens
from searchport.search.fusion import fuse
from searchport.search.paging import Window
from searchport.util import urls
from searchport.util.aio import gather
from searchport.util.text import clip, counted
from searchport.util.untrusted import framed

# The results of each search that may be quoted, if only from their snippets.
_RESULTS = 10
_FRAME_TOKENS = estimate_tokens(framed(""))
# Kept free, since the estimate of a short reply with long addresses can be too low by more than the tenth allowed.
_MARGIN_TOKENS = 4
# Notes may take this much of the budget from the passages. The text form shortens them to fit.
_NOTES_SHARE = 0.25
_CAUSE_CHARS = 160


@dataclass
class _Gathered:
    """What the searches, or the named pages, came to."""

    readings: list[Reading] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)
    failures: dict[str, SearchportError] = field(default_factory=dict)


async def lookup(context: ToolContext, request: LookupRequest) -> LookupResult:
    """It is an error only when every search and every named page fails."""
    named, searched = await gather([_read_named(context, request), _search_and_read(context, request)])
    if not searched.listings and not any(reading.page for reading in named.readings):
        raise next(iter((searched.failures | named.failures).values()))

    readings = named.readings + searched.readings
    sources = reading_sources(readings)
    if not request.searches:
        # With no results to crowd them out, the named pages compete on their merits.
        sources = [replace(source, guaranteed=False) for source in sources]
    for listing in searched.listings:
        sources = with_answers(sources, listing.blocks("standard"))
    sources = with_private_marked(sources, context.services.settings.search_private_hosts)
    notes = tidy_notes(
        context.notes, _failure_notes(named, searched), _search_notes(searched, request), reading_notes(readings)
    )

    room_for_notes = min(note_tokens(notes), int(request.max_tokens * _NOTES_SHARE))
    budget = request.max_tokens - _FRAME_TOKENS - _MARGIN_TOKENS - room_for_notes
    quotes = await context.services.ranker.fill(context.call, sources, _questions(request), max_tokens=budget)
    if not quotes.sources and not quotes.notes:
        has_text = any(source.markdown or source.loose for source in sources)
        notes.insert(0, "no passage fits; raise max_tokens" if has_text else "nothing was found; reword the question")
    return LookupResult(
        question=clip(request.question, ECHO_CHARS),
        sources=quotes.sources,
        search_id=searched.listings[0].search.id if searched.listings else None,
        cost_usd=context.cost_usd,
        notes=tidy_notes(quotes.notes, notes),
    )


def _questions(request: LookupRequest) -> list[str]:
    """The caller's queries may have the pages' own words, or their language, where the question does not."""
    keywords = " ".join(query for query in request.queries if query != request.question)
    return [request.question, keywords] if keywords else [request.question]


async def _read_named(context: ToolContext, request: LookupRequest) -> _Gathered:
    readings = await gather(_read_address(context, url, request.force_refresh) for url in request.urls)
    return _Gathered(readings, failures={reading.url: reading.error for reading in readings if reading.error})


async def _read_address(context: ToolContext, url: str, fresh: bool) -> Reading:
    if not urls.is_goto(urls.tidy(url)):
        return await read_page(context.services.pages, context.call, url, fresh=fresh)
    try:
        page, cached = await open_page(context, url, provider=AUTO, fresh=fresh, options=DEFAULT_OPTIONS)
    except SearchportError as error:
        return Reading(url, error=error)
    return Reading(page.url, page=page, cached=cached)


async def _search_and_read(context: ToolContext, request: LookupRequest) -> _Gathered:
    """Every result has a reading, though those below the top are not read and have neither a page nor an error."""
    gathered = _Gathered()

    async def search(words: str) -> Listing | None:
        try:
            listing = await find(context, request, words, _RESULTS, will_read=bool(request.read), for_evidence=True)
        except SearchportError as error:
            gathered.failures[words] = error
            return None
        listing.show_ranks(Window.of_page(request.page, _RESULTS))
        return listing

    gathered.listings = [listing for listing in await gather(map(search, request.searches)) if listing]
    already_named = set(map(urls.canonical, request.urls))
    fused = fuse([listing.shown for listing in gathered.listings])
    results = [result for result in fused if result.url and urls.canonical(result.url) not in already_named]
    top = worth_reading(results, request.read)
    gathered.readings = await read_quickly(
        context.services.pages,
        context.call,
        top,
        include_domains=request.included,
        exclude_domains=request.excluded,
        fresh=request.force_refresh,
        may_pay=not request.urls,
    )
    gathered.readings += [Reading(result.url, result) for result in results if result not in top]
    return gathered


def _failure_notes(named: _Gathered, searched: _Gathered) -> list[str]:
    """In full for what the caller asked for, and in a few words for the results."""
    notes = [f"not read: {clip(url, 100)} ({clip(str(error), _CAUSE_CHARS)})" for url, error in named.failures.items()]
    notes += [f'the search for "{clip(words, 60)}" failed: {error}' for words, error in searched.failures.items()]
    unread = [
        f"{urls.host(reading.url)} ({reading.error.kind if isinstance(reading.error, PageError) else 'failed'})"
        for reading in searched.readings
        if reading.error
    ]
    if unread:
        notes.append(f"not read: {', '.join(dict.fromkeys(unread))}")
    return notes


def _search_notes(searched: _Gathered, request: LookupRequest) -> list[str]:
    notes = [note for listing in searched.listings for note in listing.notes]
    hidden = sum(urls.is_goto(reading.url) for reading in searched.readings)
    if request.read and hidden and not any(reading.page for reading in searched.readings):
        notes.append(f"{counted(hidden, 'result')} not read, as Google hides the link; give one in urls to read it")
    return notes
