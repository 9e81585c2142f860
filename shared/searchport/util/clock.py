from collections.abc import Callable
from datetime import UTC, datetime

# Seconds since the epoch. Durations and deadlines use the event loop's time instead.
Clock = Callable[[], float]

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
# How far two instances' clocks are taken to differ at most.
MAX_CLOCK_SKEW = MINUTE


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def timestamp(seconds: float) -> str:
    return moment(seconds).strftime("%Y-%m-%dT%H:%M:%SZ")
