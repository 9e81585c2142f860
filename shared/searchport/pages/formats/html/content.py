"""Choosing the main content of a repaired page.

The choice walks down from the page to the smallest box that holds most of its prose, and then tidies that box's ends.
Nothing between its first and last paragraphs is judged by its looks: losing text is worse than keeping clutter.
"""

import re
from itertools import pairwise

from turbohtml import Element

from searchport.pages.formats.html.boxes import Box, measure
from searchport.pages.formats.html.clutter import drop_clutter
from searchport.pages.formats.html.threads import PageKind, tidy_posts
from searchport.pages.formats.html.tree import (
    CONTROLS,
    HEADINGS,
    LITTLE_TEXT,
    MAIN,
    OPENED,
    PROFILE_LINKS,
    class_words,
    has_elements,
    link_size,
    named,
    size,
    word_set,
)
from searchport.pages.formats.html.trimming import Trimmings

# What could be trimmed from a larger page is a small part of it, and not worth the time.
_MOST_ELEMENTS = 30_000
# With less prose than this, a page is a listing or a landing page, and its short lines are the content.
_LEAST_PROSE = 500
_LEAST_PROSE_SHARE = 0.25
# The share of the prose that makes a box the content, and its neighbours mere surroundings.
_DOMINANT_SHARE = 0.6
_DOMINANT_SHARE_OF_ARTICLE = 0.5
_LEAST_MAIN_SHARE = 0.3
_PARAGRAPH = 150
_LONGEST_TEASER = 400
_MOST_LINKS_IN_FACTS = 0.2
_LISTS = ("ul", "ol", "dl", "blockquote")
_BOX_TAGS = ("div", "section", "form")
_PANELS_TO_OPEN = f"[{OPENED}], [role=tabpanel], .tab-pane, details"
_TEASER_LINK = f"a[href]:not([href*='#'], {PROFILE_LINKS})"
_TEASER_TITLES = f":is(h2, h3, h4, h5):is(:has({_TEASER_LINK}), {_TEASER_LINK} *)"
_ANCHORED_HEADING = f":is({HEADINGS}):is([id], :has(> a[id], > a[name], > span[id]))"
_NOTICES = ".admonition, .caption, .textblock, p.title, [role=note]"
_SIGNS_OF_REPLY = f"{named('reply replies answer comment message', 'class')}, {PROFILE_LINKS}"
_LONGEST_NOTICE = 5 * LITTLE_TEXT
_LEGAL_NOTICE = re.compile(r"©|all rights reserved|(?:site|we) uses? cookies", re.IGNORECASE)
_SENTENCE_ENDS = (".", "!", "。", "！")
_CLOSING_WORDS = word_set("author authors testimonial testimonials feedback disclaimer copyright")


def main_content(body: Element, trimmings: Trimmings, kind: PageKind) -> None:
    """Removes all but the main content from `body`."""
    region = _main_region(body)
    _remove_around(region, body, trimmings)
    if has_elements(region, _MOST_ELEMENTS):
        return
    if kind is PageKind.THREAD:
        tidy_posts(region, trimmings)
    drop_clutter(region, trimmings)

    box = measure(region)
    if box.prose < max(_LEAST_PROSE, _LEAST_PROSE_SHARE * box.size):
        return
    while (inner := _dominant_child(box)) is not None:
        _remove_beside(inner, box, trimmings, kind)
        box = inner
    _trim_end(box, trimmings)
    _trim_start(box, trimmings)


def _main_region(body: Element) -> Element:
    """The page's <main>, or `body` if there is none or it is only a shell with the article outside it."""
    main = max(body.select(f":is({MAIN}):not(:is({MAIN}) *)"), key=size, default=body)
    return main if size(main) >= _LEAST_MAIN_SHARE * size(body) else body


def _remove_around(main: Element, body: Element, trimmings: Trimmings) -> None:
    """Removes everything outside <main>, but for a title that stands above it."""
    title = body.select_one("h1")
    if title is not None and main.select_one("h1") is None and title not in main.ancestors:
        main.insert(0, title)
    element = main
    while element != body and isinstance(parent := element.parent, Element):
        for node in parent.children:
            if node != element:
                trimmings.remove(node)
        element = parent


def _dominant_child(box: Box) -> Box | None:
    """The child that holds the content, if the other children are not more of the same."""
    inner = max(box.children, key=lambda child: child.prose, default=None)
    if inner is None or not inner.children or inner.tag in _LISTS:
        return None
    share = _DOMINANT_SHARE_OF_ARTICLE if inner.tag == "article" else _DOMINANT_SHARE
    if inner.prose < share * box.prose:
        return None
    others = [child for child in box.children if child is not inner]
    if any(_is_running_text(other) or _is_peer(other, inner) for other in others):
        return None
    # Boxes with no names are peers too when several are built alike, as the posts of a thread are.
    if sum(_outline(other) == _outline(inner) for other in others) > 1:
        return None
    return inner


def _is_running_text(box: Box) -> bool:
    """What a document puts directly among its sections, and a site's layout does not."""
    opening = box.first_leaf()
    is_wrapped_heading = opening.tag in ("h2", "h3") and opening.size == box.size
    if is_wrapped_heading and not box.is_mostly_links and box.element.closest("section, [class^=sect]"):
        return True
    if box.tag in ("pre", "h2", "h3", "dl") or box.element.select_one("pre, [itemprop=text]"):
        return True
    if box.tag in ("p", "table") or box.element.select_one(_PANELS_TO_OPEN):
        return box.prose > _PARAGRAPH
    return _is_anchored_section(box)


def _is_anchored_section(box: Box) -> bool:
    """A document gives its sections anchors, so that a table of contents can point at them."""
    opening = box.first_leaf()
    if opening.tag not in ("h2", "h3") or box.is_mostly_links or box.element.select_one(CONTROLS):
        return False
    if box.element.matches(":is(section, [class^=sect])[id], section:has(section[id])"):
        return True
    return opening.element.matches(_ANCHORED_HEADING)


def _is_peer(box: Box, other: Box) -> bool:
    """Another section of the same document, or another post of the same thread."""
    if box.tag != other.tag:
        return False
    if _first_class(box) != _first_class(other):
        # Forums give odd and even posts different classes, and the same named parts.
        parts = _outline(box)[1:]
        return len(parts) > 1 and all(name for _, name in parts) and parts == _outline(other)[1:]
    opening = box.first_leaf()
    if opening.is_heading and opening.tag == other.first_leaf().tag:
        return True
    is_distinctive = bool(_first_class(box)) or box.tag != "div"
    return is_distinctive and _opening_path(box) == _opening_path(other)


def _first_class(box: Box) -> str:
    return (box.element.attr("class") or "").strip().partition(" ")[0]


def _opening_path(box: Box) -> list[tuple[str, str]]:
    path: list[tuple[str, str]] = []
    while box.children and len(path) < 3:
        box = box.children[0]
        path.append((box.tag, _first_class(box)))
    return path


def _outline(box: Box) -> list[tuple[str, str]]:
    return [(each.tag, _first_class(each)) for each in (box, *box.children[:4])]


def _has_title(box: Box) -> bool:
    return box.tag == "h1" or box.element.select_one("h1") is not None


def _remove_beside(inner: Box, box: Box, trimmings: Trimmings, kind: PageKind) -> None:
    """Removes the other children, but for the title, the prose that leads from it to the content, and what goes on."""
    place = box.children.index(inner)
    needs_title = not _has_title(inner)
    is_below_title = False
    for child in box.children[:place]:
        if child.tag == "h1" or (needs_title and _has_title(child)):
            is_below_title = needs_title
            _remove_above_title(child, trimmings)
        elif not _is_introduction(child, is_below_title=is_below_title):
            trimmings.remove(child.element)
    for child in box.children[place + 1 :]:
        if child.tag == "h1" or (needs_title and _has_title(child)):
            _remove_above_title(child, trimmings)
        elif not (_is_sequel(child, box) or (kind is not PageKind.ARTICLE and _may_be_replies(child))):
            trimmings.remove(child.element)


def _is_introduction(box: Box, *, is_below_title: bool) -> bool:
    """A summary, a notice or a caption that stands above the content."""
    if box.element.matches(_NOTICES):
        return True
    if box.prose:
        return is_below_title or box.tag in ("header", "p")
    return is_below_title and box.tag == "p" and not box.linked


def _is_sequel(box: Box, parent: Box) -> bool:
    """Short facts after the text, such as opening hours, specifications or questions, have too little prose to win."""
    if box.linked > _MOST_LINKS_IN_FACTS * box.size or _is_closing_panel(box):
        return False
    if box.element.select_one(f"{_PANELS_TO_OPEN}, table:has(th)") or box.element.matches(_PANELS_TO_OPEN):
        return True
    is_headed = box.first_leaf().is_heading and box.size > box.first_leaf().size
    is_under_title = any(child.tag in ("h1", "header") for child in parent.children[:5])
    return is_headed and is_under_title and box.element.select_one(CONTROLS) is None


def _may_be_replies(box: Box) -> bool:
    """However long the opening post is, the short ones after it are the discussion."""
    if box.is_mostly_links or _is_closing_panel(box):
        return False
    if box.element.matches(_SIGNS_OF_REPLY) or box.element.select_one(_SIGNS_OF_REPLY):
        return True
    if box.size < _LONGEST_NOTICE and _LEGAL_NOTICE.search(box.element.text):
        return False
    has_sentence = any(text.endswith(_SENTENCE_ENDS) for text in box.element.stripped_strings)
    return has_sentence or box.element.select_one(CONTROLS) is None


def _remove_above_title(box: Box, trimmings: Trimmings) -> None:
    """Below the title, a byline or a product's facts stay, and rows of links go."""
    is_below = False
    for child in box.children:
        if _has_title(child):
            is_below = True
            _remove_above_title(child, trimmings)
        elif not is_below or child.is_mostly_links:
            trimmings.remove(child.element)


def _trim_end(box: Box, trimmings: Trimmings) -> None:
    """Removes the teasers, buttons and boxes about the author that follow the last of the text."""
    sections = [child for child in box.children[:50] if child.prose and not _is_closing_panel(child)]
    for before, child in reversed(list(pairwise(box.children))):
        if not sections or not _is_closing_panel(child) or any(_is_peer(child, section) for section in sections):
            return
        if before.element.matches(_ANCHORED_HEADING):  # the links under a manual's "See also" are its text
            return
        trimmings.remove(child.element)


def _is_closing_panel(box: Box) -> bool:
    if box.tag not in _BOX_TAGS or _has_title(box) or _is_running_text(box):
        return False
    teasers = sum(map(_is_teaser_title, box.element.select(_TEASER_TITLES)))
    if teasers > 1 and box.size < teasers * _LONGEST_TEASER:
        return True
    if not class_words(box.element.attr("class")).isdisjoint(_CLOSING_WORDS):
        return True
    return not box.prose and box.is_mostly_links and not box.first_leaf().is_heading


def _is_teaser_title(heading: Element) -> bool:
    """A teaser's whole title is a link. A function's heading links only the types in it."""
    return heading.closest("a") is not None or link_size(heading) > 0.8 * size(heading)


def _trim_start(box: Box, trimmings: Trimmings) -> None:
    """Removes the unnamed menus above the first heading or sentence."""
    for child in box.children:
        is_menu = child.is_mostly_links and child.size < 10 * LITTLE_TEXT and not child.prose
        if not is_menu or child.is_heading or child.element.select_one(HEADINGS):
            return
        trimmings.remove(child.element)
