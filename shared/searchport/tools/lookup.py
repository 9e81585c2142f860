"""The `lookup` tool."""

from searchport.api.requests.lookup import LookupRequest
from searchport.tools.render.lookup import render_lookup
from searchport.tools.tool import Tool

LOOKUP = Tool(
    "lookup",
    "Answer a question from the web: searches, reads the top pages and returns only the passages that answer, with "
    "their sources. Use this first for facts.",
    LookupRequest,
    render_lookup,
    listed=("question", "queries", "urls", "max_tokens", "freshness", "include_domains"),
)
