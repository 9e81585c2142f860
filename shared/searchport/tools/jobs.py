"""The tools that resolve links and follow jobs."""

from searchport.api.requests.jobs import JobRequest, ResolveRequest
from searchport.tools.render.job import render_job
from searchport.tools.tool import Tool

RESOLVE_LINKS = Tool(
    "resolve_links",
    "Turn google.com/goto links into real URLs, free. Give search_id or links.",
    ResolveRequest,
    render_job,
    listed=("search_id", "links"),
    starts_job=True,
)
GET_JOB = Tool(
    "get_job",
    "Wait for a job's result, or cancel it. Repeat while it is working.",
    JobRequest,
    render_job,
    listed=("job_id", "offset", "cancel"),
    # It can cancel, which ends work and destroys nothing.
    annotations={"destructiveHint": False},
)
