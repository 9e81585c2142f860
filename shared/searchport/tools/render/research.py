"""A research report as a reply. A long one comes in parts, each with the sources and the flags."""

from collections.abc import Sequence
from typing import Any, TypeVar

from searchport.api.audience import Audience
from searchport.api.limits import part_end
from searchport.api.requests.base import Request
from searchport.api.results.base import Model, tidy_notes
from searchport.api.results.jobs import JobResult
from searchport.api.results.research import Report
from searchport.tools.render.job_part import job_part
from searchport.util.text import clip, count_within

# For a model, each of the two lists that come with every part of a report is held to this.
_LIST_TOKENS = 6000
_FLAG_CHARS = 200

EntryT = TypeVar("EntryT", bound=Model)


def render_report(job: JobResult, report: Report, request: Request[Any], audience: Audience) -> str:
    if audience.is_model:
        job, report = _with_short_lists(job, report)
    flags = [f"Flagged {flag.kind}: {flag.text} ({flag.reason})" for flag in report.flagged]

    def write(size: int) -> str:
        end = part_end(report.report, 0, size)
        part = report.model_copy(update={"report": report.report[:end]})
        next_offset = job.offset + end if end < len(report.report) else None
        return job_part(job, part, [part.report, *flags], next_offset, as_json=request.as_json)

    return audience.limit.fit(write, len(report.report), least=1)


def _with_short_lists(job: JobResult, report: Report) -> tuple[JobResult, Report]:
    flagged = _leading([flag.model_copy(update={"text": clip(flag.text, _FLAG_CHARS)}) for flag in report.flagged])
    lists = {"flagged": flagged, "sources": _leading(report.sources)}
    notes = [
        f"{name} lists {len(kept)} of {len(getattr(report, name))}; the report itself has them all"
        for name, kept in lists.items()
        if len(kept) < len(getattr(report, name))
    ]
    return job.model_copy(update={"notes": tidy_notes(notes, job.notes)}), report.model_copy(update=lists)


def _leading(entries: Sequence[EntryT]) -> Sequence[EntryT]:
    return entries[: count_within((entry.model_dump_json() for entry in entries), _LIST_TOKENS)]
