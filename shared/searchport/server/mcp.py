"""The MCP server: the tools, and the tasks extension over their jobs."""

from typing import Any

from mcp import types
from mcp.server import CacheHint, Server, ServerRequestContext
from mcp.shared.exceptions import MCPError

from searchport import __version__
from searchport.runtime import Runtime
from searchport.server import mcp_tasks as tasks
from searchport.server.visitors import result_of, visitor
from searchport.tools.invoke import invoke

_HOUR = CacheHint(ttl_ms=3_600_000)


def build_server(runtime: Runtime) -> Server[Any]:
    async def list_tools(context: ServerRequestContext[Any], params: object) -> dict[str, Any]:
        return {"tools": visitor(context, runtime).menu.listing, "resultType": "complete"}

    async def call_tool(context: ServerRequestContext[Any], params: types.CallToolRequestParams) -> dict[str, Any]:
        who = visitor(context, runtime)
        if (tool := who.menu.find(params.name)) is None:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool. The tools are {', '.join(sorted(who.menu.names))}")
        as_task = tool.starts_job and tasks.declared(context)
        output = await invoke(
            runtime, who.caller, tool, params.arguments or {}, who.menu, as_task=as_task, waited=who.waited
        )
        return tasks.created(output.job) if as_task and output.job else result_of(output)

    server: Server[Any] = Server(
        "searchport",
        version=__version__,
        cache_hints={"tools/list": _HOUR, "server/discover": _HOUR},
        # No argument is mirrored in a header, so the SDK has nothing to check and need not list the tools to learn it.
        get_tool_input_schema=lambda name: None,
    )
    server.add_request_handler("tools/list", types.PaginatedRequestParams, list_tools)
    server.add_request_handler("tools/call", types.CallToolRequestParams, call_tool)
    tasks.install(server, runtime)
    return server
