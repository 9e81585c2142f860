"""The Python interface: one method a tool, with the tool's name and arguments."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, overload

from searchport.api.following import notes_of_both, until_ended
from searchport.api.requests.base import Request, ResultT_co, read_request
from searchport.api.requests.crawl import CrawlPagesRequest, CrawlRequest
from searchport.api.requests.jobs import JobRequest, ResolveRequest
from searchport.api.requests.lookup import LookupRequest
from searchport.api.requests.research import ResearchRequest
from searchport.api.requests.scrape import ScrapeRequest
from searchport.api.requests.search import RagRequest, RefineRequest, SearchManyRequest, SearchRequest
from searchport.api.requests.status import StatusRequest
from searchport.api.results.crawl import CrawledTexts
from searchport.api.results.jobs import JobResult
from searchport.api.results.lookup import LookupResult
from searchport.api.results.pages import PageResult, PageResults, PendingPage
from searchport.api.results.search import RagContext, SearchPage, SearchPages
from searchport.api.results.status import Status


class ToolMethods(ABC):
    """Each method takes every argument of its tool by keyword, as docs/tools.md lists them.

    Results are whole unless `max_tokens` or `max_chars` is given. A failure is a subclass of `SearchportError`.
    """

    @abstractmethod
    async def run(self, name: str, request: Request[ResultT_co], notes: Sequence[str] = ()) -> ResultT_co: ...

    async def lookup(self, question: str = "", **arguments: Any) -> LookupResult:
        """The passages of the top pages that answer a question, within `max_tokens`."""
        return await self._call("lookup", LookupRequest, arguments, question=question)

    async def search(self, query: str = "", **arguments: Any) -> SearchPage:
        """One page of results, from the web or of another `type`."""
        return await self._call("search", SearchRequest, arguments, query=query)

    async def search_many(self, queries: Sequence[str], **arguments: Any) -> SearchPages:
        """Up to ten searches at once, with no URL repeated."""
        return await self._call("search_many", SearchManyRequest, arguments, queries=queries)

    async def refine(self, search_id: str, **arguments: Any) -> SearchPage:
        """The stored results of an earlier search, filtered or paged, at no cost."""
        return await self._call("refine", RefineRequest, arguments, search_id=search_id)

    async def search_rag_context(self, query: str, **arguments: Any) -> RagContext:
        """A search, and with `read` its top pages, as chunks for a vector store."""
        return await self._call("search_rag_context", RagRequest, arguments, query=query)

    @overload
    async def scrape(self, url: str, **arguments: Any) -> PageResult: ...

    @overload
    async def scrape(self, url: list[str] | None = None, **arguments: Any) -> PageResults: ...

    async def scrape(self, url: str | list[str] | None = None, **arguments: Any) -> PageResult | PageResults:
        """A page or file as Markdown, or the parts of it that are asked for. A list, or `urls`, gives several."""
        if isinstance(url, list | tuple) and "urls" not in arguments:
            arguments["urls"] = url
            url = None
        while True:
            result = await self._call("scrape", ScrapeRequest, arguments, url=url)
            if not isinstance(result, PendingPage):
                return result
            # Once the link's job has ended, the next try gives the page or the reason why not.
            await self._until_ended(result.job_id)

    async def resolve_links(self, search_id: str = "", **arguments: Any) -> JobResult:
        """The targets of Google's redirect links. It waits for the job's end, unless `wait_seconds` is given."""
        return await self._job("resolve_links", ResolveRequest, arguments, search_id=search_id)

    async def crawl(self, url: str, **arguments: Any) -> JobResult:
        """A site's pages, or its answer to a `question`. It waits for the job's end, unless `wait_seconds` is given."""
        return await self._job("crawl", CrawlRequest, arguments, url=url)

    async def crawl_pages(self, job_id: str, **arguments: Any) -> CrawledTexts:
        """The next batch of the text that a crawl has read. It never fetches or pays."""
        return await self._call("crawl_pages", CrawlPagesRequest, arguments, job_id=job_id)

    async def deep_research(self, query: str, **arguments: Any) -> JobResult:
        """A report with checked citations. It waits for the job's end, unless `wait_seconds` is given."""
        return await self._job("deep_research", ResearchRequest, arguments, query=query)

    async def get_job(self, job_id: str, **arguments: Any) -> JobResult:
        """A job once it has ended, or as it stands after `wait_seconds`. `cancel=True` stops it."""
        return await self._call("get_job", JobRequest, arguments, job_id=job_id)

    async def status(self) -> Status:
        """The providers' health, and what is left of today's budget."""
        return await self._call("status", StatusRequest, {})

    async def _call(
        self, name: str, request_type: type[Request[ResultT_co]], arguments: Mapping[str, Any], **main: Any
    ) -> ResultT_co:
        request, notes = read_request(request_type, {**main, **arguments})
        return await self.run(name, request, notes)

    async def _job(
        self, name: str, request_type: type[Request[JobResult]], arguments: Mapping[str, Any], **main: Any
    ) -> JobResult:
        if arguments.get("wait_seconds") is not None:
            return await self._call(name, request_type, arguments, **main)
        # The id is needed at once, so that the job can be stopped if the caller gives up.
        started = await self._call(name, request_type, {**arguments, "wait_seconds": 0}, **main)
        if not started.working:
            return started
        ended = await self._until_ended(started.job_id)
        return ended.model_copy(update={"notes": notes_of_both(started.notes, ended.notes)})

    async def _until_ended(self, job_id: str) -> JobResult:
        return await until_ended(partial(self.get_job, job_id), lambda job: job.working)
