"""Turning billable units into money. Each adapter lists its own prices, and `SEARCH_PRICES` overrides any of them."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from searchport.errors import BadInput

# Money is counted in millionths of a dollar, so that counters are whole numbers.
MICROS = 1_000_000

# How many of each unit. The unit "usd" is for a cost that is already in dollars.
Units = Mapping[str, float]


class Price(NamedTuple):
    """What one unit costs on its vendor's dearest plan."""

    usd: float
    per: str


class Prices:
    """A table of prices with the owner's own laid over it. Raises `BadInput` if one of those names no unit."""

    def __init__(self, overrides: Mapping[str, float], table: Mapping[str, Price]) -> None:
        if unknown := overrides.keys() - table.keys():
            raise BadInput(f"SEARCH_PRICES: no price is named {min(unknown)}; the names are {', '.join(table)}")
        self._usd = {unit: price.usd for unit, price in table.items()}
        self._usd.update(overrides, usd=1.0)

    def micros(self, units: Units) -> int:
        """The cost of these units, rounded up."""
        usd = sum(self._usd[unit] * count for unit, count in units.items())
        # Without the first rounding, an error in a float's last digit would be rounded up to a whole micro.
        return math.ceil(round(usd * MICROS, 3))


def dollars(micros: float) -> str:
    """An amount for people to read: cents always, and smaller digits only where there are any."""
    if not micros:
        return "$0"
    whole, _, fraction = f"{micros / MICROS:.6f}".partition(".")
    return f"${whole}.{fraction.rstrip('0').ljust(2, '0')}"
