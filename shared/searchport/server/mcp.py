"""The MCP server: the tools, and the tasks extension over their jobs."""

from typing import Any

from mcp import types
from mcp.server import CacheHint, Server, ServerRequestContext
from mcp.shared.exceptions import MCPError

from searchport import __version__
from searchport.api.client import Searchport
from searchport.api.results.jobs import JobResult
from searchport.server import mcp_tasks
from searchport.server.visitors import tool_result, visitor_of
from searchport.tools.invoke import invoke

_HOUR = CacheHint(ttl_ms=3_600_000)


def build_server(client: Searchport) -> Server[Any]:
    async def list_tools(context: ServerRequestContext[Any], params: object) -> dict[str, Any]:
        return {"tools": visitor_of(context, client).menu.listing, "resultType": "complete"}

    async def call_tool(context: ServerRequestContext[Any], params: types.CallToolRequestParams) -> dict[str, Any]:
        visitor = visitor_of(context, client)
        tool = visitor.menu.find(params.name)
        if tool is None:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool. The tools are {', '.join(sorted(visitor.menu.names))}")
        as_task = tool.starts_job and mcp_tasks.is_declared(context)
        audience = visitor.audience(follows_tasks=as_task)
        reply = await invoke(client, tool, params.arguments or {}, audience, waited=visitor.waited)
        if as_task and isinstance(reply.result, JobResult):
            return mcp_tasks.created(reply.result)
        return tool_result(reply)

    server: Server[Any] = Server(
        "searchport",
        version=__version__,
        cache_hints={"tools/list": _HOUR, "server/discover": _HOUR},
        # No argument is mirrored in a header, so the SDK has nothing to check and need not list the tools to learn it.
        get_tool_input_schema=lambda name: None,
    )
    server.add_request_handler("tools/list", types.PaginatedRequestParams, list_tools)
    server.add_request_handler("tools/call", types.CallToolRequestParams, call_tool)
    mcp_tasks.install(server, client)
    return server
