"""How a failure reads: its cause, and what to do next."""

from searchport.api.audience import Audience
from searchport.errors import BudgetError, Failure, NoAnswer, ProviderError, SearchportError, StoreError
from searchport.store.protocol import StoreNeedsRepair

_OWNER_MUST_ACT = {Failure.BAD_KEY, Failure.BAD_MODEL, Failure.NO_CREDIT, BudgetError}


def explain(error: SearchportError, audience: Audience) -> str:
    cause = str(error).rstrip(".")
    if isinstance(error, NoAnswer):
        return f"No provider answered. {cause}. {_advice(error, audience)}"
    if isinstance(error, StoreError) and not isinstance(error, StoreNeedsRepair):
        return f"Not done: {cause}. Try again shortly."
    return f"{cause}."


def _advice(error: NoAnswer, audience: Audience) -> str:
    # The core adds a note when it knows better, such as which free key to get.
    if notes := getattr(error, "__notes__", None):
        return " ".join(notes)
    kinds = {cause.kind if isinstance(cause, ProviderError) else type(cause) for cause in error.causes.values()}
    if kinds <= _OWNER_MUST_ACT:
        return "Trying again will not help until the owner acts."
    if Failure.REFUSED in kinds:
        return "The same request would be refused again, so change it."
    if audience.sees("status"):
        return "Try again shortly; status shows their health."
    return "Try again shortly."
