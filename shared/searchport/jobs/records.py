"""Jobs as they are stored."""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from searchport.call import Caller
from searchport.errors import StoreError
from searchport.store.protocol import Store
from searchport.util.clock import DAY, Clock

KEEP_SECONDS = 7 * DAY
WORKING, COMPLETED, PARTIAL, FAILED, CANCELLED = "working", "completed", "partial", "failed", "cancelled"
_GROUP = "job"
_ID = re.compile(r"j[0-9]{39}")


def new_id() -> str:
    return f"j{secrets.randbits(128):039}"


@dataclass
class Job:
    id: str
    kind: str
    caller: Caller
    request: dict[str, Any]
    created: float
    updated: float
    # The step to run next, and the time before which it should not.
    step: str
    wake_at: float
    # Whoever reads the job ends it if it is still working after either of these.
    deadline: float
    expected_by: float
    status: str = WORKING
    progress: str = "starting"
    # While a step runs, a second copy of it waits.
    held_until: float = 0.0
    # What one step hands to the next. Anything bulky is kept apart, by `Step.once`.
    state: dict[str, Any] = field(default_factory=dict)
    # Budget set aside for the write-up: an `access.budget.Reservation`.
    in_hand: dict[str, Any] | None = None
    spent: int = 0
    notes: list[str] = field(default_factory=list)
    result: dict[str, Any] | None = None

    @property
    def working(self) -> bool:
        return self.status == WORKING


class Records:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store, self._clock = store, clock

    async def create(self, job: Job) -> None:
        await self._store.put(_GROUP, job.id, job, KEEP_SECONDS)

    async def delete(self, job_id: str) -> None:
        await self._store.delete(_GROUP, job_id)

    async def get(self, job_id: str) -> Job | None:
        item = await self._store.get(_GROUP, job_id) if _ID.fullmatch(job_id) else None
        return _load(item.value) if item else None

    async def change(self, job_id: str, change: Callable[[Job], bool | None], *, ended_too: bool = False) -> Job | None:
        """Applies a change to a working job and gives the job as changed.

        None means that nothing was changed: the job is gone or has ended, or `change` returned False.
        """
        for _ in range(8):
            item = await self._store.get(_GROUP, job_id)
            job = _load(item.value) if item else None
            if not (item and job and (job.working or ended_too)) or change(job) is False:
                return None
            job.updated = self._clock()
            if await self._store.swap(_GROUP, job_id, job, KEEP_SECONDS, expect=item.version):
                return job
        raise StoreError("the job was being changed too often to save")


def _load(value: dict[str, Any]) -> Job:
    return replace(Job(**value), caller=Caller(**value["caller"]))
