"""Sends one exchange: reserves its price, keeps its time limit, reads its reply and settles."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import TypeVar

from searchport.access.budget import Budget, Reservation
from searchport.access.prices import Prices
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
    try:
        if reply.status // 100 == 2:
            return exchange.parse(reply)
        error = provider.failure(reply)
    except _MISSHAPEN as cause:
        log.debug("%s sent an unreadable reply (%s)", provider.name, type(cause).__name__)
        error = ProviderError(Failure.MALFORMED)
    if error.billed is None and reply.status // 100 != 2:
        # After a 408 or a 5xx the work may have been done all the same.
        error.billed = not provider.errors_are_free and (reply.status >= 500 or reply.status == 408)
    raise error


class Sender:
    def __init__(self, transport: Transport, budget: Budget, prices: Prices) -> None:
        self._transport, self._budget, self._prices = transport, budget, prices

    @asynccontextmanager
    async def prepaid(
        self, call: Call, provider: Provider, exchanges: Sequence[Exchange[T]]
    ) -> AsyncIterator[dict[Exchange[T], Reservation]]:
        """Reservations for several requests in one write or, near the cap, for as many of the first as fit.

        Those still in the dictionary afterwards were never sent, and are refunded.
        """
        prices = {exchange: self._prices.micros(exchange.units) for exchange in exchanges}
        paid: dict[Exchange[T], Reservation] = {}
        try:
            try:
                whole = await self._budget.reserve(call, provider.name, sum(prices.values()))
                paid |= {exchange: replace(whole, micros=price) for exchange, price in prices.items()}
            except BudgetError:
                with suppress(BudgetError):
                    for exchange, price in prices.items():
                        paid[exchange] = await self._budget.reserve(call, provider.name, price)
            yield paid
        finally:
            while paid:
                self._budget.settle(call, paid.popitem()[1], 0)

    async def send(
        self, call: Call, provider: Provider, exchange: Exchange[T], timeout: float, paid: Reservation | None = None
    ) -> T:
        """A request that is cancelled or times out keeps its reservation, since the provider may still bill it."""
        reservation = paid or await self._budget.reserve(call, provider.name, self._prices.micros(exchange.units))
        charge = reservation.micros
        try:
            async with asyncio.timeout(timeout):
                reply = await self._transport.send(exchange.request, timeout)
            charge = self._billed(exchange, reply, charge)
            return read_reply(provider, exchange, reply)
        except TimeoutError:
            raise ProviderError(Failure.TIMEOUT, f"after {timeout:g} s") from None
        except ProviderError as error:
            charge = 0 if error.billed is False else charge
            raise
        finally:
            self._budget.settle(call, reservation, charge)

    def _billed(self, exchange: Exchange[object], reply: Reply, reserved: int) -> int:
        try:
            units = exchange.billed(reply)
            micros = reserved if units is None else self._prices.micros(units)
        except _MISSHAPEN:
            return reserved
        # An absurd figure is a broken reply, and must not use up everyone's day.
        return micros if 0 <= micros <= max(reserved * 1000, 1_000_000) else reserved
