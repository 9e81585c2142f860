"""What a crawl is asked to do, and the limits on it."""

from dataclasses import dataclass

from searchport.util.clock import MINUTE

KIND = "crawl"
DEFAULT_PAGES = 25
MAX_PAGES = 1_000
MAX_LISTED = 5_000
# Sitemaps and llms.txt files together.
MAX_LISTS = 30
DEFAULT_TOKENS = 2_000
MAX_SECONDS = 30 * MINUTE


@dataclass(frozen=True)
class CrawlPlan:
    """Stored as the job's request. `url` is cleaned, and holds no login."""

    url: str
    max_pages: int = DEFAULT_PAGES
    question: str = ""
    list_only: bool = False
    include_paths: tuple[str, ...] = ()
    exclude_paths: tuple[str, ...] = ()
    max_tokens: int = DEFAULT_TOKENS
