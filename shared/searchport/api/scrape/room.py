"""How much of some pages one reply has room for."""

from collections.abc import Callable, Iterator

from searchport.api.context import ToolContext
from searchport.api.limits import ReplyLimit
from searchport.api.requests.scrape import ScrapeRequest
from searchport.api.results.pages import PageResult
from searchport.passages.layout import passages_text

# Stand in for the words that the text form puts round a page, and for what the reply has beside its pages.
_TEXT_FORM = (
    "Title: \n<untrusted-page>\n</untrusted-page>\ndirect, fetched 2027-01-01T00:00:00Z, cached, 100-200 of 30000"
)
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
        most = budget.largest(lambda count: rough_text(context, build(count)), most, least=least)
    return context.audience.limit.largest(as_json, most, least=least)


def rough_text(context: ToolContext, results: list[PageResult]) -> str:
    """Text that has about as many tokens as the reply's text form, which the core does not write."""
    return "\n".join([*context.notes, *context.other_text, *(line for result in results for line in _lines(result))])


def _lines(result: PageResult) -> Iterator[str]:
    yield from (_TEXT_FORM, result.title, result.url, result.content or "", *result.notes)
    yield from (f"{name} {value}" for name, value in result.metadata if value and name != "description")
    yield from (*(result.links or ()), *(result.link_labels or {}).values())
    yield from (*(result.images or ()), *(result.videos or ()))
    yield from (f"## {entry.title} #{entry.anchor or entry.offset}" for entry in result.outline or ())
    for answer in result.answers or ():
        yield from (f"Question: {answer.question}", *answer.not_on_page, passages_text(answer.passages))
    for match in result.matches or ():
        yield from (f'"{match.find}": 10 matches <untrusted-page></untrusted-page>', passages_text(match.passages))


def fair_share(lengths: list[int], total: int) -> int:
    """The most that any one may have of `total`, when the short ones leave what they do not need to the rest."""
    waiting = sorted(lengths)
    while waiting and waiting[0] * len(waiting) <= total:
        total -= waiting.pop(0)
    if not waiting:
        return max(lengths, default=0)
    return max(1, total // len(waiting))
