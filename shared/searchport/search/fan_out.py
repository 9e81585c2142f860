"""Asking several failover chains, queries or types at once, and going on without those that fail or lag."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from searchport.call import Call
from searchport.errors import BadInput, NoAnswer, SearchportError, no_answer
from searchport.providers.query import Query
from searchport.providers.results import Result
from searchport.routing.route import Policy
from searchport.routing.router import Router
from searchport.search.batch import Batch, merged, without_parts
from searchport.search.dispatch import ask
from searchport.search.fusion import fuse
from searchport.search.selection import FailoverChain
from searchport.util.aio import cancel

B = TypeVar("B", bound=Batch)

# Once one chain has results, each of the others gets the time that it usually needs, within these bounds.
_MIN_WAIT_SECONDS = 1.5
_MAX_WAIT_SECONDS = 4.2
# For a chain whose first provider has another to fail over to.
_FAILOVER_SECONDS = 2.0


@dataclass(frozen=True)
class Parts(Generic[B]):
    """By name: the parts of a fan-out that answered, of which there is at least one, and why the others did not."""

    answered: dict[str, B]
    failed: dict[str, SearchportError]

    def merged(self, join: Callable[[list[list[Result]]], list[Result]]) -> Batch:
        """The parts as one batch. `join` makes its results from theirs."""
        batches = list(self.answered.values())
        batch = merged(batches, join([each.results for each in batches]))
        # A part that can never be served is no reason to ask again soon.
        may_recover = any(not isinstance(cause, BadInput) for cause in self.failed.values())
        return without_parts(batch, self.failed, partial=may_recover)


async def ask_all(router: Router, policy: Policy, call: Call, chains: Sequence[FailoverChain], query: Query) -> Batch:
    """The chains' results, fused. Raises as `ask` does when none of them answers."""
    await router.health.refresh()
    skipped = _cooling_down(router, policy, chains, query)
    now = asyncio.get_running_loop().time()

    work = {}
    due = {}
    for chain in chains:
        if chain.name in skipped:
            continue
        # The other chains already stand in for one that has a single provider, so it is neither hedged nor retried.
        chain_policy = replace(policy, hedge=policy.hedge and len(chain.providers) > 1, retries=0)
        work[chain.name] = ask(router, chain_policy, call, chain, query)
        due[chain.name] = now + _usual_wait(router, policy, chain, query)

    parts = await fan_out(work, due)
    return without_parts(parts.merged(fuse), skipped, partial=bool(skipped))


async def fan_out(work: Mapping[str, Awaitable[B]], due: Mapping[str, float] | None = None) -> Parts[B]:
    """Runs the parts at once. Raises `NoAnswer` or `BudgetError` if all of them fail.

    Once any part has results, the rest are given up when the last of their `due` times has passed.
    """
    tasks = {name: asyncio.ensure_future(part) for name, part in work.items()}
    try:
        await _wait_for(tasks, due)
    finally:
        await cancel(list(tasks.values()))

    answered = {}
    failed: dict[str, SearchportError] = {}
    for name, task in tasks.items():
        try:
            answered[name] = task.result()
        except asyncio.CancelledError:
            failed[name] = SearchportError("too slow")
        except NoAnswer as error:
            # Unwrapped where it would only repeat the part's own name.
            failed[name] = error.causes[name] if list(error.causes) == [name] else error
        except SearchportError as error:
            failed[name] = error
    if not answered:
        raise no_answer(failed)
    return Parts(answered, failed)


async def _wait_for(tasks: "Mapping[str, asyncio.Future[B]]", due: Mapping[str, float] | None) -> None:
    pending = dict(tasks)
    has_results = False
    while pending:
        timeout = None
        if due and has_results:
            timeout = max(due[name] for name in pending) - asyncio.get_running_loop().time()
        done, _ = await asyncio.wait(pending.values(), timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        if not done:
            return
        if any(not task.exception() and task.result().results for task in done):
            has_results = True
        pending = {name: task for name, task in pending.items() if task not in done}


def _cooling_down(router: Router, policy: Policy, chains: Sequence[FailoverChain], query: Query) -> dict[str, str]:
    """The chains to skip, by name, each with its failure. If every chain is cooling down, all are tried."""
    skipped = {}
    for chain in chains:
        if all(router.cooldown_left(provider, policy.purpose, query.type) for provider in chain.providers):
            skipped[chain.name] = str(router.breaker(chain.providers[0], policy.purpose).kind)
    return skipped if len(skipped) < len(chains) else {}


def _usual_wait(router: Router, policy: Policy, chain: FailoverChain, query: Query) -> float:
    first = chain.providers[0]
    # A little past the hedge delay, so that a provider which is cut off is also recorded as slow.
    seconds = router.breaker(first, policy.purpose).hedge_delay(query.type) + 0.1
    if len(chain.providers) > 1:
        seconds += _FAILOVER_SECONDS
    return router.limiter.wait(first) + min(max(seconds, _MIN_WAIT_SECONDS), _MAX_WAIT_SECONDS)
