"""Reading the fields of a provider's reply, any of which may be missing, huge or of the wrong type."""

import math
import re
from itertools import islice
from typing import Any

from searchport.providers.exchange import given
from searchport.util import urls
from searchport.util.markdown import from_markdown
from searchport.util.text import clip, from_html, one_line

SNIPPET_CHARS = 300
# Enough Markdown to leave a whole snippet once its links and marks are gone.
_EXTRACT_CHARS = 10 * SNIPPET_CHARS
_LINE_CHARS = 500
_NAME_CHARS = 80
_MOST_ITEMS = 20
# No API gives more in one reply, and each row costs time to read.
_MOST_ROWS = 200

_CODE_SPAN = re.compile(r"(`[^`]+`)")
# What vendors put between the passages of one page.
GAP = re.compile(r"\[\.\.\.\]|^\.\.\.$", re.MULTILINE)
# Extracts run a page's lines together, which leaves headings' marks in the middle of one.
_INLINE_HEADING = re.compile(r"(?<=\s)#{2,6} |(?<=[.!?] )# ")
_ITALIC = re.compile(r"(?<![\w*])\*(?=[^\s*])([^*\n]{1,500})(?<=\S)\*(?![\w*])")

Row = dict[str, Any]


def line(value: Any, limit: int = _LINE_CHARS) -> str:
    """A provider's text as one safe line; "" for anything that is not text or a number."""
    if type(value) not in (str, int, float):
        return ""
    # Cut roughly first, so that a huge field costs no more than a short one.
    return clip(one_line(str(value)[: limit * 8]), limit)


def extract(value: Any) -> str:
    """Passages of a page's Markdown, or a list of them, as plain text: enough for a snippet."""
    # Each passage starts a line, where a heading's or a list's mark is known for what it is.
    text = " …\n".join(each[:_EXTRACT_CHARS] for each in texts(value))[:_EXTRACT_CHARS]
    # Markdown may hold HTML, except in code, where a tag is what the page is about.
    parts = _CODE_SPAN.split(text)
    parts[::2] = [from_html(prose) for prose in parts[::2]]
    text = from_markdown(GAP.sub("…", "".join(parts)))
    text = _INLINE_HEADING.sub("", text)
    return _ITALIC.sub(r"\1", text)


def texts(value: Any) -> list[str]:
    """The strings in a field that holds one or a list of them."""
    values = value[:_MOST_ITEMS] if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str) and each]


def pick(row: Any, **fields: str) -> Row:
    """A row's fields under our names, each given as `ours="theirs"`."""
    source = row if isinstance(row, dict) else {}
    return {ours: source.get(theirs) for ours, theirs in fields.items()}


def cleaned(value: Any, depth: int = 3) -> Any:
    """A provider's nested fields, bounded, with all text made safe and what is empty left out."""
    if isinstance(value, str):
        is_link = value.startswith(("http://", "https://")) and " " not in value
        return urls.tidy(value) if is_link else line(value)
    if isinstance(value, dict) and depth:
        present = ((name, each) for name, each in value.items() if each is not None)
        return given({line(name, _NAME_CHARS): cleaned(each, depth - 1) for name, each in islice(present, _MOST_ITEMS)})
    if isinstance(value, list | tuple) and depth:
        items = (cleaned(each, depth - 1) for each in value[:_MOST_ITEMS])
        return [item for item in items if item]
    if isinstance(value, int | float) and abs(value) < 1e30 and math.isfinite(value):
        return value
    return None


def listed(value: Any) -> list[Any]:
    """An optional list, whose shape is no reason to lose the results beside it."""
    return value if isinstance(value, list) else []


def first(value: Any) -> Any:
    """The first item of an optional list, or None."""
    return next(iter(listed(value)), None)


def rows(value: Any) -> list[Row]:
    """The objects in a reply's main list. Anything else in its place is an unreadable reply, not an empty one."""
    objects = [row for row in listed(value)[:_MOST_ROWS] if isinstance(row, dict)]
    if not objects and value != []:
        raise TypeError("expected a list of objects")
    return objects


def warning_notes(value: Any, key: str) -> list[str]:
    """Notes for the warnings in a reply that succeeded: text, or objects with a `message`. `key` is never repeated."""
    warnings = value[:3] if isinstance(value, list) else [value]
    notes = []
    for warning in filter(None, warnings):
        message = warning.get("message") if isinstance(warning, dict) else warning
        if key and isinstance(message, str):
            message = message.replace(key, "…")
        words = line(message, 200)
        notes.append(f'it warned "{words}"' if words else "it warned that the search was not made just as asked")
    return list(dict.fromkeys(notes))
