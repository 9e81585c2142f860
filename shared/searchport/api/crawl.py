"""Crawling: starting its job, showing its result, and handing over the text that it read."""

from contextlib import aclosing
from dataclasses import asdict
from functools import partial

from searchport.api.context import ToolContext
from searchport.api.requests.crawl import CrawlPagesRequest, CrawlRequest
from searchport.api.results.crawl import CrawledText, CrawledTexts, CrawlResult
from searchport.api.results.jobs import JobResult
from searchport.api.results.pages import PageMetadata
from searchport.api.services import Services
from searchport.api.waiting import follow, job_result
from searchport.crawl.plan import KIND, CrawlPlan
from searchport.errors import BadInput
from searchport.jobs.records import Job
from searchport.jobs.step import Kind
from searchport.pages.cache import Page
from searchport.pages.fetch.guard import clean_url, has_login
from searchport.util.clock import timestamp

# The characters of page text in one reply. At four bytes each they fit in what Lambda carries.
_TEXT_CHARS = 600_000
_TEXT_CHARS_FOR_A_MODEL = 4_000
# What a page's address, title and metadata may add to its text.
_PAGE_OVERHEAD_CHARS = 3_000
# A reply is sent with what it has once less than this is left of the call.
_REPLY_SECONDS = 5.0


def build_job(services: Services) -> Kind:
    # It loads the robots.txt and Markdown parsers, which nothing else needs.
    from searchport.crawl.job import Crawl

    return Crawl(services.pages, services.ranker, services.store, services.clock)


async def crawl(context: ToolContext, request: CrawlRequest) -> JobResult:
    """Starts the job, or joins the one that this caller already has for the same request."""
    url = clean_url(request.url)
    if has_login(url):
        raise BadInput("url: a crawl cannot use a login; scrape reads single pages with one")
    plan = CrawlPlan(
        url=url,
        max_pages=request.max_pages,
        question=request.question or "",
        list_only=request.list_only,
        include_paths=request.include_paths,
        exclude_paths=request.exclude_paths,
        max_tokens=request.max_tokens,
    )
    stored = asdict(plan)
    job = await context.services.jobs.start(context.call, KIND, stored | {"as_json": request.as_json}, stored)
    job = await follow(context, job, request.wait_seconds)
    if job.result is None:
        return job_result(context, job, None)
    return job_result(context, job, await result_of(context, job, 0))


async def result_of(context: ToolContext, job: Job, offset: int) -> CrawlResult:
    """An ended job's result, with its pages from `offset` on. The passages come only with the first part."""
    result = CrawlResult.model_validate(job.result)
    if offset == 0:
        return result
    if offset > len(result.pages):
        raise BadInput(f"offset: the crawl has only {len(result.pages):,} pages")
    return CrawlResult(pages=result.pages[offset:], more=result.more, sources=[])


async def crawl_pages(context: ToolContext, request: CrawlPagesRequest) -> CrawledTexts:
    """The text that a crawl read, from the store alone: nothing is fetched again, and nothing is paid."""
    from searchport.crawl.journal import read_entries
    from searchport.crawl.texts import PageTexts

    services = context.services
    job = await services.jobs.get(context.call, request.job_id)
    if job.kind != KIND:
        raise BadInput("job_id: that job is not a crawl")
    texts = PageTexts(services.pages.cache, services.clock)
    # The cursor is the number of an entry in the crawl's journal, and an offset in that page's text.
    number, start = map(int, request.cursor.split(":"))
    room = _TEXT_CHARS_FOR_A_MODEL if context.audience.is_model else _TEXT_CHARS

    pages: list[CrawledText] = []
    missing: list[str] = []
    tried = expected = 0
    caught_up = True
    async with aclosing(read_entries(partial(services.jobs.saved, job), number)) as entries:
        async for entry in entries:
            if room <= 0 or context.call.remaining() < _REPLY_SECONDS:
                caught_up = False
                break
            tried = entry.pages_tried
            expected = entry.expected_pages
            page = await texts.load(entry.text) if entry.text else None
            if page:
                pages.append(_part(page, start, room))
                if pages[-1].continues:
                    start += room
                    caught_up = False
                    break
                room -= len(pages[-1].content) + _PAGE_OVERHEAD_CHARS
            elif entry.text:
                missing.append(entry.url)
                room -= len(entry.url)
            number += 1
            start = 0

    cursor = f"{number}:{start}"
    return CrawledTexts(
        pages=pages, missing=missing, cursor=cursor, caught_up=caught_up, tried=tried, expected=expected
    )


def _part(page: Page, start: int, size: int) -> CrawledText:
    document = page.document
    return CrawledText(
        url=page.url,
        title=document.title,
        fetched_at=timestamp(page.fetched_at),
        metadata=PageMetadata(**asdict(document.metadata)),
        content=document.markdown[start : start + size],
        continues=start + size < len(document.markdown),
        notes=list(document.notes),
    )
