import json
from unittest.mock import patch

import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from searchport import __version__
from searchport.server.app import build_app
from searchport.server.rest import MAX_REQUEST_BYTES
from tests.support.events import rpc
from tests.support.front import bearer
from tests.support.product import stored_text

META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
MODERN = {"mcp-protocol-version": "2026-07-28", "mcp-method": "tools/list"}
SEARCH = rpc("tools/call", name="search", arguments={"query": "tides"})


@pytest.fixture
def front(deploy):
    return deploy()


@pytest.fixture
def key(front):
    return front.key()


def names(reply):
    return [tool["name"] for tool in reply.json["result"]["tools"]]


def test_health_needs_no_key_and_calls_nothing(front):
    with front.store_down("get", "list"):
        assert front.get("/health").json == {"status": "ok", "version": __version__, "auth_required": True}


def test_one_instance_answers_call_after_call_at_the_gateways_host(front, key):
    for query in ("tides", "moons", "tides"):
        assert f"site0.example/{query}" in front.call(key, "search", query=query)["content"][0]["text"]
    assert front.started == 1


@pytest.mark.parametrize("path", ["/mcp", "/mcp/"])
@pytest.mark.parametrize("accept", [None, "*/*", "application/json", "text/event-stream"])
def test_the_answer_is_json_with_any_accept_header_and_no_redirect(front, key, path, accept):
    reply = front.list_tools(key, {"accept": accept} if accept else {}, path=path)
    assert reply.headers["content-type"] == "application/json"
    assert "search" in names(reply)


def test_padded_header_values_are_read(front, key):
    padded = {name: f" {value} " for name, value in (MODERN | {"content-type": "application/json"}).items()}
    assert "search" in names(front.send(rpc("tools/list", _meta=META), headers=bearer(key) | padded))


def test_a_notification_gets_202_and_no_body(front, key):
    reply = front.send({"jsonrpc": "2.0", "method": "notifications/initialized"}, headers=bearer(key))
    assert (reply.status, reply.text) == (202, "")


@pytest.mark.parametrize("method", ["GET", "DELETE"])
def test_a_stream_or_a_session_end_gets_405_and_401_first(front, key, method):
    stream = {"accept": "text/event-stream"}
    reply = front.send(method=method, headers=stream | bearer(key))
    assert (reply.status, reply.headers["allow"]) == (405, "POST")
    assert front.send(method=method, headers=stream).status == 401


def test_another_path_names_the_endpoint(front):
    reply = front.get("/sse")
    assert (reply.status, "POST /mcp" in reply.text) == (404, True)


@pytest.mark.parametrize(
    "headers",
    [
        {"authorization": "Bearer {}"},
        {"authorization": " bearer   {} "},
        {"authorization": "Bearer Bearer {}"},
        {"authorization": "{}"},
        {"x-api-key": " {} "},
        {"authorization": "Bearer a-proxy's-token", "x-api-key": "{}"},
    ],
)
def test_a_key_works_in_either_header(front, key, headers):
    assert (
        front.send(rpc("tools/list"), headers={name: text.format(key) for name, text in headers.items()}).status == 200
    )


@pytest.mark.parametrize("token", ["two words", "pässwort"])
def test_the_owners_token_works_as_it_was_typed(deploy, token):
    front = deploy(SERPER_MCP_AUTH_TOKEN=token)
    assert (front.list_tools(token).status, front.list_tools(token[:-1]).status) == (200, 401)


@pytest.mark.parametrize("offered", ["", "wrong", "sp_" + "x" * 43, "é\x00", "x" * 20_000])
@pytest.mark.parametrize("body", [SEARCH, "{", "x" * (MAX_REQUEST_BYTES + 1)], ids=["search", "malformed", "large"])
def test_without_a_key_nothing_else_is_looked_at(deploy, offered, body):
    front = deploy(SEARCH_SECRETS_PATH="/searchport/test")
    with patch.object(front.warm.runtime.aws, "client") as aws:
        reply = front.send(body, query="tools=nonsense", headers=bearer(offered))
    assert (reply.status, aws.called, front.web.requests) == (401, False, [])
    assert "X-API-Key" in reply.json["error"]["message"]


def test_a_key_in_the_url_is_refused_and_no_key_is_logged_or_stored(front, key, tmp_path):
    replies = [front.send(SEARCH, query=f"{name}={key}") for name in ("key", "api_key", "access_token")]
    assert {reply.status for reply in replies} == {401}
    replies += [front.send(SEARCH, path=f"/{key}/mcp"), front.send(SEARCH, query=f"key={key}", headers=bearer(key))]
    seen = "".join([*front.logged, stored_text(tmp_path), *(repr(reply) for reply in replies)])
    assert "search answered" in seen
    assert key[3:] not in seen
    assert "canary-" not in seen


def test_a_revoked_key_stops_on_a_warm_instance_within_a_minute(front, key):
    assert front.list_tools(key).status == 200
    front.revoke()
    front.now += 59
    assert front.list_tools(key).status == 401


def test_a_key_that_cannot_be_checked_gets_503(front, key):
    with front.store_down():
        reply = front.list_tools(key)
    assert (reply.status, reply.headers["retry-after"]) == (503, "1")


def test_the_url_chooses_the_tools_before_the_setting(deploy):
    front = deploy(SEARCH_TOOLS="status")
    key = front.key()
    assert names(front.list_tools(key)) == ["status"]
    assert names(front.list_tools(key, query="tools=Search%2C+scrape")) == ["search", "scrape"]
    assert names(front.list_tools(key, query="tools=search&tools=scrape")) == ["search", "scrape"]
    assert names(front.list_tools(key, query="tools=chatgpt")) == ["search", "fetch"]


@pytest.mark.parametrize("tools", ["serch", "search,%ff%00", "x" * 5000])
def test_an_unknown_tool_in_the_url_gets_the_choices(front, key, tools):
    reply = front.list_tools(key, query=f"tools={tools}")
    assert (reply.status, "search_many" in reply.text, len(reply.text) < 1000) == (400, True, True)


def test_a_request_is_limited_in_size(front, key):
    body = json.dumps(rpc("tools/list")).ljust(MAX_REQUEST_BYTES)
    assert front.send(body, headers=bearer(key)).status == 200
    assert front.send(body + " ", headers=bearer(key) | {"content-length": "10"}).status == 413


BAD_BODIES = {
    "empty": b"",
    "cut": b'{"jsonrpc":',
    "bytes": b"\xff\xfe\x00",
    "null": b"null",
    "batch": b"[]",
    "deep": b"[" * 100_000,
    "deep params": b'{"jsonrpc":"2.0","id":1,"method":"tools/list","params":' + b'{"a":' * 5000 + b"1" + b"}" * 5001,
    "long number": b'{"jsonrpc":"2.0","method":"tools/list","id":' + b"9" * 5000 + b"}",
    "surrogate method": b'{"jsonrpc":"2.0","id":1,"method":"\\ud800"}',
    "surrogate id": b'{"jsonrpc":"2.0","id":"\\ud800","method":"nothing"}',
    "params": b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":7}',
}


@pytest.mark.parametrize("era", [{}, MODERN], ids=["older", "2026"])
@pytest.mark.parametrize("body", BAD_BODIES)
def test_a_malformed_body_gets_a_json_rpc_error(front, key, era, body):
    reply = front.send(BAD_BODIES[body], headers=bearer(key) | era)
    assert reply.status < 500
    assert reply.json["error"]["message"]
    assert reply.json.get("id", "left out") is not None


@pytest.mark.parametrize("era", [{}, MODERN], ids=["older", "2026"])
@pytest.mark.parametrize(
    "odd", ["\ud800", "\x00", float("nan"), 10**400, {"a": [None]}], ids=["surrogate", "nul", "nan", "huge", "object"]
)
@pytest.mark.parametrize("where", ["id", "name", "query", "argument"])
def test_an_odd_value_in_a_sound_request_is_never_a_server_error(front, key, era, odd, where):
    call = {"id": 1, "name": "search", "query": "tides", "argument": "page"} | {where: odd}
    arguments = {"query": call["query"], str(call["argument"]): 1}
    body = rpc("tools/call", name=call["name"], arguments=arguments, **({"_meta": META} if era else {}))
    headers = bearer(key) | (era and era | {"mcp-method": "tools/call", "mcp-name": "search"})
    reply = front.send(body | {"id": call["id"]}, headers=headers)
    assert reply.status < 500
    assert "Traceback" not in "".join(front.logged)


HEADERS = ["authorization", "x-api-key", "origin", "accept", "content-type", "content-length", "last-event-id"]
HEADERS += ["mcp-protocol-version", "mcp-method", "mcp-name", "mcp-session-id", "access-control-request-method"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(HEADERS), st.text(max_size=20), max_size=2), st.booleans(), st.text(max_size=9))
def test_odd_headers_are_never_a_server_error(front, key, headers, modern, query):
    body, era = (rpc("tools/list", _meta=META), MODERN) if modern else (rpc("tools/list"), {})
    assert front.send(body, query=query, headers=bearer(key) | era | headers).status < 500


async def ask(runtime, *, loopback=True, path="/mcp", **headers):
    transport = httpx.ASGITransport(build_app(runtime, loopback=loopback))
    async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1:8080", headers=headers) as client:
        return await (client.post(path, json=rpc("tools/list")) if path == "/mcp" else client.get(path))


async def test_a_server_is_open_only_on_loopback(start):
    runtime = start().runtime
    assert (await ask(runtime)).status_code == 200
    assert (await ask(runtime, path="/health")).json()["auth_required"] is False
    assert (await ask(runtime, loopback=False)).status_code == 401


async def test_a_token_closes_a_loopback_server(start):
    runtime = start(SERPER_MCP_AUTH_TOKEN="owners").runtime
    assert [(await ask(runtime, **sent)).status_code for sent in ({}, bearer("owners"))] == [401, 200]


async def test_the_first_key_closes_a_running_server_for_good(start):
    runtime, cli = start().runtime, start().runtime
    assert (await ask(runtime)).status_code == 200
    await cli.keys.create("agent")
    assert (await ask(runtime)).status_code == 401
    await cli.keys.revoke("agent")
    assert (await ask(start().runtime)).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:8080", "origin": "http://localhost:6274"}, 200),
        ({"host": "[::1]:8080"}, 200),
        ({"host": "rebound.example:8080"}, 421),
        ({"host": "localhost.rebound.example"}, 421),
        ({"host": b"\xff"}, 421),
        ({"origin": "http://rebound.example:8080"}, 403),
        ({"origin": "null"}, 403),
        ({"origin": b"\xff"}, 403),
    ],
)
async def test_a_web_page_cannot_reach_an_open_server(start, headers, status):
    assert (await ask(start().runtime, **headers)).status_code == status


async def test_behind_a_key_a_tunnels_host_will_do_and_is_the_issuer(start):
    runtime = start(SERPER_MCP_AUTH_TOKEN="owners", SEARCH_OAUTH="true").runtime
    assert (await ask(runtime, host="tunnel.example", **bearer("owners"))).status_code == 200
    challenge = (await ask(runtime, host="tunnel.example", authorization=b"Bearer \xff")).headers["www-authenticate"]
    assert challenge.startswith('Bearer resource_metadata="http://tunnel.example/.well-known/')
