"""The result of a crawl, and the text that it read."""

from searchport.api.results.base import UNTRUSTED, Model
from searchport.api.results.pages import FailedPage, PageMetadata
from searchport.passages.types import QuotedSource


class SitePage(Model):
    url: str
    title: str


class CrawlResult(Model):
    pages: list[SitePage | FailedPage]
    # Whether pages were left.
    more: bool
    # The passages that answer the question, if there was one.
    sources: list[QuotedSource]


class CrawledText(Model):
    url: str
    title: str
    fetched_at: str
    metadata: PageMetadata
    content: str
    # Whether the next reply starts with more of this page's content.
    continues: bool
    notes: list[str]


class CrawledTexts(Model):
    """The next pages of a crawl, in the order in which it read them."""

    pages: list[CrawledText]
    # The addresses of pages that were read, but are no longer stored.
    missing: list[str]
    cursor: str
    # Whether there is nothing after `cursor` for now. A crawl that is still working may add to it.
    caught_up: bool
    # How many pages the crawl had tried by then, and how many it expected to. Both are 0 when nothing is new.
    tried: int
    expected: int
    trust: str = UNTRUSTED
