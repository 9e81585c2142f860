"""Daily caps on provider spend.

One item a day holds every counter, so one conditional write checks the caller's cap and the deployment's together.
"""

from dataclasses import dataclass

from searchport.access.prices import MICROS, dollars
from searchport.call import Call, Caller
from searchport.errors import BudgetError, StoreError
from searchport.store.protocol import Store
from searchport.util.clock import DAY, Clock, moment, timestamp

_GROUP = "usage"
_KEEP = 397 * DAY
_ALL = "all"


@dataclass(frozen=True)
class Reservation:
    day: str
    provider: str
    micros: int


@dataclass(frozen=True)
class Usage:
    day: str
    caller_id: str
    provider: str
    micros: int


@dataclass(frozen=True)
class Standing:
    """One caller's day so far, in millionths of a dollar."""

    spent: int
    by_provider: dict[str, int]
    cap: int
    left: int
    resets: str


class Budget:
    def __init__(self, store: Store, clock: Clock, daily_usd: float, stack: str = "") -> None:
        self._stack_option = f" --stack {stack}" if stack else ""
        self._store, self._clock = store, clock
        self._cap = round(daily_usd * MICROS)

    async def reserve(self, call: Call, provider: str, micros: int) -> Reservation:
        """Counts a request at its worst-case price before it is sent."""
        reservation = await self.hold(call.caller, provider, micros)
        call.charge(micros)
        return reservation

    def settle(self, call: Call, reservation: Reservation, micros: int) -> None:
        """Corrects a reservation to what was really billed. Zero refunds it."""
        if change := micros - reservation.micros:
            call.charge(change)
            call.defer(self._add(call.caller, reservation, change))

    async def hold(self, caller: Caller, provider: str, micros: int) -> Reservation:
        """Takes an amount out of both caps. Raises `BudgetError` if either has no room, or cannot be checked."""
        reservation = Reservation(self._day(), provider, micros)
        caps = {_ALL: self._cap, caller.id: self._cap_of(caller)}
        try:
            if micros and not await self._add(caller, reservation, micros, caps):
                raise BudgetError(await self._refusal(caller, micros))
        except StoreError as error:
            raise BudgetError(f"The budget could not be checked, so nothing was spent: {error}. Try again.") from None
        return reservation

    async def release(self, caller: Caller, reservation: Reservation) -> None:
        await self._add(caller, reservation, -reservation.micros)

    async def standing(self, caller: Caller) -> Standing:
        counters = await self._today()
        spent, cap, prefix = counters.get(caller.id, 0), self._cap_of(caller), f"{caller.id}/"
        by_provider = {name.removeprefix(prefix): n for name, n in counters.items() if name.startswith(prefix) and n}
        left = max(0, min(cap - spent, self._cap - counters.get(_ALL, 0)))
        return Standing(spent, by_provider, cap, left, self._resets())

    async def usage(self, days: int) -> list[Usage]:
        items = await self._store.list(_GROUP, start=self._day(ago=days - 1))
        return [
            Usage(item.name, name.partition("/")[0], name.partition("/")[2], micros)
            for item in items
            for name, micros in sorted(item.value.items())
            if "/" in name and micros
        ]

    async def _add(
        self, caller: Caller, reservation: Reservation, micros: int, caps: dict[str, int] | None = None
    ) -> bool:
        amounts = dict.fromkeys((_ALL, caller.id, f"{caller.id}/{reservation.provider}"), micros)
        return await self._store.add(_GROUP, reservation.day, amounts, _KEEP, caps=caps)

    async def _refusal(self, caller: Caller, micros: int) -> str:
        own = self._cap_of(caller)
        if own < self._cap and (await self._today()).get(caller.id, 0) + micros > own:
            whose, cap, how = (
                "This key's",
                own,
                f'`searchport keys cap "{caller.name}" --daily-usd N{self._stack_option}`',
            )
        else:
            whose, cap, how = "The deployment's", self._cap, "SEARCH_DAILY_USD (the stack's DailyUsd parameter)"
        return (
            f"{whose} daily cap of {dollars(cap)} leaves no room for this request ({dollars(micros)}). "
            f"It resets at {self._resets()}; the owner can raise it with {how}. Cached results are still free."
        )

    async def _today(self) -> dict[str, int]:
        item = await self._store.get(_GROUP, self._day())
        return item.value if item else {}

    def _cap_of(self, caller: Caller) -> int:
        return self._cap if caller.daily_usd is None else round(caller.daily_usd * MICROS)

    def _day(self, ago: int = 0) -> str:
        return moment(self._clock() - ago * DAY).date().isoformat()

    def _resets(self) -> str:
        return timestamp((self._clock() // DAY + 1) * DAY)
