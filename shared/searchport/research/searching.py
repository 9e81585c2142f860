"""A research job's searches. Each is paid for once, by this job or by one that it follows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import zip_longest

from searchport.errors import SearchportError
from searchport.links.targets import Links
from searchport.providers.query import Query
from searchport.providers.results import Result
from searchport.research.branches import run_branches
from searchport.research.run import Run
from searchport.search.filters import allowed
from searchport.search.service import SearchService
from searchport.store.codec import load
from searchport.util import urls
from searchport.util.aio import gather
from searchport.util.clock import DAY
from searchport.util.dates import Freshness
from searchport.util.locales import language


@dataclass(frozen=True)
class _SavedSearch:
    results: list[Result]
    # What the engine suggested beside the query.
    related: list[str]
    # Whether its provider's terms forbid keeping its text. The results then have only titles, addresses and dates,
    # and the whole search is saved apart until the job ends.
    restricted: bool = False


@dataclass
class Candidate:
    """A result, wherever it was found."""

    result: Result
    # Its best place in any search, from 0.
    rank: int
    restricted: bool
    # The queries that found it, the one that ranked it highest first.
    queries: list[str] = field(default_factory=list)

    @property
    def url(self) -> str:
        return self.result.url


class Searching:
    def __init__(self, searches: SearchService, links: Links) -> None:
        self._searches = searches
        self._links = links

    async def search(self, run: Run, queries: Sequence[str]) -> dict[str, SearchportError]:
        """Runs those of the searches that have not been run. Gives the failures by query."""
        done = await self._saved(run, queries)
        branches = {query: partial(self._search, run, query) for query in queries if query not in done}
        return await run_branches(run, branches)

    async def related(self, run: Run) -> list[str]:
        """What the engines suggested beside the job's queries."""
        searches = await self._saved(run, run.state.queries)
        return [suggestion for search in searches.values() for suggestion in search.related]

    async def candidates(self, run: Run, queries: Sequence[str]) -> list[Candidate]:
        """The results within the domain filters, with known links resolved.

        The queries take turns, best result first, so that any leading part of the list serves them all.
        """
        searches = await self._saved(run, queries)
        # Fewer searches than the depth allows must still offer as many results in all.
        count = max(run.depth.results, run.depth.searches * run.depth.results // max(1, len(searches)))
        lists = [search.results[:count] for search in searches.values()]
        targets = await self._links.known([each.url for results in lists for each in results if urls.is_goto(each.url)])

        found: dict[str, Candidate] = {}
        for rank, row in enumerate(zip_longest(*lists)):
            for query, result in zip(searches, row, strict=True):
                if result is None or not result.url:
                    continue
                result = replace(result, url=targets.get(result.url, result.url))
                if allowed(result, run.request.include_domains, run.request.exclude_domains) is False:
                    continue
                candidate = Candidate(result, rank, searches[query].restricted)
                found.setdefault(urls.canonical(result.url), candidate).queries.append(query)
        return list(found.values())

    async def discard_restricted(self, run: Run) -> None:
        kept = await run.step.saved(_restricted_name(query) for query in run.state.queries)
        await gather(run.step.discard(name) for name in kept)

    async def _search(self, run: Run, text: str) -> None:
        request = run.request
        query = Query(
            text,
            country=request.country,
            search_lang=language(request.search_lang) if request.search_lang else None,
            freshness=Freshness.parse(request.freshness) if request.freshness else None,
            include_domains=request.include_domains,
            exclude_domains=request.exclude_domains,
            for_evidence=True,
        )
        found = (await self._searches.search(run.call, query)).outcome
        run.notes += found.notes

        results = [replace(result, details={}, extras={}) for result in found.results[: query.count]]
        asked = [each["question"] for each in found.blocks.get("people_also_ask", ()) if "question" in each]
        search = _SavedSearch(results, asked + found.blocks.get("related_searches", []), found.lifetime < DAY)
        if search.restricted:
            await run.step.save(_restricted_name(text), search, ttl=run.seconds_left)
            addresses = [replace(result, snippet="", excerpts=()) for result in results]
            search = _SavedSearch(addresses, [], restricted=True)
        await run.step.save(_name(text), search)

    async def _saved(self, run: Run, queries: Sequence[str]) -> dict[str, _SavedSearch]:
        saved = await run.saved(map(_name, queries), run.inherited.search_jobs)
        searches = {query: load(_SavedSearch, saved[_name(query)]) for query in queries if _name(query) in saved}

        restricted = {_restricted_name(query): query for query, search in searches.items() if search.restricted}
        for name, whole in (await run.saved(restricted, ())).items():
            searches[restricted[name]] = load(_SavedSearch, whole)
        return searches


def _name(query: str) -> str:
    return f"search {query}"


def _restricted_name(query: str) -> str:
    return f"restricted search {query}"
