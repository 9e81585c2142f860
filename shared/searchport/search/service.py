"""A search from end to end: cache, providers, fusion.

All the pages of one query share a cache entry, which grows as more are asked for. So only what is lacking is asked
for, and a result keeps its rank from one page to the next.
"""

from dataclasses import dataclass, replace
from itertools import count

from searchport.call import CALL_SECONDS, Call
from searchport.errors import SearchportError
from searchport.links.targets import Links
from searchport.providers.query import Query
from searchport.routing.route import Policy
from searchport.routing.router import Router
from searchport.search.cache import SearchCache, Wanted, new_id
from searchport.search.dispatch import Batch, ask
from searchport.search.fusion import fuse, identity
from searchport.search.parallel import fused, merged, together
from searchport.search.selection import ProviderSelector, Selection
from searchport.search.stored import StoredSearch, goto_links_in, tens
from searchport.settings import Settings
from searchport.store.protocol import digest
from searchport.util.clock import Clock

_WIDEN_WITH = 2
_AGGREGATED = ("web", "news", "images")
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
    outcome: StoredSearch
    cached: bool
    # What this caller paid for it, in millionths of a dollar.
    cost: int = 0


class SearchService:
    def __init__(
        self, selector: ProviderSelector, router: Router, policy: Policy, cache: SearchCache, links: Links, clock: Clock
    ) -> None:
        self._selector, self._router, self._policy = selector, router, policy
        self._cache, self._links, self._clock = cache, links, clock

    async def search(self, call: Call, query: Query, provider: str = "auto", *, fresh: bool = False) -> Hit:
        call, began, aggregated = call.part(), self._clock(), query.type == "aggregated"
        choice = self._selector.choose(provider, "web" if aggregated else query.type)

        async def run(earlier: StoredSearch | None) -> StoredSearch:
            if aggregated:
                return await self._aggregate(call, query, provider, fresh)
            return self._outcome(query, await self._extend(call, query, choice, earlier), earlier)

        # An aggregated search is made of three that are cached by themselves, so its own entry need not grow.
        key = digest(f"{query if aggregated else replace(query, start=0, count=0)!r}{choice.key}")
        wanted = Wanted(key, tens(range(query.start, query.end)), fresh)
        outcome, cached = await self._cache.get_or_search(call, wanted, run, meanwhile=self._router.health.refresh)
        call.counts["cache_hits"] += cached
        about = {note: of for note, of in outcome.notes.items() if (set(of) & set(wanted.tens) if of else not cached)}
        notes = {note: list(wanted.tens) for note in choice.notes} | about
        outcome = outcome if notes == outcome.notes else replace(outcome, notes=notes)
        # A search that has just been made has links that nobody can have resolved.
        is_new = not cached and outcome.created >= began
        return Hit(outcome if is_new else await self.with_known_links(outcome), cached, call.spent)

    async def stored(self, search_id: str) -> StoredSearch:
        outcome = await self._cache.by_id(search_id)
        return await self.with_known_links(
            replace(outcome, notes={note: of for note, of in outcome.notes.items() if of})
        )

    async def keep(self, outcome: StoredSearch, seconds: float) -> None:
        await self._cache.keep(outcome, seconds)

    async def with_known_links(self, outcome: StoredSearch) -> StoredSearch:
        return outcome.resolved(await self._links.known(outcome.goto_links))

    def _outcome(self, query: Query, served: Batch, earlier: StoredSearch | None = None) -> StoredSearch:
        whole, now = merged([_as_served(earlier), served], served.results) if earlier else served, self._clock()
        notes = {note: of for note, of in earlier.notes.items() if of} if earlier else {}
        new = served.asked - (earlier.held if earlier else set())
        notes |= {note: sorted({*notes.get(note, ()), *new}) for note in served.notes}
        notes |= {note: [] for note in served.remarks}
        return StoredSearch(
            id=new_id(),
            query=query.text,
            type=query.type,
            results=whole.results,
            providers=whole.providers,
            created=earlier.created if earlier else now,
            lifetime=whole.lifetime,
            asked=sorted({*served.asked, *(earlier.asked if earlier else ())}),
            goto_links=goto_links_in(whole.results, whole.blocks),
            blocks=whole.blocks,
            notes=notes,
            unapplied=whole.unapplied,
            include_domains=query.include_domains,
            exclude_domains=query.exclude_domains,
            partial=whole.partial,
            ends=earlier.ends if earlier and served.ends is None else served.ends,
            resume=served.resume,
        )

    async def _extend(self, call: Call, query: Query, choice: Selection, earlier: StoredSearch | None) -> Batch:
        """Asks only for what `earlier` lacks, and gives its results with the new ones."""
        have, held = (earlier.results, earlier.held) if earlier else ([], frozenset())
        wanted = tens(range(query.start, query.end))
        lacking = earlier.lacks(wanted) if earlier else list(wanted)
        is_fused = len(choice.lines) > 1 or choice.widen
        if is_fused:
            # A fused rank depends on every result above it.
            lacking = [ten for ten in range(lacking[-1] + 1) if not earlier or ten not in earlier.asked]
        start, end = lacking[0] * 10, lacking[-1] * 10 + 10
        resume = earlier.resume if earlier and earlier.resume and earlier.resume["rank"] < start + 10 else None
        served = await self._serve(call, replace(query, start=start, count=end - start, resume=resume), choice)
        seen = set(map(identity, have))
        new = [each for each in served.results if identity(each) not in seen] if have else served.results
        # Another provider's ranks say nothing about where the first one left off.
        if is_fused or (earlier and earlier.providers != served.providers):
            taken = {each.rank for each in have}
            free = (rank for rank in count(start) if rank not in taken and rank // 10 not in held)
            new = [replace(each, rank=rank) for each, rank in zip(new, free, strict=False)]
            served = replace(served, asked=served.asked.intersection(lacking), ends=None)
        else:
            new = [each for each in new if each.rank // 10 not in held]
        return replace(served, results=sorted([*have, *new], key=lambda each: each.rank))

    async def _serve(self, call: Call, query: Query, choice: Selection) -> Batch:
        if len(choice.lines) == 1:
            served = await ask(self._router, self._policy, call, choice.lines[0], query)
        else:
            served = await fused(self._router, self._policy, call, choice.lines, query)
        return await self._widened(call, query, choice, served) if choice.widen else served

    async def _widened(self, call: Call, query: Query, choice: Selection, served: Batch) -> Batch:
        if len(served.results) >= query.count:
            return served
        if not (related := served.blocks.get("related_searches", [])[:_WIDEN_WITH]):
            return replace(served, notes=[*served.notes, "results are few, and no provider offered a related query"])
        narrow = Selection(choice.lines[:1])
        try:
            wider = await together(
                {each: self._serve(call, replace(query, text=each, resume=None), narrow) for each in related}
            )
        except SearchportError as error:
            return replace(served, notes=[*served.notes, f"widening failed: {error}"], partial=True)
        # What answers the query itself stays ahead of what answers its neighbours.
        results = fuse([[*served.results, *fuse([each.results for each in wider.values()])]])
        whole = merged([served, *wider.values()], results)
        return replace(whole, notes=[*whole.notes, f"widened with: {'; '.join(wider)}"])

    async def _aggregate(self, call: Call, query: Query, provider: str, fresh: bool) -> StoredSearch:
        made = []

        async def part(kind: str) -> Batch:
            outcome = (await self.search(call, replace(query, type=kind), provider, fresh=fresh)).outcome
            made.append(outcome.created)
            served = _as_served(outcome)
            return replace(served, results=[replace(r, details={"type": kind} | r.details) for r in served.results])

        parts = list((await together({kind: part(kind) for kind in _AGGREGATED})).values())
        whole = merged(parts, [result for each in parts for result in each.results])
        whole.asked = set(tens(range(query.start, query.end)))
        # It is as old as its oldest part, which may have come from the cache.
        return replace(self._outcome(query, whole), created=min(made))


def _as_served(outcome: StoredSearch) -> Batch:
    notes, remarks = ([note for note, of in outcome.notes.items() if bool(of) is lasting] for lasting in (True, False))
    facts = outcome.unapplied, outcome.lifetime, outcome.partial
    return Batch(outcome.results, outcome.providers, set(outcome.asked), outcome.blocks, notes, remarks, *facts)
