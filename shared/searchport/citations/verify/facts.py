"""Figures in a form that is the same for every way of writing one."""

from collections.abc import Set
from dataclasses import dataclass
from decimal import Decimal

# The units of an `Amount`, besides the signs of the currencies and the units of measurement.
PERCENT = "%"
# The number as such, whether or not a currency or a measure stood beside it.
ANY_UNIT = ""
# The number where neither stood beside it.
NO_UNIT = "none"


@dataclass(frozen=True)
class Amount:
    value: Decimal
    unit: str = ANY_UNIT


@dataclass(frozen=True)
class Date:
    """Zero stands for a part that is not asserted. `yearless` is a date that was written without its year."""

    year: int
    month: int
    day: int
    yearless: bool = False


@dataclass(frozen=True)
class Version:
    """Digits that are compared as they are written, such as 3.11.7, the 3.10 of Python 3.10 or the 100 of H100."""

    text: str


Fact = Amount | Date | Version


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    # In a claim: what it may mean. A source supports it by having every fact of any one reading.
    readings: tuple[frozenset[Fact], ...]
    # In a source: all that it supports.
    facts: frozenset[Fact]
    # Part of a name such as COVID-19, which is no claim of the sentence that it stands in.
    in_name: bool = False

    def is_supported_by(self, facts: Set[Fact]) -> bool:
        return any(reading <= facts for reading in self.readings)
