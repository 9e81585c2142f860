"""The result of `status`."""

from searchport.api.results.base import Model, optional

NOT_USED = "not used yet"


class ProviderStatus(Model):
    name: str
    health: str
    usual_ms: int = optional(0)
    requests: int = optional(0)
    hedges: int = optional(0)
    # For a provider of search: its types of search, and what is left on its account.
    types: list[str] = optional([])
    balance: str = optional("")


class Spend(Model):
    """The caller's UTC day so far."""

    key: str
    today_usd: float
    by_provider: dict[str, float]
    cap_usd: float
    left_usd: float
    resets: str


class Status(Model):
    version: str
    order: list[str]
    providers: list[ProviderStatus]
    readers: list[ProviderStatus]
    models: list[ProviderStatus]
    embeddings: list[ProviderStatus]
    rerankers: list[ProviderStatus] = optional([])
    profiles: dict[str, str]
    # None when the store did not answer.
    spend: Spend | None
    notes: list[str]
