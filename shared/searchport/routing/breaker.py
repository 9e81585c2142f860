"""One provider's circuit breaker, and the latencies that set its hedge delay. It does no I/O."""

from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from searchport.errors import Failure
from searchport.util.clock import HOUR, MINUTE


class TripRule(NamedTuple):
    """How many failures in a row open the breaker, and for how many seconds the first time."""

    threshold: int
    cooldown: float


# A failure that is not listed says nothing about the provider's health.
TRIP_RULES = {
    Failure.BAD_KEY: TripRule(1, 5 * MINUTE),
    Failure.BAD_MODEL: TripRule(1, 5 * MINUTE),
    Failure.NO_CREDIT: TripRule(1, 5 * MINUTE),
    Failure.BLOCKED: TripRule(1, 2 * MINUTE),
    Failure.THROTTLED: TripRule(1, 1),
    Failure.TIMEOUT: TripRule(2, 30),
    Failure.OUTAGE: TripRule(3, 30),
    Failure.MALFORMED: TripRule(3, 30),
}
_MAX_COOLDOWN = 5 * MINUTE
_MAX_RETRY_AFTER = HOUR
_FORGET_FAILURES_AFTER = 15 * MINUTE

# A token bucket. Each request earns this share of a hedge, and this many can be saved up: at most 10 in any 100.
_HEDGE_SHARE = 0.07
_HEDGE_BURST = 3.0

_SAMPLES_KEPT = 12
_ENOUGH_SAMPLES = 3
_HEDGE_DELAY_WITHOUT_HISTORY = 2.0
_MIN_HEDGE_DELAY = 0.35
_MAX_BACKED_OFF_HEDGE_DELAY = 6.0


@dataclass
class CircuitBreaker:
    """What is known about one provider for one purpose. A `topic` is a type of search, and times are the wall clock's.

    This is stored as it is, and a rolled-back stack fails on a field that it does not know. So none may be added or
    renamed, and a cooldown is still a "rest" in their names.
    """

    # Recent seconds per answer, by topic.
    latency: dict[str, list[float]] = field(default_factory=dict)
    hedge_credit: float = _HEDGE_BURST
    requests: int = 0
    hedges: int = 0
    # When the newest request that it answered was sent.
    proved_at: float = 0.0
    # The latest `Failure`'s name, and how many failures there have been in a row.
    failure: str = ""
    strikes: int = 0
    # Fingerprints of the query and of the call that failed last.
    suspects: list[str] = field(default_factory=list)
    # The one topic that has been failing, or "" when the whole provider has.
    only: str = ""
    failed_at: float = 0.0
    # How many cooldowns there have been in a row, and when the latest ends.
    rests: int = 0
    rest_until: float = 0.0
    # Rises with every save, which tells a newer copy from an older one.
    serial: int = 0

    @property
    def kind(self) -> Failure | None:
        """The latest failure, or None when the provider has answered since."""
        return Failure.__members__.get(self.failure)

    @property
    def tripped(self) -> bool:
        """Whether it is open or half open: it has had a cooldown, and no answer since."""
        return self.rests > 0

    def cooldown_left(self, topic: str, now: float) -> float:
        if self.only not in ("", topic):
            return 0.0
        return max(0.0, self.rest_until - now)

    def knows_latency(self, topic: str) -> bool:
        return len(self.latency.get(topic, ())) >= _ENOUGH_SAMPLES

    def usual(self, topic: str) -> float | None:
        """The median seconds per answer, if there has been one."""
        samples = self.latency.get(topic)
        return median(samples) if samples else None

    def hedge_delay(self, topic: str) -> float:
        """How long a request may take before it counts as unusually slow."""
        samples = sorted(self.latency.get(topic, ()))
        if self.knows_latency(topic):
            # The second slowest, so that one outlier does not set the pace.
            delay = max(_MIN_HEDGE_DELAY, 2.5 * median(samples), 1.5 * samples[-2])
        else:
            delay = max(_HEDGE_DELAY_WITHOUT_HISTORY, 1.5 * max(samples, default=0.0))
        if self.kind is not Failure.TIMEOUT:
            return delay
        # A request that loses to its hedge is cancelled, and never shows how long it needed. Waiting longer next
        # time tells a provider that has become slow from one that hangs.
        backed_off = min(delay * 2.0 ** min(self.strikes, 5), _MAX_BACKED_OFF_HEDGE_DELAY)
        return max(delay, backed_off)

    def record_success(self, topic: str, seconds: float | None, requests: int, sent_at: float) -> None:
        """Counts answered requests. `seconds` is None when they were not timed fairly, as after a retry."""
        self.requests += requests
        self.proved_at = max(self.proved_at, sent_at)
        self.hedge_credit = min(_HEDGE_BURST, self.hedge_credit + _HEDGE_SHARE * requests)
        if seconds is not None:
            samples = [*self.latency.get(topic, ()), round(seconds, 3)]
            self.latency[topic] = samples[-_SAMPLES_KEPT:]
        # An answer that was on its way before the failure does not show a recovery.
        if sent_at >= self.failed_at:
            self._close()

    def record_hedge(self, requests: int) -> None:
        self.hedges += requests
        self.hedge_credit -= requests

    def record_failure(
        self, kind: Failure, topic: str, suspects: list[str], retry_after: float | None, now: float
    ) -> None:
        """Counts a failure that is in `TRIP_RULES`, and opens the breaker if it is one too many."""
        if now - self.failed_at > _FORGET_FAILURES_AFTER:
            self._close()
        if self.cooldown_left(topic, now):
            return

        rule = TRIP_RULES[kind]
        # A rejected key or an empty balance is the whole provider's problem. An outage may be one request's.
        may_be_local = rule.threshold > 1
        # One query or one call that keeps failing says more about itself than about the provider.
        is_repeat = not set(suspects).isdisjoint(self.suspects)
        if may_be_local and is_repeat and not self.tripped:
            return

        no_other_topic_failed = not self.strikes or self.only == topic
        if may_be_local and topic != "web" and no_other_topic_failed:
            self.only = topic
        else:
            self.only = ""
        self.failure = kind.name
        self.suspects = suspects
        self.failed_at = now
        self.strikes += 1
        if self.strikes >= rule.threshold:
            self._open(rule, retry_after, now)

    def _open(self, rule: TripRule, retry_after: float | None, now: float) -> None:
        if retry_after is None:
            cooldown = min(rule.cooldown * 2 ** min(self.rests, 10), _MAX_COOLDOWN)
        else:
            cooldown = min(retry_after, _MAX_RETRY_AFTER)
        self.rest_until = now + cooldown
        self.rests += 1

    def _close(self) -> None:
        self.failure = ""
        self.suspects = []
        self.only = ""
        self.strikes = 0
        self.rests = 0
        self.rest_until = 0.0
