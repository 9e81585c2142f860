"""The request of `lookup`."""

from dataclasses import MISSING, dataclass

from searchport.api.requests.base import token_budget
from searchport.api.requests.fields import number, text, texts
from searchport.api.requests.filters import QUERY_CHARS, Filters
from searchport.api.requests.scrape import page_urls
from searchport.api.results.lookup import LookupResult
from searchport.errors import BadInput

# The types of search that take words and give pages of text.
_TYPES = ("web", "news", "scholar", "patents", "aggregated")


@dataclass(frozen=True, kw_only=True)
class LookupRequest(Filters[LookupResult]):
    question: str = text("What you want to know", default=MISSING, limit=QUERY_CHARS, literal=True)
    queries: tuple[str, ...] = texts(
        "Up to 5 searches to run in place of the question", "Default: the question", most=5, literal=True
    )
    urls: tuple[str, ...] = page_urls(
        "Up to 10 pages to read as well. With no `queries`, nothing is searched", "Pages to read", most=10
    )
    max_tokens: int = token_budget("Most tokens in the reply, as text", "Default 1000", default=1000)
    read: int = number(
        "How many results to read. With 0, only what the providers sent is ranked", low=0, high=10, default=5
    )

    def __post_init__(self) -> None:
        if self.type not in _TYPES:
            raise BadInput(f"type: {self.type} results have no text to quote; use search, or {', '.join(_TYPES)}")

    @property
    def searches(self) -> tuple[str, ...]:
        if self.queries or self.urls:
            return self.queries
        return (self.question,)
