"""The requests of ChatGPT's `search` and `fetch`, whose arguments ChatGPT fixes."""

import re
from dataclasses import MISSING, dataclass

from searchport.api.requests.base import Request
from searchport.api.requests.fields import text
from searchport.api.requests.filters import query_text, result_count
from searchport.api.requests.scrape import ScrapeRequest
from searchport.api.requests.search import SearchRequest
from searchport.api.results.pages import PageResult
from searchport.util.urls import MAX_URL_CHARS

# `fetch` has no other argument, so the id of a later part says where that part begins.
_OFFSET = re.compile(r"#offset=(\d{1,8})$")


def _id(given: str) -> str:
    if len(_OFFSET.sub("", given)) > MAX_URL_CHARS:
        raise ValueError(f"longer than {MAX_URL_CHARS:,} characters")
    return given


@dataclass(frozen=True, kw_only=True)
class PlainSearchRequest(SearchRequest):
    query: str = query_text("What to search for")
    num_results: int | None = result_count("How many results", 10)


@dataclass(frozen=True, kw_only=True)
class FetchRequest(Request[PageResult]):
    id: str = text("The id of a search result, or any URL", default=MISSING, parse=_id, limit=1_000_000)

    def as_scrape(self) -> ScrapeRequest:
        later = _OFFSET.search(self.id)
        return ScrapeRequest(url=(_OFFSET.sub("", self.id),), offset=int(later[1]) if later else 0)

    def id_at(self, offset: int) -> str:
        return f"{_OFFSET.sub('', self.id)}#offset={offset}"
