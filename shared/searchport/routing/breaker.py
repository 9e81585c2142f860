"""What is known about one provider: how long it usually takes, and whether it is resting after failures."""

from dataclasses import dataclass, field
from statistics import median

from searchport.errors import Failure
from searchport.util.clock import MINUTE

# Failure: (how many in a row start a rest, seconds of the first rest). Each further rest is twice as long.
BREAKERS = {
    Failure.BAD_KEY: (1, 5 * MINUTE),
    Failure.NO_CREDIT: (1, 5 * MINUTE),
    Failure.BLOCKED: (1, 2 * MINUTE),
    Failure.THROTTLED: (1, 1),
    Failure.TIMEOUT: (2, 30),
    Failure.OUTAGE: (3, 30),
    Failure.MALFORMED: (3, 30),
}
LONGEST_REST = 5 * MINUTE
_FORGET_AFTER = 15 * MINUTE

# Each request earns this share of a hedge, and this many can be saved up: at most 10 in any 100 requests.
HEDGE_SHARE = 0.07
HEDGE_BURST = 3.0

_SAMPLES = 12
_ENOUGH_SAMPLES = 3
_PATIENCE_UNKNOWN = 2.0
_PATIENCE_LEAST = 0.35
_PATIENCE_STRETCHED = 6.0


@dataclass
class CircuitBreaker:
    # Recent seconds per answer, by type of search.
    latency: dict[str, list[float]] = field(default_factory=dict)
    hedge_credit: float = HEDGE_BURST
    requests: int = 0
    hedges: int = 0
    # When the newest request that it answered was sent.
    proved_at: float = 0.0
    failure: str = ""
    strikes: int = 0
    # Marks of the query and of the call that failed last.
    suspects: list[str] = field(default_factory=list)
    # The one type of search that has been failing, where it is not the main one.
    only: str = ""
    failed_at: float = 0.0
    rests: int = 0
    rest_until: float = 0.0
    serial: int = 0

    @property
    def kind(self) -> Failure | None:
        return Failure[self.failure] if self.failure else None

    @property
    def suspect(self) -> bool:
        """It has rested and not answered since, so going round it is failover and not a hedge."""
        return self.rests > 0

    def learning(self, topic: str) -> bool:
        return len(self.latency.get(topic, ())) < _ENOUGH_SAMPLES

    def rest_left(self, topic: str, now: float) -> float:
        return max(0.0, self.rest_until - now) if self.only in ("", topic) else 0.0

    def usual(self, topic: str) -> float | None:
        return median(self.latency[topic]) if topic in self.latency else None

    def patience(self, topic: str) -> float:
        """How long a request may take before it counts as unusually slow."""
        samples = sorted(self.latency.get(topic, ()))
        if len(samples) < _ENOUGH_SAMPLES:
            usual = max([_PATIENCE_UNKNOWN, *(1.5 * sample for sample in samples)])
        else:
            usual = max(_PATIENCE_LEAST, 2.5 * median(samples), 1.5 * samples[-2])
        # A request that loses to its hedge never shows how long it needed. Waiting longer next time tells a
        # provider that has become slow from one that hangs.
        stretch = 2 ** min(self.strikes, 5) if self.kind is Failure.TIMEOUT else 1
        return max(usual, min(usual * stretch, _PATIENCE_STRETCHED))

    def answered(self, topic: str, seconds: float | None, requests: int, started: float) -> None:
        self.requests, self.proved_at = self.requests + requests, max(self.proved_at, started)
        self.hedge_credit = min(HEDGE_BURST, self.hedge_credit + HEDGE_SHARE * requests)
        if seconds is not None:
            self.latency[topic] = [*self.latency.get(topic, ()), round(seconds, 3)][-_SAMPLES:]
        # An answer that was on its way before the failure does not show a recovery.
        if started >= self.failed_at:
            self._recover()

    def hedged(self, requests: int) -> None:
        self.hedges += requests
        self.hedge_credit -= requests

    def failed(self, kind: Failure, topic: str, suspects: list[str], retry_after: float | None, now: float) -> None:
        if now - self.failed_at > _FORGET_AFTER:
            self._recover()
        needed, rest = BREAKERS[kind]
        # One query or one call that keeps failing says more about itself than about the provider.
        repeat = needed > 1 and not self.suspect and not set(suspects).isdisjoint(self.suspects)
        if repeat or self.rest_left(topic, now):
            return
        self.only = topic if needed > 1 and topic != "web" and (not self.strikes or self.only == topic) else ""
        self.failure, self.suspects, self.failed_at = kind.name, suspects, now
        self.strikes += 1
        if self.strikes >= needed:
            rest = min(rest * 2 ** min(self.rests, 10), LONGEST_REST)
            self.rest_until = now + (rest if retry_after is None else min(retry_after, 12 * LONGEST_REST))
            self.rests += 1

    def _recover(self) -> None:
        self.failure, self.suspects, self.only, self.strikes, self.rests, self.rest_until = "", [], "", 0, 0, 0.0
