"""The OAuth routes. They use the SDK's handlers without its route list, which would allow every browser origin."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from mcp.server.auth.handlers.metadata import MetadataHandler, ProtectedResourceMetadataHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.routes import build_metadata
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.server.transport_security import RequestBodyLimitMiddleware
from mcp.shared.auth import ProtectedResourceMetadata
from pydantic import ValidationError
from starlette.formparsers import MultiPartException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from searchport.api.client import Searchport
from searchport.errors import BadInput, StoreError
from searchport.server.oauth import sign_in_page
from searchport.server.oauth.authorize import authorize
from searchport.server.oauth.company_sign_in import callback
from searchport.server.oauth.context import Misconfigured, OAuthContext
from searchport.server.oauth.issuer import IssuerError
from searchport.server.oauth.provider import Provider, SecretChecker
from searchport.server.oauth.quota import QuotaExceeded
from searchport.server.site import CALLBACK, RESOURCE_METADATA, SERVER_METADATA, Site

MAX_BYTES = 8000
_REGISTRATION = ClientRegistrationOptions(enabled=True)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Route:
    methods: tuple[str, ...]
    handle: Callable[[OAuthContext], Awaitable[Response]]
    # Whether a person reads its answers. A program reads the others'.
    is_page: bool = False

    def refusal(self, status: int, message: str, headers: dict[str, str] | None = None) -> Response:
        if self.is_page:
            response = sign_in_page.problem(status, message)
        else:
            code = "temporarily_unavailable" if status in (429, 503) else "invalid_request"
            body = {"error": code, "error_description": message}
            response = JSONResponse(body, status, {"Cache-Control": "no-store"})
        response.headers.update(headers or {})
        return response


def oauth_app(client: Searchport, route: str) -> ASGIApp:
    """The app for one of the routes that `OAUTH_PATHS` names."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        response = await _respond(client, _ROUTES[route], Request(scope, receive))
        await response(scope, receive, send)

    return RequestBodyLimitMiddleware(app, MAX_BYTES)


async def _respond(client: Searchport, route: _Route, request: Request) -> Response:
    if request.method not in route.methods:
        return route.refusal(405, f"Use {' or '.join(route.methods)}.", {"Allow": ", ".join(route.methods)})
    if request.headers.get("content-type", "").strip().lower().startswith("multipart/"):
        return route.refusal(415, "Send a form as application/x-www-form-urlencoded.")
    try:
        return await route.handle(await OAuthContext.of(client, request))
    except (BadInput, MultiPartException) as error:
        return route.refusal(400, str(error))
    except QuotaExceeded as error:
        return route.refusal(429, str(error), {"Retry-After": str(error.retry_after)})
    except IssuerError as error:
        log.error("company sign-in failed at the issuer: %s", error)
        return route.refusal(502, f"Your company's sign-in service could not be used: {error}.")
    except Misconfigured as error:
        log.error("sign-in is not possible: %s", error)
        return route.refusal(503, f"The server's owner has to mend its settings. {error}.")
    except StoreError as error:
        log.error("a sign-in step failed: %s", error)
        return route.refusal(503, "The server's store did not answer. Try again shortly.", {"Retry-After": "1"})


def _describe_resource(site: Site) -> ProtectedResourceMetadata:
    facts = {
        "resource": site.resource + site.query,
        "authorization_servers": [site.origin],
        "resource_name": "searchport",
    }
    try:
        return ProtectedResourceMetadata.model_validate(facts)
    except ValidationError:
        raise BadInput("The Host header is not a host name.") from None


async def _resource_metadata(context: OAuthContext) -> Response:
    return await ProtectedResourceMetadataHandler(_describe_resource(context.site)).handle(context.request)


async def _server_metadata(context: OAuthContext) -> Response:
    issuer = _describe_resource(context.site).authorization_servers[0]
    metadata = build_metadata(issuer, None, _REGISTRATION, RevocationOptions(enabled=True))
    metadata.authorization_response_iss_parameter_supported = True
    metadata.client_id_metadata_document_supported = True
    # Claude and ChatGPT use their metadata documents only where "none" is listed.
    metadata.token_endpoint_auth_methods_supported = ["client_secret_post", "client_secret_basic", "none"]
    return await MetadataHandler(metadata).handle(context.request)


async def _register(context: OAuthContext) -> Response:
    response: Response = await RegistrationHandler(Provider(context), _REGISTRATION).handle(context.request)
    response.headers["Cache-Control"] = "no-store"
    return response


async def _token(context: OAuthContext) -> Response:
    provider = Provider(context)
    response: Response = await TokenHandler(provider, SecretChecker(provider)).handle(context.request)
    return response


async def _revoke(context: OAuthContext) -> Response:
    provider = Provider(context)
    return await RevocationHandler(provider, SecretChecker(provider)).handle(context.request)


_ROUTES = {
    RESOURCE_METADATA: _Route(("GET",), _resource_metadata),
    SERVER_METADATA: _Route(("GET",), _server_metadata),
    "/register": _Route(("POST",), _register),
    "/authorize": _Route(("GET", "POST"), authorize, is_page=True),
    CALLBACK: _Route(("GET",), callback, is_page=True),
    "/token": _Route(("POST",), _token),
    "/revoke": _Route(("POST",), _revoke),
}
