"""Caller keys. Only a key's hash is stored."""

import hmac
import re
import secrets
from dataclasses import asdict, dataclass, replace

from searchport.call import OWNER, Caller
from searchport.errors import BadInput
from searchport.store.memory import LruCache
from searchport.store.protocol import Store, digest
from searchport.util.clock import Clock, timestamp

DEFAULT_DAILY_USD = 10.0
# A revoked key or a changed cap is noticed within this many seconds.
TRUST_SECONDS = 30
_GROUP = "key"
_KEY = re.compile(r"sp_[\w-]{43}", re.ASCII)
_NAME = re.compile(r"\w[\w.@ -]{0,39}")


@dataclass(frozen=True)
class KeyRecord:
    digest: str
    name: str
    daily_usd: float
    created: str
    revoked: str | None = None

    @property
    def caller(self) -> Caller:
        return Caller(self.digest[:12], self.name, self.daily_usd)


class Keys:
    def __init__(self, store: Store, clock: Clock, owner_token: str | None = None) -> None:
        self._store, self._clock, self._owner_token = store, clock, owner_token
        self._trusted = LruCache[Caller](1000, clock)
        self._locked = owner_token is not None

    async def caller(self, key: str) -> Caller | None:
        """Whose key this is, or None when it is not a working key."""
        possible = self._owner_token or _KEY.fullmatch(key)
        return await self.caller_by_digest(digest(key)) if possible else None

    async def caller_by_digest(self, key_digest: str) -> Caller | None:
        if self._owner_token and hmac.compare_digest(key_digest, digest(self._owner_token)):
            return OWNER
        if caller := self._trusted.get(key_digest):
            return caller
        item = await self._store.get(_GROUP, key_digest)
        if item is None or item.value["revoked"]:
            return None
        caller = KeyRecord(**item.value).caller
        self._trusted.put(key_digest, caller, TRUST_SECONDS)
        return caller

    async def any_issued(self) -> bool:
        """Whether a token is set or a key was ever created. Revoking the last key does not open the server."""
        self._locked = self._locked or bool(await self._store.list(_GROUP))
        return self._locked

    async def records(self) -> list[KeyRecord]:
        records = [KeyRecord(**item.value) for item in await self._store.list(_GROUP)]
        return sorted(records, key=lambda record: (record.created, record.name))

    async def create(self, name: str, daily_usd: float = DEFAULT_DAILY_USD) -> str:
        name = name.strip()
        if not _NAME.fullmatch(name) or name.lower() == OWNER.name:
            raise BadInput(f"a key's name is 1 to 40 letters, digits, spaces or _.@-, other than '{OWNER.name}'")
        if await self._working(name):
            raise BadInput(f"a key named {name} exists; revoke it or choose another name")
        key = f"sp_{secrets.token_urlsafe(32)}"
        await self._save(KeyRecord(digest(key), name, _cap(daily_usd), timestamp(self._clock())))
        return key

    async def revoke(self, name: str) -> None:
        for record in await self._named(name):
            await self._save(replace(record, revoked=timestamp(self._clock())))

    async def set_cap(self, name: str, daily_usd: float) -> None:
        for record in await self._named(name):
            # Conditional, so that it cannot undo a revocation made in between.
            item = await self._store.get(_GROUP, record.digest)
            changed = item and item.value | {"daily_usd": _cap(daily_usd)}
            if not item or not await self._store.swap(_GROUP, record.digest, changed, None, expect=item.version):
                raise BadInput(f"the key {name} changed meanwhile; try again")

    async def _working(self, name: str) -> list[KeyRecord]:
        wanted = name.strip().casefold()
        return [each for each in await self.records() if each.name.casefold() == wanted and not each.revoked]

    async def _named(self, name: str) -> list[KeyRecord]:
        if records := await self._working(name):
            return records
        raise BadInput(f"no working key is named {name!r}; `searchport keys list` shows them")

    async def _save(self, record: KeyRecord) -> None:
        await self._store.put(_GROUP, record.digest, asdict(record), None)


def _cap(daily_usd: float) -> float:
    if not 0 <= daily_usd <= 1e9:
        raise BadInput("--daily-usd must be a number of dollars, 0 or more")
    return daily_usd
