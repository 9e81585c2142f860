"""Paying for a page once, however many instances ask for it at the same time and however often it has just failed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from searchport.call import Call
from searchport.errors import NoAnswer, OutOfTime, PageError, PageFailure, SearchportError, StoreError
from searchport.pages.cache import Page, PageCache
from searchport.store.codec import load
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


@dataclass(frozen=True)
class _FailedPurchase:
    at: float
    # Each reader's reason by its name. It is empty when a reader answered, and the fault is the page's.
    causes: dict[str, str]
    message: str
    kind: PageFailure = PageFailure.UNREADABLE

    @classmethod
    def of(cls, error: NoAnswer | PageError, now: float) -> "_FailedPurchase":
        if isinstance(error, PageError):
            return cls(now, {}, str(error), error.kind)
        causes = {name: str(cause) for name, cause in error.causes.items()}
        return cls(now, causes, str(error))

    def error(self) -> SearchportError:
        if self.causes:
            return NoAnswer({name: SearchportError(cause) for name, cause in self.causes.items()})
        return PageError(self.kind, self.message)


class Purchases:
    """Each order has one item in the store: empty while a call holds the lease to buy, and then its failure, if any."""

    def __init__(self, store: Store, cache: PageCache, clock: Clock) -> None:
        self._store = store
        self._cache = cache
        self._clock = clock

    async def once(self, call: Call, order: Order, buy: Callable[[Call], Awaitable[Page]]) -> Page:
        """The page, from another call that is buying it or else from `buy`, which then caches it."""
        with suppress(StoreError):
            page = await self._wait_for_page_or_lease(call, order)
            if page:
                return page

        part = call.part()
        failure = None
        try:
            page = await buy(part)
            await self._cache.save(call, order.url, page)
            return page
        except (NoAnswer, PageError) as error:
            failure = _FailedPurchase.of(error, self._clock())
            raise
        finally:
            # A lifetime of 0 only gives up the lease. A failure that cost nothing is free to meet again.
            seconds = 0
            if failure and part.spent:
                seconds = _FAILURE_SECONDS
            call.defer(self._store.put(PURCHASES_GROUP, order.name, failure, seconds))

    async def _wait_for_page_or_lease(self, call: Call, order: Order) -> Page | None:
        """The page if another call has bought it, or None once it is this call's turn to buy it.

        A call that runs out of time here holds no lease, and must not give up the one that the buyer holds.
        """
        while call.remaining() > _POLL_SECONDS:
            item = await self._store.get(PURCHASES_GROUP, order.name)
            if item and item.value is None:
                await asyncio.sleep(_POLL_SECONDS)
                continue

            version = None
            if item:
                version = item.version
                failure = load(_FailedPurchase, item.value)
                if failure.at > order.placed or not order.insist:
                    raise failure.error()
            page = await self._cache.stored(order.url)
            if page and page.fetched_at > order.placed and page.via in order.readers:
                return page
            if await self._store.swap(PURCHASES_GROUP, order.name, None, call.remaining(), expect=version):
                return None
            await asyncio.sleep(_POLL_SECONDS)
        raise OutOfTime("the call ran out of time before the page could be bought")
