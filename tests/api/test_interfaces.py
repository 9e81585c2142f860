"""MCP, REST, Python and the CLI give the same results, on real providers' recorded replies."""

import asyncio
import json
import re

import httpx
import pytest
from mcp import Client

import searchport as package
from tests.support.reference import reference
from tests.support.serving import serving
from tests.support.web import article, chat

pytestmark = pytest.mark.real_time
# These differ from one call to the next, whatever the interface.
VOLATILE = re.compile(r"\b[sj]\d{15,}|\d{4}-\d\d-\d\dT[\d:]+Z")


async def over_mcp(searchport, tool, command, main, arguments):
    with serving() as url:
        async with Client(url) as client:
            reply = await client.call_tool(tool, main | arguments | {"output_format": "json"})
    return json.loads(reply.content[0].text)


async def over_rest(searchport, tool, command, main, arguments):
    with serving() as url:
        async with httpx.AsyncClient(timeout=30) as http:
            return (await http.post(url.replace("/mcp", f"/v1/{tool}"), json=main | arguments)).json()


async def in_python(searchport, tool, command, main, arguments):
    async with package.Searchport() as client:
        return (await getattr(client, tool)(*main.values(), **arguments)).model_dump(mode="json")


async def by_cli(searchport, tool, command, main, arguments):
    options = [part for name, value in arguments.items() for part in (f"--{name.replace('_', '-')}", value)]
    done = await asyncio.to_thread(searchport, command, *main.values(), *options, "--format", "json")
    return json.loads(done.stdout)


@pytest.fixture
def recorded(providers, monkeypatch):
    """Serper's real reply, with its links turned to pages on loopback."""
    reply = json.loads(reference("recorded/serper/search-1.json").read_bytes())
    for number, row in enumerate(reply["organic"]):
        row["link"] = f"{providers.url}/pages/{number}"
    rows = reply["organic"]
    providers.answers["serper"] = lambda request: reply
    providers.answers["pages"] = lambda request: article(
        *(rows[int(request.path[1:])][n] for n in ("title", "snippet"))
    )
    providers.answers["openrouter"] = lambda request: chat(
        '["apple"]' if "search queries" in json.dumps(request.body) else "Apple is a company [1]."
    )
    monkeypatch.setenv("OPENROUTER_API_KEY", "k")
    return rows


@pytest.mark.parametrize(
    ("tool", "command", "main", "arguments"),
    [
        ("search", "search", "query", {"read": 2, "country": "us"}),
        ("lookup", "lookup", "question", {"max_tokens": 2000}),
        ("scrape", "scrape", "url", {}),
        ("deep_research", "research", "query", {"depth": "basic"}),
    ],
)
async def test_every_interface_gives_the_same_result(
    searchport, recorded, monkeypatch, tmp_path, tool, command, main, arguments
):
    subject = {main: recorded[0]["link" if main == "url" else "title"]}
    results = []
    for interface in (over_mcp, over_rest, in_python, by_cli):
        # A store of its own, so that none is answered from another's cache.
        monkeypatch.setenv("SEARCH_DATA_DIR", str(tmp_path / interface.__name__))
        result = await interface(searchport, tool, command, subject, arguments)
        results.append(json.loads(VOLATILE.sub("", json.dumps(result))))
    assert recorded[0]["link"] in json.dumps(results[0])
    assert results[1:] == [results[0]] * 3
