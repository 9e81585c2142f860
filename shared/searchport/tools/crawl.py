"""The `crawl` tool, and `crawl_pages`, through which a program saves what a crawl read."""

from searchport.api.requests.crawl import CrawlPagesRequest, CrawlRequest
from searchport.tools.render.crawl import render_texts
from searchport.tools.render.job import render_job
from searchport.tools.tool import Tool

CRAWL = Tool(
    "crawl",
    "Read a site's pages under url, free; scrape of them is then instant. With question, returns the passages that "
    "answer. May return a job_id for get_job.",
    CrawlRequest,
    render_job,
    listed=("url", "max_pages", "question", "list_only"),
    starts_job=True,
)

CRAWL_PAGES = Tool(
    "crawl_pages",
    "The text of the pages that a crawl has read, as JSON, a batch at a time. It never fetches or pays.",
    CrawlPagesRequest,
    render_texts,
    listed=("job_id", "cursor"),
    fixed={"output_format": "json"},
)
