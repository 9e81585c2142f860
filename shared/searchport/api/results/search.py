"""The results of the searching tools."""

from typing import Any

from pydantic import ConfigDict

from searchport.api.results.base import UNTRUSTED, Model, internal, optional, unless_none
from searchport.passages.types import Passage

# What may stand beside the results.
STANDARD_BLOCKS = ("answer_box", "knowledge_graph", "people_also_ask", "related_searches")
BLOCKS = (*STANDARD_BLOCKS, "top_stories", "images")


class SearchResult(Model):
    """One result. Its type's own details, such as `price` or `rating`, are further fields."""

    model_config = ConfigDict(extra="allow")

    title: str
    url: str
    snippet: str
    date: str = optional("")
    # The link hides its target. `host` is then where it leads, if that is known.
    redirect: bool = optional(False)
    host: str = optional("")
    providers: list[str]
    # What `read` adds.
    fetched_at: str = optional("")
    trust: str = optional("")
    passages: list[Passage] | None = unless_none()
    read_error: str = optional("")

    # The details that the text form shows, which are fewer than JSON has below full verbosity.
    text_details: dict[str, Any] = internal({})
    # The `offset` at which `refine` gives this result.
    refine_offset: int = internal(0)


class SearchPage(Model):
    """One page of one search."""

    query: str
    type: str
    providers: list[str]
    cached: bool
    cost_usd: float
    search_id: str
    # The job that is still resolving this search's links.
    job_id: str = optional("")
    # The filters that the provider applied.
    filters: dict[str, str] = optional({})
    # For `refine`: how many stored results match.
    total: int | None = unless_none()
    answer_box: dict[str, Any] = optional({})
    knowledge_graph: dict[str, Any] = optional({})
    people_also_ask: list[Any] = optional([])
    related_searches: list[Any] = optional([])
    top_stories: list[Any] = optional([])
    images: list[Any] = optional([])
    results: list[SearchResult]
    notes: list[str]

    verbosity: str = internal("standard")
    # How many results come before the first of this page.
    offset: int = internal(0)
    # How many results did not fit.
    left_out: int = internal(0)
    # How many results an earlier query of the same call has shown.
    repeats: int = internal(0)


class FailedSearch(Model):
    query: str
    error: str


class SearchPages(Model):
    """One page for each of several searches."""

    searches: list[SearchPage | FailedSearch]
    notes: list[str]


class Chunk(Model):
    chunk_index: int
    source_index: int
    title: str
    url: str
    domain: str
    date: str | None
    text: str
    word_count: int
    char_count: int

    # When the chunks take several replies, the most relevant come in the first. `offset` counts in this order.
    reply_order: int = internal(0)


class RagContext(Model):
    """A search as chunks for a vector store. The totals are those of the chunks that are here."""

    query: str
    trust: str = UNTRUSTED
    total_sources: int
    total_chunks: int
    total_words: int
    chunks: list[Chunk]
    next_offset: int | None
    search_id: str
    job_id: str = optional("")
    filters: dict[str, str] = optional({})
    cost_usd: float
    notes: list[str]

    @classmethod
    def of(cls, chunks: list[Chunk], fields: dict[str, Any]) -> "RagContext":
        """These chunks with their totals, and the other fields as given."""
        totals = {
            "total_sources": len({chunk.source_index for chunk in chunks}),
            "total_chunks": len(chunks),
            "total_words": sum(chunk.word_count for chunk in chunks),
        }
        return cls.model_validate(fields | totals | {"chunks": chunks})
