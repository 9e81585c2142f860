"""Calling a tool for any interface that speaks in text: arguments in, one bounded reply out."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from searchport.api.audience import Audience
from searchport.api.client import Searchport
from searchport.api.requests.base import Request, argument_name, is_blank, read_request
from searchport.errors import BadInput, InternalError, SearchportError
from searchport.tools.render.failures import explain
from searchport.tools.tool import Reply, Tool

_TOO_LONG = "Even the shortest form of this reply is over the limit on a reply's size. Ask for less at once"

log = logging.getLogger(__name__)


async def invoke(
    client: Searchport, tool: Tool, arguments: Mapping[str, Any], audience: Audience, *, waited: float = 0.0
) -> Reply:
    """The tool's reply. A failure is a reply too, so this does not raise.

    `waited` is the time that the request has already taken, such as for checking its key.
    """
    structured = tool.output_schema is not None
    hard_limit = audience.limit
    if structured:
        # Such a reply is sent twice, as text and as `structuredContent`.
        audience = replace(audience, limit=hard_limit.halved())
    try:
        request, notes = read_arguments(tool, arguments, audience)
    except BadInput as error:
        await client.count_refusal(tool.name, audience.caller)
        return Reply(explain(error, audience), error=error)
    try:
        result = await client.run(tool.name, request, notes, audience, waited=waited)
        text = _rendered(tool, result, request, audience)
        if not hard_limit.fits(text):
            raise BadInput(_TOO_LONG)
    except SearchportError as error:
        return Reply(explain(error, audience), error=error)
    return Reply(text, result, as_json=request.as_json or structured, structured=structured)


def read_arguments(tool: Tool, arguments: Mapping[str, Any], audience: Audience) -> tuple[Request[Any], list[str]]:
    """The tool's request, with what the tool itself fixes and defaults, and notes on how it was read."""
    request, notes = read_request(tool.request, arguments)
    if not (tool.fixed or tool.defaults or tool.model_defaults):
        return request, notes
    given = {argument_name(tool.request, name): value for name, value in arguments.items() if not is_blank(value)}
    notes += [f"{tool.name} ignores {name}" for name, value in tool.fixed.items() if given.get(name, value) != value]

    own = {name: value for name, value in tool.defaults.items() if not given.get(name)}
    if audience.is_model:
        own |= {name: value for name, value in tool.model_defaults.items() if getattr(request, name) is None}
    own |= tool.fixed
    return (replace(request, **own) if own else request), notes


def _rendered(tool: Tool, result: Any, request: Request[Any], audience: Audience) -> str:
    try:
        return tool.render(result, request, audience)
    except Exception as error:
        log.exception("a reply could not be written")
        raise InternalError(error) from error
