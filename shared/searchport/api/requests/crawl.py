"""The requests of `crawl` and `crawl_pages`."""

import re
from dataclasses import MISSING, dataclass
from typing import Any

from searchport.api.requests.base import Request, token_budget
from searchport.api.requests.fields import flag, number, text, texts
from searchport.api.requests.jobs import wait_seconds
from searchport.api.results.crawl import CrawledTexts
from searchport.api.results.jobs import JobResult
from searchport.crawl.plan import DEFAULT_PAGES, DEFAULT_TOKENS, MAX_PAGES
from searchport.util.urls import MAX_URL_CHARS

_MOST_PATHS = 20


def _paths(help: str) -> Any:
    return texts(help, most=_MOST_PATHS, separator=r"[\n,]|\s+(?=[/*])", limit=500)


def _cursor(given: str) -> str:
    if not re.fullmatch(r"[0-9]{1,7}:[0-9]{1,8}", given):
        raise ValueError("give the cursor of the reply before")
    return given


@dataclass(frozen=True, kw_only=True)
class CrawlRequest(Request[JobResult]):
    url: str = text(
        "Where to start. The crawl stays on its host and in its folder", default=MISSING, limit=MAX_URL_CHARS
    )
    max_pages: int = number("Most pages to fetch", low=1, high=MAX_PAGES, default=DEFAULT_PAGES)
    question: str | None = text("Read the likeliest pages first, and give the passages that answer", limit=1000)
    list_only: bool = flag(
        "Only list the site's pages, from llms.txt, sitemaps and links; best first for a question",
        "Only list the site's URLs",
    )
    include_paths: tuple[str, ...] = _paths("Path prefixes or globs to stay in, in place of the folder")
    exclude_paths: tuple[str, ...] = _paths("Path prefixes or globs to leave out")
    max_tokens: int = token_budget("Most tokens for a question's passages", default=DEFAULT_TOKENS)
    wait_seconds: float | None = wait_seconds()


@dataclass(frozen=True, kw_only=True)
class CrawlPagesRequest(Request[CrawledTexts]):
    job_id: str = text("Of a crawl, which may still be working", default=MISSING)
    cursor: str = text("Where to go on from: the `cursor` of the reply before", default="0:0", parse=_cursor)
