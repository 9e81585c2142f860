"""Whose turn it is: the routes that are still to be tried for one request, and the order to take them in."""

import asyncio
from dataclasses import dataclass
from typing import Generic, TypeVar

from searchport.routing.context import MIN_SECONDS_TO_SEND, RequestContext
from searchport.routing.route import Route

T = TypeVar("T")

# How many seconds of waiting it is worth to keep to the owner's order. It covers one slot of a one-a-second plan.
_WAIT_TO_KEEP_ORDER = 1.1
# How many seconds of waiting it is worth to avoid a provider that is cooling down.
_WAIT_TO_AVOID_COOLDOWN = 3.0


@dataclass(eq=False)
class Turn(Generic[T]):
    """One try at a route that has yet to start."""

    route: Route[T]
    # 0 for the first try, 1 for the first retry, and so on.
    retry: int = 0
    # By the event loop's clock.
    not_before: float = 0.0
    cooling_down: bool = False

    @property
    def is_fresh(self) -> bool:
        """Whether nothing speaks against the route: it is in service, and has not failed this request."""
        return not self.retry and not self.cooling_down


class TurnQueue(Generic[T]):
    """Fresh turns go first, in the owner's order. Retries and providers that are cooling down are the last resort."""

    def __init__(self, context: RequestContext) -> None:
        self._context = context
        self._now = asyncio.get_running_loop().time
        self.turns: list[Turn[T]] = []

    def add(self, turn: Turn[T]) -> None:
        self.turns.append(turn)

    def discard(self, turn: Turn[T]) -> None:
        if turn in self.turns:
            self.turns.remove(turn)

    def best(self, *, fresh_only: bool) -> Turn[T] | None:
        """The turn to take next, among those that can start before the deadline. It stays in the queue."""
        time_left = self._context.call.remaining() - MIN_SECONDS_TO_SEND
        possible = [turn for turn in self.turns if self._wait(turn) < time_left]
        if fresh_only:
            possible = [turn for turn in possible if turn.is_fresh]
        for turn in possible:
            if turn.is_fresh and self._wait(turn) <= _WAIT_TO_KEEP_ORDER:
                return turn
        return min(possible, key=self._cost, default=None)

    def _wait(self, turn: Turn[T]) -> float:
        """Seconds until both its backoff and its provider's rate limit let it start."""
        return max(turn.not_before - self._now(), self._context.limiter.wait(turn.route.provider))

    def _cost(self, turn: Turn[T]) -> float:
        penalty = _WAIT_TO_AVOID_COOLDOWN if turn.cooling_down else 0.0
        return self._wait(turn) + penalty
