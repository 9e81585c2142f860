"""Daily caps on spend. Amounts are in micros, which are millionths of a dollar.

A request's worst-case price is reserved before it is sent, and corrected afterwards. One item a day holds every
counter, so one conditional write checks the caller's cap and the deployment's together.
"""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass

from searchport.access.prices import MICROS, dollars
from searchport.call import Call, Caller
from searchport.errors import BudgetError, StoreError
from searchport.store.protocol import Store
from searchport.util.clock import DAY, Clock, moment, timestamp

# Thirteen months, so that a month can be compared with the same one a year before.
KEEP_SECONDS = 397 * DAY
_GROUP = "usage"
# A day's counters are this one, "<caller id>" and "<caller id>/<provider>".
_DEPLOYMENT = "all"


class BudgetUnavailable(BudgetError):
    """The store did not say whether there is room. Unlike a full cap, this would stop a cheaper request too."""


@dataclass(frozen=True)
class Reservation:
    """Money taken out of one day's caps."""

    day: str
    provider: str
    micros: int


@dataclass(frozen=True)
class Usage:
    """What one caller spent at one provider on one day."""

    day: str
    caller_id: str
    provider: str
    micros: int


@dataclass(frozen=True)
class Standing:
    """One caller's day so far."""

    spent: int
    by_provider: dict[str, int]
    cap: int
    # What can still be spent under both the caller's cap and the deployment's.
    left: int
    resets: str


def utc_day(seconds: float) -> str:
    """The date that names a day's counters."""
    return moment(seconds).date().isoformat()


class Budget:
    """The deployment's cap of `daily_usd`, and each caller's own. `stack` is named in advice on raising a cap."""

    def __init__(self, store: Store, clock: Clock, daily_usd: float, stack: str = "") -> None:
        self._store = store
        self._clock = clock
        self._deployment_cap = round(daily_usd * MICROS)
        self._stack = stack

    async def reserve(self, call: Call, provider: str, micros: int) -> Reservation:
        """Like `hold`, and also counts the amount in the call's own cost. If it is cancelled, nothing stays held."""
        holding = asyncio.create_task(self.hold(call.caller, provider, micros))
        try:
            # A write that is on its way cannot be called back, so it has to be seen through and then undone.
            reservation = await asyncio.shield(holding)
        except asyncio.CancelledError:
            call.defer(self._release_once_held(call.caller, holding))
            raise
        call.charge(micros)
        return reservation

    def settle(self, call: Call, reservation: Reservation, micros: int) -> None:
        """Corrects a reservation to what was really billed, on the day that it was made. Zero refunds it."""
        correction = micros - reservation.micros
        if correction:
            call.charge(correction)
            call.defer(self._add(call.caller, reservation.day, reservation.provider, correction))

    async def hold(self, caller: Caller, provider: str, micros: int) -> Reservation:
        """Takes an amount out of both caps. Raises `BudgetError` if either has no room, or cannot be checked."""
        reservation = Reservation(self._today(), provider, micros)
        if not micros:
            return reservation
        caps = {_DEPLOYMENT: self._deployment_cap, caller.id: self._cap_of(caller)}
        try:
            if await self._add(caller, reservation.day, provider, micros, caps):
                return reservation
            raise BudgetError(await self._refusal(caller, micros))
        except StoreError as error:
            message = f"The budget could not be checked, so no paid request was sent: {error}."
            raise BudgetUnavailable(message) from None

    async def release(self, caller: Caller, reservation: Reservation) -> None:
        """Gives back what `hold` took."""
        if reservation.micros:
            await self._add(caller, reservation.day, reservation.provider, -reservation.micros)

    def book(self, call: Call, provider: str, micros: int) -> None:
        """Counts money that has already been spent, whether or not the caps have room for it.

        What passes the caller's own cap does not count against the deployment's, or one key could lock out the rest.
        """
        call.defer(self._add_spent(call.caller, self._today(), provider, micros))

    async def standing(self, caller: Caller) -> Standing:
        counters = await self._todays_counters()
        by_provider = {}
        for name, micros in counters.items():
            caller_id, _, provider = name.partition("/")
            if caller_id == caller.id and provider and micros:
                by_provider[provider] = micros

        spent = counters.get(caller.id, 0)
        cap = self._cap_of(caller)
        left_to_deployment = self._deployment_cap - counters.get(_DEPLOYMENT, 0)
        left = max(0, min(cap - spent, left_to_deployment))
        return Standing(spent, by_provider, cap, left, self._next_reset())

    async def usage(self, days: int) -> list[Usage]:
        """Everyone's spend today and on the days before it, oldest first."""
        first_day = utc_day(self._clock() - (days - 1) * DAY)
        rows = []
        for item in await self._store.list(_GROUP, start=first_day):
            for name, micros in sorted(item.value.items()):
                caller_id, _, provider = name.partition("/")
                if provider and micros:
                    rows.append(Usage(item.name, caller_id, provider, micros))
        return rows

    async def _add(
        self, caller: Caller, day: str, provider: str, micros: int, caps: dict[str, int] | None = None
    ) -> bool:
        amounts = {_DEPLOYMENT: micros, caller.id: micros, f"{caller.id}/{provider}": micros}
        return await self._store.add(_GROUP, day, amounts, KEEP_SECONDS, caps=caps)

    async def _release_once_held(self, caller: Caller, holding: Awaitable[Reservation]) -> None:
        with suppress(BudgetError):
            await self.release(caller, await holding)

    async def _add_spent(self, caller: Caller, day: str, provider: str, micros: int) -> None:
        if not await self._add(caller, day, provider, micros, {caller.id: self._cap_of(caller)}):
            await self._store.add(_GROUP, day, {caller.id: micros, f"{caller.id}/{provider}": micros}, KEEP_SECONDS)

    async def _refusal(self, caller: Caller, micros: int) -> str:
        """Says which cap is full, and how to raise it."""
        if await self._is_at_own_cap(caller, micros):
            full_cap = f"This key's daily cap of {dollars(self._cap_of(caller))}"
            stack_option = f" --stack {self._stack}" if self._stack else ""
            remedy = f'`searchport keys cap "{caller.name}" --daily-usd N{stack_option}`'
        else:
            full_cap = f"The deployment's daily cap of {dollars(self._deployment_cap)}"
            remedy = "SEARCH_DAILY_USD (the stack's DailyUsd parameter)"
        return (
            f"{full_cap} leaves no room for this request ({dollars(micros)}). "
            f"It resets at {self._next_reset()}; the owner can raise it with {remedy}. Cached results are still free."
        )

    async def _is_at_own_cap(self, caller: Caller, micros: int) -> bool:
        own_cap = self._cap_of(caller)
        if own_cap >= self._deployment_cap:
            return False
        counters = await self._todays_counters()
        return counters.get(caller.id, 0) + micros > own_cap

    async def _todays_counters(self) -> dict[str, int]:
        item = await self._store.get(_GROUP, self._today())
        return item.value if item else {}

    def _cap_of(self, caller: Caller) -> int:
        if caller.daily_usd is None:
            return self._deployment_cap
        return round(caller.daily_usd * MICROS)

    def _today(self) -> str:
        return utc_day(self._clock())

    def _next_reset(self) -> str:
        tomorrow = self._clock() // DAY + 1
        return timestamp(tomorrow * DAY)
