"""A crawl as a reply: the passages that answer its question, or else its pages. A long list comes in parts."""

from typing import Any

from searchport.api.audience import Audience
from searchport.api.requests.base import Request
from searchport.api.results.base import tidy_notes
from searchport.api.results.crawl import CrawledTexts, CrawlResult, SitePage
from searchport.api.results.jobs import JobResult
from searchport.api.results.pages import FailedPage
from searchport.tools.render.job_part import job_part
from searchport.tools.render.passages import framed_sources
from searchport.util.untrusted import framed

# A model that wants more of a list than this asks for the next part.
_LIST_TOKENS = 5_000


def render_crawl(job: JobResult, crawl: CrawlResult, request: Request[Any], audience: Audience) -> str:
    if crawl.sources and not request.as_json:
        return job_part(job, crawl, [framed_sources(crawl.sources)], None, as_json=False)

    limit = audience.limit
    if not request.as_json:
        if audience.is_model:
            limit = limit.narrowed(token_budget=_LIST_TOKENS)
        if crawl.more and job.status == "completed":
            notes = tidy_notes(job.notes, ["pages were left; raise max_pages, or narrow url or include_paths"])
            job = job.model_copy(update={"notes": notes})

    def write(count: int) -> str:
        part = crawl.model_copy(update={"pages": crawl.pages[:count]})
        next_offset = job.offset + count if count < len(crawl.pages) else None
        listing = framed("\n".join(map(_line, part.pages)))
        return job_part(job, part, [listing], next_offset, as_json=request.as_json)

    return limit.fit(write, len(crawl.pages), least=1)


def render_texts(texts: CrawledTexts, request: Request[Any], audience: Audience) -> str:
    return texts.model_dump_json()


def _line(page: SitePage | FailedPage) -> str:
    if isinstance(page, FailedPage):
        return f"{page.url} (not read: {page.error})"
    return f"{page.url} {page.title}".rstrip()
