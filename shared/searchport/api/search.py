"""The tools whose answer is a list of results: `search`, `search_many` and `refine`."""

import json
from typing import Any

from searchport.api.context import ToolContext
from searchport.api.finding import find
from searchport.api.listing import Listing
from searchport.api.requests.search import ListRequest, RefineRequest, SearchManyRequest, SearchRequest
from searchport.api.results.base import ECHO_CHARS, tidy_notes
from searchport.api.results.search import FailedSearch, SearchPage, SearchPages
from searchport.api.shortening import fitted_search, fitted_searches
from searchport.api.verbosity import auto_verbosity
from searchport.errors import BadInput, SearchportError
from searchport.providers.registry import provider_names
from searchport.providers.results import Result
from searchport.search.filters import allowed
from searchport.search.fusion import identity
from searchport.search.paging import Window
from searchport.util.aio import gather
from searchport.util.text import clip, counted

_DEFAULT_RESULTS = 10
_DEFAULT_COMPACT_RESULTS = 5
# An image counts as square until one side is this many times the other.
_OBLONG = 1.1


async def search(context: ToolContext, request: SearchRequest) -> SearchPage:
    return fitted_search(await whole_search(context, request), request, context.audience)


async def whole_search(context: ToolContext, request: SearchRequest) -> SearchPage:
    verbosity = request.asked_verbosity
    if verbosity == "auto":
        verbosity = auto_verbosity(request.query, request.type)
    count = request.num_results or (_DEFAULT_COMPACT_RESULTS if verbosity == "compact" else _DEFAULT_RESULTS)

    listing = await find(context, request, request.query, count, will_read=bool(request.read))
    listing.notes = context.notes + listing.notes
    _apply_own_filters(listing, request)
    listing.show_ranks(Window.of_page(request.page, count))
    (page,) = await _pages(context, request, [listing], verbosity)
    if request.read:
        return page.model_copy(update={"cost_usd": context.cost_usd})
    return page


async def search_many(context: ToolContext, request: SearchManyRequest) -> SearchPages:
    """It is an error only when every search fails."""
    if request.type in ("reviews", "lens"):
        raise BadInput(f"type: {request.type} takes no query; use search")
    verbosity = "compact" if request.asked_verbosity == "auto" else request.asked_verbosity
    listings: dict[str, Listing] = {}
    failures: dict[str, SearchportError] = {}

    async def one(words: str) -> None:
        try:
            listings[words] = await find(context, request, words, request.num_results, will_read=bool(request.read))
        except SearchportError as error:
            failures[words] = error

    await gather(map(one, request.queries))
    answered = [words for words in request.queries if words in listings]
    if not answered:
        raise failures[request.queries[0]]
    in_order = [listings[words] for words in answered]
    _show_each_link_once(in_order, Window.of_page(request.page, request.num_results))

    pages = dict(zip(answered, await _pages(context, request, in_order, verbosity), strict=True))
    searches = [
        pages.get(words) or FailedSearch(query=clip(words, ECHO_CHARS), error=str(failures[words]))
        for words in request.queries
    ]
    return fitted_searches(SearchPages(searches=searches, notes=tidy_notes(context.notes)), request, context.audience)


async def refine(context: ToolContext, request: RefineRequest) -> SearchPage:
    stored = await context.services.searches.stored(request.search_id)
    listing = Listing(stored)
    listing.notes = context.notes + listing.notes

    if providers := set(provider_names(request.provider or "")) - {"auto", "all"}:
        if providers.isdisjoint(stored.providers):
            raise BadInput(f"provider: this search was served by {', '.join(stored.providers)}")
        listing.keep(lambda result: not providers.isdisjoint(result.providers))
    if request.keyword:
        listing.keep(lambda result: _has_words(result, request.keyword or ""))
    listing.keep(lambda result: allowed(result, request.domain, ()))
    listing.show_positions(request.offset, request.limit)

    total = len(listing.passing)
    end = request.offset + request.limit
    if total > end:
        listing.notes.append(f"{total} results match; offset={end} gives the next")
    elif not listing.shown:
        listing.notes.append(f"{total} of the {len(stored.results)} stored results match")
    return listing.page(context.audience, with_blocks=False).model_copy(update={"total": total})


async def _pages(
    context: ToolContext, request: ListRequest[Any], listings: list[Listing], verbosity: str
) -> list[SearchPage]:
    if not request.read:
        return [listing.page(context.audience, verbosity) for listing in listings]
    # It loads all that reads pages, which a plain search should not wait for.
    from searchport.api.quoting import quoted, read_top

    readings = await gather(read_top(context, each, request.read, fresh=request.force_refresh) for each in listings)
    pages = [listing.page(context.audience, verbosity) for listing in listings]
    return await quoted(context, pages, readings, request.max_tokens)


def _show_each_link_once(listings: list[Listing], window: Window) -> None:
    """A later search makes up for a repeat from the results that it has to spare."""
    seen: set[str] = set()
    for listing in listings:
        wanted = len(window.select(listing.passing))
        # The results of earlier pages stay, since they decide where this page begins.
        listing.keep(lambda result: result.rank < window.offset or identity(result) not in seen)
        listing.show_ranks(window)
        listing.repeats = wanted - len(listing.shown)
        if listing.repeats:
            listing.notes.append(f"{counted(listing.repeats, 'result')} shown under an earlier query")
        seen.update(map(identity, listing.shown))


def _apply_own_filters(listing: Listing, request: SearchRequest) -> None:
    """The filters that no provider applies, or that one may ignore."""
    if request.min_rating:
        gone = listing.keep(lambda result: _number(result, "rating") >= request.min_rating)
        if gone:
            listing.notes.append(f"{counted(gone, 'result')} left out as unrated or rated below {request.min_rating:g}")
    if request.orientation:
        gone = listing.keep(lambda result: _orientation(result) in (None, request.orientation))
        if gone:
            listing.notes.append(f"{counted(gone, 'image')} left out as not {request.orientation}")


def _number(result: Result, name: str) -> float:
    value = result.details.get(name, result.extras.get(name))
    return value if isinstance(value, int | float) else 0


def _orientation(image: Result) -> str | None:
    width = _number(image, "width")
    height = _number(image, "height")
    if not (width and height):
        return None
    if width > _OBLONG * height:
        return "landscape"
    if height > _OBLONG * width:
        return "portrait"
    return "square"


def _has_words(result: Result, keyword: str) -> bool:
    details = json.dumps(list(result.details.values()), ensure_ascii=False)
    text = f"{result.title} {result.snippet} {result.url} {details}".casefold()
    return all(word in text for word in keyword.casefold().replace('"', " ").split())
