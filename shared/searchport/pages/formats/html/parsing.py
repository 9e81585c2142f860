"""From markup to a tree whose size and depth are bounded."""

import re

from turbohtml import Document as Tree
from turbohtml import Element, parse

from searchport.pages.formats.html.tree import BLOCK_TAGS, child_elements

# An element takes about 400 bytes by the time it is written, and they must all fit in the worker's memory.
MAX_ELEMENTS = 600_000
# Real layouts stay well above this depth. Below it lie the remains of tags that were never closed.
_DEEPEST = 80
_TOO_DEEP = "/".join("*" * _DEEPEST)
# Down there, an element with fewer levels than this inside it is still a paragraph, a list or a table, and stays whole.
_TALL = "/".join("*" * 8)
_HIDDEN = "[hidden], .hidden, .d-none, [style*='display:none' i], [style*='display: none' i]"

# In HTML these elements ignore the slash of `<script/>`, and take the rest of the page as their own text.
_RAW_TEXT_TAGS = "script|style|title|textarea|iframe|noscript|noframes|template|select|object|video|audio|canvas"
_ATTRIBUTES = r"""(?:\s(?:[^<>"'/]++|"[^<"]*+"|'[^<']*+'|/(?!>))*+)?"""
_SELF_CLOSED_RAW_TEXT = re.compile(rf"<({_RAW_TEXT_TAGS})({_ATTRIBUTES})/>(?!\s*+</\1)")
_SELF_CLOSED_IN_XHTML = re.compile(rf"<(a|span|div|p|i|b|em|code|pre|sup|sub|del|h[1-6])({_ATTRIBUTES})/>")
_NO_OPENING_TAG = "(?:[^<]++|</)*+"
_XHTML = re.compile(r"<\?xml|xmlns=.http://www\.w3\.org/1999/xhtml")


def within_element_limit(html: str) -> str:
    """The start of the markup, up to `MAX_ELEMENTS` opening tags."""
    if len(html) <= MAX_ELEMENTS or html.count("<") - html.count("</") <= MAX_ELEMENTS:
        return html
    start = re.match(f"(?:{_NO_OPENING_TAG}<){{{MAX_ELEMENTS}}}+{_NO_OPENING_TAG}", html)
    return start[0] if start else html


def parse_page(html: str) -> tuple[Tree, Element]:
    """The page's tree, and its <body> or <frameset>."""
    tree = parse(_close_empty_elements(html), positions=False, allow_declarative_shadow_roots=False)
    body = next(tree.iter_elements(("body", "frameset")))
    bound_depth(body)
    return tree, body


def _close_empty_elements(html: str) -> str:
    is_xhtml = _XHTML.search(html, 0, 1000) is not None
    # No site could keep such a tag in a page that browsers read as HTML, so the rest of one is not searched.
    if is_xhtml or _SELF_CLOSED_RAW_TEXT.search(html, 0, 20_000):
        html = _SELF_CLOSED_RAW_TEXT.sub(r"<\1\2></\1>", html)
    if is_xhtml:
        html = _SELF_CLOSED_IN_XHTML.sub(r"<\1\2></\1>", html)
    return html


def bound_depth(body: Element) -> None:
    """Lifts out what is nested too deep, keeping its text and order.

    Later steps measure each element's text and walk the tree by recursion, so depth multiplies their cost.
    """
    deep = body.xpath(_TOO_DEEP)
    pending = [(node, False) for node in deep if isinstance(node, Element)] if isinstance(deep, list) else []
    while pending:
        element, in_hidden = pending.pop()
        if element.xpath_one(_TALL) is None:
            continue
        # The outermost hidden box stays, or its text would come into view.
        hides = not in_hidden and element.matches(_HIDDEN)
        pending += [(child, in_hidden or hides) for child in child_elements(element)]
        if hides:
            continue
        if element.tag in BLOCK_TAGS:
            element.insert_before(Element("div", {"id": element.attr("id") or ""}))
            element.insert_after(Element("div"))
        element.unwrap()
