"""Runs one step of a job. Every runner drives its jobs through here."""

import asyncio
import logging
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from searchport.access.aws_meter import AwsMeter
from searchport.access.budget import Budget, Reservation
from searchport.call import Call, Report
from searchport.errors import SearchportError, StoreError
from searchport.jobs.records import CANCELLED, FAILED, PARTIAL, Job, Records
from searchport.jobs.step import End, Ended, Kind, Next, Step, uninterrupted
from searchport.store.protocol import Store
from searchport.util.aio import cancel
from searchport.util.clock import MINUTE, Clock

# The job function's timeout is five minutes.
STEP_SECONDS = 5 * MINUTE - 15
MAX_ATTEMPTS = 3
# How often a running step looks for a cancel, and renews its lease if that is due.
HEARTBEAT_SECONDS = 1.0
_LEASE_SECONDS = 12.0
# The key in `Job.state` that counts the starts of the current step. A step that kills its process reports nothing, so
# it is counted before it runs. It is not a field, because an earlier version cannot read a job with an unknown one.
_ATTEMPTS = "step_attempts"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Then:
    """What the runner should do next: run this step after this many seconds. No step means that the job is over."""

    step: str = ""
    wait: int = 0


class Worker:
    def __init__(
        self,
        kind: Callable[[str], Kind],
        store: Store,
        budget: Budget,
        clock: Clock,
        grace: float,
        report: Report,
        meter: AwsMeter,
    ) -> None:
        """`kind` looks up a kind by name. `grace` is how late a heartbeat may be before a reader ends the job."""
        self.kind = kind
        self.records = Records(store, clock)
        self.grace = grace
        self.clock = clock
        self.meter = meter
        self._store = store
        self._budget = budget
        self._report = report

    async def run(self, job_id: str, name: str, seconds: float = STEP_SECONDS) -> Then:
        """Runs the named step if it is due. Safe to call twice, in turn or at once: only one copy runs."""
        job = await self._claim(job_id, name)
        if job is None:
            return self._then(await self.records.get(job_id))

        attempt = job.state[_ATTEMPTS]
        if attempt > MAX_ATTEMPTS:
            cause = f"the {name} step failed ({MAX_ATTEMPTS} tries ended its process, perhaps for lack of memory)"
            # If the last attempt to stop the job died as well, then salvaging is what kills the process.
            await self.stop(job_id, cause, salvage=attempt == MAX_ATTEMPTS + 1)
            return Then()

        step = self._new_step(job, seconds)
        after = None
        try:
            after = await self._run_step(step)
            return self._then(after)
        finally:
            elapsed = seconds - step.call.remaining()
            self.meter.book_step(step.call, elapsed, after or job)
            self.meter.book_write(step.call, step.bytes_saved)
            await step.call.finish()
            failed = after is None or after.status == FAILED
            self._report(f"job:{name}", step.call, elapsed, failed)

    async def stop(self, job_id: str, cause: str, *, cancelled: bool = False, salvage: bool = True) -> None:
        """Ends a working job with its cause and whatever it has gathered, and releases the money that it holds."""
        job = await self.records.get(job_id)
        if job is None or not job.working:
            return
        step = self._new_step(job, STEP_SECONDS)
        result = await self._salvage(step) if salvage else None
        if cancelled:
            status = CANCELLED
        elif result:
            status = PARTIAL
        else:
            status = FAILED
        await uninterrupted(self._end(step, End(status, cause, result)))
        await step.call.finish()

    async def _claim(self, job_id: str, name: str) -> Job | None:
        """Takes the step's lease. None if it is not this step's turn, or another copy holds the lease."""

        def claim(job: Job) -> bool:
            if job.step != name or max(job.wake_at, job.held_until) > self.clock():
                return False
            job.state[_ATTEMPTS] = job.state.get(_ATTEMPTS, 0) + 1
            self._renew_lease(job)
            return True

        return await self.records.change(job_id, claim)

    def _new_step(self, job: Job, seconds: float) -> Step:
        return Step(job, Call.start(job.caller, seconds), self._store, self._budget, self.clock)

    async def _run_step(self, step: Step) -> Job | None:
        """Runs the step and stores its outcome. Gives the job after it, or None if it was ended some other way."""
        try:
            is_first_attempt = step.job.state[_ATTEMPTS] == 1
            outcome, was_suspended = await self._with_heartbeat(step)
            if was_suspended and is_first_attempt:
                # Its requests may have timed out while the laptop slept. What did arrive is saved, so this is cheap.
                return await self._give_up_lease(step)
            if isinstance(outcome, Next):
                return await self._advance(step, outcome)
            job = await uninterrupted(self._end(step, outcome))
            if job is None:
                raise Ended
            return job
        except Ended:
            await self.records.change(step.job.id, lambda job: _record_spend(job, step), ended_too=True)
            # The step may have saved more since whoever ended the job cleaned up.
            await self._clean_up(step)
            return None
        except BaseException as error:
            with suppress(StoreError):
                await self._give_up_lease(step)
            if isinstance(error, SearchportError) and not isinstance(error, StoreError):
                await self.stop(step.job.id, str(error))
                return None
            raise

    async def _with_heartbeat(self, step: Step) -> tuple[Next | End, bool]:
        """Runs the step's function, showing that it is alive. However this ends, the function has stopped by then.

        Gives its outcome, and whether the process was suspended meanwhile.
        """
        function = self.kind(step.job.kind).steps[step.job.step]
        work = asyncio.ensure_future(function(step))
        was_suspended = False
        last_beat = self.clock()
        try:
            while True:
                done, _ = await asyncio.wait([work], timeout=HEARTBEAT_SECONDS)
                was_suspended |= self.clock() - last_beat > _LEASE_SECONDS
                last_beat = self.clock()
                if done:
                    return work.result(), was_suspended
                with suppress(StoreError):
                    await self._heartbeat(step)
        finally:
            await cancel([work])

    async def _heartbeat(self, step: Step) -> None:
        stored = await self.records.get(step.job.id)
        if stored is None or not stored.working:
            raise Ended

        def renew(job: Job) -> None:
            _record_spend(job, step)
            self._renew_lease(job)

        lease_is_short = stored.held_until - self.clock() < _LEASE_SECONDS / 2
        if lease_is_short or stored.spent != step.job.spent + step.call.spent:
            await self.records.change(stored.id, renew)

    def _renew_lease(self, job: Job) -> None:
        self._credit_lost_time(job)
        job.held_until = self.clock() + _LEASE_SECONDS
        job.expected_by = job.held_until + self.grace

    def _credit_lost_time(self, job: Job) -> None:
        """Time in which nothing could run, as on a laptop that slept, does not count against the job's limit."""
        now = self.clock()
        if now > job.expected_by:
            job.deadline += now - max(job.updated, job.wake_at)

    async def _give_up_lease(self, step: Step) -> Job | None:
        """Lets a step be run again at once, from the state that was last stored."""

        def give_up(job: Job) -> None:
            _record_spend(job, step)
            self._renew_lease(job)
            job.held_until = 0.0

        return await self.records.change(step.job.id, give_up)

    async def _advance(self, step: Step, outcome: Next) -> Job:
        def advance(job: Job) -> None:
            _record_spend(job, step)
            self._credit_lost_time(job)
            job.step = outcome.step
            job.progress = outcome.progress
            job.state = {key: value for key, value in step.job.state.items() if key != _ATTEMPTS}
            job.notes = list(dict.fromkeys(step.job.notes))
            job.held_until = 0.0
            job.wake_at = self.clock() + outcome.wait
            job.expected_by = job.wake_at + self.grace

        job = await self.records.change(step.job.id, advance)
        if job is None:
            raise Ended
        return job

    async def _end(self, step: Step, outcome: End) -> Job | None:
        in_hand = None

        def end(job: Job) -> None:
            nonlocal in_hand
            # A step made only to stop the job has spent nothing, and knows less than the one that is running.
            if step.call.spent:
                _record_spend(job, step)
            job.status = outcome.status
            job.progress = outcome.progress
            job.result = outcome.result
            job.notes = list(dict.fromkeys(step.job.notes + outcome.notes))
            job.state = {}
            job.held_until = 0.0
            in_hand = job.in_hand
            job.in_hand = None

        job = await self.records.change(step.job.id, end)
        try:
            if job and in_hand:
                await self._budget.release(job.caller, Reservation(**in_hand))
        finally:
            await self._clean_up(step)
        return job

    async def _salvage(self, step: Step) -> dict[str, Any] | None:
        try:
            return await self.kind(step.job.kind).salvage(step)
        except Exception:
            # Whatever broke the job may break this too, and the job must still end.
            log.exception("nothing could be saved from a job")
            return None

    async def _clean_up(self, step: Step) -> None:
        try:
            await self.kind(step.job.kind).clean_up(step)
        except Exception:
            log.exception("an ended job's saved work could not be cleaned up")

    def _then(self, job: Job | None) -> Then:
        if job is None or not job.working:
            return Then()
        due = max(job.wake_at, job.held_until)
        return Then(job.step, max(0, math.ceil(due - self.clock())))


def _record_spend(job: Job, step: Step) -> None:
    """Sets the stored job's cost to what it was when the step began, plus what the step has spent."""
    job.spent = step.job.spent + step.call.spent
