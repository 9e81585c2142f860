"""The data that a page carries for programs: JSON-LD, <meta> tags, and the state of its JavaScript app."""

import html
import json
from collections import deque
from collections.abc import Iterator
from typing import Any

from turbohtml import Document as Tree

JsonObject = dict[str, Any]
# The contents of the <meta> tags, by name in lower case.
MetaTags = dict[str, list[str]]

_LONGEST_JSON = 3_000_000
_MOST_OBJECTS = 20_000
# What these keys hold is about something else: another article, a reader's remark, the publisher.
_ASIDES = frozenset(("comment", "review", "reviews", "itemListElement", "isRelatedTo", "citation", "suggestedAnswer"))


def parsed(source: str) -> Any:
    """The JSON value, or None. Generators leave raw line breaks in strings, and comment marks around the whole."""
    text = source.strip().removeprefix("//").removeprefix("<![CDATA[").removeprefix("<!--").lstrip()
    if len(text) > _LONGEST_JSON:
        return None
    try:
        return json.JSONDecoder(strict=False).raw_decode(text)[0]
    except (ValueError, RecursionError):
        return None


def objects(value: Any) -> Iterator[JsonObject]:
    """The objects in a JSON value, outermost first."""
    pending = deque([value])
    for _ in range(_MOST_OBJECTS):
        if not pending:
            return
        item = pending.popleft()
        if isinstance(item, list):
            pending.extend(each for each in item if isinstance(each, dict | list))
        elif isinstance(item, dict):
            yield item
            pending.extend(each for key, each in item.items() if isinstance(each, dict | list) and key not in _ASIDES)


def json_ld(tree: Tree) -> list[JsonObject]:
    scripts = tree.select("script[type*='ld+json' i]")
    return list(objects([parsed(script.text) for script in scripts]))


def type_of(item: JsonObject) -> str:
    """The item's schema.org types, as one string."""
    kinds = item.get("@type")
    return " ".join(text_of(kind) for kind in kinds) if isinstance(kinds, list) else text_of(kinds)


def text_of(value: Any) -> str:
    """A string or a number as text, and anything else as nothing."""
    if isinstance(value, str):
        return html.unescape(value).strip()
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return str(value) if is_number else ""


def as_list(value: Any) -> list[Any]:
    """JSON-LD writes a list of one as the item itself."""
    return value if isinstance(value, list) else [value]


def meta_tags(tree: Tree) -> MetaTags:
    tags: MetaTags = {}
    for meta in tree.select("meta[content]:not(body [itemprop])"):
        name = meta.attr("property") or meta.attr("name") or meta.attr("itemprop") or meta.attr("http-equiv") or ""
        if content := (meta.attr("content") or "").strip():
            tags.setdefault(name.lower(), []).append(content)
    return tags


def tagged(tags: MetaTags, names: str) -> Iterator[str]:
    return (content for name in names.split() for content in tags.get(name, ()))


def values(items: list[JsonObject], *keys: str) -> Iterator[str]:
    return (text_of(item[key]) for key in keys for item in items if key in item)
