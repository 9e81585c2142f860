"""Starting, joining, polling and cancelling jobs, each on behalf of one caller."""

import asyncio
import json
from typing import Any

from searchport.call import Call
from searchport.errors import NotFound, StoreError
from searchport.jobs.records import COMPLETED, KEEP_SECONDS, Job, new_id
from searchport.jobs.runners import Runner
from searchport.jobs.worker import Worker
from searchport.store.protocol import Store, digest
from searchport.util.clock import MINUTE, Clock
from searchport.util.text import bare_id

_REQUESTS_GROUP = "job-request"
_JOIN_AFTER_COMPLETION = 10 * MINUTE
# Kept back from a wait, for reading the job once more and writing the reply.
_REPLY_SECONDS = 0.7


class UnknownJob(NotFound):
    def __init__(self) -> None:
        super().__init__("job_id: no such job for this key. Jobs are kept for 7 days")


class JobService:
    def __init__(self, worker: Worker, runner: Runner, store: Store, clock: Clock) -> None:
        self.worker, self._runner, self._store, self._clock = worker, runner, store, clock
        self._records = worker.records

    async def start(self, call: Call, kind: str, request: dict[str, Any], same_as: object = None) -> Job:
        """A new job, or the one that this caller already has for the request (or for `same_as`, if given)."""
        name = digest(json.dumps([call.caller.id, kind, same_as or request], sort_keys=True))
        for _ in range(3):
            pointer = await self._store.get(_REQUESTS_GROUP, name)
            if pointer and (job := await self._current(pointer.value)) and self._joinable(job):
                return job
            # The job is written first, so that an id is never handed out before it can be read.
            job = self._new(call, kind, request)
            await self._records.create(job)
            version = None
            try:
                expected = pointer.version if pointer else None
                version = await self._store.swap(_REQUESTS_GROUP, name, job.id, KEEP_SECONDS, expect=expected)
            finally:
                # A write that failed may have landed, and a retry must not join a job that nothing drives.
                if not version:
                    await self._records.delete(job.id)
            if version:
                await self._runner.start(self.worker, job)
                return job
        raise StoreError("the job could not be started, as the same request kept changing; try again")

    async def get(self, call: Call, job_id: str) -> Job:
        job = await self._records.get(bare_id(job_id))
        if job is None or job.caller.id != call.caller.id:
            raise UnknownJob
        return await self._checked(job)

    async def wait(self, call: Call, job_id: str, seconds: float | None = None, *, hopeful: bool = False) -> Job:
        """The job once it has ended, or as it stands when the time is up.

        A `hopeful` wait also ends as soon as the job sleeps past that time.
        """
        limit, pause = call.part(seconds), 0.02
        job = await self.get(call, job_id)
        while job.working:
            await self._runner.nudge(self.worker, call, job)
            left = min(limit.remaining(), call.remaining() - _REPLY_SECONDS)
            await asyncio.sleep(max(0.0, min(pause, left)))
            try:
                job = await self.get(call, job_id)
            except StoreError:
                # The caller still needs the id, and can ask again.
                left = 0.0
            if left <= pause or (hopeful and job.wake_at - self._clock() > left):
                break
            pause = min(pause * 1.3, 0.4)
        return job

    async def cancel(self, call: Call, job_id: str) -> Job:
        job = await self.get(call, job_id)
        await self.worker.stop(job.id, "cancelled by the caller", cancelled=True)
        return await self.get(call, job.id)

    async def aclose(self) -> None:
        await self._runner.aclose(self.worker)

    def _new(self, call: Call, kind: str, request: dict[str, Any]) -> Job:
        now, steps, grace = self._clock(), self.worker.kind(kind), self.worker.grace
        deadline = now + steps.seconds(request) + grace
        return Job(new_id(), kind, call.caller, request, now, now, next(iter(steps.steps)), now, deadline, now + grace)

    def _joinable(self, job: Job) -> bool:
        return job.working or (job.status == COMPLETED and self._clock() - job.updated < _JOIN_AFTER_COMPLETION)

    async def _current(self, job_id: str) -> Job | None:
        job = await self._records.get(job_id)
        return await self._checked(job) if job else None

    async def _checked(self, job: Job) -> Job:
        """Ends a job that nothing is driving any more, since nobody else will."""
        if not job.working or self._clock() <= min(job.deadline, job.expected_by):
            return job
        lost = f"the job stopped during its {job.step} step: its execution was aborted, or its server restarted"
        await self.worker.stop(job.id, lost if job.expected_by < job.deadline else "the job ran out of time")
        return await self._records.get(job.id) or job
