"""`POST /v1/TOOL` and its OpenAPI document, through the Lambda handler."""

import json

import httpx
import jsonschema
import pytest

from searchport.tools.catalog import DEFAULT
from tests.support.events import rpc
from tests.support.front import bearer
from tests.support.web import article, html


@pytest.fixture
def front(deploy):
    front = deploy()
    front.web.on("pages", article("Tides", "The moon causes tides."))
    return front


@pytest.fixture
def post(front):
    key = front.key()

    def post(tool, headers=None, **arguments):
        return front.send(arguments, path=f"/v1/{tool}", headers=bearer(key) | (headers or {}))

    return post


def failure(reply):
    return reply.status, reply.json["error"]["code"]


def test_a_tool_answers_in_json_unless_text_is_asked_for(post):
    assert post("search", query="tides", limit="3").json["results"][2]["title"] == "Result 2 on tides"
    text = post("search", query="tides", outputFormat="text")
    assert text.headers["content-type"].startswith("text/plain") and text.text.startswith("1. Result 0")


def test_each_kind_of_failure_has_its_status_and_code(front, post):
    assert failure(post("search")) == (400, "bad_input")
    assert failure(post("serch", query="x")) == (404, "not_found")
    assert failure(post("get_job", job_id="j1")) == failure(post("refine", search_id="s1")) == (404, "not_found")
    assert failure(front.send({"query": "x"}, path="/v1/search")) == (401, "unauthorized")
    assert failure(post("search", {"origin": "https://other.example"}, query="x")) == (403, "forbidden")
    capped = front.send({"query": "x"}, path="/v1/search", headers=bearer(front.key("poor", 0)))
    assert failure(capped) == (429, "cap_reached")
    front.web.on("gone.example", html("", 404))
    assert failure(post("scrape", url="https://gone.example/")) == (502, "page_failed")
    front.web.on("serper.test", html("", 401))
    assert failure(post("search", query="y")) == (502, "providers_failed")
    with front.store_down("add"):
        assert failure(post("search", query="z")) == (502, "store_failed")


@pytest.mark.parametrize(
    "body", [b"query=x", b"[1]", b"\xff\xfe\xfd", b"[" * 100_000, b'{"query": "' + b"x" * 10**6 + b'"}']
)
def test_a_body_that_is_no_object_of_arguments_is_refused(front, body):
    assert failure(front.send(body, path="/v1/search", headers=bearer(front.key()))) == (400, "bad_input")


def test_a_body_saved_with_a_byte_order_mark_or_sent_as_a_form_is_read(front):
    headers = bearer(front.key()) | {"content-type": "application/x-www-form-urlencoded"}
    assert front.send(b'\xef\xbb\xbf{"query": "x"}', path="/v1/search/", headers=headers).status == 200


def test_a_page_is_not_cut_to_a_models_limit(front, post):
    front.web.on("pages", article("Long", *(f"Paragraph {n} of a long page. " * 20 for n in range(900))))
    page = post("scrape", url="https://a.example/").json
    assert len(page["content"]) == page["total_chars"] > 500_000 and page["next_offset"] is None
    assert post("scrape", url="https://a.example/", max_chars=1000).json["next_offset"] <= 1000


def test_a_page_past_4_mb_comes_in_parts_that_lambda_can_carry(front, post):
    text = "".join(f'Line {n} says "潮" and \\ too.\n' for n in range(140_000)).strip()
    front.web.on("pages", httpx.Response(200, text=text))
    first = post("scrape", url="https://a.example/")
    assert 3_900_000 < len(json.dumps(first.text, ensure_ascii=False).encode()) < 4_100_000
    second = post("scrape", url="https://a.example/", offset=first.json["next_offset"]).json
    assert first.json["content"] + second["content"] == text and second["next_offset"] is None


def test_the_openapi_document_needs_no_key_and_describes_every_reply(front, post):
    document = front.get("/openapi.json").json
    assert {f"/v1/{tool.name}" for tool in DEFAULT} <= document["paths"].keys()
    search_id = post("search", query="tides").json["search_id"]
    calls = [
        ("search", {"query": "tides", "read": 1, "type": "news"}),
        ("search_many", {"queries": ["a", "b"]}),
        ("refine", {"search_id": search_id}),
        ("scrape", {"url": "https://a.example/"}),
        (
            "scrape",
            {"urls": ["https://a.example/", "ftp://x"], "questions": ["tides"], "find": ["moon"], "outline": True},
        ),
        ("search_rag_context", {"query": "tides", "read": 1}),
        ("status", {}),
        ("search", {}),
    ]
    for tool, arguments in calls:
        operation = document["paths"][f"/v1/{tool}"]["post"]
        jsonschema.validate(arguments, operation["requestBody"]["content"]["application/json"]["schema"])
        reply = post(tool, **arguments)
        schema = operation["responses"][str(reply.status)]["content"]["application/json"]["schema"]
        jsonschema.validate(reply.json, schema | {"components": document["components"]})


def test_a_refusal_of_mcp_has_no_id_since_the_protocol_has_no_null_one(front):
    assert front.send(rpc("tools/list")).json.keys() == {"jsonrpc", "error"}
