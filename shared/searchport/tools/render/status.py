"""The reply of `status`."""

from searchport.api.audience import Audience
from searchport.api.layout.common import note_lines, usd
from searchport.api.requests.status import StatusRequest
from searchport.api.results.status import NOT_USED, ProviderStatus, Status


def render_status(status: Status, request: StatusRequest, audience: Audience) -> str:
    if request.as_json:
        return status.model_dump_json()
    in_use = [each for each in status.providers if each.name in status.order or each.health != NOT_USED]
    lines = [f"Failover order: {', '.join(status.order) or 'empty'}"]
    lines += [f" {_line(each)}; {' '.join(each.types)}" for each in in_use]
    if others := [each.name for each in status.providers if each not in in_use]:
        lines.append(f"Also by name: {', '.join(others)}")

    roles = {"Readers": status.readers, "Models": status.models, "Embeddings": status.embeddings}
    if status.rerankers:
        roles["Rerankers"] = status.rerankers
    lines += [f"{role}: {'; '.join(map(_line, members)) or 'none'}" for role, members in roles.items()]
    lines.append(f"Profiles: {'; '.join(f'{name} ({what})' for name, what in status.profiles.items())}")

    if spend := status.spend:
        used = f"{usd(spend.today_usd)} of {usd(spend.cap_usd)}"
        lines.append(f"Spend of {spend.key} today: {used}; {usd(spend.left_usd)} left until {spend.resets}")
    return "\n".join([*lines, *note_lines(status.notes)])


def _line(provider: ProviderStatus) -> str:
    facts = [provider.health]
    if provider.balance:
        facts.append(provider.balance)
    if provider.usual_ms:
        facts.append(f"usually {provider.usual_ms} ms")
    if provider.hedges:
        facts.append(f"{provider.hedges} hedges in {provider.requests} requests")
    return f"{provider.name}: {', '.join(facts)}"
