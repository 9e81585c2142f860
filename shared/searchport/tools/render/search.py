"""A search's reply, cut to its limit. Results go from the end, and a note says how to get them."""

from collections.abc import Callable
from typing import Any

from searchport.api.audience import Audience
from searchport.api.requests.search import ListRequest, RefineRequest, SearchManyRequest, SearchRequest
from searchport.api.results.base import tidy_notes
from searchport.api.results.search import BLOCKS, FailedSearch, SearchPage, SearchPages
from searchport.tools.render.common import note_lines
from searchport.tools.render.search_text import search_text
from searchport.util.text import counted

# Writes the reply with this many results, as JSON or not, and with a further note or not.
_Writer = Callable[[int, bool, list[str]], str]


def render_search(page: SearchPage, request: SearchRequest, audience: Audience) -> str:
    def write(count: int, as_json: bool, notes: list[str]) -> str:
        shown = shortened(page, count, audience, notes)
        return shown.model_dump_json() if as_json else search_text(shown, gallery=request.layout == "gallery")

    return _fitted(write, _whole(page), request, audience)


def render_searches(pages: SearchPages, request: SearchManyRequest, audience: Audience) -> str:
    def write(count: int, as_json: bool, notes: list[str]) -> str:
        searches = [
            shortened(each, count, audience) if isinstance(each, SearchPage) else each for each in pages.searches
        ]
        shown = pages.model_copy(update={"searches": searches, "notes": pages.notes + notes})
        if as_json:
            return shown.model_dump_json()
        return "\n\n".join([*note_lines(shown.notes), *map(_one_of_many, searches)])

    most = max(_whole(each) for each in pages.searches if isinstance(each, SearchPage))
    return _fitted(write, most, request, audience)


def render_refined(page: SearchPage, request: RefineRequest, audience: Audience) -> str:
    def write(count: int) -> str:
        shown = shortened(page, count, audience)
        return shown.model_dump_json() if request.as_json else search_text(shown)

    return audience.limit.fit(write, _whole(page), least=1)


def shortened(page: SearchPage, count: int, audience: Audience, notes: list[str] | None = None) -> SearchPage:
    """The page with its first `count` results. The blocks beside them count as one more, and are the first to go."""
    notes = list(notes or ())
    if count > len(page.results):
        return page.model_copy(update={"notes": page.notes + notes}) if notes else page
    if left_out := page.results[count:]:
        how = "a smaller num_results with page"
        if audience.sees("refine"):
            how = f"refine search_id={page.search_id} offset={left_out[0].refine_offset}"
        notes.append(f"{counted(len(left_out), 'result')} did not fit; {how} gives the rest")
    elif any(getattr(page, name) for name in BLOCKS):
        notes.append("only the results fit")
    emptied = {name: type(getattr(page, name))() for name in BLOCKS}
    return page.model_copy(update=emptied | {"results": page.results[:count], "notes": tidy_notes(page.notes, notes)})


def _whole(page: SearchPage) -> int:
    """The count that leaves nothing out."""
    return len(page.results) + 1


def _fitted(write: _Writer, most: int, request: ListRequest[Any], audience: Audience) -> str:
    """The longest reply within the audience's limit and the caller's own."""
    if request.max_tokens:
        # JSON holds what the text form would, so the text is what is measured.
        budget = audience.limit.narrowed(token_budget=request.max_tokens)
        most = budget.largest(lambda count: write(count, False, []), most)
    limit = audience.limit.narrowed(max_chars=request.max_chars)
    reply = limit.fit(lambda count: write(count, request.as_json, []), most, least=1)
    if limit.fits(reply):
        return reply
    # Each search keeps its first result past the caller's own limit, but not past the audience's.
    notes = [f"the shortest useful reply is longer than max_chars={request.max_chars}"] if request.max_chars else []
    return audience.limit.fit(lambda count: write(count, request.as_json, notes), min(most, 1))


def _one_of_many(search: SearchPage | FailedSearch) -> str:
    if isinstance(search, FailedSearch):
        return f"Query: {search.query}\nFailed: {search.error}"
    return f"Query: {search.query}\n{search_text(search)}"
