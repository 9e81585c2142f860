"""The OpenAPI document of the REST routes, generated from the same table as the MCP tools."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter

from searchport import __version__
from searchport.api.requests.base import result_type, specs
from searchport.server.rest import PREFIX
from searchport.tools.catalog import DEFAULT, input_schema
from searchport.tools.crawl import CRAWL_PAGES
from searchport.tools.search import TYPED
from searchport.tools.tool import Tool

_SCHEMAS = "#/components/schemas/"
_FAILURES = {
    "400": "An argument cannot be used.",
    "401": "There is no working key.",
    "404": "The search_id or job_id names nothing.",
    "429": "A daily cap on spend leaves no room.",
    "502": "The providers, the page or the store failed.",
}
_ERROR = {
    "type": "object",
    "properties": {
        "error": {
            "type": "object",
            "properties": {"code": {"type": "string"}, "message": {"type": "string"}},
            "required": ["code", "message"],
        }
    },
    "required": ["error"],
}


@cache
def openapi_document() -> dict[str, Any]:
    tools = (*DEFAULT, CRAWL_PAGES, *TYPED)
    results, shared = TypeAdapter.json_schemas(
        [(tool.name, "serialization", TypeAdapter(result_type(tool.request))) for tool in tools],
        ref_template=_SCHEMAS + "{model}",
    )
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "searchport",
            "version": __version__,
            "description": "Web search, page reading and cited research for AI agents.",
        },
        "paths": {
            PREFIX + tool.name: {"post": _operation(tool, results[tool.name, "serialization"])} for tool in tools
        },
        "components": {
            "schemas": shared["$defs"] | {"Error": _ERROR},
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "header": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
            },
        },
        "security": [{"bearer": []}, {"header": []}],
    }


def _operation(tool: Tool, result_schema: dict[str, Any]) -> dict[str, Any]:
    failure = {"application/json": {"schema": {"$ref": _SCHEMAS + "Error"}}}
    success = {"application/json": {"schema": result_schema}, "text/plain": {"schema": {"type": "string"}}}
    responses = {"200": {"description": "The result. It is text only with output_format=text.", "content": success}}
    responses |= {status: {"description": meaning, "content": failure} for status, meaning in _FAILURES.items()}
    return {
        "operationId": tool.name,
        "description": tool.description,
        "requestBody": {"required": True, "content": {"application/json": {"schema": _arguments(tool)}}},
        "responses": responses,
    }


def _arguments(tool: Tool) -> dict[str, Any]:
    schema = input_schema(tool, every_argument=True)
    defaults = {name: spec.default for name, spec in specs(tool.request).items()} | {"output_format": "json"}
    for name, argument in schema["properties"].items():
        if isinstance(defaults[name], str | int | float) and defaults[name] != "":
            argument["default"] = defaults[name]
    return schema
