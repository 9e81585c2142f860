"""Who a call is for, and what they can take."""

from dataclasses import dataclass

from searchport.api.limits import UNLIMITED, ReplyLimit
from searchport.call import OWNER, Caller


@dataclass(frozen=True)
class Audience:
    caller: Caller = OWNER
    # The tools that the caller was shown, or None for all. A note suggests no others.
    tools: frozenset[str] | None = None
    # The core cuts pages to this. Every other result is cut by its renderer.
    limit: ReplyLimit = UNLIMITED
    # The client follows a job as an MCP task, so nobody should wait for the job here.
    follows_tasks: bool = False

    @property
    def is_model(self) -> bool:
        """Whether a model reads the reply, and so pays for every token of it."""
        return self.limit.max_tokens is not None

    def sees(self, tool: str) -> bool:
        return self.tools is None or tool in self.tools
