"""The step that every searching tool begins with: one search, with its links resolved as far as was asked."""

import re
from dataclasses import replace
from typing import Any

from searchport.api.context import ToolContext
from searchport.api.listing import Listing
from searchport.api.requests.filters import Filters
from searchport.errors import NoAnswer, SearchportError
from searchport.search.paging import Window
from searchport.search.stored import StoredSearch

# The reply confirms these, since a model cannot tell from the results whether they were applied.
_CONFIRMED_FILTERS = ("country", "search_lang", "freshness")
_EXACT_PHRASE = re.compile(r'["“][^"“”]+["”]')


async def find(
    context: ToolContext,
    request: Filters[Any],
    words: str,
    count: int,
    *,
    will_read: bool = False,
    for_evidence: bool = False,
) -> Listing:
    """One search, ready to show the page of `count` results that the request asks for.

    `will_read` leaves time to read pages afterwards. `for_evidence` says that the results will be quoted.
    """
    services = context.services
    resolution = request.link_resolution or services.settings.serper_link_resolution
    window = Window.of_page(request.page, count)
    query = replace(
        request.to_query(words),
        start=window.widened.offset,
        count=window.widened.count,
        resolve_links=resolution != "none",
        for_evidence=for_evidence,
    )
    try:
        hit = await services.searches.search(context.call, query, request.provider, fresh=request.force_refresh)
    except NoAnswer as error:
        if advice := services.selector.free_key_advice:
            error.add_note(advice)
        raise

    search = hit.outcome
    notes = request.unused()
    if not search.results and _EXACT_PHRASE.search(words):
        notes.append("quotes ask for the exact phrase; try without them")
    job_id = ""
    if resolution == "all" and search.goto_links:
        try:
            search, job_id = await _resolved(context, search, notes, will_read=will_read, as_json=request.as_json)
        except SearchportError as error:
            notes.append(f"the links were not resolved: {error}")

    listing = Listing(search, window, cached=hit.cached)
    listing.cost = hit.cost
    listing.job_id = job_id
    listing.notes = notes + listing.notes
    for name in _CONFIRMED_FILTERS:
        if (value := getattr(query, name)) and name not in search.unapplied:
            listing.filters[name] = str(value)
    return listing


async def _resolved(
    context: ToolContext, search: StoredSearch, notes: list[str], *, will_read: bool, as_json: bool
) -> tuple[StoredSearch, str]:
    """The search with the links that could be resolved in time, and the id of the job if it is still working."""
    # Few searches come here, and these load the jobs and all that reads pages.
    from searchport.api.links import start_resolving
    from searchport.api.waiting import still_working_note
    from searchport.evidence.reading import PAGE_SECONDS

    services = context.services
    reserve = PAGE_SECONDS if will_read else 0.0
    job = await start_resolving(context, search.goto_links, search, as_json=as_json)
    seconds = max(0.0, context.call.remaining() - reserve)
    job = await services.jobs.wait(context.call, job.id, seconds, hopeful=True)
    search = await services.searches.with_known_links(search)
    if job.working:
        notes.append(still_working_note(context, job))
        return search, job.id
    if search.goto_links:
        notes.append(job.progress)
    return search, ""
