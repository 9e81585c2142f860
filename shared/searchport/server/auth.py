"""Who is behind an HTTP request: each offered credential is shown to each verifier in turn."""

import re
from collections.abc import Sequence
from typing import Protocol

from starlette.requests import Request

from searchport.api.client import Searchport
from searchport.call import Caller
from searchport.errors import SearchportError
from searchport.server.site import Site

# It may come twice: some clients add it to whatever was pasted.
_BEARER = re.compile(r"^(?:bearer(?:\s+|$))+", re.IGNORECASE)
_KEY_HEADERS = (b"authorization", b"x-api-key")


class TokenVerifier(Protocol):
    async def verify(self, token: str, request: Request) -> Caller | None:
        """Whose token this is, or None when it is not a working one of this verifier's kind.

        Raises `StoreError` when it cannot tell, so that an outage is not taken for a bad key.
        """


class KeyVerifier:
    """Caller keys, and the owner's token."""

    def __init__(self, client: Searchport) -> None:
        self._client = client

    async def verify(self, token: str, request: Request) -> Caller | None:
        return await self._client.keys.caller(token)


class SignInVerifier:
    """Access tokens from the built-in OAuth server."""

    def __init__(self, client: Searchport) -> None:
        self._client = client

    async def verify(self, token: str, request: Request) -> Caller | None:
        from searchport.server.oauth.grants import Grants

        client = self._client
        # These settings leave out what is in SSM, so that no call waits for it. `Grants` allows for that.
        site = Site.of(request, client.settings)
        grant = await Grants(client.store, client.clock, client.keys, site, site).by_access_token(token)
        return grant.caller if grant else None


class Authenticator:
    def __init__(self, client: Searchport) -> None:
        self._client = client
        self._verifiers: list[TokenVerifier] = [KeyVerifier(client)]
        if client.settings.search_oauth:
            self._verifiers.append(SignInVerifier(client))

    async def caller(self, request: Request) -> Caller | None:
        for token in _offered_tokens(request):
            for verifier in self._verifiers:
                if caller := await verifier.verify(token, request):
                    return caller
        return None

    async def refusal_headers(self, request: Request) -> dict[str, str]:
        """The headers of a 401. Without OAuth there are none: some clients take any as an offer to sign in."""
        if not self._client.settings.search_oauth:
            return {}
        try:
            site = Site.of(request, (await self._client.services()).settings)
        except SearchportError:
            # The caller is refused either way. Sign-in gives the cause if they go on to it.
            site = Site.of(request, self._client.settings)
        challenge = site.challenge
        if _offered_tokens(request):
            challenge += ', error="invalid_token"'
        return {"WWW-Authenticate": challenge}


def _offered_tokens(request: Request) -> Sequence[str]:
    values = (value for name, value in request.headers.raw if name in _KEY_HEADERS)
    tokens = dict.fromkeys(_BEARER.sub("", value.decode(errors="replace").strip()) for value in values)
    # Each may cost a store read, so no more are tried than the two headers can hold.
    return [token for token in tokens if token][: len(_KEY_HEADERS)]
