from dataclasses import MISSING, dataclass

from searchport.errors import BadInput
from searchport.providers.results import Result
from searchport.search.selection import provider_names
from searchport.search.stored import allowed
from searchport.tools.fields import names, number, text
from searchport.tools.listing import Listing
from searchport.tools.replies import dumps
from searchport.tools.search_arguments import domains, result_count
from searchport.tools.search_text import search_reply
from searchport.tools.tool import Arguments, Output, Tool, ToolContext


@dataclass(frozen=True, kw_only=True)
class RefineArguments(Arguments):
    search_id: str = text("From the last line of a search reply", default=MISSING)
    keyword: str | None = text("Keep results that hold all of these words", literal=True)
    domain: tuple[str, ...] = domains("Keep results from these hosts", as_list=False)
    provider: str | None = names("Keep results that came from these providers")
    offset: int = number("Results to skip", low=0, high=1000, default=0)
    limit: int = result_count(10, "How many results")


async def refine(use: ToolContext, args: RefineArguments) -> Output:
    outcome = await use.services.searches.stored(args.search_id)
    listing = Listing(outcome, "standard", cached=True, notes=use.notes, with_blocks=False)
    providers = {*provider_names(args.provider or "")} - {"auto", "all"}
    if providers and providers.isdisjoint(outcome.providers):
        raise BadInput(f"provider: this search was served by {', '.join(outcome.providers)}")
    listing.keep(lambda each: not providers or not providers.isdisjoint(each.providers))
    listing.keep(lambda each: _matches(each, args) and allowed(each, args.domain, ()))
    listing.slice(args.offset, args.limit)
    listing.more["total"] = total = len(listing.passing)
    if total > args.offset + args.limit:
        listing.notes.append(f"{total} results match; offset={args.offset + args.limit} gives the next")
    elif not listing.results:
        listing.notes.append(f"{total} of the {len(outcome.results)} stored results match")
    return Output(search_reply(listing, use.listed, as_json=args.as_json))


def _matches(result: Result, args: RefineArguments) -> bool:
    held = f"{result.title} {result.snippet} {result.url} {dumps(list(result.details.values()))}".casefold()
    return all(word in held for word in (args.keyword or "").casefold().replace('"', " ").split())


REFINE = Tool(
    "refine",
    "Filter or page the stored results of an earlier search. Free, so try it before searching again.",
    RefineArguments,
    refine,
    "search_id keyword domain offset limit",
    annotations={"readOnlyHint": True, "openWorldHint": False},
)
