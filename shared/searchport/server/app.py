"""The ASGI app: health, authentication, and the SDK's stateless transport behind them."""

import asyncio
import logging
import re
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from searchport import __version__
from searchport.call import OWNER, Caller
from searchport.errors import BadInput, StoreError
from searchport.runtime import Runtime
from searchport.server.mcp import build_server
from searchport.server.site import OAUTH_PATHS, Site
from searchport.server.visitors import SCOPE_KEY, Visitor
from searchport.tools.catalog import menu
from searchport.util import urls

MAX_REQUEST_BYTES = 1_000_000
# It may come twice: some clients add it to whatever was pasted.
_BEARER = re.compile(r"^(?:bearer(?:\s+|$))+", re.IGNORECASE)
_KEY_REQUIRED = "A working key is required, as `Authorization: Bearer KEY` or `X-API-Key: KEY`."
_LOOPBACK = [urls.bracketed(host) + port for host in urls.LOOPBACK_HOSTS for port in ("", ":*")]

log = logging.getLogger(__name__)


class Endpoint:
    def __init__(self, runtime: Runtime, loopback: bool) -> None:
        self._runtime, self._loopback = runtime, loopback
        self._server = build_server(runtime)
        origins = [*runtime.settings.search_allowed_origins, *(f"http://{host}" for host in _LOOPBACK if loopback)]
        # An open server checks Host, or a web page could reach it by DNS rebinding. Behind a key, any name will do.
        self._security = {
            is_open: TransportSecuritySettings(allowed_hosts=_LOOPBACK, allowed_origins=origins, validate_host=is_open)
            for is_open in (True, False)
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        try:
            app = await self._route(Request(scope))
        except BadInput as error:
            app = _refusal(400, str(error))
        except StoreError as error:
            log.error("a key could not be checked: %s", error)
            app = _refusal(503, "The key could not be checked. Try again shortly.", {"Retry-After": "1"})
        await app(scope, receive, send)

    async def _route(self, request: Request) -> ASGIApp:
        path = request.scope["path"].rstrip("/")
        if path == "/health" and request.method in ("GET", "HEAD"):
            return JSONResponse({"status": "ok", "version": __version__, "auth_required": not await self._is_open()})
        if path == "/mcp":
            return await self._admit(request)
        if self._runtime.settings.search_oauth and path in OAUTH_PATHS:
            from searchport.server.oauth.routes import oauth_app

            return oauth_app(self._runtime, OAUTH_PATHS[path])
        return _refusal(404, "Not found. The MCP endpoint is POST /mcp.")

    async def _admit(self, request: Request) -> ASGIApp:
        arrived, is_open = asyncio.get_running_loop().time(), await self._is_open()
        if (caller := OWNER if is_open else await self._caller(request)) is None:
            return _refusal(401, _KEY_REQUIRED, self._challenge(request))
        if request.method != "POST":
            return _refusal(405, "This server is stateless and takes only POST.", {"Allow": "POST"})
        tools = ",".join(request.query_params.getlist("tools")).strip(", ")
        who = Visitor(caller, menu(tools or self._runtime.settings.search_tools), arrived)
        request.scope[SCOPE_KEY], request.scope["headers"] = who, _mended(request.scope["headers"])
        return lambda scope, receive, send: self._serve(self._security[is_open], scope, receive, send)

    async def _is_open(self) -> bool:
        return self._loopback and not await self._runtime.keys.any_issued()

    async def _caller(self, request: Request) -> Caller | None:
        for key in _offered_keys(request):
            if caller := await self._runtime.keys.caller(key) or await self._signed_in(request, key):
                return caller
        return None

    async def _signed_in(self, request: Request, token: str) -> Caller | None:
        runtime = self._runtime
        if not runtime.settings.search_oauth:
            return None
        from searchport.server.oauth.grants import Grants

        grants = Grants(runtime.store, runtime.clock, runtime.keys, Site.of(request, runtime).resource)
        grant = await grants.by_access_token(token)
        return grant.caller if grant else None

    def _challenge(self, request: Request) -> dict[str, str]:
        """None without OAuth: some clients take any Bearer challenge as a sign that they can sign in."""
        if not self._runtime.settings.search_oauth:
            return {}
        refused = ', error="invalid_token"' if _offered_keys(request) else ""
        return {"WWW-Authenticate": Site.of(request, self._runtime).challenge + refused}

    async def _serve(self, security: TransportSecuritySettings, scope: Scope, receive: Receive, send: Send) -> None:
        # A manager runs only once and Lambda has no lifespan, so each request gets its own.
        manager = StreamableHTTPSessionManager(
            self._server,
            json_response=True,
            stateless=True,
            security_settings=security,
            max_request_body_size=MAX_REQUEST_BYTES,
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)


def build_app(runtime: Runtime, *, loopback: bool = False) -> ASGIApp:
    """`loopback` says that only this machine can connect, which is the one case in which no key may be needed."""
    app: ASGIApp = Endpoint(runtime, loopback)
    if origins := runtime.settings.search_allowed_origins:
        app = CORSMiddleware(app, origins, ["GET", "POST"], ["*"], expose_headers=["WWW-Authenticate"])
    return app


def _offered_keys(request: Request) -> list[str]:
    values = (value for name, value in request.headers.raw if name in (b"authorization", b"x-api-key"))
    keys = (_BEARER.sub("", value.decode(errors="replace").strip()) for value in values)
    # Each may cost a store read, so no more are tried than the two headers can hold.
    return [key for key in dict.fromkeys(keys) if key][:2]


def _mended(headers: list[Any]) -> list[tuple[bytes, bytes]]:
    """Gateways pad header values, and some clients send no Accept. Every reply here is JSON whatever they ask."""
    kept = [(name, value.strip()) for name, value in headers if name != b"accept"]
    return [*kept, (b"accept", b"application/json, text/event-stream")]


def _refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": {"code": -32000, "message": message}}, status, headers)
