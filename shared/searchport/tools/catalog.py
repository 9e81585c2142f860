"""Which tools there are, and what `tools/list` shows of them."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from searchport.errors import BadInput
from searchport.tools import chatgpt
from searchport.tools.fields import Spec, specs
from searchport.tools.jobs import DEEP_RESEARCH, GET_JOB, RESOLVE_LINKS
from searchport.tools.rag import RAG
from searchport.tools.refine import REFINE
from searchport.tools.scrape import SCRAPE
from searchport.tools.search import SEARCH, TYPED
from searchport.tools.search_many import SEARCH_MANY
from searchport.tools.status import STATUS
from searchport.tools.tool import Tool

DEFAULT = (SEARCH, SEARCH_MANY, REFINE, SCRAPE, RAG, RESOLVE_LINKS, DEEP_RESEARCH, GET_JOB, STATUS)
TOOLS = {tool.name: tool for tool in (*DEFAULT, *TYPED, chatgpt.FETCH)}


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
        return [self._described(tool) for tool in self.tools]

    def find(self, name: str) -> Tool | None:
        return next((tool for tool in self.tools if tool.name == name), TOOLS.get(name))

    def _described(self, tool: Tool) -> dict[str, Any]:
        declared = specs(tool.model)
        names = [*tool.main.split(), *(declared if self.every_argument else ())]
        properties = {name: self._property(name, declared[name]) for name in names if name not in tool.fixed}
        # Only `search` can do without a query, for reviews and lens.
        required = [name for name in properties if declared[name].required or (name == "query" and tool.fixed)]
        schema = {"type": "object", "properties": properties} | ({"required": required} if required else {})
        described = {"name": tool.name, "description": tool.description, "inputSchema": schema}
        described["annotations"] = dict(tool.annotations)
        return described | ({"outputSchema": tool.output_schema} if tool.output_schema else {})

    def _property(self, name: str, spec: Spec) -> dict[str, Any]:
        description = spec.hint
        if self.every_argument:
            description = spec.help.replace("`", "") + (f": {spec.hint}" if "enum" in spec.schema else "")
        # The upper bound of an offset only guards against nonsense.
        schema = {word: value for word, value in spec.schema.items() if (name, word) != ("offset", "maximum")}
        return schema | ({"description": description} if description else {})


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
