"""Google's redirect links: starting the job that resolves them, and showing its result."""

from contextlib import suppress

from searchport.api.context import ToolContext
from searchport.api.listing import Listing
from searchport.api.results.jobs import ResolvedLinks
from searchport.api.results.search import SearchPage
from searchport.api.services import Services
from searchport.errors import NotFound
from searchport.jobs.records import KEEP_SECONDS, Job
from searchport.jobs.step import Kind
from searchport.links.resolve import Resolve
from searchport.search.stored import StoredSearch


def build_job(services: Services) -> Kind:
    return Resolve(services.resolver)


async def start_resolving(
    context: ToolContext,
    links: list[str],
    search: StoredSearch | None = None,
    *,
    max_wait: int | None = None,
    as_json: bool = False,
) -> Job:
    """Starts the job for these links, or joins the one that this caller already has for them."""
    services = context.services
    if max_wait is None:
        max_wait = services.settings.serper_resolve_max_wait
    request = {"links": links, "search_id": None, "max_wait": max_wait, "as_json": as_json}
    if search is None:
        return await services.jobs.start(context.call, "resolve", request, links)
    job = await services.jobs.start(context.call, "resolve", request | {"search_id": search.id}, search.id)
    # The job's result is this search, so it must last as long. A job that a cap refused has cost no such write.
    await services.searches.keep(search, KEEP_SECONDS)
    return job


async def resolved_links(context: ToolContext, job: Job, offset: int) -> SearchPage | ResolvedLinks:
    """An ended job's result from `offset` on: its search with the real links, or else the links alone."""
    if search_id := job.request["search_id"]:
        # A search that its provider's terms let us keep only briefly may have gone by now.
        with suppress(NotFound):
            listing = Listing(await context.services.searches.stored(search_id))
            listing.show_positions(offset, len(listing.passing))
            return listing.page(context.audience)
    links = (job.result or {})["links"]
    return ResolvedLinks(links=links[offset:])
