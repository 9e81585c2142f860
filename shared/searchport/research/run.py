"""One step of a research job, with its request and its state as types."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from searchport.jobs.step import Step
from searchport.research.request import DEPTHS, Inventory, Request
from searchport.store.codec import load
from searchport.util.clock import moment


@dataclass
class State:
    """What one step hands to the next. The field names are a stored format."""

    # Every query so far, and those of the round under way.
    queries: list[str] = field(default_factory=list)
    round: list[str] = field(default_factory=list)
    # The queries that a search engine suggested. They find pages, but are no part of the question.
    suggested: list[str] = field(default_factory=list)
    # The queries whose search failed, and the distinct causes.
    failed: list[str] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    # How many results to read in this round.
    pages: int = 0
    # The results whose pages were asked for, and those that turned out blocked, refused or missing.
    tried: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)
    # Those of the tried that failed, or have none of the question's words.
    wasted: list[str] = field(default_factory=list)
    # When to stop waiting for Google's links.
    resolve_until: float = 0.0
    # What the result lacks, which makes it partial.
    missing: list[str] = field(default_factory=list)
    # The names of saved work that may hold a provider's text, and so goes when the job ends.
    transient: list[str] = field(default_factory=list)


class Run:
    """Use it as a context manager, so that changes to `state` reach the job."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.call = step.call
        self.notes = step.job.notes
        self.request = load(Request, step.job.request)
        self.state = load(State, step.job.state)
        self.depth = DEPTHS[self.request.depth]
        self.inherited = self.request.earlier.inventory if self.request.earlier else Inventory()

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *exception: object) -> None:
        self.step.job.state.update(asdict(self.state))

    async def checkpoint(self) -> None:
        """Stores the state now, for whoever ends the job if this step does not."""
        self.step.job.state.update(asdict(self.state))
        await self.step.checkpoint(self.step.job.progress)

    @property
    def today(self) -> str:
        return moment(self.step.clock()).date().isoformat()

    @property
    def parts(self) -> list[str]:
        """The parts of the question, each as the query that was planned for it."""
        return [query for query in self.state.queries if query not in self.state.suggested]

    @property
    def seconds_left(self) -> float:
        """How long the job may still last, and so how long to keep what must not outlive it."""
        return max(self.step.job.deadline - self.step.clock(), self.call.remaining(), 1.0)

    async def saved(self, names: Iterable[str], earlier_jobs: Iterable[str]) -> dict[str, Any]:
        """Those of the named values that this job, or failing that an earlier one, has saved, in the order given."""
        wanted = list(dict.fromkeys(names))
        found: dict[str, Any] = {}
        for job_id in (self.step.job.id, *earlier_jobs):
            lacking = [name for name in wanted if name not in found]
            if lacking:
                found |= await self.step.saved(lacking, job_id=job_id)
        return {name: found[name] for name in wanted if name in found}
