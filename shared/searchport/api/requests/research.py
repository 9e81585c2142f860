"""The request of `deep_research`."""

from dataclasses import dataclass

from searchport.api.requests.fields import choice
from searchport.api.requests.filters import Scope, query_text
from searchport.api.requests.jobs import wait_seconds
from searchport.api.results.jobs import JobResult


@dataclass(frozen=True, kw_only=True)
class ResearchRequest(Scope[JobResult]):
    query: str = query_text("The question to research")
    depth: str = choice(
        ("basic", "standard", "deep"),
        "3, 5 or 8 searches of 3, 5 or 7 results. `deep` adds a round for what is missing",
        default="standard",
    )
    wait_seconds: float | None = wait_seconds()
