"""Failover, retries and hedging for one request."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from searchport.errors import Failure, ProviderError, SearchportError, no_answer
from searchport.routing.attempt import Attempt
from searchport.routing.context import LEAST_SECONDS, RequestContext
from searchport.routing.route import Answer, Route
from searchport.util.aio import cancel
from searchport.util.clock import timestamp

T = TypeVar("T")
# Sending to a provider that has told us to stop only makes it worse. Any other rest ends when nobody else is left.
_FIRM_RESTS = (Failure.THROTTLED, Failure.BLOCKED)
# How many seconds of waiting it is worth to avoid a resting provider, and to keep to the owner's order.
_RESTING_COSTS = 3.0
_ORDER_IS_WORTH = 1.1
_RECHECK_SECONDS = 0.25
_MOST_AT_ONCE = 3


@dataclass
class _Turn(Generic[T]):
    route: Route[T]
    tries: int = 0
    not_before: float = 0.0
    resting: bool = False
    attempt: Attempt[T] | None = None
    # While it runs: when to see whether it should be hedged.
    check_at: float = 0.0

    @property
    def name(self) -> str:
        return self.route.provider.name

    @property
    def untried(self) -> bool:
        return not self.tries and not self.resting


class Failover(Generic[T]):
    def __init__(self, context: RequestContext, routes: Sequence[Route[T]]) -> None:
        self._context, self._call, self._routes = context, context.call, routes
        self._now = asyncio.get_running_loop().time
        self._causes: dict[str, SearchportError] = {}
        self._waiting = [self._first_turn(route) for route in routes]
        self._running: dict[asyncio.Task[Answer[T]], _Turn[T]] = {}
        self._empty: Answer[T] | None = None

    async def run(self) -> Answer[T]:
        try:
            while self._running or await self._start_next():
                if answer := await self._watch():
                    return self._finish(answer)
        except asyncio.CancelledError:
            self._strike_the_slow(None)
            raise
        finally:
            await cancel(list(self._running))
        if self._empty:
            return self._finish(self._empty)
        raise self._failure()

    def _first_turn(self, route: Route[T]) -> _Turn[T]:
        record = self._context.record(route)
        rest = record.rest_left(self._context.topic, self._context.clock())
        if rest <= 0 or record.kind is None:
            return _Turn(route)
        self._causes[route.provider.name] = ProviderError(record.kind, f"resting until {timestamp(record.rest_until)}")
        return _Turn(route, not_before=self._now() + rest if record.kind in _FIRM_RESTS else 0.0, resting=True)

    def _wait(self, turn: _Turn[T]) -> float:
        return max(turn.not_before - self._now(), self._context.limiter.wait(turn.route.provider))

    def _next(self, *, untried_only: bool) -> _Turn[T] | None:
        """The turn to take next, among those that can start in time."""
        time = self._call.remaining() - LEAST_SECONDS
        possible = [turn for turn in self._waiting if self._wait(turn) < time and (turn.untried or not untried_only)]
        ready = next((turn for turn in possible if turn.untried and self._wait(turn) <= _ORDER_IS_WORTH), None)
        return ready or min(possible, key=lambda turn: self._wait(turn) + _RESTING_COSTS * turn.resting, default=None)

    async def _start_next(self) -> bool:
        # An empty result is worth a second opinion, but not a retry or a resting provider.
        while turn := self._next(untried_only=self._empty is not None):
            if turn.not_before <= self._now():
                self._start(turn)
                return True
            await asyncio.sleep(turn.not_before - self._now())
            turn.not_before = 0.0
        return False

    def _start(self, turn: _Turn[T]) -> None:
        self._waiting = [each for each in self._waiting if each is not turn]
        turn.attempt = Attempt(self._context, turn.route)
        turn.check_at = turn.attempt.slow_at
        self._running[asyncio.create_task(turn.attempt.run())] = turn

    async def _watch(self) -> Answer[T] | None:
        """Waits until something happens to a running attempt. Gives the answer if there is one by then."""
        newest = next(reversed(self._running.values()))
        check = newest.check_at - self._now() if self._context.policy.hedge or self._empty else float("inf")
        timeout = max(0.0, min(check, self._call.remaining()))
        done, _ = await asyncio.wait(self._running, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        for task in [task for task in self._running if task in done]:
            if answer := self._collect(task):
                return answer
        if done:
            # A hedge failed while the slow request still runs.
            if self._running and not self._empty and (turn := self._next(untried_only=True)):
                self._start(turn)
        elif self._call.remaining() <= 0.001:
            await self._give_up()
        elif self._empty:
            # There is an answer, and a second opinion is not worth an unusual wait.
            return self._empty
        else:
            await self._hedge(newest)
        return None

    def _collect(self, task: "asyncio.Task[Answer[T]]") -> Answer[T] | None:
        turn = self._running.pop(task)
        try:
            answer = task.result()
        except SearchportError as error:
            self._causes[turn.name] = error
            backoff = self._context.backoff(error, turn.tries + 1)
            busy = any(each.route is turn.route for each in (*self._waiting, *self._running.values()))
            if backoff is not None and not turn.resting and not busy:
                self._waiting.append(_Turn(turn.route, turn.tries + 1, self._now() + backoff))
            return None
        alone = all(each.route is turn.route for each in self._running.values()) and not self._next(untried_only=True)
        if not turn.route.is_empty(answer.values):
            return answer
        self._causes[turn.name] = SearchportError("no results")
        if self._empty or alone:
            return self._empty or answer
        self._empty = answer
        return None

    async def _hedge(self, slow: _Turn[T]) -> None:
        # Others may earn credit or find the provider down while this one waits.
        slow.check_at = self._now() + _RECHECK_SECONDS
        if (slow.attempt and slow.attempt.alive) or self._call.remaining() < LEAST_SECONDS:
            return
        if not self._context.hedged and slow.attempt and self._now() > slow.attempt.slow_at + _RECHECK_SECONDS / 2:
            self._call.defer(self._context.health.refresh())
        other = self._next(untried_only=True)
        oldest = next(iter(self._running.values()))
        # A hedge can be slow too. Another is worth it only where the provider is known to be quicker.
        again = len(self._running) < _MOST_AT_ONCE and not self._context.record(oldest.route).learning(
            self._context.topic
        )
        turn = other or (_Turn(oldest.route, oldest.tries) if again or not self._context.hedged else None)
        failover = other is not None and self._context.record(slow.route).suspect
        if turn and (failover or await self._context.take_hedge(slow.route, turn.route, len(turn.route.exchanges))):
            self._start(turn)

    async def _give_up(self) -> None:
        for turn in self._running.values():
            self._causes[turn.name] = ProviderError(Failure.TIMEOUT, "the call ran out of time")
        await cancel(list(self._running))
        self._running.clear()

    def _strike_the_slow(self, winner: Route[T] | None) -> None:
        for turn in self._running.values():
            if turn.route is not winner and turn.attempt and self._now() >= turn.attempt.slow_at - 0.001:
                self._causes[turn.name] = SearchportError("was slow")
                # One slow request among later ones that were answered is the tail, not a hang.
                if self._context.record(turn.route).proved_at <= turn.attempt.started:
                    self._context.failed(turn.route, ProviderError(Failure.TIMEOUT))

    def _finish(self, answer: Answer[T]) -> Answer[T]:
        self._strike_the_slow(answer.route)
        names, place = [route.provider.name for route in self._routes], self._routes.index(answer.route)
        self._call.counts["failovers"] += place > 0
        passed = {name: str(self._causes.get(name, "at its rate limit")) for name in names[:place]}
        asked = [name for name in names[place + 1 :] if name in self._causes and answer is self._empty]
        consulted = {name: str(self._causes[name]) for name in asked}
        return replace(answer, passed=passed, consulted=consulted, hedged=self._context.hedged)

    def _failure(self) -> SearchportError:
        untried = ProviderError(Failure.TIMEOUT, "no time was left to ask it")
        return no_answer({each.provider.name: self._causes.get(each.provider.name, untried) for each in self._routes})
