"""The public names of the Python interface, which `searchport` itself gives."""

from searchport.api.client import Searchport
from searchport.api.results.crawl import CrawledTexts, CrawlResult
from searchport.api.results.jobs import JobResult, ResolvedLinks
from searchport.api.results.lookup import LookupResult
from searchport.api.results.pages import FailedPage, PageResult, PageResults
from searchport.api.results.research import Report
from searchport.api.results.search import Chunk, FailedSearch, RagContext, SearchPage, SearchPages, SearchResult
from searchport.api.results.status import Status
from searchport.errors import (
    BadInput,
    BudgetError,
    InternalError,
    NoAnswer,
    NotFound,
    OutOfTime,
    PageError,
    PageFailure,
    SearchportError,
    StoreError,
)
from searchport.passages.types import Passage, QuotedSource

__all__ = [
    "BadInput",
    "BudgetError",
    "Chunk",
    "CrawlResult",
    "CrawledTexts",
    "FailedPage",
    "FailedSearch",
    "InternalError",
    "JobResult",
    "LookupResult",
    "NoAnswer",
    "NotFound",
    "OutOfTime",
    "PageError",
    "PageFailure",
    "PageResult",
    "PageResults",
    "Passage",
    "QuotedSource",
    "RagContext",
    "Report",
    "ResolvedLinks",
    "SearchPage",
    "SearchPages",
    "SearchResult",
    "Searchport",
    "SearchportError",
    "Status",
    "StoreError",
]
