"""The pair of tools, with fixed names and fields, that ChatGPT's connectors and deep research require."""

import re
from dataclasses import MISSING, dataclass
from typing import Any

from searchport.errors import BadInput
from searchport.tools.fields import text
from searchport.tools.finding import find
from searchport.tools.replies import MAX_CHARS, MAX_TOKENS, UNTRUSTED, dumps, fitted, part_end, tidy_notes
from searchport.tools.scrape import open_page
from searchport.tools.search_arguments import Filters, query_text, result_count
from searchport.tools.tool import Arguments, Output, Tool, ToolContext
from searchport.util import urls
from searchport.util.clock import timestamp

# Each reply is sent twice, as `structuredContent` and as text.
_HALF = {"max_chars": MAX_CHARS // 2, "max_tokens": MAX_TOKENS // 2}
_OFFSET = re.compile(r"#offset=(\d{1,8})$")


def _id(given: str) -> str:
    if len(_OFFSET.sub("", given)) > urls.MAX_URL_CHARS:
        raise ValueError(f"longer than {urls.MAX_URL_CHARS:,} characters")
    return given


@dataclass(frozen=True, kw_only=True)
class SearchArguments(Filters):
    query: str = query_text("What to search for")
    num_results: int = result_count(10, "How many results")


@dataclass(frozen=True, kw_only=True)
class FetchArguments(Arguments):
    id: str = text("The id of a search result, or any URL", default=MISSING, parse=_id, limit=1_000_000)


async def search(use: ToolContext, args: SearchArguments) -> Output:
    listing = await find(use, args, args.query, args.num_results, "standard")
    listing.window(listing.offset, args.num_results)

    def render(count: int) -> str:
        data = listing.data(count, use.listed)
        results = [
            {"id": each["url"], "title": each["title"], "url": each["url"]} for each in data["results"] if each["url"]
        ]
        notes = tidy_notes(use.notes + data["notes"])
        return dumps({"results": results} | ({"notes": notes} if notes else {}))

    return Output(fitted(render, listing.whole, **_HALF), structured=True)


async def fetch(use: ToolContext, args: FetchArguments) -> Output:
    url, later = _OFFSET.sub("", args.id), _OFFSET.search(args.id)
    page, _ = await open_page(use, url)
    content, start = page.document.markdown, int(later[1]) if later else 0
    if start > len(content):
        raise BadInput(f"id: the page has only {len(content):,} characters")

    def render(size: int) -> str:
        end = part_end(content, start, size)
        metadata = {"fetched_at": timestamp(page.fetched_at), "via": page.via, "trust": UNTRUSTED}
        metadata |= {"next_id": f"{url}#offset={end}"} if end < len(content) else {}
        metadata |= {"notes": "; ".join(page.document.notes)} if page.document.notes else {}
        title = page.document.title or urls.host(page.url)
        return dumps({"id": args.id, "title": title, "text": content[start:end], "url": page.url, "metadata": metadata})

    return Output(fitted(render, MAX_CHARS // 2, least=1, **_HALF), structured=True)


def _object(*texts: str, **more: Any) -> dict[str, Any]:
    properties = {name: {"type": "string"} for name in texts} | more
    return {"type": "object", "properties": properties, "required": list(properties)}


SEARCH = Tool(
    "search",
    "Search the web. Pass a result's id to fetch to read it.",
    SearchArguments,
    search,
    "query",
    output_schema=_object(results={"type": "array", "items": _object("id", "title", "url")}),
)
FETCH = Tool(
    "fetch",
    "Read a page or PDF by its id or URL. If it is long, fetch metadata.next_id for the next part.",
    FetchArguments,
    fetch,
    "id",
    output_schema=_object("id", "title", "text", "url", metadata={"type": "object"}),
)
