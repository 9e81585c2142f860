"""Registrations and grants in the form that the SDK's register, token and revoke handlers ask for."""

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

from searchport.server.oauth.client_documents import names_a_document
from searchport.server.oauth.context import OAuthContext
from searchport.server.oauth.grants import Grant
from searchport.server.oauth.registrations import REDIRECT_RULE, Registration, may_redirect_to
from searchport.store.protocol import digest


class Code(sdk.AuthorizationCode):
    grant: InstanceOf[Grant]


class AccessToken(sdk.AccessToken):
    grant: InstanceOf[Grant]


class RefreshToken(sdk.RefreshToken):
    grant: InstanceOf[Grant]


class Provider(sdk.OAuthAuthorizationServerProvider[Code, RefreshToken, AccessToken]):
    """Serves one request. In its methods `client` is the OAuth client, as the SDK names it."""

    def __init__(self, context: OAuthContext) -> None:
        self._context = context
        self._grants = context.grants

    async def get_client(self, client_id: str) -> Registration | None:
        if names_a_document(client_id):
            # Such a client has no secret, and its grant records the redirect that was checked at sign-in. So its
            # document is not needed here, and an outage at its host signs nobody out.
            return Registration.of(client_id, name=None, redirect_uris=[], secret=None)
        return await self._context.registrations.find(client_id)

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        redirect_uris = client_info.redirect_uris or []
        if not all(map(may_redirect_to, redirect_uris)):
            raise sdk.RegistrationError("invalid_redirect_uri", REDIRECT_RULE)
        asked = from_json(await self._context.request.body())
        if not asked.get("token_endpoint_auth_method"):
            # It did not ask for a secret. The handler replies with this object, so the client learns that it has none.
            client_info.token_endpoint_auth_method = "none"
            client_info.client_secret = None
            client_info.client_secret_expires_at = None
        app = Registration.of(client_info.client_id, client_info.client_name, redirect_uris, client_info.client_secret)
        await self._context.registrations.add(app, self._context.address)

    async def authorize(self, client: OAuthClientInformationFull, params: sdk.AuthorizationParams) -> str:
        """Only the SDK's own handler calls this. /authorize is served by `authorize.py`, since it shows a page."""
        raise NotImplementedError

    async def load_authorization_code(self, client: OAuthClientInformationFull, authorization_code: str) -> Code | None:
        grant = await self._grants.by_code(authorization_code)
        if grant is None:
            return None
        consent = grant.stored.consent
        return Code(
            code=authorization_code,
            grant=grant,
            client_id=consent.client_id,
            scopes=consent.scopes,
            # The store has already checked that.
            expires_at=math.inf,
            code_challenge=consent.code_challenge,
            redirect_uri=AnyUrl(consent.redirect_uri),
            redirect_uri_provided_explicitly=consent.redirect_uri_given,
        )

    async def load_refresh_token(self, client: OAuthClientInformationFull, refresh_token: str) -> RefreshToken | None:
        grant = await self._grants.by_refresh_token(refresh_token)
        if grant is None:
            return None
        consent = grant.stored.consent
        return RefreshToken(token=refresh_token, grant=grant, client_id=consent.client_id, scopes=consent.scopes)

    async def load_access_token(self, token: str) -> AccessToken | None:
        grant = await self._grants.by_access_token(token)
        if grant is None:
            return None
        consent = grant.stored.consent
        return AccessToken(token=token, grant=grant, client_id=consent.client_id, scopes=consent.scopes)

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: Code
    ) -> OAuthToken:
        return await self._exchange(authorization_code.grant, None)

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        # First, so that a store failure cannot come between spending the token and handing over the next.
        if isinstance(client, Registration):
            await self._context.keep_app(client)
        return await self._exchange(refresh_token.grant, refresh_token.token)

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        await self._grants.end(token.grant)

    async def _exchange(self, grant: Grant, refresh_token: str | None) -> OAuthToken:
        site = self._context.site
        resource = (await self._context.request.form()).get("resource")
        if resource and not site.is_named_by(str(resource)):
            raise sdk.TokenError("invalid_target", f"tokens here are only for {site.resource}")
        if not self._is_still_allowed(grant):
            await self._grants.end(grant)
            raise sdk.TokenError("invalid_grant", "this person is no longer allowed in; sign in again")
        tokens = await self._grants.exchange(grant, refresh_token)
        if tokens is None:
            raise sdk.TokenError("invalid_grant", "it was already used; use the newer token, or sign in again")
        return OAuthToken(access_token=tokens.access, refresh_token=tokens.refresh, expires_in=tokens.expires_in)

    def _is_still_allowed(self, grant: Grant) -> bool:
        """Holds what the issuer said of a person at sign-in against the present settings."""
        identity = grant.stored.identity
        if identity is None:
            return True
        company = self._context.company
        return company is not None and company.admits(identity)


class SecretChecker(ClientAuthenticator):
    """Checks a client's secret against its hash."""

    async def authenticate_request(self, request: Request) -> OAuthClientInformationFull:
        client = await super().authenticate_request(request)
        if isinstance(client, Registration) and client.secret_digest:
            offered = digest(await _offered_secret(request))
            if not hmac.compare_digest(client.secret_digest, offered):
                raise AuthenticationError("Invalid client_secret")
        return client


async def _offered_secret(request: Request) -> str:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme == "Basic":
        with suppress(ValueError):
            _, _, secret = base64.b64decode(credentials).decode().partition(":")
            return unquote(secret)
    return str((await request.form()).get("client_secret", ""))
