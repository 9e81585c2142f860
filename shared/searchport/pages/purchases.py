"""Paying for a page once, however many ask for it at the same time and however often it has just failed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from searchport.call import Call
from searchport.errors import NoAnswer, PageError, PageFailure, SearchportError, StoreError
from searchport.pages.cache import Page, PageCache
from searchport.store.protocol import Store, digest
from searchport.util.clock import MINUTE, Clock

PURCHASES_GROUP = "page-purchase"
_FAILURE_SECONDS = 10 * MINUTE
_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Order:
    url: str
    readers: list[str]
    # When the caller asked for the page. What another call has bought or failed to buy since then serves it too.
    placed: float
    # For a caller who named this page, and so would rather pay again than hear of an older failure.
    insist: bool

    @property
    def name(self) -> str:
        return digest(f"{self.url} {self.readers}")


class Purchases:
    def __init__(self, store: Store, cache: PageCache, clock: Clock) -> None:
        self._store, self._cache, self._clock = store, cache, clock

    async def once(self, call: Call, order: Order, buy: Callable[[Call], Awaitable[Page]]) -> Page:
        with suppress(StoreError):
            if page := await self._bought_by_another(call, order):
                return page
        part, failure = call.part(), None
        try:
            page = await buy(part)
            await self._cache.save(order.url, page)
            return page
        except (NoAnswer, PageError) as error:
            causes = {name: str(cause) for name, cause in error.causes.items()} if isinstance(error, NoAnswer) else {}
            failure = {"at": self._clock(), "causes": causes, "message": str(error)}
            raise
        finally:
            # A failure that cost nothing is free to meet again.
            ttl = _FAILURE_SECONDS if failure and part.spent else 0
            call.defer(self._store.put(PURCHASES_GROUP, order.name, failure, ttl))

    async def _bought_by_another(self, call: Call, order: Order) -> Page | None:
        """The page, or None once it is this call's turn to buy it."""
        while call.remaining() > _POLL_SECONDS:
            item = await self._store.get(PURCHASES_GROUP, order.name)
            failure = item and item.value
            if failure and (failure["at"] > order.placed or not order.insist):
                causes = {name: SearchportError(cause) for name, cause in failure["causes"].items()}
                raise NoAnswer(causes) if causes else PageError(PageFailure.UNREADABLE, failure["message"])
            if item is None or failure:
                page = await self._cache.stored(order.url)
                if page and page.fetched_at > order.placed and page.via in order.readers:
                    return page
                expected = item.version if item else None
                if await self._store.swap(PURCHASES_GROUP, order.name, None, call.remaining(), expect=expected):
                    return None
            await asyncio.sleep(_POLL_SECONDS)
        return None
