"""The OAuth routes. They use the SDK's handlers without its route list, which would allow every browser origin."""

import logging
import re
from collections.abc import Awaitable, Callable

from mcp.server.auth.errors import stringify_pydantic_error
from mcp.server.auth.handlers.authorize import AuthorizationRequest
from mcp.server.auth.handlers.metadata import MetadataHandler, ProtectedResourceMetadataHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.provider import AuthorizationParams, AuthorizeError
from mcp.server.auth.routes import build_metadata
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.server.transport_security import RequestBodyLimitMiddleware
from mcp.shared.auth import InvalidRedirectUriError, ProtectedResourceMetadata
from pydantic import ValidationError
from starlette.formparsers import MultiPartException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from searchport.api.client import Searchport
from searchport.errors import BadInput, StoreError
from searchport.server.oauth import sign_in_page
from searchport.server.oauth.provider import Authenticator, Provider
from searchport.server.oauth.registrations import Registration, TooManyRegistrations
from searchport.server.site import RESOURCE_METADATA, SERVER_METADATA, Site

MAX_BYTES = 8000
_REGISTRATION = ClientRegistrationOptions(enabled=True)
_UNKNOWN_CLIENT = (
    "This app's registration is unknown or has expired. Remove the connection in the app and add it again."
)

log = logging.getLogger(__name__)


def oauth_app(searchport: Searchport, route: str) -> ASGIApp:
    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        response = await _respond(searchport, route, Request(scope, receive))
        await response(scope, receive, send)

    return RequestBodyLimitMiddleware(app, MAX_BYTES)


async def _respond(searchport: Searchport, route: str, request: Request) -> Response:
    methods, handle = _ROUTES[route]
    # A person reads what /authorize says, and a program reads the rest.
    refuse = _refusal_page if route == "/authorize" else _refusal
    if request.method not in methods:
        return refuse(405, f"Use {' or '.join(methods)}.", {"Allow": ", ".join(methods)})
    if request.headers.get("content-type", "").strip().lower().startswith("multipart/"):
        return refuse(415, "Send a form as application/x-www-form-urlencoded.", {})
    try:
        return await handle(Provider(searchport, request), request)
    except (BadInput, MultiPartException) as error:
        return refuse(400, str(error), {})
    except TooManyRegistrations as error:
        return refuse(429, str(error), {"Retry-After": str(error.retry_after)})
    except StoreError as error:
        log.error("a sign-in step failed: %s", error)
        return refuse(503, "The server's store did not answer. Try again shortly.", {"Retry-After": "1"})


def _refusal(status: int, message: str, headers: dict[str, str]) -> Response:
    code = "temporarily_unavailable" if "Retry-After" in headers else "invalid_request"
    return JSONResponse({"error": code, "error_description": message}, status, headers | {"Cache-Control": "no-store"})


def _refusal_page(status: int, message: str, headers: dict[str, str]) -> Response:
    response = sign_in_page.problem(status, message)
    response.headers.update(headers)
    return response


def _described(site: Site) -> ProtectedResourceMetadata:
    facts = {"resource": site.resource + site.query, "authorization_servers": [site.origin]}
    try:
        return ProtectedResourceMetadata.model_validate(facts | {"resource_name": "searchport"})
    except ValidationError:
        raise BadInput("The Host header is not a host name.") from None


async def _resource_metadata(provider: Provider, request: Request) -> Response:
    return await ProtectedResourceMetadataHandler(_described(provider.site)).handle(request)


async def _server_metadata(provider: Provider, request: Request) -> Response:
    issuer = _described(provider.site).authorization_servers[0]
    metadata = build_metadata(issuer, None, _REGISTRATION, RevocationOptions(enabled=True))
    metadata.authorization_response_iss_parameter_supported = True
    return await MetadataHandler(metadata).handle(request)


async def _register(provider: Provider, request: Request) -> Response:
    response: Response = await RegistrationHandler(provider, _REGISTRATION).handle(request)
    response.headers["Cache-Control"] = "no-store"
    return response


async def _authorize(provider: Provider, request: Request) -> Response:
    """The form posts back to the same URL, so nothing is stored until a working key comes."""
    client, params = await _asked(provider, request)
    question = sign_in_page.Question(
        client.client_name, params.redirect_uri, provider.site.origin, request.query_params
    )
    if request.method == "GET":
        return sign_in_page.form(question)
    if "decline" in await request.form():
        return sign_in_page.leave(provider.way_back(params, error="access_denied"))
    try:
        return sign_in_page.leave(await provider.authorize(client, params))
    except AuthorizeError:
        return sign_in_page.form(question, wrong_key=True)


async def _asked(provider: Provider, request: Request) -> tuple[Registration, AuthorizationParams]:
    """A faulty request is shown and not redirected, or anyone could register a client to bounce links off this host."""
    if len(request.scope["query_string"]) > MAX_BYTES:
        raise BadInput(f"The app's request is longer than {MAX_BYTES} characters.")
    try:
        asked = AuthorizationRequest.model_validate({name: text for name, text in request.query_params.items() if text})
        if (client := await provider.get_client(asked.client_id)) is None:
            raise BadInput(_UNKNOWN_CLIENT)
        redirect_uri = client.validate_redirect_uri(asked.redirect_uri)
    except ValidationError as error:
        raise BadInput(f"The app's request is faulty ({stringify_pydantic_error(error)}).") from None
    except InvalidRedirectUriError as error:
        raise BadInput(f"The app's request is faulty ({error.message}).") from None
    if not re.fullmatch(r"[A-Za-z0-9_-]{43}", asked.code_challenge):
        raise BadInput("The app's request is faulty (code_challenge is not an S256 challenge).")
    if asked.resource and not provider.site.is_named_by(asked.resource):
        raise BadInput(f"The app asked for another resource. This server is {provider.site.resource}.")
    # A token can do all that its key can, so any scope that a client asks for is accepted and means nothing.
    return client, AuthorizationParams(
        state=asked.state,
        scopes=(asked.scope or "").split(),
        code_challenge=asked.code_challenge,
        redirect_uri=redirect_uri,
        redirect_uri_provided_explicitly=asked.redirect_uri is not None,
    )


_ROUTES: dict[str, tuple[tuple[str, ...], Callable[[Provider, Request], Awaitable[Response]]]] = {
    RESOURCE_METADATA: (("GET",), _resource_metadata),
    SERVER_METADATA: (("GET",), _server_metadata),
    "/register": (("POST",), _register),
    "/authorize": (("GET", "POST"), _authorize),
    "/token": (("POST",), lambda provider, request: TokenHandler(provider, Authenticator(provider)).handle(request)),
    "/revoke": (
        ("POST",),
        lambda provider, request: RevocationHandler(provider, Authenticator(provider)).handle(request),
    ),
}
