"""What a sign-in gives a client: a code, and then tokens that act as a key or a person. Only their hashes are stored.

A grant is one item, and each of its secrets starts with its id, so one conditional write spends a secret and one
delete ends them all.
"""

import re
import secrets
from dataclasses import dataclass, field, replace

from searchport.access.keys import Keys
from searchport.access.people.allowed import Identity
from searchport.call import Caller
from searchport.server.site import Site
from searchport.store.codec import load
from searchport.store.protocol import Store, digest
from searchport.util.clock import DAY, HOUR, MINUTE, Clock

CODE_SECONDS = 5 * MINUTE
ACCESS_SECONDS = HOUR
REFRESH_SECONDS = 30 * DAY
# A person goes back to the issuer this long after signing in, however often their tokens are refreshed.
PERSON_SECONDS = 7 * DAY
# A client whose reply was lost, or two of its sessions, may send one refresh token twice within this time.
REPEAT_SECONDS = MINUTE
_SPENT_KEPT = 8
_GROUP = "grant"

_CODE = "spc"
_ACCESS = "spa"
_REFRESH = "spr"
_SECRET = re.compile(r"(?P<kind>sp[car])_(?P<grant_id>[\w-]{22})[\w-]{43}", re.ASCII)


@dataclass(frozen=True)
class Consent:
    """What the person agreed to. Earlier versions fail on a field that is added here or to `Secrets`."""

    # Of the key that was pasted or, in a company sign-in, of the person.
    key_digest: str
    client_id: str
    resource: str
    scopes: list[str]
    code_challenge: str
    redirect_uri: str
    redirect_uri_given: bool


@dataclass(frozen=True)
class Secrets:
    """The digests of a grant's code and tokens."""

    code: str
    refresh: str | None = None
    # When each access token ends, oldest first.
    access: dict[str, float] = field(default_factory=dict)
    # When each of the last few refresh tokens was spent, oldest first.
    spent: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class StoredGrant:
    consent: Consent
    digests: Secrets
    # Set in a company sign-in. A version that ignores it looks for a key with the person's digest, and finds none.
    identity: Identity | None = None
    # The origin behind any proxy at which the tokens were issued.
    gateway: str | None = None


@dataclass(frozen=True)
class Grant:
    id: str
    version: str
    stored: StoredGrant
    caller: Caller


@dataclass(frozen=True)
class Tokens:
    access: str
    refresh: str
    expires_in: int


class Grants:
    """The grants for one site. Those for another count as absent, as do those of a revoked key or person.

    `gateway` is the site as it appears without the settings in SSM. Tokens are also good at the gateway that issued
    them, so that one can be checked without reading `SEARCH_PUBLIC_URL` from there.
    """

    def __init__(self, store: Store, clock: Clock, keys: Keys, site: Site, gateway: Site) -> None:
        self._store = store
        self._clock = clock
        self._keys = keys
        self._site = site
        self._gateway = gateway

    async def begin(self, consent: Consent, identity: Identity | None = None) -> str:
        """Stores a new grant, and gives its code."""
        grant_id = secrets.token_urlsafe(16)
        code = _new_secret(_CODE, grant_id)
        stored = StoredGrant(consent, Secrets(digest(code)), identity)
        await self._store.put(_GROUP, digest(grant_id), stored, CODE_SECONDS)
        return code

    async def by_code(self, code: str) -> Grant | None:
        """A spent code finds its grant too, so that `exchange` can end it."""
        grant = await self._named_by(_CODE, code)
        if grant and grant.stored.digests.code == digest(code):
            return grant
        return None

    async def by_access_token(self, token: str) -> Grant | None:
        grant = await self._named_by(_ACCESS, token)
        if grant and grant.stored.digests.access.get(digest(token), 0) > self._clock():
            return grant
        return None

    async def by_refresh_token(self, token: str) -> Grant | None:
        """A spent token finds its grant too, so that `exchange` can end it."""
        grant = await self._named_by(_REFRESH, token)
        if grant and digest(token) in (grant.stored.digests.refresh, *grant.stored.digests.spent):
            return grant
        return None

    async def exchange(self, grant: Grant, refresh_token: str | None) -> Tokens | None:
        """New tokens for the refresh token or, with None, for the code.

        A second use is refused. It may mean that someone else holds the secret, so it also ends the grant, unless
        it is only a prompt repeat of the last refresh.
        """
        offered = digest(refresh_token) if refresh_token else None
        # Until the code is spent there is no refresh token, and so both are None.
        is_unspent = offered == grant.stored.digests.refresh
        if is_unspent and (tokens := await self._rotate(grant)):
            return tokens
        # An unspent token that could not be rotated lost a race with another use of itself.
        is_repeat = offered is not None and (is_unspent or self._was_just_spent(grant, offered))
        if not is_repeat:
            await self.end(grant)
        return None

    async def end(self, grant: Grant) -> None:
        await self._store.delete(_GROUP, digest(grant.id))

    async def _rotate(self, grant: Grant) -> Tokens | None:
        """Replaces the grant's tokens, unless another request has changed it first."""
        now = self._clock()
        old = grant.stored.digests
        lifetime = self._seconds_left(grant.stored)
        expires_in = int(min(ACCESS_SECONDS, lifetime))
        tokens = Tokens(_new_secret(_ACCESS, grant.id), _new_secret(_REFRESH, grant.id), expires_in)

        # The last access token lives on, since requests that carry it may be under way.
        access = _newest(old.access, 1)
        access[digest(tokens.access)] = now + expires_in
        spent = _newest(old.spent, _SPENT_KEPT - 1)
        if old.refresh:
            spent[old.refresh] = now

        digests = Secrets(old.code, digest(tokens.refresh), access, spent)
        stored = replace(grant.stored, digests=digests, gateway=self._gateway.origin)
        if await self._store.swap(_GROUP, digest(grant.id), stored, lifetime, expect=grant.version):
            return tokens
        return None

    def _was_just_spent(self, grant: Grant, token_digest: str) -> bool:
        spent_at = _newest(grant.stored.digests.spent, 1).get(token_digest)
        return spent_at is not None and self._clock() - spent_at < REPEAT_SECONDS

    def _seconds_left(self, stored: StoredGrant) -> float:
        """How long the grant can last from now without another refresh."""
        if stored.identity:
            return stored.identity.signed_in_at + PERSON_SECONDS - self._clock()
        return REFRESH_SECONDS

    async def _named_by(self, kind: str, secret: str) -> Grant | None:
        """The working grant whose id the secret holds. The rest of the secret is not checked yet."""
        match = _SECRET.fullmatch(secret)
        if not match or match["kind"] != kind:
            return None
        item = await self._store.get(_GROUP, digest(match["grant_id"]))
        if item is None:
            return None
        stored = load(StoredGrant, item.value)

        is_for_site = stored.consent.resource == self._site.resource
        is_for_gateway = kind == _ACCESS and stored.gateway == self._gateway.origin
        if not (is_for_site or is_for_gateway) or self._seconds_left(stored) <= 0:
            return None
        caller = await self._caller(stored)
        if caller is None:
            return None
        return Grant(match["grant_id"], item.version, stored, caller)

    async def _caller(self, stored: StoredGrant) -> Caller | None:
        if stored.identity:
            return await self._keys.person(stored.consent.key_digest, stored.identity.signed_in_at)
        return await self._keys.caller_by_digest(stored.consent.key_digest)


def _new_secret(kind: str, grant_id: str) -> str:
    return f"{kind}_{grant_id}{secrets.token_urlsafe(32)}"


def _newest(times: dict[str, float], count: int) -> dict[str, float]:
    return dict(list(times.items())[-count:])
