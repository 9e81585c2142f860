"""The steps that the search tools share: one search made ready to show, its links resolved, its top pages read."""

from typing import TYPE_CHECKING, Any

from searchport.errors import PageError, PageFailure, SearchportError
from searchport.jobs.records import KEEP_SECONDS, Job
from searchport.pages.cache import Page
from searchport.providers.results import Result
from searchport.search.stored import StoredSearch, allowed, tens
from searchport.tools.listing import Listing
from searchport.tools.search_arguments import Filters
from searchport.tools.tool import ToolContext
from searchport.util import urls
from searchport.util.aio import gather
from searchport.util.text import counted

if TYPE_CHECKING:
    from searchport.passages.ranker import Scored

# A page that takes longer than this is given up, so that it does not hold up the others.
PAGE_SECONDS = 12.0


async def find(
    use: ToolContext, args: Filters, words: str, count: int, verbosity: str, *, reserve: float = 0.0, **particulars: Any
) -> Listing:
    """One page of one search. `reserve` is the time to leave for whatever follows."""
    services = use.services
    resolution = args.link_resolution or services.settings.serper_link_resolution
    query = args.to_query(words, count, resolution, **particulars)
    hit = await services.searches.search(use.call, query, args.provider, fresh=args.force_refresh)
    more: dict[str, Any] = {}
    outcome, notes = hit.outcome, args.unused()
    if resolution == "all" and outcome.goto_links:
        try:
            job = await start_resolving(use, outcome.goto_links, outcome, as_json=args.as_json)
            job = await services.jobs.wait(use.call, job.id, max(0.0, use.call.remaining() - reserve), hopeful=True)
            if job.working:
                more, use.left_running = {"job_id": job.id}, job
            outcome = await services.searches.with_known_links(outcome)
            notes += [job_advice(use, job)] if job.working else [job.progress] if outcome.goto_links else []
        except SearchportError as error:
            notes += [f"the links were not resolved: {error}"]
    applied = (name for name in ("country", "search_lang", "freshness") if name not in outcome.unapplied)
    shown = {name: str(value) for name in applied if (value := getattr(query, name))}
    more |= {"filters": shown} if shown else {}
    offset, about = (args.page - 1) * count, tens(range(query.start, query.end))
    return Listing(outcome, verbosity, hit.cached, hit.cost, notes=notes, more=more, offset=offset, tens=about)


async def start_resolving(
    use: ToolContext,
    links: list[str],
    outcome: StoredSearch | None = None,
    *,
    max_wait: int | None = None,
    as_json: bool = False,
) -> Job:
    if outcome:
        # The job's result is this search, so it must last as long as the job.
        await use.services.searches.keep(outcome, KEEP_SECONDS)
    same_as = outcome.id if outcome else links
    max_wait = use.services.settings.serper_resolve_max_wait if max_wait is None else max_wait
    request = {"links": links, "search_id": outcome and outcome.id, "max_wait": max_wait, "as_json": as_json}
    return await use.services.jobs.start(use.call, "resolve", request, same_as)


def job_advice(use: ToolContext, job: Job) -> str:
    how = "get_job with its job_id waits for it" if "get_job" in use.listed else "repeat this call to wait for it"
    return f"the {job.kind} job is still working; {how}"


async def read_top(use: ToolContext, listing: Listing, count: int, *, fresh: bool) -> list[tuple[Result, Page]]:
    """Reads the top pages in parallel. A failure is put beside its result, and costs only that page."""
    if listing.outcome.type not in ("web", "news", "scholar", "patents", "aggregated", "lens"):
        listing.notes += [f"read does not apply to {listing.outcome.type} results"] if count else []
        return []
    direct = [each for each in listing.results if each.url and not urls.is_goto(each.url)]
    chosen = sorted(direct, key=lambda each: urls.is_redirect(each.url))[:count]
    if len(chosen) < min(count, len(listing.results)):
        listing.notes.append(f"{counted(len(chosen), 'page')} read, as the other links are unresolved redirects")
    call = use.call.part(PAGE_SECONDS)

    async def read(result: Result) -> Page | None:
        try:
            page, _ = await use.services.pages.read(call, result.url, fresh=fresh)
            if allowed(Result("", page.url), listing.outcome.include_domains, listing.outcome.exclude_domains) is False:
                raise PageError(PageFailure.REFUSED, "it redirects outside the domain filter")
            if urls.site(urls.host(page.url)) != urls.site(urls.host(result.url)):
                listing.notes.append(f"{result.url} redirects to {page.url}")
            return page
        except SearchportError as error:
            listing.readings[result.url] = {"read_error": str(error)}
            return None

    pages = await gather(map(read, chosen))
    for page in filter(None, pages):
        via = [f"read through {page.via}"] if page.via != "direct" else []
        listing.notes += [f"{urls.host(page.url)}: {note}" for note in (*via, *page.document.notes)]
    return [(result, page) for result, page in zip(chosen, pages, strict=True) if page]


def passage_data(scored: "Scored") -> dict[str, Any]:
    passage = scored.passage
    return {"id": passage.id, "text": passage.text, "score": scored.score, "section_path": list(passage.section_path)}
