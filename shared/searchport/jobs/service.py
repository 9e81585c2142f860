"""Starting, joining, polling and cancelling jobs, each on behalf of one caller."""

import asyncio
import json
from collections.abc import Iterable
from typing import Any

from searchport.call import Call
from searchport.errors import NotFound, StoreError
from searchport.jobs.records import COMPLETED, KEEP_SECONDS, Job, new_id
from searchport.jobs.runners import Runner
from searchport.jobs.saved import SavedWork
from searchport.jobs.worker import Worker
from searchport.store.protocol import Store, digest
from searchport.util.clock import MINUTE, Clock
from searchport.util.text import bare_id

# Points from a caller's request to the job that was last started for it.
_REQUESTS_GROUP = "job-request"
_JOIN_AFTER_COMPLETION = 10 * MINUTE
_MAX_START_CONFLICTS = 3
# Kept back from a wait, for reading the job once more and writing the reply.
_REPLY_SECONDS = 0.7
_FIRST_POLL_SECONDS = 0.02
_SLOWEST_POLL_SECONDS = 0.4
_POLL_BACKOFF = 1.3


class UnknownJob(NotFound):
    def __init__(self, argument: str = "job_id") -> None:
        super().__init__(f"{argument}: no such job for this key. Jobs are kept for 7 days")


class JobService:
    def __init__(self, worker: Worker, runner: Runner, store: Store, clock: Clock) -> None:
        self.worker = worker
        self._records = worker.records
        self._runner = runner
        self._store = store
        self._clock = clock

    async def start(self, call: Call, kind: str, request: dict[str, Any], same_as: object = None) -> Job:
        """A new job, or the one that this caller already has for the request (or for `same_as`, if given).

        In AWS, where a job costs money of its own, it raises `BudgetError` when the caller's cap has no room for one.
        """
        name = digest(json.dumps([call.caller.id, kind, same_as or request], sort_keys=True))
        for _ in range(_MAX_START_CONFLICTS):
            pointer = await self._store.get(_REQUESTS_GROUP, name)
            if pointer:
                earlier = await self._joinable(pointer.value)
                if earlier:
                    return earlier
            job = self._new(call, kind, request)
            await self.worker.meter.admit_job(call, job)
            # Stopped half way, it would leave a job that a retry joins and that nothing drives.
            if await call.shield(self._launch(job, name, pointer.version if pointer else None)):
                return job
        raise StoreError("the job could not be started, as the same request kept changing; try again")

    async def get(self, call: Call, job_id: str) -> Job:
        """The caller's job as it stands. Raises `UnknownJob` for another caller's, as for one that does not exist."""
        job = await self._records.get(bare_id(job_id))
        if job is None or job.caller.id != call.caller.id:
            raise UnknownJob
        return await self._end_if_lost(job)

    async def wait(self, call: Call, job_id: str, seconds: float | None = None, *, hopeful: bool = False) -> Job:
        """The job once it has ended, or as it stands when the time is up. It may also come back sooner, still working.

        A `hopeful` wait ends as soon as the job sleeps past that time.
        """
        limit = call.part(seconds)
        pause = _FIRST_POLL_SECONDS
        job = await self.get(call, job_id)
        while job.working and await self._runner.poll(self.worker, call, job):
            left = min(limit.remaining(), call.remaining() - _REPLY_SECONDS)
            await asyncio.sleep(max(0.0, min(pause, left)))
            try:
                job = await self.get(call, job_id)
            except StoreError:
                # The caller still needs the id, and can ask again.
                break
            sleeps_past_the_wait = job.wake_at - self._clock() > left
            if left <= pause or (hopeful and sleeps_past_the_wait):
                break
            pause = min(pause * _POLL_BACKOFF, _SLOWEST_POLL_SECONDS)
        return job

    async def cancel(self, call: Call, job_id: str) -> Job:
        """Stops the caller's job, keeping what it has gathered. A job that has ended stays as it is."""
        job = await self.get(call, job_id)
        await self.worker.stop(job.id, "cancelled by the caller", cancelled=True)
        return await self.get(call, job.id)

    async def saved(self, job: Job, names: Iterable[str]) -> dict[str, Any]:
        """Those of the named values that the job's steps saved, in the order asked for."""
        return await SavedWork(self._store, job.id).get_many(names)

    async def aclose(self) -> None:
        await self._runner.aclose(self.worker)

    def _new(self, call: Call, kind_name: str, request: dict[str, Any]) -> Job:
        now = self._clock()
        kind = self.worker.kind(kind_name)
        return Job(
            id=new_id(),
            kind=kind_name,
            caller=call.caller,
            request=request,
            created=now,
            updated=now,
            step=next(iter(kind.steps)),
            wake_at=now,
            deadline=now + kind.time_limit(request) + self.worker.grace,
            expected_by=now + self.worker.grace,
        )

    async def _launch(self, job: Job, name: str, pointer_version: str | None) -> bool:
        """Stores the job as the one for its request, and has it run. False if another call got there first."""
        # The job is written before the pointer, so that an id is never handed out before it can be read.
        await self._records.create(job)
        version = None
        try:
            version = await self._store.swap(_REQUESTS_GROUP, name, job.id, KEEP_SECONDS, expect=pointer_version)
        finally:
            # A write that failed may still have landed, and a retry must not join a job that nothing drives.
            if version is None:
                await self._records.delete(job.id)
        if version is None:
            return False
        await self._runner.start(self.worker, job)
        return True

    async def _joinable(self, job_id: str) -> Job | None:
        """The job, if it is still working or has only just completed."""
        job = await self._records.get(job_id)
        if job is None:
            return None
        job = await self._end_if_lost(job)
        just_completed = job.status == COMPLETED and self._clock() - job.updated < _JOIN_AFTER_COMPLETION
        if job.working or just_completed:
            return job
        return None

    async def _end_if_lost(self, job: Job) -> Job:
        """Ends a job that nothing is driving any more, since nobody else will."""
        if not self._is_overdue(job):
            return job
        await asyncio.sleep(self._runner.revival_seconds)
        job = await self._records.get(job.id) or job
        if not self._is_overdue(job):
            return job

        if job.expected_by < job.deadline:
            cause = f"the job stopped during its {job.step} step: its execution was aborted, or its server restarted"
        else:
            cause = "the job ran out of time"
        await self.worker.stop(job.id, cause)
        return await self._records.get(job.id) or job

    def _is_overdue(self, job: Job) -> bool:
        return job.working and self._clock() > min(job.deadline, job.expected_by)
