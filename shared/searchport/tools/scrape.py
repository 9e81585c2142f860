"""The `scrape` tool."""

from searchport.api.requests.scrape import ScrapeRequest
from searchport.tools.render.page import render_scraped
from searchport.tools.tool import Tool

SCRAPE = Tool(
    "scrape",
    "Read a known page, PDF or office file as Markdown. For fewer tokens give questions, section, find or outline.",
    ScrapeRequest,
    render_scraped,
    listed=(
        "url",
        "urls",
        "questions",
        "section",
        "find",
        "outline",
        "max_chars",
        "offset",
        "pdf_pages",
        "force_refresh",
    ),
    model_defaults={"max_chars": 20_000},
)
