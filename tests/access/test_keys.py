import hashlib

import pytest

from searchport.access.keys import Keys
from searchport.store.protocol import StoreNeedsRepair
from tests.support.virtual_time import clock


async def test_a_key_is_stored_under_the_names_that_every_version_reads(store):
    keys = Keys(store, clock)
    key = await keys.create("agent", 2)
    digest = hashlib.sha256(key.encode()).hexdigest()
    record = {"digest": digest, "name": "agent", "daily_usd": 2, "created": "2027-01-15T08:00:00Z", "revoked": None}
    assert (await store.get("key", digest)).value == record
    assert (await keys.caller(key)).id == digest[:12]


@pytest.mark.parametrize("operation", ["get", "swap"])
async def test_changing_a_cap_cannot_undo_a_revocation_made_at_the_same_moment(store, monkeypatch, operation):
    keys = Keys(store, clock)
    key = await keys.create("agent")
    original = getattr(store, operation)

    async def after_a_revocation(*args, **kwargs):
        monkeypatch.undo()
        await keys.revoke("agent")
        return await original(*args, **kwargs)

    monkeypatch.setattr(store, operation, after_a_revocation)
    await keys.set_cap("agent", 5)
    assert await keys.caller(key) is None


async def test_a_key_with_an_unknown_field_is_refused_with_the_cause_and_no_other_key_is(store):
    keys = Keys(store, clock)
    restricted = await keys.create("restricted")
    (item,) = await store.list("key")
    await store.put("key", item.name, item.value | {"allowed_tools": ["search"]}, None)
    ordinary = await keys.create("ordinary")

    await keys.set_cap("restricted", 1)
    with pytest.raises(StoreNeedsRepair, match=r"newer searchport.*allowed_tools"):
        await keys.caller(restricted)
    assert (await keys.caller(ordinary)).name == "ordinary"
    assert [record.name for record in await keys.records()] == ["ordinary", "restricted"]
    await keys.revoke("restricted")
    assert await keys.caller(restricted) is None


async def test_a_clock_that_steps_back_does_not_keep_a_revoked_key_working(store):
    step = 0
    keys = Keys(store, lambda: clock() + step)
    key = await keys.create("agent")
    assert await keys.caller(key)
    await Keys(store, clock).revoke("agent")
    step = -3600
    assert await keys.caller(key) is None
