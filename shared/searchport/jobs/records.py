"""Jobs as they are stored."""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from searchport.call import Caller
from searchport.errors import StoreError
from searchport.store.codec import load
from searchport.store.protocol import Store
from searchport.util.clock import DAY, Clock

KEEP_SECONDS = 7 * DAY

WORKING = "working"
COMPLETED = "completed"
PARTIAL = "partial"
FAILED = "failed"
CANCELLED = "cancelled"

_GROUP = "job"
_ID = re.compile(r"j[0-9]{39}")
_MAX_WRITE_CONFLICTS = 8


def new_id() -> str:
    return f"j{secrets.randbits(128):039}"


@dataclass
class Job:
    """One job. The field names are a stored format, and times are seconds since the epoch."""

    id: str
    kind: str
    caller: Caller
    request: dict[str, Any]
    created: float
    updated: float
    # The step to run next, and the time before which it should not run.
    step: str
    wake_at: float
    # A reader ends a job that is still working after its time limit, or after its next heartbeat was due.
    deadline: float
    expected_by: float
    status: str = WORKING
    progress: str = "starting"
    # The running step's lease: until then, a second copy of the step waits.
    held_until: float = 0.0
    # What one step hands to the next. The record is rewritten at every heartbeat, so bulk belongs in `SavedWork`.
    state: dict[str, Any] = field(default_factory=dict)
    # Budget set aside for a later step: the fields of an `access.budget.Reservation`.
    in_hand: dict[str, Any] | None = None
    # Millionths of a dollar.
    spent: int = 0
    notes: list[str] = field(default_factory=list)
    result: dict[str, Any] | None = None

    @property
    def working(self) -> bool:
        return self.status == WORKING


class Records:
    """The stored jobs, by id."""

    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock

    async def create(self, job: Job) -> None:
        await self._store.put(_GROUP, job.id, job, KEEP_SECONDS)

    async def delete(self, job_id: str) -> None:
        await self._store.delete(_GROUP, job_id)

    async def get(self, job_id: str) -> Job | None:
        """The job, or None if there is none. `job_id` may be any text that a caller sent."""
        if not _ID.fullmatch(job_id):
            return None
        item = await self._store.get(_GROUP, job_id)
        if item is None:
            return None
        return load(Job, item.value)

    async def change(self, job_id: str, change: Callable[[Job], bool | None], *, ended_too: bool = False) -> Job | None:
        """Applies a change to a working job by compare-and-swap, and gives the job as changed.

        `change` is called again after a conflict. None means that nothing was written: the job is gone or has ended,
        or `change` returned False.
        """
        for _ in range(_MAX_WRITE_CONFLICTS):
            item = await self._store.get(_GROUP, job_id)
            if item is None:
                return None
            job = load(Job, item.value)
            if not job.working and not ended_too:
                return None
            if change(job) is False:
                return None
            job.updated = self._clock()
            if await self._store.swap(_GROUP, job_id, job, KEEP_SECONDS, expect=item.version):
                return job
        raise StoreError("the job was being changed too often to save")
