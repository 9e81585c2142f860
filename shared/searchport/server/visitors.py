"""Who is behind an MCP request, and a tool's reply as MCP carries it."""

import asyncio
import json
from dataclasses import dataclass
from typing import Any

from mcp.server import ServerRequestContext

from searchport.api.audience import Audience
from searchport.api.client import Searchport
from searchport.api.limits import MODEL_LIMIT
from searchport.call import OWNER, Caller
from searchport.tools.catalog import Menu, menu
from searchport.tools.tool import Reply

SCOPE_KEY = "searchport.visitor"


@dataclass(frozen=True)
class Visitor:
    caller: Caller
    menu: Menu
    # When the request came in, by the event loop's time.
    arrived: float

    @property
    def waited(self) -> float:
        return asyncio.get_running_loop().time() - self.arrived

    def audience(self, *, follows_tasks: bool = False) -> Audience:
        return Audience(self.caller, self.menu.names, MODEL_LIMIT, follows_tasks)


def visitor_of(context: ServerRequestContext[Any], client: Searchport) -> Visitor:
    """Over HTTP, whoever the ASGI app let in. Over stdio, the person who started the process."""
    if context.request is None:
        return Visitor(OWNER, menu(client.settings.search_tools), asyncio.get_running_loop().time())
    visitor: Visitor = context.request.scope[SCOPE_KEY]
    return visitor


def tool_result(reply: Reply) -> dict[str, Any]:
    result = {"content": [{"type": "text", "text": reply.text}], "isError": reply.is_error, "resultType": "complete"}
    if reply.structured:
        result["structuredContent"] = json.loads(reply.text)
    return result
