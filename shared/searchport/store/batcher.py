"""Turning requests that are made at the same moment into one."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from searchport.util.aio import cancel

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class _Batch(Generic[T, R]):
    items: list[T]
    task: asyncio.Task[R]
    waiters: int = 0


class Batcher(Generic[T, R]):
    """Gives `send` all the items that are submitted in one turn of the event loop. No timer holds an item back."""

    def __init__(self, send: Callable[[list[T]], Coroutine[Any, Any, R]]) -> None:
        self._send = send
        self._filling: _Batch[T, R] | None = None

    async def submit(self, items: Iterable[T]) -> R:
        """What `send` gives or raises for the whole batch. The batch is cancelled once all who wait for it are."""
        batch = self._filling or self._open()
        batch.items.extend(items)
        batch.waiters += 1
        try:
            return await asyncio.shield(batch.task)
        except asyncio.CancelledError:
            batch.waiters -= 1
            if not batch.waiters:
                await cancel([batch.task])
            raise

    def _open(self) -> _Batch[T, R]:
        items: list[T] = []
        # Callbacks run in the order in which they were scheduled, so the batch is closed before it is sent.
        asyncio.get_running_loop().call_soon(self._close)
        self._filling = _Batch(items, asyncio.create_task(self._send(items)))
        return self._filling

    def _close(self) -> None:
        self._filling = None
