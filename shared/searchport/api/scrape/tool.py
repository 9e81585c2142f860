"""The steps of `scrape`: open the pages, then give their content, or what was asked about them."""

from dataclasses import replace
from functools import partial

from searchport.api.context import ToolContext
from searchport.api.requests.chatgpt import FetchRequest
from searchport.api.requests.scrape import ScrapeRequest, pdf_page_of
from searchport.api.results.base import tidy_notes
from searchport.api.results.pages import FailedPage, PageResult, PageResults, PendingPage
from searchport.api.scrape.content import check_place, with_content
from searchport.api.scrape.headings import with_outlines
from searchport.api.scrape.opened import OpenedPage
from searchport.api.scrape.opening import StillResolving, open_page
from searchport.api.scrape.room import check_budget
from searchport.errors import SearchportError
from searchport.pages.document import ReadOptions
from searchport.util.aio import compute, gather
from searchport.util.text import clip

_ECHOED_URL_CHARS = 500


async def scrape(context: ToolContext, request: ScrapeRequest) -> PageResult | PageResults | PendingPage:
    if request.offset and request.wants_only_passages:
        context.notes.append("offset is not used with questions or find")
    url = request.addresses[0]
    try:
        result = await (_several(context, request) if request.wants_list else _one(context, request, url))
    except StillResolving as error:
        # Not a failure: the job goes on, and the next try is instant.
        return PendingPage(url=url, job_id=error.job.id, status=error.job.status, notes=[str(error)])
    check_budget(result, request)
    return result


async def fetch(context: ToolContext, request: FetchRequest) -> PageResult:
    """ChatGPT's `fetch`, which has no way to say that a page is pending."""
    as_scrape = request.as_scrape()
    # The reply repeats the id, and gives the next part's.
    context.other_text += [request.id, request.id]
    return await _one(context, as_scrape, as_scrape.url[0])


async def _one(context: ToolContext, request: ScrapeRequest, url: str) -> PageResult:
    (result,) = await _results(context, request, [await _open(context, request, url)])
    return result.model_copy(update={"notes": tidy_notes(context.notes, result.notes), "cost_usd": context.cost_usd})


async def _several(context: ToolContext, request: ScrapeRequest) -> PageResults:
    """One page's failure costs only that page."""

    async def attempt(url: str) -> OpenedPage | FailedPage:
        try:
            return await _open(context, request, url)
        except SearchportError as error:
            return FailedPage(url=clip(url, _ECHOED_URL_CHARS), error=str(error))

    attempts = await gather(map(attempt, request.addresses))
    opened = [each for each in attempts if isinstance(each, OpenedPage)]
    context.other_text += [each.model_dump_json() for each in attempts if isinstance(each, FailedPage)]
    results = iter(await _results(context, request, opened) if opened else ())
    pages = [next(results) if isinstance(each, OpenedPage) else each for each in attempts]
    return PageResults(pages=pages, notes=tidy_notes(context.notes))


async def _open(context: ToolContext, request: ScrapeRequest, url: str) -> OpenedPage:
    # A share of the call, so that each page's cost is its own.
    own = replace(context, call=context.call.part())
    read = partial(open_page, own, url, provider=request.provider, fresh=request.force_refresh)
    page, cached = await read(options=request.read_options)

    # Only the first pages of a long PDF are read unasked, and `#page=N` may lie beyond them.
    document = page.document
    wanted = pdf_page_of(url)
    if wanted and not request.pdf_pages and max(document.page_starts, default=0) < wanted <= document.page_count:
        page, cached = await read(options=ReadOptions(pdf_pages=(wanted, document.page_count)))

    opened = OpenedPage(url, page, cached, own.call.spent, request, context.audience.limit)
    await check_place(context, request, opened)
    return opened


async def _results(context: ToolContext, request: ScrapeRequest, pages: list[OpenedPage]) -> list[PageResult]:
    results = [page.bare_result for page in pages]
    if request.outline:
        chars = sum(page.chars for page in pages)
        results = await compute(partial(with_outlines, context, request, pages, results), chars=chars)
    if request.questions or request.find:
        # It loads all that splits and searches text, which a plain read should not wait for.
        from searchport.api.scrape.passages import with_passages

        results = await with_passages(context, request, pages, results)
    if request.wants_content:
        results = await with_content(context, request, pages, results)
    return results
