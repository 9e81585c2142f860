from dataclasses import MISSING, dataclass

from searchport.errors import BadInput, PageError, PageFailure
from searchport.jobs.records import Job
from searchport.pages.cache import Page
from searchport.pages.document import MAX_CHARACTERS, MAX_URLS
from searchport.pages.fetch.guard import clean_url
from searchport.tools.fields import flag, names, number, text, texts
from searchport.tools.finding import start_resolving
from searchport.tools.page_replies import PageReply
from searchport.tools.replies import dumps
from searchport.tools.tool import Arguments, Output, Tool, ToolContext
from searchport.util import urls
from searchport.util.text import from_markdown

# Left for fetching the page once its link is resolved.
_FETCH_SECONDS = 6.0
_CHARS_PER_LIST = 4000


@dataclass(frozen=True, kw_only=True)
class ScrapeArguments(Arguments):
    url: str = text("The page or PDF", default=MISSING, limit=urls.MAX_URL_CHARS)
    questions: tuple[str, ...] = texts(
        "Up to 10 questions; only the best passages for each come back", most=10, limit=1000
    )
    max_chars: int = number("Most characters of page text", low=1, high=50_000, default=20_000)
    offset: int = number(
        "Where to go on from: the `next_offset` of the part before",
        "Where to go on from in a long page",
        low=0,
        high=MAX_CHARACTERS,
        default=0,
    )
    max_passages: int = number("Most passages for each question", low=1, high=20, default=5)
    max_chunk_words: int = number(
        "Most words in a passage; two CJK characters count as one", low=20, high=1000, default=200
    )
    force_refresh: bool = flag("Fetch the page again")
    include_markdown: bool = flag("False gives plain text", default=True)
    include_links: bool = flag("Also list the page's links")
    include_images: bool = flag("Also list the page's images")
    include_videos: bool = flag("Also list the page's videos")
    provider: str = names("`auto`, `direct`, or a paid reader: `serper`, `firecrawl`, `tavily`, `exa`", default="auto")


class StillResolving(PageError):
    def __init__(self, job: Job, seconds: float) -> None:
        super().__init__(
            PageFailure.TIMEOUT,
            f"Google has not released this link yet (job_id {job.id}). Repeat this call in {seconds:.0f} s",
        )
        self.job = job


async def open_page(use: ToolContext, url: str, provider: str = "auto", *, fresh: bool = False) -> tuple[Page, bool]:
    """The page at a URL, which may be a goto link, and whether it was cached."""
    services, link = use.services, urls.tidy(url) if urls.is_goto(url) else clean_url(url)
    if urls.is_goto(link):
        known = await services.links.known([link])
        if not known and services.resolver.available:
            job = await start_resolving(use, [link])
            job = await services.jobs.wait(use.call, job.id, use.call.remaining() - _FETCH_SECONDS, hopeful=True)
            if not (known := await services.links.known([link])):
                if job.working:
                    raise StillResolving(job, max(10, job.wake_at - services.clock()))
                raise PageError(PageFailure.UNREACHABLE, f"the link could not be resolved ({job.progress})")
        url = known.get(link, link)
    return await services.pages.read(use.call, url, provider=provider, fresh=fresh, named=True)


async def scrape(use: ToolContext, args: ScrapeArguments) -> Output:
    try:
        page, cached = await open_page(use, args.url, args.provider, fresh=args.force_refresh)
    except StillResolving as error:
        # Not a failure: the job goes on, and the next try is instant.
        data = {"url": args.url, "job_id": error.job.id, "status": error.job.status, "notes": [str(error)]}
        return Output(dumps(data) if args.as_json else f"{error}.", job=error.job)
    use.notes += page.document.notes
    reply = PageReply(use, page, cached, args.as_json, _lists(use, args, page))
    return Output(await (_answers if args.questions else _part)(use, args, reply))


async def _part(use: ToolContext, args: ScrapeArguments, reply: PageReply) -> str:
    page, cache = reply.page, use.services.pages.cache
    content = page.document.markdown if args.include_markdown else from_markdown(page.document.markdown)
    if args.offset and await cache.changed_since_start(use.call, page):
        use.notes.append("the page has changed since its first part was read; start again from offset=0")
    if args.offset > len(content):
        raise BadInput("; ".join([f"offset: the page has only {len(content):,} characters", *use.notes]))
    part, end = reply.part(content, args.offset, args.max_chars)
    if not args.offset and end < len(content):
        cache.start_reading(use.call, page)
    return part


async def _answers(use: ToolContext, args: ScrapeArguments, reply: PageReply) -> str:
    questions, limits = list(args.questions), {"count": args.max_passages, "max_words": args.max_chunk_words}
    ranked, notes = await use.services.answers.best(use.call, reply.page, questions, **limits)
    use.notes += notes + (["offset is not used with questions"] if args.offset else [])
    return reply.answers(questions, ranked, args.max_chars)


def _lists(use: ToolContext, args: ScrapeArguments, page: Page) -> dict[str, list[str]]:
    lists = {}
    for name in ("links", "images", "videos"):
        if getattr(args, f"include_{name}"):
            found, room = getattr(page.document, name), _CHARS_PER_LIST
            lists[name] = [url for url in found if (room := room - len(url)) >= 0]
            if room < 0 or len(found) == MAX_URLS:
                use.notes.append(f"only the first {len(lists[name])} {name} are listed")
    return lists


SCRAPE = Tool(
    "scrape",
    "Read a page or PDF as Markdown. Give questions to get only the passages that answer them, in far fewer tokens.",
    ScrapeArguments,
    scrape,
    "url questions max_chars offset force_refresh",
)
