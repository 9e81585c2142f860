"""Every reported kind of page in `cases/`, through the tools."""

import json
import re
from pathlib import Path

import httpx
import pytest

CASES = Path(__file__).with_name("cases")
BASE = "https://site.example"
MEDIA_TYPES = {".html": "text/html; charset=utf-8", ".pdf": "application/pdf", ".json": "application/json"}


def all_cases():
    for listing in sorted(CASES.glob("*/cases.json")):
        for case in json.loads(listing.read_text("utf-8")):
            yield pytest.param(listing.parent, case, id=case["id"])


def answering(folder, entry):
    def answer(request):
        served = entry
        if entry.get("needs_cookie", "") not in request.headers.get("cookie", ""):
            served = entry["otherwise"]
        headers = dict(served.get("headers", {}))
        body = b""
        if "file" in served:
            file = folder / served["file"]
            body = file.read_bytes().replace(b"{base}", BASE.encode())
            headers.setdefault("content-type", MEDIA_TYPES.get(file.suffix, ""))
        raw_headers = [(name.encode(), value.encode("latin-1")) for name, value in headers.items()]
        return httpx.Response(served.get("status", 200), headers=raw_headers, stream=httpx.ByteStream(body))

    return answer


@pytest.mark.parametrize(("folder", "case"), list(all_cases()))
async def test_a_reported_kind_of_page_is_read_right(start, web, folder, case):
    providers = set()
    for path, entry in case["serve"].items():
        _, first, rest = path.split("/", 2)
        if first == "site":
            web.on(f"site.example{path}", answering(folder, entry))
        else:
            providers.add(first)
            web.on(f"{first}.test/{rest}", answering(folder, entry))
    arguments = json.loads(json.dumps(case["arguments"]).replace("{base}", BASE))

    output = await start(*providers).call(case["tool"], **arguments)

    reply = f"ERROR: {output.text}" if output.is_error else output.text
    assert [pattern for pattern in case["must"] if not re.search(pattern, reply)] == [], reply
    assert [pattern for pattern in case["must_not"] if re.search(pattern, reply)] == [], reply
