"""Discovery and registration: what anyone may do without a key."""

import subprocess
import sys

import pytest

from searchport.server.oauth.quota import PERIOD_SECONDS, REGISTRATIONS
from searchport.server.oauth.registrations import UNUSED_SECONDS
from searchport.server.site import OAUTH_PATHS, RESOURCE_METADATA, SERVER_METADATA
from tests.support.events import api_event
from tests.support.product import stored_text
from tests.support.sign_in import CALLBACK, ORIGIN, App, register


@pytest.fixture
def front(deploy):
    return deploy(SEARCH_OAUTH="true")


@pytest.mark.parametrize("suffix", ["", "/mcp", "/mcp/"])
def test_discovery_is_at_the_host_root(front, suffix):
    resource, server = front.get(RESOURCE_METADATA + suffix).json, front.get(SERVER_METADATA + suffix).json
    assert (resource["resource"], resource["authorization_servers"]) == (f"{ORIGIN}/mcp", [ORIGIN])
    assert (server["issuer"], server["code_challenge_methods_supported"]) == (ORIGIN, ["S256"])
    endpoints = [server[f"{name}_endpoint"] for name in ("registration", "authorization", "token", "revocation")]
    assert endpoints == [f"{ORIGIN}/{path}" for path in ("register", "authorize", "token", "revoke")]


def test_the_issuer_is_the_gateways_domain_whatever_the_headers_say(front):
    event = api_event(method="GET", path=SERVER_METADATA)
    event["headers"] |= {"host": "other.example", "x-forwarded-host": "other.example", "x-forwarded-proto": "http"}
    assert front.deliver(event).json["issuer"] == ORIGIN


def test_under_sam_local_the_issuer_is_the_requests_own_origin(deploy):
    front = deploy(SEARCH_OAUTH="true", AWS_SAM_LOCAL="true")
    reply = front.get(SERVER_METADATA, headers={"host": "127.0.0.1:3000", "x-forwarded-proto": "http"})
    assert reply.json["issuer"] == "http://127.0.0.1:3000"
    for host in ('a"b', "a b", "a:99999", "1.2.3.999"):
        assert front.get(SERVER_METADATA, headers={"host": host}).status == 400


def test_a_401_points_at_metadata_for_the_very_url_that_was_called(front):
    assert front.send().headers["www-authenticate"] == f'Bearer resource_metadata="{ORIGIN}{RESOURCE_METADATA}/mcp"'
    assert front.send(query="tools=chatgpt&key=x").headers["www-authenticate"].endswith('/mcp?tools=chatgpt"')
    assert front.send(query="tools=%22%0d%0a").headers["www-authenticate"].endswith('?tools=%22%0D%0A"')
    assert front.get(f"{RESOURCE_METADATA}/mcp", query="tools=chatgpt").json["resource"].endswith("/mcp?tools=chatgpt")


def test_with_oauth_off_nothing_advertises_it(deploy):
    front = deploy()
    assert {front.send(method=method, path=path).status for path in OAUTH_PATHS for method in ("GET", "POST")} == {404}
    refused = front.send()
    assert "www-authenticate" not in refused.headers
    assert "oauth" not in (refused.text + front.get("/health").text).lower()


def test_the_sign_in_code_is_not_loaded_for_a_call_with_a_key(tmp_path):
    script = """
import sys
from searchport.lambdas.endpoint import endpoint_handler
from tests.support.events import api_event, rpc
handler = endpoint_handler({"SEARCH_OAUTH": "true", "SEARCH_DATA_DIR": sys.argv[1], "SERPER_MCP_AUTH_TOKEN": "k"})
for event in (api_event(rpc("tools/list"), headers={"x-api-key": "k"}), api_event({}, path="/register")):
    status = handler(event, None)["statusCode"]
    print(status, "searchport.server.oauth.routes" in sys.modules or "searchport.server.oauth.grants" in sys.modules)
"""
    ran = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True, check=True)
    assert ran.stdout.split() == ["200", "False", "400", "True"]


@pytest.mark.parametrize(
    "uri", [CALLBACK, "http://localhost:8123/cb", "http://[::1]/cb", "cursor://app.example/cb", "com.example.app:/cb"]
)
def test_web_loopback_and_app_redirects_work(front, uri):
    assert App(front, redirect_uris=[uri]).submit(front.key()).headers["location"].startswith(f"{uri}?code=")


@pytest.mark.parametrize(
    "uri",
    [
        "javascript:alert(1)",
        " JaVa\tScript://%0aalert(1)",
        "data:text/html,x",
        "file:///tmp/x",
        "http://app.example/cb",
        "http://localhost.app.example/cb",
        "https://trusted.example@app.example/",
        "https://app.example/#x",
        "not a url",
    ],
)
def test_other_redirects_cannot_be_registered(front, uri):
    assert register(front, redirect_uris=[CALLBACK, uri]).status == 400


def test_only_a_loopback_redirect_may_change_its_port(front):
    app = App(front, redirect_uris=["http://127.0.0.1:1000/cb", CALLBACK])
    assert app.page(redirect_uri="http://127.0.0.1:2000/cb").status == 200
    for uri in ("http://127.0.0.1:1000/x", "https://app.example:2000/callback", f"{CALLBACK}?x=1", f"{CALLBACK}#x"):
        assert app.page(redirect_uri=uri).status == 400


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"code_challenge": None}, "code_challenge"),
        ({"code_challenge": "short"}, "code_challenge"),
        ({"code_challenge_method": "plain"}, "S256"),
        ({"response_type": "token"}, "response_type"),
        ({"client_id": "x" * 3000}, "add it again"),
        ({"state": "x" * 9000}, "longer than"),
    ],
)
def test_a_faulty_request_is_explained_and_not_redirected(front, change, named):
    reply = App(front).submit(front.key(), **change)
    assert (reply.status, "location" in reply.headers) == (400, False)
    assert named in reply.text


def test_a_visitor_with_no_key_writes_nothing_at_the_page(front, tmp_path):
    app = App(front)
    before = stored_text(tmp_path)
    assert (app.page().status, app.submit("sp_" + "x" * 43).status, app.submit("").status) == (200, 403, 403)
    assert stored_text(tmp_path) == before


def test_a_registration_is_limited_in_size(front):
    assert register(front, client_name="x" * 9000).status == 413
    assert "x" * 100 not in App(front, client_name="x" * 5000).page().text


def test_an_unused_registration_is_soon_forgotten(front):
    used, unused = App(front), App(front)
    used.sign_in(front.key())
    front.now += UNUSED_SECONDS + 1
    assert (used.page().status, unused.page().status) == (200, 400)


def test_a_flood_of_registrations_is_capped_and_soon_over(front):
    def register_from(number):
        event = api_event({"redirect_uris": [CALLBACK]}, path="/register")
        event["requestContext"]["http"]["sourceIp"] = f"198.51.100.{number}"
        return front.deliver(event)

    earlier, key = App(front), front.key()
    assert [register_from(0).status for _ in range(REGISTRATIONS.per_address + 1)] == [
        201
    ] * REGISTRATIONS.per_address + [429]
    statuses = [register_from(number).status for number in range(1, REGISTRATIONS.per_period)]
    assert 1 + REGISTRATIONS.per_address + statuses.count(201) == REGISTRATIONS.per_period
    assert "access_token" in earlier.sign_in(key)
    wait = int(register_from(255).headers["retry-after"])
    front.now += wait
    assert wait <= PERIOD_SECONDS
    assert register_from(0).status == 201
