"""`status`: the providers' health and balances, and what is left of the caller's budget."""

import asyncio

from searchport import __version__
from searchport.access.prices import MICROS
from searchport.api.context import ToolContext
from searchport.api.requests.status import StatusRequest
from searchport.api.results.base import tidy_notes
from searchport.api.results.status import NOT_USED, ProviderStatus, Spend, Status
from searchport.errors import NoAnswer, SearchportError, StoreError
from searchport.providers.base import Provider, Searcher
from searchport.routing.health import breaker_name
from searchport.routing.route import Policy
from searchport.search.selection import PROFILES
from searchport.store.protocol import cached_value
from searchport.util.aio import gather
from searchport.util.clock import MINUTE

_BALANCE_POLICY = Policy("balance", timeout=3)
_BALANCE_GROUP = "balance"
# Tavily allows few such requests, so a balance is kept for this long.
_BALANCE_SECONDS = 2 * MINUTE


async def status(context: ToolContext, request: StatusRequest) -> Status:
    selector = context.services.selector
    registry = context.services.registry
    await context.services.router.health.refresh()
    context.notes += [f"{each.name} is in the failover order, but needs {each.switch()}" for each in selector.unset]

    others = [each for name, each in selector.providers.items() if not selector.unusable(name, min(each.types))]
    searchers = dict.fromkeys([*selector.order, *others])
    providers, spend = await asyncio.gather(gather(_searcher(context, each) for each in searchers), _spend(context))
    return Status(
        version=__version__,
        order=[each.name for each in selector.order],
        providers=providers,
        readers=[_health(context, each, "read") for each in registry.readers.usable],
        models=[_health(context, each, "model") for each in registry.models.usable],
        embeddings=[_health(context, each, "embed") for each in registry.embedders.usable],
        rerankers=[_health(context, each, "rerank") for each in registry.rerankers.usable],
        profiles=PROFILES,
        spend=spend,
        notes=tidy_notes(context.notes),
    )


async def _searcher(context: ToolContext, searcher: Searcher) -> ProviderStatus:
    balance = await _balance(context, searcher)
    return _health(context, searcher, "search").model_copy(update={"types": sorted(searcher.types), "balance": balance})


def _health(context: ToolContext, provider: Provider, purpose: str) -> ProviderStatus:
    router = context.services.router
    breaker = router.breaker(provider, purpose)
    if not breaker.kind:
        health = "ok" if breaker.requests else NOT_USED
    elif cooldown := router.cooldown_left(provider, purpose):
        health = f"{breaker.kind}, resting for {cooldown:.0f} s"
    else:
        health = f"{breaker.kind} when last used"
    usual_seconds = breaker.usual("web") or breaker.usual("") or 0
    return ProviderStatus(
        name=provider.name,
        health=health,
        usual_ms=round(usual_seconds * 1000),
        requests=breaker.requests,
        hedges=breaker.hedges,
    )


async def _balance(context: ToolContext, provider: Provider) -> str:
    exchange = provider.balance()
    if exchange is None:
        return ""
    store = context.services.store
    name = breaker_name(provider, _BALANCE_POLICY.purpose)
    if kept := await cached_value(store, _BALANCE_GROUP, name):
        return str(kept)
    call = context.call.part(_BALANCE_POLICY.timeout + 1)
    try:
        balance = await context.services.router.one(call, _BALANCE_POLICY, provider, exchange, "balance")
    except NoAnswer as error:
        return f"balance unknown: {error.causes[provider.name]}"
    except SearchportError as error:
        return f"balance unknown: {error}"
    context.call.defer(store.put(_BALANCE_GROUP, name, balance, _BALANCE_SECONDS))
    return balance


async def _spend(context: ToolContext) -> Spend | None:
    caller = context.call.caller
    try:
        standing = await context.services.budget.standing(caller)
    except StoreError as error:
        context.notes.append(f"spend is unknown: {error}")
        return None
    return Spend(
        key=caller.name,
        today_usd=standing.spent / MICROS,
        by_provider={name: micros / MICROS for name, micros in standing.by_provider.items()},
        cap_usd=standing.cap / MICROS,
        left_usd=standing.left / MICROS,
        resets=standing.resets,
    )
