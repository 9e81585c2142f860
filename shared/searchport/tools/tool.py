"""What a tool is, what it is run with, and what it gives back."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from searchport.call import Call
from searchport.tools.fields import choice

if TYPE_CHECKING:
    from searchport.jobs.records import Job
    from searchport.services import Services


def output_format(default: str) -> Any:
    return choice(("text", "json"), "Form of the reply", default=default, also={"markdown": "text", "md": "text"})


@dataclass(frozen=True, kw_only=True)
class Arguments:
    output_format: str = output_format("text")

    @property
    def as_json(self) -> bool:
        return self.output_format == "json"


@dataclass
class ToolContext:
    """One use of a tool."""

    services: "Services"
    call: Call
    # The tools that this caller sees. A reply suggests no others.
    listed: frozenset[str]
    notes: list[str] = field(default_factory=list)
    # The client follows a job as an MCP task, so nobody should wait for it here.
    as_task: bool = False
    # A job that the call started on the side and did not see to its end.
    left_running: "Job | None" = None


@dataclass(frozen=True)
class Output:
    text: str
    is_error: bool = False
    # The job that the reply is about, or that it left running.
    job: "Job | None" = None
    # The text is JSON that is also to be sent as `structuredContent`.
    structured: bool = False
    bad_input: bool = False


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    model: type
    run: Callable[[ToolContext, Any], Awaitable[Output]]
    # The arguments that are listed by default, separated by spaces.
    main: str
    # Arguments that this tool fixes, and those for which it has a default of its own.
    fixed: Mapping[str, Any] = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)
    annotations: Mapping[str, bool] = field(default_factory=lambda: {"readOnlyHint": True})
    output_schema: Mapping[str, Any] | None = None
    starts_job: bool = False
