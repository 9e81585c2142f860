"""One request to a provider and its reply, as plain data."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

from searchport.access.prices import Units

T_co = TypeVar("T_co", covariant=True)

# An error names its cause near its start, and what follows may be an echo of the request.
_ERROR_BYTES = 4000


@dataclass(frozen=True)
class Http:
    """An HTTP request. Its key goes in `headers`, which `repr` leaves out."""

    method: str
    url: str
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    params: Mapping[str, Any] | None = None
    json: Any = None
    form: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class AwsCall:
    """A botocore operation. Its result, or `{"code", "message"}` for an error, becomes the reply's JSON."""

    service: str
    operation: str
    params: dict[str, Any]
    # None is the Region that the process runs in.
    region: str | None = None


@dataclass(frozen=True)
class Reply:
    """A provider's whole reply, whatever its status."""

    status: int
    body: bytes
    # Names are in lower case.
    headers: Mapping[str, str] = field(default_factory=dict)
    # When it arrived, in epoch seconds, for dates such as "2 days ago".
    at: float = 0.0

    @cached_property
    def json(self) -> Any:
        return json.loads(self.body, strict=False)

    @property
    def is_firewall(self) -> bool:
        """Whether this is a refusal in HTML, which comes from a firewall and not from the API behind it."""
        return self.status == 403 and self.body.lstrip().startswith(b"<")

    def value(self, *path: str) -> Any:
        """One field of an error body, or None when it is missing or the body is not JSON."""
        try:
            return at(self.json, *path)
        except (ValueError, RecursionError):
            return None

    def says(self, *path: str) -> str:
        """One text field of an error body, or "". Unlike `mentions`, a query echoed elsewhere cannot fool it."""
        value = self.value(*path)
        return value if isinstance(value, str) else ""

    def mentions(self, *phrases: str) -> bool:
        """Whether an error body holds any of these, in any letter case."""
        start = self.body[:_ERROR_BYTES].lower()
        return any(phrase.lower().encode() in start for phrase in phrases)


@dataclass(frozen=True, eq=False)
class Exchange(Generic[T_co]):
    """A request, how to read its reply, and what it costs."""

    request: Http | AwsCall
    # May raise `ProviderError`. Any other exception counts as an unreadable reply.
    parse: Callable[[Reply], T_co]
    # The most that this request can cost.
    units: Units = field(default_factory=dict)
    # What the reply says it cost, or None where it does not say.
    billed: Callable[[Reply], Units | None] = lambda reply: None
    # For a reply that refuses only this form of the request: a plainer one, no dearer, to send in its place.
    fallback: "Callable[[Reply], Exchange[T_co] | None]" = lambda reply: None


def at(value: Any, *path: str) -> Any:
    """An optional nested field; None where the way to it is missing or is not made of objects."""
    for name in path:
        if not isinstance(value, dict):
            return None
        value = value.get(name)
    return value


def given(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that have a value. False and 0 are values."""
    return {name: value for name, value in fields.items() if value not in (None, "", [], (), {})}
