import pytest

from searchport.store.sqlite import SqliteStore
from tests.support.virtual_time import clock


@pytest.fixture
def store(tmp_path):
    """The store that the `start` fixture's instances share."""
    store = SqliteStore(tmp_path, clock)
    yield store
    store.close()


@pytest.fixture
def writes(store, monkeypatch):
    """The amounts of every write to a counter through `store`."""
    seen = []
    add = store.add

    async def recording(group, name, amounts, *args, **kwargs):
        seen.append(amounts)
        return await add(group, name, amounts, *args, **kwargs)

    monkeypatch.setattr(store, "add", recording)
    return seen
