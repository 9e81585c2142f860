"""Opening a page that the caller has named, whose address may be one of Google's redirect links."""

from searchport.api.context import ToolContext
from searchport.api.links import start_resolving
from searchport.errors import PageError, PageFailure
from searchport.jobs.records import Job
from searchport.pages.cache import Page
from searchport.pages.document import ReadOptions
from searchport.pages.fetch.guard import clean_url
from searchport.util import urls

# Left for fetching the page once its link is resolved.
_FETCH_SECONDS = 6.0
_LEAST_ADVISED_WAIT = 10


class StillResolving(PageError):
    """The link's target is not known yet. Its job goes on."""

    def __init__(self, job: Job, seconds: float) -> None:
        message = f"Google has not released this link yet (job_id {job.id}). Repeat this call in {seconds:.0f} s"
        super().__init__(PageFailure.TIMEOUT, message)
        self.job = job


async def open_page(
    context: ToolContext, url: str, *, provider: str, fresh: bool, options: ReadOptions
) -> tuple[Page, bool]:
    """The page, and whether it came from the cache."""
    link = urls.tidy(url) if urls.is_goto(url) else clean_url(url)
    if urls.is_goto(link):
        url = await _target(context, link)
    return await context.services.pages.read(
        context.call, url, provider=provider, fresh=fresh, named=True, options=options
    )


async def _target(context: ToolContext, link: str) -> str:
    services = context.services
    known = await services.links.known([link])
    if known or not services.resolver.available:
        return known.get(link, link)

    job = await start_resolving(context, [link])
    job = await services.jobs.wait(context.call, job.id, context.call.remaining() - _FETCH_SECONDS, hopeful=True)
    if known := await services.links.known([link]):
        return known[link]
    if job.working:
        raise StillResolving(job, max(_LEAST_ADVISED_WAIT, job.wake_at - services.clock()))
    raise PageError(PageFailure.UNREACHABLE, f"the link could not be resolved ({job.progress})")
