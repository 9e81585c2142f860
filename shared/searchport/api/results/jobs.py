"""A job, as the tool that starts it and `get_job` give it."""

from searchport.api.results.base import Model, internal
from searchport.api.results.crawl import CrawlResult
from searchport.api.results.research import Report
from searchport.api.results.search import SearchPage


class ResolvedLink(Model):
    link: str
    # None when it could not be resolved.
    url: str | None


class ResolvedLinks(Model):
    links: list[ResolvedLink]


JobOutput = Report | CrawlResult | SearchPage | ResolvedLinks


class JobResult(Model):
    job_id: str
    # working, completed, partial, failed or cancelled.
    status: str
    progress: str
    # None while the job works, and when it ended with nothing.
    result: JobOutput | None
    # Where to go on from, when a reply could not hold the whole result.
    next_offset: int | None = None
    notes: list[str]

    # Where `result` starts in the whole: characters of a report, or entries of a list.
    offset: int = internal(0)
    created: float = internal(0.0)
    updated: float = internal(0.0)
    # Whether the call that started it asked for JSON. An MCP task's result comes in that form.
    started_as_json: bool = internal(False)

    @property
    def working(self) -> bool:
        return self.status == "working"
