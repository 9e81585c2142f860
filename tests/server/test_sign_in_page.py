"""The sign-in page, served by `searchport serve` and used in Chromium."""

import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace
from urllib.parse import urlencode

import httpx
import pytest

from tests.support.loopback import upstream
from tests.support.sign_in import CHROMIUM_OPTIONS, App, answer_in, challenge_of

KEY = "owners-token-0123456789"
VERIFIER = "v" * 64
HOSTILE = '<img src=x onerror="document.title=1">\u202e{name}' + "W" * 80


def test_every_answer_is_private_and_cannot_be_framed(deploy):
    front = deploy(SEARCH_OAUTH="true")
    app = App(front)
    replies = [app.page(), app.page(client_id="unknown"), app.submit("wrong"), app.submit(front.key())]
    assert [reply.status for reply in replies] == [200, 400, 403, 303]
    for reply in replies:
        assert (reply.headers["cache-control"], reply.headers["referrer-policy"]) == ("no-store", "no-referrer")
        assert "frame-ancestors 'none'" in reply.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("uri", "place"),
    [
        ("https://аpp.example/cb", "xn--pp-6kc.example"),
        ("http://localhost:7/cb", "An app on this device"),
        ("notes://bank.example/cb", "The app that opens notes: links"),
    ],
)
def test_the_page_says_plainly_where_it_redirects(deploy, uri, place):
    assert f"<strong>{place}</strong>" in App(deploy(SEARCH_OAUTH="true"), redirect_uris=[uri]).page().text


@pytest.mark.parametrize("pasted", ["  {} \r\n", '"{}"', "Bearer {}", "\u200b{}\xa0"])
def test_a_key_works_as_people_paste_it(deploy, pasted):
    front = deploy(SEARCH_OAUTH="true")
    key = front.key()
    assert App(front).submit(pasted.format(f"{key[:20]}\n {key[20:]}")).status == 303


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("site"))
    settings = {"SEARCH_OAUTH": "true", "SERPER_MCP_AUTH_TOKEN": KEY, "SEARCH_DATA_DIR": folder}
    command = [sys.executable, "-m", "searchport", "serve", "--port", "0"]
    with upstream() as app:
        variables = os.environ | app.variables() | settings | {"XDG_CONFIG_HOME": folder}
        with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as server:
            try:
                yield SimpleNamespace(url=re.search(r"(http://\S+)/mcp", server.stderr.readline())[1], app=app)
            finally:
                server.terminate()


@pytest.fixture
def visit(browser, site):
    contexts = []

    def visit(name="Notebook", **options):
        callback = f"{site.app.url}/pages/callback"
        client = httpx.post(f"{site.url}/register", json={"client_name": name, "redirect_uris": [callback]}).json()
        asked = {"response_type": "code", "client_id": client["client_id"], "state": '"><b>&'}
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.goto(f"{site.url}/authorize?{urlencode(asked | {'code_challenge': challenge_of(VERIFIER)})}")
        return page, client["client_id"]

    yield visit
    for context in contexts:
        context.close()


@pytest.mark.browser
def test_a_person_mistypes_then_signs_in_with_the_keyboard(visit, site):
    page, client_id = visit()
    assert page.get_by_role("heading").inner_text() == "Connect Notebook to searchport?"
    assert f"{site.app.url}/pages/callback" in page.inner_text("dl")
    page.keyboard.press("Tab")
    page.keyboard.type("a-wrong-key\n")
    assert "That key does not work" in page.get_by_role("alert").inner_text()
    assert "a-wrong-key" not in page.content()

    page.get_by_label("Caller key").fill(f"  {KEY} ")
    page.keyboard.press("Enter")
    page.wait_for_url("**/callback?*")

    answer, arrived = answer_in(page.url), [each for each in site.app.received if each.service == "pages"][-1]
    assert (answer["state"], answer["iss"]) == ('"><b>&', site.url)
    assert "referer" not in arrived.headers
    assert KEY not in repr(arrived)
    form = {"grant_type": "authorization_code", "client_id": client_id, "code_verifier": VERIFIER}
    assert "access_token" in httpx.post(f"{site.url}/token", data=form | {"code": answer["code"]}).json()


@pytest.mark.browser
def test_a_person_can_decline_without_a_key(visit):
    page, _ = visit()
    page.get_by_role("button", name="Decline").click()
    page.wait_for_url("**/callback?*")
    assert (answer_in(page.url)["error"], "code" in answer_in(page.url)) == ("access_denied", False)


@pytest.mark.browser
def test_a_hostile_name_stays_text_and_fits_a_small_phone(visit):
    page, _ = visit(HOSTILE, viewport={"width": 320, "height": 640})
    assert '<img src=x onerror="document.title=1">{name}W' in page.get_by_role("heading").inner_text()
    assert page.locator("img, b, script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.mark.browser
def test_another_site_cannot_frame_the_page(visit, site):
    page, _ = visit()
    address = page.url
    site.app.answers["framer"] = lambda request: f'<iframe src="{address}"></iframe>'
    page.goto(f"{site.app.url}/framer")
    assert page.frames[1].locator("form").count() == 0


def contrast(*colours):
    def luminance(colour):
        channels = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
        linear = [each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels]
        return sum(weight * each for weight, each in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.browser
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_is_legible_in_both_schemes_and_loads_nothing_else(visit, scheme):
    page, _ = visit(color_scheme=scheme)
    page.get_by_label("Caller key").fill("wrong")
    page.get_by_role("button", name="Connect").click()
    page.get_by_role("alert").wait_for()

    def style(selector, name):
        return page.locator(selector).first.evaluate(f"node => getComputedStyle(node).{name}")

    assert (contrast(style("main", "backgroundColor"), "rgb(0, 0, 0)") < 2) == (scheme == "dark")
    for text, behind in (("h1", "main"), ("#hint", "main"), ("#error", "main"), ("dt", "dl"), ("button", "button")):
        assert contrast(style(text, "color"), style(behind, "backgroundColor")) >= 4.5
    assert page.evaluate("performance.getEntriesByType('resource').length") == 0
