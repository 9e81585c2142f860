"""What every store does."""

import hashlib
import logging
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from searchport.errors import StoreError
from searchport.store.codec import decode

log = logging.getLogger(__name__)


class StoreNeedsRepair(StoreError):
    """A failure that trying again will not mend. The message says what the owner has to do."""


@dataclass(frozen=True)
class Item:
    """One stored value. Its `version` changes with every write, and is what `Store.swap` compares."""

    name: str
    data: bytes
    version: str

    @cached_property
    def value(self) -> Any:
        """The value as JSON data, which `codec.load` turns into a class. Raises `StoreError` if it is unreadable."""
        return decode(self.data)


class Store(Protocol):
    """JSON values by group and name.

    A `ttl` is in seconds, and None is for ever. An expired item counts as absent. No method blocks the event loop,
    and each raises `StoreError` when the store does not answer within a few seconds.
    """

    # Where the data is, for the owner to read.
    label: str

    async def get(self, group: str, name: str, *, consistent: bool = True) -> Item | None:
        """The item, or None. A read that is not `consistent` is cheaper, and may miss a very recent write."""

    async def get_many(self, group: str, names: Sequence[str]) -> list[Item]:
        """Those of the items that exist, in any order."""

    async def put(self, group: str, name: str, value: Any, ttl: float | None) -> None:
        """Writes a value of any size over whatever is there."""

    async def swap(self, group: str, name: str, value: Any, ttl: float | None, *, expect: str | None) -> str | None:
        """Compare and swap: writes only over the version `expect` or, with None, only where nothing is.

        Returns the new version, or None when somebody else wrote first.
        """

    async def add(
        self, group: str, name: str, amounts: Mapping[str, int], ttl: float, *, caps: Mapping[str, int] | None = None
    ) -> bool:
        """Adds to an item's counters atomically. Returns False, and adds nothing, if one would pass its cap.

        The amounts count once, however often the request has to be repeated. Counters never start again from zero,
        so their item is named after its period.
        """

    async def delete(self, group: str, name: str) -> None:
        """Removes the item, if there is one."""

    async def list(self, group: str, *, start: str = "") -> list[Item]:
        """The group's items from the name `start` on, in name order."""

    def close(self) -> None:
        """Lets go of any connection."""


def new_version() -> str:
    return secrets.token_urlsafe(9)


def digest(text: str) -> str:
    """A name of fixed length that does not reveal the text."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


async def cached_value(store: Store, group: str, name: str) -> Any:
    """The value, or None when it is absent or the store fails: a cache is never a reason to fail."""
    try:
        item = await store.get(group, name)
        return item.value if item else None
    except StoreError as error:
        log.warning("going on without the cache: %s", error)
        return None
