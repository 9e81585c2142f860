"""A whole sign-in, with every request on a new Lambda instance and the state in DynamoDB."""

import asyncio
import html
import re
import zlib
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from urllib.parse import urlencode, urljoin

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from searchport.server.oauth.grants import ACCESS_SECONDS
from tests.support.aws import client, create_table, moto_server
from tests.support.events import api_event
from tests.support.front import Instance
from tests.support.sign_in import CALLBACK, FORM, ORIGIN, App, ClientStorage, answer_in


@pytest.fixture(scope="module")
def aws_url():
    with moto_server() as url:
        yield url


@pytest.fixture
def front(deploy, aws_url, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", aws_url)
    return deploy(fresh=True, SEARCH_OAUTH="true", SEARCH_TABLE=create_table(aws_url))


class Person(ClientStorage):
    """Someone whose app is the official client."""

    def __init__(self, front, key):
        self.front, self.key, self.paths, self.answers = front, key, [], []
        self.transport = httpx2.MockTransport(self._gateway)

    async def _gateway(self, request):
        self.paths.append(request.url.path)
        parts = {"method": request.method, "path": request.url.path, "query": request.url.query.decode()}
        reply = await asyncio.to_thread(self.front.send, request.content, headers=dict(request.headers), **parts)
        return httpx2.Response(reply.status, headers=reply.headers, content=reply.text.encode())

    async def visit(self, url):
        async with httpx2.AsyncClient(transport=self.transport) as browser:
            action = html.unescape(re.search(r'action="(.*?)"', (await browser.get(url)).text)[1])
            posted = await browser.post(urljoin(url, action), content=urlencode({"key": self.key}), headers=FORM)
        self.answers.append(answer_in(posted.headers["location"]))

    async def come_back(self):
        return AuthorizationCodeResult(**self.answers[-1])

    async def search(self, url, method, **options):
        metadata = OAuthClientMetadata(redirect_uris=[CALLBACK], token_endpoint_auth_method=method)
        auth = OAuthClientProvider(url, metadata, self, self.visit, self.come_back, **options)
        async with (
            httpx2.AsyncClient(transport=self.transport, auth=auth) as http,
            Client(streamable_http_client(url, http_client=http)) as session,
        ):
            return await session.call_tool("search", {"query": "tides"})


def stored_text(aws_url, front):
    with client(aws_url, "dynamodb") as dynamodb:
        rows = dynamodb.scan(TableName=front.variables["SEARCH_TABLE"])["Items"]
    assert all("expires" in row for row in rows if row["pk"]["S"] != "key")
    return repr([(row, zlib.decompress(row["body"]["B"][1:]) if "body" in row else "") for row in rows])


@pytest.mark.parametrize(
    ("path", "method"), [("/mcp", None), ("/mcp?tools=chatgpt", "client_secret_post"), ("/mcp/", "client_secret_basic")]
)
def test_the_official_client_signs_in_and_searches_and_no_secret_is_kept(front, aws_url, path, method):
    person = Person(front, front.key())

    result = asyncio.run(person.search(ORIGIN + path, method))

    assert not result.is_error
    assert "https://site0.example/tides" in result.content[0].text
    assert {"/register", "/authorize", "/token"} < set(person.paths)
    assert front.started == len(person.paths)
    assert bool(person.client_info.client_secret) == bool(method)
    kept = stored_text(aws_url, front) + "".join(front.logged)
    assert "search answered" in kept
    secrets = [person.key, person.answers[0]["code"], person.tokens.access_token, person.tokens.refresh_token]
    for secret in filter(None, [*secrets, person.client_info.client_secret]):
        assert secret[4:24] not in kept
        assert secret[-20:] not in kept


def test_the_official_client_signs_in_by_its_metadata_document_without_registering(front):
    url = "https://notes.example/client.json"
    front.web.on("notes.example", {"client_id": url, "redirect_uris": [CALLBACK]})
    person = Person(front, front.key())
    assert not asyncio.run(person.search(f"{ORIGIN}/mcp", None, client_metadata_url=url)).is_error
    assert "/register" not in person.paths


def test_a_reused_code_is_refused_and_ends_what_it_gave(front):
    app = App(front)
    code = app.code(front.key())
    token = app.exchange(code).json["access_token"]
    assert front.list_tools(token).status == 200
    assert app.exchange(code).json["error"] == "invalid_grant"
    assert front.list_tools(token).status == 401


def test_a_wrong_verifier_is_refused_and_does_not_spend_the_code(front):
    app = App(front)
    code = app.code(front.key())
    assert app.exchange(code, code_verifier="x" * 64).json["error"] == "invalid_grant"
    assert app.exchange(code).status == 200


def test_an_unregistered_redirect_is_refused_even_with_a_working_key(front):
    reply = App(front).submit(front.key(), redirect_uri="https://elsewhere.example/callback")
    assert reply.status == 400
    assert "location" not in reply.headers


def test_an_expired_token_is_refused_and_can_be_refreshed(front):
    app = App(front)
    tokens = app.sign_in(front.key())
    front.now += ACCESS_SECONDS
    refused = front.list_tools(tokens["access_token"])
    assert refused.status == 401
    assert 'error="invalid_token"' in refused.headers["www-authenticate"]
    assert front.list_tools(app.refresh(tokens).json["access_token"]).status == 200


def test_a_token_for_another_resource_is_refused(front):
    app, elsewhere = App(front), {"host": "other.example"}
    tokens = app.sign_in(front.key())
    assert front.list_tools(tokens["access_token"], elsewhere).status == 401
    assert app.refresh(tokens, headers=elsewhere).json["error"] == "invalid_grant"
    assert front.list_tools(tokens["access_token"]).status == 200


def test_a_revoked_keys_code_and_tokens_are_refused(front):
    app, key = App(front), front.key()
    tokens, code = app.sign_in(key), app.code(key)
    front.revoke()
    assert front.list_tools(tokens["access_token"]).status == 401
    assert app.refresh(tokens).json["error"] == "invalid_grant"
    assert app.exchange(code).json["error"] == "invalid_grant"


def test_a_code_works_once_when_several_instances_have_all_read_it(front):
    app, everyone = App(front), Barrier(3, timeout=30)
    event = api_event(app.form(**app.code_fields(app.code(front.key()))), path="/token", headers=FORM)

    def race(_):
        instance = Instance(front.runtime())
        swap = instance.runtime.store.swap

        async def swap_together(*args, **kwargs):
            everyone.wait()
            return await swap(*args, **kwargs)

        instance.runtime.store.swap = swap_together
        try:
            return instance.send(event).status
        finally:
            instance.close()

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(race, range(3))) == [200, 400, 400]
