"""What every reply has in common: its size limit, its JSON, and the frame around text from the web."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from pydantic_core import to_json

from searchport.util.text import clip, count_within, one_line, tokens

# Under 50,000, by enough that even random letters come to fewer than 25,000 tokens.
MAX_CHARS = 46_000
MAX_TOKENS = 24_500
# Beside page text in JSON, where the quoting is its frame.
UNTRUSTED = "untrusted web content"
# How much of a long query or question is repeated back.
ECHO_CHARS = 200
_MOST_NOTES = 25
_NOTES_TOKENS = 5000
_OUR_TAG = re.compile(r"<(?=\s{0,8}/?\s{0,8}untrusted)", re.IGNORECASE)


def dumps(value: Any) -> str:
    return to_json(value).decode()


def fits(reply: str, max_chars: int = MAX_CHARS, max_tokens: int = MAX_TOKENS) -> bool:
    # No character counts as more than four tokens.
    return len(reply) <= min(max_chars, MAX_CHARS) and (len(reply) * 4 <= max_tokens or tokens(reply) <= max_tokens)


def fitted(
    render: Callable[[int], str], most: int, *, least: int = 0, max_chars: int = MAX_CHARS, max_tokens: int = MAX_TOKENS
) -> str:
    """`render(n)` for the largest n up to `most` whose reply is within the limits."""
    if fits(reply := render(most), max_chars, max_tokens):
        return reply
    low, high = min(least, most), most - 1
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if fits(render(middle), max_chars, max_tokens) else (low, middle - 1)
    return render(low)


def over_max_chars(max_chars: int) -> str:
    return f"the shortest useful reply is longer than max_chars={max_chars}"


def tidy_notes(notes: Iterable[str]) -> list[str]:
    """Distinct single lines, bounded in length and number."""
    lines = list(dict.fromkeys(clip(one_line(note), 600) for note in notes))
    fitting = count_within(lines[:_MOST_NOTES], _NOTES_TOKENS)
    # The last one says how to go on.
    more = len(lines) - fitting - 1
    return [*lines[:fitting], f"{more} more notes were left out", lines[-1]] if more > 0 else lines


def note_lines(notes: Iterable[str]) -> list[str]:
    return [f"Note: {note}" for note in tidy_notes(notes)]


def untrusted(text: str) -> str:
    """Page text in a frame that it cannot close or copy."""
    return f"<untrusted-page>\n{_OUR_TAG.sub('&lt;', text)}\n</untrusted-page>"


def part_end(content: str, start: int, size: int) -> int:
    """Where a part of at most `size` characters ends: at a paragraph, a line or a word, if one is near."""
    end = start + size
    if end >= len(content):
        return len(content)
    breaks = (at + len(mark) for mark in ("\n\n", "\n", " ") if (at := content.rfind(mark, end - size // 10, end)) >= 0)
    return next(breaks, end)
