"""Every provider in every role, and the one place where their names are resolved.

Adding an adapter is one line in the table of its role. Each table is in default failover order.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from importlib import import_module
from typing import Generic, TypeVar

from searchport.access.prices import Price, Prices
from searchport.errors import BadInput
from searchport.providers.base import Provider, Reader, Searcher
from searchport.providers.embeddings import Embedder
from searchport.providers.models import Model
from searchport.providers.rerank import Reranker
from searchport.settings import Settings
from searchport.util.clock import Clock

P = TypeVar("P", bound=Provider)


def _adapters(*paths: str) -> tuple[type[P], ...]:
    """The classes at these `module:Class` paths under this package."""
    places = (path.split(":") for path in paths)
    return tuple(getattr(import_module(f"{__package__}.{module}"), name) for module, name in places)


SEARCHERS: tuple[type[Searcher], ...] = _adapters(
    "apis.serper:Serper",
    "apis.tavily:Tavily",
    "apis.brave:Brave",
    "apis.exa:Exa",
    "apis.firecrawl:Firecrawl",
    "apis.searxng:Searxng",
    "apis.agentcore:AgentCore",
    "apis.parallel:Parallel",
    "apis.perplexity:Perplexity",
    "apis.keenable:Keenable",
    "apis.openalex:OpenAlex",
    "apis.wikipedia:Wikipedia",
    "apis.github:GitHub",
    "engines.duckduckgo:DuckDuckGo",
    "engines.bing:Bing",
    "engines.brave_html:BraveHtml",
    "engines.baidu:Baidu",
    "engines.so360:So360",
    "engines.sogou:Sogou",
)
READERS: tuple[type[Reader], ...] = _adapters(
    "apis.serper:SerperReader",
    "apis.firecrawl:FirecrawlReader",
    "apis.tavily:TavilyReader",
    "apis.exa:ExaReader",
    "apis.parallel:ParallelReader",
    "apis.jina:JinaReader",
)
MODELS: tuple[type[Model], ...] = _adapters(
    "models.openrouter:OpenRouter",
    "models.gemini:Gemini",
    "models.bedrock:Bedrock",
    "models.openai:OpenAiCompatible",
    "models.anthropic:Anthropic",
)
EMBEDDERS: tuple[type[Embedder], ...] = _adapters(
    "embeddings:Embedder",
)
RERANKERS: tuple[type[Reranker], ...] = _adapters(
    "rerank:RerankServer",
    "rerank:BedrockReranker",
)

# Who serves a search when no provider is configured: the vendors that offer it, and then public results pages.
KEYLESS_ORDER = ("tavily", "keenable", "firecrawl", "duckduckgo", "bing")

ADAPTERS: tuple[type[Provider], ...] = (*SEARCHERS, *READERS, *MODELS, *EMBEDDERS, *RERANKERS)
NAMES = tuple(dict.fromkeys(adapter.name for adapter in ADAPTERS))
PRICES: dict[str, Price] = {unit: price for adapter in ADAPTERS for unit, price in adapter.prices.items()}

# Not a provider but a domain filter over the others. It can be named and disabled like one.
ZHIHU = "zhihu"

_ALIASES = {alias: adapter.name for adapter in ADAPTERS for alias in adapter.aliases}


def canonical(name: str) -> str:
    """A provider's own name, for that name or an alias in any letter case. Any other word is only lower-cased."""
    name = name.strip().lower()
    return _ALIASES.get(name, name)


def provider_names(text: str) -> list[str]:
    """The canonical names in a list as a person types it, each once."""
    words = re.findall(r"[^\s,;+]+", text)
    return list(dict.fromkeys(map(canonical, words)))


def address_variables() -> list[str]:
    """The variables that redirect each provider that has an address of its own, as to a proxy or a test's server."""
    return list(dict.fromkeys(adapter.url_variable() for adapter in ADAPTERS if adapter.default_url))


class Role(Generic[P]):
    """The providers that do one job, such as reading pages."""

    def __init__(self, providers: Iterable[P], disabled: frozenset[str]) -> None:
        # By canonical name, whether or not they are set up.
        self.all = {provider.name: provider for provider in providers}
        self._disabled = disabled
        # Those that are set up and not disabled, in default failover order.
        self.usable = [provider for name, provider in self.all.items() if not self.unusable(name)]

    def unusable(self, name: str) -> str:
        """Why the provider of this name in `all` may not be used, in words that follow its name; "" if it may."""
        if name in self._disabled:
            return "is disabled by the owner"
        provider = self.all[name]
        if not provider.usable:
            return f"is not set up: it needs {provider.switch()}"
        return ""


class Registry:
    """The providers as one set of settings configures them.

    Raises `BadInput` for a setting that names an unknown provider or price. A role is built on first use, so that a
    mistyped model key does not stop a search; `check` builds them all.
    """

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.settings = settings
        self._clock = clock
        self.prices = Prices(settings.search_prices, PRICES)

        disabled = _known("SEARCH_DISABLED_ENGINES", settings.search_disabled_engines, (*NAMES, ZHIHU))
        # A vendor's public results page is one of its roles, although it has a name of its own.
        results_pages = [each.results_page for each in SEARCHERS if each.results_page and each.name in disabled]
        self.disabled = frozenset(disabled + results_pages)
        # The owner's failover order for searches. Empty when the default applies.
        searchers = tuple(adapter.name for adapter in SEARCHERS)
        self.named_order = _known("SEARCH_PROVIDER_ORDER", settings.search_provider_order, searchers)

        _known("SEARCH_RATE_LIMITS", settings.search_rate_limits, NAMES)
        self.rate_limits = {canonical(name): rate for name, rate in settings.search_rate_limits.items()}

    @cached_property
    def searchers(self) -> Role[Searcher]:
        return self._role(SEARCHERS)

    @cached_property
    def readers(self) -> Role[Reader]:
        return self._role(READERS)

    @cached_property
    def models(self) -> Role[Model]:
        return self._role(MODELS)

    @cached_property
    def embedders(self) -> Role[Embedder]:
        return self._role(EMBEDDERS)

    @cached_property
    def rerankers(self) -> Role[Reranker]:
        return self._role(RERANKERS)

    def check(self) -> None:
        """Raises `BadInput` if any provider's key or address cannot be used."""
        self._role(ADAPTERS)

    def _role(self, adapters: Iterable[type[P]]) -> Role[P]:
        return Role((adapter(self.settings, self._clock) for adapter in adapters), self.disabled)


def _known(setting: str, typed: Iterable[str], known: tuple[str, ...]) -> list[str]:
    """The canonical names in a setting, all of which must be among `known`."""
    names = provider_names(",".join(typed))
    for name in names:
        if name not in known:
            raise BadInput(f"{setting}: no provider is named {name}; the names are {', '.join(known)}")
    return names
