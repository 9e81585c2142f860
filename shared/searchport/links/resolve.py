"""Turning Google's goto links into their targets, through Serper."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from searchport.call import Call
from searchport.errors import Failure, NoAnswer, ProviderError
from searchport.jobs.records import COMPLETED, FAILED, PARTIAL
from searchport.jobs.step import End, Kind, Next, Step, StepFunction
from searchport.links.targets import Links
from searchport.providers.apis.serper import RESOLVE_BATCH, Serper
from searchport.routing.route import Policy
from searchport.routing.router import Router
from searchport.util import urls
from searchport.util.aio import gather

# No retries here: the job waits between attempts, where no function is billed for the wait.
POLICY = Policy("resolve", timeout=60)
_TRANSIENT_FAILURES = (Failure.OUTAGE, Failure.TIMEOUT, Failure.THROTTLED, Failure.MALFORMED)
_MAX_FAILED_ATTEMPTS = 3
_SECONDS_AFTER_A_FAILURE = 5.0


@dataclass
class _Reply:
    """How one request to Serper came out."""

    # The links worth asking for again, and how soon.
    pending: list[str] = field(default_factory=list)
    wait: float = 0.0
    # Why a link is unresolved, should this be the last attempt.
    cause: str = ""
    failed: bool = False


class Resolver:
    """Asks Serper for targets, one attempt in each step of whichever job needs them."""

    def __init__(self, serper: Serper | None, router: Router, links: Links) -> None:
        self.links = links
        self._serper = serper
        self._router = router

    @property
    def available(self) -> bool:
        return self._serper is not None

    def begin(self, step: Step) -> None:
        """Starts afresh, for a job that resolves links more than once."""
        step.job.state["failures"] = 0

    def cause(self, step: Step) -> str:
        """Why links are still unresolved after the last attempt."""
        return str(step.job.state["unresolved"])

    async def attempt(self, step: Step, links: list[str], give_up_at: float) -> float | None:
        """One attempt at the links not yet resolved. Gives the seconds until the next, or None after the last.

        It keeps `pending`, `failures` and `unresolved` in the job's state.
        """
        state = step.job.state
        known = await self.links.known(links)
        wanted = [link for link in state.pop("pending", links) if link not in known]
        batches = [wanted[start : start + RESOLVE_BATCH] for start in range(0, len(wanted), RESOLVE_BATCH)]
        replies = await gather(self._ask(step.call, batch) for batch in batches)

        state.setdefault("unresolved", "")
        causes = [reply.cause for reply in replies if reply.cause]
        if causes:
            state["unresolved"] = causes[0]
        state.setdefault("failures", 0)
        if any(reply.failed for reply in replies):
            state["failures"] += 1

        pending = [link for reply in replies for link in reply.pending]
        if not pending or state["failures"] >= _MAX_FAILED_ATTEMPTS:
            return None
        wait = max(reply.wait for reply in replies)
        if step.clock() + wait > give_up_at:
            return None
        state["pending"] = pending
        return wait

    async def _ask(self, call: Call, links: list[str]) -> _Reply:
        if self._serper is None:
            return _Reply(cause="only Serper resolves these links, and SERPER_API_KEY is not set")
        try:
            targets, wait = await self._router.one(call, POLICY, self._serper, self._serper.resolve(links), links[0])
        except NoAnswer as error:
            cause = error.causes[self._serper.name]
            if isinstance(cause, ProviderError) and cause.kind in _TRANSIENT_FAILURES:
                wait = max(cause.retry_after or 0, _SECONDS_AFTER_A_FAILURE)
                return _Reply(pending=links, wait=wait, cause=str(error), failed=True)
            return _Reply(cause=str(error))

        await self.links.remember(targets)
        unresolved = [link for link in links if link not in targets]
        if not unresolved:
            return _Reply()
        if wait:
            return _Reply(pending=unresolved, wait=wait, cause="Google had not released them when the time ran out")
        return _Reply(cause="Serper gave up on them")


class Resolve(Kind):
    """The job. Its request is `{links, max_wait, search_id}`, and its result `{links: [{link, url}]}`."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver

    @property
    def steps(self) -> Mapping[str, StepFunction]:
        return {"resolve": self._resolve}

    def time_limit(self, request: dict[str, Any]) -> float:
        return float(request["max_wait"] + POLICY.timeout)

    async def salvage(self, step: Step) -> dict[str, Any] | None:
        targets = await self._resolver.links.known(_goto_links(step))
        if not targets:
            return None
        return _result(step, targets)

    async def _resolve(self, step: Step) -> Next | End:
        links = _goto_links(step)
        if not links:
            return End(COMPLETED, "no link needed resolving", _result(step, {}))

        give_up_at = step.job.created + step.job.request["max_wait"]
        wait = await self._resolver.attempt(step, links, give_up_at)
        targets = await self._resolver.links.known(links)
        progress = f"{len(targets)} of {len(links)} links resolved"
        if wait is not None:
            return Next("resolve", f"{progress}; asking again in {wait:.0f} s", wait)
        if len(targets) == len(links):
            return End(COMPLETED, progress, _result(step, targets))

        cause = f"{progress}: {self._resolver.cause(step)}"
        if targets:
            return End(PARTIAL, cause, _result(step, targets))
        return End(FAILED, cause)


def _goto_links(step: Step) -> list[str]:
    """The distinct links of the request that need resolving."""
    return [link for link in dict.fromkeys(step.job.request["links"]) if urls.is_goto(link)]


def _result(step: Step, targets: Mapping[str, str]) -> dict[str, Any]:
    """Each link of the request with its URL: None if it is unresolved, and itself if it is no redirect."""
    entries = []
    for link in step.job.request["links"]:
        url = targets.get(link) if urls.is_goto(link) else link
        entries.append({"link": link, "url": url})
    return {"links": entries}
