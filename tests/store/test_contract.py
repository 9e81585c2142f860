"""One contract, over both stores."""

import asyncio
import random
from contextlib import suppress

import pytest
from botocore.exceptions import ClientError, ReadTimeoutError

from searchport.errors import StoreError
from searchport.store.dynamodb import PART_BYTES, DynamoStore
from searchport.store.memory import LruCache
from searchport.store.protocol import Item
from searchport.store.sqlite import SqliteStore
from searchport.util.aws import Aws
from tests.support.aws import create_table, moto_server

pytestmark = pytest.mark.real_time
BIG = random.Random(1).randbytes(PART_BYTES * 2).hex()


class Clock:
    now = 1_800_000_000.0

    def __call__(self):
        return self.now


@pytest.fixture(scope="module")
def moto():
    with moto_server() as url:
        yield url


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def dynamo(moto, clock, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", moto)
    aws = Aws()
    yield DynamoStore(create_table(moto), aws, clock), aws
    aws.close()


@pytest.fixture(params=["sqlite", "dynamodb"])
def store(request, tmp_path, clock):
    store = SqliteStore(tmp_path, clock) if request.param == "sqlite" else request.getfixturevalue("dynamo")[0]
    yield store
    store.close()


async def test_a_value_comes_back_as_it_went_in(store):
    value = {"text": "héllo 世界 \x00", "list": [1, 2.5, None, True], "big": 2**70}
    await store.put("g", "name/with #marks", value, None)
    assert (await store.get("g", "name/with #marks")).value == value
    assert await store.get("other", "name/with #marks") is None


async def test_an_expired_item_is_absent_to_every_operation(store, clock):
    version = await store.swap("g", "a", 1, 1.5, expect=None)
    clock.now += 1.4
    assert await store.get("g", "a")
    clock.now += 0.2
    assert await store.get("g", "a") is None
    assert await store.list("g") == []
    assert await store.swap("g", "a", 2, 10, expect=version) is None
    assert await store.swap("g", "a", 3, 10, expect=None)


async def test_swap_writes_only_over_the_version_it_was_given(store):
    first = await store.swap("g", "a", 1, None, expect=None)
    assert await store.swap("g", "a", 2, None, expect=None) is None
    second = await store.swap("g", "a", 2, None, expect=first)
    assert await store.swap("g", "a", 3, None, expect=first) is None
    item = await store.get("g", "a")
    assert (item.value, item.version) == (2, second)


async def test_of_many_who_race_for_a_name_one_wins(store):
    versions = await asyncio.gather(*(store.swap("g", "a", n, 10, expect=None) for n in range(12)))
    assert sum(map(bool, versions)) == 1


async def test_add_stops_at_a_cap_and_then_changes_no_counter(store):
    added = await asyncio.gather(*(store.add("g", "day", {"a": 3, "a/b": 1}, 10, caps={"a": 10}) for _ in range(8)))
    assert sum(added) == 3
    assert not await store.add("g", "day", {"new": 5}, 10, caps={"new": 4})
    assert await store.add("g", "day", {"a": -2}, 10)
    assert (await store.get("g", "day")).value == {"a": 7, "a/b": 3}


async def test_list_gives_one_group_in_order_from_a_name(store):
    for name in "cab":
        await store.put("g", name, name.upper(), 10)
    await store.put("g2", "z", 0, 10)
    await store.delete("g", "missing")
    assert [item.value for item in await store.list("g")] == ["A", "B", "C"]
    assert [item.name for item in await store.list("g", start="b")] == ["b", "c"]


async def test_get_many_gives_the_items_that_exist(store, clock):
    await store.put("g", "old", 0, 1)
    await store.put("g", "a", 1, 10)
    await store.put("g", "149", 2, 10)
    clock.now += 2
    items = await store.get_many("g", ["old", "a", *map(str, range(150))])
    assert {item.name: item.value for item in items} == {"a": 1, "149": 2}
    assert await store.get_many("g", []) == []


async def test_a_value_over_the_item_limit_is_kept_whole_and_deleted_whole(store):
    await store.put("g", "a", BIG, 10)
    await store.put("g", "b", BIG[::-1], 10)
    await store.put("g", "c", BIG, 10)
    await store.delete("g", "a")
    assert await store.get("g", "a") is None
    assert [item.value == BIG for item in await store.list("g")] == [False, True]


async def test_a_write_whose_reply_is_lost_does_not_lose_to_itself_or_refund_twice(dynamo, monkeypatch):
    store, aws = dynamo
    call, lose = aws.call, []

    async def losing(*args, **kwargs):
        reply = await call(*args, **kwargs)
        if lose and lose.pop():
            raise ReadTimeoutError(endpoint_url="")
        return reply

    monkeypatch.setattr(aws, "call", losing)
    lose.append(True)
    assert await store.swap("g", "lease", 1, 10, expect=None)
    await store.add("g", "day", {"a": 10}, 10)
    lose.append(True)
    await store.add("g", "day", {"a": -3}, 10)
    assert (await store.get("g", "day")).value == {"a": 7}


async def test_throttling_is_retried_a_few_times_and_then_named(dynamo, monkeypatch):
    store, aws = dynamo
    tries = []

    async def throttled(*args):
        tries.append(args)
        raise ClientError({"Error": {"Code": "ThrottlingException"}, "ResponseMetadata": {"HTTPStatusCode": 400}}, "x")

    monkeypatch.setattr(aws, "call", throttled)
    with pytest.raises(StoreError, match="ThrottlingException"):
        await store.get("g", "a")
    assert 1 < len(tries) <= 4


async def test_sqlite_sweeps_out_what_has_expired_and_keeps_its_file_private(tmp_path, clock):
    store = SqliteStore(tmp_path, clock)
    await store.put("g", "old", 1, 5)
    clock.now += 120
    await store.put("g", "new", 1, 5)
    clock.now -= 120
    assert [item.name for item in await store.list("g")] == ["new"]
    assert (tmp_path / "searchport.sqlite3").stat().st_mode & 0o077 == 0
    store.close()


def test_format_1_stays_readable_and_a_later_one_says_to_upgrade():
    assert Item("a", bytes.fromhex("01785eab564a54b232ac0500082a0209"), "").value == {"a": 1}
    with pytest.raises(StoreError, match="upgrade"):
        Item("a", b"\x02", "").value  # noqa: B018


def test_memory_drops_what_was_used_longest_ago_and_what_has_expired(clock):
    memory = LruCache(3, clock)
    memory.put("a", 1, 10)
    memory.put("b", 2, 10, weight=2)
    memory.get("a")
    memory.put("c", 3, 5)
    assert [memory.get(key) for key in "abc"] == [1, None, 3]
    clock.now += 6
    assert [memory.get(key) for key in "ac"] == [1, None]


@pytest.mark.parametrize("lost", [1, 3, 99])
@pytest.mark.parametrize("cap", [10, 1000])
async def test_a_reservation_counts_once_however_many_replies_are_lost(dynamo, monkeypatch, lost, cap):
    store, aws = dynamo
    call = aws.call
    losses = iter(range(lost))

    async def losing(service, operation, params):
        if operation != "update_item" or next(losses, None) is None:
            return await call(service, operation, params)
        with suppress(ClientError):
            await call(service, operation, params)
        raise ReadTimeoutError(endpoint_url="")

    monkeypatch.setattr(aws, "call", losing)
    assert await store.add("g", "day", {"a": 10}, 10, caps={"a": cap})
    assert (await store.get("g", "day")).value == {"a": 10}


async def test_a_counter_item_does_not_grow_with_the_number_of_writes(dynamo, clock):
    store, aws = dynamo
    for _ in range(40):
        clock.now += 2.5
        await store.add("g", "day", {"a": 1}, 1000)
    key = {"pk": {"S": "g"}, "sk": {"S": "day"}}
    reply = await aws.call("dynamodb", "get_item", {"TableName": store.label.split()[-1], "Key": key})
    assert sum(len(value.get("BS", ())) for value in reply["Item"].values()) <= 6


@pytest.fixture
def operations(dynamo, monkeypatch):
    """The name of each request that the DynamoDB store makes."""
    _, aws = dynamo
    call, seen = aws.call, []

    async def recording(service, operation, params):
        seen.append(operation)
        return await call(service, operation, params)

    monkeypatch.setattr(aws, "call", recording)
    return seen


@pytest.mark.parametrize(("count", "writes", "reads"), [(1, 1, 1), (25, 1, 1), (26, 2, 1), (100, 4, 1), (101, 5, 2)])
async def test_items_written_or_read_at_once_share_requests(dynamo, operations, count, writes, reads):
    store, _ = dynamo
    await asyncio.gather(*(store.put(f"g{n % 2}", str(n // 2), n, 10) for n in range(count)))
    assert len(operations) == writes
    items = await asyncio.gather(*(store.get(f"g{n % 2}", str(n // 2)) for n in range(count)))
    assert [item.value for item in items] == list(range(count))
    assert len(operations) == writes + reads


async def test_one_name_may_be_written_and_read_twice_at_once(store):
    await asyncio.gather(store.put("g", "a", 1, 10), store.put("g", "b", BIG, 10), store.put("g", "a", 2, 10))
    *items, missing = await asyncio.gather(*(store.get("g", name) for name in "aabc"))
    assert [item.value for item in items] == [2, 2, BIG] and missing is None


async def test_what_a_throttled_batch_leaves_out_is_still_written_and_read(dynamo, monkeypatch):
    store, aws = dynamo
    call = aws.call

    async def doing_nothing_in_batches(service, operation, params):
        if operation == "batch_write_item":
            return {"UnprocessedItems": params["RequestItems"]}
        if operation == "batch_get_item":
            return {"Responses": {}, "UnprocessedKeys": params["RequestItems"]}
        return await call(service, operation, params)

    monkeypatch.setattr(aws, "call", doing_nothing_in_batches)
    await asyncio.gather(*(store.put("g", name, name, 10) for name in "abc"))
    assert sorted(item.value for item in await store.get_many("g", "abcd")) == ["a", "b", "c"]
