"""What the replies have in common."""

from typing import Any

from pydantic_core import to_json


def dumps(value: Any) -> str:
    return to_json(value).decode()
