"""Research: starting its job, and showing its report. The research package loads only when it is needed."""

from dataclasses import asdict

from searchport.access.prices import dollars
from searchport.api.context import ToolContext
from searchport.api.requests.research import ResearchRequest
from searchport.api.requests.scrape import fragment_of
from searchport.api.results.research import Report
from searchport.api.services import Services
from searchport.errors import BadInput
from searchport.jobs.records import Job
from searchport.jobs.service import UnknownJob
from searchport.jobs.step import Kind
from searchport.pages.fetch.guard import allowed_hosts, clean_url
from searchport.passages.types import QuotedSource
from searchport.util.text import clip

_KIND = "research"


def build_job(services: Services) -> Kind:
    from searchport.research.steps import Research

    return Research(
        services.registry, services.router, services.searches, services.resolver, services.pages, services.ranker
    )


async def start(context: ToolContext, request: ResearchRequest) -> Job:
    """Starts the job, or joins the one that this caller already has for the same request."""
    from searchport.research import follow_up
    from searchport.research.request import Request

    asked = Request(
        query=request.query,
        depth=request.depth,
        country=request.country,
        search_lang=str(request.search_lang) if request.search_lang else None,
        freshness=str(request.freshness) if request.freshness else None,
        include_domains=request.included,
        exclude_domains=request.excluded,
        queries=request.queries,
        urls=tuple(map(_cleaned, request.urls)),
        instructions=request.instructions or "",
        private_hosts=tuple(sorted(allowed_hosts(context.services.settings.search_private_hosts))),
    )
    if request.follow_up:
        asked = follow_up.continuing(asked, await _earlier_job(context, request.follow_up))
    stored = asdict(asked)
    return await context.services.jobs.start(context.call, _KIND, stored | {"as_json": request.as_json}, stored)


async def report_of(context: ToolContext, job: Job, offset: int) -> Report:
    """An ended job's report, from `offset` on."""
    report = Report.model_validate(job.result)
    # Added now, since a cancelled step's last requests are counted after its report was made.
    text = f"{report.report}\n\nCost: {dollars(job.spent)}"
    count = report.passage_count
    if offset > len(text) + count:
        raise BadInput(f"offset: the report has only {len(text):,} characters, and {count:,} passages after them")
    report = report.model_copy(update={"report": text[offset:], "past_text": offset >= len(text)})
    return report.with_passages(offset - len(text), count)


def report_file(report: Report) -> str:
    """The report and then its sources' passages, as one Markdown document."""
    return f"{report.report}\n\n{evidence_text(report)}".rstrip() + "\n"


def evidence_text(report: Report) -> str:
    """The sources' passages as Markdown, in which only the links to their places are live. "" if there are none."""
    from searchport.research.report import evidence_section

    sources = [
        QuotedSource(each.n, each.title, each.url, each.date or "", list(each.passages)) for each in report.sources
    ]
    return evidence_section(sources)


def _cleaned(url: str) -> str:
    """A mistyped address is refused now, before anything has been paid for."""
    try:
        cleaned = clean_url(url)
    except BadInput as error:
        raise BadInput(f"urls: {clip(url, 60)!r} cannot be read: {error}") from None
    # In a single-page app the fragment is the page.
    fragment = fragment_of(url)
    if fragment.startswith(("/", "!")):
        return f"{cleaned}#{fragment}"
    return cleaned


async def _earlier_job(context: ToolContext, job_id: str) -> Job:
    try:
        job = await context.services.jobs.get(context.call, job_id)
    except UnknownJob:
        raise UnknownJob("follow_up") from None
    if job.kind != _KIND:
        raise BadInput(f"follow_up: that is a {job.kind} job; give the job_id of a deep_research job")
    if job.working:
        raise BadInput("follow_up: that job is still working; wait for it with get_job first")
    if job.result is None:
        raise BadInput("follow_up: that job gathered nothing to build on; ask again without follow_up")
    return job
