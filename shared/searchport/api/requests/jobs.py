"""The requests of `resolve_links` and `get_job`."""

from dataclasses import MISSING, dataclass
from typing import Any

from searchport.api.requests.base import Request
from searchport.api.requests.fields import flag, number, text, texts
from searchport.api.results.jobs import JobResult
from searchport.util import urls

_MOST_LINKS = 500


def wait_seconds() -> Any:
    return number("Wait at most this long for the job; by default, as long as a call may", low=0, high=25, whole=False)


def _link(given: str) -> str:
    link = urls.tidy(given.strip("<>\"',"))
    if not link:
        raise ValueError(f"{given[:60]!r} is not an http or https link of at most {urls.MAX_URL_CHARS:,} characters")
    return link


@dataclass(frozen=True, kw_only=True)
class ResolveRequest(Request[JobResult]):
    search_id: str | None = text("Resolve the links of this search, and show it again")
    links: tuple[str, ...] = texts(
        "Or resolve these links", most=_MOST_LINKS, parse=_link, separator=r"\s+|,(?=http)", limit=urls.MAX_URL_CHARS
    )
    max_wait_seconds: int | None = number("How long the job may go on asking", low=1, high=3600)
    wait_seconds: float | None = wait_seconds()


@dataclass(frozen=True, kw_only=True)
class JobRequest(Request[JobResult]):
    job_id: str = text("From the tool that started the job", default=MISSING)
    wait_seconds: float | None = wait_seconds()
    offset: int = number("Where to go on from in a long result", low=0, high=1_000_000, default=0)
    cancel: bool = flag("Stop the job")
    evidence: bool = flag("In a research report's text, also show the passages that its writer saw")
