"""A real HTTP server on loopback that plays the providers and the pages, for tests that cross a process."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.web import PROVIDERS, article, serper_reply, tavily_reply


@dataclass
class Received:
    service: str
    path: str
    body: dict
    headers: dict
    handler: BaseHTTPRequestHandler


class Upstream(ThreadingHTTPServer):
    """Serves `/<service>/<path>`. `answers[service]` is a function of a `Received` that gives JSON, HTML,
    `(status, body)` or `(status, body, headers)`, or None after writing the reply itself."""

    request_queue_size = 512
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.received = []
        self.delay = 0.0
        self.closing = threading.Event()
        self.answers = {
            "serper": lambda request: serper_reply(request.path, request.body),
            "tavily": lambda request: tavily_reply(request.path, request.body),
            "pages": lambda request: article("A page", f"This page, {request.path}, is about tides and the moon."),
        }

    def variables(self):
        """Settings that send every provider here, and let `scrape` read `/pages/...`."""
        urls = {f"{name.upper()}_BASE_URL": f"{self.url}/{name}" for name in PROVIDERS}
        return urls | {"SEARCH_PRIVATE_HOSTS": "127.0.0.1"}

    def count(self, service):
        return sum(request.service == service for request in self.received)

    def handle_error(self, request, client_address):
        """A client that gives up is part of the tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        service, _, path = url.path[1:].partition("/")
        raw = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        body = json.loads(raw) if raw.startswith("{") else dict(parse_qsl(raw or url.query))
        request = Received(service, f"/{path}", body, {k.lower(): v for k, v in self.headers.items()}, self)
        self.server.received.append(request)
        if self.server.delay:
            time.sleep(self.server.delay)
        answer = self.server.answers.get(service, lambda _: (404, ""))(request)
        if answer is None:
            self.close_connection = True
        else:
            self._reply(*answer if isinstance(answer, tuple) else (200, answer))

    do_POST = do_GET

    def _reply(self, status, body, headers=None):
        kind = "text/html; charset=utf-8" if isinstance(body, str | bytes) else "application/json"
        data = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(OSError):
            self.send_response(status)
            for name, value in ({"content-type": kind, "content-length": len(data)} | (headers or {})).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *args):
        pass


@contextmanager
def upstream():
    with Upstream() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
