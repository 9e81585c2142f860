"""What a job's steps have produced, kept apart from the job's record."""

from collections.abc import Iterable
from typing import Any

from searchport.jobs.records import KEEP_SECONDS
from searchport.store.protocol import Store, digest


class SavedWork:
    """One job's JSON values, by name. They are kept as long as the job is, so they outlive its end."""

    def __init__(self, store: Store, job_id: str) -> None:
        self._store = store
        self._group = f"work:{job_id}"

    async def get_many(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of the values that exist, by name, in the order asked for."""
        keys = {name: digest(name) for name in names}
        items = await self._store.get_many(self._group, list(keys.values()))
        values = {item.name: item.value for item in items}
        return {name: values[key] for name, key in keys.items() if key in values}

    async def put(self, name: str, value: Any, ttl: float = KEEP_SECONDS) -> None:
        await self._store.put(self._group, digest(name), value, ttl)

    async def delete(self, name: str) -> None:
        await self._store.delete(self._group, digest(name))
