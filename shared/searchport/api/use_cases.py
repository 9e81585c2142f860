"""The function that answers each type of request. Each is imported on first use, since a command needs only one."""

from collections.abc import Awaitable, Callable
from functools import cache
from pkgutil import resolve_name
from typing import Any

from searchport.api.requests.base import Request
from searchport.api.requests.chatgpt import FetchRequest, PlainSearchRequest
from searchport.api.requests.crawl import CrawlPagesRequest, CrawlRequest
from searchport.api.requests.jobs import JobRequest, ResolveRequest
from searchport.api.requests.lookup import LookupRequest
from searchport.api.requests.research import ResearchRequest
from searchport.api.requests.scrape import ScrapeRequest
from searchport.api.requests.search import RagRequest, RefineRequest, SearchManyRequest, SearchRequest
from searchport.api.requests.status import StatusRequest

_USE_CASES: dict[type, str] = {
    LookupRequest: "lookup:lookup",
    SearchRequest: "search:search",
    SearchManyRequest: "search:search_many",
    RefineRequest: "search:refine",
    RagRequest: "rag:search_rag_context",
    ScrapeRequest: "scrape:scrape",
    ResolveRequest: "jobs:resolve_links",
    JobRequest: "jobs:get_job",
    ResearchRequest: "jobs:deep_research",
    CrawlRequest: "crawl:crawl",
    CrawlPagesRequest: "crawl:crawl_pages",
    StatusRequest: "status:status",
    PlainSearchRequest: "search:whole_search",
    FetchRequest: "scrape:fetch",
}
_imported = cache(resolve_name)


def use_case(request: Request[Any]) -> Callable[..., Awaitable[Any]]:
    """The function that takes a `ToolContext` and this request, and gives its result."""
    function: Callable[..., Awaitable[Any]] = _imported(f"searchport.api.{_USE_CASES[type(request)]}")
    return function
