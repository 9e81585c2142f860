"""What a provider file fills in. Sending, retries, deadlines, health and spend belong to `routing`."""

from abc import ABC, abstractmethod
from email.utils import mktime_tz, parsedate_tz
from typing import ClassVar

from searchport.errors import Failure, ProviderError
from searchport.providers.exchange import Exchange, Reply
from searchport.providers.query import Query
from searchport.providers.results import Article, Plan
from searchport.settings import Settings
from searchport.util.clock import DAY, Clock

# How long a reader may spend on a page, so that its own answer arrives before we give up on it.
READ_SECONDS = 15
NOT_LIVE = "the reader cannot be told to fetch afresh, so this may be its stored copy"

_FAILURES = {
    401: Failure.BAD_KEY,
    402: Failure.NO_CREDIT,
    403: Failure.BAD_KEY,
    408: Failure.TIMEOUT,
    429: Failure.THROTTLED,
    400: Failure.REFUSED,
    413: Failure.REFUSED,
    414: Failure.REFUSED,
    422: Failure.REFUSED,
}


class Provider:
    name: ClassVar[str]
    default_url: ClassVar[str] = ""
    # The variable that holds its key, if it takes one.
    key_variable: ClassVar[str] = ""
    # Statuses that mean something else here than they usually do.
    failures: ClassVar[dict[int, Failure]] = {}
    # Whether its contract says that a 5xx is not billed. A 4xx never is.
    errors_are_free: ClassVar[bool] = False
    # Requests a second when `SEARCH_RATE_LIMITS` does not name it.
    rate: ClassVar[float | None] = None

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.settings, self.clock = settings, clock
        self.key = settings.secret(self.key_variable)
        self.base_url = settings.address(self.url_variable(), self.default_url)

    @classmethod
    def url_variable(cls) -> str:
        return f"{cls.name.upper()}_BASE_URL"

    @classmethod
    def switch(cls) -> str:
        """The setting that turns it on."""
        return cls.key_variable

    @property
    def configured(self) -> bool:
        """Whether the owner has turned it on."""
        return bool(self.key)

    def kind(self, reply: Reply) -> Failure:
        """What a reply that is not a 2xx means."""
        # An API refuses a key in JSON. A page of HTML is a firewall in front of it, which one odd query can set off.
        firewall = reply.status == 403 and reply.body.lstrip().startswith(b"<")
        return self.failures.get(reply.status) or (
            Failure.OUTAGE if firewall else _FAILURES.get(reply.status, Failure.OUTAGE)
        )

    def retry_after(self, reply: Reply) -> float | None:
        """How many seconds the provider asks us to wait."""
        value = reply.headers.get("retry-after", "")
        try:
            date = parsedate_tz(value)
            seconds = mktime_tz(date) - reply.at if date else float(value)
        except (ValueError, OverflowError):
            return None
        return max(0.0, seconds) if seconds < DAY else None

    def failure(self, reply: Reply) -> ProviderError:
        """The error for a reply that is not a 2xx. It is built from the status alone, as a body may echo the key."""
        kind = self.kind(reply)
        advice = f"; check {self.key_variable}" if kind is Failure.BAD_KEY and self.key_variable else ""
        return ProviderError(kind, f"HTTP {reply.status}{advice}", retry_after=self.retry_after(reply))

    def balance(self) -> Exchange[str] | None:
        """A free request that says what is left on the account, such as "2,500 credits"."""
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
    types: ClassVar[frozenset[str]] = frozenset({"web"})
    # A scraped engine, which needs no account and may block us at any time.
    keyless: ClassVar[bool] = False
    # Whether it answers any query, and so belongs in the default failover order.
    general: ClassVar[bool] = True
    # The longest that its results may be stored, in seconds, where its terms set a limit.
    keep_for: ClassVar[float] = DAY

    @property
    def usable(self) -> bool:
        """Whether a caller may ask for it by name."""
        return self.configured or self.keyless

    @abstractmethod
    def plan(self, query: Query) -> Plan:
        """The requests for a query whose type is one of `types`."""


class Reader(Provider, ABC):
    @abstractmethod
    def read(self, url: str, *, fresh: bool) -> Exchange[Article]:
        """The request for a page. A failure that is the page's and not the reader's is `Failure.REFUSED`."""
