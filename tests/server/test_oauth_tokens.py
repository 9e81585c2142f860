import base64

import pytest

from searchport.access.keys import TRUST_SECONDS
from searchport.server.oauth.grants import CODE_SECONDS, REFRESH_SECONDS, REPEAT_SECONDS
from tests.support.product import stored_text
from tests.support.sign_in import FORM, ORIGIN, App, answer_in


@pytest.fixture
def front(deploy):
    return deploy(SEARCH_OAUTH="true")


@pytest.fixture
def key(front):
    return front.key()


@pytest.fixture
def app(front):
    return App(front)


def test_a_token_spends_its_keys_budget(front, app):
    key = front.key("small", 0.001)
    token = app.sign_in(key)["access_token"]
    assert not front.call(token, "search", query="first")["isError"]
    assert front.call(key, "search", query="second")["isError"]
    assert front.call(token, "search", query="third")["isError"]
    assert len(front.web.sent("serper.test/search")) == 1


def test_header_keys_still_work(front, key):
    assert front.list_tools(key).status == 200
    assert front.list_tools("stale", {"x-api-key": key}).status == 200


def test_tokens_stop_when_oauth_is_turned_off(deploy, app, key):
    assert deploy().list_tools(app.sign_in(key)["access_token"]).status == 401


def test_the_owners_token_signs_in_until_it_changes(deploy):
    front = deploy(SEARCH_OAUTH="true", SERPER_MCP_AUTH_TOKEN="two words")
    token = App(front).sign_in("two words")["access_token"]
    assert front.list_tools(token).status == 200
    assert deploy(SEARCH_OAUTH="true", SERPER_MCP_AUTH_TOKEN="another").list_tools(token).status == 401


def test_a_warm_instance_drops_a_revoked_keys_token(front, app, key):
    token = app.sign_in(key)["access_token"]
    front.revoke()
    front.now += TRUST_SECONDS
    assert front.list_tools(token).status == 401


def test_refreshing_rotates_and_spares_requests_under_way(front, app, key):
    first = app.sign_in(key)
    second = app.refresh(first).json
    assert second["refresh_token"] != first["refresh_token"]
    assert [front.list_tools(each["access_token"]).status for each in (first, second)] == [200, 200]
    assert app.refresh(second).status == 200
    assert front.list_tools(first["access_token"]).status == 401


def test_a_reused_refresh_token_ends_its_grant_and_no_other(front, app, key):
    latest = first = app.sign_in(key)
    other = app.sign_in(key)
    for _ in range(3):
        latest = app.refresh(latest).json
    assert app.refresh(first).json["error"] == "invalid_grant"
    assert app.refresh(latest).json["error"] == "invalid_grant"
    assert front.list_tools(latest["access_token"]).status == 401
    assert front.list_tools(other["access_token"]).status == 200


def test_a_prompt_repeat_or_a_mistyped_refresh_is_refused_and_signs_nobody_out(front, app, key):
    first = app.sign_in(key)
    second = app.refresh(first).json
    mistyped = second["refresh_token"][:-5] + "XXXXX"
    assert app.refresh(first).json["error"] == app.refresh({"refresh_token": mistyped}).json["error"] == "invalid_grant"
    assert front.list_tools(second["access_token"]).status == 200
    front.now += REPEAT_SECONDS
    assert app.refresh(first).json["error"] == "invalid_grant"
    assert front.list_tools(second["access_token"]).status == 401


def test_a_grant_lasts_while_it_is_used(front, app, key):
    tokens = app.sign_in(key)
    for _ in range(14):
        front.now += REFRESH_SECONDS - 1
        tokens = app.refresh(tokens).json
    front.now += REFRESH_SECONDS
    assert app.refresh(tokens).json["error"] == "invalid_grant"


def test_a_code_expires(front, app, key):
    code = app.code(key)
    front.now += CODE_SECONDS + 1
    assert app.exchange(code).json["error"] == "invalid_grant"


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_revoking_either_token_ends_both(front, app, key, kind):
    tokens = app.sign_in(key)
    assert app.post("/revoke", token=tokens[kind]).status == 200
    assert front.list_tools(tokens["access_token"]).status == 401
    assert app.refresh(tokens).json["error"] == "invalid_grant"


def test_another_client_can_neither_use_nor_end_a_grant(front, app, key):
    other, code = App(front), app.code(key)
    assert other.exchange(code, code_verifier=app.verifier).json["error"] == "invalid_grant"
    tokens = app.exchange(code).json
    assert other.refresh(tokens).json["error"] == "invalid_grant"
    other.post("/revoke", token=tokens["refresh_token"])
    assert app.refresh(tokens).status == 200


def test_no_secret_stands_in_for_another(front, app, key):
    code = app.code(key)
    assert app.refresh({"refresh_token": "spr" + code[3:]}).status == 400
    code = app.code(key)
    tokens = app.exchange(code).json
    for secret in (code, tokens["refresh_token"], "spa" + code[3:], tokens["access_token"][:-4] + "AAAA"):
        assert front.list_tools(secret).status == 401
    assert app.refresh({"refresh_token": tokens["access_token"]}).status == 400
    assert app.submit(tokens["access_token"]).status == 403


def test_a_code_goes_only_with_its_own_redirect(app, key):
    assert app.exchange(app.code(key), redirect_uri="https://app.example/other").status == 400


def test_a_sole_redirect_may_be_left_out(front, key):
    app = App(front, redirect_uris=["http://127.0.0.1:33418"])
    assert app.exchange(app.code(key, redirect_uri=None), redirect_uri=None).status == 200
    assert app.exchange(app.code(key)).status == 200


@pytest.mark.parametrize("suffix", ["", "/", "/mcp", "/mcp/", "/mcp?tools=chatgpt", ":443/mcp"])
def test_the_resource_may_be_spelled_in_any_usual_way(front, app, key, suffix):
    tokens = app.exchange(app.code(key, resource=ORIGIN + suffix), resource=ORIGIN + suffix).json
    assert front.list_tools(tokens["access_token"], query="tools=chatgpt").status == 200


@pytest.mark.parametrize("resource", ["https://other.example/mcp", f"{ORIGIN}.example/mcp", f"{ORIGIN}/other", "["])
def test_no_token_is_given_for_another_resource(app, key, resource):
    assert app.submit(key, resource=resource).status == 400
    assert app.exchange(app.code(key), resource=resource).json["error"] == "invalid_target"


def test_a_scope_that_a_client_always_sends_does_not_stop_it(app, key):
    tokens = app.exchange(app.code(key, scope="offline_access tools")).json
    assert app.refresh(tokens, scope="tools").status == 200


def test_the_state_and_the_redirects_own_query_come_back(front, key):
    app, state = App(front, redirect_uris=["https://app.example/cb?tenant=7"]), 'a b&c="é"\n+%20'
    answer = answer_in(app.submit(key, state=state).headers["location"])
    assert answer | {"code": ""} == {"tenant": "7", "code": "", "state": state, "iss": ORIGIN}


def test_a_client_with_a_secret_must_give_it(front, key, tmp_path):
    app = App(front, token_endpoint_auth_method="client_secret_basic")
    code, secret = app.code(key), app.info["client_secret"]

    def basic(password):
        pair = f"{app.info['client_id']}:{password}".encode()
        return {"authorization": f"Basic {base64.b64encode(pair).decode()}"}

    assert app.exchange(code, client_secret=None).status == 401
    assert app.exchange(code, client_secret=None, headers=basic("wrong")).status == 401
    assert app.exchange(code, client_secret=None, headers={"authorization": "Basic é"}).status == 401
    assert app.exchange(code, client_id=None, client_secret=None, headers=basic(secret)).status == 200
    assert secret not in stored_text(tmp_path)


def test_a_store_failure_is_a_503_at_every_step_and_loses_nothing(front, app, key):
    code, tokens = app.code(key), app.sign_in(key)
    steps = {
        "get": [app.page, lambda: front.list_tools(tokens["access_token"])],
        "put": [lambda: app.submit(key), lambda: app.refresh(tokens)],
        "add": [lambda: front.send({"redirect_uris": ["https://app.example/"]}, path="/register")],
        "swap": [lambda: app.exchange(code), lambda: app.refresh(tokens)],
        "delete": [lambda: app.post("/revoke", token=tokens["access_token"])],
    }
    for method, requests in steps.items():
        with front.store_down(method):
            assert {(reply.status, reply.headers["retry-after"]) for reply in (r() for r in requests)} == {(503, "1")}
    assert (app.exchange(code).status, app.refresh(tokens).status) == (200, 200)


@pytest.mark.parametrize("path", ["/register", "/authorize", "/token", "/revoke"])
@pytest.mark.parametrize("kind", [FORM["content-type"], "application/json", "multipart/form-data; boundary=x", "é;=;"])
def test_odd_bodies_are_refused_with_a_reason(front, app, path, kind):
    for body in (
        b"",
        b"\xff\x00\xfe",
        b"{",
        b"[" * 5000,
        b"a=1&" * 1500,
        b"client_id=%ff%00&key=%ed%a0%80",
        b"x" * 9000,
    ):
        reply = front.send(body, path=path, query=app.query(), headers={"content-type": kind})
        assert 400 <= reply.status < 500
        assert reply.text
