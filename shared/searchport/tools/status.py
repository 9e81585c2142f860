import asyncio
from typing import Any

from searchport import __version__
from searchport.access.prices import MICROS, dollars
from searchport.errors import NoAnswer, SearchportError, StoreError
from searchport.providers.base import Provider
from searchport.routing.health import lane_name
from searchport.routing.route import Policy
from searchport.search.selection import PROFILES
from searchport.store.protocol import cached_value
from searchport.tools.replies import dumps, note_lines, tidy_notes
from searchport.tools.tool import Arguments, Output, Tool, ToolContext
from searchport.util.clock import MINUTE

_BALANCE = Policy("balance", timeout=3)
# Tavily allows few such requests.
_BALANCE_SECONDS = 2 * MINUTE


async def status(use: ToolContext, args: Arguments) -> Output:
    services = use.services
    await services.router.health.refresh()
    order = [each.name for each in services.selector.order]
    use.notes += [
        f"{each.name} is in the failover order, but needs {each.switch()}" for each in services.selector.unset
    ]
    searchers = [each for name, each in services.selector.providers.items() if not services.selector.unusable(name)]
    searchers.sort(key=lambda each: order.index(each.name) if each.name in order else len(order))
    embedders = [services.embedder] if services.embedder.configured else []
    balances, spend = await asyncio.gather(asyncio.gather(*(_balance(use, each) for each in searchers)), _spend(use))
    data = {
        "version": __version__,
        "order": order,
        "providers": [
            _health(use, each, "search") | {"types": sorted(each.types)} | ({"balance": balance} if balance else {})
            for each, balance in zip(searchers, balances, strict=True)
        ],
        "readers": [_health(use, each, "read") for each in services.pages.readers.usable],
        "models": [_health(use, each, "model") for each in services.writers.models],
        "embeddings": [_health(use, each, "embed") for each in embedders],
        "profiles": PROFILES,
        "spend": spend,
        "notes": tidy_notes(use.notes),
    }
    return Output(dumps(data) if args.as_json else _text(data))


def _health(use: ToolContext, provider: Provider, purpose: str) -> dict[str, Any]:
    record, rest = use.services.router.breaker(provider, purpose), use.services.router.cooldown_left(provider, purpose)
    health = "ok" if record.requests else "not used yet"
    if record.kind:
        health = f"{record.kind}, resting for {rest:.0f} s" if rest else f"{record.kind} when last used"
    usual = record.usual("web") or record.usual("")
    facts = {"usual_ms": usual and round(usual * 1000), "requests": record.requests, "hedges": record.hedges}
    return {"name": provider.name, "health": health} | {name: value for name, value in facts.items() if value}


async def _balance(use: ToolContext, provider: Provider) -> str:
    if not (exchange := provider.balance()):
        return ""
    store, name = use.services.store, lane_name(provider, _BALANCE.purpose)
    if not (balance := await cached_value(store, "balance", name)):
        try:
            balance = await use.services.router.one(use.call.part(4), _BALANCE, provider, exchange, "balance")
        except SearchportError as error:
            return f"balance unknown: {error.causes[provider.name] if isinstance(error, NoAnswer) else error}"
        use.call.defer(store.put("balance", name, balance, _BALANCE_SECONDS))
    return str(balance)


async def _spend(use: ToolContext) -> dict[str, Any] | None:
    try:
        standing = await use.services.budget.standing(use.call.caller)
    except StoreError as error:
        use.notes.append(f"spend is unknown: {error}")
        return None
    return {
        "key": use.call.caller.name,
        "today_usd": standing.spent / MICROS,
        "by_provider": {name: micros / MICROS for name, micros in standing.by_provider.items()},
        "cap_usd": standing.cap / MICROS,
        "left_usd": standing.left / MICROS,
        "resets": standing.resets,
    }


def _line(each: dict[str, Any]) -> str:
    facts = [each["health"], each.get("balance"), each.get("usual_ms") and f"usually {each['usual_ms']} ms"]
    facts.append(each.get("hedges") and f"{each['hedges']} hedges in {each.get('requests', 0)} requests")
    return f"{each['name']}: {', '.join(filter(None, facts))}"


def _text(data: dict[str, Any]) -> str:
    in_use = [each for each in data["providers"] if each["name"] in data["order"] or each["health"] != "not used yet"]
    lines = [f"Failover order: {', '.join(data['order']) or 'empty'}"]
    lines += [f" {_line(each)}; {' '.join(each['types'])}" for each in in_use]
    if others := [each["name"] for each in data["providers"] if each not in in_use]:
        lines.append(f"Also by name: {', '.join(others)}")
    for group in ("readers", "models", "embeddings"):
        lines.append(f"{group.capitalize()}: {'; '.join(map(_line, data[group])) or 'none'}")
    lines.append(f"Profiles: {'; '.join(f'{name} ({what})' for name, what in data['profiles'].items())}")
    if spend := data["spend"]:
        today, cap, left = (dollars(spend[f"{name}_usd"] * MICROS) for name in ("today", "cap", "left"))
        lines.append(f"Spend of {spend['key']} today: {today} of {cap}; {left} left until {spend['resets']}")
    return "\n".join([*lines, *note_lines(data["notes"])])


STATUS = Tool("status", "Provider health and your remaining budget.", Arguments, status, "")
