"""Company sign-in against a scripted issuer: who gets in, for how long, and as whom."""

import html
import json
import re

import pytest

from searchport.access.keys import TRUST_SECONDS
from searchport.server.oauth.company_sign_in import PENDING_SECONDS
from searchport.server.oauth.grants import ACCESS_SECONDS
from searchport.server.oauth.quota import COMPANY_SIGN_INS
from searchport.store.protocol import digest
from searchport.util.clock import DAY
from tests.support.oidc import ISSUER, SETTINGS, Browser, ScriptedIssuer, person
from tests.support.product import stored_text
from tests.support.sign_in import CALLBACK, ORIGIN, App, answer_in

ADA = person("ada")


@pytest.fixture
def front(deploy):
    return deploy(**SETTINGS)


@pytest.fixture
def app(front):
    return App(front)


@pytest.fixture
def browser(front, app):
    return Browser(app, ScriptedIssuer(front.web))


def names(front):
    return [record.name for record in front.admin(lambda client: client.keys.records())]


def change(front, **variables):
    front.stop()
    front.variables |= variables


def test_a_person_signs_in_and_searches_and_no_secret_is_kept(front, browser, tmp_path):
    tokens = browser.sign_in(ADA)
    assert not front.call(tokens["access_token"], "search", query="tides")["isError"]
    assert names(front) == ["ada@corp.example"]
    asked = browser.issuer.asked[0]
    assert (asked["redirect_uri"], asked["code_challenge_method"]) == (f"{ORIGIN}/oidc/callback", "S256")
    kept = stored_text(tmp_path) + "".join(front.logged)
    for secret in ("canary-", asked["state"], asked["nonce"], browser.cookies[0][-43:], tokens["access_token"][-20:]):
        assert secret not in kept


def test_the_page_asks_for_consent_to_each_app_every_time_and_takes_no_key(front, app, browser):
    browser.sign_in(ADA)
    page = browser.open(f"/authorize?{app.query()}")
    assert (page.status, "Notebook" in page.text, 'name="key"' in page.text) == (200, True, False)
    assert app.submit(front.key()).status == 400
    action, fields = browser.consent_form()
    assert answer_in(browser.open(action, fields | {"decline": "yes"}).headers["location"])["error"] == "access_denied"


def test_the_cookie_is_the_hosts_own_and_hidden_from_scripts(browser):
    browser.consent_form()
    assert re.fullmatch(r"__Host-[\w-]+=[\w-]{43}; HttpOnly; Path=/; SameSite=lax; Secure", browser.set_cookie)


def test_consent_cannot_be_posted_from_elsewhere_or_moved_to_another_app(front, app, browser):
    action, fields = browser.consent_form()
    _, strangers_fields = Browser(app, browser.issuer).consent_form()
    assert browser.open(action, strangers_fields).status == 400
    assert browser.open(action, {"consent": "é"}).status == 400
    assert browser.open(action, fields, {"sec-fetch-site": "same-site"}).status == 400
    assert browser.open(f"/authorize?{App(front).query()}", fields).status == 400
    assert browser.open(action, fields, {"sec-fetch-site": "same-origin"}).status == 303


def test_someone_not_allowed_is_told_why_and_leaves_no_record(front, browser):
    reply = browser.try_sign_in(person("eve", "other.example"))
    assert (reply.status, "eve@other.example is not among those" in reply.text) == (403, True)
    way_back = html.unescape(re.search(r'<a href="(.*?)"', reply.text)[1])
    assert way_back.startswith(CALLBACK)
    assert answer_in(way_back) == {"error": "access_denied", "state": "state-1", "iss": ORIGIN}
    assert names(front) == []


def test_a_replayed_state_is_refused_even_with_a_new_code(browser):
    at_issuer = browser.consent().headers["location"]
    first = browser.issuer.let_in(at_issuer, ADA)
    assert browser.open(first).status == 303
    for url in (first, browser.issuer.let_in(at_issuer, ADA)):
        reply = browser.open(url)
        assert (reply.status, "already used" in reply.text) == (400, True)


def test_a_state_works_only_in_the_browser_that_gave_consent(app, browser):
    url = browser.way_back(ADA)
    other = Browser(app, browser.issuer)
    assert other.open(url).status == 400
    other.consent_form()
    assert other.open(url).status == 400
    assert browser.open(url).status == 303


def test_two_tabs_can_sign_in_at_once(browser):
    urls = [browser.way_back(ADA), browser.way_back(ADA, state="state-2")]
    assert [answer_in(browser.open(url).headers["location"])["state"] for url in urls] == ["state-1", "state-2"]


def test_a_sign_in_left_at_the_issuer_expires(front, browser):
    url = browser.way_back(ADA)
    front.now += PENDING_SECONDS + 1
    assert browser.open(url).status == 400


def test_a_refusal_at_the_issuer_is_shown_without_its_free_text(browser):
    state = answer_in(browser.consent().headers["location"])["state"]
    reply = browser.open(f"/oidc/callback?state={state}&error=access_denied&error_description=Telephone")
    assert (reply.status, "(access_denied)" in reply.text, "Telephone" in reply.text) == (403, True, False)


def test_sign_ins_begun_from_one_address_are_capped(browser):
    action, fields = browser.consent_form()
    statuses = [browser.open(action, fields).status for _ in range(COMPANY_SIGN_INS.per_address + 1)]
    assert statuses == [303] * COMPANY_SIGN_INS.per_address + [429]


def test_a_revoked_person_loses_their_tokens_and_stays_out(front, app, browser):
    tokens, others = browser.sign_in(ADA), browser.sign_in(person("bob"))
    front.revoke("Ada@corp.example")
    front.now += TRUST_SECONDS
    assert front.list_tools(tokens["access_token"]).status == 401
    assert app.refresh(tokens).json["error"] == "invalid_grant"
    for claims in (ADA, ADA | {"email": "lovelace@corp.example"}, ADA | {"sub": "a-new-account"}):
        reply = browser.try_sign_in(claims)
        assert (reply.status, "revoked" in reply.text) == (403, True)
    assert front.list_tools(others["access_token"]).status == 200


def test_a_restored_person_signs_in_again_but_their_old_tokens_stay_void(front, app, browser):
    old = browser.sign_in(ADA)
    front.revoke("ada@corp.example")
    front.now += TRUST_SECONDS
    front.admin(lambda client: client.keys.restore("ada@corp.example"))
    assert front.list_tools(browser.sign_in(ADA)["access_token"]).status == 200
    assert front.list_tools(old["access_token"]).status == 401
    assert app.refresh(old).json["error"] == "invalid_grant"


def test_each_person_has_their_own_cap_which_outlasts_a_new_sign_in_and_address(front, browser):
    browser.sign_in(ADA)
    front.admin(lambda client: client.keys.set_cap("ada@corp.example", 0.001))
    front.now += TRUST_SECONDS
    ada = browser.sign_in(ADA | {"email": "lovelace@corp.example"})["access_token"]
    bob = browser.sign_in(person("bob"))["access_token"]
    calls = [(ada, "one"), (ada, "two"), (bob, "three")]
    assert [front.call(token, "search", query=query)["isError"] for token, query in calls] == [False, True, False]
    assert sorted(names(front)) == ["bob@corp.example", "lovelace@corp.example"]


def test_a_job_belongs_to_its_person_in_every_app(deploy):
    front = deploy(**SETTINGS, AWS_SAM_LOCAL="true")
    issuer = ScriptedIssuer(front.web)
    ada, ada_elsewhere, bob = (
        Browser(App(front), issuer).sign_in(claims)["access_token"] for claims in (ADA, ADA, person("bob"))
    )
    started = front.call(ada, "crawl", url="https://site.example/", wait_seconds=0, output_format="json")
    job_id = json.loads(started["content"][0]["text"])["job_id"]
    assert front.call(bob, "get_job", job_id=job_id, cancel=True)["isError"]
    assert job_id in front.call(ada_elsewhere, "get_job", job_id=job_id, cancel=True)["content"][0]["text"]


@pytest.mark.parametrize(
    "variables",
    [
        {"SEARCH_OIDC_ALLOWED": "bob@corp.example"},
        {"SEARCH_OIDC_ISSUER": "https://login.other.test"},
        {"SEARCH_OIDC_ISSUER": ""},
    ],
)
def test_someone_no_longer_allowed_is_signed_out_at_their_next_refresh(front, app, browser, variables):
    tokens = browser.sign_in(ADA)
    change(front, **variables)
    assert app.refresh(tokens).json["error"] == "invalid_grant"
    assert front.list_tools(tokens["access_token"]).status == 401


def test_a_group_is_checked_again_at_each_refresh(front, app, browser):
    change(front, SEARCH_OIDC_ALLOWED="Research, Sales")
    tokens = app.refresh(browser.sign_in({"sub": "7", "groups": ["Research"]})).json
    change(front, SEARCH_OIDC_ALLOWED="Sales")
    assert app.refresh(tokens).json["error"] == "invalid_grant"


def test_a_sign_in_ends_after_seven_days_however_often_it_is_refreshed(front, app, browser):
    tokens = browser.sign_in(ADA)
    for seconds in [DAY] * 6 + [DAY - 100]:
        assert tokens["expires_in"] == ACCESS_SECONDS
        front.now += seconds
        tokens = app.refresh(tokens).json
    assert tokens["expires_in"] in (99, 100)
    front.now += 101
    assert front.list_tools(tokens["access_token"]).status == 401
    assert app.refresh(tokens).json["error"] == "invalid_grant"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SEARCH_OIDC_ALLOWED", ""),
        ("SEARCH_OIDC_ALLOWED", " , "),
        ("SEARCH_OIDC_ALLOWED", "*"),
        ("SEARCH_OIDC_CLIENT_ID", ""),
        ("SEARCH_OIDC_ISSUER", "http://login.corp.test"),
    ],
)
def test_a_half_made_setup_lets_nobody_sign_in_and_spares_keys(front, app, browser, name, value):
    key, tokens, under_way = front.key(), browser.sign_in(ADA), browser.way_back(ADA)
    change(front, **{name: value})
    for reply in (app.page(), app.submit(key), browser.open(under_way), app.refresh(tokens)):
        assert (reply.status, name in reply.text) == (503, True)
    assert front.list_tools(key).status == 200


def test_with_oauth_off_an_issuer_lets_nobody_in(front, app, browser):
    tokens, under_way = browser.sign_in(ADA), browser.way_back(ADA)
    change(front, SEARCH_OAUTH="false")
    assert (app.page().status, browser.open(under_way).status) == (404, 404)
    assert front.list_tools(tokens["access_token"]).status == 401


def test_a_sign_in_made_with_a_key_outlasts_the_change_to_company_sign_in(deploy):
    front = deploy(SEARCH_OAUTH="true")
    app = App(front)
    tokens = app.sign_in(front.key())
    change(front, **SETTINGS)
    assert front.list_tools(app.refresh(tokens).json["access_token"]).status == 200


def test_nothing_of_a_person_is_where_any_version_looks_for_a_key(front, browser):
    front.list_tools(browser.sign_in(ADA)["access_token"])
    named = f"{ISSUER}\n{ADA['sub']}"
    assert front.admin(lambda client: client.store.get("person", digest(named)))
    assert front.admin(lambda client: client.store.list("key")) == []
    warm = front.warm
    assert warm.loop.run_until_complete(warm.runtime.keys.caller_by_digest(digest(named))) is None
