"""Runs one step of a job. Step Functions and the local runner both drive jobs through here."""

import asyncio
import logging
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from searchport.access.budget import Budget, Reservation
from searchport.call import Call, Report
from searchport.errors import SearchportError, StoreError
from searchport.jobs.records import CANCELLED, FAILED, PARTIAL, Job, Records
from searchport.jobs.step import End, Ended, Kind, Next, Step
from searchport.store.protocol import Store
from searchport.util.aio import cancel
from searchport.util.clock import MINUTE, Clock

# The job function's timeout is five minutes.
STEP_SECONDS = 5 * MINUTE - 15
_HOLD_SECONDS = 12.0
_WATCH_SECONDS = 1.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Then:
    """What the driver should do next: run this step after this many seconds. No step means that it is done."""

    step: str = ""
    wait: int = 0


class Worker:
    def __init__(
        self, kind: Callable[[str], Kind], store: Store, budget: Budget, clock: Clock, grace: float, report: Report
    ) -> None:
        """`grace` is how long a job may go without a sign of life before a reader ends it."""
        self.kind, self.records, self.grace = kind, Records(store, clock), grace
        self._store, self._budget, self._clock, self._report = store, budget, clock, report

    async def run(self, job_id: str, name: str, seconds: float = STEP_SECONDS) -> Then:
        """Safe to call twice, in turn or at once: only the step that is due runs, and only one copy of it."""

        def claim(job: Job) -> bool:
            if job.step != name or max(job.wake_at, job.held_until) > self._clock():
                return False
            self._alive(job)
            return True

        job = await self.records.change(job_id, claim)
        if job is None:
            return self._then(await self.records.get(job_id))
        step = self._step(job, seconds)
        try:
            job = await self._run(step)
            return self._then(job)
        finally:
            await step.call.finish()
            self._report(f"job:{name}", step.call, seconds - step.call.remaining(), not job or job.status == FAILED)

    async def stop(self, job_id: str, cause: str, *, cancelled: bool = False) -> None:
        """Ends a working job with its cause and whatever it has gathered."""
        job = await self.records.get(job_id)
        if job and job.working:
            step = self._step(job, STEP_SECONDS)
            result = None
            try:
                result = await self.kind(job.kind).salvage(step)
            except Exception:
                # Whatever broke the job may break this too, and the job must still end.
                log.exception("nothing could be saved from a job")
            status = CANCELLED if cancelled else PARTIAL if result else FAILED
            await self._save(step, End(status, cause, result))
            await step.call.finish()

    def _step(self, job: Job, seconds: float) -> Step:
        return Step(job, Call.start(job.caller, seconds), self._store, self.records, self._clock)

    async def _run(self, step: Step) -> Job | None:
        try:
            return await self._save(step, await self._watched(step))
        except Ended:
            await self.records.change(step.job.id, partial(_book, step), ended_too=True)
            return None
        except BaseException as error:
            with suppress(StoreError):
                await self._save(step, None)
            if not isinstance(error, SearchportError) or isinstance(error, StoreError):
                raise
            await self.stop(step.job.id, str(error))
            return None

    async def _watched(self, step: Step) -> Next | End:
        """Runs the step, showing that it is alive. However this ends, the step has stopped by then."""
        work = asyncio.ensure_future(self.kind(step.job.kind).steps[step.job.step](step))
        try:
            while not (await asyncio.wait([work], timeout=_WATCH_SECONDS))[0]:
                with suppress(StoreError):
                    await self._check_in(step)
            return work.result()
        finally:
            await cancel([work])

    async def _check_in(self, step: Step) -> None:
        job = await self.records.get(step.job.id)
        if job is None or not job.working:
            raise Ended
        if job.held_until - self._clock() < _HOLD_SECONDS / 2 or job.spent != step.job.spent + step.call.spent:
            await self.records.change(job.id, partial(self._alive, step=step))

    async def _save(self, step: Step, outcome: Next | End | None) -> Job | None:
        """Records how the step came out. None is a step that broke, and may be run again."""
        released: list[Reservation] = []

        def save(job: Job) -> None:
            # A step made only to end the job has spent nothing, and knows less than the one that is running.
            if step.call.spent or not isinstance(outcome, End):
                _book(step, job)
            job.held_until = 0.0
            if outcome:
                job.progress, job.state = outcome.progress, step.job.state
                job.notes = list(dict.fromkeys(step.job.notes + (outcome.notes if isinstance(outcome, End) else [])))
            if isinstance(outcome, Next):
                job.step, job.wake_at = outcome.step, self._clock() + outcome.wait
                job.expected_by = job.wake_at + self.grace
            elif isinstance(outcome, End):
                released[:] = [Reservation(**job.in_hand)] if job.in_hand else []
                job.status, job.result, job.state, job.in_hand = outcome.status, outcome.result, {}, None

        job = await self.records.change(step.job.id, save)
        for reservation in released if job else ():
            await self._budget.release(step.job.caller, reservation)
        return job

    def _alive(self, job: Job, step: Step | None = None) -> None:
        if step:
            _book(step, job)
        job.held_until = self._clock() + _HOLD_SECONDS
        job.expected_by = job.held_until + self.grace

    def _then(self, job: Job | None) -> Then:
        if job is None or not job.working:
            return Then()
        return Then(job.step, max(0, math.ceil(max(job.wake_at, job.held_until) - self._clock())))


def _book(step: Step, job: Job) -> None:
    job.spent = step.job.spent + step.call.spent
