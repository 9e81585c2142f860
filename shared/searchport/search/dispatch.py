"""Asking one line of providers for one query."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from searchport.call import Call
from searchport.errors import BadInput, SearchportError
from searchport.providers.base import Searcher
from searchport.providers.query import Query
from searchport.providers.results import Plan, ProviderPage, Result
from searchport.routing.route import Answer, Policy, Route
from searchport.routing.router import Router
from searchport.search.fusion import distinct
from searchport.search.selection import FailoverChain
from searchport.search.stored import allowed, tens
from searchport.util.clock import DAY
from searchport.util.text import counted

# A provider that applies these goes ahead of one that cannot.
_DECIDING_FILTERS = {"country", "freshness"}
_MOST_CURSOR_PAGES = 12


@dataclass
class Batch:
    results: list[Result]
    providers: list[str]
    # The tens of ranks that were answered for, whether or not they came back full.
    asked: set[int]
    blocks: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Notes about this request that are not true of the results once they are cached.
    remarks: list[str] = field(default_factory=list)
    unapplied: list[str] = field(default_factory=list)
    lifetime: float = DAY
    partial: bool = False
    # The ten from which the provider has no more results, and where its next page begins, if either is known.
    ends: int | None = None
    resume: dict[str, Any] | None = None


async def ask(router: Router, policy: Policy, call: Call, line: FailoverChain, query: Query) -> Batch:
    asked = replace(query, include_domains=("zhihu.com",)) if line.zhihu else query
    plans = _plans(line, asked)
    routes = [Route(each, plan.exchanges, partial(_nothing_in, asked, plan)) for each, plan in plans.items()]
    answer = await router.first(call, policy, routes, query.text or repr(query), topic=query.type)
    provider = next(each for each in plans if each is answer.route.provider)
    plan, given = plans[provider], iter(answer.values)
    pages = [ProviderPage([]) if at in answer.missing else next(given) for at in range(len(plan.exchanges))]
    shortfall = answer.shortfall or await _follow(router, policy, call, provider, asked, plan, pages)

    name, (offered, next_rank) = line.name if line.zhihu else provider.name, _ranked(query, plan, pages)
    kept = [each for each in offered if _may_show(each, asked) and _may_show(each, query)]
    served = Batch(distinct(replace(each, providers=(name,)) for each in kept), [name], set(), pages[0].blocks)
    served.lifetime, served.unapplied = provider.keep_for, _unapplied(asked, plan)
    served.notes = _routing_notes(answer) + _provider_notes(provider.name, served.unapplied, plan, pages)
    if len(kept) < len(offered):
        served.notes.append(f"the domain filter removed {counted(len(offered) - len(kept), 'result')}")

    served.asked, gaps = _coverage(query, plan, answer.missing, next_rank, cut_short=shortfall is not None)
    served.remarks = ["a second request was sent because the first was slow (hedged)"] * answer.hedged
    if shortfall:
        served.remarks.append(
            f"results {', '.join(f'{gap.start + 1}-{gap.stop}' for gap in gaps)} are missing: {shortfall}"
        )
    elif pages[-1].cursor:
        served.resume = {"provider": provider.name, "rank": next_rank, "cursor": pages[-1].cursor}
    elif not pages[-1].more and not (pages[-1].results and plan.size) and next_rank <= query.end - 10:
        served.ends = -(-next_rank // 10)
    return served


def _coverage(
    query: Query, plan: Plan, missing: Sequence[int], next_rank: int, *, cut_short: bool
) -> tuple[set[int], list[range]]:
    """The tens that were answered for, and the ranks that failed."""
    first = query.start - plan.skip
    gaps = [range(first + at * plan.size, first + (at + 1) * plan.size) for at in missing]
    gaps += [range(next_rank // 10 * 10, query.end)] if cut_short and not gaps else []
    reach = range(min(first, query.start), max(query.end, next_rank, first + plan.size * len(plan.exchanges)))
    return set(tens(reach)).difference(*map(tens, gaps)), gaps


def _provider_notes(name: str, unapplied: list[str], plan: Plan, pages: list[ProviderPage]) -> list[str]:
    notes = [f"{name} could not apply {', '.join(unapplied)} to this search"] if unapplied else []
    return notes + [f"{name}: {note}" for note in (*plan.notes, *(note for page in pages for note in page.notes))]


def _routing_notes(answer: Answer[ProviderPage]) -> list[str]:
    passed = "; ".join(f"{other}: {cause}" for other, cause in answer.passed.items())
    notes = [f"{answer.route.provider.name} answered in place of {passed}"] if passed else []
    return notes + [f"second opinion from {other}: {cause}" for other, cause in answer.consulted.items()]


def _plans(line: FailoverChain, query: Query) -> dict[Searcher, Plan]:
    every = [(each, each.plan(query)) for each in line.providers]
    if not (plans := [(each, plan) for each, plan in every if plan.exchanges]):
        reasons = "; ".join(f"{each.name}: {', '.join(plan.notes)}" for each, plan in every)
        raise BadInput(f"{'page' if query.start else 'provider'}: this cannot be served ({reasons})")
    return dict(sorted(plans, key=lambda pair: len(_DECIDING_FILTERS.intersection(_unapplied(query, pair[1])))))


def _unapplied(query: Query, plan: Plan) -> list[str]:
    return [name for name in query.filters() if name not in plan.applied]


def _ranked(query: Query, plan: Plan, pages: list[ProviderPage]) -> tuple[list[Result], int]:
    """Every result that was paid for, at its rank, and the rank that would come next.

    A short page leaves a gap, so that later pages keep their places however they are reached.
    """
    first = rank = query.start - plan.skip
    results = []
    for number, page in enumerate(pages):
        rank = max(rank, first + number * plan.size)
        results += [replace(each, rank=at) for at, each in enumerate(page.results, rank)]
        rank += len(page.results)
        # A ten that is half full is not worth another request, so the next cursor page starts a new one.
        rank += -rank % 10 if page.more and rank % 10 >= 5 else 0
    return results, rank


def _may_show(result: Result, query: Query) -> bool:
    return allowed(result, query.include_domains, query.exclude_domains) is not False


def _nothing_in(query: Query, plan: Plan, pages: list[ProviderPage]) -> bool:
    # A later page that is empty is the end of the results, and needs no second opinion.
    found = (each for page in pages for each in page.results)
    return not (query.start or pages[-1].more or any(_may_show(each, query) for each in found))


async def _follow(
    router: Router, policy: Policy, call: Call, provider: Searcher, query: Query, plan: Plan, pages: list[ProviderPage]
) -> SearchportError | None:
    """Adds the pages that only a cursor reaches. Gives the reason if it had to stop early."""
    while (more := pages[-1].more) and _ranked(query, plan, pages)[1] < query.end:
        if len(pages) >= _MOST_CURSOR_PAGES:
            return SearchportError(f"one call follows at most {_MOST_CURSOR_PAGES} pages")
        try:
            pages.append(await router.one(call, replace(policy, hedge=False), provider, more, query.text))
        except SearchportError as error:
            return error
    return None
