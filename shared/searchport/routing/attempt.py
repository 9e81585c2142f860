"""One try at one route: its requests are paced, sent together, and written into the provider's record."""

import asyncio
from functools import partial
from typing import Generic, TypeVar

from searchport.access.budget import Reservation
from searchport.errors import Failure, ProviderError, SearchportError
from searchport.providers.exchange import Exchange
from searchport.routing.breaker import CircuitBreaker
from searchport.routing.context import LEAST_SECONDS, RequestContext
from searchport.routing.route import Answer, Route
from searchport.util.aio import cancel, gather

T = TypeVar("T")


class Attempt(Generic[T]):
    """Once any page has come back, the provider is known to be up. The other pages are then hedged and retried one
    by one, so that those already paid for are not wasted."""

    def __init__(self, context: RequestContext, route: Route[T]) -> None:
        self._context, self._route = context, route
        self._now = asyncio.get_running_loop().time
        # Booked now and not in the task, so that the next caller already sees these slots taken.
        self._waits = [context.limiter.book(route.provider) for _ in route.exchanges]
        self._patience = context.record(route).patience(context.topic)
        self._failure: SearchportError | None = None
        self._prepaid: dict[Exchange[T], Reservation] = {}
        self.slow_at = self._now() + self._waits[0] + self._patience
        self.started, self.alive = context.clock() + self._waits[0], False

    async def run(self) -> Answer[T]:
        context, route = self._context, self._route
        started, sent = self.started, self._now() + max(self._waits)
        if len(route.exchanges) == 1:
            outcomes = [await self._send(route.exchanges[0], self._waits[0])]
        else:
            async with context.sender.prepaid(context.call, route.provider, route.exchanges) as self._prepaid:
                outcomes = await gather(map(self._page, route.exchanges, self._waits))
        seconds = None if self._failure else self._now() - sent
        if self.alive and self._failure:
            outcomes = await gather(map(self._retried, route.exchanges, outcomes))
        if isinstance(outcomes[0], SearchportError):
            context.failed(route, outcomes[0])
            raise outcomes[0]
        values = [each for each in outcomes if not isinstance(each, SearchportError)]
        answered = partial(
            CircuitBreaker.answered, topic=context.topic, seconds=seconds, requests=len(values), started=started
        )
        context.note(route, answered, urgent=context.record(route).learning(context.topic))
        failures = {at: each for at, each in enumerate(outcomes) if isinstance(each, SearchportError)}
        return Answer(route, values, list(failures), next(iter(failures.values()), None))

    async def _send(self, exchange: Exchange[T], wait: float) -> T | SearchportError:
        if wait:
            await asyncio.sleep(wait)
            if isinstance(self._failure, ProviderError) and not self.alive:
                return self._failure
        context, paid = self._context, self._prepaid.pop(exchange, None)
        try:
            value = await context.sender.send(
                context.call, self._route.provider, exchange, context.policy.timeout, paid
            )
        except SearchportError as error:
            self._failure = error
            return error
        self.alive = True
        return value

    async def _page(self, exchange: Exchange[T], wait: float) -> T | SearchportError:
        """One of several requests. It gives up just before the call does, so that the others can still be shown."""
        copies = [asyncio.create_task(self._send(exchange, wait))]
        try:
            async with asyncio.timeout(self._context.call.remaining() - LEAST_SECONDS):
                await asyncio.wait(copies, timeout=wait + self._patience)
                if not copies[0].done() and self.alive and await self._context.take_hedge(self._route, self._route, 1):
                    copies.append(
                        asyncio.create_task(self._send(exchange, self._context.limiter.book(self._route.provider)))
                    )
                pending = set(copies)
                while True:
                    done, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
                    outcome = min((each.result() for each in done), key=lambda each: isinstance(each, SearchportError))
                    if not (pending and isinstance(outcome, SearchportError)):
                        return outcome
        except TimeoutError:
            return ProviderError(Failure.TIMEOUT, "the call ran out of time")
        finally:
            await cancel(copies)

    async def _retried(self, exchange: Exchange[T], outcome: T | SearchportError) -> T | SearchportError:
        for tries in range(1, self._context.policy.retries + 1):
            backoff = self._context.backoff(outcome, tries) if isinstance(outcome, SearchportError) else None
            if backoff is None or backoff + self._context.policy.timeout / 2 > self._context.call.remaining():
                break
            outcome = await self._page(exchange, backoff + self._context.limiter.book(self._route.provider))
        return outcome
