"""Trying each provider key on this machine, with the doctor's checks, before it is copied to a stack."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from searchport.api.client import Searchport
from searchport.api.doctor import SECONDS, contact_finding
from searchport.api.doctor_probes import TEST_QUERY, Finding, Problem, Verdict, probe
from searchport.api.services import Services
from searchport.call import OWNER, Call
from searchport.errors import BadInput, SearchportError
from searchport.providers.aws import AwsProvider
from searchport.providers.base import Provider
from searchport.providers.registry import ADAPTERS, provider_names
from searchport.routing.route import Policy
from searchport.settings import Settings
from searchport.util.aio import gather

__all__ = ["TEST_QUERY", "Check", "check_keys", "contact_check"]

_BALANCE_POLICY = Policy("balance", timeout=5)


@dataclass(frozen=True)
class Check:
    name: str
    verdict: str
    # What to copy: the key and the settings that go with it. Empty for a key that was rejected or is disabled.
    settings: Mapping[str, str] = field(default_factory=dict)
    rejected: bool = False


async def check_keys(client: Searchport, variables: Mapping[str, str]) -> list[Check]:
    """One check for each vendor that `variables` turn on. What they spend is booked in the client's store."""
    values = {name: value.strip() for name, value in variables.items() if value and value.strip()}
    # Bedrock and AgentCore have no key, and are parameters of the stack.
    adapters = [each for each in ADAPTERS if each.switch() in values and not issubclass(each, AwsProvider)]
    # A vendor's first role proves its key for the others.
    by_vendor: dict[str, type[Provider]] = {}
    for adapter in adapters:
        by_vendor.setdefault(adapter.name, adapter)
    # A disabled vendor's key may be there for another program. In a stack it would turn the vendor on.
    listed = Settings.read({"SEARCH_DISABLED_ENGINES": values.get("SEARCH_DISABLED_ENGINES")}).search_disabled_engines
    disabled = [name for name in provider_names(",".join(listed)) if name in by_vendor]
    skipped = [Check(name, "not copied: it is in SEARCH_DISABLED_ENGINES") for name in disabled]
    wanted = [adapter for name, adapter in by_vendor.items() if name not in disabled]

    call = Call.start(OWNER, SECONDS)
    try:
        return skipped + await gather(_check(client, call, each, _its_settings(each, values)) for each in wanted)
    finally:
        await call.finish()


def contact_check(variables: Mapping[str, str]) -> Check:
    """Whether `variables` give SEARCH_CONTACT, and why it matters if they do not."""
    settings = Settings.read({"SEARCH_CONTACT": variables.get("SEARCH_CONTACT")})
    finding = contact_finding(settings)
    if settings.search_contact:
        return Check(finding.name, finding.detail, {"SEARCH_CONTACT": settings.search_contact})
    return Check(finding.name, f"{finding.detail}. {finding.advice}")


def _its_settings(adapter: type[Provider], values: Mapping[str, str]) -> dict[str, str]:
    """The values that belong to the adapter's vendor, in any of its roles."""
    roles = [each for each in ADAPTERS if each.name == adapter.name]
    names = [name for each in roles for name in (each.key_variable, each.url_variable(), *each.other_variables)]
    return {name: values[name] for name in names if name in values}


async def _check(client: Searchport, call: Call, adapter: type[Provider], settings: Mapping[str, str]) -> Check:
    # Each vendor has services of its own, so that one mistyped key does not stop the others' checks.
    try:
        services = client.build_services(settings)
        provider = adapter(services.settings, services.clock)
    except BadInput as error:
        return Check(adapter.name, f"not copied: {error}", rejected=True)
    try:
        finding = await probe(services.router, call, provider)
        if finding.problem is Problem.BAD_KEY:
            return Check(adapter.name, f"not copied: key rejected ({finding.detail})", rejected=True)
        if finding.verdict is Verdict.FAILED:
            return Check(adapter.name, _failure(finding), settings)
        verdict = "works" + await _balance(services, call, provider)
        if finding.advice:
            verdict += f". {finding.advice}"
        return Check(adapter.name, verdict, settings)
    finally:
        await services.aclose()


def _failure(finding: Finding) -> str:
    cause = f"{finding.problem} ({finding.detail})" if finding.detail else str(finding.problem)
    if finding.problem is Problem.NO_CREDIT:
        return f"is {cause}. {finding.advice}"
    if finding.problem is Problem.WRONG_MODEL:
        return f"{cause}. {finding.advice}"
    return f"could not be checked: {cause}. {finding.advice}".strip()


async def _balance(services: Services, call: Call, provider: Provider) -> str:
    """What is left on the account, to follow "works", where the vendor says so for free."""
    exchange = provider.balance()
    if exchange is None:
        return ""
    try:
        return f", {await services.router.probe(call, _BALANCE_POLICY, provider, exchange)}"
    except SearchportError:
        return ""
