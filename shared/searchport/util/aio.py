"""Timers, keeping the event loop free, and running work at once without leaving any of it behind."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")

# A timer may fire this much before its time.
_TIMER_SLACK = 0.001
# Work on more text than this would hold up other calls. For less, a thread costs more than it saves.
_CHARS_ON_THE_LOOP = 200_000


def has_passed(moment: float) -> bool:
    """Whether a time on the event loop's clock has come."""
    return asyncio.get_running_loop().time() >= moment - _TIMER_SLACK


async def compute(work: Callable[[], T], *, chars: int) -> T:
    """The result of some work on `chars` characters of text, which is done in a thread if they are many."""
    if chars > _CHARS_ON_THE_LOOP:
        return await asyncio.to_thread(work)
    return work()


async def gather(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like `asyncio.gather`, but one failure stops the rest: nothing may be left running when Lambda freezes."""
    awaitables = list(work)
    # Most often there is just one, and a task for it would cost turns of the event loop.
    if len(awaitables) < 2:
        return [await each for each in awaitables]
    tasks = [asyncio.ensure_future(each) for each in awaitables]
    try:
        return await asyncio.gather(*tasks)
    except BaseException:
        await cancel(tasks)
        raise


async def both(first: Awaitable[T], second: Awaitable[U]) -> tuple[T, U]:
    """`gather` for two results of different types."""
    work: list[Awaitable[Any]] = [first, second]
    first_result, second_result = await gather(work)
    return first_result, second_result


async def cancel(tasks: "Sequence[asyncio.Future[Any]]") -> None:
    """Stops the tasks and waits until they have stopped."""
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.gather(*tasks, return_exceptions=True)
