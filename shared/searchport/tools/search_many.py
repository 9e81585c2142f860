from dataclasses import MISSING, dataclass
from typing import Any

from searchport.errors import BadInput, SearchportError
from searchport.search.fusion import identity
from searchport.tools.fields import texts
from searchport.tools.finding import find
from searchport.tools.listing import Listing
from searchport.tools.replies import ECHO_CHARS, dumps, fits, fitted, note_lines, over_max_chars, tidy_notes
from searchport.tools.search_arguments import QUERY_CHARS, Shown, result_count
from searchport.tools.search_text import search_text
from searchport.tools.tool import Output, Tool, ToolContext
from searchport.util.aio import gather
from searchport.util.text import clip


@dataclass(frozen=True, kw_only=True)
class ManyArguments(Shown):
    queries: tuple[str, ...] = texts("1 to 10 queries", most=10, default=MISSING, limit=QUERY_CHARS)
    num_results: int = result_count(5, "How many results for each query")


async def search_many(use: ToolContext, args: ManyArguments) -> Output:
    if args.type in ("reviews", "lens"):
        raise BadInput(f"type: {args.type} takes no query; use search")
    verbosity = "compact" if args.asked_verbosity == "auto" else args.asked_verbosity

    async def one(words: str) -> Listing | SearchportError:
        try:
            return await find(use, args, words, args.num_results, verbosity)
        except SearchportError as error:
            return error

    found = dict(zip(args.queries, await gather(map(one, args.queries)), strict=True))
    listings = [each for each in found.values() if isinstance(each, Listing)]
    if not listings:
        raise next(each for each in found.values() if isinstance(each, SearchportError))
    _each_link_once(listings, args)

    def render(count: int) -> str:
        searches = [_data(words, each, count, use) for words, each in found.items()]
        if args.as_json:
            return dumps({"searches": searches, "notes": tidy_notes(use.notes)})
        parts = [
            f"Query: {data['query']}\n" + (search_text(data, each) if isinstance(each, Listing) else f"Failed: {each}")
            for data, each in zip(searches, found.values(), strict=True)
        ]
        return "\n\n".join([*note_lines(use.notes), *parts])

    # Each query keeps its first result, unless even that is more than any reply may hold.
    most, least = max(each.whole for each in listings), int(fits(render(1)))
    if len(reply := fitted(render, most, least=least, max_chars=args.max_chars)) > args.max_chars:
        use.notes.append(over_max_chars(args.max_chars))
        reply = render(least)
    return Output(reply)


def _each_link_once(listings: list[Listing], args: ManyArguments) -> None:
    """A later query makes up for a repeat from the results that it has to spare."""
    seen: set[str] = set()
    for listing in listings:
        listing.window(listing.offset, args.num_results)
        wanted = len(listing.results)
        listing.passing = [each for each in listing.passing if each.rank < listing.offset or identity(each) not in seen]
        listing.window(listing.offset, args.num_results)
        if repeats := wanted - len(listing.results):
            listing.notes.append(f"{repeats} more under an earlier query")
        seen.update(map(identity, listing.results))


def _data(words: str, found: Listing | SearchportError, count: int, use: ToolContext) -> dict[str, Any]:
    return (
        found.data(count, use.listed)
        if isinstance(found, Listing)
        else {"query": clip(words, ECHO_CHARS), "error": str(found)}
    )


SEARCH_MANY = Tool(
    "search_many",
    "Run up to 10 web searches at once, with no URL repeated. Use it in place of several search calls.",
    ManyArguments,
    search_many,
    "queries num_results",
)
