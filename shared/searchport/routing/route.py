"""What the router is given and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from searchport.errors import SearchportError
from searchport.providers.base import Provider
from searchport.providers.exchange import Exchange

T = TypeVar("T")


@dataclass(frozen=True)
class Policy:
    """How one kind of request is sent. Times are in seconds."""

    # Each provider has a circuit breaker for each purpose: a reader's outage does not stop the same vendor's search.
    purpose: str
    # When a request is cancelled.
    timeout: float
    # How often a provider is asked again once no other is left, and the first backoff, which then doubles.
    retries: int = 0
    retry_base: float = 0.5
    hedge: bool = False
    # When the next provider is started. The overdue request goes on, as it is paid for and may yet answer first.
    overdue_after: float = float("inf")


@dataclass(frozen=True, eq=False)
class Route(Generic[T]):
    """One provider's way to an answer. The exchanges are sent together."""

    provider: Provider
    exchanges: Sequence[Exchange[T]]
    # An empty answer gets a second opinion from the next route.
    is_empty: Callable[[list[T]], bool] = lambda values: False

    @property
    def is_paid(self) -> bool:
        return any(exchange.units for exchange in self.exchanges)


@dataclass(frozen=True)
class Answer(Generic[T]):
    """What the route that won gave, and what became of the others."""

    route: Route[T]
    # One for each exchange that succeeded, in order. The first exchange always did.
    values: list[T]
    # The positions of the exchanges that have no value, and why the first of them has none.
    missing: Sequence[int] = ()
    shortfall: SearchportError | None = None
    # By provider name: why those ahead in the order were passed over, and what those asked for a second opinion said.
    passed: dict[str, str] = field(default_factory=dict)
    consulted: dict[str, str] = field(default_factory=dict)
    hedged: bool = False
