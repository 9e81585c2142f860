"""The function that answers each type of request. Importing this loads the whole core."""

from collections.abc import Awaitable, Callable
from typing import Any

from searchport.api import crawl, jobs, lookup, rag, scrape, search, status
from searchport.api.context import ToolContext
from searchport.api.requests.chatgpt import FetchRequest, PlainSearchRequest
from searchport.api.requests.crawl import CrawlPagesRequest, CrawlRequest
from searchport.api.requests.jobs import JobRequest, ResolveRequest
from searchport.api.requests.lookup import LookupRequest
from searchport.api.requests.research import ResearchRequest
from searchport.api.requests.scrape import ScrapeRequest
from searchport.api.requests.search import RagRequest, RefineRequest, SearchManyRequest, SearchRequest
from searchport.api.requests.status import StatusRequest

USE_CASES: dict[type, Callable[[ToolContext, Any], Awaitable[Any]]] = {
    LookupRequest: lookup.lookup,
    SearchRequest: search.search,
    SearchManyRequest: search.search_many,
    RefineRequest: search.refine,
    RagRequest: rag.search_rag_context,
    ScrapeRequest: scrape.scrape,
    ResolveRequest: jobs.resolve_links,
    JobRequest: jobs.get_job,
    ResearchRequest: jobs.deep_research,
    CrawlRequest: crawl.crawl,
    CrawlPagesRequest: crawl.crawl_pages,
    StatusRequest: status.status,
    PlainSearchRequest: search.whole_search,
    FetchRequest: scrape.fetch,
}
