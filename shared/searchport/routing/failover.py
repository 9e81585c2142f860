"""Failover, retries and hedging for one request."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from searchport.access.budget import BudgetUnavailable
from searchport.errors import Failure, ProviderError, SearchportError, no_answer
from searchport.routing.attempt import Attempt
from searchport.routing.context import MIN_SECONDS_TO_SEND, RequestContext
from searchport.routing.route import Answer, Route
from searchport.routing.turns import Turn, TurnQueue
from searchport.util.aio import cancel, has_passed
from searchport.util.clock import timestamp

T = TypeVar("T")

# Sending to a provider that has told us to stop only makes it worse. Any other cooldown ends when nobody else is left.
_STRICT_COOLDOWNS = (Failure.THROTTLED, Failure.BLOCKED)
_RECHECK_SECONDS = 0.25
_MAX_IN_FLIGHT = 3


@dataclass
class _InFlight(Generic[T]):
    """An attempt that is under way, and when to look at it next."""

    turn: Turn[T]
    attempt: Attempt[T]
    hedge_check_at: float
    overdue_check_at: float
    resent: bool = False

    @property
    def route(self) -> Route[T]:
        return self.turn.route


class Failover(Generic[T]):
    """Runs attempts until one answers.

    One attempt runs at a time, and a failure starts the next. A slow attempt is joined by another, as a hedge or once
    it is overdue, and the first answer wins.
    """

    def __init__(self, context: RequestContext, routes: Sequence[Route[T]]) -> None:
        self._context = context
        self._call = context.call
        self._routes = routes
        self._now = asyncio.get_running_loop().time
        # Oldest first.
        self._in_flight: dict[asyncio.Task[Answer[T]], _InFlight[T]] = {}
        # Why each provider has given no answer so far, by name.
        self._causes: dict[str, SearchportError] = {}
        # An empty answer, held back while another provider gives a second opinion.
        self._empty: Answer[T] | None = None
        self._queue = TurnQueue[T](context)
        for route in routes:
            self._queue.add(self._first_turn(route))

    async def run(self) -> Answer[T]:
        """The first answer. Raises `NoAnswer` or `BudgetError`, and leaves nothing running either way."""
        try:
            while self._in_flight or await self._start_next():
                answer = await self._watch()
                if answer:
                    return self._finish(answer)
        except asyncio.CancelledError:
            self._record_slow_losers(winner=None)
            raise
        finally:
            await cancel(list(self._in_flight))
        if self._empty:
            return self._finish(self._empty)
        raise self._failure()

    def _first_turn(self, route: Route[T]) -> Turn[T]:
        breaker = self._context.breaker(route)
        cooldown = breaker.cooldown_left(self._context.topic, self._context.clock())
        if cooldown <= 0 or breaker.kind is None:
            return Turn(route)
        until = timestamp(breaker.rest_until)
        self._causes[route.provider.name] = ProviderError(breaker.kind, f"resting until {until}")
        if breaker.kind in _STRICT_COOLDOWNS:
            return Turn(route, not_before=self._now() + cooldown, cooling_down=True)
        return Turn(route, cooling_down=True)

    async def _start_next(self) -> bool:
        """Starts the next turn, waiting for it if need be. Returns False when none is left."""
        # An empty result is worth a second opinion, but not a retry or a provider that is cooling down.
        while turn := self._queue.best(fresh_only=self._empty is not None):
            if turn.not_before <= self._now():
                self._start(turn)
                return True
            await asyncio.sleep(turn.not_before - self._now())
            turn.not_before = 0.0
        return False

    def _start(self, turn: Turn[T]) -> None:
        self._queue.discard(turn)
        attempt = Attempt(self._context, turn.route)
        task = asyncio.create_task(attempt.run())
        self._in_flight[task] = _InFlight(turn, attempt, attempt.slow_at, attempt.overdue_at)

    async def _watch(self) -> Answer[T] | None:
        """Waits until an attempt ends or the newest needs a look, and acts on it. Returns any final answer."""
        newest = next(reversed(self._in_flight.values()))
        wake_at = min(self._call.deadline, newest.overdue_check_at)
        if self._context.policy.hedge or self._empty:
            wake_at = min(wake_at, newest.hedge_check_at)
        timeout = max(0.0, wake_at - self._now())
        done, _ = await asyncio.wait(self._in_flight, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)

        if done:
            return self._collect_all(done)
        if has_passed(self._call.deadline):
            await self._give_up()
        elif self._empty:
            # There is an answer, and a second opinion is not worth an unusual wait.
            return self._empty
        elif has_passed(newest.overdue_check_at):
            self._go_around(newest)
        elif self._context.policy.hedge:
            await self._hedge(newest)
        return None

    def _collect_all(self, done: "set[asyncio.Task[Answer[T]]]") -> Answer[T] | None:
        for task in [task for task in self._in_flight if task in done]:
            turn = self._in_flight.pop(task).turn
            try:
                answer = self._accept(task.result())
            except SearchportError as error:
                self._after_failure(turn, error)
                continue
            if answer:
                return answer

        # If a hedge has failed while the slow request still runs, the next provider takes the hedge's place.
        all_are_stalled = all(each.attempt.is_stalled for each in self._in_flight.values())
        if self._in_flight and all_are_stalled and not self._empty:
            replacement = self._queue.best(fresh_only=True)
            if replacement:
                self._start(replacement)
        return None

    def _accept(self, answer: Answer[T]) -> Answer[T] | None:
        """The final answer, or None when this one is empty and another provider can give a second opinion."""
        route = answer.route
        if not route.is_empty(answer.values):
            return answer
        self._causes[route.provider.name] = SearchportError("no results")
        if self._empty:
            return self._empty
        another_is_running = any(each.route is not route for each in self._in_flight.values())
        if not another_is_running and not self._queue.best(fresh_only=True):
            return answer
        self._empty = answer
        return None

    def _after_failure(self, turn: Turn[T], error: SearchportError) -> None:
        self._causes[turn.route.provider.name] = error
        if isinstance(error, BudgetUnavailable):
            # Each further reservation would wait for the store as well, and might be booked without our knowing.
            for paid in [each for each in self._queue.turns if each.route.is_paid]:
                self._queue.discard(paid)
                self._causes[paid.route.provider.name] = error
            return

        retry = turn.retry + 1
        backoff = self._context.backoff(error, retry)
        is_queued = any(each.route is turn.route for each in self._queue.turns)
        if backoff is None or turn.cooling_down or is_queued or self._copies_in_flight(turn.route):
            return
        self._queue.add(Turn(turn.route, retry, not_before=self._now() + backoff))

    async def _hedge(self, slow: _InFlight[T]) -> None:
        """Starts a second request beside a slow one, if there is credit for it."""
        context = self._context
        # Other calls may earn credit, or find the provider down, while this one waits.
        slow.hedge_check_at = self._next_check(slow.attempt.slow_at)
        if not slow.attempt.is_slow or slow.attempt.has_responded or self._call.remaining() < MIN_SECONDS_TO_SEND:
            return
        is_recheck = self._now() > slow.attempt.slow_at + _RECHECK_SECONDS / 2
        if is_recheck and not context.hedged:
            self._call.defer(context.health.refresh())

        other = self._queue.best(fresh_only=True)
        if other and context.breaker(slow.route).tripped:
            # Leaving a provider that is known to be failing is failover, and needs no credit.
            self._start(other)
            return
        turn = other or self._copy_of_oldest()
        if turn and await context.take_hedge(slow.route, turn.route, len(turn.route.exchanges)):
            self._start(turn)

    def _copy_of_oldest(self) -> Turn[T] | None:
        """The hedge to send when no other provider is left."""
        oldest = next(iter(self._in_flight.values()))
        if self._context.hedged:
            # The hedge is slow too. Another is worth it only where the provider is known to be quicker than this.
            knows_latency = self._context.breaker(oldest.route).knows_latency(self._context.topic)
            if not knows_latency or len(self._in_flight) >= _MAX_IN_FLIGHT:
                return None
        return Turn(oldest.route, oldest.turn.retry)

    def _go_around(self, overdue: _InFlight[T]) -> None:
        """Starts whoever is left beside an overdue request. With nobody left, it has the rest of the call."""
        attempt = overdue.attempt
        overdue.overdue_check_at = self._next_check(attempt.overdue_at)
        if not attempt.is_overdue or attempt.has_responded or self._call.remaining() < MIN_SECONDS_TO_SEND:
            return
        turn = self._queue.best(fresh_only=False)
        if turn and turn.not_before <= self._now():
            self._start(turn)
            return
        is_only_try = not overdue.resent and not overdue.turn.retry and self._copies_in_flight(overdue.route) == 1
        if is_only_try and self._context.may_resend_overdue(overdue.route):
            overdue.resent = True
            self._start(Turn(overdue.route, retry=1))

    async def _give_up(self) -> None:
        for each in self._in_flight.values():
            error = ProviderError(Failure.TIMEOUT, "the call ran out of time")
            self._causes[each.route.provider.name] = error
            # A request that started late has not had a fair chance, and says nothing about its provider.
            if each.attempt.is_overdue:
                self._context.record_failure(each.route, error)
        await cancel(list(self._in_flight))
        self._in_flight.clear()

    def _record_slow_losers(self, winner: Route[T] | None) -> None:
        """Counts a timeout for each slow request that is about to be cancelled."""
        for each in self._in_flight.values():
            is_slow = each.attempt.is_slow or each.attempt.is_overdue
            if each.route is winner or not is_slow:
                continue
            self._causes[each.route.provider.name] = SearchportError("was slow")
            # One slow request among later ones that were answered is tail latency, not a hang.
            answered_since = self._context.breaker(each.route).proved_at > each.attempt.sent_at
            if not answered_since:
                self._context.record_failure(each.route, ProviderError(Failure.TIMEOUT))

    def _finish(self, answer: Answer[T]) -> Answer[T]:
        """The answer, with what became of the other providers."""
        self._record_slow_losers(winner=answer.route)
        names = [route.provider.name for route in self._routes]
        place = self._routes.index(answer.route)
        if place > 0:
            self._call.counts["failovers"] += 1

        passed = {name: str(self._causes.get(name, "at its rate limit")) for name in names[:place]}
        consulted = {}
        if answer is self._empty:
            consulted = {name: str(self._causes[name]) for name in names[place + 1 :] if name in self._causes}
        return replace(answer, passed=passed, consulted=consulted, hedged=self._context.hedged)

    def _failure(self) -> SearchportError:
        never_asked = ProviderError(Failure.TIMEOUT, "no time was left to ask it")
        names = [route.provider.name for route in self._routes]
        return no_answer({name: self._causes.get(name, never_asked) for name in names})

    def _next_check(self, due: float) -> float:
        """At `due`, which moves while a reservation is being made, and from then on at intervals."""
        return self._now() + _RECHECK_SECONDS if has_passed(due) else due

    def _copies_in_flight(self, route: Route[T]) -> int:
        return sum(each.route is route for each in self._in_flight.values())
