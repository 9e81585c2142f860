"""Sends one exchange: reserves its price, keeps its time limit, reads its reply and settles."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TypeVar

from searchport.access.budget import Budget, BudgetUnavailable, Reservation
from searchport.access.prices import MICROS, Prices
from searchport.call import Call
from searchport.errors import BudgetError, Failure, ProviderError
from searchport.providers.base import Provider
from searchport.providers.exchange import Exchange, Reply
from searchport.routing.transport import Transport

T = TypeVar("T")
# What reading a reply of the wrong shape raises.
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)

log = logging.getLogger(__name__)


def read_reply(provider: Provider, exchange: Exchange[T], reply: Reply) -> T:
    """What a reply says, or the `ProviderError` that it amounts to."""
    succeeded = 200 <= reply.status < 300
    try:
        if succeeded:
            return exchange.parse(reply)
        error = provider.failure(reply)
    except _MISSHAPEN as cause:
        log.debug("%s sent an unreadable reply (%s)", provider.name, type(cause).__name__)
        error = ProviderError(Failure.MALFORMED)
    if error.billed is None and not succeeded:
        work_may_be_done = reply.status >= 500 or reply.status == 408
        error.billed = work_may_be_done and not provider.errors_are_free
    raise error


def _fallback(exchange: Exchange[T], reply: Reply) -> Exchange[T] | None:
    return None if 200 <= reply.status < 300 else exchange.fallback(reply)


class Sender:
    """The single send path: no request reaches a provider without its price being reserved first."""

    def __init__(self, transport: Transport, budget: Budget, prices: Prices) -> None:
        self._transport = transport
        self._budget = budget
        self._prices = prices

    async def reserve(self, call: Call, provider: Provider, exchange: Exchange[T]) -> Reservation:
        """The reservation to pass to `send`. Raises `BudgetError`."""
        return await self._budget.reserve(call, provider.name, self._prices.micros(exchange.units))

    @asynccontextmanager
    async def prepaid(
        self, call: Call, provider: Provider, exchanges: Sequence[Exchange[T]]
    ) -> AsyncIterator[dict[Exchange[T], Reservation]]:
        """Reservations for several requests in one write or, near the cap, for as many of the first as fit.

        Take each out of the dictionary to send its request. Those still in it afterwards are refunded.
        """
        prices = {exchange: self._prices.micros(exchange.units) for exchange in exchanges}
        unsent: dict[Exchange[T], Reservation] = {}
        try:
            whole = await self._reserve_if_room(call, provider, sum(prices.values()))
            for exchange, price in prices.items():
                if whole:
                    unsent[exchange] = replace(whole, micros=price)
                    continue
                single = await self._reserve_if_room(call, provider, price)
                if not single:
                    break
                unsent[exchange] = single
            yield unsent
        finally:
            while unsent:
                _, reservation = unsent.popitem()
                self._budget.settle(call, reservation, 0)

    async def send(
        self, call: Call, provider: Provider, exchange: Exchange[T], timeout: float, paid: Reservation | None = None
    ) -> T:
        """What the provider answers. Raises `ProviderError`, or `BudgetError` with nothing sent.

        A request that is cancelled or times out keeps its reservation, since the provider may still bill it.
        """
        reservation = paid or await self.reserve(call, provider, exchange)
        charge = reservation.micros
        try:
            async with asyncio.timeout(timeout):
                reply = await self._transport.send(exchange.request, timeout)
                # The refusal was not billed, and the plainer request is no dearer, so one reservation covers both.
                if fallback := _fallback(exchange, reply):
                    exchange = fallback
                    reply = await self._transport.send(exchange.request, timeout)
            charge = self._billed(exchange, reply, reservation.micros)
            return read_reply(provider, exchange, reply)
        except TimeoutError:
            raise ProviderError(Failure.TIMEOUT, f"after {timeout:g} s") from None
        except ProviderError as error:
            if error.billed is False:
                charge = 0
            raise
        finally:
            self._budget.settle(call, reservation, charge)

    async def _reserve_if_room(self, call: Call, provider: Provider, micros: int) -> Reservation | None:
        """None at the cap, where a smaller amount may still fit. A failing store is an error all the same."""
        try:
            return await self._budget.reserve(call, provider.name, micros)
        except BudgetUnavailable:
            raise
        except BudgetError:
            return None

    def _billed(self, exchange: Exchange[object], reply: Reply, reserved: int) -> int:
        """What the reply says that it cost or, where it does not say, what was reserved."""
        try:
            units = exchange.billed(reply)
            if units is None:
                return reserved
            micros = self._prices.micros(units)
        except _MISSHAPEN:
            return reserved
        # An absurd figure is a broken reply, and must not use up everyone's day.
        is_believable = 0 <= micros <= max(reserved * 1000, MICROS)
        return micros if is_believable else reserved
