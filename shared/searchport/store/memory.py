from collections import OrderedDict
from typing import Generic, TypeVar

from searchport.util.clock import Clock

T = TypeVar("T")


class LruCache(Generic[T]):
    """A bounded cache in front of the store. The entries used longest ago go first."""

    def __init__(self, capacity: int, clock: Clock) -> None:
        self._capacity, self._clock = capacity, clock
        self._entries: OrderedDict[str, tuple[T, float, int]] = OrderedDict()
        self._weight = 0

    def get(self, key: str) -> T | None:
        entry = self._entries.get(key)
        if entry is None or entry[1] <= self._clock():
            return None
        self._entries.move_to_end(key)
        return entry[0]

    def put(self, key: str, value: T, ttl: float, weight: int = 1) -> None:
        if old := self._entries.pop(key, None):
            self._weight -= old[2]
        self._entries[key] = (value, self._clock() + ttl, weight)
        self._weight += weight
        while self._weight > self._capacity:
            self._weight -= self._entries.popitem(last=False)[1][2]
