"""Everything that a use case or a job step works with, wired together for one set of settings.

What a plain search does not need is imported and built on first use.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from searchport.access.aws_meter import AwsMeter
from searchport.access.budget import Budget
from searchport.api.resources import Resources
from searchport.links.targets import Links
from searchport.pages.fetch.guard import allowed_hosts, system_resolver
from searchport.providers.registry import Registry
from searchport.routing.health import Health
from searchport.routing.rate_limit import RateLimiter
from searchport.routing.router import Router
from searchport.routing.sender import Sender
from searchport.routing.transport import Transport
from searchport.search.cache import SearchCache
from searchport.search.selection import ProviderSelector
from searchport.search.service import SearchService, search_policy
from searchport.settings import Settings

if TYPE_CHECKING:
    from searchport.jobs.runners import Runner
    from searchport.jobs.service import JobService
    from searchport.jobs.step import Kind
    from searchport.links.resolve import Resolver
    from searchport.pages.service import PageService
    from searchport.passages.ranker import PassageRanker


class Services:
    """Raises `BadInput` for a bad setting. Building it sends nothing and opens nothing.

    `build_kind` builds the steps of the kind of job with that name, when one is first needed.
    """

    def __init__(
        self, settings: Settings, resources: Resources, build_kind: Callable[[str, "Services"], "Kind"]
    ) -> None:
        self.settings = settings
        self.store = store = resources.store
        self.clock = clock = resources.clock
        self._resources = resources
        self._build_kind = build_kind
        self._built_kinds: dict[str, Kind] = {}

        self.registry = Registry(settings, clock)
        self.budget = Budget(store, clock, settings.search_daily_usd, settings.stack_name)
        self.meter = AwsMeter(
            self.budget, enabled=bool(settings.table), memory_mb=settings.aws_lambda_function_memory_size
        )

        self._transport = Transport(resources.aws, clock, resources.transport, contact=settings.search_contact)
        sender = Sender(self._transport, self.budget, self.registry.prices)
        self.router = Router(sender, Health(store, clock), RateLimiter(self.registry.rate_limits), clock)

        self.links = Links(store, clock)
        self.selector = ProviderSelector(self.registry)
        cache = SearchCache(store, clock, settings.serper_cache_ttl_ms / 1000, settings.serper_cache_max)
        self.searches = SearchService(self.selector, self.router, search_policy(settings), cache, self.links, clock)
        # Checked now, though the pages are set up later.
        allowed_hosts(settings.search_private_hosts)

    @cached_property
    def pages(self) -> "PageService":
        from searchport.pages.paid import Readers
        from searchport.pages.service import PageService

        readers = Readers(self.registry, self.router, self.clock)
        resolver = self._resources.resolver or system_resolver
        transport = self._resources.transport
        return PageService(self.settings, self.store, readers, self.clock, resolver, transport, self.meter)

    @cached_property
    def ranker(self) -> "PassageRanker":
        from searchport.passages.ranker import passage_ranker

        return passage_ranker(self.registry, self.router, self.store, self.clock)

    @cached_property
    def resolver(self) -> "Resolver":
        """What turns Google's redirect links into their targets, which only Serper can do."""
        from searchport.links.resolve import Resolver
        from searchport.providers.apis.serper import Serper

        serper = next((each for each in self.registry.searchers.usable if isinstance(each, Serper)), None)
        return Resolver(serper, self.router, self.links)

    @cached_property
    def jobs(self) -> "JobService":
        from searchport.jobs.service import JobService
        from searchport.jobs.worker import Worker

        runner = self._runner()
        worker = Worker(
            self._job_kind, self.store, self.budget, self.clock, runner.grace, self._resources.report, self.meter
        )
        return JobService(worker, runner, self.store, self.clock)

    async def aclose(self) -> None:
        # Only what was ever built can be running or open.
        if "jobs" in vars(self):
            await self.jobs.aclose()
        if "pages" in vars(self):
            await self.pages.aclose()
        await self._transport.aclose()

    def _job_kind(self, name: str) -> "Kind":
        if name not in self._built_kinds:
            self._built_kinds[name] = self._build_kind(name, self)
        return self._built_kinds[name]

    def _runner(self) -> "Runner":
        from searchport.jobs.runners import LocalRunner, PolledRunner, StepFunctionsRunner

        if self.settings.aws_sam_local:
            return PolledRunner()
        if self._resources.in_lambda:
            return StepFunctionsRunner(self._resources.aws, self.settings.search_job_machine or "")
        return LocalRunner()
