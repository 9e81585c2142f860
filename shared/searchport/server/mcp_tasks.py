"""The MCP tasks extension, which the SDK lacks. A task is a job, under the same id."""

from dataclasses import replace
from functools import partial
from typing import Any

from mcp import Method, types
from mcp.server import Server, ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ConfigDict

from searchport.jobs.records import CANCELLED, KEEP_SECONDS, Job
from searchport.runtime import Runtime
from searchport.server.visitors import result_of, visitor
from searchport.tools.invoke import invoke
from searchport.tools.job_replies import job_reply
from searchport.tools.jobs import GET_JOB, JobArguments
from searchport.tools.tool import Output, ToolContext
from searchport.util.clock import timestamp

EXTENSION = "io.modelcontextprotocol/tasks"
_POLL_MS = 2000


class _Params(types.RequestParams):
    model_config = ConfigDict(defer_build=True)
    task_id: str


class _Result(types.Result):
    model_config = ConfigDict(extra="allow", defer_build=True)


def declared(context: ServerRequestContext[Any]) -> bool:
    capabilities = context.session.client_capabilities
    modern = context.protocol_version in MODERN_PROTOCOL_VERSIONS
    return modern and capabilities is not None and EXTENSION in (capabilities.extensions or {})


def created(job: Job) -> dict[str, Any]:
    # Even a job that has ended is announced as working, since only `tasks/get` can carry its result.
    return _task(job) | {"resultType": "task", "status": "working"}


def install(server: Server[Any], runtime: Runtime) -> None:
    server.extensions[EXTENSION] = {}
    for name in ("get", "update", "cancel"):
        server.add_method(
            Method(f"tasks/{name}", _Params, _Result, name_param="taskId"), partial(_handle, runtime, name)
        )


async def _handle(runtime: Runtime, name: str, context: ServerRequestContext[Any], params: _Params) -> _Result:
    if not declared(context):
        required: dict[str, Any] = {"requiredCapabilities": {"extensions": {EXTENSION: {}}}}
        raise MCPError(types.MISSING_REQUIRED_CLIENT_CAPABILITY, f"Declare {EXTENSION}, or call get_job", required)
    who, arguments = visitor(context, runtime), {"job_id": params.task_id, "cancel": name == "cancel"}
    output = await invoke(runtime, who.caller, replace(GET_JOB, run=_look), arguments, who.menu, waited=who.waited)
    if output.job is None:
        raise MCPError(types.INVALID_PARAMS if output.bad_input else types.INTERNAL_ERROR, output.text)
    task = _task(output.job)
    finished = {"result": result_of(output)} if task["status"] == "completed" else {}
    return _Result.model_validate(task | finished if name == "get" else {})


async def _look(use: ToolContext, args: JobArguments) -> Output:
    """`get_job` with no wait, in the form that the job was asked for."""
    jobs = use.services.jobs
    job = await (jobs.cancel(use.call, args.job_id) if args.cancel else jobs.wait(use.call, args.job_id, 0))
    return await job_reply(use, job, as_json=job.request["as_json"])


def _task(job: Job) -> dict[str, Any]:
    # To the protocol, a job that failed is a completed task whose result is an error.
    status = job.status if job.working or job.status == CANCELLED else "completed"
    return {
        "taskId": job.id,
        "status": status,
        "statusMessage": job.progress,
        "createdAt": timestamp(job.created),
        "lastUpdatedAt": timestamp(job.updated),
        "ttlMs": KEEP_SECONDS * 1000,
        "pollIntervalMs": _POLL_MS,
    }
