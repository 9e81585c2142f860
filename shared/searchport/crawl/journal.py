"""A crawl's whole state: one small entry for each address that it has tried, saved as soon as that is done.

Each entry is written once and holds only what was new, so writes grow in line with pages. Any process can rebuild the
crawl from them, which is how a step goes on after a crash and how a cancel keeps what was read.
"""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from searchport.jobs.step import Step
from searchport.store.codec import load

_BATCH = 100

# Gives those of a job's saved values that exist, by name.
LoadSaved = Callable[[list[str]], Awaitable[dict[str, Any]]]


class Role(StrEnum):
    """What an address is fetched as."""

    START = "start"
    PAGE = "page"
    SITEMAP = "sitemap"
    LLMS_TXT = "llms.txt"


class Outcome(StrEnum):
    READ = "read"
    FAILED = "failed"
    # Not reported: it repeats another page, redirects to one, or is a start that is a list or out of scope.
    SKIPPED = "skipped"
    # To be tried again from the entry's `url`.
    POSTPONED = "postponed"


class Rebuff(StrEnum):
    """A failure that may mean that the site wants no more of the crawl."""

    REFUSAL = "refusal"
    SILENCE = "silence"


@dataclass(frozen=True)
class Target:
    """An address to fetch."""

    url: str
    role: Role
    # How many links lie between it and the start.
    depth: int = 0
    earlier_tries: int = 0
    # A list at an address where sites often keep one. It is no fault if it is not there.
    guessed: bool = False

    @property
    def is_page(self) -> bool:
        return self.role in (Role.START, Role.PAGE)


@dataclass(frozen=True)
class Link:
    """One mention of a page that is in scope."""

    url: str
    depth: int
    label: str = ""
    # The question's terms that the label and the address hold, and those that only the text around the link does.
    terms: tuple[str, ...] = ()
    nearby_terms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Text:
    """What is kept of a page's text. The text itself is in the page cache."""

    cache_key: str
    # The cached page's own, which shows whether the cache still holds what the crawl read.
    fingerprint: str
    # Of the text without its link targets, which differ between mirrors of one page.
    wording: str
    characters: int
    # How often it has each of the question's terms.
    term_counts: dict[str, int]


@dataclass(frozen=True)
class Entry:
    target: Target
    outcome: Outcome
    # The last address that was tried, and all that redirects led through.
    url: str
    hops: tuple[str, ...] = ()
    # In the start's entry: the folder that the crawl stays in.
    folder: str = ""
    title: str = ""
    error: str = ""
    rebuff: Rebuff | None = None
    text: Text | None = None
    links: list[Link] = field(default_factory=list)
    lists: list[Target] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Whether it had links to the site that the folder rule kept out, and ones for which there was no room.
    links_outside: bool = False
    links_dropped: bool = False
    # How many pages the crawl had tried at the time, and how many it expected to try in all.
    pages_tried: int = 0
    expected_pages: int = 0


class Journal:
    """Appends entries one at a time, and none after a write has failed: each leaves out what earlier ones hold."""

    def __init__(self, step: Step, length: int) -> None:
        self._step = step
        self._length = length
        self._lock = asyncio.Lock()
        self._last_write_failed = False

    async def append(self, entry: Entry) -> None:
        async with self._lock:
            if self._last_write_failed:
                return
            self._last_write_failed = True
            await self._step.save(_name(self._length), entry)
            self._last_write_failed = False
            self._length += 1


async def read_entries(load_saved: LoadSaved, start: int = 0) -> AsyncGenerator[Entry, None]:
    """The entries from number `start` on, in order."""
    while True:
        names = [_name(number) for number in range(start, start + _BATCH)]
        saved = await load_saved(names)
        for name in names:
            if name not in saved:
                return
            yield load(Entry, saved[name])
        start += _BATCH


def _name(number: int) -> str:
    return f"entry {number}"
