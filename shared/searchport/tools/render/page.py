"""The reply of `scrape`. The core has already chosen the part of each page that fits."""

from searchport.api.audience import Audience
from searchport.api.layout.page import scraped_text
from searchport.api.requests.scrape import ScrapeRequest
from searchport.api.results.pages import PageResult, PageResults, PendingPage


def render_scraped(result: PageResult | PageResults | PendingPage, request: ScrapeRequest, audience: Audience) -> str:
    if request.as_json:
        return result.model_dump_json()
    if isinstance(result, PendingPage):
        return f"{result.notes[0]}."
    return scraped_text(result, request)
