"""The Lambda handlers in this process."""

import asyncio
import json
import logging
import os
import threading
import time
from contextlib import contextmanager
from unittest.mock import patch

from searchport.api.client import Searchport
from tests.support.events import api_event, lambda_context, rpc


@contextmanager
def instance(handler_for, variables, **seams):
    """One warm instance, as a function of an event. Its AWS credentials are those among the variables."""
    with _restored_logger():
        with patch.dict(os.environ, {name: value for name, value in variables.items() if name.startswith("AWS_")}):
            product = Searchport(variables, in_lambda=True, **seams)
            handler = handler_for(product)
        loop, busy = asyncio.get_event_loop(), threading.Lock()

        def invoke(event, context=None):
            with busy:
                return handler(event, context or lambda_context())

        try:
            yield invoke
        finally:
            with busy:
                loop.run_until_complete(product.aclose())
                loop.run_until_complete(loop.shutdown_asyncgens())
                loop.close()
                asyncio.set_event_loop(None)


@contextmanager
def _restored_logger():
    """Powertools takes over the package's logger for good, and other tests read it through caplog."""
    logger = logging.getLogger("searchport")
    with (
        patch.dict(vars(logger), handlers=list(logger.handlers), filters=[]),
        patch.object(logging.root, "handlers", []),
    ):
        yield
    logger.setLevel(logger.level)


class Caller:
    """Calls tools through the endpoint function."""

    def __init__(self, invoke, key):
        self.invoke, self.key = invoke, key

    def request(self, method, context=None, **params):
        response = self.invoke(api_event(rpc(method, **params), headers={"x-api-key": self.key}), context)
        assert response["statusCode"] == 200, response
        return json.loads(response["body"])["result"]

    def text(self, name, /, **arguments):
        return self.request("tools/call", name=name, arguments=arguments)["content"][0]["text"]

    def json(self, name, /, **arguments):
        text = self.text(name, output_format="json", **arguments)
        assert text.startswith("{"), text
        return json.loads(text)

    def finished(self, job):
        """The job once it has ended. A wait comes back early while a step is late."""
        give_up = time.monotonic() + 120
        while job["status"] == "working" and time.monotonic() < give_up:
            time.sleep(0.05)
            job = self.json("get_job", job_id=job["job_id"])
        return job


class RestCaller(Caller):
    """Calls tools through the endpoint function's REST routes."""

    def json(self, name, /, **arguments):
        response = self.invoke(api_event(arguments, path=f"/v1/{name}", headers={"x-api-key": self.key}))
        assert response["statusCode"] == 200, response
        return json.loads(response["body"])
