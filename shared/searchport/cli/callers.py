"""Calling a tool in this process or at a deployed endpoint, and following a job to its end."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

import click

from searchport.call import OWNER
from searchport.errors import BadInput, SearchportError
from searchport.runtime import Runtime
from searchport.tools.catalog import TOOLS, menu
from searchport.tools.invoke import invoke
from searchport.tools.tool import Output
from searchport.util.text import clip, one_line

_POLL_FAILURES = 4
CallTool = Callable[[str, Mapping[str, Any]], Awaitable[Output]]


def local(runtime: Runtime) -> CallTool:
    return lambda name, arguments: invoke(runtime, OWNER, TOOLS[name], arguments, menu(""))


def remote(url: str, key: str | None) -> CallTool:
    """The endpoint is stateless, so one POST is a whole call."""
    import httpx

    address = url if "://" in url else f"https://{url}"
    if key and not (key.isascii() and key.isprintable()):
        raise BadInput("the key holds a character that no key has; paste it again")

    async def call(name: str, arguments: Mapping[str, Any]) -> Output:
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        try:
            target = httpx.URL(address)
            async with httpx.AsyncClient(timeout=35, headers={"X-API-Key": key} if key else {}) as client:
                response = await client.post(target.copy_with(path="/mcp") if target.path == "/" else target, json=body)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise SearchportError(f"the endpoint at --url did not answer ({type(error).__name__})") from None
        if response.status_code == 401:
            raise SearchportError("the endpoint refused the key; give one with --auth-token or SERPER_MCP_AUTH_TOKEN")
        try:
            result = response.json()["result"]
            return Output(result["content"][0]["text"], is_error=bool(result.get("isError")))
        except (ValueError, LookupError, TypeError):
            said = "no tool result; `sam logs` has the cause for a stack"
            with suppress(ValueError, LookupError, TypeError):
                said = clip(one_line(response.json()["error"]["message"]), 300)
            raise SearchportError(f"the endpoint answered HTTP {response.status_code}: {said}") from None

    return call


async def wait_for(call: CallTool, job_id: str) -> dict[str, Any]:
    """The ended job's JSON. Progress goes to stderr, and Ctrl-C cancels the job so that it spends no more."""
    shown, seconds, failures = "", 0.25, 0
    try:
        while True:
            try:
                job = as_job(
                    await call("get_job", {"job_id": job_id, "wait_seconds": seconds, "output_format": "json"})
                )
            except SearchportError as error:
                if (failures := failures + 1) == _POLL_FAILURES:
                    raise SearchportError(f"{error} (job_id {job_id}; the same command joins it again)") from None
                await asyncio.sleep(failures)
                continue
            if job["status"] != "working":
                return job
            seconds, failures = min(seconds * 1.3, 2), 0
            if job["progress"] != shown:
                shown = job["progress"]
                click.secho(f"{one_line(shown)}…", err=True, dim=True)
    except asyncio.CancelledError:
        await call("get_job", {"job_id": job_id, "cancel": True})
        raise


async def parts(call: CallTool, job: dict[str, Any]) -> AsyncIterator[tuple[int, dict[str, Any]]]:
    """Each part of an ended job's result, with its offset."""
    yield 0, job
    while (offset := job["next_offset"]) is not None:
        job = as_job(await call("get_job", {"job_id": job["job_id"], "offset": offset, "output_format": "json"}))
        yield offset, job


def as_job(output: Output) -> dict[str, Any]:
    # A failed job is an error reply too, but one in JSON.
    if not output.text.startswith("{"):
        raise failure(output)
    return dict(json.loads(output.text))


def failure(output: Output) -> SearchportError:
    return (BadInput if output.bad_input else SearchportError)(output.text)
