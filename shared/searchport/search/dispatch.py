"""Asking one failover chain for one query."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from searchport.call import Call
from searchport.errors import BadInput, SearchportError
from searchport.providers.base import Searcher
from searchport.providers.domains import with_operators_as_lists
from searchport.providers.query import Query
from searchport.providers.results import Plan, ProviderPage, Result
from searchport.routing.route import Answer, Policy, Route
from searchport.routing.router import Router
from searchport.search.batch import Batch
from searchport.search.filters import allowed, is_error_page
from searchport.search.fusion import distinct
from searchport.search.paging import ProviderPages
from searchport.search.selection import FailoverChain
from searchport.util.text import counted

# A provider that applies these goes ahead of one that cannot.
_DECIDING_FILTERS = {"country", "freshness"}
_MAX_CURSOR_PAGES = 12
_HEDGED = "a second request was sent because the first was slow (hedged)"


async def ask(router: Router, policy: Policy, call: Call, chain: FailoverChain, query: Query) -> Batch:
    """The results of the chain's first provider that answers.

    Raises `NoAnswer` or `BudgetError`, or `BadInput` when no provider in the chain can serve the query.
    """
    scoped = replace(query, include_domains=("zhihu.com",)) if chain.zhihu else query
    plans = _plans(chain, scoped)
    routes = [Route(each, plan.exchanges, partial(_is_empty, _as_sent_to(each, scoped))) for each, plan in plans]
    answer = await router.first(call, policy, routes, query.text or repr(query), topic=query.type)

    provider, plan = plans[routes.index(answer.route)]
    sent = _as_sent_to(provider, scoped)
    fetched = ProviderPages(query, plan, _pages_in_order(answer), answer.missing)
    shortfall = answer.shortfall or await _follow_cursor(router, policy, call, provider, fetched)

    name = chain.name if chain.zhihu else provider.name
    offered = [result for result in fetched.results(name) if not is_error_page(result, query)]
    kept = [result for result in offered if all(_may_show(result, each) for each in (query, scoped, sent))]

    unapplied = _unapplied(sent, plan)
    notes = [*_routing_notes(answer), *_provider_notes(provider, unapplied, fetched)]
    if len(kept) < len(offered):
        notes.append(f"the domain filter removed {counted(len(offered) - len(kept), 'result')}")

    gaps = fetched.gaps(cut_short=shortfall is not None)
    asked = fetched.answered_tens(gaps)
    batch = Batch(
        results=distinct(kept),
        providers=[name],
        asked=asked,
        blocks=fetched.pages[0].blocks,
        notes=dict.fromkeys(notes, asked) | _notes_for_this_call(answer, gaps, shortfall),
        unapplied=unapplied,
        lifetime=provider.keep_for,
    )
    if shortfall:
        return batch
    if cursor := fetched.pages[-1].cursor:
        return replace(batch, resume={"provider": provider.name, "rank": fetched.next_rank, "cursor": cursor})
    return replace(batch, ends=fetched.first_empty_ten())


def _plans(chain: FailoverChain, query: Query) -> list[tuple[Searcher, Plan]]:
    """The providers that can serve the query, each with its plan, in the order to try them."""
    plans = [(provider, provider.plan(_as_sent_to(provider, query))) for provider in chain.providers]
    possible = [(provider, plan) for provider, plan in plans if plan.exchanges]
    if not possible:
        argument = "page" if query.start else "provider"
        reasons = "; ".join(f"{provider.name}: {', '.join(plan.notes)}" for provider, plan in plans)
        raise BadInput(f"{argument}: this cannot be served ({reasons})")
    return sorted(possible, key=lambda pair: len(_DECIDING_FILTERS.intersection(_unapplied(query, pair[1]))))


def _as_sent_to(provider: Searcher, query: Query) -> Query:
    return query if provider.reads_site_operator else with_operators_as_lists(query)


def _unapplied(query: Query, plan: Plan) -> list[str]:
    return [name for name in query.filters() if name not in plan.applied]


def _is_empty(query: Query, pages: list[ProviderPage]) -> bool:
    """Whether an answer has nothing to show, and so deserves a second opinion."""
    # A later page that is empty is just the end of the results.
    if query.start or pages[-1].more:
        return False
    results = (result for page in pages for result in page.results)
    return not any(_may_show(result, query) and not is_error_page(result, query) for result in results)


def _may_show(result: Result, query: Query) -> bool:
    """A redirect that hides its domain is kept, since resolving it may show that it passes."""
    return allowed(result, query.include_domains, query.exclude_domains) is not False


def _pages_in_order(answer: Answer[ProviderPage]) -> list[ProviderPage]:
    """One page for each request, with an empty one where the request failed."""
    pages = list(answer.values)
    for position in answer.missing:
        pages.insert(position, ProviderPage([]))
    return pages


async def _follow_cursor(
    router: Router, policy: Policy, call: Call, provider: Searcher, fetched: ProviderPages
) -> SearchportError | None:
    """Adds the pages that only a cursor reaches. Returns the reason if it had to stop early."""
    while True:
        next_page = fetched.pages[-1].more
        if next_page is None or fetched.next_rank >= fetched.query.end:
            return None
        if len(fetched.pages) >= _MAX_CURSOR_PAGES:
            return SearchportError(f"one call follows at most {_MAX_CURSOR_PAGES} pages")
        try:
            page = await router.one(call, replace(policy, hedge=False), provider, next_page, fetched.query.text)
        except SearchportError as error:
            return error
        fetched.pages.append(page)


def _routing_notes(answer: Answer[ProviderPage]) -> list[str]:
    notes = []
    if answer.passed:
        passed = "; ".join(f"{name}: {cause}" for name, cause in answer.passed.items())
        notes.append(f"{answer.route.provider.name} answered in place of {passed}")
    for name, cause in answer.consulted.items():
        notes.append(f"second opinion from {name}: {cause}")
    return notes


def _provider_notes(provider: Searcher, unapplied: list[str], fetched: ProviderPages) -> list[str]:
    notes = []
    if unapplied:
        notes.append(f"{provider.name} could not apply {', '.join(unapplied)} to this search")
    page_notes = [note for page in fetched.pages for note in page.notes]
    for note in (*fetched.plan.notes, *page_notes):
        notes.append(f"{provider.name}: {note}")
    return notes


def _notes_for_this_call(
    answer: Answer[ProviderPage], gaps: Sequence[range], shortfall: SearchportError | None
) -> dict[str, list[int]]:
    """Notes about no tens, which a later caller who gets the results from the cache is not shown."""
    notes: dict[str, list[int]] = {}
    if answer.hedged:
        notes[_HEDGED] = []
    if shortfall:
        ranks = ", ".join(f"{gap.start + 1}-{gap.stop}" for gap in gaps)
        notes[f"results {ranks} are missing: {shortfall}"] = []
    return notes
