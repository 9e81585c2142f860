"""What each billable unit costs. `SEARCH_PRICES` overrides any row."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from searchport.errors import BadInput

MICROS = 1_000_000


class Price(NamedTuple):
    """What one unit costs on its vendor's dearest plan."""

    usd: float
    per: str


# Dollars per unit at each vendor's dearest plan, and what the unit is.
PRICES: dict[str, tuple[float, str]] = {
    "serper": (0.001, "credit"),
    "tavily": (0.008, "credit"),
    "brave": (0.005, "request"),
    "exa": (0.007, "search of up to 10 results"),
    "exa_page": (0.001, "further result, or page read"),
    "firecrawl": (0.004, "credit"),
    "agentcore": (0.007, "search"),
    "model_input": (0.30, "million tokens sent to the research model"),
    "model_output": (2.50, "million tokens written by the research model"),
    "embedding": (0.15, "million tokens embedded"),
}

# How many of each unit. The unit "usd" is for a provider that reports dollars.
Units = Mapping[str, float]


class Prices:
    def __init__(self, overrides: Mapping[str, float], table: Mapping[str, tuple[float, str]] = {}) -> None:
        table = {**PRICES, **table}
        if unknown := overrides.keys() - table.keys():
            raise BadInput(f"SEARCH_PRICES: no price is named {min(unknown)}; the names are {', '.join(table)}")
        self._usd = {"usd": 1.0, **{name: usd for name, (usd, _) in table.items()}, **overrides}

    def micros(self, units: Units) -> int:
        return math.ceil(round(sum(self._usd[unit] * count for unit, count in units.items()) * MICROS, 3))


def dollars(micros: float) -> str:
    """Cents always, and smaller digits only where there are any."""
    whole, _, fraction = f"{micros / MICROS:.6f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}" if micros else "$0"
