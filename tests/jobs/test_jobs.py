"""The job machinery by itself, with a kind of job that only counts."""

import asyncio
import secrets
from contextlib import suppress

import pytest

from searchport.access.aws_meter import AwsMeter
from searchport.access.budget import Budget
from searchport.call import OWNER, Call, Caller
from searchport.errors import BudgetError, StoreError
from searchport.jobs.records import COMPLETED
from searchport.jobs.runners import LocalRunner, StepFunctionsRunner
from searchport.jobs.service import JobService
from searchport.jobs.step import End, Kind, Next
from searchport.jobs.worker import Worker
from searchport.store.sqlite import SqliteStore
from tests.support import virtual_time


class Counting(Kind):
    """Holds a cent, counts to `to` with `seconds` for each number and `wait` between them, and saves `bytes` each."""

    def __init__(self):
        self.starts = 0
        self.cleaned = 0

    @property
    def steps(self):
        return {"count": self._count}

    def time_limit(self, request):
        return 600

    async def salvage(self, step):
        return {"count": step.job.state["count"]} if "count" in step.job.state else None

    async def clean_up(self, step):
        self.cleaned += 1

    async def _count(self, step):
        self.starts += 1
        request = step.job.request
        await step.set_aside(10_000)
        count = step.job.state["count"] = step.job.state.get("count", 0) + 1
        await step.save(str(count), secrets.token_urlsafe(request.get("bytes", 1)))
        if request.get("checkpoints"):
            await step.checkpoint(f"at {count}")
        await asyncio.sleep(request.get("seconds", 1))
        if count == request["to"]:
            return End(COMPLETED, "counted", {"count": count})
        return Next("count", f"at {count}", request.get("wait", 0))


class Unattended(StepFunctionsRunner):
    """The test plays the state machine."""

    def __init__(self):
        self.started = []

    async def start(self, worker, job):
        self.started.append(job.id)


class Rig:
    def __init__(self, folder):
        self.asleep = 0
        self.store = SqliteStore(folder, self.clock)
        self.budget = Budget(self.store, self.clock, 25)
        self.kind = Counting()

    def clock(self):
        return virtual_time.clock() + self.asleep

    def jobs(self, runner, *, metered=False):
        meter = AwsMeter(self.budget, enabled=metered, memory_mb=1024)
        worker = Worker(
            lambda name: self.kind, self.store, self.budget, self.clock, runner.grace, lambda *facts: None, meter
        )
        return JobService(worker, runner, self.store, self.clock)

    async def spend(self, caller=OWNER):
        return (await self.budget.standing(caller)).by_provider


@pytest.fixture
async def rig(tmp_path):
    rig = Rig(tmp_path)
    yield rig
    rig.store.close()


def call(caller=OWNER):
    return Call.start(caller)


async def finished(jobs, job):
    while job.working:
        job = await jobs.wait(call(), job.id)
    return job


async def test_a_job_runs_its_steps_and_its_work_outlives_it(rig):
    jobs = rig.jobs(LocalRunner())
    job = await finished(jobs, await jobs.start(call(), "counting", {"to": 5}))
    assert (job.status, job.result, rig.kind.cleaned, await rig.spend()) == ("completed", {"count": 5}, 1, {})
    assert list(await jobs.saved(job, ["5", "9", "1"])) == ["5", "1"]


async def test_a_cancel_from_another_process_keeps_what_was_checkpointed(rig):
    job = await rig.jobs(LocalRunner()).start(call(), "counting", {"to": 9, "seconds": 10, "checkpoints": True})
    await asyncio.sleep(25)
    job = await rig.jobs(LocalRunner()).cancel(call(), job.id)
    await asyncio.sleep(60)
    assert (job.status, job.result, rig.kind.starts, await rig.spend()) == ("cancelled", {"count": 3}, 3, {})


async def test_a_step_that_kills_its_process_is_tried_three_times_and_the_job_ends_with_what_it_has(rig, monkeypatch):
    async def gone(*arguments, **options):
        raise StoreError("the process is gone")

    jobs = rig.jobs(Unattended())
    job = await jobs.start(call(), "counting", {"to": 9, "seconds": 5})
    then = await jobs.worker.run(job.id, "count")
    while then.step:
        await asyncio.sleep(then.wait)
        running = asyncio.create_task(jobs.worker.run(job.id, "count"))
        await asyncio.sleep(0.5)
        # A process that dies writes nothing more.
        with monkeypatch.context() as patch, suppress(asyncio.CancelledError):
            patch.setattr(rig.store, "get", gone)
            running.cancel()
            await running
        then = await jobs.worker.run(job.id, "count")

    job = await jobs.get(call(), job.id)
    assert (job.status, job.result, rig.kind.starts, await rig.spend()) == ("partial", {"count": 1}, 1 + 3, {})
    assert "3 tries" in job.progress


@pytest.mark.parametrize("seconds_asleep", [23, 8 * 3600])
@pytest.mark.parametrize("request_", [{"to": 3, "seconds": 60}, {"to": 3, "wait": 90}])
async def test_a_job_goes_on_after_its_laptop_has_slept(rig, seconds_asleep, request_):
    job = await rig.jobs(LocalRunner()).start(call(), "counting", request_)
    await asyncio.sleep(5.5)
    rig.asleep += seconds_asleep
    job = await finished(rig.jobs(LocalRunner()), job)
    assert (job.status, job.result) == ("completed", {"count": 3})


@pytest.mark.parametrize("turns", range(0, 40, 3))
async def test_closing_at_any_moment_ends_the_job_and_releases_its_money(rig, turns):
    jobs = rig.jobs(LocalRunner())
    job = await jobs.start(call(), "counting", {"to": 1, "seconds": 0})
    for _ in range(turns):
        await asyncio.sleep(0)
    await jobs.aclose()
    assert not (await jobs.get(call(), job.id)).working and await rig.spend() == {}


async def test_an_ended_job_is_cleaned_up_even_if_its_money_cannot_be_released(rig, monkeypatch):
    async def failing(*arguments):
        raise StoreError("the store is down")

    monkeypatch.setattr(rig.budget, "release", failing)
    jobs = rig.jobs(LocalRunner())
    job = await finished(jobs, await jobs.start(call(), "counting", {"to": 1}))
    await asyncio.sleep(5)
    assert (job.status, rig.kind.cleaned) == ("completed", 1)


async def test_a_waiting_call_gives_up_its_slot_to_a_starved_step_but_not_to_a_running_one(rig):
    jobs = rig.jobs(Unattended())
    job = await jobs.start(call(), "counting", {"to": 1, "seconds": 15})
    began = rig.clock()
    assert (await jobs.wait(call(), job.id)).working and rig.clock() - began < 4

    running = asyncio.create_task(jobs.worker.run(job.id, "count"))
    await asyncio.sleep(1)
    assert (await jobs.wait(call(), job.id)).status == "completed"
    await running


async def test_in_aws_no_job_starts_without_room_under_the_cap(rig):
    runner = Unattended()
    with pytest.raises(BudgetError, match="daily cap"):
        await rig.jobs(runner, metered=True).start(call(Caller("k", "capped", 0)), "counting", {"to": 1})
    assert not runner.started and not await rig.store.list("job")


async def test_in_aws_steps_and_what_they_save_are_booked(rig):
    jobs = rig.jobs(LocalRunner(), metered=True)
    booked = []
    for request in ({"to": 1}, {"to": 3}, {"to": 3, "bytes": 500_000}):
        before = (await rig.spend()).get("aws", 0)
        await finished(jobs, await jobs.start(call(), "counting", request))
        await asyncio.sleep(1)
        booked.append((await rig.spend())["aws"] - before)
    # 1.5 MB at $0.625 for a million KB.
    assert 0 < booked[0] < booked[1] < booked[2] - 900


async def test_a_start_that_is_cancelled_half_way_leaves_no_job_that_nothing_drives(rig, monkeypatch):
    swap = rig.store.swap

    async def applied_and_slow_to_say_so(*args, **kwargs):
        version = await swap(*args, **kwargs)
        await asyncio.sleep(1)
        return version

    class SlowToStart(Unattended):
        async def start(self, worker, job):
            await asyncio.sleep(1)
            await super().start(worker, job)

    monkeypatch.setattr(rig.store, "swap", applied_and_slow_to_say_so)
    runner = SlowToStart()
    jobs = rig.jobs(runner)
    first = call()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(jobs.start(first, "counting", {"to": 1}), 1.5)
    assert asyncio.get_running_loop().time() == 1.5
    await first.finish()
    retried = await jobs.start(call(), "counting", {"to": 1})
    assert runner.started == [retried.id]


async def test_a_job_that_is_cancelled_just_before_its_last_step_ends_shows_all_that_it_cost(rig, monkeypatch):
    async def paying(step):
        step.call.charge(5000)
        await asyncio.sleep(0.5)
        return End(COMPLETED, "paid")

    monkeypatch.setattr(rig.kind, "_count", paying)
    jobs = rig.jobs(LocalRunner())
    job = await jobs.start(call(), "counting", {})
    await asyncio.sleep(0.25)
    await jobs.cancel(call(), job.id)
    await asyncio.sleep(1)
    job = await jobs.get(call(), job.id)
    assert (job.status, job.spent) == ("cancelled", 5000)
