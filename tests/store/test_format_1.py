"""A store that commit 0751c8a wrote goes on working. These tests stay outside the code, so that they outlive it."""

import json
import uuid
import zlib

import pytest

from tests.store.format_1 import load
from tests.store.format_1.world import FACT, MODEL, REPORT, SERPER, TAVILY, ask, drive, script
from tests.support.aws import client, moto_server
from tests.support.front import running
from tests.support.sign_in import App
from tests.support.web import goto

MANIFEST = load.read("manifest")


class RegisteredApp(App):
    def __init__(self, front, info, verifier=""):
        self.front, self.info, self.verifier = front, info, verifier


@pytest.fixture(scope="module")
def moto():
    with moto_server() as url:
        yield url


@pytest.fixture(params=["sqlite", "dynamodb"])
def kind(request):
    return request.param


@pytest.fixture
def written(kind):
    return MANIFEST[kind]


@pytest.fixture
def front(kind, request, tmp_path, monkeypatch):
    if kind == "sqlite":
        load.into_sqlite(tmp_path)
        store = {"SEARCH_DATA_DIR": str(tmp_path)}
    else:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url := request.getfixturevalue("moto"))
        store = {"SEARCH_TABLE": f"table-{uuid.uuid4().hex}"}
        with client(url, "dynamodb") as dynamodb:
            load.into_dynamodb(dynamodb, store["SEARCH_TABLE"])
    with running(MANIFEST["variables"] | store) as front:
        front.now = MANIFEST["written_at"] + 1
        script(front.web)
        yield front


def stored_values(kind):
    """Each item's value by group and name, decoded without the product."""

    def decoded(data):
        return json.loads(zlib.decompress(data[1:]))

    if kind == "sqlite":
        return {(group, name): decoded(data) for group, name, _, _, data in load.sqlite_rows()}
    return {
        (item["pk"]["S"], item["sk"]["S"]): decoded(item["body"]["B"])
        if "body" in item
        else {name[1:]: int(value["N"]) for name, value in item.items() if name.startswith("+")}
        for item in load.dynamodb_items()
    }


def job(front, written, name):
    return ask(front, written["key"], "get_job", job_id=written["jobs"][name]["job_id"], wait_seconds=0)


def finish(front, written, name):
    assert job(front, written, name)["status"] == "working"
    drive(front, written["jobs"][name])
    return job(front, written, name)


def test_every_item_opens_whole(front, kind):
    expected = stored_values(kind)

    async def opened(runtime):
        return {place: (await runtime.store.get(*place)).value for place in expected}

    assert expected and front.admin(opened) == expected


def test_the_working_key_works_and_the_revoked_key_is_refused(front, written):
    assert front.list_tools(written["key"]).status == 200
    assert front.list_tools(written["revoked_key"]).status == 401


def test_the_cap_and_the_usage_are_as_written_and_new_spend_adds_to_them(front, written):
    spend = ask(front, written["key"], "status")["spend"]
    assert spend == written["spend"] and spend["cap_usd"] == 3.5 and spend["today_usd"] > 0
    ask(front, written["key"], "search", query="something new")
    assert ask(front, written["key"], "status")["spend"]["today_usd"] == pytest.approx(spend["today_usd"] + 0.001)


@pytest.mark.parametrize("name", ["public", "with_secret"])
def test_the_access_token_works_and_the_refresh_token_refreshes(front, written, name):
    info, tokens = written["clients"][name]["info"], written["clients"][name]["tokens"]
    assert ask(front, tokens["access_token"], "status")["spend"]["key"] == "agent"
    reply = RegisteredApp(front, info).refresh(tokens)
    assert reply.status == 200 and front.list_tools(reply.json["access_token"]).status == 200


def test_a_code_is_exchanged_only_with_its_clients_secret(front, written):
    unspent = written["unspent_code"]
    app = RegisteredApp(front, written["clients"][unspent["client"]]["info"], unspent["verifier"])
    assert app.exchange(unspent["code"], client_secret="wrong").status == 401
    assert front.list_tools(app.exchange(unspent["code"]).json["access_token"]).status == 200


def test_the_search_id_refines_with_its_resolved_and_unresolved_links(front, written):
    results = ask(front, written["key"], "refine", search_id=written["search_id"])["results"]
    assert results == written["refined"] and not front.web.requests
    assert {"https://tides1.example/page", goto("tides3")} <= {result["url"] for result in results}


def test_the_search_and_the_page_come_from_the_cache(front, written):
    assert ask(front, written["key"], "search", query="tides")["search_id"] == written["search_id"]
    assert ask(front, written["key"], "scrape", url=written["page"]["url"])["content"] == written["page"]["content"]
    assert FACT in written["page"]["content"] and not front.web.requests


def test_a_resting_provider_is_remembered(front, written):
    health = {each["name"]: each["health"] for each in ask(front, written["key"], "status")["providers"]}
    assert "resting" in health["tavily"] and health["serper"] == "ok"
    ask(front, written["key"], "search", query="something new", provider="all")
    assert not front.web.sent(f"{TAVILY}/search")


def test_the_finished_job_is_readable(front, written):
    finished = job(front, written, "finished")
    assert (finished["status"], finished["result"]) == ("completed", written["finished_result"])
    assert finished["result"]["report"].startswith(REPORT)


def test_research_that_had_read_its_pages_only_writes(front, written):
    finished = finish(front, written, "read")
    assert (finished["status"], finished["result"]["flagged"]) == ("completed", [])
    assert finished["result"]["report"].startswith(REPORT) and "south-tides" in finished["result"]["report"]
    assert front.web.requests == front.web.sent(MODEL) and len(front.web.requests) == 1


def test_research_that_had_only_planned_follows_its_plan(front, written):
    finished = finish(front, written, "planned")
    assert finished["status"] == "completed" and finished["result"]["report"].startswith(REPORT)
    assert sorted(body["q"] for body in front.web.bodies(f"{SERPER}/search")) == [f"east tides {n}" for n in "abc"]
    assert len(front.web.sent(MODEL)) == 1


def test_a_waiting_resolve_job_asks_only_for_what_was_left(front, written):
    finished = finish(front, written, "resolving")
    assert finished["status"] == "completed"
    assert [each["url"] for each in finished["result"]["links"]] == [
        "https://early.example/page",
        "https://late.example/page",
    ]
    assert [[row["link"] for row in body["organic"]] for body in front.web.bodies(SERPER)] == [[goto("late")]]
