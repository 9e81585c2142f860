"""The endpoint behind API Gateway: Lambda instances that share a store and a clock that the test moves."""

import asyncio
import base64
import json
import logging
import os
import time
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

from searchport.api.client import Searchport
from searchport.errors import StoreError
from searchport.lambdas.endpoint import handler_for
from tests.support.events import api_event, lambda_context, rpc
from tests.support.web import BASE_URLS, Web, keys


@dataclass
class Reply:
    status: int
    headers: dict
    text: str
    cookies: list

    @property
    def json(self):
        return json.loads(self.text)


class Instance:
    def __init__(self, runtime):
        self.runtime, self._handler = runtime, handler_for(runtime)
        self.loop = asyncio.get_event_loop()

    def send(self, event):
        reply = self._handler(event, lambda_context())
        return Reply(reply["statusCode"], reply.get("headers", {}), reply.get("body", ""), reply.get("cookies", []))

    def close(self):
        self.loop.run_until_complete(self.runtime.aclose())
        self.loop.close()
        asyncio.set_event_loop(None)


class Front:
    """Requests go to one warm instance, or with `fresh` each to a new one."""

    def __init__(self, variables, fresh=False):
        self.variables = BASE_URLS | keys("serper") | {"SERPER_MCP_LOG_LEVEL": "debug"} | variables
        self.web, self.now, self.fresh, self.logged, self.started = Web(), time.time(), fresh, [], 0
        self._warm = None

    def runtime(self):
        seams = {"clock": lambda: self.now, "transport": self.web.transport, "resolver": self.web.resolve}
        return Searchport(self.variables, in_lambda=True, **seams)

    @property
    def warm(self):
        if self._warm is None:
            self._warm, self.started = Instance(self.runtime()), self.started + 1
        return self._warm

    def stop(self):
        if self._warm:
            self._warm.close()
        self._warm = None

    def admin(self, work):
        """Runs `work(runtime)` as the CLI would, in a process of its own."""

        async def managed():
            runtime = self.runtime()
            try:
                return await work(runtime)
            finally:
                await runtime.aclose()

        return asyncio.run(managed())

    def key(self, name="agent", daily_usd=10):
        return self.admin(lambda runtime: runtime.keys.create(name, daily_usd))

    def revoke(self, name="agent"):
        self.admin(lambda runtime: runtime.keys.revoke(name))

    def send(self, body=None, **request):
        event = api_event(None if isinstance(body, bytes) else body, **request)
        if isinstance(body, bytes):
            event |= {"body": base64.b64encode(body).decode(), "isBase64Encoded": True}
            event["headers"].setdefault("content-type", "application/json")
        return self.deliver(event)

    def deliver(self, event):
        try:
            return self.warm.send(event)
        finally:
            if self.fresh:
                self.stop()

    def get(self, path, **request):
        return self.send(method="GET", path=path, **request)

    def list_tools(self, key, headers=None, **request):
        return self.send(rpc("tools/list"), headers=bearer(key) | (headers or {}), **request)

    def call(self, key, name, **arguments):
        return self.send(rpc("tools/call", name=name, arguments=arguments), headers=bearer(key)).json["result"]

    def store_down(self, *methods):
        async def fail(*args, **kwargs):
            raise StoreError("the store failed")

        return patch.multiple(self.warm.runtime.store, **dict.fromkeys(methods or ("get", "put", "add", "swap"), fail))


def bearer(key):
    return {"authorization": f"Bearer {key}"}


@contextmanager
def running(variables, fresh=False):
    """A `Front` whose `logged` has all that any logger wrote. Powertools' changes to logging are undone afterwards."""
    front, ours, root = Front(variables, fresh), logging.getLogger("searchport"), logging.getLogger()

    class Keeper(logging.Handler):
        def emit(self, record):
            front.logged.append(self.format(record) + repr(vars(record)))

    level = ours.level
    with (
        patch.dict(os.environ, POWERTOOLS_LOG_DEDUPLICATION_DISABLED="true"),
        patch.dict(vars(ours), handlers=list(ours.handlers), filters=[]),
        patch.object(root, "handlers", [*root.handlers, Keeper()]),
    ):
        try:
            yield front
        finally:
            front.stop()
            ours.setLevel(level)
