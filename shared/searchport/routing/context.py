"""What one routed request is sent with, and what it tells the providers' circuit breakers."""

import random
from dataclasses import dataclass
from functools import partial
from typing import Any

from searchport.call import Call
from searchport.errors import Failure, ProviderError, SearchportError
from searchport.routing.breaker import TRIP_RULES, CircuitBreaker
from searchport.routing.health import Change, Health, breaker_name
from searchport.routing.rate_limit import RateLimiter
from searchport.routing.route import Policy, Route
from searchport.routing.sender import Sender
from searchport.store.protocol import digest
from searchport.util.clock import Clock

# With less time than this left, a request would be paid for and never read.
MIN_SECONDS_TO_SEND = 0.25
_TRANSIENT = (Failure.OUTAGE, Failure.TIMEOUT, Failure.THROTTLED)


@dataclass
class RequestContext:
    """Shared by a `Failover` and all its attempts. `subject` and `topic` are as in `Router.first`."""

    call: Call
    policy: Policy
    subject: str
    topic: str
    sender: Sender
    health: Health
    limiter: RateLimiter
    clock: Clock
    hedged: bool = False

    def breaker(self, route: Route[Any]) -> CircuitBreaker:
        return self.health.breaker(self._breaker_name(route))

    def backoff(self, error: SearchportError, retry: int) -> float | None:
        """Seconds to wait before retry number `retry`, counted from 1, or None when there should be none."""
        if not isinstance(error, ProviderError) or error.kind not in _TRANSIENT or retry > self.policy.retries:
            return None
        jittered = random.uniform(0.5, 1.5) * self.policy.retry_base
        if error.retry_after is not None:
            return error.retry_after + jittered / 4
        return jittered * 2.0 ** (retry - 1)

    def may_resend_overdue(self, route: Route[Any]) -> bool:
        """Whether an overdue request is worth a retry alongside it.

        From a provider that is known to be quick, it has probably been lost. Any other may simply take this long.
        """
        breaker = self.breaker(route)
        is_quick = breaker.knows_latency(self.topic) and breaker.hedge_delay(self.topic) < self.policy.overdue_after
        return is_quick and self.policy.retries > 0

    def record_success(self, route: Route[Any], seconds: float | None, requests: int, sent_at: float) -> None:
        change = partial(
            CircuitBreaker.record_success, topic=self.topic, seconds=seconds, requests=requests, sent_at=sent_at
        )
        # The first few latencies are shared at once, since no instance can hedge well without them.
        self._change(route, change, urgent=not self.breaker(route).knows_latency(self.topic))

    def record_failure(self, route: Route[Any], error: SearchportError) -> None:
        if not isinstance(error, ProviderError) or error.kind not in TRIP_RULES:
            return
        suspects = [digest(self.subject)[:12]]
        # Errors on all of one call's queries may come from an argument that they share. Hangs cannot.
        if error.kind is not Failure.TIMEOUT:
            suspects.append(self.call.mark)
        change = partial(
            CircuitBreaker.record_failure,
            kind=error.kind,
            topic=self.topic,
            suspects=suspects,
            retry_after=error.retry_after,
            now=self.clock(),
        )
        self._change(route, change, urgent=True)

    async def take_hedge(self, slow: Route[Any], hedge: Route[Any], requests: int) -> bool:
        """Whether `slow` may be hedged with `hedge` now. If so, the requests count against the slow one's credit."""
        if not self.policy.hedge or self.breaker(slow).hedge_credit < 1:
            return False
        if self.limiter.wait(hedge.provider) > 0:
            return False
        if not await self.health.claim_hedge(self._breaker_name(slow)):
            return False
        self.hedged = True
        self.call.counts["hedges"] += 1
        self._change(slow, partial(CircuitBreaker.record_hedge, requests=requests), urgent=True)
        return True

    def _change(self, route: Route[Any], change: Change, *, urgent: bool) -> None:
        self.health.change(self.call, self._breaker_name(route), change, urgent=urgent)

    def _breaker_name(self, route: Route[Any]) -> str:
        return breaker_name(route.provider, self.policy.purpose)
