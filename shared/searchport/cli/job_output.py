"""How a command shows a job that has ended."""

from searchport.cli.callers import JobJson
from searchport.cli.output import print_reply
from searchport.cli.tool_command import Invocation
from searchport.errors import SearchportError
from searchport.tools.render.common import dumps


def require_result(run: Invocation, job: JobJson) -> None:
    """Raises the job's cause if it ended with nothing. A program that asked for JSON still gets the job."""
    if job["result"] is not None:
        return
    if run.as_json:
        print_reply(dumps(job), as_json=True)
    raise SearchportError("\n".join([f"the job {job['status']}: {job['progress']}", *job["notes"]]))


async def print_result(run: Invocation, job: JobJson) -> None:
    if run.as_json:
        print_reply(dumps(job), as_json=True)
    else:
        print_reply(await run.tools.text("get_job", {"job_id": job["job_id"]}))
