"""The owner of a stack on MiniStack, and the agents that call it."""

import json
import time
from unittest.mock import patch

import httpx
from click.testing import CliRunner

from searchport.cli.config_names import NAMES
from searchport.cli.main import main
from tests.support.events import rpc
from tests.support.front import Reply

_TRIES = 4
_JOB_SECONDS = 300


def patiently(check):
    """Gives what `check` gives, once it passes.

    Under qemu a cold instance is ten times slower, and on a busy machine its first calls can miss the product's own
    time limits. Each try leaves it warmer, while a real fault fails every one.
    """
    for _ in range(_TRIES - 1):
        try:
            return check()
        except AssertionError:
            time.sleep(5)
    return check()


class Owner:
    """Runs this checkout's `searchport` command against a stack, with the documented permissions."""

    def __init__(self, stack, variables, home):
        self._stack = stack
        folders = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(home))
        no_settings = dict.fromkeys(NAMES)
        aws = stack.account.operator | {"AWS_ENDPOINT_URL": stack.account.url}
        self._variables = no_settings | folders | variables | aws

    def attempt(self, *arguments, **variables):
        send = httpx.AsyncHTTPTransport.handle_async_request

        async def send_to_ministack(transport, request):
            # The stack's URL names a host at amazonaws.com.
            if request.url.host != "127.0.0.1":
                assert request.url.host == httpx.URL(self._stack.outputs["McpUrl"]).host
                request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=self._stack.account.port)
                request.headers["host"] = self._stack.host
            return await send(transport, request)

        with patch.object(httpx.AsyncHTTPTransport, "handle_async_request", send_to_ministack):
            command = [*arguments, "--stack", self._stack.name]
            return CliRunner().invoke(main, command, env=self._variables | variables, catch_exceptions=False)

    def run(self, *arguments, **variables):
        result = self.attempt(*arguments, **variables)
        assert result.exit_code == 0, result.output
        return result

    def rows(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json").stdout)


class Api:
    """The stack's HTTP API, with the methods that `tests.support.sign_in` uses."""

    def __init__(self, stack):
        self._origin = f"http://127.0.0.1:{stack.account.port}"
        self._host = stack.host

    def send(self, body=None, *, method="POST", path="/mcp", query="", headers=None):
        content = {"content": body} if isinstance(body, str) else {"json": body}
        url = httpx.URL(self._origin + path, query=query.encode() or None)
        headers = {"host": self._host} | (headers or {})
        response = httpx.request(method, url, headers=headers, timeout=180, trust_env=False, **content)
        return Reply(response.status_code, response.headers, response.text, response.headers.get_list("set-cookie"))

    def get(self, path, **request):
        return self.send(method="GET", path=path, **request)


class Agent:
    """Calls tools over MCP, with a key or an OAuth token."""

    def __init__(self, api, token):
        self._api = api
        self.headers = {"authorization": f"Bearer {token}"}

    def status_of_listing(self):
        return self._api.send(rpc("tools/list"), headers=self.headers).status

    def call(self, tool, **arguments):
        request = rpc("tools/call", name=tool, arguments=arguments | {"output_format": "json"})
        reply = self._api.send(request, headers=self.headers)
        assert reply.status == 200, reply.text
        assert "result" in reply.json, reply.text
        text = reply.json["result"]["content"][0]["text"]
        assert text.startswith("{"), text
        return json.loads(text)

    def follow(self, job, **arguments):
        """The job, once it has ended."""
        job_id = job["job_id"]
        give_up = time.monotonic() + _JOB_SECONDS
        while True:
            job = patiently(lambda: self.call("get_job", job_id=job_id, wait_seconds=0, **arguments))
            if job["status"] != "working" or time.monotonic() > give_up:
                return job
            time.sleep(1)
