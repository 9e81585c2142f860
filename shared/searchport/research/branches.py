"""The parallel work inside one step."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping

from searchport.errors import SearchportError, StoreError
from searchport.research.run import Run


async def run_branches(run: Run, branches: Mapping[str, Callable[[], Awaitable[None]]]) -> dict[str, SearchportError]:
    """Runs the branches at once, unless the job has been cancelled, and gives their failures by name.

    A crash in one is raised only when all have finished, so that what the others paid for has been saved.
    """
    if not branches:
        return {}
    await run.step.raise_if_ended()
    outcomes = await asyncio.gather(*(branch() for branch in branches.values()), return_exceptions=True)
    failures = {}
    for name, outcome in zip(branches, outcomes, strict=True):
        if isinstance(outcome, SearchportError) and not isinstance(outcome, StoreError):
            failures[name] = outcome
        elif isinstance(outcome, BaseException):
            raise outcome
    return failures
