"""OAuth clients. Anyone may register one, so they are capped and soon forgotten unless someone signs in with them."""

import math

from mcp.shared.auth import InvalidRedirectUriError, OAuthClientInformationFull
from pydantic import AnyUrl

from searchport.errors import SearchportError
from searchport.store.protocol import Store, digest
from searchport.util import urls
from searchport.util.clock import DAY, HOUR, MINUTE, Clock

PERIOD_SECONDS = 10 * MINUTE
PER_PERIOD = 200
# So that one address cannot use up everyone's share.
PER_ADDRESS = 20
UNUSED_SECONDS = HOUR
# Hosted clients register once, and come back with that id long after a grant has ended.
USED_SECONDS = 365 * DAY
_GROUP = "client"
_LOOPBACK = tuple(map(urls.bracketed, urls.LOOPBACK_HOSTS))
# A browser acts on these itself. Any other scheme opens an app.
_NOT_AN_APP = (
    "javascript",
    "vbscript",
    "data",
    "blob",
    "file",
    "filesystem",
    "about",
    "view-source",
    "ftp",
    "ws",
    "wss",
)


class TooManyRegistrations(SearchportError):
    def __init__(self, retry_after: int) -> None:
        super().__init__(f"Too many clients have registered. Try again in {retry_after} s.")
        self.retry_after = retry_after


class Registration(OAuthClientInformationFull):
    secret_digest: str | None = None

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        if redirect_uri is None:
            return AnyUrl(str(super().validate_redirect_uri(None)))
        if _identity(redirect_uri) not in map(_identity, self.redirect_uris or ()):
            raise InvalidRedirectUriError("the app did not register this redirect_uri")
        return redirect_uri


class Registrations:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store, self._clock = store, clock

    async def find(self, client_id: str) -> Registration | None:
        item = await self._store.get(_GROUP, digest(client_id))
        return Registration.model_validate(item.value) if item else None

    async def add(self, client: Registration, address: str) -> None:
        period, elapsed = divmod(self._clock(), PERIOD_SECONDS)
        caps = {"all": PER_PERIOD, digest(address)[:8]: PER_ADDRESS}
        if not await self._store.add("registered", f"{period:.0f}", dict.fromkeys(caps, 1), PERIOD_SECONDS, caps=caps):
            raise TooManyRegistrations(math.ceil(PERIOD_SECONDS - elapsed))
        await self._save(client, UNUSED_SECONDS)

    async def keep(self, client: OAuthClientInformationFull) -> None:
        await self._save(client, USED_SECONDS)

    async def _save(self, client: OAuthClientInformationFull, ttl: float) -> None:
        await self._store.put(_GROUP, digest(client.client_id), client.model_dump(mode="json", exclude_none=True), ttl)


def is_loopback(uri: AnyUrl) -> bool:
    return uri.scheme == "http" and uri.host in _LOOPBACK


def may_redirect_to(uri: AnyUrl) -> bool:
    if uri.username or uri.password or uri.fragment is not None:
        return False
    return is_loopback(uri) if uri.scheme == "http" else uri.scheme not in _NOT_AN_APP


def _identity(uri: AnyUrl) -> tuple[object, ...]:
    # A native app listens on whichever port is free (RFC 8252).
    port = None if is_loopback(uri) else uri.port
    return uri.scheme, uri.username, uri.password, uri.host, port, uri.path or "/", uri.query, uri.fragment
