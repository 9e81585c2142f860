"""What is believed of an issuer: its tokens and keys, and the habits of Entra, Okta, Cognito and Google."""

import time

import httpx
import jwt
import pytest

from searchport.server.oauth.issuer import CACHE_SECONDS
from tests.support.oidc import CLIENT_ID, ISSUER, SETTINGS, Browser, ScriptedIssuer, person, private_key
from tests.support.sign_in import App

ADA = person("ada")
GOOGLE = "https://accounts.google.com"
GROUP_ID = "7b0c5f1e-22aa-4c3d-9e0f-0123456789ab"


@pytest.fixture
def company(deploy):
    """The issuer is only ever reached through the recording transport, whatever its name."""

    def company(url=ISSUER, **variables):
        front = deploy(**SETTINGS | {"SEARCH_OIDC_ISSUER": url} | variables)
        return Browser(App(front), ScriptedIssuer(front.web, url))

    return company


def names(browser):
    return [record.name for record in browser.app.front.admin(lambda client: client.keys.records())]


def assert_refused(browser, reply, cause):
    assert (reply.status, "location" in reply.headers) == (502, False)
    assert cause in reply.text
    assert "canary-" not in reply.text + "".join(browser.app.front.logged)
    assert names(browser) == []


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"aud": "another-app"}, "its audience"),
        ({"aud": [CLIENT_ID, "another-app"], "azp": "another-app"}, "another client"),
        ({"aud": [CLIENT_ID, "another-app"]}, "another client"),
        ({"iss": "https://login.other.test"}, "another issuer"),
        ({"iss": ISSUER[:-1]}, "another issuer"),
        ({"nonce": "from-another-sign-in"}, "its nonce"),
        ({"nonce": None}, "lacks a required claim"),
        ({"exp": int(time.time()) - 120}, "expired"),
        ({"exp": None}, "lacks a required claim"),
        ({"nbf": int(time.time()) + 86400}, "not valid yet"),
        ({"sub": ""}, "names nobody"),
    ],
)
def test_an_id_token_with_a_wrong_claim_is_refused(company, claims, cause):
    browser = company()
    assert_refused(browser, browser.try_sign_in(ADA | claims), cause)


@pytest.mark.parametrize(
    ("sign", "cause"),
    [
        (lambda claims: jwt.encode(claims, private_key("other"), "RS256", {"kid": "first"}), "its signature"),
        (lambda claims: jwt.encode(claims, private_key("other"), "RS256", {"kid": "other"}), "its signature"),
        (lambda claims: jwt.encode(claims, "k" * 32, "HS256", {"kid": "first"}), "its algorithm"),
        (lambda claims: jwt.encode(claims, None, "none"), "its algorithm"),
        (lambda claims: "not.a.token", "malformed"),
        (lambda claims: None, "no ID token"),
    ],
)
def test_an_id_token_that_the_issuers_key_did_not_sign_is_refused(company, sign, cause):
    browser = company()
    browser.issuer.sign = sign
    assert_refused(browser, browser.try_sign_in(ADA), cause)


@pytest.mark.parametrize("claims", [{"aud": [CLIENT_ID]}, {"aud": ["a-project", CLIENT_ID], "azp": CLIENT_ID}])
def test_an_audience_may_be_a_list(company, claims):
    assert company().try_sign_in(ADA | claims).status == 303


def test_an_answer_that_names_another_issuer_is_refused(company):
    browser = company()
    assert_refused(browser, browser.open(f"{browser.way_back(ADA)}&iss=https://login.other.test"), "another issuer")


def test_discovery_and_keys_are_cached_across_instances_and_follow_a_rotation(company):
    browser = company()
    front = browser.app.front

    def fetches_after_sign_in():
        front.stop()
        browser.sign_in(ADA)
        paths = (".well-known/openid-configuration", "keys", "userinfo")
        return [len(front.web.sent(f"{browser.issuer.place}/{path}")) for path in paths]

    assert [fetches_after_sign_in(), fetches_after_sign_in()] == [[1, 1, 0], [1, 1, 0]]
    browser.issuer.key_id = "other"
    assert fetches_after_sign_in() == [1, 2, 0]
    front.now += CACHE_SECONDS + 1
    assert fetches_after_sign_in() == [2, 3, 0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"issuer": "https://login.other.test"}, "calls itself https://login.other.test"),
        ({"issuer": f"{ISSUER}/{{tenantid}}/v2.0"}, "every Entra tenant"),
        ({"token_endpoint": "http://login.corp.test/token"}, "not https"),
        ({"jwks_uri": None}, "jwks_uri"),
    ],
)
def test_a_faulty_discovery_document_is_refused_and_not_cached(company, change, cause):
    browser = company()
    sound = browser.issuer.discovery
    browser.issuer.discovery = sound | change
    assert_refused(browser, browser.consent(), cause)
    browser.issuer.discovery = sound
    assert browser.try_sign_in(ADA).status == 303


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (httpx.ConnectError("refused"), "could not connect"),
        (httpx.Response(302, headers={"location": "https://login.other.test/"}), "HTTP 302"),
        ("<html>", "not a JSON object"),
    ],
)
@pytest.mark.parametrize("path", ["token", "keys"])
def test_an_issuers_failure_is_explained(company, path, answer, cause):
    browser = company()
    browser.app.front.web.on(f"{browser.issuer.place}/{path}", answer)
    assert_refused(browser, browser.try_sign_in(ADA), cause)


def test_a_wrong_client_secret_is_named_and_not_shown(company):
    browser = company()
    browser.issuer.client_secret = "rotated"
    assert_refused(browser, browser.try_sign_in(ADA), "SEARCH_OIDC_CLIENT_SECRET")


def test_the_secret_goes_in_the_form_if_the_issuer_takes_no_header(company):
    browser = company()
    browser.issuer.discovery["token_endpoint_auth_methods_supported"] = ["client_secret_post"]
    browser.sign_in(ADA)
    assert "authorization" not in browser.app.front.web.sent(f"{browser.issuer.place}/token")[0].headers


def test_a_client_without_a_secret_works(company):
    browser = company(SEARCH_OIDC_CLIENT_SECRET="")
    browser.issuer.client_secret = None
    assert browser.try_sign_in(ADA).status == 303


@pytest.mark.parametrize("typed", ["login.corp.test", f"{ISSUER}/", f"{ISSUER}/.well-known/openid-configuration"])
@pytest.mark.parametrize("own_name", [ISSUER, f"{ISSUER}/"])
def test_the_issuer_may_be_typed_as_consoles_show_it(company, typed, own_name):
    assert company(own_name, SEARCH_OIDC_ISSUER=typed).try_sign_in(ADA).status == 303


@pytest.mark.parametrize(
    ("claims", "gets_in"),
    [
        ({"email_verified": False}, False),
        ({"email_verified": None}, False),
        ({"email": "Ada@CORP.example"}, True),
        ({"email": "ada@sub.corp.example"}, False),
        ({"email": "ada@notcorp.example"}, False),
        ({"email": "ada@other.example@corp.example"}, False),
        ({"email": ["ada@corp.example"]}, False),
        ({"email": "ada@other.example", "groups": ["corp.example"], "hd": "corp.example"}, False),
        # Cognito
        ({"email_verified": "true"}, True),
        ({"email_verified": "false"}, False),
        # Entra
        ({"email_verified": None, "xms_edov": True}, True),
        ({"email_verified": None, "xms_edov": "1"}, True),
        ({"email_verified": None, "xms_edov": False}, False),
        ({"email": None, "preferred_username": "ada@corp.example", "upn": "ada@corp.example"}, False),
    ],
)
def test_an_address_counts_only_when_the_issuer_vouches_for_it(company, claims, gets_in):
    assert company().try_sign_in(ADA | claims).status == (303 if gets_in else 403)


def test_a_look_alike_letter_does_not_pass_for_an_allowed_address(company):
    browser = company(SEARCH_OIDC_ALLOWED="kim@corp.example")
    assert browser.try_sign_in(person("\u212aim")).status == 403


@pytest.mark.parametrize(
    ("allowed", "claims", "gets_in"),
    [
        ("corp.example", ADA | {"hd": "corp.example"}, True),
        ("corp.example", ADA | {"hd": "corp.example", "iss": "accounts.google.com"}, True),
        ("corp.example", ADA, False),
        ("corp.example", ADA | {"hd": "other.example"}, False),
        ("ada@corp.example", ADA, False),
        ("ada@gmail.com", person("ada", "gmail.com"), True),
        ("gmail.com", person("ada", "gmail.com"), False),
    ],
)
def test_google_vouches_only_for_workspace_and_gmail_accounts(company, allowed, claims, gets_in):
    assert company(GOOGLE, SEARCH_OIDC_ALLOWED=allowed).try_sign_in(claims).status == (303 if gets_in else 403)


@pytest.mark.parametrize(
    "claims", [{"groups": ["x", GROUP_ID]}, {"cognito:groups": ["Search Users"]}, {"roles": "search users"}]
)
def test_a_group_lets_in_someone_whose_unproven_address_is_then_marked(company, claims):
    browser = company(SEARCH_OIDC_ALLOWED=f"{GROUP_ID.upper()}, Search Users")
    browser.sign_in({"sub": "7", "email": "boss@corp.example"} | claims)
    assert names(browser)[0].startswith("boss@corp.example~")
    assert browser.issuer.asked[0]["scope"] == "openid email profile"


def test_someone_in_too_many_groups_for_entra_to_list_is_told_so(company):
    reply = company(SEARCH_OIDC_ALLOWED=GROUP_ID).try_sign_in({"sub": "7", "_claim_names": {"groups": "src1"}})
    assert (reply.status, "too many groups" in reply.text) == (403, True)


def test_okta_is_asked_for_groups_and_gives_them_from_userinfo(company):
    browser = company(SEARCH_OIDC_ALLOWED="Research")
    browser.issuer.discovery["scopes_supported"].append("groups")
    browser.issuer.userinfo = ADA | {"groups": ["Everyone", "Research"]}
    browser.sign_in(ADA | {"email_verified": None})
    assert browser.issuer.asked[0]["scope"] == "openid email profile groups"
    assert names(browser) == ["ada@corp.example"]


def test_userinfo_cannot_vouch_for_another_address_or_describe_another_person(company):
    browser = company()
    browser.issuer.userinfo = {"email": "eve@other.example", "email_verified": True}
    assert browser.try_sign_in(ADA | {"email_verified": None}).status == 403
    browser.issuer.userinfo = ADA
    assert_refused(browser, browser.try_sign_in({"sub": "eve"}), "someone else")


def test_a_userinfo_outage_does_not_stop_someone_whose_token_is_enough(company):
    browser = company(SEARCH_OIDC_ALLOWED="Research")
    browser.app.front.web.on(f"{browser.issuer.place}/userinfo", httpx.Response(503))
    assert browser.try_sign_in({"sub": "7", "groups": ["Research"]}).status == 303
