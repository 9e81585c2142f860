"""`POST /v1/TOOL`: the tools for programs that do not speak MCP."""

import asyncio
import json
from collections.abc import Mapping
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from searchport.access.budget import BudgetUnavailable
from searchport.api.audience import Audience
from searchport.api.client import Searchport
from searchport.api.limits import REST_LIMIT
from searchport.api.requests.base import argument_name, is_blank
from searchport.call import Caller
from searchport.errors import (
    BadInput,
    BudgetError,
    NoAnswer,
    NotFound,
    OutOfTime,
    PageError,
    SearchportError,
    StoreError,
)
from searchport.tools.catalog import DEFAULT, TOOLS
from searchport.tools.invoke import invoke
from searchport.tools.tool import Tool

PREFIX = "/v1/"
MAX_REQUEST_BYTES = 1_000_000
# Each failure's status and code. The first that fits is used, so a subclass stands above its base.
FAILURES: tuple[tuple[type[SearchportError], int, str], ...] = (
    (NotFound, 404, "not_found"),
    (BadInput, 400, "bad_input"),
    (BudgetUnavailable, 502, "store_failed"),
    (BudgetError, 429, "cap_reached"),
    (NoAnswer, 502, "providers_failed"),
    (PageError, 502, "page_failed"),
    (StoreError, 502, "store_failed"),
    (OutOfTime, 502, "out_of_time"),
    (SearchportError, 502, "failed"),
)


async def call_tool(client: Searchport, request: Request, name: str, caller: Caller, arrived: float) -> Response:
    """The tool's JSON reply, or its text if the caller asks for that. `arrived` is by the event loop's time."""
    tool = TOOLS.get(name)
    if tool is None:
        names = ", ".join(each.name for each in DEFAULT)
        return error_response(404, "not_found", f"No such tool. The tools are {names}.")
    arguments = _with_json_by_default(tool, await _arguments(request))
    waited = asyncio.get_running_loop().time() - arrived
    reply = await invoke(client, tool, arguments, Audience(caller, limit=REST_LIMIT), waited=waited)
    if reply.error:
        status, code = next((status, code) for kind, status, code in FAILURES if isinstance(reply.error, kind))
        return error_response(status, code, reply.text)
    media_type = "application/json" if reply.as_json else "text/plain"
    # The reply holds text from the web, which a browser must never take for a page.
    return Response(reply.text, media_type=media_type, headers={"X-Content-Type-Options": "nosniff"})


def error_response(status: int, code: str, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return JSONResponse({"error": {"code": code, "message": message}}, status, headers)


async def _arguments(request: Request) -> dict[str, Any]:
    """The body as JSON, whatever its Content-Type says: `curl -d` calls it a form."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise BadInput(f"The request is larger than {MAX_REQUEST_BYTES:,} bytes.")
    try:
        arguments = json.loads(body) if body.strip() else {}
    except json.JSONDecodeError as error:
        raise BadInput(f"The body is not JSON: {error}.") from None
    except (ValueError, RecursionError):
        raise BadInput("The body is not JSON in UTF-8.") from None
    if not isinstance(arguments, dict):
        raise BadInput('The body must be a JSON object of the tool\'s arguments, such as {"query": "tides"}.')
    return arguments


def _with_json_by_default(tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    given = {argument_name(tool.request, name) for name, value in arguments.items() if not is_blank(value)}
    if "output_format" in given:
        return arguments
    return arguments | {"output_format": "json"}
