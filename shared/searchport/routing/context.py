"""What one routed request is sent with, and what it tells the providers' records."""

import random
from dataclasses import dataclass
from functools import partial
from typing import Any

from searchport.call import Call
from searchport.errors import Failure, ProviderError, SearchportError
from searchport.routing.breaker import BREAKERS, CircuitBreaker
from searchport.routing.health import Change, Health, lane_name
from searchport.routing.rate_limit import RateLimiter
from searchport.routing.route import Policy, Route
from searchport.routing.sender import Sender
from searchport.store.protocol import digest
from searchport.util.clock import Clock

_PASSING = (Failure.OUTAGE, Failure.TIMEOUT, Failure.THROTTLED)
# With less time than this left, a request would be paid for and never read.
LEAST_SECONDS = 0.25


@dataclass
class RequestContext:
    call: Call
    policy: Policy
    subject: str
    topic: str
    sender: Sender
    health: Health
    limiter: RateLimiter
    clock: Clock
    hedged: bool = False

    def record(self, route: Route[Any]) -> CircuitBreaker:
        return self.health.record(lane_name(route.provider, self.policy.purpose))

    def note(self, route: Route[Any], change: Change, *, urgent: bool = False) -> None:
        self.health.change(self.call, lane_name(route.provider, self.policy.purpose), change, urgent=urgent)

    def backoff(self, error: SearchportError, tries: int) -> float | None:
        """Seconds to wait before another try, or None when there should be none."""
        if not isinstance(error, ProviderError) or error.kind not in _PASSING or tries > self.policy.retries:
            return None
        jitter = random.uniform(0.5, 1.5) * self.policy.retry_base
        return float(jitter * 2 ** (tries - 1) if error.retry_after is None else error.retry_after + jitter / 4)

    def failed(self, route: Route[Any], error: SearchportError) -> None:
        if isinstance(error, ProviderError) and error.kind in BREAKERS:
            # A search_many that hangs on every query does show a hung provider.
            suspects = [digest(self.subject)[:12], *([] if error.kind is Failure.TIMEOUT else [self.call.mark])]
            facts = error.kind, self.topic, suspects, error.retry_after, self.clock()
            self.note(route, lambda record: record.failed(*facts), urgent=True)

    async def take_hedge(self, slow: Route[Any], hedge: Route[Any], requests: int) -> bool:
        """Whether a slow route may be hedged now. If so, the hedge is counted against its share."""
        if not self.policy.hedge or self.record(slow).hedge_credit < 1 or self.limiter.wait(hedge.provider) > 0:
            return False
        if not await self.health.claim_hedge(lane_name(slow.provider, self.policy.purpose)):
            return False
        self.hedged = True
        self.call.counts["hedges"] += 1
        self.note(slow, partial(CircuitBreaker.hedged, requests=requests), urgent=True)
        return True
