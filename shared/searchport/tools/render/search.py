"""The replies of the tools that list results. The core has already cut a search to fit."""

from searchport.api.audience import Audience
from searchport.api.layout.search import search_text, searches_text
from searchport.api.requests.search import RefineRequest, SearchManyRequest, SearchRequest
from searchport.api.results.search import SearchPage, SearchPages
from searchport.api.shortening import shortened, whole_count


def render_search(page: SearchPage, request: SearchRequest, audience: Audience) -> str:
    if request.as_json:
        return page.model_dump_json()
    return page.laid_out or search_text(page, gallery=request.layout == "gallery")


def render_searches(pages: SearchPages, request: SearchManyRequest, audience: Audience) -> str:
    return pages.model_dump_json() if request.as_json else searches_text(pages)


def render_refined(page: SearchPage, request: RefineRequest, audience: Audience) -> str:
    def write(count: int) -> str:
        shown = shortened(page, count, audience)
        return shown.model_dump_json() if request.as_json else search_text(shown)

    return audience.limit.fit(write, whole_count(page), least=1)
