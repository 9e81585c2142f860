"""The pair of tools, with fixed names and fields, that ChatGPT's connectors and deep research require."""

from typing import Any

from searchport.api.audience import Audience
from searchport.api.requests.chatgpt import FetchRequest, PlainSearchRequest
from searchport.api.results.base import UNTRUSTED
from searchport.api.results.pages import PageResult
from searchport.api.results.search import SearchPage
from searchport.api.shortening import shortened, whole_count
from searchport.tools.render.common import dumps
from searchport.tools.tool import Tool
from searchport.util import urls


def _render_search(page: SearchPage, request: PlainSearchRequest, audience: Audience) -> str:
    def with_results(count: int) -> str:
        shown = shortened(page, count, audience)
        results = [{"id": each.url, "title": each.title, "url": each.url} for each in shown.results if each.url]
        reply: dict[str, Any] = {"results": results}
        if shown.notes:
            reply["notes"] = shown.notes
        return dumps(reply)

    return audience.limit.fit(with_results, whole_count(page))


def _render_page(page: PageResult, request: FetchRequest, audience: Audience) -> str:
    metadata = {"fetched_at": page.fetched_at, "via": page.via, "trust": UNTRUSTED, **page.metadata.model_dump()}
    if page.next_offset is not None:
        metadata["next_id"] = request.id_at(page.next_offset)
    if page.notes:
        metadata["notes"] = "; ".join(page.notes)
    title = page.title or urls.host(page.url)
    return dumps({"id": request.id, "title": title, "text": page.content, "url": page.url, "metadata": metadata})


def _object(*texts: str, **more: Any) -> dict[str, Any]:
    properties = {name: {"type": "string"} for name in texts} | more
    return {"type": "object", "properties": properties, "required": list(properties)}


SEARCH = Tool(
    "search",
    "Search the web. Pass a result's id to fetch to read it.",
    PlainSearchRequest,
    _render_search,
    listed=("query",),
    output_schema=_object(results={"type": "array", "items": _object("id", "title", "url")}),
)
FETCH = Tool(
    "fetch",
    "Read a page or PDF by its id or URL. If it is long, fetch metadata.next_id for the next part.",
    FetchRequest,
    _render_page,
    listed=("id",),
    output_schema=_object("id", "title", "text", "url", metadata={"type": "object"}),
)
