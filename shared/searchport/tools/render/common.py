"""What the replies have in common."""

from collections.abc import Iterable
from typing import Any

from pydantic_core import to_json

from searchport.access.prices import MICROS, dollars


def dumps(value: Any) -> str:
    return to_json(value).decode()


def note_lines(notes: Iterable[str]) -> list[str]:
    return [f"Note: {note}" for note in notes]


def usd(amount: float) -> str:
    return dollars(amount * MICROS)
