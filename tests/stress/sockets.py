"""The world on a real socket, and the means to keep every process on loopback."""

import socket
import struct
import sys
from collections import deque
from functools import partial

import httpx

from tests.support.web import PROVIDERS, PUBLIC_ADDRESS

# Longer than any call.
_HANG_SECONDS = 30


def serve(server, world):
    server.received = deque(maxlen=0)
    server.answers = dict.fromkeys([*PROVIDERS, "pages", "robots.txt"], partial(_play, server, world))


def _play(server, world, request):
    handler = request.handler
    service, path = request.service, request.path
    if service == "robots.txt":
        service, path = "pages", "/robots.txt"
    answer = world.answer(service, path, request.body, request.headers)
    if not answer.fault:
        return answer.status, answer.body, answer.headers
    if answer.fault == "hang":
        server.closing.wait(_HANG_SECONDS)
        return None
    handler.wfile.write(f"HTTP/1.1 200 OK\r\ncontent-length: {len(answer.body)}\r\n\r\n".encode())
    if answer.fault == "reset":
        handler.wfile.write(answer.body[:10])
        handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        handler.connection.close()
        return None
    for byte in answer.body[: _HANG_SECONDS * 2]:
        handler.wfile.write(bytes([byte]))
        server.closing.wait(0.5)
    return None


class Pinned(httpx.AsyncHTTPTransport):
    """Sends every request to the loopback server, so that a page can have a public name and still be ours."""

    def __init__(self, url):
        super().__init__(limits=httpx.Limits(max_connections=None, max_keepalive_connections=20))
        self._port = httpx.URL(url).port

    async def handle_async_request(self, request):
        request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=self._port)
        return await super().handle_async_request(request)


async def resolve(host, port):
    return [PUBLIC_ADDRESS] if host.endswith(".example") else []


def stay_on_loopback():
    """From now on this process cannot look up or dial anything but this machine."""

    def audit(event, args):
        if event == "socket.getaddrinfo" or (event == "socket.connect" and isinstance(args[1], tuple)):
            host = args[0] if event == "socket.getaddrinfo" else args[1][0]
            if host not in ("127.0.0.1", b"127.0.0.1", "localhost", "::1"):
                raise RuntimeError(f"the stress run tried to reach {host}")

    sys.addaudithook(audit)
