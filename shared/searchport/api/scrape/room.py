"""How much of some pages one reply has room for."""

from collections.abc import Callable

from searchport.api.context import ToolContext
from searchport.api.layout.common import note_lines
from searchport.api.layout.page import scraped_text
from searchport.api.limits import ReplyLimit
from searchport.api.requests.scrape import ScrapeRequest
from searchport.api.results.pages import PageResult, PageResults
from searchport.errors import BadInput
from searchport.passages.tokens import estimate_tokens

# `max_tokens` holds to within a tenth, of which the estimate's own error needs half.
_LEEWAY = 1.05
# Stands in for what a JSON reply has beside its pages.
_SPARE = " " * 600


def largest_fitting(
    context: ToolContext, request: ScrapeRequest, build: Callable[[int], list[PageResult]], most: int, *, least: int
) -> int:
    """The largest count up to `most` whose results fit both the audience's limit and the caller's `max_tokens`."""

    def as_json(count: int) -> str:
        # JSON is the longer form, so what fits as JSON fits as text.
        return "".join(
            [*context.notes, *context.other_text, _SPARE, *(each.model_dump_json() for each in build(count))]
        )

    if request.max_tokens:
        budget = ReplyLimit(token_budget=request.max_tokens)
        most = budget.largest(lambda count: text_with(context, request, build(count)), most, least=least)
    return context.audience.limit.largest(as_json, most, least=least)


def text_with(context: ToolContext, request: ScrapeRequest, results: list[PageResult]) -> str:
    """The text of the reply that would hold these results, though not in its final order."""
    if request.wants_list:
        pages = scraped_text(PageResults(pages=[*results], notes=[]), request)
    else:
        pages = scraped_text(results[0], request)
    return "\n".join([pages, *note_lines(context.notes), *context.other_text])


def check_budget(result: PageResult | PageResults, request: ScrapeRequest) -> None:
    """Raises `BadInput` if even the shortest reply is over `max_tokens`. The pages are cached for the next try."""
    if request.max_tokens is None:
        return
    needed = estimate_tokens(scraped_text(result, request))
    if needed > request.max_tokens * _LEEWAY:
        raise BadInput(
            f"max_tokens: titles, addresses and notes alone take about {needed:,}; raise it, or ask for less at once"
        )
