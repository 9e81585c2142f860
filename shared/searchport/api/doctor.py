"""The checks behind `searchport doctor`: the settings, the store, and one real request to each provider in use.

No tool and no HTTP route leads here. A stack runs them when its owner invokes the job function directly.
"""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from searchport import __version__
from searchport.access.people.company import company_warning
from searchport.api.client import Searchport
from searchport.api.doctor_probes import MODEL_SECONDS, Finding, Problem, Verdict, probe
from searchport.api.services import Services
from searchport.call import OWNER, Call
from searchport.errors import SearchportError, StoreError
from searchport.providers.base import Provider
from searchport.settings import Settings
from searchport.store.codec import load
from searchport.store.protocol import Store
from searchport.util.aio import gather
from searchport.util.clock import MINUTE

_STORE_GROUP = "doctor"
# The slowest request, and a wait for its provider's rate limit.
SECONDS = MODEL_SECONDS + 10


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    # Of the searchport that ran the checks, which in a stack may not be the one that asked.
    version: str = __version__

    @property
    def failures(self) -> list[Finding]:
        return [each for each in self.findings if each.verdict is Verdict.FAILED]

    @property
    def cost_usd(self) -> float:
        return round(sum(each.cost_usd for each in self.findings), 6)

    def to_json(self) -> dict[str, Any]:
        return {"ok": not self.failures, "cost_usd": self.cost_usd, **asdict(self)}

    @classmethod
    def from_json(cls, value: Any) -> "Report":
        return load(cls, value)


async def examine(open_client: Callable[[], Searchport]) -> Report:
    """Runs every check. What it spends is booked against the deployment's cap, as the owner's.

    It opens and closes a client of its own, so that a bad setting is a finding like any other, and so that a stack's
    parameters are read as they are now.
    """
    try:
        client = open_client()
    except SearchportError as error:
        return Report([_cannot_start(error)])
    try:
        services = await client.services()
        services.registry.check()
        return Report(await _findings(services))
    except SearchportError as error:
        return Report([_cannot_start(error)])
    finally:
        await client.aclose()


def contact_finding(settings: Settings) -> Finding:
    if settings.search_contact:
        return Finding("settings", "contact", Verdict.OK, "SEARCH_CONTACT is set")
    advice = "Wikipedia and some other sites refuse a client that gives none. Set it to your URL or e-mail address."
    return Finding("settings", "contact", Verdict.WARNING, "SEARCH_CONTACT is not set", advice)


def _cannot_start(error: SearchportError) -> Finding:
    if isinstance(error, StoreError):
        return Finding("store", "store", Verdict.FAILED, str(error), problem=Problem.STORE)
    advice = "Nothing else can be tried until this is mended."
    return Finding("settings", "values", Verdict.FAILED, str(error), advice, Problem.BAD_SETTING)


async def _findings(services: Services) -> list[Finding]:
    findings = [*_settings_findings(services), await _store_finding(services.store)]
    call = Call.start(OWNER, SECONDS)
    try:
        findings += await gather(probe(services.router, call, each) for each in _in_use(services))
    finally:
        await call.finish()
    return findings


def _in_use(services: Services) -> list[Provider]:
    """Whoever a call may reach without naming them, and whoever has a key. Searchers come in failover order."""
    registry = services.registry
    searchers = [each for each in registry.searchers.usable if each.configured or each.default_for]
    return [
        *dict.fromkeys([*services.selector.order, *searchers]),
        *registry.readers.usable,
        *registry.models.usable,
        *registry.embedders.usable,
        *registry.rerankers.usable,
    ]


def _settings_findings(services: Services) -> list[Finding]:
    selector = services.selector
    findings = [Finding("settings", "values", Verdict.OK, "every value can be used")]
    for provider in selector.unset:
        detail = f"SEARCH_PROVIDER_ORDER names {provider.name}, which is not set up"
        advice = f"Set {provider.switch()}, or take it out of the order."
        findings.append(Finding("settings", "order", Verdict.FAILED, detail, advice, Problem.BAD_SETTING))
    if not any("web" in each.types for each in selector.order):
        advice = "Check SEARCH_PROVIDER_ORDER and SEARCH_DISABLED_ENGINES."
        detail = "no provider is left for a web search"
        findings.append(Finding("settings", "order", Verdict.FAILED, detail, advice, Problem.BAD_SETTING))
    elif selector.free_key_advice:
        detail = "searches depend on keyless access"
        findings.append(Finding("settings", "keys", Verdict.WARNING, detail, f"{selector.free_key_advice}."))
    if warning := company_warning(services.settings):
        findings.append(Finding("settings", "sign-in", Verdict.FAILED, warning, problem=Problem.BAD_SETTING))
    findings.append(contact_finding(services.settings))
    return findings


async def _store_finding(store: Store) -> Finding:
    """Writes a value, reads it back and deletes it."""
    name = secrets.token_hex(8)
    now = asyncio.get_running_loop().time
    started = now()
    try:
        await store.put(_STORE_GROUP, name, name, MINUTE)
        item = await store.get(_STORE_GROUP, name)
        await store.delete(_STORE_GROUP, name)
        if item is None or item.value != name:
            raise StoreError("a value that was written could not be read back")
    except StoreError as error:
        advice = f"Check that {store.label} exists and may be written. Until then no paid request is sent."
        return Finding("store", "store", Verdict.FAILED, str(error), advice, Problem.STORE)
    return Finding("store", "store", Verdict.OK, store.label, ms=round((now() - started) * 1000))
