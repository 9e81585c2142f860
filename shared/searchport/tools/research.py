"""The `deep_research` tool."""

from searchport.api.requests.research import ResearchRequest
from searchport.tools.render.job import render_job
from searchport.tools.tool import Tool

DEEP_RESEARCH = Tool(
    "deep_research",
    "Research a broad question into a report with checked citations. Slower and dearer than lookup.",
    ResearchRequest,
    render_job,
    listed=("query", "depth", "queries", "urls", "follow_up"),
    starts_job=True,
)
