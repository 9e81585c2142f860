"""OAuth clients. Anyone may register one, so they are capped and soon forgotten unless someone signs in with them."""

from mcp.shared.auth import InvalidRedirectUriError, OAuthClientInformationFull
from pydantic import AnyUrl

from searchport.server.oauth.quota import REGISTRATIONS
from searchport.store.codec import load
from searchport.store.protocol import Store, digest
from searchport.util import urls
from searchport.util.clock import DAY, HOUR, Clock
from searchport.util.text import clip, one_line

UNUSED_SECONDS = HOUR
# Hosted clients register once, and come back with that id long after a grant has ended.
USED_SECONDS = 365 * DAY
REDIRECT_RULE = "use https, http on loopback or an app's own scheme, with no user name or fragment"
_GROUP = "client"
_NAME_CHARS = 60
_LOOPBACK = tuple(map(urls.bracketed, urls.LOOPBACK_HOSTS))
# A browser acts on these itself. Any other scheme opens an app.
_BROWSER_SCHEMES = (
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


class Registration(OAuthClientInformationFull):
    """A client, whether it registered or has a metadata document."""

    secret_digest: str | None = None

    @classmethod
    def of(cls, client_id: str, name: str | None, redirect_uris: list[AnyUrl], secret: str | None) -> "Registration":
        return cls(
            client_id=client_id,
            client_name=clip(one_line(name or ""), _NAME_CHARS),
            redirect_uris=redirect_uris,
            # The SDK can check only a secret that is stored as plain text, so `SecretChecker` checks it instead.
            token_endpoint_auth_method="none",
            secret_digest=digest(secret) if secret else None,
        )

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        if redirect_uri is None:
            # Parsed again, so that it is spelt as the token request's will be.
            return AnyUrl(str(super().validate_redirect_uri(None)))
        registered = [_comparable(uri) for uri in self.redirect_uris or ()]
        if _comparable(redirect_uri) not in registered:
            raise InvalidRedirectUriError("the app did not register this redirect_uri")
        return redirect_uri

    def stored_form(self) -> dict[str, object]:
        return self.model_dump(mode="json", exclude_none=True)


class Registrations:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock

    async def find(self, client_id: str) -> Registration | None:
        item = await self._store.get(_GROUP, digest(client_id))
        return load(Registration, item.value) if item else None

    async def add(self, client: Registration, address: str) -> None:
        """Registers a client for the visitor at this IP address. Raises `QuotaExceeded`."""
        await REGISTRATIONS.take(self._store, self._clock, address)
        await self._store.put(_GROUP, digest(client.client_id), client.stored_form(), UNUSED_SECONDS)

    async def keep(self, client: Registration) -> None:
        """Lengthens the life of a client that someone has signed in with."""
        await self._store.put(_GROUP, digest(client.client_id), client.stored_form(), USED_SECONDS)


def is_loopback(uri: AnyUrl) -> bool:
    return uri.scheme == "http" and uri.host in _LOOPBACK


def may_redirect_to(uri: AnyUrl) -> bool:
    if uri.username or uri.password or uri.fragment is not None:
        return False
    if uri.scheme == "http":
        return is_loopback(uri)
    return uri.scheme not in _BROWSER_SCHEMES


def _comparable(uri: AnyUrl) -> tuple[object, ...]:
    # A native app listens on whichever port is free (RFC 8252).
    port = None if is_loopback(uri) else uri.port
    return uri.scheme, uri.username, uri.password, uri.host, port, uri.path or "/", uri.query, uri.fragment
