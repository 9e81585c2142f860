"""The kinds of job, and the tools that start, follow and cancel them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from searchport.api import crawl, links, research
from searchport.api.context import ToolContext
from searchport.api.requests.jobs import JobRequest, ResolveRequest
from searchport.api.requests.research import ResearchRequest
from searchport.api.results.jobs import JobOutput, JobResult
from searchport.api.services import Services
from searchport.api.waiting import follow, job_result
from searchport.errors import BadInput
from searchport.jobs.records import Job
from searchport.jobs.step import Kind


@dataclass(frozen=True)
class JobKind:
    # Builds the job's steps. It runs when one is first needed, so it is the place for heavy imports.
    build: Callable[[Services], Kind]
    # Gives an ended job's result, from an offset on.
    output: Callable[[ToolContext, Job, int], Awaitable[JobOutput]]


# The names are stored with the jobs.
JOB_KINDS = {
    "resolve": JobKind(links.build_job, links.resolved_links),
    "crawl": JobKind(crawl.build_job, crawl.result_of),
    "research": JobKind(research.build_job, research.report_of),
}


async def resolve_links(context: ToolContext, request: ResolveRequest) -> JobResult:
    search = None
    wanted = list(request.links)
    if request.search_id:
        search = await context.services.searches.stored(request.search_id)
        wanted = search.goto_links
        if request.links:
            context.notes.append("links was ignored in favour of search_id")
    elif not wanted:
        raise BadInput("search_id or links is required")
    job = await links.start_resolving(
        context, wanted, search, max_wait=request.max_wait_seconds, as_json=request.as_json
    )
    return await _result(context, await follow(context, job, request.wait_seconds))


async def deep_research(context: ToolContext, request: ResearchRequest) -> JobResult:
    job = await research.start(context, request)
    return await _result(context, await follow(context, job, request.wait_seconds))


async def get_job(context: ToolContext, request: JobRequest) -> JobResult:
    jobs = context.services.jobs
    if request.cancel:
        job = await jobs.cancel(context.call, request.job_id)
    else:
        job = await jobs.wait(context.call, request.job_id, request.wait_seconds)
    return await _result(context, job, request.offset)


async def _result(context: ToolContext, job: Job, offset: int = 0) -> JobResult:
    if job.result is None:
        return job_result(context, job, None)
    output = await JOB_KINDS[job.kind].output(context, job, offset)
    return job_result(context, job, output, offset)
