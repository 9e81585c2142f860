"""The MCP tasks extension, which the SDK lacks. A task is a job, under the same id."""

from dataclasses import replace
from functools import partial
from typing import Any

from mcp import Method, types
from mcp.server import Server, ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ConfigDict

from searchport.api.audience import Audience
from searchport.api.client import Searchport
from searchport.api.requests.jobs import JobRequest
from searchport.api.results.jobs import JobResult
from searchport.errors import BadInput
from searchport.jobs.records import CANCELLED, KEEP_SECONDS
from searchport.server.visitors import tool_result, visitor_of
from searchport.tools.invoke import invoke
from searchport.tools.jobs import GET_JOB
from searchport.util.clock import timestamp

EXTENSION = "io.modelcontextprotocol/tasks"
_POLL_MS = 2000


class _Params(types.RequestParams):
    model_config = ConfigDict(defer_build=True)
    task_id: str


class _Result(types.Result):
    model_config = ConfigDict(extra="allow", defer_build=True)


def is_declared(context: ServerRequestContext[Any]) -> bool:
    """Whether the client can follow a task. Only then may it be given one, and the SDK does not check."""
    capabilities = context.session.client_capabilities
    is_modern = context.protocol_version in MODERN_PROTOCOL_VERSIONS
    return is_modern and capabilities is not None and EXTENSION in (capabilities.extensions or {})


def created(job: JobResult) -> dict[str, Any]:
    # Even a job that has ended is announced as working, since only `tasks/get` can carry its result.
    return _task(job) | {"resultType": "task", "status": "working"}


def install(server: Server[Any], client: Searchport) -> None:
    server.extensions[EXTENSION] = {}
    for verb in ("get", "update", "cancel"):
        method = Method(f"tasks/{verb}", _Params, _Result, name_param="taskId")
        server.add_method(method, partial(_handle, client, verb))


def _render_as_started(job: JobResult, request: JobRequest, audience: Audience) -> str:
    """A task's result is that of the call that started it, so it comes in the form that that call asked for."""
    form = "json" if job.started_as_json else "text"
    return GET_JOB.render(job, replace(request, output_format=form), audience)


_GET_TASK = replace(GET_JOB, render=_render_as_started)


async def _handle(client: Searchport, verb: str, context: ServerRequestContext[Any], params: _Params) -> _Result:
    if not is_declared(context):
        required: dict[str, Any] = {"requiredCapabilities": {"extensions": {EXTENSION: {}}}}
        raise MCPError(types.MISSING_REQUIRED_CLIENT_CAPABILITY, f"Declare {EXTENSION}, or call get_job", required)
    visitor = visitor_of(context, client)
    arguments = {"job_id": params.task_id, "wait_seconds": 0, "cancel": verb == "cancel"}
    reply = await invoke(client, _GET_TASK, arguments, visitor.audience(), waited=visitor.waited)
    if reply.error:
        raise MCPError(types.INVALID_PARAMS if isinstance(reply.error, BadInput) else types.INTERNAL_ERROR, reply.text)
    if verb != "get":
        return _Result()
    task = _task(reply.result)
    if task["status"] == "completed":
        task["result"] = tool_result(reply)
    return _Result.model_validate(task)


def _task(job: JobResult) -> dict[str, Any]:
    # To the protocol, a job that failed is a completed task whose result is an error.
    status = job.status if job.working or job.status == CANCELLED else "completed"
    return {
        "taskId": job.job_id,
        "status": status,
        "statusMessage": job.progress,
        "createdAt": timestamp(job.created),
        "lastUpdatedAt": timestamp(job.updated),
        "ttlMs": KEEP_SECONDS * 1000,
        "pollIntervalMs": _POLL_MS,
    }
