"""Everything that a tool or a job step works with, wired together. What a plain search does not need loads later."""

from functools import cache, cached_property
from typing import TYPE_CHECKING

from searchport.access.budget import Budget
from searchport.access.prices import Prices
from searchport.errors import BadInput
from searchport.links.targets import Links
from searchport.pages.fetch.guard import system_resolver
from searchport.pages.paid import Readers
from searchport.pages.service import PageService
from searchport.providers.apis.serper import Serper
from searchport.providers.embeddings import Embedder
from searchport.routing.health import Health
from searchport.routing.rate_limit import RateLimiter
from searchport.routing.route import Policy
from searchport.routing.router import Router
from searchport.routing.sender import Sender
from searchport.routing.transport import Transport
from searchport.search.cache import SearchCache
from searchport.search.selection import ProviderSelector
from searchport.search.service import SearchService
from searchport.settings import Settings

if TYPE_CHECKING:
    from searchport.jobs.runners import Runner
    from searchport.jobs.service import JobService
    from searchport.jobs.step import Kind
    from searchport.links.resolve import Resolver
    from searchport.passages.ranker import PassageRanker
    from searchport.research.models import Models
    from searchport.runtime import Runtime


class Services:
    def __init__(self, settings: Settings, runtime: "Runtime") -> None:
        store, clock = runtime.store, runtime.clock
        self.settings, self.store, self.clock, self._runtime = settings, store, clock, runtime
        stack = (settings.search_secrets_path or "").rpartition("/")[2]
        self.budget, self._prices = (
            Budget(store, clock, settings.search_daily_usd, stack),
            Prices(settings.search_prices),
        )
        self._transport = Transport(runtime.aws, clock, runtime.transport)
        sender = Sender(self._transport, self.budget, self._prices)
        self.router = Router(sender, Health(store, clock), RateLimiter(settings.search_rate_limits), clock)

        self.selector, self.links = ProviderSelector(settings, clock), Links(store, clock)
        stored = SearchCache(store, clock, settings.serper_cache_ttl_ms / 1000, settings.serper_cache_max)
        self.searches = SearchService(self.selector, self.router, _search_policy(settings), stored, self.links, clock)

        readers, self.embedder = Readers(settings, self.router, clock), Embedder(settings, clock)
        self.pages = PageService(
            settings, store, readers, clock, runtime.resolver or system_resolver, runtime.transport
        )

        others = settings.search_rate_limits.keys() - {*self.selector.providers, self.embedder.name}
        if others and (unknown := others - {model.name for model in self.writers.models}):
            raise BadInput(f"SEARCH_RATE_LIMITS: no provider is named {min(unknown)}")

    @cached_property
    def answers(self) -> "PassageRanker":
        from searchport.passages.embeddings import Similarity
        from searchport.passages.ranker import PassageRanker

        similarity = Similarity(self.embedder, self.router, self.store)
        return PassageRanker(similarity, self.settings.similarity_threshold, self.clock)

    @cached_property
    def writers(self) -> "Models":
        from searchport.research.models import Models

        return Models(self.settings, self.router, self.clock)

    @cached_property
    def resolver(self) -> "Resolver":
        from searchport.links.resolve import Resolver

        serper = self.selector.providers[Serper.name]
        usable = serper if isinstance(serper, Serper) and not self.selector.unusable(serper.name) else None
        return Resolver(usable, self.router, self.links)

    @cached_property
    def jobs(self) -> "JobService":
        from searchport.jobs.service import JobService
        from searchport.jobs.worker import Worker
        from searchport.links.resolve import Resolve

        @cache
        def kind(name: str) -> "Kind":
            return Resolve(self.resolver) if name == "resolve" else self._research()

        runner = self._runner()
        worker = Worker(kind, self.store, self.budget, self.clock, runner.grace, self._runtime.report)
        return JobService(worker, runner, self.store, self.clock)

    async def aclose(self) -> None:
        if "jobs" in vars(self):
            await self.jobs.aclose()
        await self.pages.aclose()
        await self._transport.aclose()

    def _research(self) -> "Kind":
        from searchport.research.evidence import Evidence
        from searchport.research.steps import Research
        from searchport.research.write_up import WriteUp

        evidence = Evidence(self.searches, self.links, self.pages, self.answers)
        write_up = WriteUp(evidence, self.writers, self.budget, self._prices)
        return Research(evidence, self.resolver, self.writers, write_up, self.settings.serper_resolve_max_wait)

    def _runner(self) -> "Runner":
        from searchport.jobs.runners import LocalRunner, PolledRunner, StepFunctionsRunner

        settings = self.settings
        if settings.aws_sam_local:
            return PolledRunner()
        if not self._runtime.in_lambda:
            return LocalRunner()
        return StepFunctionsRunner(self._runtime.aws, settings.search_job_machine or "")


def _search_policy(settings: Settings) -> Policy:
    timeout, retry_base = settings.serper_timeout_ms / 1000, settings.serper_retry_base_ms / 1000
    return Policy("search", timeout, settings.serper_retries, retry_base, settings.search_hedge)
