"""What a job's step is given, and what it answers with."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from searchport.call import Call
from searchport.jobs.records import KEEP_SECONDS, Job, Records
from searchport.store.protocol import Store, digest
from searchport.util.clock import Clock, moment


@dataclass(frozen=True)
class Next:
    step: str
    progress: str
    wait: float = 0.0


@dataclass(frozen=True)
class End:
    status: str
    progress: str
    result: dict[str, Any] | None = None
    notes: list[str] = field(default_factory=list)


class Ended(Exception):
    """The job was cancelled or given up while its step ran."""


@dataclass
class Step:
    """A step may change `job.state` and `job.notes`; they are saved when it returns."""

    job: Job
    call: Call
    store: Store
    records: Records
    clock: Clock

    @property
    def question(self) -> str:
        return str(self.job.request["query"])

    @property
    def today(self) -> str:
        return moment(self.clock()).date().isoformat()

    @property
    def missing(self) -> list[str]:
        """What the result lacks, which makes it partial."""
        missing: list[str] = self.job.state.setdefault("missing", [])
        return missing

    async def once(self, name: str, work: Callable[[], Awaitable[Any]]) -> Any:
        """The JSON value that `work` gives. It is saved, so a step that is run again does not pay again."""
        if saved := await self.saved([name]):
            return saved[0]
        current = await self.records.get(self.job.id)
        if current is None or not current.working:
            raise Ended
        value = await work()
        await self.store.put(f"work:{self.job.id}", digest(name), value, KEEP_SECONDS)
        return value

    async def saved(self, names: list[str]) -> list[Any]:
        """The values that `once` has saved under these names, in their order."""
        keys = list(map(digest, names))
        items = {item.name: item for item in await self.store.get_many(f"work:{self.job.id}", keys)}
        return [items[key].value for key in keys if key in items]


class Kind(Protocol):
    """A kind of job. Its first step is the first in `steps`."""

    @property
    def steps(self) -> Mapping[str, Callable[[Step], Awaitable[Next | End]]]: ...

    def seconds(self, request: dict[str, Any]) -> float:
        """How long such a job may go on in all."""

    async def salvage(self, step: Step) -> dict[str, Any] | None:
        """The best result that what has been gathered so far gives, at no cost; None when there is nothing."""
