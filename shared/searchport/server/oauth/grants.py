"""What a sign-in gives a client: a code, and then tokens that act as a caller key. Only their hashes are stored.

A grant is one item, and each of its secrets starts with its id, so one conditional write spends a secret and one
delete ends them all.
"""

import re
import secrets
from dataclasses import asdict, dataclass, field, replace

from searchport.access.keys import Keys
from searchport.call import Caller
from searchport.store.protocol import Store, digest
from searchport.util.clock import DAY, HOUR, MINUTE, Clock

CODE_SECONDS = 5 * MINUTE
ACCESS_SECONDS = HOUR
REFRESH_SECONDS = 30 * DAY
# A client whose reply was lost, or two of its sessions, may send one refresh token twice within this time.
REPEAT_SECONDS = MINUTE
_SPENT_KEPT = 8
CODE, ACCESS, REFRESH = "spc", "spa", "spr"
_GROUP = "grant"
_SECRET = re.compile(r"(sp[car])_([\w-]{22})[\w-]{43}", re.ASCII)


@dataclass(frozen=True)
class Consent:
    """What the person agreed to."""

    key_digest: str
    client_id: str
    resource: str
    scopes: list[str]
    code_challenge: str
    redirect_uri: str
    redirect_uri_given: bool


@dataclass(frozen=True)
class Secrets:
    code: str
    refresh: str | None = None
    # When each access token ends.
    access: dict[str, float] = field(default_factory=dict)
    # When each of the last few refresh tokens was spent.
    spent: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Grant:
    id: str
    version: str
    consent: Consent
    digests: Secrets
    caller: Caller


class Grants:
    """The grants for one resource. Those for another count as absent, as do those of a revoked key."""

    def __init__(self, store: Store, clock: Clock, keys: Keys, resource: str) -> None:
        self._store, self._clock, self._keys, self._resource = store, clock, keys, resource

    async def begin(self, consent: Consent) -> str:
        """Gives the new grant's code."""
        grant_id = secrets.token_urlsafe(16)
        code = _secret(CODE, grant_id)
        await self._store.put(_GROUP, digest(grant_id), _value(consent, Secrets(digest(code))), CODE_SECONDS)
        return code

    async def by_code(self, code: str) -> Grant | None:
        grant = await self._named_by(CODE, code)
        return grant if grant and grant.digests.code == digest(code) else None

    async def by_access_token(self, token: str) -> Grant | None:
        grant = await self._named_by(ACCESS, token)
        return grant if grant and grant.digests.access.get(digest(token), 0) > self._clock() else None

    async def by_refresh_token(self, token: str) -> Grant | None:
        """A spent token finds its grant too, so that `exchange` can end it."""
        grant = await self._named_by(REFRESH, token)
        return grant if grant and digest(token) in (grant.digests.refresh, *grant.digests.spent) else None

    async def exchange(self, grant: Grant, refresh_token: str | None) -> tuple[str, str] | None:
        """New access and refresh tokens for the refresh token or, with None, for the code.

        A second use is refused. It may mean that someone else holds the secret, so it also ends the grant, unless
        it is only a prompt repeat of the last refresh.
        """
        old, now, offered = grant.digests, self._clock(), refresh_token and digest(refresh_token)
        if old.refresh == offered:
            access, refresh = _secret(ACCESS, grant.id), _secret(REFRESH, grant.id)
            # The last access token lives on, since requests that carry it may be under way.
            kept = dict(list(old.access.items())[-1:]) | {digest(access): now + ACCESS_SECONDS}
            spent = dict(list(old.spent.items())[1 - _SPENT_KEPT :]) | ({offered: now} if offered else {})
            value = _value(grant.consent, replace(old, refresh=digest(refresh), access=kept, spent=spent))
            if await self._store.swap(_GROUP, digest(grant.id), value, REFRESH_SECONDS, expect=grant.version):
                return access, refresh
        is_last = offered == next(reversed(old.spent), None)
        if not offered or not (old.refresh == offered or (is_last and now - old.spent[offered] < REPEAT_SECONDS)):
            await self.end(grant)
        return None

    async def end(self, grant: Grant) -> None:
        await self._store.delete(_GROUP, digest(grant.id))

    async def _named_by(self, kind: str, secret: str) -> Grant | None:
        match = _SECRET.fullmatch(secret)
        if not match or match[1] != kind or not (item := await self._store.get(_GROUP, digest(match[2]))):
            return None
        consent = Consent(**item.value["consent"])
        if consent.resource != self._resource or not (caller := await self._keys.caller_by_digest(consent.key_digest)):
            return None
        return Grant(match[2], item.version, consent, Secrets(**item.value["digests"]), caller)


def _secret(kind: str, grant_id: str) -> str:
    return f"{kind}_{grant_id}{secrets.token_urlsafe(32)}"


def _value(consent: Consent, digests: Secrets) -> dict[str, object]:
    return {"consent": asdict(consent), "digests": asdict(digests)}
