"""The contract between the worker and a kind of job: what a step is given, and what it answers with."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

from searchport.access.budget import Budget, Reservation
from searchport.call import Call
from searchport.errors import BudgetError
from searchport.jobs.records import KEEP_SECONDS, Job, Records
from searchport.jobs.saved import SavedWork
from searchport.store.codec import decode, encode
from searchport.store.protocol import Store
from searchport.util.clock import Clock

T = TypeVar("T")

# How money that is set aside shows in usage.
_HELD = "held"


@dataclass(frozen=True)
class Next:
    """The job goes on with this step, which may be the same one again, after `wait` seconds."""

    step: str
    progress: str
    wait: float = 0.0


@dataclass(frozen=True)
class End:
    """The job is over, with one of the statuses in `jobs.records`."""

    status: str
    progress: str
    result: dict[str, Any] | None = None
    notes: list[str] = field(default_factory=list)


class Ended(Exception):
    """The job was cancelled or given up while its step ran. Steps let this pass."""


class Step:
    """One run of one step.

    `call` carries the step's deadline and counts its cost. Changes to `job.state` and `job.notes` are stored when the
    step returns, and dropped if it raises.
    """

    def __init__(self, job: Job, call: Call, store: Store, budget: Budget, clock: Clock) -> None:
        self.job = job
        self.call = call
        self.clock = clock
        self.bytes_saved = 0
        self._store = store
        self._budget = budget
        self._records = Records(store, clock)
        self._work = SavedWork(store, job.id)

    async def once(self, name: str, work: Callable[[], Awaitable[Any]], *, ttl: float = KEEP_SECONDS) -> Any:
        """What `work` gives, as JSON data. It is saved under `name`, so a step that runs again does not pay again."""
        saved = await self.saved([name])
        if name in saved:
            return saved[name]
        await self.raise_if_ended()
        encoded = encode(await work())
        await self.save(name, encoded, ttl=ttl)
        return decode(encoded)

    async def save(self, name: str, value: Any, *, ttl: float = KEEP_SECONDS) -> None:
        """Stores a JSON value of any size, for later steps, for `Kind.salvage` and for readers of the ended job."""
        encoded = encode(value)
        self.bytes_saved += len(encoded)
        await self._work.put(name, encoded, ttl)

    async def saved(self, names: Iterable[str], *, job_id: str | None = None) -> dict[str, Any]:
        """Those of the named values that have been saved, in the order asked for.

        `job_id` reads another job's instead. Whoever started this job must have checked that it is the same caller's.
        """
        return await SavedWork(self._store, job_id or self.job.id).get_many(names)

    async def discard(self, name: str) -> None:
        await self._work.delete(name)

    async def checkpoint(self, progress: str) -> None:
        """Stores `job.state` and `job.notes` now and shows `progress`, so that a cancel or a retry starts from here."""

        def store(job: Job) -> None:
            job.state.update(self.job.state)
            job.notes = list(dict.fromkeys(self.job.notes))
            job.progress = progress

        if await self._records.change(self.job.id, store) is None:
            raise Ended

    async def raise_if_ended(self) -> None:
        current = await self._records.get(self.job.id)
        if current is None or not current.working:
            raise Ended

    async def set_aside(self, micros: int) -> None:
        """Holds money for a later step, so that nothing else can spend it. With no room, nothing is held.

        It is at most half of what the caller has left today, so the steps in between can still be paid for. It comes
        back with `release`, or when the job ends.
        """
        if not self.job.in_hand:
            standing = await self._budget.standing(self.job.caller)
            await uninterrupted(self._hold(min(micros, standing.left // 2)))

    async def release(self) -> None:
        """Gives back what `set_aside` holds, so that this step can spend it."""
        await uninterrupted(self._release())

    async def _hold(self, micros: int) -> None:
        try:
            held = await self._budget.hold(self.job.caller, _HELD, micros)
        except BudgetError:
            return

        def record(job: Job) -> None:
            job.in_hand = asdict(held)

        if await self._records.change(self.job.id, record) is None:
            await self._budget.release(self.job.caller, held)
            raise Ended
        record(self.job)

    async def _release(self) -> None:
        def take(job: Job) -> bool:
            still_held = job.in_hand is not None
            job.in_hand = None
            return still_held

        if self.job.in_hand and await self._records.change(self.job.id, take):
            await self._budget.release(self.job.caller, Reservation(**self.job.in_hand))
        self.job.in_hand = None


async def uninterrupted(work: Awaitable[T]) -> T:
    """Finishes `work` before it obeys a cancellation. It is for writes that belong together.

    Holding or releasing money takes two, to the budget and to the job. Stopped between them, it would leave money held
    that no job knows of.
    """
    task = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.gather(task, return_exceptions=True)
        raise


StepFunction = Callable[[Step], Awaitable[Next | End]]


class Kind(ABC):
    """A kind of job.

    A step must be safe to run twice, and must return before `step.call` runs out of time. It is cancelled within a
    second of its job. A `SearchportError` from it ends the job with that cause. After any other failure, the death of
    its process included, it is run again, three times in all.
    """

    @property
    @abstractmethod
    def steps(self) -> Mapping[str, StepFunction]:
        """The steps by name, which is a stored format. A job starts at the first."""

    @abstractmethod
    def time_limit(self, request: dict[str, Any]) -> float:
        """The seconds for which such a job may go on in all. One still working after that is stopped."""

    @abstractmethod
    async def salvage(self, step: Step) -> dict[str, Any] | None:
        """The result of a job that is stopped early, from its last stored state and its saved work, at no cost.

        None when there is nothing. This may run in another process, while the step itself is still running.
        """

    async def clean_up(self, step: Step) -> None:  # noqa: B027
        """Called once the job has ended, however it did, to discard saved work that must not outlive it."""
