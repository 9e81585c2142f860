"""What the replies have in common."""

from typing import Any

from pydantic_core import to_json

from searchport.api.layout.common import note_lines

__all__ = ["dumps", "note_lines"]


def dumps(value: Any) -> str:
    return to_json(value).decode()
