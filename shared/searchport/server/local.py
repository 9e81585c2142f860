"""Serving from a laptop, over HTTP or stdio."""

import ipaddress
import socket
from collections.abc import Callable

from searchport.errors import BadInput
from searchport.runtime import Runtime
from searchport.server.mcp import build_server
from searchport.util import urls


async def serve_stdio(runtime: Runtime) -> None:
    from mcp.server.stdio import stdio_server

    server = build_server(runtime)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def serve_http(runtime: Runtime, say: Callable[[str], None]) -> None:
    import uvicorn

    from searchport.server.app import build_app

    host, port = runtime.settings.serper_mcp_host.strip("[]"), runtime.settings.serper_mcp_port
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise BadInput(f"cannot listen on {host}:{port} ({error.strerror}); choose another --host or --port") from None
    with listener:
        # asyncio sets this only on sockets that it made itself. Without it each reply waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        loopback, has_keys = ipaddress.ip_address(address).is_loopback, await runtime.keys.any_issued()
        access = "a key is required" if has_keys else "no key needed" if loopback else _LOCKED_OUT
        say(f"searchport is at http://{urls.bracketed(host)}:{port}/mcp ({access})")
        # No access log: it would hold query strings.
        config = uvicorn.Config(
            build_app(runtime, loopback=loopback),
            lifespan="off",
            access_log=False,
            log_config=None,
            timeout_graceful_shutdown=2,
        )
        await uvicorn.Server(config).serve([listener])


_LOCKED_OUT = "everyone is refused until you run `searchport keys create NAME` or set --auth-token"
