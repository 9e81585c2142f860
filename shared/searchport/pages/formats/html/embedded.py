"""The article of a page that is empty without JavaScript, when the page carries it as data."""

import html
import re
from collections.abc import Iterator
from typing import Any

from turbohtml import Document as Tree

from searchport.pages.formats.html.structured import JsonObject, as_list, objects, parsed, text_of
from searchport.pages.formats.html.tree import HEADING_TAGS, LITTLE_TEXT, text_size

_ASSIGNED_STATE = re.compile(
    r"\s*+(?:window\.|self\.|var |let |const )(?:__\w++|\w*?(?:STATE|DATA|State|Data)_*+)\s*+=\s*+(?=\{)"
)
_BODY_KEY = re.compile(
    r"(?:article|post|page|raw|full)?_?(?:body|content|html|markdown|text|paragraphs)_?(?:html)?", re.IGNORECASE
)
_TITLE_KEYS = ("headline", "title", "name")
_MARKUP = re.compile(r"</(?:p|div|h[1-6]|li|section|table)>|<br\b", re.IGNORECASE)
_CODE = re.compile(r"\s*+(?:[{\[]\W|function\b|\"use strict|/\*|var |const |import )")
_MARKDOWN_HEADING = re.compile(r"(#{1,6}) ")
_FENCED = re.compile(r"^```\w*+\n((?:(?!```).*+\n)*+)```", re.MULTILINE)
# The kinds of block in the JSON that rich-text editors store.
_BLOCK_TAGS = {
    "paragraph": "p", "block": "p", "heading": "h2", "heading-1": "h1", "heading-2": "h2", "heading-3": "h3",
    "list-item": "li", "listItem": "li", "listitem": "li", "blockquote": "blockquote", "codeBlock": "pre",
}  # fmt: skip
_DEEPEST_RICH_TEXT = 20
_SHORTEST_DECLARED_BODY = 50


def embedded_article(tree: Tree, items: list[JsonObject]) -> str:
    """The article as HTML, or nothing. `items` is the page's JSON-LD."""
    candidates = list(_bodies(items))
    if not candidates:
        candidates = list(_bodies(objects(list(_app_states(tree)))))
    if not candidates:
        return ""
    markup, owner = max(candidates, key=lambda candidate: len(candidate[0]))
    title = next(filter(None, (text_of(_unwrapped(owner.get(key))) for key in _TITLE_KEYS)), "")
    if title and "<h1" not in markup:
        return f"<h1>{html.escape(title)}</h1>{markup}"
    return markup


def _app_states(tree: Tree) -> Iterator[Any]:
    for script in tree.select("script:not([src], [type*='ld+json' i])"):
        source = script.text
        if "json" in (script.attr("type") or ""):
            state = parsed(source)
            yield _unflattened(state) if script.attr("id") == "__NUXT_DATA__" else state
        elif assignment := _ASSIGNED_STATE.match(source):
            yield parsed(source[assignment.end() :])
    for mount in tree.select("[data-page^='{'], [data-props^='{'], [data-react-props^='{']"):
        yield parsed(mount.attr("data-page") or mount.attr("data-props") or mount.attr("data-react-props") or "")


def _unflattened(state: Any) -> list[JsonObject]:
    """The objects of a state that is one flat list, in which each field holds the position of its value."""
    cells = as_list(state)
    strings = {position: cell for position, cell in enumerate(cells) if isinstance(cell, str)}
    return [
        {key: strings.get(position) for key, position in cell.items() if isinstance(position, int)}
        for cell in cells
        if isinstance(cell, dict)
    ]


def _bodies(items: Iterator[JsonObject] | list[JsonObject]) -> Iterator[tuple[str, JsonObject]]:
    """Each long text that has a title beside it or several paragraphs. Any other may be a notice or a label."""
    for item in items:
        is_titled = "articleBody" in item or any(key in item for key in _TITLE_KEYS)
        for key, value in item.items():
            if len(key) < 30 and _BODY_KEY.fullmatch(key):
                markup = _as_html(value)
                least = _SHORTEST_DECLARED_BODY if key == "articleBody" else LITTLE_TEXT
                if text_size(markup) >= least and (is_titled or markup.count("</p>") > 2):
                    yield markup, item


def _unwrapped(value: Any) -> Any:
    """Content systems put a field's value in an object beside its other forms."""
    if isinstance(value, dict):
        return value.get("html") or value.get("rendered") or value.get("json") or value
    return value


def _as_html(value: Any) -> str:
    value = _unwrapped(value)
    if isinstance(value, list) and all(isinstance(paragraph, str) for paragraph in value):
        value = "\n".join(value)
    if not isinstance(value, str):
        return _rich_text(value, _DEEPEST_RICH_TEXT)
    if _CODE.match(value):
        return ""
    if "&lt;/p&gt;" in value and not _MARKUP.search(value):
        value = html.unescape(value)
    return value if _MARKUP.search(value) else _paragraphs(value)


def _paragraphs(text: str) -> str:
    """Plain text or Markdown, of which the headings and listings are worth telling apart."""
    blocks = []
    for number, part in enumerate(_FENCED.split(text)):
        if number % 2:
            blocks.append(f"<pre>{html.escape(part)}</pre>")
            continue
        for line in filter(str.strip, html.unescape(part).splitlines()):
            heading = _MARKDOWN_HEADING.match(line)
            tag = f"h{len(heading[1])}" if heading else "p"
            blocks.append(f"<{tag}>{html.escape(line[heading.end() :] if heading else line)}</{tag}>")
    return "".join(blocks)


def _rich_text(value: Any, depth: int) -> str:
    """A tree of blocks whose leaves hold the text."""
    pieces = []
    for node in as_list(value):
        if not isinstance(node, dict) or depth == 0:
            continue
        kind = text_of(node.get("nodeType") or node.get("_type") or node.get("type"))
        text = node.get("text") or node.get("value")
        if isinstance(text, str):
            inner = html.escape(text)
        else:
            inner = _rich_text(node.get("children") or node.get("content"), depth - 1)
        style = text_of(node.get("style"))
        tag = style if style in HEADING_TAGS else _BLOCK_TAGS.get(kind)
        pieces.append(f"<{tag}>{inner}</{tag}>" if tag else inner)
    return "".join(pieces)
