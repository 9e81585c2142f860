"""A URL as the client id. Every fetch goes to the recording transport, and every lookup to its resolver."""

import httpx
import pytest

from searchport.server.oauth.client_documents import MAX_BYTES
from searchport.server.oauth.quota import DOCUMENT_FETCHES
from searchport.server.site import SERVER_METADATA
from searchport.util.clock import DAY, HOUR, MINUTE
from tests.support.oidc import SETTINGS, Browser, ScriptedIssuer, person
from tests.support.sign_in import CALLBACK, App

PLACE = "notes.example/oauth/client.json"
URL = f"https://{PLACE}"
DOCUMENT = {"client_id": URL, "client_name": "Notes", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"}


@pytest.fixture
def front(deploy):
    return deploy(SEARCH_OAUTH="true", SEARCH_PRIVATE_HOSTS="notes.example,127.0.0.1")


def app_of(front, answer=DOCUMENT):
    front.web.on(PLACE, answer, delay=0)
    app = App(front)
    app.info = DOCUMENT
    return app


def test_the_metadata_says_both_things_that_claude_looks_for(front):
    metadata = front.get(SERVER_METADATA).json
    assert metadata["client_id_metadata_document_supported"] is True
    assert "none" in metadata["token_endpoint_auth_methods_supported"]


def test_an_app_signs_in_by_its_url_and_stays_signed_in_when_its_host_is_down(front):
    app = app_of(front)
    page = app.page().text
    assert "<bdi>Notes</bdi>" in page
    assert "<strong>notes.example</strong>" in page
    tokens = app.sign_in(front.key())
    front.web.on(PLACE, httpx.Response(503))
    front.now += 2 * DAY
    tokens = app.refresh(tokens).json
    assert front.list_tools(tokens["access_token"]).status == 200
    assert app.refresh(tokens, client_id="https://other.example/client.json").json["error"] == "invalid_grant"
    assert app.post("/revoke", token=tokens["access_token"]).status == 200
    assert front.list_tools(tokens["access_token"]).status == 401
    assert len(front.web.requests) == 1


def test_it_works_with_company_sign_in(deploy):
    front = deploy(**SETTINGS)
    tokens = Browser(app_of(front), ScriptedIssuer(front.web)).sign_in(person("ada"))
    assert front.list_tools(tokens["access_token"]).status == 200


@pytest.mark.parametrize(
    "change",
    [
        {"token_endpoint_auth_method": None, "client_name": None, "logo_uri": 7},
        {"token_endpoint_auth_method": "private_key_jwt", "token_endpoint_auth_methods_supported": ["none"]},
        {"grant_types": ["authorization_code", "urn:ietf:params:oauth:grant-type:jwt-bearer"]},
    ],
)
def test_documents_as_real_apps_write_them_are_accepted(front, change):
    assert "access_token" in app_of(front, DOCUMENT | change).sign_in(front.key())


def test_only_the_documents_own_safe_redirects_work(front):
    app = app_of(front, DOCUMENT | {"redirect_uris": ["http://localhost/callback", "javascript:alert(1)"]})
    uris = ["http://localhost:4321/callback", CALLBACK, "javascript:alert(1)"]
    assert [app.page(redirect_uri=uri).status for uri in uris] == [200, 400, 400]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (DOCUMENT | {"client_id": "https://other.example/client.json"}, "not its own address"),
        (DOCUMENT | {"redirect_uris": None}, "redirect_uris is missing"),
        (DOCUMENT | {"redirect_uris": ["http://app.example/"]}, "redirect_uris must"),
        (DOCUMENT | {"token_endpoint_auth_method": "client_secret_post"}, "must be none"),
        (DOCUMENT | {"padding": "x" * MAX_BYTES}, "longer than"),
        ("<html>", "not a JSON object"),
        (httpx.Response(404), "404"),
        (httpx.Response(302, headers={"location": "https://notes.example/elsewhere"}), "no redirect is followed"),
    ],
)
def test_a_faulty_document_is_explained_and_not_cached(front, answer, cause):
    app = app_of(front, answer)
    reply = app.page()
    assert (reply.status, len(front.web.requests)) == (400, 1)
    assert cause in reply.text
    front.web.on(PLACE, DOCUMENT)
    assert app.page().status == 200


@pytest.mark.parametrize(
    "url",
    [
        f"http://{PLACE}",
        "https://notes.example",
        "https://notes.example/",
        f"{URL}#x",
        f"https://trusted.example@{PLACE}",
        "https://trusted.example\\@notes.example/client.json",
        "https://notes.example/a/%2e%2e/client.json",
        "https://nоtes.example/client.json",
        "https://127.0.0.1/client.json",
        "https://[/client.json",
        "file:///client.json",
    ],
)
def test_a_url_that_cannot_be_a_client_id_is_not_fetched(front, url):
    assert app_of(front).page(client_id=url).status == 400
    assert front.web.requests == []


def test_a_private_host_is_not_fetched_even_if_scrape_may_read_it(front):
    front.web.addresses["notes.example"] = ["10.0.0.7"]
    assert "not at a public address" in app_of(front).page().text
    assert front.web.requests == []


@pytest.mark.parametrize(
    ("cache_control", "seconds"),
    [("", HOUR), ("public, max-age=900", 900), ("no-store", 5 * MINUTE), ("max-age=99999999", DAY)],
)
def test_a_document_is_cached_across_instances_within_bounds(front, cache_control, seconds):
    app = app_of(front, httpx.Response(200, json=DOCUMENT, headers={"cache-control": cache_control}))
    fetches = []
    for step in (0, seconds - 1, 2):
        front.now += step
        front.stop()
        assert app.page().status == 200
        fetches.append(len(front.web.requests))
    assert fetches == [1, 1, 2]


def test_fetches_for_one_visitor_are_capped_but_a_cached_app_still_works(front):
    app = app_of(front)
    app.page()
    front.web.on("pages", httpx.Response(404), delay=0)
    statuses = [app.page(client_id=f"{URL}{number}").status for number in range(DOCUMENT_FETCHES.per_address)]
    assert (statuses[-2:], len(front.web.requests)) == ([400, 429], DOCUMENT_FETCHES.per_address)
    assert app.page().status == 200
