"""Small measures and edits of an HTML tree, shared by the readers of its parts."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from turbohtml import Element, Node, Text

# Less text than this, as `size` counts it, is a label or a notice rather than something to read.
LITTLE_TEXT = 200
MAIN = "main, [role=main]"
HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
HEADINGS = ", ".join(HEADING_TAGS)
# Elements that start a new line, and mean nothing more in Markdown.
_PLAIN_BLOCKS = (
    "address article aside body caption center dd details dialog div fieldset figcaption figure footer form header "
    "hgroup legend main nav p search section summary tbody td tfoot th thead tr"
)
PLAIN_BLOCK_TAGS = frozenset(_PLAIN_BLOCKS.split())
BLOCK_TAGS = PLAIN_BLOCK_TAGS | {*HEADING_TAGS, "blockquote", "dl", "dt", "hr", "li", "ol", "pre", "table", "ul"}
BLOCKS = ", ".join(sorted(BLOCK_TAGS))

# What the repairs tell the later steps. Text inside this element is marked as hidden.
HIDDEN_TAG = "searchport-hidden"
# An element with this attribute is content, wherever it stands and whatever it is called.
KEEP = "data-searchport-keep"
# An element with this attribute stays with the page's own text, but has no say in where that is.
ADDENDUM = "data-searchport-addendum"
# An element with this attribute is a tab's panel, and has its label.
OPENED = "data-searchport-opened"
# An element with this attribute was hidden, and is shown because the page has little else.
REVEALED = "data-searchport-revealed"
# The value of `hidden` on text that is too small, too faint or too far off to see. No accordion closes in that way.
CONCEALED = "concealed"

CONTROLS = "form, button, [role=button], a:is([class*=btn], [class*=button])"
PROFILE_LINKS = "a:is([href*='/user' i], [href*='/member' i], [href*='/profile' i], [href*='/u/'])"
SCREEN_READER_ONLY = (
    ".sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text, .screen-reader-only, .show-for-sr, "
    "[class*=offscreen i], [class*=VisuallyHidden]"
)

_INTEGER = re.compile(r"\s*(-?[0-9]{1,9})(?![0-9])")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Classes that tell of an element's state, its subject or its looks: `has-sidebar`, `tag-social`, `lg:w-[--sidebar]`.
_NOT_A_DESCRIPTION = re.compile(
    r"(?<!\S)(?:(?:has|with|no|is|tag|category|show)[-_]|[^\s:\[(]*+[:\[(]|\S*?-(?:en|dis)abled)\S*+"
)
# Build tools add random names, whose letters may happen to spell "ad": `0ad7`, `css-1ad2x`.
_HASH = re.compile(r"(?<![^\W_])[a-z]{0,4}+\d++[a-z][^\W_]*+", re.IGNORECASE)
# How far to look past comments and white space for a neighbour.
_NEAR = 6


def text_size(text: str) -> int:
    """The bytes of text, less spaces: a measure that is about as fair to Chinese as to English."""
    return len(text.encode(errors="replace").translate(None, b" \t\r\n"))


def size(node: Node) -> int:
    return text_size(node.text)


def link_size(element: Element) -> int:
    """The size of the text that links to other pages. An address that is written out is a citation, and not counted."""
    links = element.iter_elements("a", include_self=True)
    labels = (link.text for link in links if not (link.attr("href") or "#").startswith("#"))
    return sum(text_size(label) for label in labels if not label.startswith(("http://", "https://")))


def has_text(node: Node) -> bool:
    return next(node.stripped_strings, None) is not None


def has_elements(element: Element, count: int) -> bool:
    return len(element.find_all(limit=count)) == count


def child_elements(node: Node) -> list[Element]:
    return [child for child in node.children if isinstance(child, Element)]


def parent_element(node: Node) -> Element | None:
    parent = node.parent
    return parent if isinstance(parent, Element) else None


def node_before(node: Node) -> Element | Text | None:
    """The previous sibling that is an element or has text."""
    return _first_filled(node.previous_siblings)


def node_after(node: Node) -> Element | Text | None:
    """The next sibling that is an element or has text."""
    return _first_filled(node.next_siblings)


def _first_filled(nodes: Iterator[Node]) -> Element | Text | None:
    for node in islice(nodes, _NEAR):
        if isinstance(node, Element) or (isinstance(node, Text) and node.data.strip()):
            return node
    return None


def integer(value: str | None, default: int) -> int:
    """The number that an attribute starts with."""
    found = _INTEGER.match(value or "")
    return int(found[1]) if found else default


def named(words: str, attributes: str = "class id") -> str:
    """A selector for the elements that have any of these words inside one of these attributes."""
    return ", ".join(f"[{attribute}*='{word}' i]" for word in words.split() for attribute in attributes.split())


def name_words(names: str) -> set[str]:
    """The words in a class list or an id, in lower case: `relatedPosts post_list` has three."""
    return {word.lower() for word in _NAME_WORD.findall(names)}


def class_words(names: str | None) -> frozenset[str]:
    """The words with which a class list or an id says what an element is."""
    return _class_words(names[:300]) if names else frozenset()


@lru_cache(maxsize=4096)
def _class_words(names: str) -> frozenset[str]:
    descriptions = _NOT_A_DESCRIPTION.sub("", names)
    words = name_words(descriptions)
    if "ad" in words:
        words = name_words(_HASH.sub("", descriptions))
    return frozenset(words)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def with_text(tag: str, text: str, attributes: dict[str, str] | None = None) -> Element:
    return Element(tag, attributes, [Text(text)])


def names_of(element: Element) -> str:
    return f"{element.attr('class') or ''} {element.attr('id') or ''}"


def nearest_ancestors(node: Node, count: int) -> list[Element]:
    return [ancestor for ancestor in islice(node.ancestors, count) if isinstance(ancestor, Element)]


def by_id(root: Element) -> dict[str, Element]:
    """The first element with each id, as a browser would find it."""
    return {element.attr("id") or "": element for element in reversed(root.select("[id]"))}


def outermost(elements: list[Element]) -> list[Element]:
    """Those of the elements that are not inside another of them."""
    chosen = set(elements)
    return [element for element in elements if chosen.isdisjoint(element.ancestors)]
