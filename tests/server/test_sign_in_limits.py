"""Each limit that docs/sign-in.md states: at it, just past it and far past it. The figures are the page's own."""

import json

import httpx
import pytest

from searchport.access.keys_backup import export_records, read_export
from searchport.access.people.allowed import AllowList
from searchport.errors import BadInput
from searchport.server.oauth import quota
from searchport.store.sqlite import SqliteStore
from searchport.util.clock import DAY, HOUR, MINUTE
from tests.support.oidc import SETTINGS, Browser, ScriptedIssuer, person
from tests.support.sign_in import CALLBACK, App
from tests.support.virtual_time import clock

IN_TIME_OR_LATE = pytest.mark.parametrize(("late", "works"), [(-1, True), (1, False)])


@pytest.fixture
def front(deploy):
    return deploy(SEARCH_OAUTH="true")


def padded(document, size):
    return json.dumps(document).ljust(size).encode()


@pytest.mark.parametrize(("size", "status"), [(8000, 201), (8001, 413), (80_000, 413)])
def test_a_registration_may_have_8000_bytes(front, size, status):
    assert front.send(padded({"redirect_uris": [CALLBACK]}, size), path="/register").status == status


@pytest.mark.parametrize(("size", "status"), [(8000, 303), (8001, 400), (80_000, 400)])
def test_a_request_to_sign_in_may_have_8000_bytes(front, size, status):
    app = App(front)
    state = "s" * (size - len(app.query(state="")))
    assert app.submit(front.key(), state=state).status == status


@pytest.mark.parametrize(("size", "works"), [(10_000, True), (10_001, False), (100_000, False)])
def test_a_metadata_document_may_have_10000_bytes(front, size, works):
    app = App(front)
    app.info = {"client_id": "https://notes.example/client.json", "redirect_uris": [CALLBACK]}
    front.web.on("notes.example", httpx.Response(200, content=padded(app.info, size)), delay=0)
    page = app.page()
    assert (page.status == 200, "longer than 10,000 bytes" in page.text) == (works, not works)


@IN_TIME_OR_LATE
def test_an_unused_registration_lasts_an_hour(front, late, works):
    app = App(front)
    front.now += HOUR + late
    assert (app.page().status == 200) is works


@IN_TIME_OR_LATE
def test_a_registration_lasts_a_year_from_its_last_refresh(front, late, works):
    app = App(front)
    tokens = app.sign_in(front.key())
    front.now += 20 * DAY
    app.refresh(tokens)
    front.now += 365 * DAY + late
    assert (app.page().status == 200) is works


@IN_TIME_OR_LATE
def test_a_code_lasts_five_minutes(front, late, works):
    app = App(front)
    code = app.code(front.key())
    front.now += 5 * MINUTE + late
    assert (app.exchange(code).status == 200) is works


@IN_TIME_OR_LATE
def test_an_access_token_lasts_an_hour(front, late, works):
    tokens = App(front).sign_in(front.key())
    front.now += HOUR + late
    assert (front.list_tools(tokens["access_token"]).status == 200) is works


@IN_TIME_OR_LATE
def test_a_repeated_refresh_is_forgiven_for_a_minute(front, late, works):
    app = App(front)
    first = app.sign_in(front.key())
    second = app.refresh(first).json
    front.now += MINUTE + late
    assert app.refresh(first).status == 400
    assert (app.refresh(second).status == 200) is works


@pytest.mark.parametrize(("refreshes", "is_ended"), [(8, True), (9, False)])
def test_the_last_eight_refresh_tokens_are_known_when_they_come_again(front, refreshes, is_ended):
    app = App(front)
    first = tokens = app.sign_in(front.key())
    for _ in range(refreshes):
        tokens = app.refresh(tokens).json
    assert app.refresh(first).status == 400
    assert (app.refresh(tokens).status == 400) is is_ended


@IN_TIME_OR_LATE
def test_a_person_has_fifteen_minutes_at_the_issuer(deploy, late, works):
    front = deploy(**SETTINGS)
    browser = Browser(App(front), ScriptedIssuer(front.web))
    way_back = browser.way_back(person("ada"))
    front.now += 15 * MINUTE + late
    assert (browser.open(way_back).status == 303) is works


@pytest.mark.parametrize(
    ("limit", "in_all", "from_one"),
    [(quota.REGISTRATIONS, 200, 20), (quota.DOCUMENT_FETCHES, 200, 20), (quota.COMPANY_SIGN_INS, 2000, 200)],
)
async def test_a_quota_is_used_to_the_last_by_one_address_and_by_all(tmp_path, limit, in_all, from_one):
    store = SqliteStore(tmp_path, clock)
    for address in range(in_all // from_one):
        for _ in range(from_one):
            await limit.take(store, clock, f"198.51.100.{address}")
        with pytest.raises(quota.QuotaExceeded):
            await limit.take(store, clock, f"198.51.100.{address}")
    with pytest.raises(quota.QuotaExceeded, match="in 600 s"):
        await limit.take(store, clock, "203.0.113.1")
    await limit.take(store, lambda: clock() + 10 * MINUTE, "203.0.113.1")
    store.close()


def test_an_import_may_have_ten_megabytes(front):
    front.key()
    exported = front.admin(lambda client: export_records(client.store))
    assert len(read_export(exported.ljust(10_000_000).encode())) == 1
    with pytest.raises(BadInput, match="longer than 10 MB"):
        read_export(exported.ljust(10_000_001).encode())


def test_the_allowed_list_may_have_100000_characters():
    text = ",".join(f"p{number:04}@corp.example" for number in range(5000)).ljust(100_000)
    assert len(AllowList.parse(text).addresses) == 5000
    with pytest.raises(BadInput, match="100,000 characters"):
        AllowList.parse(text + " ")


def test_the_longest_allowed_list_may_be_an_unfinished_recipient():
    assert not AllowList.parse("a" * 99_999 + "<").addresses
    with pytest.raises(BadInput, match="not an e-mail address"):
        AllowList.parse("<" + "a@" * 49_999)
