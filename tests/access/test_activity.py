import asyncio

from searchport.access.activity import SAVE_EVERY_SECONDS, Activity, DailyActivity
from searchport.call import Call, Caller
from tests.support.virtual_time import clock

AGENT = Caller("a", "agent")


async def make_call(activity, caller=AGENT, *, failed=False, cache_hits=0):
    call = Call.start(caller)
    call.counts["cache_hits"] += cache_hits
    activity.record(call, failed=failed)
    await call.finish()


async def test_a_hundred_calls_are_counted_in_one_write_and_never_as_money(store, writes):
    activity = Activity(store, clock)
    for number in range(100):
        await make_call(activity, failed=number % 10 == 0, cache_hits=number % 2)
    await activity.aclose()
    assert await activity.history(1) == [DailyActivity("2027-01-15", "a", calls=100, errors=10, cache_hits=50)]
    assert len(writes) == 1
    assert await store.list("usage") == []


async def test_a_server_saves_its_counts_without_waiting_for_another_call(store):
    activity = Activity(store, clock)
    for _ in range(3):
        await make_call(activity)
    await asyncio.sleep(SAVE_EVERY_SECONDS + 1)
    assert [row.calls for row in await activity.history(1)] == [3]


async def test_in_lambda_counts_wait_for_a_later_call_and_keep_their_own_day(store, writes):
    activity = Activity(store, clock, in_lambda=True)
    for _ in range(3):
        await make_call(activity)
    await asyncio.sleep(86_400)
    assert writes == []
    await make_call(activity)
    assert [(row.day, row.calls) for row in await activity.history(2)] == [("2027-01-15", 3), ("2027-01-16", 1)]
    assert len(await activity.history(1)) == 1


async def test_counts_go_along_with_a_calls_other_writes_but_not_with_every_call(store, writes):
    activity = Activity(store, clock, in_lambda=True)
    for _ in range(30):
        call = Call.start(AGENT)
        call.defer(asyncio.sleep(1))
        activity.record(call, failed=False)
        await call.finish()
    assert [amounts["a/calls"] for amounts in writes] == [1, 15]


async def test_many_callers_counts_are_split_into_writes_that_dynamodb_accepts(store, writes):
    activity = Activity(store, clock)
    for number in range(200):
        await make_call(activity, Caller(str(number), "agent"))
    await activity.aclose()
    assert len(await activity.history(1)) == 200
    assert max(map(len, writes)) < 100
