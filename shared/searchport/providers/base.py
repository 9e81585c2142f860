"""What a provider file fills in. Sending, retries, deadlines, health and spend belong to `routing`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from email.utils import mktime_tz, parsedate_tz
from typing import ClassVar, TypeVar

from searchport.access.prices import Price
from searchport.errors import Failure, ProviderError
from searchport.providers.exchange import Exchange, Reply
from searchport.providers.query import Query
from searchport.providers.results import Article, Plan
from searchport.settings import Settings
from searchport.util.clock import DAY, MINUTE, Clock

T = TypeVar("T")

# How long a reader may spend on a page, so that its own answer arrives before we give up on it.
READ_SECONDS = 15
NOT_LIVE = "the reader cannot be told to fetch afresh, so this may be its stored copy"

# Requests a second to a provider that we have no account with, unless it states a rate of its own.
_KEYLESS_RATE = 3
_USUAL_FAILURES = {
    400: Failure.REFUSED,
    401: Failure.BAD_KEY,
    402: Failure.NO_CREDIT,
    403: Failure.BAD_KEY,
    408: Failure.TIMEOUT,
    413: Failure.REFUSED,
    414: Failure.REFUSED,
    422: Failure.REFUSED,
    429: Failure.THROTTLED,
}


class Firewalled(ProviderError):
    """A firewall in front of an API refused us. One odd query can set that off, so it counts only as an outage."""

    def __init__(self) -> None:
        super().__init__(Failure.OUTAGE, "HTTP 403 from a firewall")


class Provider:
    """One vendor in one role. A vendor's roles share its name, so that one name bars or paces them all."""

    name: ClassVar[str]
    # Other names that settings and callers may use for it.
    aliases: ClassVar[tuple[str, ...]] = ()
    default_url: ClassVar[str] = ""
    # The variable that holds its key, if it takes one.
    key_variable: ClassVar[str] = ""
    # Other settings that it reads, which `setup` copies to a stack along with its key.
    other_variables: ClassVar[tuple[str, ...]] = ()
    # The units that its requests are billed in, under the names that `SEARCH_PRICES` uses.
    prices: ClassVar[Mapping[str, Price]] = {}
    # Statuses that mean something else here than they usually do.
    failures: ClassVar[Mapping[int, Failure]] = {}
    # Whether its contract says that a 408 or a 5xx is not billed. Any other 4xx never is.
    errors_are_free: ClassVar[bool] = False
    # Requests a second when `SEARCH_RATE_LIMITS` does not name it.
    rate: float | None = None
    # What `doctor` suggests when no connection can be made, where its address is not the likely cause.
    unreachable_advice: ClassVar[str] = ""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.settings = settings
        self.clock = clock
        self.key = settings.secret(self.key_variable)
        self.base_url = settings.address(self.url_variable(), self.default_url)

    @classmethod
    def url_variable(cls) -> str:
        """The variable that holds its address."""
        return f"{cls.name.upper()}_BASE_URL"

    @classmethod
    def switch(cls) -> str:
        """The setting that turns it on."""
        return cls.key_variable

    @property
    def configured(self) -> bool:
        """Whether the owner has turned it on."""
        return bool(self.key)

    @property
    def usable(self) -> bool:
        """Whether it can be sent a request."""
        return self.configured

    @property
    def identity(self) -> str:
        """The settings that its health depends on: a corrected one is not held to the old one's failures.

        It holds the key, so only its digest may be stored.
        """
        return self.key + self.base_url

    @property
    def thorough(self) -> bool:
        """Whether to ask for its better, dearer mode. Access without a key comes in one mode only."""
        return self.settings.search_depth == "thorough" and self.configured

    def bearer(self) -> dict[str, str]:
        """The Authorization header, if there is a key."""
        if not self.key:
            return {}
        return {"Authorization": f"Bearer {self.key}"}

    def billed_with_key(self, exchange: Exchange[T]) -> Exchange[T]:
        """The exchange at a vendor that bills only those who send a key, whatever a keyless reply says it used."""
        if self.key:
            return exchange
        return replace(exchange, units={}, billed=lambda reply: None)

    def kind(self, reply: Reply) -> Failure:
        """What a reply that is not a 2xx means."""
        if reply.status in self.failures:
            return self.failures[reply.status]
        # An API refuses a key in JSON.
        if reply.is_firewall:
            return Failure.OUTAGE
        return _USUAL_FAILURES.get(reply.status, Failure.OUTAGE)

    def retry_after(self, reply: Reply) -> float | None:
        """How many seconds the provider asks us to wait."""
        value = reply.headers.get("retry-after", "")
        try:
            date = parsedate_tz(value)
            seconds = mktime_tz(date) - reply.at if date else float(value)
        except (ValueError, OverflowError):
            return None
        return sensible_wait(seconds)

    def advice(self, kind: Failure, reply: Reply) -> str:
        """What the owner can do about a failure, or "". Our own words, since the provider's may echo the key."""
        if kind is Failure.BAD_KEY and self.key_variable:
            return f"check {self.key_variable}"
        if kind is Failure.THROTTLED and self.key_variable and not self.key:
            return f"{self.key_variable} raises the limit"
        return ""

    def failure(self, reply: Reply) -> ProviderError:
        """The error for a reply that is not a 2xx."""
        kind = self.kind(reply)
        if kind is Failure.OUTAGE and reply.is_firewall:
            return Firewalled()
        return self._error(kind, reply)

    def _error(self, kind: Failure, reply: Reply) -> ProviderError:
        detail = f"HTTP {reply.status}"
        if advice := self.advice(kind, reply):
            detail += f"; {advice}"
        return ProviderError(kind, detail, retry_after=self.retry_after(reply))

    def balance(self) -> Exchange[str] | None:
        """A free request that says what is left on the account, such as "2,500 credits"."""
        return None


def sensible_wait(seconds: object) -> float | None:
    """A wait that a provider asked for, unless it is not a number or is longer than a day."""
    if isinstance(seconds, int | float) and seconds <= DAY:
        return max(0.0, seconds)
    return None


class SelfHosted(Provider):
    """A provider that is turned on by its address, and not by a key."""

    @classmethod
    def switch(cls) -> str:
        return cls.url_variable()

    @property
    def configured(self) -> bool:
        return bool(self.base_url)


class Searcher(Provider, ABC):
    """A provider of search results."""

    types: ClassVar[frozenset[str]] = frozenset({"web"})
    # Whether it answers without a key, by its vendor's own offer or from a public results page.
    key_optional: ClassVar[bool] = False
    # Whether it answers any web query, and so belongs in the default failover order once it is configured.
    general: ClassVar[bool] = True
    # The types for which it is in the failover order although nobody named it, as a specialist in them.
    default_for: ClassVar[frozenset[str]] = frozenset()
    # Whose key it is, where to get one and what it gives, if it is free and takes no card.
    free_key: ClassVar[str] = ""
    # The engine that reads this vendor's public results page. It is suggested when there is no key, and barred with it.
    results_page: ClassVar[str] = ""
    # Whether it obeys `site:` in a query's words. If not, those become its domain lists.
    reads_site_operator: ClassVar[bool] = True
    # The longest that its results may be stored, in seconds, where its terms set a limit.
    keep_for: ClassVar[float] = DAY

    def __init__(self, settings: Settings, clock: Clock) -> None:
        super().__init__(settings, clock)
        if self.keyless and self.rate is None:
            self.rate = _KEYLESS_RATE

    @property
    def usable(self) -> bool:
        return self.configured or self.key_optional

    @property
    def keyless(self) -> bool:
        """Whether it is being used with no account, and so may turn us away at any time."""
        return self.key_optional and not self.key

    def has_evidence_mode(self, query: Query) -> bool:
        """Whether `for_evidence` changes what it would be sent for this query."""
        return False

    @abstractmethod
    def plan(self, query: Query) -> Plan:
        """The requests for a query whose type is one of `types`."""

    def failure(self, reply: Reply) -> ProviderError:
        error = super().failure(reply)
        if not self.keyless:
            return error
        if error.kind in (Failure.BAD_KEY, Failure.NO_CREDIT) or reply.is_firewall:
            # With no key there is no account to blame: the vendor has turned this address away.
            return self._error(Failure.BLOCKED, reply)
        if error.kind is Failure.THROTTLED and error.retry_after is None:
            # A keyless allowance is for an hour or a day, so a retry within seconds would only pester the vendor.
            error.retry_after = MINUTE
        return error


class Reader(Provider, ABC):
    """A provider that fetches a page for us. It sees the page's address, so it is never used without a key."""

    @abstractmethod
    def read(self, url: str, *, fresh: bool) -> Exchange[Article]:
        """The request for a page. A failure that is the page's and not the reader's is `Failure.REFUSED`."""
