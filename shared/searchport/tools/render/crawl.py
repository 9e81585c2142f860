"""A crawl as a reply: the passages that answer its question, or else its pages. A long list comes in parts."""

import re
from collections import Counter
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
# From the last separator of a title such as "Classes — Python 3.11 documentation".
_TITLE_ENDING = re.compile(r".+( [-–—|·] .+)")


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

    site_name = _shared_ending([page.title for page in crawl.pages if isinstance(page, SitePage) and page.title])

    def write(count: int) -> str:
        part = crawl.model_copy(update={"pages": crawl.pages[:count]})
        next_offset = job.offset + count if count < len(crawl.pages) else None
        # The first line keeps the site's name.
        lines = [_line(page, site_name if number else "") for number, page in enumerate(part.pages)]
        listing = framed("\n".join(lines))
        return job_part(job, part, [listing], next_offset, as_json=request.as_json)

    return limit.fit(write, len(crawl.pages), least=1)


def render_texts(texts: CrawledTexts, request: Request[Any], audience: Audience) -> str:
    return texts.model_dump_json()


def _shared_ending(titles: list[str]) -> str:
    """The site's name with its separator, if most titles end in it. On every line it would only cost tokens."""
    endings = Counter(ending[1] for ending in map(_TITLE_ENDING.match, titles) if ending)
    for ending, count in endings.most_common(1):
        if count > max(2, len(titles) // 2):
            return ending
    return ""


def _line(page: SitePage | FailedPage, site_name: str) -> str:
    if isinstance(page, FailedPage):
        return f"{page.url} (not read: {page.error})"
    return f"{page.url} {page.title.removesuffix(site_name)}".rstrip()
