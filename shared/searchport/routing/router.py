"""The way in to sending: search, reader, resolve, model and embedding requests all come through here."""

from collections.abc import Sequence
from typing import TypeVar

from searchport.call import Call
from searchport.providers.base import Provider
from searchport.providers.exchange import Exchange
from searchport.routing.attempt import Attempt
from searchport.routing.breaker import CircuitBreaker
from searchport.routing.context import RequestContext
from searchport.routing.failover import Failover
from searchport.routing.health import Health, breaker_name
from searchport.routing.rate_limit import RateLimiter
from searchport.routing.route import Answer, Policy, Route
from searchport.routing.sender import Sender
from searchport.util.clock import Clock

T = TypeVar("T")


class Router:
    """Gets an answer from whichever provider can give one, within the call's deadline and the caller's budget."""

    def __init__(self, sender: Sender, health: Health, limiter: RateLimiter, clock: Clock) -> None:
        self.health = health
        self.limiter = limiter
        self._sender = sender
        self._clock = clock

    async def first(
        self, call: Call, policy: Policy, routes: Sequence[Route[T]], subject: str, *, topic: str = ""
    ) -> Answer[T]:
        """The first answer from routes in order of preference. Raises `NoAnswer` or `BudgetError`.

        `subject` stands for what is asked, so that one bad query is not taken for an outage. Requests with the
        same `topic` usually take about as long.
        """
        context = await self._context(call, policy, subject, topic)
        return await Failover(context, routes).run()

    async def one(self, call: Call, policy: Policy, provider: Provider, exchange: Exchange[T], subject: str) -> T:
        """Like `first`, for a single request to a single provider."""
        answer = await self.first(call, policy, [Route(provider, [exchange])], subject)
        return answer.values[0]

    async def probe(self, call: Call, policy: Policy, provider: Provider, exchange: Exchange[T]) -> T:
        """Sends exactly one request, even during a cooldown, and raises its own `ProviderError` or `BudgetError`.

        It is paid for like any other, and the provider's circuit breaker learns from it.
        """
        context = await self._context(call, policy, subject="probe", topic="")
        answer = await Attempt(context, Route(provider, [exchange])).run()
        return answer.values[0]

    def breaker(self, provider: Provider, purpose: str) -> CircuitBreaker:
        """The provider's circuit breaker, as of the last `health.refresh()`."""
        return self.health.breaker(breaker_name(provider, purpose))

    def cooldown_left(self, provider: Provider, purpose: str, topic: str = "") -> float:
        """The seconds left of the provider's cooldown, or 0 when it is in service."""
        return self.breaker(provider, purpose).cooldown_left(topic, self._clock())

    async def _context(self, call: Call, policy: Policy, subject: str, topic: str) -> RequestContext:
        await self.health.refresh()
        return RequestContext(call, policy, subject, topic, self._sender, self.health, self.limiter, self._clock)
