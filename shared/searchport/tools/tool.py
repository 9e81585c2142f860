"""What a tool is, and what a call to one gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from searchport.api.audience import Audience
from searchport.api.requests.base import Request
from searchport.errors import SearchportError

# Writes a request's result as text or as JSON, within the audience's limit.
Renderer = Callable[[Any, Any, Audience], str]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    request: type[Request[Any]]
    render: Renderer
    # The arguments that `tools/list` shows by default.
    listed: tuple[str, ...] = ()
    # Arguments that this tool fixes, and those for which it has a default of its own.
    fixed: Mapping[str, Any] = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)
    # Defaults that keep a reply short for a model. A program gets everything unless it asks for less.
    model_defaults: Mapping[str, Any] = field(default_factory=dict)
    annotations: Mapping[str, bool] = field(default_factory=lambda: {"readOnlyHint": True})
    # With this, the reply is JSON that MCP also sends as `structuredContent`.
    output_schema: Mapping[str, Any] | None = None
    starts_job: bool = False


@dataclass(frozen=True)
class Reply:
    text: str
    # The typed result that the text was written from, or else the failure that it explains.
    result: Any = None
    error: SearchportError | None = None
    as_json: bool = False
    structured: bool = False

    @property
    def is_error(self) -> bool:
        """Whether the call failed, or reports a job that did."""
        return self.error is not None or getattr(self.result, "status", "") == "failed"
