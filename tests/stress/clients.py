"""Sending the mix as MCP and REST requests, to the ASGI app or to the Lambda handler."""

import asyncio

import httpx

from tests.stress.calls import Request
from tests.support.events import api_event, lambda_context, rpc

# Longer than a job that was caught by a hanging request needs to end, once nothing fails any more.
_POLLING_SECONDS = 100


class Client:
    def __init__(self, calls, keys, findings, frozen_seconds=lambda: 0.0):
        """`frozen_seconds` tells how long this process has been stopped so far, which no call is to blame for."""
        self._calls = calls
        self._keys = keys
        self._findings = findings
        self._frozen_seconds = frozen_seconds

    async def over_asgi(self, app, request):
        started = self._now()
        path, body, headers = self._message(request)
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app, raise_app_exceptions=False)) as client:
            reply = await client.post(f"http://mcp.test{path}?tools={request.menu}", json=body, headers=headers)
        return self._seen(request, reply.status_code, reply.text, self._now() - started)

    def over_lambda(self, handler, request):
        started = self._now()
        path, body, headers = self._message(request)
        reply = handler(api_event(body, path=path, query=f"tools={request.menu}", headers=headers), lambda_context())
        left = asyncio.all_tasks(asyncio.get_event_loop())
        self._findings.require(not left, "a task left running", f"{request.tool}: {left}")
        return self._seen(request, reply["statusCode"], reply["body"], self._now() - started)

    def polls(self):
        """Requests that follow every job to its end. Each must be sent before the next is taken."""
        give_up_at = self._now() + _POLLING_SECONDS
        for job_id, first in list(self._calls.jobs.items()):
            arguments = {"job_id": job_id, "output_format": "json"}
            while True:
                yield Request(first.number, first.caller, "get_job", arguments, first.tag)
                if '"status":"working"' not in self._last or self._now() > give_up_at:
                    break
            self._findings.require('"status":"working"' not in self._last, "a job that stays working", self._last)
            self._findings.counts["jobs"] += 1

    def _now(self):
        return asyncio.get_event_loop().time() - self._frozen_seconds()

    def _message(self, request):
        headers = {"authorization": f"Bearer {self._keys[request.caller]}"}
        if request.over_rest:
            return f"/v1/{request.tool}", request.arguments, headers
        body = rpc("tools/call", name=request.tool, arguments=request.arguments) | {"id": request.number}
        return "/mcp", body, headers

    def _seen(self, request, status, body, seconds):
        self._findings.require(not any(key in body for key in self._keys.values()), "a key in a reply", request.tool)
        self._last = self._findings.reply(request, status, body, seconds)
        self._calls.learn(request, self._last)
        return self._last
