"""The result of `lookup`."""

from searchport.api.results.base import UNTRUSTED, Model
from searchport.passages.types import QuotedSource


class LookupResult(Model):
    """The passages that answer a question, by source and in page order."""

    question: str
    trust: str = UNTRUSTED
    sources: list[QuotedSource]
    # The first search that was run, for `refine`. None when nothing was searched.
    search_id: str | None
    cost_usd: float
    notes: list[str]
