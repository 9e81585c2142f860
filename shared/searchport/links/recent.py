"""The links that were resolved in the last few minutes, in one item.

A cached search's links are known only once it has been read, so looking them up takes a second round trip. This item
has a fixed name, and can be read together with the search.
"""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field

from searchport.errors import StoreError
from searchport.store.codec import load
from searchport.store.protocol import Store, digest
from searchport.util.clock import MAX_CLOCK_SKEW, MINUTE, Clock

_GROUP = "recent"
_NAME = "links"
# Longer than a search is cached by default.
_KEEP_SECONDS = 15 * MINUTE
# Every search pays for reading it, by its size.
MOST_LINKS = 100

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Resolutions:
    """Every link that has been resolved after `since`. `targets` are by the link's digest."""

    since: float
    targets: dict[str, str] = field(default_factory=dict)

    def covers(self, created: float) -> bool:
        """Whether they include all that was resolved of a search made at that time."""
        return self.since + MAX_CLOCK_SKEW < created

    def of(self, links: list[str]) -> dict[str, str]:
        return {link: target for link in links if (target := self.targets.get(digest(link)))}


class RecentResolutions:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock

    async def read(self) -> Resolutions | None:
        """None if the store fails."""
        try:
            resolutions, _ = await self._read()
        except StoreError as error:
            log.warning("the recently resolved links were not read: %s", error)
            return None
        return resolutions

    async def add(self, targets: Mapping[str, str]) -> None:
        earlier, version = await self._read()
        merged = earlier.targets | {digest(link): url for link, url in targets.items()}
        if len(merged) <= MOST_LINKS:
            resolutions = Resolutions(earlier.since, merged)
            if await self._store.swap(_GROUP, _NAME, resolutions, _KEEP_SECONDS, expect=version):
                return
        # It is full, or somebody else wrote first. Starting afresh is safe: older searches look their links up.
        await self._store.put(_GROUP, _NAME, Resolutions(since=self._clock()), _KEEP_SECONDS)

    async def _read(self) -> tuple[Resolutions, str | None]:
        item = await self._store.get(_GROUP, _NAME)
        if item is None:
            return Resolutions(since=self._clock() - _KEEP_SECONDS), None
        return load(Resolutions, item.value), item.version
