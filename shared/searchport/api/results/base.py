"""What results are built from."""

from operator import not_
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from searchport.util.text import clip, count_within, one_line

# Stands beside page text in JSON, where the quoting is its frame.
UNTRUSTED = "untrusted web content"
# How much of a long query or question is repeated back.
ECHO_CHARS = 200
_MOST_NOTES = 25
_NOTES_TOKENS = 5000


class Model(BaseModel):
    """A result, or a part of one. `model_dump(mode="json")` gives the tool's JSON reply."""

    # Built on first use, since a call needs only a few of them and start-up is billed.
    model_config = ConfigDict(frozen=True, defer_build=True)


def optional(default: Any = None) -> Any:
    """A field that JSON leaves out when it is empty."""
    # pydantic would deep-copy an empty list or dict for every result.
    if isinstance(default, list | dict):
        return Field(default_factory=type(default), exclude_if=not_)
    return Field(default, exclude_if=not_)


def unless_none() -> Any:
    """A field that JSON leaves out when it was not asked for, but shows when it is empty."""
    return Field(None, exclude_if=lambda value: value is None)


def internal(default: Any) -> Any:
    """A field that only the renderers use. JSON never has it."""
    return Field(default, exclude=True, repr=False)


def tidy_notes(*groups: "list[str] | tuple[str, ...]") -> list[str]:
    """The notes as distinct single lines, bounded in length and number."""
    lines = list(dict.fromkeys(clip(one_line(note), 600) for group in groups for note in group))
    fitting = count_within(lines[:_MOST_NOTES], _NOTES_TOKENS)
    left_out = len(lines) - fitting - 1
    if left_out <= 0:
        return lines
    # The last note is kept, because it says how to go on.
    return [*lines[:fitting], f"{left_out} more notes were left out", lines[-1]]
