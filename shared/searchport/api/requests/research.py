"""The request of `deep_research`."""

from dataclasses import dataclass

from searchport.api.requests.fields import choice, text, texts
from searchport.api.requests.filters import Scope, query_text
from searchport.api.requests.jobs import wait_seconds
from searchport.api.requests.scrape import page_urls
from searchport.api.results.jobs import JobResult


@dataclass(frozen=True, kw_only=True)
class ResearchRequest(Scope[JobResult]):
    query: str = query_text("The question to research. Pages whose URLs it holds are read")
    depth: str = choice(
        ("basic", "standard", "deep"),
        "3, 5 or 8 searches of 3, 5 or 7 results. `deep` adds a round for what is missing",
        default="standard",
        also={"quick": "basic", "medium": "standard", "advanced": "deep"},
    )
    queries: tuple[str, ...] = texts(
        "Up to 10 searches to run, in place of a planned set. Each gets a share of the evidence",
        "Your own searches",
        most=10,
        limit=400,
    )
    urls: tuple[str, ...] = page_urls("Up to 10 pages to read as well. Each gets a share", "Also read", most=10)
    follow_up: str | None = text(
        "The `job_id` of earlier research to build on. Its searches and pages are reused at no cost",
        "Earlier job_id to build on",
    )
    instructions: str | None = text("For the report's writer: its audience, length or form", limit=2000)
    wait_seconds: float | None = wait_seconds()
