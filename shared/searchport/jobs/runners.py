"""What drives a job's steps: Step Functions in AWS, a task on a laptop, and the poll itself under `sam local`."""

import asyncio
import json
import logging
from contextlib import suppress
from typing import Protocol

from searchport.call import Call
from searchport.errors import SearchportError, StoreError
from searchport.jobs.records import Job
from searchport.jobs.worker import STEP_SECONDS, Then, Worker
from searchport.util.aio import cancel
from searchport.util.aws import Aws
from searchport.util.clock import MINUTE

# As in the state machines.
_TRIES = 3

log = logging.getLogger(__name__)


class Runner(Protocol):
    # How long a job may go without a sign of life before it counts as lost.
    grace: float

    async def start(self, worker: Worker, job: Job) -> None: ...

    async def nudge(self, worker: Worker, call: Call, job: Job) -> None:
        """Called each time that someone finds the job still working."""

    async def aclose(self, worker: Worker) -> None: ...


class StepFunctionsRunner:
    # Longer than the state machines go on retrying a throttled function.
    grace: float = 4 * MINUTE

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
        except (BotoCoreError, ClientError) as error:
            cause = error.response["Error"].get("Code") if isinstance(error, ClientError) else type(error).__name__
            if cause != "ExecutionAlreadyExists":
                await worker.stop(job.id, f"Step Functions could not start the job ({cause})")

    async def nudge(self, worker: Worker, call: Call, job: Job) -> None:
        pass

    async def aclose(self, worker: Worker) -> None:
        pass


class LocalRunner:
    grace = 10.0

    def __init__(self) -> None:
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def start(self, worker: Worker, job: Job) -> None:
        self._tasks[job.id] = asyncio.create_task(self._drive(worker, job))
        self._tasks[job.id].add_done_callback(lambda _: self._tasks.pop(job.id))

    async def nudge(self, worker: Worker, call: Call, job: Job) -> None:
        pass

    async def aclose(self, worker: Worker) -> None:
        running = dict(self._tasks)
        await cancel(list(running.values()))
        for job_id in running:
            with suppress(StoreError):
                await worker.stop(job_id, "the process that ran the job was stopped")

    async def _drive(self, worker: Worker, job: Job) -> None:
        then = Then(job.step)
        while then.step:
            await asyncio.sleep(then.wait)
            then = await _with_retries(worker, job.id, then.step, STEP_SECONDS)


class PolledRunner:
    """`sam local` has no state machines, and freezes the function between calls."""

    grace = float(60 * MINUTE)
    # A step that starts with less than this would fail for want of time. The next poll has more.
    _LEAST_SECONDS = 18.0

    async def start(self, worker: Worker, job: Job) -> None:
        pass

    async def nudge(self, worker: Worker, call: Call, job: Job) -> None:
        if call.remaining() >= self._LEAST_SECONDS:
            await _with_retries(worker, job.id, job.step, call.remaining() - 1, tries=1)

    async def aclose(self, worker: Worker) -> None:
        pass


async def _with_retries(worker: Worker, job_id: str, step: str, seconds: float, tries: int = _TRIES) -> Then:
    for attempt in range(tries):
        await asyncio.sleep(attempt)
        try:
            return await worker.run(job_id, step, seconds)
        except Exception as error:
            log.exception("a job's %s step failed", step)
            cause = str(error) if isinstance(error, SearchportError) else type(error).__name__
    with suppress(StoreError):
        await worker.stop(job_id, f"the {step} step failed ({cause})")
    return Then()
