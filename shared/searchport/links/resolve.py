"""Turning Google's goto links into their targets, through Serper."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from searchport.call import Call
from searchport.errors import Failure, NoAnswer, ProviderError
from searchport.jobs.records import COMPLETED, FAILED, PARTIAL
from searchport.jobs.step import End, Next, Step
from searchport.links.targets import Links
from searchport.providers.apis.serper import RESOLVE_BATCH, Serper
from searchport.routing.route import Policy
from searchport.routing.router import Router
from searchport.util import urls
from searchport.util.aio import gather

# No retry here: the job waits between tries where no function is billed for it.
POLICY = Policy("resolve", timeout=60)
_PASSING = (Failure.OUTAGE, Failure.TIMEOUT, Failure.THROTTLED, Failure.MALFORMED)
_MOST_FAILURES = 3
_AFTER_A_FAILURE = 5.0


@dataclass
class _Batch:
    pending: list[str] = field(default_factory=list)
    wait: float = 0.0
    cause: str = ""
    failed: bool = False


class Resolver:
    def __init__(self, serper: Serper | None, router: Router, links: Links) -> None:
        self._serper, self._router, self.links = serper, router, links

    @property
    def available(self) -> bool:
        return self._serper is not None

    async def attempt(self, step: Step, links: list[str], give_up_at: float) -> float | None:
        """One try at the links not yet resolved. Gives the seconds until the next, or None after the last.

        Why any link stays unresolved is left in `state["unresolved"]`.
        """
        state = step.job.state
        known = await self.links.known(links)
        wanted = [link for link in state.pop("pending", links) if link not in known]
        parts = [wanted[at : at + RESOLVE_BATCH] for at in range(0, len(wanted), RESOLVE_BATCH)]
        batches = await gather(self._batch(step.call, part) for part in parts)
        state["unresolved"] = next((batch.cause for batch in batches if batch.cause), state.get("unresolved", ""))
        state["failures"] = state.get("failures", 0) + any(batch.failed for batch in batches)
        pending = [link for batch in batches for link in batch.pending]
        wait = max((batch.wait for batch in batches), default=0.0)
        if not pending or state["failures"] >= _MOST_FAILURES or step.clock() + wait > give_up_at:
            return None
        state["pending"] = pending
        return wait

    async def _batch(self, call: Call, links: list[str]) -> _Batch:
        if self._serper is None:
            return _Batch(cause="only Serper resolves these links, and SERPER_API_KEY is not set")
        try:
            targets, wait = await self._router.one(call, POLICY, self._serper, self._serper.resolve(links), links[0])
        except NoAnswer as error:
            cause = error.causes[self._serper.name]
            if isinstance(cause, ProviderError) and cause.kind in _PASSING:
                return _Batch(links, max(cause.retry_after or 0, _AFTER_A_FAILURE), str(error), failed=True)
            return _Batch(cause=str(error))
        await self.links.remember(targets)
        rest = [link for link in links if link not in targets]
        if rest and wait:
            return _Batch(rest, wait, "Google had not released them when the time ran out")
        return _Batch(cause="Serper gave up on them" if rest else "")


class Resolve:
    """The job. Its request is `{links, max_wait, search_id}`."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver

    @property
    def steps(self) -> Mapping[str, Callable[[Step], Awaitable[Next | End]]]:
        return {"resolve": self._resolve}

    def seconds(self, request: dict[str, Any]) -> float:
        return float(request["max_wait"] + POLICY.timeout)

    async def salvage(self, step: Step) -> dict[str, Any] | None:
        result, left = await self._result(step)
        return result if left < len(_goto(step)) else None

    async def _resolve(self, step: Step) -> Next | End:
        links = _goto(step)
        wait = await self._resolver.attempt(step, links, step.job.created + step.job.request["max_wait"])
        result, left = await self._result(step)
        done = f"{len(links) - left} of {len(links)} links resolved" if links else "no link needed resolving"
        if wait is not None:
            return Next("resolve", f"{done}; asking again in {wait:.0f} s", wait)
        if not left:
            return End(COMPLETED, done, result)
        cause = f"{done}: {step.job.state['unresolved']}"
        return End(PARTIAL, cause, result) if left < len(links) else End(FAILED, cause)

    async def _result(self, step: Step) -> tuple[dict[str, Any], int]:
        """The result so far, and how many links it leaves unresolved."""
        known = await self._resolver.links.known(_goto(step))
        links = [
            {"link": link, "url": known.get(link) if urls.is_goto(link) else link} for link in step.job.request["links"]
        ]
        return {"links": links}, len(_goto(step)) - len(known)


def _goto(step: Step) -> list[str]:
    return [link for link in step.job.request["links"] if urls.is_goto(link)]
