"""The targets of Google goto links, remembered once Serper has resolved them."""

import logging
from collections.abc import Mapping, Sequence

from searchport.errors import StoreError
from searchport.store.memory import LruCache
from searchport.store.protocol import Store, digest
from searchport.util.aio import gather
from searchport.util.clock import DAY, HOUR, Clock

LINKS_GROUP = "link"

log = logging.getLogger(__name__)


class Links:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._memory = LruCache[str](2000, clock)

    async def known(self, links: Sequence[str]) -> dict[str, str]:
        """The targets that are known. A failing store means that fewer are."""
        targets = {link: target for link in links if (target := self._memory.get(link))}
        if unknown := {digest(link): link for link in links if link not in targets}:
            try:
                for item in await self._store.get_many(LINKS_GROUP, list(unknown)):
                    targets[unknown[item.name]] = item.value
                    self._memory.put(unknown[item.name], item.value, HOUR)
            except StoreError as error:
                log.warning("resolved links were not read: %s", error)
        return targets

    async def remember(self, targets: Mapping[str, str]) -> None:
        await gather(self._store.put(LINKS_GROUP, digest(link), url, 7 * DAY) for link, url in targets.items())
