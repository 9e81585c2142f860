import json

import pytest

from searchport.errors import BadInput
from searchport.tools.catalog import menu
from tests.support.web import article

KEYWORDS = {"type", "properties", "required", "items", "enum", "description", "minimum", "maximum"}


def schemas(schema):
    yield schema
    for inner in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        yield from schemas(inner)


@pytest.mark.parametrize("choice", ["", "all", "chatgpt"])
def test_schemas_use_only_what_every_client_accepts(choice):
    for tool in menu(choice).listing:
        for schema in (*schemas(tool["inputSchema"]), *schemas(tool.get("outputSchema", {"type": "object"}))):
            assert schema.keys() <= KEYWORDS and isinstance(schema["type"], str)
            assert all(value in schema["description"] for value in schema.get("enum", ()))


def test_the_menus_list_what_they_promise():
    default = (
        "lookup search search_many refine scrape search_rag_context resolve_links crawl deep_research get_job status"
    )
    assert [tool["name"] for tool in menu("").listing] == default.split()
    assert [tool["name"] for tool in menu("Search, scrape").listing] == ["search", "scrape"]
    everything = {tool["name"]: tool["inputSchema"]["properties"] for tool in menu("all").listing}
    assert len(everything) == 20
    assert "safesearch" in everything["search_news"] and "type" not in everything["search_news"]
    with pytest.raises(BadInput, match="serch"):
        menu("serch")


def test_every_tool_is_read_only_but_the_one_that_can_cancel():
    assert [tool["name"] for tool in menu("all").listing if not tool["annotations"].get("readOnlyHint")] == ["get_job"]


async def test_an_unlisted_tool_stays_callable_and_search_news_defaults_to_a_day(start, web):
    product = start("serper")
    product.tools = "scrape"
    await product.text("search_news", query="x")
    await product.text("search_news", query="x", freshness="pm")
    await product.text("search_news", query="x", freshness="any")
    assert [body.get("tbs") for body in web.bodies("serper.test/news")] == ["qdr:d", "qdr:m", None]


async def test_chatgpt_searches_and_then_fetches_by_id_to_the_end_of_a_long_page(start, web):
    web.on("pages", article("Long", *(f"Paragraph {n} of a long page. " * 20 for n in range(120))))
    product = start("serper")
    product.tools = "chatgpt"
    found = await product.call("search", query="x")
    first = json.loads(found.text)["results"][0]
    assert found.structured and first.keys() == {"id", "title", "url"} and first["id"] == first["url"]
    text, next_id = "", first["id"]
    while next_id:
        page = json.loads(reply := await product.text("fetch", id=next_id))
        assert page.keys() == {"id", "title", "text", "url", "metadata"} and len(reply) < 25_000
        text, next_id = text + page["text"], page["metadata"].get("next_id")
    assert all(text.count(f"Paragraph {n} ") == 20 for n in range(120))
