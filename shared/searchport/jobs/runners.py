"""What drives a job's steps: Step Functions in AWS, a task on a laptop, and the poll itself under `sam local`."""

import asyncio
import json
import logging
from contextlib import suppress
from typing import Protocol

from searchport.call import Call
from searchport.errors import SearchportError, StoreError
from searchport.jobs.records import Job
from searchport.jobs.worker import HEARTBEAT_SECONDS, MAX_ATTEMPTS, STEP_SECONDS, Then, Worker
from searchport.util.aio import cancel
from searchport.util.aws import Aws
from searchport.util.clock import MINUTE, Clock

log = logging.getLogger(__name__)


class Runner(Protocol):
    # How late a job's heartbeat may be before the job counts as lost.
    grace: float
    # How long a reader gives a job that looks lost to show that it is alive after all.
    revival_seconds: float

    async def start(self, worker: Worker, job: Job) -> None:
        """Has the job's steps run, from its first."""

    async def poll(self, worker: Worker, call: Call, job: Job) -> bool:
        """Called each time that a waiting call finds the job still working. False tells the call to stop waiting."""

    async def aclose(self, worker: Worker) -> None:
        """Ends the jobs that cannot go on without this process."""


class StepFunctionsRunner:
    # Longer than the state machine goes on retrying a throttled function.
    grace: float = 4 * MINUTE
    revival_seconds = 0.0
    # A step that is this late is not just starting cold: Lambda has no concurrency left for it.
    _STARVED_SECONDS = 3.0

    def __init__(self, aws: Aws, machine_arn: str) -> None:
        self._aws = aws
        self._machine_arn = machine_arn

    async def start(self, worker: Worker, job: Job) -> None:
        from botocore.exceptions import BotoCoreError, ClientError

        state = json.dumps({"job_id": job.id, "step": job.step, "wait": 0})
        # The name makes a repeated request start one execution.
        params = {"stateMachineArn": self._machine_arn, "name": job.id, "input": state}
        try:
            await self._aws.call("stepfunctions", "start_execution", params, attempts=3)
            return
        except ClientError as error:
            cause = error.response["Error"].get("Code")
        except BotoCoreError as error:
            cause = type(error).__name__
        if cause != "ExecutionAlreadyExists":
            await worker.stop(job.id, f"Step Functions could not start the job ({cause})")

    async def poll(self, worker: Worker, call: Call, job: Job) -> bool:
        """A waiting call occupies the concurrency that the job's steps need, so it gives way to a starved step."""
        due = max(job.wake_at, job.held_until)
        return worker.clock() - due < self._STARVED_SECONDS

    async def aclose(self, worker: Worker) -> None:
        pass


class LocalRunner:
    grace = 10.0
    # When a laptop wakes, a reader may run before the job's own next heartbeat does.
    revival_seconds = 2.5 * HEARTBEAT_SECONDS

    def __init__(self) -> None:
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def start(self, worker: Worker, job: Job) -> None:
        task = asyncio.create_task(self._drive(worker, job))
        self._tasks[job.id] = task
        task.add_done_callback(lambda _: self._tasks.pop(job.id))

    async def poll(self, worker: Worker, call: Call, job: Job) -> bool:
        return True

    async def aclose(self, worker: Worker) -> None:
        running = dict(self._tasks)
        await cancel(list(running.values()))
        for job_id in running:
            with suppress(StoreError):
                await worker.stop(job_id, "the process that ran the job was stopped")

    async def _drive(self, worker: Worker, job: Job) -> None:
        then = Then(job.step)
        while then.step:
            await _sleep(then.wait, worker.clock)
            then = await _run_with_retries(worker, job.id, then.step, STEP_SECONDS, MAX_ATTEMPTS)


class PolledRunner:
    """`sam local` has no state machine, and freezes the function between calls, so each poll runs a step."""

    grace = float(60 * MINUTE)
    revival_seconds = 0.0
    # A step that starts with less than this would fail for want of time. The next poll has more.
    _MIN_STEP_SECONDS = 18.0

    async def start(self, worker: Worker, job: Job) -> None:
        pass

    async def poll(self, worker: Worker, call: Call, job: Job) -> bool:
        if call.remaining() >= self._MIN_STEP_SECONDS:
            await _run_with_retries(worker, job.id, job.step, call.remaining() - 1, attempts=1)
        return True

    async def aclose(self, worker: Worker) -> None:
        pass


async def _sleep(seconds: int, clock: Clock) -> None:
    """Sleeps until the wall clock has moved on this far. The event loop's clock stands still while a laptop sleeps."""
    until = clock() + seconds
    for _ in range(seconds):
        if clock() >= until:
            return
        await asyncio.sleep(1)


async def _run_with_retries(worker: Worker, job_id: str, step: str, seconds: float, attempts: int) -> Then:
    """Runs a step as the state machine would: again after a failure, and ending the job after the last."""
    for attempt in range(attempts):
        await asyncio.sleep(attempt)
        try:
            return await worker.run(job_id, step, seconds)
        except Exception as error:
            log.exception("a job's %s step failed", step)
            # Only our own errors have messages that are safe to show.
            cause = str(error) if isinstance(error, SearchportError) else type(error).__name__
    with suppress(StoreError):
        await worker.stop(job_id, f"the {step} step failed ({cause})")
    return Then()
