"""Keeping to each provider's request rate within one instance."""

import asyncio
from collections import deque
from collections.abc import Mapping

from searchport.providers.base import Provider

# Requests sent a second apart can arrive less than a second apart.
_MARGIN = 1.05


class RateLimiter:
    """A sliding window for each provider. `rates` are requests a second by name, and override a provider's own."""

    def __init__(self, rates: Mapping[str, float]) -> None:
        self._rates = rates
        # When each provider's latest requests were sent, or will be, by the event loop's clock.
        self._booked: dict[str, deque[float]] = {}

    def wait(self, provider: Provider) -> float:
        """Seconds until the provider has room for a request."""
        rate = self._rates.get(provider.name, provider.rate)
        if rate is None:
            return 0.0
        burst = max(1, int(rate))
        booked = self._booked.setdefault(provider.name, deque(maxlen=burst))
        if len(booked) < burst:
            return 0.0
        window = _MARGIN * burst / rate
        return max(0.0, booked[0] + window - asyncio.get_running_loop().time())

    def book(self, provider: Provider) -> float:
        """Takes the next free slot, and gives the seconds until it."""
        wait = self.wait(provider)
        if provider.name in self._booked:
            self._booked[provider.name].append(asyncio.get_running_loop().time() + wait)
        return wait
