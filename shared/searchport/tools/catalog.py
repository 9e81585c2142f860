"""Which tools there are, and what `tools/list` shows of them."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from searchport.api.requests.base import specs
from searchport.api.requests.fields import Spec
from searchport.errors import BadInput
from searchport.tools import chatgpt
from searchport.tools.crawl import CRAWL, CRAWL_PAGES
from searchport.tools.jobs import GET_JOB, RESOLVE_LINKS
from searchport.tools.lookup import LOOKUP
from searchport.tools.research import DEEP_RESEARCH
from searchport.tools.scrape import SCRAPE
from searchport.tools.search import RAG, REFINE, SEARCH, SEARCH_MANY, TYPED
from searchport.tools.status import STATUS
from searchport.tools.tool import Tool

DEFAULT = (LOOKUP, SEARCH, SEARCH_MANY, REFINE, SCRAPE, RAG, RESOLVE_LINKS, CRAWL, DEEP_RESEARCH, GET_JOB, STATUS)
TOOLS = {tool.name: tool for tool in (*DEFAULT, *TYPED, CRAWL_PAGES, chatgpt.FETCH)}
# Their upper bounds only guard against nonsense, so they are not worth a model's tokens.
_UNBOUNDED = ("offset", "max_chars")


@dataclass(frozen=True)
class Menu:
    """The tools that one client is shown. All the others stay callable."""

    tools: tuple[Tool, ...]
    every_argument: bool = False

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(tool.name for tool in self.tools)

    @cached_property
    def listing(self) -> list[dict[str, Any]]:
        return [self._entry(tool) for tool in self.tools]

    def find(self, name: str) -> Tool | None:
        return next((tool for tool in self.tools if tool.name == name), TOOLS.get(name))

    def _entry(self, tool: Tool) -> dict[str, Any]:
        entry = {
            "name": tool.name,
            "description": tool.description,
            "inputSchema": input_schema(tool, every_argument=self.every_argument),
            "annotations": dict(tool.annotations),
        }
        if tool.output_schema:
            entry["outputSchema"] = dict(tool.output_schema)
        return entry


def input_schema(tool: Tool, *, every_argument: bool) -> dict[str, Any]:
    """A tool's arguments as flat JSON Schema: the listed ones in few words, or all of them in full."""
    declared = specs(tool.request)
    names = [*tool.listed, *declared] if every_argument else tool.listed
    properties = {
        name: _property(name, declared[name], in_full=every_argument) for name in names if name not in tool.fixed
    }
    schema: dict[str, Any] = {"type": "object", "properties": properties}
    # Only `search` itself can do without a query, for reviews and lens.
    required = [name for name in properties if declared[name].required or (name == "query" and "type" in tool.fixed)]
    if required:
        schema["required"] = required
    return schema


def _property(name: str, spec: Spec, *, in_full: bool) -> dict[str, Any]:
    schema = dict(spec.schema)
    if name in _UNBOUNDED:
        del schema["maximum"]
    if description := spec.description if in_full else spec.hint:
        schema["description"] = description
    return schema


@lru_cache(maxsize=32)
def menu(choice: str) -> Menu:
    """The menu for a `?tools=` value."""
    names = list(dict.fromkeys(re.findall(r"[^\s,;\"'\[\]]+", choice.lower())))
    if not names or names == ["default"]:
        return Menu(DEFAULT)
    if names == ["all"]:
        return Menu((*DEFAULT, *TYPED), every_argument=True)
    if names == ["chatgpt"]:
        return Menu((chatgpt.SEARCH, chatgpt.FETCH))
    if unknown := [name for name in names if name not in TOOLS]:
        raise BadInput(f"tools: no tool is named {unknown[0][:40]!r}; use all, chatgpt or some of {', '.join(TOOLS)}")
    return Menu(tuple(TOOLS[name] for name in names))
