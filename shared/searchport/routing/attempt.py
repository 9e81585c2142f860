"""One try at one route: its requests are paced, sent together, and reported to the provider's circuit breaker."""

import asyncio
from typing import Generic, TypeVar

from searchport.access.budget import Reservation
from searchport.errors import Failure, ProviderError, SearchportError
from searchport.providers.exchange import Exchange
from searchport.routing.context import MIN_SECONDS_TO_SEND, RequestContext
from searchport.routing.route import Answer, Route
from searchport.util.aio import cancel, gather, has_passed

T = TypeVar("T")


class Attempt(Generic[T]):
    """A route with several exchanges asks for several pages of results.

    Once any page has come back, the provider is known to be up. The other pages are then hedged and retried one by
    one, so that those already paid for are not wasted.
    """

    def __init__(self, context: RequestContext, route: Route[T]) -> None:
        self._context = context
        self._route = route
        self._now = asyncio.get_running_loop().time
        # Booked now and not in the task, so that the next caller already sees these slots taken.
        self._rate_waits = [context.limiter.book(route.provider) for _ in route.exchanges]
        self._hedge_delay = context.breaker(route).hedge_delay(context.topic)
        self._last_error: SearchportError | None = None
        self._prepaid: dict[Exchange[T], Reservation] = {}

        # When the first request leaves, by the event loop's clock. Until its price is reserved, this is an estimate.
        self._leaves_at = self._now() + self._rate_waits[0]
        self._is_reserved = False
        # The same by the wall clock, which the breaker goes by.
        self.sent_at = context.clock() + self._rate_waits[0]
        self.has_responded = False

    @property
    def slow_at(self) -> float:
        return self._leaves_at + self._hedge_delay

    @property
    def overdue_at(self) -> float:
        return self._leaves_at + self._context.policy.overdue_after

    @property
    def is_slow(self) -> bool:
        """Time spent waiting for the store does not count: it is no fault of the provider's, and no hedge helps."""
        return self._is_reserved and has_passed(self.slow_at)

    @property
    def is_overdue(self) -> bool:
        return self._is_reserved and has_passed(self.overdue_at)

    @property
    def is_stalled(self) -> bool:
        """Whether it has taken unusually long, and nothing at all has come back."""
        return (self.is_slow or self.is_overdue) and not self.has_responded

    async def run(self) -> Answer[T]:
        """The pages that came back. Raises the first page's error if that one did not."""
        outcomes = await self._send_all()
        last_left_at = self._leaves_at + self._rate_waits[-1] - self._rate_waits[0]
        seconds = None if self._last_error else self._now() - last_left_at
        if self.has_responded and self._last_error:
            outcomes = await gather(map(self._retry_if_failed, self._route.exchanges, outcomes))

        if isinstance(outcomes[0], SearchportError):
            self._context.record_failure(self._route, outcomes[0])
            raise outcomes[0]

        values = []
        errors = {}
        for position, outcome in enumerate(outcomes):
            if isinstance(outcome, SearchportError):
                errors[position] = outcome
            else:
                values.append(outcome)
        self._context.record_success(self._route, seconds, len(values), self.sent_at)
        return Answer(self._route, values, missing=list(errors), shortfall=next(iter(errors.values()), None))

    async def _send_all(self) -> list[T | SearchportError]:
        context = self._context
        exchanges = self._route.exchanges
        if len(exchanges) > 1:
            async with context.sender.prepaid(context.call, self._route.provider, exchanges) as prepaid:
                self._on_reserved(prepaid, wait=self._rate_waits[0])
                return await gather(map(self._send_page, exchanges, self._rate_waits))

        (exchange,) = exchanges
        # Reserved after the wait, so that there is nothing to refund if another provider answers meanwhile.
        if self._rate_waits[0]:
            await asyncio.sleep(self._rate_waits[0])
        reservation = await context.sender.reserve(context.call, self._route.provider, exchange)
        self._on_reserved({exchange: reservation}, wait=0)
        return [await self._send(exchange, wait=0)]

    def _on_reserved(self, prepaid: dict[Exchange[T], Reservation], wait: float) -> None:
        self._prepaid = prepaid
        self._is_reserved = True
        self._leaves_at = self._now() + wait

    async def _send(self, exchange: Exchange[T], wait: float) -> T | SearchportError:
        """Sends one request after `wait` seconds, unless the provider has failed meanwhile."""
        if wait:
            await asyncio.sleep(wait)
            if isinstance(self._last_error, ProviderError) and not self.has_responded:
                return self._last_error

        context = self._context
        reservation = self._prepaid.pop(exchange, None)
        try:
            value = await context.sender.send(
                context.call, self._route.provider, exchange, context.policy.timeout, reservation
            )
        except SearchportError as error:
            self._last_error = error
            return error
        self.has_responded = True
        return value

    async def _send_page(self, exchange: Exchange[T], wait: float) -> T | SearchportError:
        """One of several requests. It gives up just before the call does, so that the others can still be shown."""
        original = asyncio.create_task(self._send(exchange, wait))
        copies = [original]
        try:
            async with asyncio.timeout(self._context.call.remaining() - MIN_SECONDS_TO_SEND):
                if await self._needs_a_copy(original, wait):
                    rate_wait = self._context.limiter.book(self._route.provider)
                    copies.append(asyncio.create_task(self._send(exchange, rate_wait)))
                return await _first_success(copies)
        except TimeoutError:
            return ProviderError(Failure.TIMEOUT, "the call ran out of time")
        finally:
            await cancel(copies)

    async def _needs_a_copy(self, request: "asyncio.Task[T | SearchportError]", wait: float) -> bool:
        """Waits on a page's request, and returns True if it becomes worth sending a second time."""
        context = self._context
        overdue_at = self._now() + wait + context.policy.overdue_after

        await asyncio.wait([request], timeout=wait + self._hedge_delay)
        if request.done():
            return False
        if self.has_responded and await context.take_hedge(self._route, self._route, requests=1):
            return True

        if not context.may_resend_overdue(self._route):
            return False
        await asyncio.wait([request], timeout=min(overdue_at - self._now(), context.call.remaining()))
        return self.has_responded and not request.done()

    async def _retry_if_failed(self, exchange: Exchange[T], outcome: T | SearchportError) -> T | SearchportError:
        context = self._context
        time_to_answer = min(context.policy.timeout, context.policy.overdue_after) / 2
        retry = 1
        while isinstance(outcome, SearchportError):
            backoff = context.backoff(outcome, retry)
            if backoff is None or backoff + time_to_answer > context.call.remaining():
                break
            outcome = await self._send_page(exchange, backoff + context.limiter.book(self._route.provider))
            retry += 1
        return outcome


async def _first_success(requests: "list[asyncio.Task[T | SearchportError]]") -> T | SearchportError:
    """The first value that any of the requests gives or, if all fail, the last error."""
    pending = set(requests)
    while True:
        done, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
        for request in done:
            outcome = request.result()
            if not isinstance(outcome, SearchportError):
                return outcome
        if not pending:
            return outcome
