"""Company sign-in with nothing scripted: the official client, Chromium, `searchport serve` and npm's oidc-provider."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from searchport.access.keys import TRUST_SECONDS
from tests.support import node
from tests.support.loopback import upstream
from tests.support.oidc import CLIENT_ID, CLIENT_SECRET, SETTINGS
from tests.support.serving import serving
from tests.support.sign_in import CHROMIUM_OPTIONS, ClientStorage, answer_in

pytestmark = [pytest.mark.browser, pytest.mark.real_time]

PROVIDER = Path(__file__).parents[1] / "support" / "oidc_provider.cjs"


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    if not shutil.which("node"):
        pytest.skip("Node is not on PATH")
    folder = str(tmp_path_factory.mktemp("company"))
    with ExitStack() as stack:
        provider = subprocess.Popen(
            ["node", PROVIDER, CLIENT_ID, CLIENT_SECRET],
            env=os.environ | {"NODE_PATH": str(node.installed("oidc-provider") / "node_modules")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        stack.enter_context(provider)
        stack.callback(provider.terminate)
        web = stack.enter_context(upstream())

        variables = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
        variables |= web.variables() | SETTINGS
        variables |= {
            "SEARCH_OIDC_ISSUER": provider.stdout.readline().strip(),
            "SEARCH_OIDC_ALLOWED": "corp.example, Research",
            "SERPER_API_KEY": "k",
            "SEARCH_DATA_DIR": folder,
            "XDG_CONFIG_HOME": folder,
        }
        with patch.dict(os.environ, variables, clear=True):
            url = stack.enter_context(serving())
        print(url.replace("/mcp", "/oidc/callback"), file=provider.stdin, flush=True)
        assert "ready\n" in iter(provider.stdout.readline, "")
        yield SimpleNamespace(url=url, callback=f"{web.url}/pages/callback", variables=variables)


@pytest.fixture
async def page():
    playwright = pytest.importorskip("playwright.async_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    async with playwright.async_playwright() as driver:
        browser = await driver.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)
        yield await browser.new_page()
        await browser.close()


def searchport(world, *arguments):
    command = [sys.executable, "-m", "searchport", *arguments]
    return subprocess.run(command, env=world.variables, capture_output=True, text=True, check=True).stdout


class Person(ClientStorage):
    """Someone whose app is the official client."""

    def __init__(self, world, page, email):
        self.world, self.page, self.email = world, page, email
        self.visited = []
        page.on("request", lambda request: self.visited.append(request.url))

    async def visit(self, url):
        await self.page.goto(url)
        assert await self.page.get_by_role("heading").inner_text() == "Connect Notebook to searchport?"
        await self.page.get_by_role("button", name="Connect").click()
        await self.page.get_by_label("E-mail").fill(self.email)
        await self.page.get_by_role("button", name="Sign in").click()
        await self.page.wait_for_url("**/callback?*")

    async def come_back(self):
        if not self.page.url.startswith(self.world.callback):
            raise PermissionError(await self.refusal())
        return AuthorizationCodeResult(**answer_in(self.page.url))

    async def refusal(self):
        return await self.page.get_by_role("alert").inner_text()

    async def search(self):
        metadata = OAuthClientMetadata(client_name="Notebook", redirect_uris=[self.world.callback])
        auth = OAuthClientProvider(self.world.url, metadata, self, self.visit, self.come_back)
        async with (
            httpx2.AsyncClient(auth=auth, timeout=30) as http,
            Client(streamable_http_client(self.world.url, http_client=http)) as session,
        ):
            result = await session.call_tool("search", {"query": f"tides for {self.email}"})
        assert not result.is_error
        return result.content[0].text

    async def is_refused(self, cause):
        with pytest.RaisesGroup(
            pytest.RaisesExc(PermissionError, match=cause), allow_unwrapped=True, flatten_subgroups=True
        ):
            await self.search()


@pytest.mark.parametrize("email", ["ada@corp.example", "guest@partner.example"])
async def test_a_person_signs_in_by_domain_or_group_searches_and_is_listed(world, page, email):
    assert "https://site0.example/tides" in await Person(world, page, email).search()
    listed = json.loads(searchport(world, "keys", "list", "--format", "json"))
    assert [row["kind"] for row in listed if row["name"] == email] == ["person"]
    spent = json.loads(searchport(world, "usage", "--format", "json"))
    assert [row["provider"] for row in spent if row["key"] == email] == ["serper"]


async def test_someone_not_allowed_is_refused(world, page):
    await Person(world, page, "eve@other.example").is_refused("eve@other.example is not among those")
    await page.get_by_role("link", name="Return to the app").click()
    await page.wait_for_url(f"{world.callback}?*")
    assert answer_in(page.url)["error"] == "access_denied"


async def test_a_token_for_another_audience_is_refused(world, page):
    await Person(world, page, "misaddressed@corp.example").is_refused("its audience")


async def test_a_replayed_state_is_refused_even_with_a_new_code(world, page):
    person = Person(world, page, "bob@corp.example")
    await person.search()
    answer = next(url for url in person.visited if "/oidc/callback?" in url)
    question = next(url for url in person.visited if "/auth?" in url)
    for url in (answer, question):
        await page.goto(url)
        assert "already used" in await person.refusal()
    assert answer_in(page.url)["state"] == answer_in(answer)["state"]
    assert answer_in(page.url)["code"] != answer_in(answer)["code"]


async def test_a_revoked_person_is_refused_and_cannot_sign_in_again(world, page):
    person = Person(world, page, "cy@corp.example")
    await person.search()
    searchport(world, "keys", "revoke", person.email)
    # A running server goes on trusting a caller for this long.
    await asyncio.sleep(TRUST_SECONDS)
    await page.context.clear_cookies()
    await person.is_refused("revoked your access")
