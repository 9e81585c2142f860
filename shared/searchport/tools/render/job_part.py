"""What every job's reply has round its result."""

from searchport.api.layout.common import note_lines
from searchport.api.results.base import tidy_notes
from searchport.api.results.jobs import JobOutput, JobResult
from searchport.util.text import clip

_PROGRESS_CHARS = 600


def job_part(
    job: JobResult, part: JobOutput | None, lines: list[str], next_offset: int | None, *, as_json: bool
) -> str:
    """The reply for one part of a job's result. `lines` are that part as text."""
    notes = job.notes
    if next_offset is not None:
        notes = tidy_notes(notes, [f"get_job job_id={job.job_id} offset={next_offset} gives the rest"])
    if as_json:
        return job.model_copy(update={"result": part, "next_offset": next_offset, "notes": notes}).model_dump_json()
    footer = f"{job.status}: {clip(job.progress, _PROGRESS_CHARS)}, job_id {job.job_id}"
    return "\n".join([*lines, *note_lines(notes), footer])
