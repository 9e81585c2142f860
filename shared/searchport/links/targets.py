"""The targets of Google goto links, remembered once Serper has resolved them."""

import logging
from collections.abc import Mapping, Sequence

from searchport.errors import StoreError
from searchport.links.recent import RecentResolutions
from searchport.store.memory import LruCache
from searchport.store.protocol import Store, digest
from searchport.util.aio import gather
from searchport.util.clock import DAY, HOUR, Clock

LINKS_GROUP = "link"
_KEEP_SECONDS = 7 * DAY
_LINKS_IN_MEMORY = 2000

log = logging.getLogger(__name__)


class Links:
    """Targets by link, in the store, with the recently used ones in memory too."""

    def __init__(self, store: Store, clock: Clock) -> None:
        self.recent = RecentResolutions(store, clock)
        self._store = store
        self._memory = LruCache[str](_LINKS_IN_MEMORY, clock)

    async def known(self, links: Sequence[str]) -> dict[str, str]:
        """The targets that are known, by link. A failing store means that fewer are."""
        targets = {}
        unknown = {}
        for link in links:
            target = self._memory.get(link)
            if target:
                targets[link] = target
            else:
                unknown[digest(link)] = link
        if not unknown:
            return targets

        try:
            for item in await self._store.get_many(LINKS_GROUP, list(unknown)):
                link = unknown[item.name]
                targets[link] = item.value
                self._memory.put(link, item.value, HOUR)
        except StoreError as error:
            log.warning("resolved links were not read: %s", error)
        return targets

    async def remember(self, targets: Mapping[str, str]) -> None:
        if not targets:
            return
        # First, since a step that is run again does not ask for the links that are stored.
        await self.recent.add(targets)
        await gather(self._store.put(LINKS_GROUP, digest(link), url, _KEEP_SECONDS) for link, url in targets.items())
