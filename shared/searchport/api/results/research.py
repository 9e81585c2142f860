"""The result of a research job."""

from collections.abc import Sequence

from pydantic import Field

from searchport.api.results.base import Model, internal, unless_none
from searchport.passages.types import Passage


class ReportSource(Model):
    n: int
    title: str
    url: str
    # "" when it is not known. JSON leaves this and `passages` out for a job of the first release, which kept neither.
    date: str | None = unless_none()
    # What the report's writer saw of it, in page order.
    passages: Sequence[Passage] = Field((), exclude_if=lambda passages: passages == ())


class Flag(Model):
    """Something in the model's text that the citation check could not find in the sources."""

    kind: str
    text: str
    reason: str


class Report(Model):
    """An offset into it counts the characters of `report`, and after those the passages of `sources`."""

    report: str
    sources: list[ReportSource]
    flagged: list[Flag]

    # Whether it starts past the end of the text, so that only passages are left.
    past_text: bool = internal(False)

    @property
    def passage_count(self) -> int:
        return sum(len(source.passages) for source in self.sources)

    def with_passages(self, start: int, stop: int) -> "Report":
        """With only these of its passages, counted through all the sources in order."""
        sources = []
        before = 0
        for source in self.sources:
            kept = source.passages[max(0, start - before) : max(0, stop - before)]
            sources.append(source.model_copy(update={"passages": kept}))
            before += len(source.passages)
        return self.model_copy(update={"sources": sources})
