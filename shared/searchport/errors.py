"""The failures that a caller may see. Every message is safe to show: it holds no key and no provider's own words."""

from enum import StrEnum


class SearchportError(Exception):
    """A failure with its cause and, where there is one, what to do next."""


class BadInput(SearchportError):
    """An argument or a setting that cannot be used."""


class NotFound(BadInput):
    """A `search_id` or a `job_id` that names nothing, or nothing of this caller's."""


class OutOfTime(SearchportError):
    """The call reached its deadline with nothing to show."""


class InternalError(SearchportError):
    """A fault in searchport itself. The message gives only its type, since its own words may quote anything."""

    def __init__(self, cause: Exception) -> None:
        kind = type(cause).__name__
        super().__init__(f"searchport failed ({kind}). The owner's log has the details; other arguments may work")


class StoreError(SearchportError):
    """The store did not answer."""


class BudgetError(SearchportError):
    """A paid request was not sent, because its price could not be reserved."""


class Failure(StrEnum):
    """Why a provider gave no answer. The value is how that reads in a message."""

    OUTAGE = "unavailable"
    TIMEOUT = "timed out"
    THROTTLED = "rate limited"
    NO_CREDIT = "out of credit"
    BAD_KEY = "key rejected"
    # The model that a setting names is unknown there.
    BAD_MODEL = "wrong model"
    BLOCKED = "blocked"
    MALFORMED = "unreadable reply"
    # This one request is at fault, so it says nothing about the provider's health.
    REFUSED = "refused the request"


class ProviderError(SearchportError):
    """One provider failed. `detail` is our own wording, since a provider's may echo the key."""

    def __init__(
        self, kind: Failure, detail: str = "", *, retry_after: float | None = None, billed: bool | None = None
    ) -> None:
        super().__init__(f"{kind} ({detail})" if detail else str(kind))
        self.kind, self.detail = kind, detail
        self.retry_after = retry_after
        # None leaves it to the status: providers do not bill an HTTP error.
        self.billed = billed


class Unreachable(ProviderError):
    """No connection could be made, so nothing was billed."""

    def __init__(self, detail: str = "could not connect") -> None:
        super().__init__(Failure.OUTAGE, detail, billed=False)


class NoAnswer(SearchportError):
    """Every provider failed; `causes` has each one's reason by name."""

    def __init__(self, causes: dict[str, SearchportError]) -> None:
        super().__init__("; ".join(f"{name}: {cause}" for name, cause in causes.items()))
        self.causes = causes


def no_answer(causes: dict[str, SearchportError]) -> SearchportError:
    """The error for these causes. A spent budget is one cause, however many providers it stopped."""
    spent = all(isinstance(cause, BudgetError) for cause in causes.values())
    return next(iter(causes.values())) if spent else NoAnswer(causes)


class PageFailure(StrEnum):
    """Why a page could not be read."""

    # The address guard, or a rule of the caller's, forbids the address.
    REFUSED = "refused"
    # The site turned us away, by a status or with a bot check.
    BLOCKED = "blocked"
    # The site says that there is no such page, or none for us: any other 4xx.
    MISSING = "missing"
    # No whole answer came: an unknown host, a broken connection, a 5xx or a redirect loop.
    UNREACHABLE = "unreachable"
    TIMEOUT = "timed out"
    # It is past a stated limit on size or memory.
    TOO_LARGE = "too large"
    # It arrived, but yields no text: it is empty, locked, damaged, scanned or of an unknown format.
    UNREADABLE = "unreadable"


class PageError(SearchportError):
    """A page could not be read. `try_reader` says that a paid reader may be sent the URL and might do better."""

    def __init__(self, kind: PageFailure, message: str, *, try_reader: bool = False) -> None:
        super().__init__(message)
        self.kind = kind
        self.try_reader = try_reader

    @property
    def conclusive(self) -> bool:
        """Whether the page is walled, refused or missing, and so must not be cited even from a search snippet."""
        return self.kind in (PageFailure.BLOCKED, PageFailure.REFUSED, PageFailure.MISSING)
