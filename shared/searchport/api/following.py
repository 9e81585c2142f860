"""Following a job to its end from outside, through `get_job`, as Python and the CLI do."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from searchport.errors import SearchportError

# A job as `get_job` gives it: typed in Python, and as JSON in the CLI.
Job = TypeVar("Job")

# These words mark the note that tells a caller how to wait.
STILL_WORKING = "job is still working"
# A wait can come back early, and must not then become a busy loop.
_PAUSE_SECONDS = 0.05
_MOST_FAILURES = 4


async def until_ended(
    get_job: Callable[..., Awaitable[Job]],
    is_working: Callable[[Job], bool],
    on_progress: Callable[[Job], Awaitable[None]] | None = None,
) -> Job:
    """The job once it has ended. `get_job()` must wait for it a while, and `get_job(cancel=True)` stop it.

    If the wait is cancelled or `on_progress` fails, the job is cancelled, or it would go on spending.
    """
    try:
        while True:
            job = await _with_retries(get_job)
            if not is_working(job):
                return job
            if on_progress:
                await on_progress(job)
            await asyncio.sleep(_PAUSE_SECONDS)
    except SearchportError:
        # The job is out of reach for now. It goes on, so that the same call can join it again.
        raise
    except (Exception, asyncio.CancelledError):
        with suppress(SearchportError):
            await get_job(cancel=True)
        raise


def notes_of_both(started: Sequence[str], ended: Sequence[str]) -> list[str]:
    """An ended job's notes, after those that only the call that started it has, such as on its arguments."""
    lasting = [note for note in started if STILL_WORKING not in note]
    return list(dict.fromkeys([*lasting, *ended]))


async def _with_retries(get_job: Callable[[], Awaitable[Job]]) -> Job:
    for failures in range(1, _MOST_FAILURES):
        with suppress(SearchportError):
            return await get_job()
        await asyncio.sleep(failures)
    return await get_job()
