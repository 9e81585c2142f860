"""Caller keys, and the people who have signed in through the company's issuer. Only a key's hash is stored."""

import hmac
import re
import secrets
import unicodedata
from dataclasses import dataclass, fields
from typing import Any, ClassVar, TypeVar

from searchport.call import OWNER, Caller
from searchport.errors import BadInput
from searchport.store.codec import load
from searchport.store.memory import LruCache
from searchport.store.protocol import Store, StoreNeedsRepair, digest
from searchport.util.clock import Clock, timestamp

DEFAULT_DAILY_USD = 10.0
# A revoked key or a changed cap is noticed within this many seconds.
TRUST_SECONDS = 30
MAX_DAILY_USD = 1e9
_KEY = re.compile(r"sp_[\w-]{43}", re.ASCII)
_NAME = re.compile(r"\w[\w.@ -]{0,39}")
# A caller's usage and jobs are stored under this much of the digest, so it can never change.
_CALLER_ID_CHARS = 12
_KEYS_IN_MEMORY = 1000
_UPDATE_TRIES = 3


@dataclass(frozen=True)
class KeyRecord:
    """A key as it is stored. A field added here makes every earlier version refuse the key."""

    # The store's group, and what `keys list` and an export call such a record.
    kind: ClassVar[str] = "key"

    digest: str
    name: str
    daily_usd: float
    created: str
    revoked: str | None = None

    @property
    def caller(self) -> Caller:
        return Caller(self.digest[:_CALLER_ID_CHARS], self.name, self.daily_usd)


@dataclass(frozen=True)
class PersonRecord(KeyRecord):
    """Someone who has signed in. `digest` is of the issuer and their id there, which are no secret.

    So people are kept in a group of their own, where no version looks for a key.
    """

    kind: ClassVar[str] = "person"

    # When a revocation was last undone. Sign-ins from before then stay void.
    restored_at: float = 0.0


RECORD_TYPES = (KeyRecord, PersonRecord)
RecordT = TypeVar("RecordT", bound=KeyRecord)


class Keys:
    """The deployment's keys. `owner_token` is one more, which is set in the environment and stands for the owner."""

    def __init__(self, store: Store, clock: Clock, owner_token: str | None = None) -> None:
        self._store = store
        self._clock = clock
        self._owner_token = owner_token
        self._trusted = LruCache[KeyRecord](_KEYS_IN_MEMORY, clock)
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
        record = await self._working_record(KeyRecord, key_digest)
        return record.caller if record else None

    async def person(self, person_digest: str, signed_in_at: float) -> Caller | None:
        """The person behind a sign-in, or None if they have been revoked since."""
        record = await self._working_record(PersonRecord, person_digest)
        if record is None or signed_in_at < record.restored_at:
            return None
        return record.caller

    async def enrol(self, person_digest: str, name: str) -> bool:
        """Records a person who is signing in, under their present name. False if they are revoked.

        The name counts too, since a person's id changes when their account or the issuer's client is made anew.
        """
        people = await self._all(PersonRecord)
        if any(each.revoked and (each.digest == person_digest or each.name == name) for each in people):
            return False
        known = next((each for each in people if each.digest == person_digest), None)
        if known is None:
            await self.add(PersonRecord(person_digest, name, DEFAULT_DAILY_USD, timestamp(self._clock())))
        elif known.name != name:
            await self.update(known, name=name)
        return True

    async def any_issued(self) -> bool:
        """Whether a token is set or a key was ever created. Revoking the last key does not open the server."""
        if not self._any_issued:
            self._any_issued = bool(await self._store.list(KeyRecord.kind))
        return self._any_issued

    async def records(self) -> list[KeyRecord]:
        """Every key and person, revoked ones too, oldest first."""
        records = [*await self._all(KeyRecord), *await self._all(PersonRecord)]
        return sorted(records, key=lambda record: (record.created, record.name))

    async def create(self, name: str, daily_usd: float = DEFAULT_DAILY_USD) -> str:
        """A new key, which cannot be shown again."""
        name = checked_key_name(name)
        _check_cap(daily_usd)
        if await self._working(name):
            raise BadInput(f"a key named {name} exists; revoke it or choose another name")
        key = f"sp_{secrets.token_urlsafe(32)}"
        record = KeyRecord(digest(key), name, daily_usd, timestamp(self._clock()))
        await self._store.put(record.kind, record.digest, record, None)
        return key

    async def revoke(self, name: str) -> None:
        """Revokes every working key and person of this name."""
        for record in await self._named(name):
            await self.update(record, revoked=timestamp(self._clock()))

    async def set_cap(self, name: str, daily_usd: float) -> None:
        _check_cap(daily_usd)
        for record in await self._named(name):
            await self.update(record, daily_usd=daily_usd)

    async def restore(self, name: str) -> None:
        """Lets a revoked person sign in again. A revoked key stays revoked, since someone else may hold it."""
        people = [each for each in await self._all(PersonRecord) if each.revoked and _has_name(each, name)]
        if not people:
            raise BadInput(f"no revoked person is named {name!r}. A key cannot be restored; create a new one")
        for person in people:
            await self.update(person, revoked=None, restored_at=self._clock())

    async def add(self, record: KeyRecord) -> bool:
        """Stores a record unless one with its digest is there, which may be revoked. Says whether it did."""
        return await self._store.swap(record.kind, record.digest, record, None, expect=None) is not None

    async def update(self, record: KeyRecord, **changes: Any) -> None:
        """Changes these fields alone: a revocation made meanwhile stays, and so does a later version's field."""
        for _ in range(_UPDATE_TRIES):
            item = await self._store.get(record.kind, record.digest)
            if item and await self._store.swap(record.kind, item.name, item.value | changes, None, expect=item.version):
                return
        raise BadInput(f"the key {record.name} changed meanwhile; try again")

    async def _working_record(self, record_type: type[RecordT], record_digest: str) -> RecordT | None:
        trusted = self._trusted.get(record_digest)
        if type(trusted) is record_type:
            return trusted

        item = await self._store.get(record_type.kind, record_digest)
        if item is None:
            return None
        record = load(record_type, item.value)
        if record.revoked:
            return None
        _refuse_unknown_fields(record, item.value)
        self._trusted.put(record_digest, record, TRUST_SECONDS)
        return record

    async def _all(self, record_type: type[RecordT]) -> list[RecordT]:
        return [load(record_type, item.value) for item in await self._store.list(record_type.kind)]

    async def _working(self, name: str) -> list[KeyRecord]:
        """The working keys of this name. Two owners who create it at the same moment make two."""
        return [each for each in await self.records() if _has_name(each, name) and not each.revoked]

    async def _named(self, name: str) -> list[KeyRecord]:
        records = await self._working(name)
        if not records:
            raise BadInput(f"no working key is named {name!r}; `searchport keys list` shows them")
        return records


def checked_key_name(typed: str) -> str:
    """The name as it is stored. Raises `BadInput` if a key cannot have it."""
    name = _plain(typed)
    if not _NAME.fullmatch(name) or name.lower() == OWNER.name:
        raise BadInput(f"a key's name is 1 to 40 letters, digits, spaces or _.@-, other than '{OWNER.name}'")
    return name


def _has_name(record: KeyRecord, name: str) -> bool:
    return _plain(record.name).casefold() == _plain(name).casefold()


def _plain(name: str) -> str:
    """One spelling for names that look the same: macOS may split off accents, and editors add no-break spaces."""
    return unicodedata.normalize("NFC", name).replace("\xa0", " ").strip()


def _refuse_unknown_fields(record: KeyRecord, value: dict[str, Any]) -> None:
    """A field from a later version may restrict the key, so it must not be ignored as it is in other items."""
    unknown = value.keys() - {field.name for field in fields(record)}
    if unknown:
        raise StoreNeedsRepair(
            f"this key was saved by a newer searchport, with a field that this one cannot enforce "
            f"({', '.join(sorted(unknown))}). The owner can upgrade, or issue a new key"
        )


def _check_cap(daily_usd: float) -> None:
    if not 0 <= daily_usd <= MAX_DAILY_USD:
        raise BadInput("--daily-usd must be a number of dollars, 0 or more")
