"""Clutter inside the main content: buttons, forms to fill in, and teasers for other pages."""

import re

from turbohtml import Element, Text

from searchport.pages.formats.html.tree import (
    HEADINGS,
    LITTLE_TEXT,
    link_size,
    nearest_ancestors,
    node_after,
    node_before,
    size,
)
from searchport.pages.formats.html.trimming import Trimmings

_ACTION = re.compile(
    r"(?:(?:post )?reply|quote|multi-?quote|like|share|tweet|report|edit|follow|save|flag|permalink|bookmark|print|copy"
    r"|close|subscribe|sign (?:in|up)|log ?in|back to top|top|next|prev|previous|quick (?:view|add|shop)|compare"
    r"|add to (?:cart|bag|basket|wish ?list|favou?rites|compare)|add a comment|improve this \w+|click to expand"
    r"|(?:read|learn|show|see|view|load) (?:more|less|all|details)|cop(?:y|ied) \w+(?: \w+)?|advertisement)\W*",
    re.IGNORECASE,
)
_BUBBLE = re.compile(r"tooltip[-_]*(?:text|content|bubble|body|inner|popup)", re.IGNORECASE)
_MOST_TEASER_BOXES = 10
_LONGEST_ACTION = 30
_TEASER_HEADING = re.compile(
    r"(?:related|similar|recommended|popular|trending|latest|recent|featured|more|other)\b.{0,20}"
    r"\b(?:articles|posts|stories|news|products|items|reads|reading|content|threads|topics|recipes|guides|resources)"
    r"|you (?:may|might) (?:also )?(?:like|enjoy|be interested)|(?:customers|people|others) (?:who|also) "
    r"|recently viewed|frequently bought|recommended for you|more from |more like this|read next|keep reading",
    re.IGNORECASE,
)


def drop_clutter(content: Element, trimmings: Trimmings) -> None:
    whole = size(content)
    _drop_teasers(content, trimmings, whole)
    _drop_forms(content, trimmings, whole)
    _drop_actions(content, trimmings)
    _drop_tooltips(content, trimmings)


def _drop_teasers(content: Element, trimmings: Trimmings, whole: int) -> None:
    """A box headed "You may also like". A manual's "See also" is part of its text, and has no such box."""
    headings = content.select(":is(h2, h3, h4, h5):not([id])")
    for heading in [each for each in headings if _TEASER_HEADING.match(each.text.strip()[:100])][:_MOST_TEASER_BOXES]:
        box = _box_headed_by(heading)
        if box is None or box.matches("section[id]:not([class])") or box.select_one("h1, pre"):
            continue
        amount = size(box)
        if link_size(box) > 0.2 * amount and amount < whole - 2 * LITTLE_TEXT:
            trimmings.remove(box)


def _box_headed_by(heading: Element) -> Element | None:
    """The innermost box that opens with the heading and holds more than it."""
    title = heading.text.strip()
    for box in nearest_ancestors(heading, 5):
        if not box.text.lstrip().startswith(title):
            return None
        if size(box) > size(heading) + _LONGEST_ACTION:
            return box
    return None


def _drop_forms(content: Element, trimmings: Trimmings, whole: int) -> None:
    """A form's prompts. Some sites wrap posts, or the whole page, in a form, which has no labels or is far larger."""
    for form in content.select("form:has(label):has(button)"):
        if size(form) < min(5 * LITTLE_TEXT, whole // 4) and form.select_one("h1, table, pre") is None:
            trimmings.remove(form)


def _drop_actions(content: Element, trimmings: Trimmings) -> None:
    """A link or button that stands alone and only says "Reply" or "Add to cart"."""
    for control in content.select(f":is(button, a):not(p > a, td a, pre *, :is({HEADINGS}, dt) *)"):
        text = control.text.strip()
        if len(text) > _LONGEST_ACTION or not _ACTION.fullmatch(text):
            continue
        # A link such as `copy` may be an entry in a list of commands, so it must look or act like a button.
        is_button = control.tag == "button" or control.matches("[role=button], [class], [rel~=nofollow], [href^='#']")
        in_sentence = any(isinstance(node, Text) for node in (node_before(control), node_after(control)))
        if is_button and not in_sentence and text[0].isupper() and control.select_one("code") is None:
            trimmings.remove(control)


def _drop_tooltips(content: Element, trimmings: Trimmings) -> None:
    """A bubble's text is written in the middle of the sentence that it explains."""
    for bubble in content.select(":is(span, div)[class*=tooltip i]"):
        if _BUBBLE.search(bubble.attr("class") or "") and size(bubble) < 3 * LITTLE_TEXT:
            trimmings.remove(bubble)
