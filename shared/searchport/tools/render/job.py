"""How a job reads, in `get_job`, in the tool that started it and as an MCP task."""

from collections.abc import Callable
from typing import Any

from searchport.api.audience import Audience
from searchport.api.layout.search import search_text
from searchport.api.requests.base import Request
from searchport.api.results.crawl import CrawlResult
from searchport.api.results.jobs import JobResult, ResolvedLinks
from searchport.api.results.research import Report
from searchport.api.results.search import SearchPage
from searchport.api.shortening import shortened, whole_count
from searchport.tools.render.crawl import render_crawl
from searchport.tools.render.job_part import job_part
from searchport.tools.render.research import render_report


def render_job(job: JobResult, request: Request[Any], audience: Audience) -> str:
    if job.result is None:
        return job_part(job, None, [], None, as_json=request.as_json)
    return _RENDERERS[type(job.result)](job, job.result, request, audience)


def _render_search(job: JobResult, page: SearchPage, request: Request[Any], audience: Audience) -> str:
    def write(count: int) -> str:
        shown = shortened(page, count, audience)
        next_offset = job.offset + count if count < len(page.results) else None
        return job_part(job, shown, [search_text(shown)], next_offset, as_json=request.as_json)

    return audience.limit.fit(write, whole_count(page), least=1)


def _render_links(job: JobResult, resolved: ResolvedLinks, request: Request[Any], audience: Audience) -> str:
    def write(count: int) -> str:
        shown = resolved.links[:count]
        # Only the targets: the caller has the links, and each is as long as a paragraph.
        lines = [f"{number}. {each.url or 'not resolved'}" for number, each in enumerate(shown, job.offset + 1)]
        next_offset = job.offset + count if count < len(resolved.links) else None
        return job_part(job, ResolvedLinks(links=shown), lines, next_offset, as_json=request.as_json)

    return audience.limit.fit(write, len(resolved.links), least=1)


# For each type of result, what writes as much of it as fits.
_RENDERERS: dict[type, Callable[[JobResult, Any, Request[Any], Audience], str]] = {
    SearchPage: _render_search,
    ResolvedLinks: _render_links,
    CrawlResult: render_crawl,
    Report: render_report,
}
