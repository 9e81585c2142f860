"""What one tool call or job step carries wherever it goes: who asks, the time left and what it has cost."""

import asyncio
import logging
import secrets
from collections import Counter
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from searchport.errors import StoreError

T = TypeVar("T")

# API Gateway cuts a call at 30 s. Work stops before our own limit, to leave time for the last writes and the reply.
LIMIT_SECONDS = 25.0
CALL_SECONDS = LIMIT_SECONDS - 2

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Caller:
    """Whoever is asking. Usage and jobs are stored under `id`, and a job's record embeds all of this."""

    id: str
    name: str
    # None leaves only the deployment's cap.
    daily_usd: float | None = None


# Whoever runs the CLI or an open local server. Only the deployment's cap applies.
OWNER = Caller("owner", "owner")


@dataclass
class Call:
    """One tool call or job step. Whoever makes one with `start` must `finish` it before replying."""

    caller: Caller
    # By the event loop's clock.
    deadline: float
    # What happened on the way, such as cache hits and hedges, for the log and the metrics.
    counts: Counter[str] = field(default_factory=Counter)
    # What providers have cost, in millionths of a dollar.
    spent: int = 0
    # Tells this call, with all its parts, from any other.
    mark: str = field(default_factory=lambda: secrets.token_hex(4))
    parent: "Call | None" = None
    deferred: list[asyncio.Task[Any]] = field(default_factory=list)

    @classmethod
    def start(cls, caller: Caller, seconds: float = CALL_SECONDS) -> "Call":
        return cls(caller, asyncio.get_running_loop().time() + seconds)

    def remaining(self) -> float:
        """Seconds until the deadline; negative after it."""
        return self.deadline - asyncio.get_running_loop().time()

    def part(self, seconds: float | None = None) -> "Call":
        """A share of this call whose cost is also counted by itself, and whose deadline may be sooner."""
        deadline = self.deadline
        if seconds is not None:
            deadline = min(deadline, asyncio.get_running_loop().time() + seconds)
        return replace(self, deadline=deadline, spent=0, parent=self)

    def charge(self, micros: int) -> None:
        """Adds to the cost of this call, and of every call that it is a part of."""
        self.spent += micros
        if self.parent:
            self.parent.charge(micros)

    def defer(self, write: Coroutine[Any, Any, object]) -> None:
        """Starts a store write that the answer does not depend on. `finish` waits for it."""
        self.deferred.append(asyncio.create_task(_log_store_error(write)))

    async def shield(self, work: Coroutine[Any, Any, T]) -> T:
        """What `work` gives. If the caller is cancelled, the work goes on like a deferred write."""
        task = asyncio.create_task(work)
        self.deferred.append(task)
        return await asyncio.shield(task)

    async def finish(self, grace: float = 2.0) -> None:
        """Waits `grace` seconds for the deferred writes, and cancels the rest: Lambda freezes after a reply."""
        if not self.deferred:
            return
        _, late = await asyncio.wait(self.deferred, timeout=grace)
        for task in late:
            task.cancel()
        await asyncio.gather(*self.deferred, return_exceptions=True)
        self.deferred.clear()


# Told of each finished call or step: its name, the call, its seconds and whether it failed.
Report = Callable[[str, Call, float, bool], None]


async def _log_store_error(write: Coroutine[Any, Any, object]) -> None:
    try:
        await write
    except StoreError as error:
        log.warning("a deferred write failed: %s", error)
