"""The settings of company sign-in and SEARCH_PUBLIC_URL, as people type them and as a stack keeps them in SSM."""

import httpx
import pytest

from searchport.access.people.allowed import AllowList
from searchport.access.people.company import check_company_values, company_warning
from searchport.api.variables import StackParameters
from searchport.errors import BadInput, SearchportError
from searchport.server.app import build_app
from searchport.server.site import RESOURCE_METADATA, SERVER_METADATA, public_origin
from searchport.settings import Settings
from tests.support.events import rpc
from tests.support.oidc import SETTINGS, Browser, ScriptedIssuer, person
from tests.support.sign_in import App

PUBLIC = "https://search.corp.example"


@pytest.mark.parametrize(
    "typed",
    [
        "ada@corp.example,lab.example,Search Users",
        " Ada@Corp.Example ; @lab.example ;\r\n search  users,",
        "ada@corp.example *@lab.example, group:Search Users",
        '["ada@corp.example", "lab.example", "Search Users"]',
        '"ada@corp.example", "lab.example", "Search Users"',
        '"Lovelace, Ada" <ada@corp.example>; lab.example; “Search Users”',
        "Search Users, Ada Lovelace <ada@corp.example>, lab.example",
        "mailto:ada@corp.example\u200b,\xa0lab.example\nSearch Users",
    ],
)
def test_the_allowed_list_is_read_as_people_type_it(typed):
    text = Settings.read({"SEARCH_OIDC_ALLOWED": typed}).search_oidc_allowed
    assert AllowList.parse(text) == AllowList({"ada@corp.example"}, {"lab.example"}, {"search users"})


def test_a_group_that_looks_like_a_domain_takes_a_prefix():
    assert AllowList.parse("group:eng.team, group:all@corp.example").groups == {"eng.team", "all@corp.example"}


@pytest.mark.parametrize(
    "typed", ["*", "*.corp.example", "ada@", "ada@corp", "corp.example Research", "https://corp.example"]
)
def test_an_entry_in_doubt_is_refused_by_name(typed):
    with pytest.raises(BadInput, match="group:NAME"):
        check_company_values(Settings.read({"SEARCH_OIDC_ALLOWED": typed}))


@pytest.mark.parametrize("missing", ["SEARCH_OIDC_CLIENT_ID", "SEARCH_OIDC_ALLOWED", "SEARCH_OAUTH"])
def test_a_setup_can_be_saved_one_value_at_a_time_with_a_warning_of_what_is_missing(missing):
    settings = Settings.read(SETTINGS | {missing: ""})
    check_company_values(settings)
    assert missing in company_warning(settings)
    assert company_warning(Settings.read(SETTINGS)) == company_warning(Settings.read({})) == ""


@pytest.mark.parametrize("typed", [f"{PUBLIC}/", f"{PUBLIC}:443/mcp", "Search.Corp.example", f"{PUBLIC}/mcp?tools=all"])
def test_the_public_url_is_read_as_people_type_it(typed):
    assert public_origin(Settings.read({"SEARCH_PUBLIC_URL": typed})) == PUBLIC


@pytest.mark.parametrize("typed", [f"{PUBLIC}/search", "http://search.corp.example", f"{PUBLIC}:99999", 'https://a"b'])
def test_a_faulty_public_url_stops_sign_in_with_its_cause_and_spares_keys(deploy, typed):
    front = deploy(SEARCH_OAUTH="true", SEARCH_PUBLIC_URL=typed)
    reply = front.get(SERVER_METADATA)
    assert (reply.status, "SEARCH_PUBLIC_URL must" in reply.text) == (503, True)
    assert front.list_tools(front.key()).status == 200


@pytest.mark.parametrize("variables", [SETTINGS, SETTINGS | {"SEARCH_OAUTH": ""}, {"SEARCH_PUBLIC_URL": PUBLIC}])
async def test_a_loopback_server_that_is_meant_for_others_is_not_open(start, variables):
    app = build_app(start(**variables).runtime, loopback=True)
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1") as http:
        assert (await http.post("/mcp", json=rpc("tools/list"))).status_code == 401


@pytest.fixture
def stack(deploy, monkeypatch):
    """A deployment whose sign-in settings are all in SSM. `reads` counts the reads, and `ssm = None` fails them."""
    front = deploy(SEARCH_OAUTH="true", SEARCH_SECRETS_PATH="/searchport/test")
    front.ssm = SETTINGS | {"SEARCH_PUBLIC_URL": PUBLIC}
    front.reads = 0

    async def current(self):
        front.reads += 1
        if front.ssm is None:
            raise SearchportError("The provider keys could not be read from SSM")
        return front.ssm

    monkeypatch.setattr(StackParameters, "current", current)
    return front


def test_behind_a_proxy_every_address_is_the_public_one(stack):
    assert stack.get(SERVER_METADATA).json["token_endpoint"] == f"{PUBLIC}/token"
    assert stack.get(RESOURCE_METADATA).json["resource"] == f"{PUBLIC}/mcp"
    assert f'"{PUBLIC}{RESOURCE_METADATA}/mcp"' in stack.send().headers["www-authenticate"]


def test_neither_a_key_nor_a_token_waits_for_ssm(stack):
    browser = Browser(App(stack), ScriptedIssuer(stack.web))
    tokens = browser.app.refresh(browser.sign_in(person("ada"), resource=f"{PUBLIC}/mcp")).json
    assert browser.issuer.asked[0]["redirect_uri"] == f"{PUBLIC}/oidc/callback"
    stack.stop()
    stack.reads = 0
    assert [stack.list_tools(each).status for each in (stack.key(), tokens["access_token"])] == [200, 200]
    assert stack.reads == 0
    assert stack.list_tools(tokens["access_token"], {"host": "other.example"}).status == 401


def test_without_ssm_the_page_does_not_fall_back_to_keys(stack):
    app = App(stack)
    stack.stop()
    stack.ssm = None
    assert (app.submit(stack.key(), resource=None).status, stack.send().status) == (503, 401)


@pytest.mark.parametrize("name", ["SEARCH_OIDC_ALLOWED", "SEARCH_PROVIDER_ORDER"])
def test_a_visitor_is_not_shown_the_value_of_a_faulty_setting(stack, name):
    app = App(stack)
    stack.stop()
    stack.ssm = stack.ssm | {name: "lovelace@corp"}
    page = app.page(resource=None)
    assert (page.status, "searchport doctor" in page.text, "lovelace" in page.text) == (503, True, False)


def test_doctor_names_what_a_half_made_setup_lacks(searchport, monkeypatch):
    for name, value in (SETTINGS | {"SEARCH_OIDC_ALLOWED": ""}).items():
        monkeypatch.setenv(name, value)
    assert "without SEARCH_OIDC_ALLOWED" in searchport("doctor", status=1).stdout
