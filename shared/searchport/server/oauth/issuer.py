"""Talking to the company's OpenID Connect issuer: discovery, the code exchange, signing keys and userinfo."""

import asyncio
import base64
import hashlib
import hmac
import re
from typing import Any
from urllib.parse import quote

import jwt
from mcp.server.auth.provider import construct_redirect_uri
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from searchport.access.people.company import DISCOVERY_PATH, Company, is_secure_url
from searchport.api.resources import Resources
from searchport.errors import ProviderError, SearchportError
from searchport.providers.exchange import Http
from searchport.routing.transport import Transport
from searchport.server.oauth.claims import GOOGLE, Claims
from searchport.store.protocol import digest
from searchport.util.clock import HOUR, MINUTE
from searchport.util.text import clip, one_line

# For the discovery document and the signing keys. A key that the issuer withdraws is trusted for this long at most.
CACHE_SECONDS = HOUR
# A sign-in makes up to four requests, and all must end before the gateway gives up.
_REQUEST_SECONDS = 5
_CLOCK_SKEW_SECONDS = MINUTE
# No HMAC, whose key would be public here, and no "none".
_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
_GROUP = "issuer"
_ERROR_CODE = re.compile(r"[a-z_]{1,40}")
_TOKEN_FAULTS = {
    jwt.InvalidAudienceError: "its audience is not SEARCH_OIDC_CLIENT_ID",
    jwt.InvalidIssuerError: "it names another issuer",
    jwt.ExpiredSignatureError: "it has expired",
    jwt.ImmatureSignatureError: "it is not valid yet",
    jwt.InvalidAlgorithmError: "its algorithm is not that of the issuer's key",
    jwt.MissingRequiredClaimError: "it lacks a required claim",
}


class IssuerError(SearchportError):
    """The issuer could not be asked, or its answer cannot be trusted. The message holds no token and no secret."""


class _Discovery(BaseModel):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    scopes_supported: list[str] = []
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]


class Issuer:
    """Every method raises `IssuerError`. The owner chose the address, so the guard on pages does not apply."""

    def __init__(self, company: Company, resources: Resources, redirect_uri: str) -> None:
        self._company = company
        self._store = resources.store
        self._transport = Transport(resources.aws, resources.clock, resources.transport)
        self._redirect_uri = redirect_uri

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def sign_in_url(self, *, state: str, nonce: str, verifier: str) -> str:
        discovery = await self._discover()
        scope = "openid email profile"
        # Okta gives groups only for this scope. Entra, Cognito and Google refuse a request that names it.
        if self._company.allowed.groups and "groups" in discovery.scopes_supported:
            scope += " groups"
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
        return construct_redirect_uri(
            discovery.authorization_endpoint,
            response_type="code",
            client_id=self._company.client_id,
            redirect_uri=self._redirect_uri,
            scope=scope,
            state=state,
            nonce=nonce,
            code_challenge=challenge,
            code_challenge_method="S256",
        )

    async def redeem(self, code: str, *, nonce: str, verifier: str) -> tuple[Claims, str]:
        """The checked claims of the ID token that the code is exchanged for, and the access token for `userinfo`."""
        discovery = await self._discover()
        answer = await self._json("token endpoint", self._token_request(discovery, code, verifier))
        id_token = answer.get("id_token")
        if not isinstance(id_token, str):
            raise IssuerError("its token endpoint gave no ID token")

        claims = await self._verified_claims(discovery, id_token)
        if not hmac.compare_digest(digest(str(claims["nonce"])), digest(nonce)):
            raise _bad_token("its nonce is not this sign-in's")
        if not _was_issued_to(self._company.client_id, claims):
            raise _bad_token("it was issued to another client")
        if not claims["sub"]:
            raise _bad_token("it names nobody")
        return claims, str(answer.get("access_token") or "")

    async def userinfo(self, access_token: str, subject: str) -> Claims:
        """What else the issuer says of the person, if it has an endpoint for that."""
        url = (await self._discover()).userinfo_endpoint
        if not url or not access_token:
            return {}
        request = Http(method="GET", url=url, headers={"Authorization": f"Bearer {access_token}"})
        claims = await self._json("userinfo endpoint", request)
        if claims.get("sub") != subject:
            raise IssuerError("its userinfo endpoint described someone else")
        return claims

    def _token_request(self, discovery: _Discovery, code: str, verifier: str) -> Http:
        client_id = self._company.client_id
        secret = self._company.client_secret
        headers = {"Accept": "application/json"}
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "redirect_uri": self._redirect_uri,
            "code_verifier": verifier,
        }
        # Okta refuses a request that names the client both in the header and in the form.
        if secret and "client_secret_basic" in discovery.token_endpoint_auth_methods_supported:
            pair = f"{quote(client_id, safe='')}:{quote(secret, safe='')}"
            headers["Authorization"] = f"Basic {base64.b64encode(pair.encode()).decode()}"
        else:
            form["client_id"] = client_id
            if secret:
                form["client_secret"] = secret
        return Http(method="POST", url=discovery.token_endpoint, headers=headers, form=form)

    async def _verified_claims(self, discovery: _Discovery, id_token: str) -> Claims:
        if cached := await self._cached(discovery.jwks_uri):
            claims = self._decode(discovery, id_token, cached)
            if claims is not None:
                return claims
        # The issuer may have rotated its keys. Only its own token endpoint can bring this fetch about.
        key_set = await self._json("key set", Http(method="GET", url=discovery.jwks_uri))
        await self._cache(discovery.jwks_uri, key_set)
        claims = self._decode(discovery, id_token, key_set)
        if claims is None:
            raise _bad_token("its signature is not by one of the issuer's keys")
        return claims

    def _decode(self, discovery: _Discovery, id_token: str, key_set: dict[str, Any]) -> Claims | None:
        """The token's claims, or None if no key in the set signed it."""
        issuers = [discovery.issuer]
        if discovery.issuer == GOOGLE:
            # Google documents both spellings.
            issuers.append(GOOGLE.removeprefix("https://"))
        try:
            for key in _signing_keys(key_set, jwt.get_unverified_header(id_token)):
                try:
                    return jwt.decode(
                        id_token,
                        key,
                        algorithms=_ALGORITHMS,
                        audience=self._company.client_id,
                        issuer=issuers,
                        leeway=_CLOCK_SKEW_SECONDS,
                        options={"require": ["iss", "sub", "aud", "exp", "iat", "nonce"]},
                    )
                except jwt.InvalidSignatureError:
                    continue
        except jwt.PyJWTError as error:
            raise _bad_token(_TOKEN_FAULTS.get(type(error), "it is malformed")) from None
        return None

    async def _discover(self) -> _Discovery:
        url = self._company.issuer + DISCOVERY_PATH
        if cached := await self._cached(url):
            return self._read_discovery(cached)
        discovery = self._read_discovery(await self._json("discovery document", Http(method="GET", url=url)))
        await self._cache(url, discovery.model_dump())
        return discovery

    def _read_discovery(self, document: dict[str, Any]) -> _Discovery:
        try:
            discovery = _Discovery.model_validate(document)
        except ValidationError as error:
            raise IssuerError(f"its discovery document has no usable {error.errors()[0]['loc'][0]}") from None
        if "{tenantid}" in discovery.issuer:
            raise IssuerError("SEARCH_OIDC_ISSUER stands for every Entra tenant; put your own tenant's id in it")
        if discovery.issuer.rstrip("/") != self._company.issuer:
            named = clip(one_line(discovery.issuer), 200)
            raise IssuerError(f"it calls itself {named}, which is not SEARCH_OIDC_ISSUER")
        endpoints = [discovery.authorization_endpoint, discovery.token_endpoint, discovery.jwks_uri]
        if discovery.userinfo_endpoint:
            endpoints.append(discovery.userinfo_endpoint)
        if not all(map(is_secure_url, endpoints)):
            raise IssuerError("its discovery document names an endpoint that is not https")
        return discovery

    async def _cached(self, url: str) -> dict[str, Any] | None:
        item = await self._store.get(_GROUP, digest(url))
        return dict(item.value) if item else None

    async def _cache(self, url: str, document: dict[str, Any]) -> None:
        await self._store.put(_GROUP, digest(url), document, CACHE_SECONDS)

    async def _json(self, what: str, request: Http) -> dict[str, Any]:
        try:
            async with asyncio.timeout(_REQUEST_SECONDS):
                reply = await self._transport.send(request, _REQUEST_SECONDS)
        except TimeoutError:
            raise IssuerError(f"its {what} did not answer within {_REQUEST_SECONDS} s") from None
        except ProviderError as error:
            raise IssuerError(f"its {what} could not be read: {error.detail}") from None
        try:
            body = from_json(reply.body)
        except ValueError:
            body = None

        if reply.status != 200:
            code = error_code(body.get("error")) if isinstance(body, dict) else ""
            raise IssuerError(f"its {what} answered HTTP {reply.status}{code}")
        if not isinstance(body, dict):
            raise IssuerError(f"its {what} is not a JSON object")
        return body


def error_code(code: object) -> str:
    """An OAuth error code, to end a message with. Any other text is left out, since it may echo a secret."""
    if not isinstance(code, str) or not _ERROR_CODE.fullmatch(code):
        return ""
    if code == "invalid_client":
        return " (invalid_client: check SEARCH_OIDC_CLIENT_ID and SEARCH_OIDC_CLIENT_SECRET, which may have expired)"
    return f" ({code})"


def _was_issued_to(client_id: str, claims: Claims) -> bool:
    """A token may list other audiences too, as long as `azp` says that this client is the one that asked for it."""
    if "azp" in claims:
        return bool(claims["azp"] == client_id)
    return claims["aud"] in (client_id, [client_id])


def _signing_keys(key_set: dict[str, Any], header: dict[str, Any]) -> list[jwt.PyJWK]:
    """The keys that a token with this header may have been signed with."""
    if header.get("alg") not in _ALGORITHMS:
        raise jwt.InvalidAlgorithmError
    try:
        keys = jwt.PyJWKSet.from_dict(key_set).keys
    except jwt.PyJWKSetError:
        return []
    keys = [key for key in keys if key.public_key_use in (None, "sig") and key.algorithm_name == header["alg"]]
    return [key for key in keys if header.get("kid") in (None, key.key_id)]


def _bad_token(cause: str) -> IssuerError:
    return IssuerError(f"its ID token was refused, because {cause}")
