"""Registrations and grants in the form that the SDK's OAuth handlers ask for."""

import base64
import hmac
import math
from contextlib import suppress
from urllib.parse import unquote

from mcp.server.auth import provider as sdk
from mcp.server.auth.middleware.client_auth import AuthenticationError, ClientAuthenticator
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import AnyUrl, InstanceOf
from pydantic_core import from_json
from starlette.requests import Request

from searchport.api.client import Searchport
from searchport.server.oauth.grants import ACCESS_SECONDS, Consent, Grant, Grants
from searchport.server.oauth.registrations import Registration, Registrations, may_redirect_to
from searchport.server.site import Site
from searchport.store.protocol import digest
from searchport.util.text import clip, one_line

_NAME_CHARS = 60


class Code(sdk.AuthorizationCode):
    grant: InstanceOf[Grant]


class Access(sdk.AccessToken):
    grant: InstanceOf[Grant]


class Refresh(sdk.RefreshToken):
    grant: InstanceOf[Grant]


class Provider(sdk.OAuthAuthorizationServerProvider[Code, Refresh, Access]):
    """It serves one request."""

    def __init__(self, searchport: Searchport, request: Request) -> None:
        self.site = Site.of(request, searchport)
        self._keys, self._request = searchport.keys, request
        self._clients = Registrations(searchport.store, searchport.clock)
        self._grants = Grants(searchport.store, searchport.clock, searchport.keys, self.site.resource)

    async def get_client(self, client_id: str) -> Registration | None:
        return await self._clients.find(client_id)

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        if not all(map(may_redirect_to, client_info.redirect_uris or ())):
            wanted = "use https, http on loopback or an app's own scheme, with no user name or fragment"
            raise sdk.RegistrationError("invalid_redirect_uri", wanted)
        if not from_json(await self._request.body()).get("token_endpoint_auth_method"):
            # It did not ask for a secret. The handler replies with this object, so the client learns that it has none.
            client_info.token_endpoint_auth_method = "none"
            client_info.client_secret = client_info.client_secret_expires_at = None
        client = Registration(
            client_id=client_info.client_id,
            client_name=clip(one_line(client_info.client_name or ""), _NAME_CHARS),
            redirect_uris=client_info.redirect_uris,
            # The SDK could check only a secret stored as plain text, so `Authenticator` checks it instead.
            token_endpoint_auth_method="none",
            secret_digest=client_info.client_secret and digest(client_info.client_secret),
        )
        await self._clients.add(client, self._request.client.host if self._request.client else "")

    async def authorize(self, client: OAuthClientInformationFull, params: sdk.AuthorizationParams) -> str:
        """Where to send the person who has just posted the sign-in form."""
        consent = Consent(
            await self._pasted_key_digest(),
            client.client_id,
            self.site.resource,
            params.scopes or [],
            params.code_challenge,
            str(params.redirect_uri),
            params.redirect_uri_provided_explicitly,
        )
        await self._clients.keep(client)
        return self.way_back(params, code=await self._grants.begin(consent))

    def way_back(self, params: sdk.AuthorizationParams, **answer: str) -> str:
        return sdk.construct_redirect_uri(str(params.redirect_uri), **answer, state=params.state, iss=self.site.origin)

    async def load_authorization_code(self, client: OAuthClientInformationFull, authorization_code: str) -> Code | None:
        if not (grant := await self._grants.by_code(authorization_code)):
            return None
        return Code(
            code=authorization_code,
            grant=grant,
            client_id=grant.consent.client_id,
            scopes=grant.consent.scopes,
            # The store has already checked that.
            expires_at=math.inf,
            code_challenge=grant.consent.code_challenge,
            redirect_uri=AnyUrl(grant.consent.redirect_uri),
            redirect_uri_provided_explicitly=grant.consent.redirect_uri_given,
        )

    async def load_refresh_token(self, client: OAuthClientInformationFull, refresh_token: str) -> Refresh | None:
        if not (grant := await self._grants.by_refresh_token(refresh_token)):
            return None
        return Refresh(token=refresh_token, grant=grant, client_id=grant.consent.client_id, scopes=grant.consent.scopes)

    async def load_access_token(self, token: str) -> Access | None:
        if not (grant := await self._grants.by_access_token(token)):
            return None
        return Access(token=token, grant=grant, client_id=grant.consent.client_id, scopes=grant.consent.scopes)

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: Code
    ) -> OAuthToken:
        return await self._exchange(authorization_code.grant, None)

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: Refresh, scopes: list[str]
    ) -> OAuthToken:
        # First, so that a store failure cannot come between spending the token and handing over the next.
        await self._clients.keep(client)
        return await self._exchange(refresh_token.grant, refresh_token.token)

    async def revoke_token(self, token: Access | Refresh) -> None:
        await self._grants.end(token.grant)

    async def _exchange(self, grant: Grant, refresh_token: str | None) -> OAuthToken:
        resource = (await self._request.form()).get("resource")
        if resource and not self.site.is_named_by(str(resource)):
            raise sdk.TokenError("invalid_target", f"tokens here are only for {self.site.resource}")
        if not (tokens := await self._grants.exchange(grant, refresh_token)):
            raise sdk.TokenError("invalid_grant", "it was already used; use the newer token, or sign in again")
        return OAuthToken(access_token=tokens[0], refresh_token=tokens[1], expires_in=ACCESS_SECONDS)

    async def _pasted_key_digest(self) -> str:
        pasted = one_line(str((await self._request.form()).get("key", "")))
        # The owner's token may hold spaces. A caller key holds none, but gains some when it is copied across lines.
        for key in dict.fromkeys((pasted, "".join(pasted.strip("\"'`").removeprefix("Bearer ").split()))):
            if await self._keys.caller(key):
                return digest(key)
        raise sdk.AuthorizeError("access_denied")


class Authenticator(ClientAuthenticator):
    """Checks a client's secret against its hash."""

    async def authenticate_request(self, request: Request) -> OAuthClientInformationFull:
        client = await super().authenticate_request(request)
        expected = client.secret_digest if isinstance(client, Registration) else None
        if expected and not hmac.compare_digest(expected, digest(await _offered_secret(request))):
            raise AuthenticationError("Invalid client_secret")
        return client


async def _offered_secret(request: Request) -> str:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    with suppress(ValueError):
        if scheme == "Basic":
            return unquote(base64.b64decode(credentials).decode().partition(":")[2])
    return str((await request.form()).get("client_secret", ""))
