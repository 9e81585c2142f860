"""The result of a research job."""

from searchport.api.results.base import Model


class ReportSource(Model):
    n: int
    title: str
    url: str


class Flag(Model):
    """Something in the model's text that the citation check could not find in the sources."""

    kind: str
    text: str
    reason: str


class Report(Model):
    report: str
    sources: list[ReportSource]
    flagged: list[Flag]
