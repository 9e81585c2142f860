"""A file that is locked, damaged or cannot be written."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from searchport.store.protocol import StoreNeedsRepair
from searchport.store.sqlite import SqliteStore
from tests.support.virtual_time import clock


@pytest.fixture
def path(tmp_path):
    return tmp_path / "searchport.sqlite3"


@pytest.fixture
def store(tmp_path):
    with closing(SqliteStore(tmp_path, clock)) as store:
        yield store


@pytest.fixture
async def lock_holder(store, path):
    await store.put("g", "a", 1, None)
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield other


async def test_a_write_waits_for_the_lock_while_the_loop_and_reads_go_on(store, lock_holder):
    write = asyncio.create_task(store.put("g", "a", 2, None))
    await asyncio.sleep(2)
    assert (await store.get("g", "a")).value == 1
    lock_holder.execute("COMMIT")
    await write
    assert (await store.get("g", "a")).value == 2


async def test_searches_do_not_add_up_their_waits_for_a_lock(start, web, path, lock_holder):
    reply = await start("serper", "tavily").call("search_many", queries=list("abcde"))
    assert f"{path} is locked by another process" in reply.text
    assert asyncio.get_running_loop().time() < 4
    assert web.requests == []


@pytest.mark.parametrize("intact_bytes", [0, 4096])
async def test_a_damaged_file_is_named_left_alone_and_can_be_replaced_without_a_restart(store, path, intact_bytes):
    await store.put("g", "a", 1, None)
    store.close()
    damaged = path.read_bytes()[:intact_bytes].ljust(path.stat().st_size, b"x")
    path.write_bytes(damaged)

    with pytest.raises(StoreNeedsRepair, match="move it aside") as raised:
        await store.get("g", "a")
    assert str(path) in str(raised.value)
    assert path.read_bytes() == damaged

    path.rename(path.with_suffix(".damaged"))
    assert await store.get("g", "a") is None


async def test_a_folder_that_cannot_be_made_is_named_with_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreNeedsRepair, match="SEARCH_DATA_DIR"):
        await SqliteStore(tmp_path / "file" / "data", clock).get("g", "a")
