"""A research report as a reply. A long one comes in parts: first its text, and then its passages."""

from collections.abc import Sequence
from typing import Any

from searchport.api.audience import Audience
from searchport.api.limits import part_end
from searchport.api.requests.base import Request
from searchport.api.requests.jobs import JobRequest
from searchport.api.results.base import Model, tidy_notes
from searchport.api.results.jobs import JobResult
from searchport.api.results.research import Report
from searchport.citations.escaping import code_span, inert
from searchport.tools.render.job_part import job_part
from searchport.util.text import clip, count_within
from searchport.util.untrusted import framed

# For a model, each of the two lists that come with every part of a report is held to this.
_LIST_TOKENS = 6000
_FLAG_CHARS = 200


def render_report(job: JobResult, report: Report, request: Request[Any], audience: Audience) -> str:
    asks_for_evidence = isinstance(request, JobRequest) and request.evidence
    if not (request.as_json or asks_for_evidence or report.past_text):
        report = report.with_passages(0, 0)
    if audience.is_model:
        job, report = _with_short_lists(job, report)
    if not request.as_json:
        # A note can quote a query that a model planned, or what a page said of itself.
        job = job.model_copy(update={"notes": [inert(note) for note in job.notes]})
    text = report.report
    whole = len(text) + report.passage_count

    def write(size: int) -> str:
        """The part that holds `size` characters and passages."""
        end = size if size >= len(text) else part_end(text, 0, size)
        part = report.model_copy(update={"report": text[:end]}).with_passages(0, end - len(text))
        next_offset = job.offset + end if end < whole else None
        lines = [] if request.as_json else _lines(part)
        return job_part(job, part, lines, next_offset, as_json=request.as_json)

    return audience.limit.fit(write, whole, least=1)


def _lines(part: Report) -> list[str]:
    # Imported here, so that a cold start does not load the use case.
    from searchport.api.research import evidence_text

    lines = []
    if part.report:
        lines.append(part.report)
        # A flag holds the very markup that was taken out of the report.
        lines += [f"Flagged {flag.kind}: {code_span(flag.text)} ({flag.reason})" for flag in part.flagged]
    if part.passage_count:
        lines.append(framed(f"\n{evidence_text(part)}\n"))
    return lines


def _with_short_lists(job: JobResult, report: Report) -> tuple[JobResult, Report]:
    flags = [flag.model_copy(update={"text": clip(flag.text, _FLAG_CHARS)}) for flag in report.flagged]
    # Passages come in parts of their own, so they do not count here.
    source_count = _fitting(report.with_passages(0, 0).sources)
    lists: dict[str, Sequence[Model]] = {"flagged": flags[: _fitting(flags)], "sources": report.sources[:source_count]}
    notes = [
        f"{name} lists {len(kept)} of {len(getattr(report, name))}; the report itself has them all"
        for name, kept in lists.items()
        if len(kept) < len(getattr(report, name))
    ]
    return job.model_copy(update={"notes": tidy_notes(notes, job.notes)}), report.model_copy(update=lists)


def _fitting(entries: Sequence[Model]) -> int:
    return count_within((entry.model_dump_json() for entry in entries), _LIST_TOKENS)
