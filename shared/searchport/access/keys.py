"""Caller keys. Only a key's hash is stored."""

import hmac
import re
import secrets
from dataclasses import dataclass, fields
from typing import Any

from searchport.call import OWNER, Caller
from searchport.errors import BadInput
from searchport.store.codec import load
from searchport.store.memory import LruCache
from searchport.store.protocol import Store, StoreNeedsRepair, digest
from searchport.util.clock import Clock, timestamp

DEFAULT_DAILY_USD = 10.0
# A revoked key or a changed cap is noticed within this many seconds.
TRUST_SECONDS = 30
_GROUP = "key"
_KEY = re.compile(r"sp_[\w-]{43}", re.ASCII)
_NAME = re.compile(r"\w[\w.@ -]{0,39}")
# A caller's usage and jobs are stored under this much of the digest, so it can never change.
_CALLER_ID_CHARS = 12
_KEYS_IN_MEMORY = 1000
_UPDATE_TRIES = 3


@dataclass(frozen=True)
class KeyRecord:
    """A key as it is stored. A field added here makes every earlier version refuse the key."""

    digest: str
    name: str
    daily_usd: float
    created: str
    revoked: str | None = None

    @property
    def caller(self) -> Caller:
        return Caller(self.digest[:_CALLER_ID_CHARS], self.name, self.daily_usd)


class Keys:
    """The deployment's keys. `owner_token` is one more, which is set in the environment and stands for the owner."""

    def __init__(self, store: Store, clock: Clock, owner_token: str | None = None) -> None:
        self._store = store
        self._clock = clock
        self._owner_token = owner_token
        self._trusted = LruCache[Caller](_KEYS_IN_MEMORY, clock)
        self._any_issued = owner_token is not None

    async def caller(self, key: str) -> Caller | None:
        """Whose key this is, or None when it is not a working key. Raises `StoreError` when that cannot be told."""
        # Text that cannot be a key is not worth a read.
        if not self._owner_token and not _KEY.fullmatch(key):
            return None
        return await self.caller_by_digest(digest(key))

    async def caller_by_digest(self, key_digest: str) -> Caller | None:
        """Like `caller`, for a sign-in, which keeps only its key's digest."""
        if self._owner_token and hmac.compare_digest(key_digest, digest(self._owner_token)):
            return OWNER
        if caller := self._trusted.get(key_digest):
            return caller

        item = await self._store.get(_GROUP, key_digest)
        if item is None:
            return None
        record = load(KeyRecord, item.value)
        if record.revoked:
            return None
        _refuse_unknown_fields(item.value)
        self._trusted.put(key_digest, record.caller, TRUST_SECONDS)
        return record.caller

    async def any_issued(self) -> bool:
        """Whether a token is set or a key was ever created. Revoking the last key does not open the server."""
        if not self._any_issued:
            self._any_issued = bool(await self._store.list(_GROUP))
        return self._any_issued

    async def records(self) -> list[KeyRecord]:
        """Every key, revoked ones too, oldest first."""
        records = [load(KeyRecord, item.value) for item in await self._store.list(_GROUP)]
        return sorted(records, key=lambda record: (record.created, record.name))

    async def create(self, name: str, daily_usd: float = DEFAULT_DAILY_USD) -> str:
        """A new key, which cannot be shown again."""
        name = name.strip()
        if not _NAME.fullmatch(name) or name.lower() == OWNER.name:
            raise BadInput(f"a key's name is 1 to 40 letters, digits, spaces or _.@-, other than '{OWNER.name}'")
        _check_cap(daily_usd)
        if await self._working(name):
            raise BadInput(f"a key named {name} exists; revoke it or choose another name")
        key = f"sp_{secrets.token_urlsafe(32)}"
        record = KeyRecord(digest(key), name, daily_usd, timestamp(self._clock()))
        await self._store.put(_GROUP, record.digest, record, None)
        return key

    async def revoke(self, name: str) -> None:
        for record in await self._named(name):
            await self._update(record, revoked=timestamp(self._clock()))

    async def set_cap(self, name: str, daily_usd: float) -> None:
        _check_cap(daily_usd)
        for record in await self._named(name):
            await self._update(record, daily_usd=daily_usd)

    async def _update(self, record: KeyRecord, **changes: Any) -> None:
        """Changes these fields alone: a revocation made meanwhile stays, and so does a later version's field."""
        for _ in range(_UPDATE_TRIES):
            item = await self._store.get(_GROUP, record.digest)
            if item and await self._store.swap(_GROUP, item.name, item.value | changes, None, expect=item.version):
                return
        raise BadInput(f"the key {record.name} changed meanwhile; try again")

    async def _working(self, name: str) -> list[KeyRecord]:
        """The working keys of this name. Two owners who create it at the same moment make two."""
        wanted = name.strip().casefold()
        return [each for each in await self.records() if each.name.casefold() == wanted and not each.revoked]

    async def _named(self, name: str) -> list[KeyRecord]:
        records = await self._working(name)
        if not records:
            raise BadInput(f"no working key is named {name!r}; `searchport keys list` shows them")
        return records


def _refuse_unknown_fields(value: dict[str, Any]) -> None:
    """A field from a later version may restrict the key, so it must not be ignored as it is in other items."""
    unknown = value.keys() - {field.name for field in fields(KeyRecord)}
    if unknown:
        raise StoreNeedsRepair(
            f"this key was saved by a newer searchport, with a field that this one cannot enforce "
            f"({', '.join(sorted(unknown))}). The owner can upgrade, or issue a new key"
        )


def _check_cap(daily_usd: float) -> None:
    if not 0 <= daily_usd <= 1e9:
        raise BadInput("--daily-usd must be a number of dollars, 0 or more")
