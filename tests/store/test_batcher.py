import asyncio

import pytest

from searchport.store.batcher import Batcher


async def slow_sum(numbers):
    await asyncio.sleep(1)
    return sum(numbers)


async def test_an_item_submitted_while_a_batch_is_under_way_goes_in_the_next():
    batcher = Batcher(slow_sum)
    together = asyncio.gather(batcher.submit([1]), batcher.submit([2, 3]))
    await asyncio.sleep(0.5)
    assert await batcher.submit([10]) == 10
    assert await together == [6, 6]


async def test_everyone_in_a_batch_gets_its_failure():
    batcher = Batcher(slow_sum)
    outcomes = await asyncio.gather(batcher.submit([1]), batcher.submit(["x"]), return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [TypeError, TypeError]


@pytest.mark.parametrize("turns", range(4))
async def test_a_batch_outlives_one_cancelled_caller_but_not_the_last(turns):
    batcher = Batcher(slow_sum)
    before = asyncio.all_tasks()
    for cancelled in (1, 2):
        callers = [asyncio.create_task(batcher.submit([1])) for _ in range(2)]
        for _ in range(turns):
            await asyncio.sleep(0)
        for caller in callers[:cancelled]:
            caller.cancel()
        await asyncio.wait(callers)
        assert [caller.cancelled() for caller in callers] == [True, cancelled == 2]
        assert asyncio.all_tasks() == before
    assert await batcher.submit([5]) == 5
