"""Serving from a laptop, over HTTP or stdio."""

import asyncio
import ipaddress
import os
import socket
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

from searchport.access.people.company import company_warning
from searchport.api.client import Searchport
from searchport.errors import BadInput
from searchport.server.mcp import build_server
from searchport.util import urls

_LOCKED_OUT = "everyone is refused until you run `searchport keys create NAME` or set --auth-token"


async def serve_stdio(client: Searchport) -> None:
    from mcp.server.stdio import stdio_server

    server = build_server(client)
    lines: Any = _stdin_lines()
    async with stdio_server(stdin=lines) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def _stdin_lines() -> AsyncIterator[str]:
    """Standard input, read by a daemon thread. The SDK's own reader cannot be cancelled, so Ctrl-C would hang."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str] = asyncio.Queue()

    def read() -> None:
        # A file of its own, because Python locks `sys.stdin` as it exits. The loop may be closed by then.
        with suppress(RuntimeError), os.fdopen(os.dup(sys.stdin.fileno()), encoding="utf-8", errors="replace") as stdin:
            for line in stdin:
                loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, "")

    threading.Thread(target=read, name="stdin", daemon=True).start()
    while line := await lines.get():
        yield line


async def serve_http(client: Searchport, say: Callable[[str], None]) -> None:
    import uvicorn

    from searchport.server.app import build_app

    host = client.settings.serper_mcp_host.strip("[]")
    with _listener(host, client.settings.serper_mcp_port) as listener:
        address, port = listener.getsockname()[:2]
        loopback = ipaddress.ip_address(address).is_loopback
        say(f"searchport is at http://{urls.bracketed(host)}:{port}/mcp ({await _access(client, loopback)})")
        if warning := company_warning(client.settings):
            say(warning)
        config = uvicorn.Config(
            build_app(client, loopback=loopback),
            lifespan="off",
            # It would hold query strings.
            access_log=False,
            log_config=None,
            timeout_graceful_shutdown=2,
        )
        await uvicorn.Server(config).serve([listener])


def _listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise BadInput(f"cannot listen on {host}:{port} ({error.strerror}); choose another --host or --port") from None
    # asyncio sets this only on sockets that it made itself. Without it each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _access(client: Searchport, loopback: bool) -> str:
    if client.settings.search_oidc_issuer:
        return "a key or a sign-in is required"
    if await client.keys.any_issued():
        return "a key is required"
    return "no key needed" if loopback and not client.settings.expects_strangers else _LOCKED_OUT
