"""The research job: plan, search, resolve, read, at `deep` review and go round once more, then write."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from searchport.errors import PageError, SearchportError
from searchport.jobs.records import FAILED
from searchport.jobs.step import End, Kind, Next, Step, StepFunction
from searchport.links.resolve import Resolver
from searchport.pages.service import PageService
from searchport.passages.ranker import PassageRanker
from searchport.providers.registry import Registry
from searchport.research import coverage
from searchport.research.evidence import Selector
from searchport.research.library import Library
from searchport.research.models import Models
from searchport.research.planning import MisconfiguredModels, Planner
from searchport.research.reading import Reading
from searchport.research.request import MAX_NAMED_PAGES, with_scheme, without_secret
from searchport.research.run import Run
from searchport.research.searching import Candidate, Searching
from searchport.research.write_up import WriteUp
from searchport.routing.router import Router
from searchport.search.service import SearchService
from searchport.util import urls
from searchport.util.aio import gather
from searchport.util.clock import MINUTE
from searchport.util.text import counted

_TIME_LIMIT = 25 * MINUTE
# Long enough for Serper's slowest answer and one `retryAfter` of 90 s. Other pages stand in after that.
_RESOLVE_SECONDS = 150
_PAGES_PER_EXTRA_QUERY = 2

_RunFunction = Callable[[Run], Awaitable[Next | End]]

_READ = Next("read", "reading pages")
_WRITE = Next("write", "writing the report")


class Research(Kind):
    """The job. Its request is the fields of `request.Request`."""

    def __init__(
        self,
        registry: Registry,
        router: Router,
        searches: SearchService,
        resolver: Resolver,
        pages: PageService,
        ranker: PassageRanker,
    ) -> None:
        selector = Selector(ranker)
        models = Models(registry, router, selector)
        self._resolver = resolver
        self._resolve_seconds = min(registry.settings.serper_resolve_max_wait, _RESOLVE_SECONDS)
        self._searching = Searching(searches, resolver.links)
        self._reading = Reading(pages, resolver.links)
        self._planner = Planner(models, self._searching)
        self._write_up = WriteUp(models, selector)

    @property
    def steps(self) -> Mapping[str, StepFunction]:
        functions: dict[str, _RunFunction] = {
            "plan": self._plan,
            "search": self._search,
            "resolve": self._resolve,
            "read": self._read,
            "review": self._review,
            "write": self._write,
        }
        return {name: partial(_as_run, function) for name, function in functions.items()}

    def time_limit(self, request: dict[str, Any]) -> float:
        return _TIME_LIMIT

    async def salvage(self, step: Step) -> dict[str, Any] | None:
        with Run(step) as run:
            return await self._write_up.salvage(run, await self._library(run))

    async def clean_up(self, step: Step) -> None:
        run = Run(step)
        await self._searching.discard_restricted(run)
        await gather(step.discard(name) for name in run.state.transient)

    async def _plan(self, run: Run) -> Next | End:
        await self._write_up.keep_in_hand(run)
        try:
            queries = await self._planner.first_round(run)
        except MisconfiguredModels as error:
            advice = "for passages without a written report, ask again with queries"
            return End(FAILED, f"no model can be used, so nothing was searched ({error}); {advice}")
        run.state.queries = queries
        run.state.round = queries
        run.state.pages = _pages_to_read(run)
        named = len(run.request.named_urls)
        if named > MAX_NAMED_PAGES:
            run.state.missing.append(f"only the first {MAX_NAMED_PAGES} of the {named} named pages were read")
        return Next("search", f"running {counted(len(queries), 'search')}")

    async def _search(self, run: Run) -> Next:
        state = run.state
        failures = await self._searching.search(run, state.round)
        state.failed += failures
        state.causes = list(dict.fromkeys(map(str, failures.values())))
        for cause in state.causes:
            failed = ", ".join(f'"{query}"' for query, error in failures.items() if str(error) == cause)
            state.missing.append(f"the search for {failed} failed: {cause}")

        wanted = [each.url for each in (await self._unread(run))[: state.pages]]
        wanted += (await self._reading.named(run)).values()
        hidden = sum(map(urls.is_goto, wanted))
        if not hidden:
            return _READ
        state.resolve_until = run.step.clock() + self._resolve_seconds
        self._resolver.begin(run.step)
        return Next("resolve", f"resolving {counted(hidden, 'link')}")

    async def _resolve(self, run: Run) -> Next:
        wait = await self._resolver.attempt(run.step, await self._unresolved(run), run.state.resolve_until)
        if wait:
            return Next("resolve", f"waiting {wait:.0f} s for Google to release links", wait)
        left = len(await self._unresolved(run))
        if left:
            run.notes.append(f"{counted(left, 'unresolved link')} left out: {self._resolver.cause(run.step)}")
        return _READ

    async def _read(self, run: Run) -> Next:
        state = run.state
        is_first_round = state.round == state.queries
        named = await self._reading.named(run) if is_first_round else {}
        unread = [each for each in await self._unread(run) if not urls.is_goto(each.url)]
        chosen = unread[: state.pages]

        failures = await self._reading.read(run, [*named.values(), *(each.result for each in chosen)])
        for written, url in named.items():
            if url in failures:
                _report_named_failure(run, written, failures[url])
        wasted = await self._account_for(run, chosen, failures)

        spares = _replacements(wasted, unread[state.pages :])
        failures = await self._reading.read(run, [each.result for each in spares])
        await self._account_for(run, spares, failures)

        if is_first_round and state.queries and run.depth.extra_searches:
            return Next("review", "looking for what is missing")
        return _WRITE

    async def _review(self, run: Run) -> Next:
        queries = await self._planner.second_round(run, await self._library(run))
        if not queries:
            return _WRITE
        run.state.queries = run.state.queries + queries
        run.state.round = queries
        run.state.pages = _PAGES_PER_EXTRA_QUERY * len(queries)
        return Next("search", f"running {counted(len(queries), 'more search')}")

    async def _write(self, run: Run) -> End:
        return await self._write_up.write(run, await self._library(run))

    async def _library(self, run: Run) -> Library:
        return await Library.load(run, self._searching, self._reading)

    async def _unread(self, run: Run) -> list[Candidate]:
        """This round's results, best first, less those that have been tried, are named or are known to be gone."""
        named = await self._reading.named(run)
        done = set(map(urls.canonical, [*run.state.tried, *run.inherited.gone, *map(with_scheme, named.values())]))
        candidates = await self._searching.candidates(run, run.state.round)
        return [each for each in candidates if urls.canonical(each.url) not in done]

    async def _unresolved(self, run: Run) -> list[str]:
        """Results that may stand in for a failed page are resolved too: it is free, and takes no longer."""
        addresses = [each.url for each in await self._unread(run)]
        addresses += (await self._reading.named(run)).values()
        return [url for url in addresses if urls.is_goto(url)]

    async def _account_for(
        self, run: Run, results: list[Candidate], failures: Mapping[str, SearchportError]
    ) -> list[Candidate]:
        """Records how reading these results came out. Gives those that were of no use."""
        pages = await self._reading.saved(run, (result.url for result in results))
        wasted = []
        for result in results:
            page = pages.get(result.url)
            if page and coverage.mentions(page.text, [run.request.words, *run.state.round]):
                continue
            wasted.append(result)
            error = failures.get(result.url)
            if error:
                run.notes.append(f"not used: {result.url} ({error})")
            if isinstance(error, PageError) and error.conclusive:
                run.state.gone.append(result.url)
        run.state.tried += [result.url for result in results]
        run.state.wasted += [result.url for result in wasted]
        return wasted


async def _as_run(function: _RunFunction, step: Step) -> Next | End:
    with Run(step) as run:
        return await function(run)


def _pages_to_read(run: Run) -> int:
    """A planner's queries overlap, but a caller's may each be on a subject of its own, which needs its own pages."""
    depth = run.depth
    own_queries = len(run.request.queries)
    wanted = min(own_queries * depth.results, 2 * depth.pages)
    return max(depth.pages, wanted, own_queries)


def _replacements(wasted: list[Candidate], unread: list[Candidate]) -> list[Candidate]:
    """For each wasted page, the next best result of the query that lost it, or failing that of any query."""
    left = list(unread)
    chosen = []
    for lost in wasted:
        of_its_query = [each for each in left if lost.queries[0] in each.queries]
        if of_its_query:
            chosen.append(of_its_query[0])
            left.remove(of_its_query[0])
    return chosen + left[: len(wasted) - len(chosen)]


def _report_named_failure(run: Run, url: str, error: SearchportError) -> None:
    message = f"{without_secret(url)} could not be read: {error}"
    run.state.causes.append(message)
    if run.request.surely_names(url):
        run.state.missing.append(message)
    else:
        run.notes.append(message)
