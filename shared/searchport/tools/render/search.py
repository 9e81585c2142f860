"""The replies of the tools that list results."""

from searchport.api.audience import Audience
from searchport.api.layout.search import search_text, searches_text
from searchport.api.requests.search import RefineRequest, SearchManyRequest, SearchRequest
from searchport.api.results.search import SearchPage, SearchPages
from searchport.api.shortening import all_shortened, shortened, total_count, whole_count


def render_search(page: SearchPage, request: SearchRequest | RefineRequest, audience: Audience) -> str:
    gallery = isinstance(request, SearchRequest) and request.layout == "gallery"

    def write(count: int) -> str:
        shown = shortened(page, count, audience)
        return shown.model_dump_json() if request.as_json else search_text(shown, gallery=gallery)

    # `search` sends the caller to `refine` for what did not fit, so `refine` must not do so for the same result.
    return audience.limit.fit(write, whole_count(page), least=1 if isinstance(request, RefineRequest) else 0)


def render_searches(pages: SearchPages, request: SearchManyRequest, audience: Audience) -> str:
    def write(count: int) -> str:
        shown = all_shortened(pages, count, audience)
        return shown.model_dump_json() if request.as_json else searches_text(shown)

    return audience.limit.fit(write, total_count(pages))
