"""The ASGI app: the routes for MCP, REST, OAuth and health, and the checks that come before a tool."""

import asyncio
import json
import logging
from dataclasses import dataclass, field
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.datastructures import MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from searchport import __version__
from searchport.api.client import Searchport
from searchport.call import OWNER, Caller
from searchport.errors import BadInput, StoreError
from searchport.server import rest
from searchport.server.auth import Authenticator
from searchport.server.mcp import build_server
from searchport.server.openapi import openapi_document
from searchport.server.site import OAUTH_PATHS
from searchport.server.visitors import SCOPE_KEY, Visitor
from searchport.store.protocol import StoreNeedsRepair
from searchport.tools.catalog import menu
from searchport.util import urls

_KEY_REQUIRED = "A working key is required, as `Authorization: Bearer KEY` or `X-API-Key: KEY`."
_NOT_FOUND = "Not found. The MCP endpoint is POST /mcp, and /openapi.json lists the REST routes."
_LOOPBACK = [urls.bracketed(host) + port for host in urls.LOOPBACK_HOSTS for port in ("", ":*")]
_JSON_RPC_SERVER_ERROR = -32000

log = logging.getLogger(__name__)


@dataclass
class _Refusal(Exception):
    """A request that is turned away before it reaches a tool."""

    status: int
    # The REST error code.
    code: str
    message: str
    headers: dict[str, str] = field(default_factory=dict)

    def response(self, path: str) -> Response:
        if path.startswith(rest.PREFIX):
            return rest.error_response(self.status, self.code, self.message, self.headers)
        # The request's id is not known yet, and the protocol has no null id.
        error = {"code": _JSON_RPC_SERVER_ERROR, "message": self.message}
        return JSONResponse({"jsonrpc": "2.0", "error": error}, self.status, self.headers)


class Endpoint:
    def __init__(self, client: Searchport, loopback: bool) -> None:
        self._client = client
        self._loopback = loopback
        self._authenticator = Authenticator(client)
        self._server = build_server(client)
        origins = list(client.settings.search_allowed_origins)
        if loopback:
            origins += [f"http://{host}" for host in _LOOPBACK]
        # An open server checks Host, or a web page could reach it by DNS rebinding. Behind a key, any name will do.
        self._security = {
            is_open: TransportSecuritySettings(allowed_hosts=_LOOPBACK, allowed_origins=origins, validate_host=is_open)
            for is_open in (True, False)
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        path = scope["path"]
        try:
            app = await self._route(Request(scope, receive))
        except _Refusal as refusal:
            app = refusal.response(path)
        except BadInput as error:
            app = _Refusal(400, "bad_input", str(error)).response(path)
        except StoreNeedsRepair as error:
            app = _Refusal(503, "store_failed", f"{error}.").response(path)
        except StoreError as error:
            log.error("a key could not be checked: %s", error)
            message = "The key could not be checked. Try again shortly."
            app = _Refusal(503, "store_failed", message, {"Retry-After": "1"}).response(path)
        await app(scope, receive, send)

    async def _route(self, request: Request) -> ASGIApp:
        path = request.scope["path"].rstrip("/")
        is_read = request.method in ("GET", "HEAD")
        if path == "/mcp":
            return await self._mcp(request)
        if path.startswith(rest.PREFIX):
            return await self._rest(request, path.removeprefix(rest.PREFIX))
        if path == "/health" and is_read:
            return await self._health()
        if path == "/openapi.json" and is_read:
            return JSONResponse(openapi_document())
        if self._client.settings.search_oauth and path in OAUTH_PATHS:
            from searchport.server.oauth.routes import oauth_app

            return oauth_app(self._client, OAUTH_PATHS[path])
        raise _Refusal(404, "not_found", _NOT_FOUND)

    async def _health(self) -> Response:
        facts = {"version": __version__, "auth_required": not await self._is_open()}
        if await self._client.has_usable_settings():
            return JSONResponse({"status": "ok", **facts})
        # The cause is left out, since this route needs no key.
        return JSONResponse({"status": "misconfigured", **facts}, 503)

    async def _mcp(self, request: Request) -> ASGIApp:
        arrived = asyncio.get_running_loop().time()
        caller, security = await self._admit(request)
        tools = ",".join(request.query_params.getlist("tools")).strip(", ")
        request.scope[SCOPE_KEY] = Visitor(caller, menu(tools or self._client.settings.search_tools), arrived)
        request.scope["headers"] = _mended(request.scope["headers"])

        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            # A manager runs only once and Lambda has no lifespan, so each request gets its own.
            manager = StreamableHTTPSessionManager(
                self._server,
                json_response=True,
                stateless=True,
                security_settings=security,
                max_request_body_size=rest.MAX_REQUEST_BYTES,
            )
            async with manager.run():
                await manager.handle_request(scope, receive, _without_null_id(send))

        return serve

    async def _rest(self, request: Request, tool_name: str) -> Response:
        arrived = asyncio.get_running_loop().time()
        caller, security = await self._admit(request)
        if refused := await TransportSecurityMiddleware(security).validate_request(request):
            raise _Refusal(refused.status_code, "forbidden", bytes(refused.body).decode())
        return await rest.call_tool(self._client, request, tool_name, caller, arrived)

    async def _admit(self, request: Request) -> tuple[Caller, TransportSecuritySettings]:
        """Who is calling, and the rules for the request's Host and Origin headers."""
        is_open = await self._is_open()
        caller = OWNER if is_open else await self._authenticator.caller(request)
        if caller is None:
            raise _Refusal(401, "unauthorized", _KEY_REQUIRED, await self._authenticator.refusal_headers(request))
        if request.method != "POST":
            raise _Refusal(
                405, "method_not_allowed", "This server is stateless and takes only POST.", {"Allow": "POST"}
            )
        return caller, self._security[is_open]

    async def _is_open(self) -> bool:
        # A proxy in front of a loopback server would let everyone in.
        if self._client.settings.expects_strangers:
            return False
        return self._loopback and not await self._client.keys.any_issued()


def build_app(client: Searchport, *, loopback: bool = False) -> ASGIApp:
    """`loopback` says that only this machine can connect, which is the one case in which no key may be needed."""
    app: ASGIApp = Endpoint(client, loopback)
    if origins := client.settings.search_allowed_origins:
        app = CORSMiddleware(app, origins, ["GET", "POST"], ["*"], expose_headers=["WWW-Authenticate"])
    return app


def _without_null_id(send: Send) -> Send:
    """The SDK refuses an unreadable request with `"id": null`, which the protocol's schema does not allow."""
    held: Message | None = None

    async def send_mended(message: Message) -> None:
        nonlocal held
        if message.get("status", 200) >= 400 and (b"content-type", b"application/json") in message["headers"]:
            held = message
        elif held is None:
            await send(message)
        else:
            refusal = json.loads(message["body"] or "{}")
            body = json.dumps({name: value for name, value in refusal.items() if value is not None}).encode()
            MutableHeaders(scope=held)["content-length"] = str(len(body))
            await send(held)
            await send({**message, "body": body})

    return send_mended


def _mended(headers: list[Any]) -> list[tuple[bytes, bytes]]:
    """Gateways pad header values, and some clients send no Accept. Every reply here is JSON whatever they ask."""
    kept = [(name, value.strip()) for name, value in headers if name != b"accept"]
    return [*kept, (b"accept", b"application/json, text/event-stream")]
