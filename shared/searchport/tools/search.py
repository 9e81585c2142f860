"""The searching tools, and those that are `search` with its type fixed."""

from dataclasses import replace

from searchport.api.requests.search import RagRequest, RefineRequest, SearchManyRequest, SearchRequest
from searchport.tools.render.rag import render_rag
from searchport.tools.render.search import render_search, render_searches
from searchport.tools.tool import Tool
from searchport.util.dates import Freshness

SEARCH = Tool(
    "search",
    "List links: web results, or news, images, places, papers and more by type. Give query, except for reviews and "
    "lens.",
    SearchRequest,
    render_search,
    listed=(
        "query",
        "type",
        "num_results",
        "page",
        "country",
        "search_lang",
        "location",
        "freshness",
        "include_domains",
        "exclude_domains",
        "provider",
        "verbosity",
        "force_refresh",
        "place_id",
        "image_url",
    ),
)
SEARCH_MANY = Tool(
    "search_many",
    "Run up to 10 searches at once, with no URL repeated.",
    SearchManyRequest,
    render_searches,
    listed=("queries", "num_results"),
)
REFINE = Tool(
    "refine",
    "Filter or page the stored results of an earlier search, free.",
    RefineRequest,
    render_search,
    listed=("search_id", "keyword", "domain", "offset", "limit"),
    annotations={"readOnlyHint": True, "openWorldHint": False},
)
RAG = Tool(
    "search_rag_context",
    "Search and return JSON chunks to embed in a vector store.",
    RagRequest,
    render_rag,
    listed=("query", "num_results", "read", "max_chunk_words"),
)


def _of_type(name: str, search_type: str, description: str, **defaults: object) -> Tool:
    return replace(SEARCH, name=name, description=description, fixed={"type": search_type}, defaults=defaults)


TYPED = (
    _of_type("search_web", "web", "Search the web."),
    _of_type("search_images", "images", "Search for images."),
    _of_type("search_videos", "videos", "Search for videos."),
    _of_type("search_news", "news", "Search the news, by default of the past day.", freshness=Freshness("day")),
    _of_type("search_shopping", "shopping", "Search for products and prices."),
    _of_type("search_places", "places", "Search for local businesses and places."),
    _of_type("search_scholar", "scholar", "Search for academic papers."),
    _of_type("search_patents", "patents", "Search for patents."),
    _of_type("autocomplete", "autocomplete", "Complete a partial search query."),
)
