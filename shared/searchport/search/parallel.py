"""Asking several lines of providers at once."""

import asyncio
from collections.abc import Awaitable, Mapping
from dataclasses import replace

from searchport.call import Call
from searchport.errors import BadInput, NoAnswer, SearchportError, no_answer
from searchport.providers.query import Query
from searchport.providers.results import Result
from searchport.routing.route import Policy
from searchport.routing.router import Router
from searchport.search.dispatch import Batch, ask
from searchport.search.fusion import fuse
from searchport.search.selection import FailoverChain
from searchport.util.aio import cancel

# Once one line has results, each of the others gets the time that it usually needs, within these bounds.
_LEAST_SECONDS, _MOST_SECONDS = 1.5, 4.2
_SPARE_SECONDS = 2.0


async def fused(router: Router, policy: Policy, call: Call, lines: tuple[FailoverChain, ...], query: Query) -> Batch:
    await router.health.refresh()
    resting = [
        each for each in lines if all(router.cooldown_left(one, policy.purpose, query.type) for one in each.providers)
    ]
    resting = [] if len(resting) == len(lines) else resting
    due: dict[str, float] = {}

    async def one(line: FailoverChain) -> Batch:
        has_spare, first = len(line.providers) > 1, line.providers[0]
        # A little past its patience, so that a provider which is cut off is also recorded as slow.
        patience = router.breaker(first, policy.purpose).hedge_delay(query.type) + 0.1 + _SPARE_SECONDS * has_spare
        seconds = router.limiter.wait(first) + min(max(patience, _LEAST_SECONDS), _MOST_SECONDS)
        due[line.name] = asyncio.get_running_loop().time() + seconds
        # The other lines already stand in for one that has no spare.
        return await ask(router, replace(policy, hedge=policy.hedge and has_spare, retries=0), call, line, query)

    parts = await together({line.name: one(line) for line in lines if line not in resting}, due)
    served = merged(list(parts.values()), fuse([each.results for each in parts.values()]))
    served.notes += [
        f"left out {each.name}: {router.breaker(each.providers[0], policy.purpose).kind}" for each in resting
    ]
    return replace(served, partial=served.partial or bool(resting))


async def together(work: Mapping[str, Awaitable[Batch]], due: Mapping[str, float] | None = None) -> dict[str, Batch]:
    """Runs the parts in parallel and gives those that answered. The first one's notes name the others.

    Once any part has results, the rest are given up at their `due` times.
    """
    loop = asyncio.get_running_loop()
    tasks = {name: asyncio.ensure_future(each) for name, each in work.items()}
    try:
        while pending := {name: task for name, task in tasks.items() if not task.done()}:
            answered = any(task.done() and not task.exception() and task.result().results for task in tasks.values())
            timeout = max(due[name] for name in pending) - loop.time() if due and answered else None
            if not (await asyncio.wait(pending.values(), timeout=timeout, return_when=asyncio.FIRST_COMPLETED))[0]:
                break
    finally:
        await cancel(list(tasks.values()))
    parts, causes = {}, {}
    for name, task in tasks.items():
        try:
            parts[name] = task.result()
        except asyncio.CancelledError:
            causes[name] = SearchportError("too slow")
        except NoAnswer as error:
            causes[name] = error.causes[name] if list(error.causes) == [name] else error
        except SearchportError as error:
            causes[name] = error
    if not parts:
        raise no_answer(causes)
    first = next(iter(parts.values()))
    first.notes += [f"left out {name}: {cause}" for name, cause in causes.items()]
    first.partial |= any(not isinstance(cause, BadInput) for cause in causes.values())
    return parts


def merged(parts: list[Batch], results: list[Result]) -> Batch:
    return Batch(
        results,
        providers=list(dict.fromkeys(name for part in parts for name in part.providers)),
        asked=set.intersection(*(part.asked for part in parts)),
        blocks={name: block for part in reversed(parts) for name, block in part.blocks.items()},
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
        remarks=[remark for part in parts for remark in part.remarks],
        unapplied=list(dict.fromkeys(name for part in parts for name in part.unapplied)),
        lifetime=min(part.lifetime for part in parts),
        partial=any(part.partial for part in parts),
    )
