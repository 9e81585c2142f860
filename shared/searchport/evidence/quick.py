"""Reading a search's top results in a hurry: stragglers are dropped, and no reader is paid unless nothing was read."""

import asyncio
from collections.abc import Coroutine, Sequence
from functools import partial
from typing import Any

from searchport.call import Call
from searchport.errors import PageError, PageFailure
from searchport.evidence.reading import PAGE_SECONDS, Reading, read_page
from searchport.pages.paid import AUTO
from searchport.pages.service import PageService
from searchport.providers.results import Result
from searchport.util.aio import cancel, gather

STRAGGLER_SECONDS = 2.0
# When no page could be read for free, a reader is paid for this many.
PAID_PAGES = 2


async def read_quickly(
    pages: PageService,
    call: Call,
    results: Sequence[Result],
    *,
    include_domains: tuple[str, ...],
    exclude_domains: tuple[str, ...],
    fresh: bool,
    may_pay: bool,
) -> list[Reading]:
    """A reading for each result, in order."""
    read = partial(
        read_page, pages, call, include_domains=include_domains, exclude_domains=exclude_domains, fresh=fresh
    )
    readings = await _without_stragglers(results, [read(result, pay=False, seconds=PAGE_SECONDS) for result in results])
    readers = pages.readers.choose(AUTO)
    if not (may_pay and readers) or any(map(_has_text, readings)):
        return readings

    async def buy(position: int) -> None:
        # `auto` tries the site again before it pays, which would use up the time if the site hangs.
        provider = readers[0].name if _timed_out(readings[position]) else AUTO
        bought = await read(results[position], provider=provider)
        if bought.page:
            readings[position] = bought

    worth_buying = [position for position, reading in enumerate(readings) if _reader_might_help(reading)]
    await gather(map(buy, worth_buying[:PAID_PAGES]))
    return readings


async def _without_stragglers(
    results: Sequence[Result], reads: Sequence[Coroutine[Any, Any, Reading]]
) -> list[Reading]:
    tasks = [asyncio.create_task(read) for read in reads]
    try:
        pending = set(tasks)
        while pending and not _most_are_in(tasks):
            _, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
        if pending:
            await asyncio.wait(pending, timeout=STRAGGLER_SECONDS)
    finally:
        await cancel(tasks)
    too_slow = PageError(PageFailure.TIMEOUT, "timed out: much slower than the other pages")
    return [
        Reading(result.url, result, error=too_slow) if task.cancelled() else task.result()
        for result, task in zip(results, tasks, strict=True)
    ]


def _most_are_in(tasks: list[asyncio.Task[Reading]]) -> bool:
    """Whether at least half have ended, with some text among them: quick failures alone are no reason to hurry."""
    ended = [task.result() for task in tasks if task.done()]
    return 2 * len(ended) >= len(tasks) and any(map(_has_text, ended))


def _has_text(reading: Reading) -> bool:
    return reading.page is not None and not reading.page.document.thin


def _timed_out(reading: Reading) -> bool:
    return isinstance(reading.error, PageError) and reading.error.kind is PageFailure.TIMEOUT


def _reader_might_help(reading: Reading) -> bool:
    if reading.page:
        return reading.page.shareable
    return isinstance(reading.error, PageError) and reading.error.try_reader
