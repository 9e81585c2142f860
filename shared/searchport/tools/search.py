"""`search`, and the tools that are `search` with its type fixed."""

from dataclasses import replace

from searchport.pages.cache import Page
from searchport.providers.results import Result
from searchport.tools.finding import PAGE_SECONDS, find, passage_data, read_top
from searchport.tools.listing import Listing
from searchport.tools.replies import UNTRUSTED
from searchport.tools.search_arguments import SearchArguments, auto_verbosity
from searchport.tools.search_text import search_reply
from searchport.tools.tool import Output, Tool, ToolContext
from searchport.util.aio import gather
from searchport.util.clock import timestamp
from searchport.util.dates import Freshness
from searchport.util.text import counted, without_links

_PASSAGES_PER_PAGE = 3
_PASSAGE_WORDS = 120


async def search(use: ToolContext, args: SearchArguments) -> Output:
    particulars = args.particulars()
    verbosity = auto_verbosity(args.query, args.type) if args.asked_verbosity == "auto" else args.asked_verbosity
    count = args.num_results or (5 if verbosity == "compact" else 10)
    listing = await find(use, args, args.query, count, verbosity, reserve=PAGE_SECONDS * bool(args.read), **particulars)
    listing.notes[:0] = use.notes + _unused(args)
    _filter(listing, args)
    listing.window(listing.offset, count)
    if args.read:
        pages = await read_top(use, listing, args.read, fresh=args.force_refresh)
        await gather(_quote(use, listing, result, page) for result, page in pages)
        listing.cost = use.call.spent
    gallery = args.layout == "gallery"
    return Output(search_reply(listing, use.listed, as_json=args.as_json, max_chars=args.max_chars, gallery=gallery))


def _unused(args: SearchArguments) -> list[str]:
    notes = ["image_url is used only with type=lens"] if args.image_url and args.type != "lens" else []
    return notes + (["opening hours come only with type=maps"] if args.type == "places" else [])


def _filter(listing: Listing, args: SearchArguments) -> None:
    """The filters that no provider applies, or that one may ignore."""
    if args.min_rating and (gone := listing.keep(lambda each: _number(each, "rating") >= args.min_rating)):
        listing.notes.append(f"{counted(gone, 'result')} left out as unrated or rated below {args.min_rating:g}")
    if args.orientation and (gone := listing.keep(lambda each: _shape(each) in (None, args.orientation))):
        listing.notes.append(f"{counted(gone, 'image')} left out as not {args.orientation}")


def _number(result: Result, name: str) -> float:
    value = result.details.get(name, result.extras.get(name))
    return value if isinstance(value, int | float) else 0


def _shape(result: Result) -> str | None:
    width, height = _number(result, "width"), _number(result, "height")
    if not (width and height):
        return None
    return "landscape" if width > 1.1 * height else "portrait" if height > 1.1 * width else "square"


async def _quote(use: ToolContext, listing: Listing, result: Result, page: Page) -> None:
    question = listing.outcome.query or result.title
    best, notes = await use.services.answers.best(
        use.call, page, [question], count=_PASSAGES_PER_PAGE, max_words=_PASSAGE_WORDS
    )
    listing.notes += notes
    # Link targets would be a fifth of the text, and scrape has them.
    passages = [passage_data(each) | {"text": without_links(each.passage.text)} for each in best[0]]
    listing.readings[result.url] = {"fetched_at": timestamp(page.fetched_at), "trust": UNTRUSTED, "passages": passages}


SEARCH = Tool(
    "search",
    "Search the web, or news, images, places, papers and more by type. Use it for current facts and to find "
    "sources. Give query, except for reviews and lens.",
    SearchArguments,
    search,
    "query type num_results page country search_lang location freshness include_domains exclude_domains provider "
    "verbosity read force_refresh place_id image_url",
)

_TYPED = {
    "search_web": ("web", "Search the web."),
    "search_images": ("images", "Search for images."),
    "search_videos": ("videos", "Search for videos."),
    "search_news": ("news", "Search the news, by default of the past day."),
    "search_shopping": ("shopping", "Search for products and prices."),
    "search_places": ("places", "Search for local businesses and places."),
    "search_scholar": ("scholar", "Search for academic papers."),
    "search_patents": ("patents", "Search for patents."),
    "autocomplete": ("autocomplete", "Complete a partial search query."),
}
TYPED = tuple(
    replace(
        SEARCH,
        name=name,
        description=description,
        fixed={"type": kind},
        defaults={"freshness": Freshness("day")} if kind == "news" else {},
    )
    for name, (kind, description) in _TYPED.items()
)
