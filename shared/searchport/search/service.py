"""A search from end to end: cache, providers, fusion.

All the pages of one query share a cache entry, which grows as more are asked for. So only what is lacking is asked
for, and a result keeps its rank from one page to the next.
"""

from dataclasses import dataclass, replace

from searchport.call import CALL_SECONDS, Call
from searchport.errors import SearchportError
from searchport.links.recent import Resolutions
from searchport.links.targets import Links
from searchport.providers.query import Query
from searchport.providers.results import Result
from searchport.routing.route import Policy
from searchport.routing.router import Router
from searchport.search.batch import Batch, extended, merged
from searchport.search.cache import SearchCache
from searchport.search.dispatch import ask
from searchport.search.fan_out import ask_all, fan_out
from searchport.search.fusion import distinct, fuse, not_among
from searchport.search.paging import Window, placed, query_for_missing
from searchport.search.selection import ProviderSelector, Selection
from searchport.search.stored import StoredSearch
from searchport.settings import Settings
from searchport.store.protocol import digest
from searchport.util.clock import Clock

_RELATED_QUERIES = 2
_AGGREGATED_TYPES = ("web", "news", "images")
_OVERDUE_SECONDS = 10.0


def search_policy(settings: Settings) -> Policy:
    """How searches are sent. Unless the owner sets a time limit, a slow request may take the rest of the call."""
    policy = Policy(
        "search",
        timeout=CALL_SECONDS,
        retries=settings.serper_retries,
        retry_base=settings.serper_retry_base_ms / 1000,
        hedge=settings.search_hedge,
    )
    if settings.serper_timeout_ms is None:
        return replace(policy, overdue_after=_OVERDUE_SECONDS)
    return replace(policy, timeout=settings.serper_timeout_ms / 1000)


@dataclass(frozen=True)
class Hit:
    """A search as one caller got it. It may hold more results than were asked for: a `Window` selects them."""

    outcome: StoredSearch
    cached: bool
    # What this caller paid for it, in millionths of a dollar.
    cost: int = 0


class SearchService:
    def __init__(
        self, selector: ProviderSelector, router: Router, policy: Policy, cache: SearchCache, links: Links, clock: Clock
    ) -> None:
        self._selector = selector
        self._router = router
        self._policy = policy
        self._cache = cache
        self._links = links
        self._clock = clock

    async def search(self, call: Call, query: Query, provider: str = "auto", *, fresh: bool = False) -> Hit:
        """The query's results, from the cache unless `fresh`. `provider` is a name, a list of names or a profile.

        Raises `BadInput`, `NoAnswer`, `BudgetError` or `OutOfTime`.
        """
        call = call.part()
        began = self._clock()
        is_aggregated = query.type == "aggregated"
        selection = self._selector.choose(provider, "web" if is_aggregated else query.type)
        query = selection.normalised(query)
        window = Window.of_query(query)

        async def fetch(earlier: StoredSearch | None) -> StoredSearch:
            if is_aggregated:
                return await self._aggregate(call, query, provider, fresh)
            return await self._extend(call, query, selection, earlier)

        recent: Resolutions | None = None

        async def read_recent() -> None:
            nonlocal recent
            recent = await self._links.recent.read()

        key = _cache_key(query, selection)
        outcome, cached = await self._cache.get_or_search(
            call, key, window, fetch, fresh=fresh, beside_read=read_recent, beside_lease=self._router.health.refresh
        )
        call.counts["cache_hits"] += cached

        notes = _notes_to_show(outcome, selection, window, cached=cached)
        if notes != outcome.notes:
            outcome = replace(outcome, notes=notes)
        if cached and recent and recent.covers(outcome.created):
            outcome = outcome.resolved(recent.of(outcome.goto_links))
        # Nobody can have resolved the links of a search that has only just been made, which saves a read.
        elif cached or outcome.created < began:
            outcome = await self.with_known_links(outcome)
        return Hit(outcome, cached, call.spent)

    async def stored(self, search_id: str) -> StoredSearch:
        """The search that an id names. Raises `NotFound`."""
        outcome = await self._cache.by_id(search_id)
        return await self.with_known_links(replace(outcome, notes=outcome.lasting_notes))

    async def keep(self, outcome: StoredSearch, seconds: float) -> None:
        """Keeps its `search_id` alive for `seconds` from now, where its providers' terms allow."""
        await self._cache.keep(outcome, seconds)

    async def with_known_links(self, outcome: StoredSearch) -> StoredSearch:
        """The search with the real URL of each redirect that has been resolved."""
        return outcome.resolved(await self._links.known(outcome.goto_links))

    async def _extend(
        self, call: Call, query: Query, selection: Selection, earlier: StoredSearch | None
    ) -> StoredSearch:
        """Asks only for what `earlier` lacks, and gives its results with the new ones."""
        fused = len(selection.chains) > 1 or selection.widen
        missing = query_for_missing(query, earlier, fused=fused)
        batch = await self._ask(call, missing, selection)
        if earlier is None:
            return StoredSearch.of(placed(batch, missing, None, fused=fused), query, self._clock())

        batch = replace(batch, results=not_among(batch.results, earlier.results))
        whole = extended(earlier, placed(batch, missing, earlier, fused=fused))
        return StoredSearch.of(whole, query, earlier.created)

    async def _ask(self, call: Call, query: Query, selection: Selection) -> Batch:
        chains = selection.chains
        if len(chains) == 1:
            batch = await ask(self._router, self._policy, call, chains[0], query)
        else:
            batch = await ask_all(self._router, self._policy, call, chains, query)
        if selection.widen and len(batch.results) < query.count:
            return await self._widen(call, query, selection, batch)
        return batch

    async def _widen(self, call: Call, query: Query, selection: Selection, batch: Batch) -> Batch:
        """Adds the first chain's results for the related queries that the providers offered."""
        related = batch.blocks.get("related_searches", [])[:_RELATED_QUERIES]
        if not related:
            return batch.with_notes(["results are few, and no provider offered a related query"])

        first_chain = Selection(selection.chains[:1])
        work = {text: self._ask(call, replace(query, text=text, resume=None), first_chain) for text in related}
        try:
            parts = await fan_out(work)
        except SearchportError as error:
            return replace(batch.with_notes([f"widening failed: {error}"]), partial=True)

        wider = parts.merged(fuse)
        # What answers the query itself stays ahead of what answers its neighbours.
        results = distinct([*batch.results, *wider.results])
        return merged([batch, wider], results).with_notes([f"widened with: {'; '.join(parts.answered)}"])

    async def _aggregate(self, call: Call, query: Query, provider: str, fresh: bool) -> StoredSearch:
        """Web, news and images together. Each is a search that is cached by itself."""

        async def search_type(kind: str) -> StoredSearch:
            hit = await self.search(call, replace(query, type=kind), provider, fresh=fresh)
            labelled = [replace(each, details={"type": kind} | each.details) for each in hit.outcome.results]
            return replace(hit.outcome, results=labelled)

        parts = await fan_out({kind: search_type(kind) for kind in _AGGREGATED_TYPES})
        tens = list(Window.of_query(query).tens)
        whole = replace(parts.merged(_concatenated), asked=tens).with_notes_about(tens)
        # It is as old as its oldest part, which may have come from the cache.
        created = min(part.created for part in parts.answered.values())
        return StoredSearch.of(whole, query, created)


def _cache_key(query: Query, selection: Selection) -> str:
    # Pages share a key. An aggregated search's do not: it is put together anew from its parts, which do grow.
    if query.type != "aggregated":
        query = replace(query, start=0, count=0)
    text = f"{query!r}{selection.key}"
    if query.for_evidence:
        text += " evidence"
    return digest(text)


def _notes_to_show(
    outcome: StoredSearch, selection: Selection, window: Window, *, cached: bool
) -> dict[str, list[int]]:
    """The notes about the window's results and, for the call that fetched them, those about the fetch."""
    notes = {note: list(window.tens) for note in selection.notes}
    for note, tens in outcome.notes.items():
        is_about_window = any(ten in window.tens for ten in tens)
        is_about_this_call = not tens and not cached
        if is_about_window or is_about_this_call:
            notes[note] = tens
    return notes


def _concatenated(lists: list[list[Result]]) -> list[Result]:
    return [result for results in lists for result in results]
