"""Cutting searches to a limit. Results go from the end, and a note says how to get them.

A caller's own `max_tokens` and `max_chars` are applied in the core, since they hold for typed results too. Otherwise a
result stays whole, and its renderer cuts it if it must: that way a reply that fits is laid out only once.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from searchport.api.audience import Audience
from searchport.api.layout.search import search_text, searches_text
from searchport.api.requests.search import ListRequest, SearchManyRequest, SearchRequest
from searchport.api.results.base import tidy_notes
from searchport.api.results.search import BLOCKS, SearchPage, SearchPages
from searchport.util.text import counted

Searched = TypeVar("Searched", SearchPage, SearchPages)


def fitted_search(page: SearchPage, request: SearchRequest, audience: Audience) -> SearchPage:
    """As much of the page as the request's own limits allow."""

    def as_text(shown: SearchPage) -> str:
        return search_text(shown, gallery=request.layout == "gallery")

    return _fitted(lambda count: shortened(page, count, audience), as_text, whole_count(page), request, audience)


def fitted_searches(pages: SearchPages, request: SearchManyRequest, audience: Audience) -> SearchPages:
    """The same for several searches."""
    return _fitted(
        lambda count: all_shortened(pages, count, audience), searches_text, total_count(pages), request, audience
    )


def shortened(page: SearchPage, count: int, audience: Audience) -> SearchPage:
    """The page with its first `count` results. The blocks beside them count as one more, and are the first to go."""
    if count > len(page.results):
        return page
    notes = []
    left_out = page.results[count:]
    if left_out:
        how = "a smaller num_results with page"
        if audience.sees("refine"):
            how = f"refine search_id={page.search_id} offset={left_out[0].refine_offset}"
        notes.append(f"{counted(len(left_out), 'result')} did not fit; {how} gives the rest")
    elif any(getattr(page, name) for name in BLOCKS):
        notes.append("only the results fit")
    emptied = {name: type(getattr(page, name))() for name in BLOCKS}
    kept = {"results": page.results[:count], "left_out": len(left_out), "notes": tidy_notes(page.notes, notes)}
    return page.model_copy(update=emptied | kept)


def whole_count(page: SearchPage) -> int:
    """The count that leaves nothing out."""
    return len(page.results) + 1


def all_shortened(pages: SearchPages, count: int, audience: Audience) -> SearchPages:
    """The searches with `count` results among them. Each gets its first result before any gets its second."""
    in_turn = sorted(
        (position, number)
        for number, search in enumerate(pages.searches)
        if isinstance(search, SearchPage)
        for position in range(whole_count(search))
    )
    shares = Counter(number for _, number in in_turn[:count])
    searches = [
        shortened(search, shares[number], audience) if isinstance(search, SearchPage) else search
        for number, search in enumerate(pages.searches)
    ]
    return pages.model_copy(update={"searches": searches})


def total_count(pages: SearchPages) -> int:
    """The count that leaves nothing out of any search."""
    return sum(whole_count(search) for search in pages.searches if isinstance(search, SearchPage))


def _fitted(
    cut: Callable[[int], Searched],
    as_text: Callable[[Searched], str],
    most: int,
    request: ListRequest[Any],
    audience: Audience,
) -> Searched:
    if not (request.max_tokens or request.max_chars):
        return cut(most)

    def reply(shown: Searched) -> str:
        return shown.model_dump_json() if request.as_json else as_text(shown)

    if request.max_tokens:
        # JSON holds what the text form would, so the text is what is measured.
        budget = audience.limit.narrowed(token_budget=request.max_tokens)
        most = budget.largest(lambda count: as_text(cut(count)), most)
    limit = audience.limit.narrowed(max_chars=request.max_chars)
    count = limit.largest(lambda count: reply(cut(count)), most)
    if count or not most or not request.max_chars:
        return cut(count)

    # One result is kept past `max_chars`, but not past the audience's limit.
    shortest: Searched = cut(audience.limit.largest(lambda count: reply(cut(count)), 1))
    note = f"the shortest useful reply is longer than max_chars={request.max_chars}"
    return shortest.model_copy(update={"notes": [*shortest.notes, note]})
