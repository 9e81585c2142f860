"""Writes the JSON files beside it. It runs on commit 0751c8a only, and is kept as a record of how they were made.

With this folder copied into a checkout of that commit: PYTHONPATH=shared:. python -m tests.store.format_1.generate
"""

import base64
import json
import math
import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from unittest.mock import AsyncMock, patch

import httpx

from searchport.jobs.runners import StepFunctionsRunner
from tests.store.format_1.load import FOLDER
from tests.store.format_1.world import MODEL, SERPER, TAVILY, ask, drive, job_function, script
from tests.support.aws import client, create_table, moto_server
from tests.support.front import running
from tests.support.sign_in import App
from tests.support.web import BASE_URLS, body_of, goto, serper_reply

WRITTEN_AT = 1_800_000_000.0
# A provider's health is stored under its key and address, so a reader needs the same ones.
VARIABLES = dict.fromkeys(BASE_URLS, "http://127.0.0.1:9") | {
    "SERPER_BASE_URL": f"http://{SERPER}",
    "TAVILY_BASE_URL": f"http://{TAVILY}",
    "OPENROUTER_BASE_URL": f"http://{MODEL}",
    "SERPER_API_KEY": "made-up-serper",
    "TAVILY_API_KEY": "made-up-tavily",
    "OPENROUTER_API_KEY": "made-up-openrouter",
    "SEARCH_OAUTH": "true",
}


def half_resolved(request):
    first, *rest = body_of(request)["organic"]
    return {"organic": [*serper_reply("/resolve", {"organic": [first]})["organic"], *rest], "retryAfter": 90}


def fill(front):
    """Uses the product, and gives what a reader of its store needs to know."""
    front.now = WRITTEN_AT
    script(front.web)
    key, revoked = front.key("agent"), front.key("former")
    ask(front, revoked, "search", query="neap tides")
    front.revoke("former")
    front.admin(lambda runtime: runtime.keys.set_cap("agent", 3.5))
    front.stop()
    facts = {"key": key, "revoked_key": revoked, "clients": {}, "jobs": {}}

    for name, method in (("public", "none"), ("with_secret", "client_secret_post")):
        app = App(front, token_endpoint_auth_method=method)
        facts["clients"][name] = {"info": app.info, "tokens": app.sign_in(key)}
    facts["unspent_code"] = {"client": "with_secret", "code": app.code(key), "verifier": app.verifier}

    def begin(tool, step, **arguments):
        return {"job_id": ask(front, key, tool, wait_seconds=0, **arguments)["job_id"], "step": step, "wait": 0}

    facts["search_id"] = ask(front, key, "search", query="tides")["search_id"]
    drive(front, begin("resolve_links", "resolve", links=[goto("tides1")]))
    facts["refined"] = ask(front, key, "refine", search_id=facts["search_id"])["results"]
    facts["page"] = ask(front, key, "scrape", url="https://almanac.example/tides")

    for name, sea, until in (("finished", "north", ""), ("read", "south", "write"), ("planned", "east", "search")):
        state = begin("deep_research", "plan", query=f"What causes tides in the {sea}?", depth="basic")
        facts["jobs"][name] = drive(front, state, until)
    facts["finished_result"] = ask(front, key, "get_job", job_id=facts["jobs"]["finished"]["job_id"])["result"]

    front.web.on(f"{SERPER}/resolve", half_resolved)
    state = begin("resolve_links", "resolve", links=[goto("early"), goto("late")])
    with job_function(front) as invoke:
        facts["jobs"]["resolving"] = invoke(state)

    front.web.on(TAVILY, httpx.Response(401))
    front.call(key, "search", query="slack water", provider="tavily")
    facts["spend"] = ask(front, key, "status")["spend"]
    assert front.now == WRITTEN_AT
    return facts


def text_of(data):
    return base64.b64encode(data).decode()


def save(name, value):
    (FOLDER / f"{name}.json").write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8")


def write_sqlite():
    with tempfile.TemporaryDirectory() as folder:
        with running(VARIABLES | {"SEARCH_DATA_DIR": folder}) as front:
            facts = fill(front)
        (path,) = Path(folder).glob("*.sqlite3")
        with closing(sqlite3.connect(path)) as db:
            db.row_factory = sqlite3.Row
            schema = [row["sql"] for row in db.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")]
            mode = db.execute("PRAGMA journal_mode").fetchone()[0]
            rows = [dict(row) for row in db.execute("SELECT * FROM items ORDER BY grp, name")]
    for row in rows:
        row |= {"data": text_of(row["data"]), "expires": None if math.isinf(row["expires"]) else row["expires"]}
    save("sqlite", {"file": path.name, "journal_mode": mode, "schema": schema, "rows": rows})
    return facts


def write_dynamodb(url):
    table = create_table(url)
    with running(VARIABLES | {"SEARCH_TABLE": table}) as front:
        facts = fill(front)
    with client(url, "dynamodb") as dynamodb:
        described = dynamodb.describe_table(TableName=table)["Table"]
        items = [item for page in dynamodb.get_paginator("scan").paginate(TableName=table) for item in page["Items"]]
    items = [{name: {"B": text_of(v["B"])} if "B" in v else v for name, v in item.items()} for item in items]
    items.sort(key=lambda item: (item["pk"]["S"], item["sk"]["S"]))
    save(
        "dynamodb", {"table": {name: described[name] for name in ("AttributeDefinitions", "KeySchema")}, "items": items}
    )
    return facts


def main():
    os.environ.pop("AWS_PROFILE", None)
    os.environ.update(
        AWS_EC2_METADATA_DISABLED="true",
        AWS_ACCESS_KEY_ID="test",
        AWS_SECRET_ACCESS_KEY="test",
        AWS_DEFAULT_REGION="us-east-1",
    )
    # No execution is started: `drive` plays the state machines, so that a job can be left between two steps.
    with moto_server() as url, patch.object(StepFunctionsRunner, "start", AsyncMock()):
        os.environ["AWS_ENDPOINT_URL"] = url
        stores = {"sqlite": write_sqlite(), "dynamodb": write_dynamodb(url)}
    save("manifest", {"commit": "0751c8a", "written_at": WRITTEN_AT, "variables": VARIABLES, **stores})


if __name__ == "__main__":
    main()
