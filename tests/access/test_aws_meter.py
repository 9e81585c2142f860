import pytest

from searchport.access.aws_meter import AwsMeter
from searchport.access.budget import Budget
from searchport.call import Call, Caller
from searchport.errors import BudgetError
from tests.support.virtual_time import clock

AGENT = Caller("a", "agent", 10)
BROKE = Caller("b", "broke", 0)
RECORD = {"kind": "resolve"}
MB = 1024 * 1024


@pytest.fixture
def budget(store):
    return Budget(store, clock, daily_usd=1)


@pytest.fixture
def meter(budget):
    return AwsMeter(budget, enabled=True, memory_mb=2048)


async def booked(budget, call):
    await call.finish()
    return (await budget.standing(call.caller)).by_provider


async def test_an_ordinary_call_and_an_ordinary_page_cost_no_write_even_at_the_cap(meter, writes):
    call = Call.start(BROKE)
    assert await meter.admit_write(call, 8 * 1024)
    meter.book_write(call, 8 * 1024)
    meter.book_call(call, 5)
    await call.finish()
    assert writes == []


async def test_a_long_call_is_booked_by_its_memory_and_time_but_is_no_part_of_its_own_cost(meter, budget):
    call = Call.start(AGENT)
    meter.book_call(call, 10)
    assert await booked(budget, call) == {"aws": 267}
    assert call.spent == 0


async def test_a_large_write_is_booked_by_the_kilobyte(meter, budget):
    call = Call.start(AGENT)
    assert await meter.admit_write(call, MB)
    meter.book_write(call, MB)
    assert await booked(budget, call) == {"aws": pytest.approx(2 * 640, abs=2)}


async def test_a_job_is_booked_for_its_execution_and_each_step(meter, budget):
    call = Call.start(AGENT)
    await meter.admit_job(call, RECORD)
    assert await booked(budget, call) == {"aws": 51}
    meter.book_step(call, 3, RECORD)
    assert await booked(budget, call) == {"aws": 51 + 157}


@pytest.mark.parametrize("full", ["key", "deployment"])
async def test_with_either_cap_full_no_job_starts_and_nothing_large_is_stored(meter, budget, full):
    call = Call.start(BROKE if full == "key" else AGENT)
    if full == "deployment":
        await budget.hold(Caller("c", "other"), "serper", 1_000_000)
    with pytest.raises(BudgetError, match=full):
        await meter.admit_job(call, RECORD)
    assert not await meter.admit_write(call, MB)
    assert await booked(budget, call) == {}


async def test_time_booked_past_a_keys_own_cap_takes_nothing_from_the_other_keys(meter, budget):
    modest = Caller("m", "modest", 0.01)
    for caller in (BROKE, modest):
        call = Call.start(caller)
        for _ in range(10):
            meter.book_call(call, 5000)
        assert (await booked(budget, call))["aws"] > 1_000_000
    assert (await budget.standing(AGENT)).left == 1_000_000


async def test_time_booked_within_a_keys_cap_counts_against_the_deployments(meter, budget):
    call = Call.start(Caller("m", "modest", 0.01))
    meter.book_call(call, 10)
    await call.finish()
    assert (await budget.standing(AGENT)).left == 1_000_000 - 267


async def test_off_dynamodb_nothing_is_booked_or_refused(budget, writes):
    meter = AwsMeter(budget, enabled=False, memory_mb=768)
    call = Call.start(BROKE)
    await meter.admit_job(call, RECORD)
    assert await meter.admit_write(call, MB)
    meter.book_write(call, MB)
    meter.book_step(call, 100, RECORD)
    meter.book_call(call, 20)
    await call.finish()
    assert writes == []
