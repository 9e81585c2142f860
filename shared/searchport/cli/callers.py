"""Calling a tool, in this process or at a deployed endpoint, and following a job to its end."""

import json
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any

import click

from searchport.api.audience import Audience
from searchport.api.client import Searchport
from searchport.api.following import notes_of_both, until_ended
from searchport.errors import BadInput, SearchportError
from searchport.tools.catalog import TOOLS
from searchport.tools.invoke import invoke
from searchport.util.text import clip, one_line
from searchport.util.tls import tls_context

if TYPE_CHECKING:
    import httpx

# Polls start short, so that progress shows at once.
_FIRST_WAIT_SECONDS = 0.25
_LONGEST_WAIT_SECONDS = 2.0
# API Gateway gives up after 30 s.
_ENDPOINT_SECONDS = 35

JobJson = dict[str, Any]
OnProgress = Callable[[JobJson], Awaitable[None]]


class Tools(ABC):
    """The tools, wherever they run. A failure is raised, with the words of the tool's own reply."""

    @abstractmethod
    async def reply(self, name: str, arguments: Mapping[str, Any]) -> str:
        """The reply in the form that `output_format` asks for. It is not cut to a model's limit."""

    async def text(self, name: str, arguments: Mapping[str, Any]) -> str:
        return await self.reply(name, {**arguments, "output_format": "text"})

    async def json(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return dict(json.loads(await self.reply(name, {**arguments, "output_format": "json"})))


class LocalTools(Tools):
    """A job that runs here would end with the process, so a call that leaves one running waits for it."""

    def __init__(self, client: Searchport) -> None:
        self._client = client

    async def reply(self, name: str, arguments: Mapping[str, Any]) -> str:
        tool = TOOLS[name]
        reply = await invoke(self._client, tool, arguments, Audience())
        if not tool.starts_job and name != "get_job" and (job_id := getattr(reply.result, "job_id", "")):
            await wait_for(self, job_id, _progress_printer())
            # With its links resolved, the same call is answered from the cache.
            reply = await invoke(self._client, tool, {**arguments, "force_refresh": False}, Audience())
        if reply.error:
            raise _failure(reply.text, is_bad_input=isinstance(reply.error, BadInput))
        return reply.text


class RemoteTools(Tools):
    """A deployed endpoint, through its REST routes. `url` may be its MCP address."""

    def __init__(self, url: str, key: str | None) -> None:
        if key and not (key.isascii() and key.isprintable()):
            raise BadInput("the key holds a character that no key has; paste it again")
        address = url if "://" in url else f"https://{url}"
        path = address.partition("?")[0].rstrip("/")
        self._base = path.removesuffix("/mcp")
        self._is_surely_an_endpoint = path.endswith("/mcp")
        self._headers = {"Content-Type": "application/json"}
        if key:
            self._headers["X-API-Key"] = key

    async def require_endpoint(self) -> None:
        """Beside `--urls`, `--url` is easily given a page, whose site must not be sent the caller's key."""
        if self._is_surely_an_endpoint:
            return
        health = await self._send("GET", "/health")
        if b'"auth_required"' not in health.content:
            raise BadInput("--url names a searchport endpoint, and none answers there; give pages with --urls")

    async def _send(self, method: str, path: str, **request: Any) -> "httpx.Response":
        import httpx

        try:
            async with httpx.AsyncClient(timeout=_ENDPOINT_SECONDS, verify=tls_context()) as http:
                return await http.request(method, self._base + path, **request)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise SearchportError(f"the endpoint at --url did not answer ({type(error).__name__})") from None
        except (OSError, ImportError, ValueError):
            # httpx's own message may quote a proxy's password.
            raise SearchportError("the endpoint was not asked: check SSL_CERT_FILE and the proxy variables") from None

    async def reply(self, name: str, arguments: Mapping[str, Any]) -> str:
        # With escapes, since a command line may hold bytes that UTF-8 cannot carry.
        response = await self._send("POST", f"/v1/{name}", headers=self._headers, content=json.dumps(arguments))
        status = response.status_code
        if status == 401:
            raise SearchportError("the endpoint refused the key; give one with --auth-token or SERPER_MCP_AUTH_TOKEN")
        # Only our own routes send this header with a result, so another server's page is not taken for one.
        if status == 200 and "x-content-type-options" in response.headers:
            return response.text
        try:
            refusal = response.json()
            message = clip(one_line(refusal["error"]["message"]), 2000)
        except (ValueError, LookupError, TypeError, AttributeError):
            said = "no tool result; `sam logs` has the cause for a stack"
            raise SearchportError(f"the endpoint answered HTTP {status}: {said}") from None
        if "jsonrpc" in refusal:
            raise SearchportError(f"the endpoint has no REST routes (HTTP {status}); check --url, or upgrade the stack")
        raise _failure(message, is_bad_input=status in (400, 404))


async def run_job(tools: Tools, name: str, arguments: Mapping[str, Any]) -> JobJson:
    """Starts a tool's job, and gives it once it has ended. Progress goes to stderr."""
    started = await tools.json(name, {**arguments, "wait_seconds": 0})
    if not _is_working(started):
        return started
    job = await wait_for(tools, started["job_id"], _progress_printer())
    return job | {"notes": notes_of_both(started["notes"], job["notes"])}


async def wait_for(tools: Tools, job_id: str, on_progress: OnProgress) -> JobJson:
    """The job once it has ended. Ctrl-C cancels it."""
    seconds = _FIRST_WAIT_SECONDS

    async def get_job(**arguments: Any) -> JobJson:
        nonlocal seconds
        job = await tools.json("get_job", {"job_id": job_id, "wait_seconds": seconds, **arguments})
        seconds = min(seconds * 1.3, _LONGEST_WAIT_SECONDS)
        return job

    try:
        return await until_ended(get_job, _is_working, on_progress)
    except SearchportError as error:
        raise SearchportError(f"{error} (job_id {job_id}; the same command joins it again)") from None


def _is_working(job: JobJson) -> bool:
    return bool(job["status"] == "working")


def _progress_printer() -> OnProgress:
    shown = ""

    async def print_progress(job: JobJson) -> None:
        nonlocal shown
        if job["progress"] != shown:
            shown = job["progress"]
            click.secho(f"{one_line(shown)}…", err=True, dim=True)

    return print_progress


def _failure(message: str, *, is_bad_input: bool) -> SearchportError:
    return BadInput(message) if is_bad_input else SearchportError(message)
