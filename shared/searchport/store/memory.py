"""Process memory, which is only ever a cache in front of the store."""

from collections import OrderedDict
from dataclasses import dataclass
from typing import Generic, TypeVar

from searchport.util.clock import Clock

T = TypeVar("T")


@dataclass(frozen=True)
class _Entry(Generic[T]):
    value: T
    weight: int
    stored_at: float
    ttl: float


class LruCache(Generic[T]):
    """Values whose weights add up to `capacity` at most. Those used longest ago go first."""

    def __init__(self, capacity: int, clock: Clock) -> None:
        self._capacity = capacity
        self._clock = clock
        self._entries: OrderedDict[str, _Entry[T]] = OrderedDict()
        self._weight = 0

    def get(self, key: str) -> T | None:
        entry = self._entries.get(key)
        if entry is None:
            return None
        # Negative when the clock has stepped back, which must not lengthen a life, such as a revoked key's.
        age = self._clock() - entry.stored_at
        if not 0 <= age < entry.ttl:
            self.discard(key)
            return None
        self._entries.move_to_end(key)
        return entry.value

    def put(self, key: str, value: T, ttl: float, weight: int = 1) -> None:
        self.discard(key)
        self._entries[key] = _Entry(value, weight, self._clock(), ttl)
        self._weight += weight
        while self._weight > self._capacity:
            least_recent = next(iter(self._entries))
            self.discard(least_recent)

    def discard(self, key: str) -> None:
        entry = self._entries.pop(key, None)
        if entry:
            self._weight -= entry.weight
