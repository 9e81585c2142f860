"""The tools that start and follow jobs."""

from dataclasses import MISSING, dataclass
from typing import Any

from searchport.errors import BadInput
from searchport.tools.fields import choice, flag, number, text, texts
from searchport.tools.finding import start_resolving
from searchport.tools.job_replies import job_reply
from searchport.tools.search_arguments import Scope, query_text
from searchport.tools.tool import Arguments, Output, Tool, ToolContext
from searchport.util import urls

_MOST_LINKS = 500


def _wait_seconds() -> Any:
    return number("Wait at most this long for the job; by default, as long as a call may", low=0, high=25, whole=False)


def _link(given: str, note: object) -> str:
    if not (link := urls.tidy(given.strip("<>\"',"))):
        raise ValueError(f"{given[:60]!r} is not an http or https link of at most {urls.MAX_URL_CHARS:,} characters")
    return link


@dataclass(frozen=True, kw_only=True)
class ResolveArguments(Arguments):
    search_id: str | None = text("Resolve the links of this search, and show it again")
    links: tuple[str, ...] = texts(
        "Or resolve these links", most=_MOST_LINKS, parse=_link, separator=r"\s+|,(?=http)", limit=urls.MAX_URL_CHARS
    )
    max_wait_seconds: int | None = number("How long the job may go on asking", low=1, high=3600)
    wait_seconds: float | None = _wait_seconds()


@dataclass(frozen=True, kw_only=True)
class ResearchArguments(Scope):
    query: str = query_text("The question to research")
    depth: str = choice(
        ("basic", "standard", "deep"),
        "3, 5 or 8 searches of 3, 5 or 7 results. `deep` adds a round for what is missing",
        default="standard",
    )
    wait_seconds: float | None = _wait_seconds()


@dataclass(frozen=True, kw_only=True)
class JobArguments(Arguments):
    job_id: str = text("From the tool that started the job", default=MISSING)
    wait_seconds: float | None = _wait_seconds()
    offset: int = number("Where to go on from in a long result", low=0, high=1_000_000, default=0)
    cancel: bool = flag("Stop the job")


async def resolve_links(use: ToolContext, args: ResolveArguments) -> Output:
    if not (args.search_id or args.links):
        raise BadInput("search_id or links is required")
    outcome = await use.services.searches.stored(args.search_id) if args.search_id else None
    use.notes += ["links was ignored in favour of search_id"] if outcome and args.links else []
    links = outcome.goto_links if outcome else list(args.links)
    job = await start_resolving(use, links, outcome, max_wait=args.max_wait_seconds, as_json=args.as_json)
    return await _follow(use, job.id, args.wait_seconds, as_json=args.as_json)


async def deep_research(use: ToolContext, args: ResearchArguments) -> Output:
    request = {
        "query": args.query,
        "depth": args.depth,
        "country": args.country,
        "search_lang": args.search_lang and str(args.search_lang),
        "freshness": args.freshness and str(args.freshness),
        "include_domains": args.included,
        "exclude_domains": sorted(args.exclude_domains),
    }
    job = await use.services.jobs.start(use.call, "research", request | {"as_json": args.as_json}, request)
    return await _follow(use, job.id, args.wait_seconds, as_json=args.as_json)


async def get_job(use: ToolContext, args: JobArguments) -> Output:
    jobs = use.services.jobs
    job = await (
        jobs.cancel(use.call, args.job_id) if args.cancel else jobs.wait(use.call, args.job_id, args.wait_seconds)
    )
    return await job_reply(use, job, as_json=args.as_json, offset=args.offset)


async def _follow(use: ToolContext, job_id: str, seconds: float | None, *, as_json: bool) -> Output:
    jobs = use.services.jobs
    job = await (jobs.get(use.call, job_id) if use.as_task else jobs.wait(use.call, job_id, seconds))
    return await job_reply(use, job, as_json=as_json)


RESOLVE_LINKS = Tool(
    "resolve_links",
    "Turn google.com/goto links into real URLs, free. Give search_id or links.",
    ResolveArguments,
    resolve_links,
    "search_id links",
    starts_job=True,
)
DEEP_RESEARCH = Tool(
    "deep_research",
    "Research a broad question over many pages and write a report with checked citations. Slower and dearer than "
    "search; may return a job_id for get_job.",
    ResearchArguments,
    deep_research,
    "query depth",
    starts_job=True,
)
GET_JOB = Tool(
    "get_job",
    "Wait for the result of a deep_research or resolve_links job, or cancel it. Repeat while it is working.",
    JobArguments,
    get_job,
    "job_id offset cancel",
    # It can cancel, which ends work and destroys nothing.
    annotations={"destructiveHint": False},
)
