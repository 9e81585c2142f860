"""The request of `status`."""

from dataclasses import dataclass

from searchport.api.requests.base import Request
from searchport.api.results.status import Status


@dataclass(frozen=True, kw_only=True)
class StatusRequest(Request[Status]):
    pass
