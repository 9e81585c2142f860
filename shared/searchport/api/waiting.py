"""Waiting for a job, and telling the caller how to go on waiting."""

from searchport.api.context import ToolContext
from searchport.api.following import STILL_WORKING
from searchport.api.results.base import tidy_notes
from searchport.api.results.jobs import JobOutput, JobResult
from searchport.jobs.records import Job


async def follow(context: ToolContext, job: Job, seconds: float | None) -> Job:
    """The job that a call has just started, once it has ended or `seconds` have passed."""
    jobs = context.services.jobs
    if context.audience.follows_tasks:
        return await jobs.get(context.call, job.id)
    return await jobs.wait(context.call, job.id, seconds)


def job_result(context: ToolContext, job: Job, output: JobOutput | None, offset: int = 0) -> JobResult:
    advice = [still_working_note(context, job)] if job.working else []
    return JobResult(
        job_id=job.id,
        status=job.status,
        progress=job.progress,
        result=output,
        notes=tidy_notes(context.notes, job.notes, advice),
        offset=offset,
        created=job.created,
        updated=job.updated,
        started_as_json=job.request["as_json"],
    )


def still_working_note(context: ToolContext, job: Job) -> str:
    if context.audience.sees("get_job"):
        return f"the {job.kind} {STILL_WORKING}; get_job with its job_id waits for it"
    return f"the {job.kind} {STILL_WORKING}; repeat this call to wait for it"
