"""Headings, cards and running text."""

import re

from turbohtml import Comment, Element, Text

from searchport.pages.fetch.walls import is_consent_button
from searchport.pages.formats.html.repairs.styles import declared
from searchport.pages.formats.html.tree import (
    CONCEALED,
    HEADINGS,
    KEEP,
    LITTLE_TEXT,
    SCREEN_READER_ONLY,
    child_elements,
    has_text,
    integer,
    node_before,
    parent_element,
    size,
    with_text,
)

_NEVER_TEXT = (
    "script, style, link, meta, title, svg, canvas, iframe, object, embed, video, audio, img, picture, source, map, "
    "input, select, datalist, rt, rp, noframes, noembed, form textarea, a.skip-link, "
    "[class*=material-icons]:not(:has(*)), [class*=material-symbols]:not(:has(*))"
)
_PERMALINK_SIGNS = "¶§#◆🔗⚓\u200b \n\t\xa0"
_FIELD_TAGS = ("span", "a", "time", "label", "b", "strong", "small", "em", "i", "data", "del", "s", "ins", "abbr")
_MAYBE_FIELD = f":is(:is({', '.join(_FIELD_TAGS)}) + *, [class], [style], time):not(pre *, code *, .sig *)"
_ROW_CLASS = re.compile(r"(?:^|[\s:])(?:d-|inline-)?(?:flex|grid)(?:\s|$)")
_BOX_CLASS = re.compile(r"(?:^|[\s:])(?:(?:d-)?block|badge|chip|pill|tag|[mp][lrxse]-[1-9]\S*)(?:\s|$)")
_WORDY_CLASS = re.compile(r"[a-z]{3}")
_ROW_NAME = re.compile(r"meta|info|detail|row|item|card|byline")
_LIST_NAME = re.compile(r"labels|lines|tags|badges|list")
_MOST_FIELDS = 8
_MOST_TITLES = 10
_MOST_BREAKS = 1000
_PAGE_TITLE = ".page-title, .headertitle > .title"
_FIELD_END = re.compile(r"[^\W_]|[:)%€£$!?~]")
_FIELD_START = re.compile(r"[^\W_]|[$£€¥₹(]")


def remove_non_text(body: Element) -> None:
    """Also removes text for screen readers, which by now only repeats or names what is shown."""
    body.remove(_NEVER_TEXT)
    for unseen in body.select(f":is({SCREEN_READER_ONLY}):not(h1, :has(h1))"):
        if unseen.select_one("p"):
            unseen.attrs["hidden"] = CONCEALED
        elif unseen.text in ("/", "⁄"):  # the bar of a stacked fraction
            unseen.unwrap()
        else:
            unseen.extract()


def show_consent_buttons(body: Element) -> None:
    """Inputs are no text, but the one that says "Accept all" is what gives a consent page away."""
    for button in body.select("input:is([type=submit i], [type=button i])[value]"):
        label = button.attr("value") or ""
        if is_consent_button(label):
            button.replace_with(with_text("p", label))


def promote_aria_headings(body: Element) -> None:
    for heading in body.select(f":is(div, span, p)[role=heading]:not(:has({HEADINGS}))"):
        level = integer(heading.attr("aria-level"), 2)
        heading.tag = f"h{min(max(level, 1), 6)}"


def keep_title(body: Element) -> None:
    """A page with no <h1> but a logo may have its title in another box, which its name or the <title> gives away."""
    for logo in body.select("h1"):
        if not has_text(logo):
            logo.tag = "div"
    declared_title = (body.parent or body).select_one("head > title")
    if declared_title is None or body.select_one("h1"):
        return
    title = " ".join(declared_title.text.split())
    for box in body.select(":is(h2, div[class*=title i]):not(:has(div, p, a, h2, h3), nav *, a *)")[:_MOST_TITLES]:
        text = " ".join(box.text.split())
        is_most_of_title = text in title and 2 * len(text) > len(title)
        if is_most_of_title or box.matches(_PAGE_TITLE):
            box.attrs[KEEP] = ""
            if box.tag == "div":
                box.tag = "h1"
            return


def remove_permalinks(body: Element) -> None:
    """The ¶ or # beside a heading. The link itself stays, since it may carry the heading's id."""
    for link in body.select("a[href*='#']:not(sup > *), a.headerlink"):
        is_sign = not link.text.strip(_PERMALINK_SIGNS)
        if is_sign or (link.has_class("headerlink") and len(link.text) < 3):
            link.attrs["href"] = ""
            if link.select_one("[id]") is None:
                link.clear()
    body.remove(f".mw-editsection, :is({HEADINGS}) > button:is([title^=Copy], [aria-label^=Copy])")


def keep_written_line_breaks(body: Element) -> None:
    """A post shown with `white-space: pre-line` has newline characters in place of <br>."""
    styled = "[style*=pre-line i], [style*=pre-wrap i], .whitespace-pre-line, .whitespace-pre-wrap"
    for element in body.select(f":is({styled}):not(pre, pre *)"):
        for node in element.children:
            if not isinstance(node, Text) or "\n" not in node.data.strip():
                continue
            if node.data.count("\n") > _MOST_BREAKS:  # a log, for which an element a line would take too much memory
                node.wrap(Element("pre"))
            else:
                lines = node.data.split("\n")
                node.replace_with(*(part for line in lines for part in (Text(line), Element("br"))))


def link_card_headings(body: Element) -> None:
    """A link around a whole card goes on the card's heading, since a Markdown link cannot hold blocks."""
    for card in body.select(f"a[href]:has({HEADINGS})"):
        heading = card.select(HEADINGS)[0]
        if heading.select_one("a") is None:
            heading.wrap_children(Element("a", {"href": card.attr("href"), "rel": card.attr("rel") or ""}))
            card.tag = "div"


def separate_fields(body: Element) -> None:
    """Inline elements with nothing between them, which only CSS sets apart: a name and a date, a label and a value."""
    # One at a time: most of a page's elements may match, and a list of them all would add a third to its memory.
    for right in body.iter_elements(_FIELD_TAGS):
        if not right.matches(_MAYBE_FIELD):
            continue
        left = right.previous_sibling
        if isinstance(left, Comment):
            left = left.previous_sibling
        if isinstance(left, Element | Text) and _touch(left.text, right.text) and _are_fields(left, right):
            right.insert_before(Text(" "))
        after = right.next_sibling
        if isinstance(after, Text) and _touch(right.text, after.data) and _is_box(right):
            right.insert_after(Text(" "))


def separate_labels(body: Element) -> None:
    """Parts that only a style sheet sets apart: a parameter and its type, a label and its number, small print."""
    for separator in body.select("span:is(.sep, .separator, .divider):empty:not(pre *, code *)"):
        separator.text = " "
    for kind in body.select("dt > .classifier:not(.classifier-delimiter + *)"):
        kind.insert_before(Text(": "))
    for label in body.select(":is(div, li)[class] > :is(b, strong):first-child"):
        value = label.next_sibling
        is_label = node_before(label) is None and label.text.istitle() and label.text[-3:].islower()
        if is_label and isinstance(value, Text) and value.data[:1].isdigit():
            label.insert_after(Text(" "))
    for remark in body.select(f":is({HEADINGS}) > small"):
        words = remark.previous_sibling
        # Small capitals continue a word.
        if words is not None and len(words.text) > 2 and not remark.text.isupper() and _touch(words.text, remark.text):
            remark.insert_before(Text(" "))


def _touch(left: str, right: str) -> bool:
    return bool(_FIELD_END.match(left[-1:]) and _FIELD_START.match(right[:1]))


def _is_box(element: Element) -> bool:
    if _BOX_CLASS.search(element.attr("class") or ""):
        return True
    if "style" not in element.attrs:
        return False
    style = declared(element)
    has_gap = any(integer(style.get(side), 0) > 0 for side in ("margin-left", "margin-right", "padding-left"))
    return has_gap or style.get("display") in ("block", "flex")


def _are_fields(left: Element | Text, right: Element) -> bool:
    left_text, right_text = left.text.strip(), right.text.strip()
    # A drop capital, a currency sign, or a word that is animated letter by letter.
    if len(left_text) == 1 and not left_text.isdigit():
        return False
    parent = parent_element(right)
    if parent is None or _is_box(right):
        return parent is not None
    if _ROW_CLASS.search(parent.attr("class") or "") or declared(parent).get("display", "").endswith(("flex", "grid")):
        return len(left_text) > 1 or len(right_text) > 1
    if isinstance(left, Text):
        return right.tag == "time"
    if _is_box(left) or "time" in (left.tag, right.tag) or {left.tag, right.tag} & {"del", "s"}:
        return True
    if left.tag == right.tag == "a":
        return left.attr("href") != right.attr("href")
    are_words = min(len(left_text), len(right_text)) > 2
    if are_words and _is_row_of_words(parent, is_bare=_is_bare(left) and _is_bare(right)):
        return True
    return _look_like_fields(left, right, in_prose=parent.matches(f"p, {HEADINGS}"))


def _is_bare(element: Element) -> bool:
    """A span with no attributes formats nothing, so it is there for its parent to lay out."""
    return element.tag == "span" and not element.attrs and element.select_one("*") is None


def _is_row_of_words(element: Element, *, is_bare: bool) -> bool:
    """A box of a few short elements, with no text of its own. Its class, or their lack of one, must bear that out."""
    if len(element) > _MOST_FIELDS or element.tag not in ("div", "li", "a", "p", "span"):
        return False
    classes = element.attr("class") or ""
    if element.tag == "span":
        kinds = {field.attr("class") for field in child_elements(element)}
        return bool(_LIST_NAME.search(classes)) and len(kinds) == 1
    # A paragraph needs more evidence, since a word processor may split its words between spans.
    is_row = bool(classes and is_bare) if element.tag == "p" else bool(classes or is_bare)
    if not is_row and not _ROW_NAME.search(classes):
        return False
    has_own_text = any(isinstance(node, Text) and node.data.strip() for node in element)
    return not has_own_text and all(size(field) < LITTLE_TEXT // 4 for field in child_elements(element))


def _look_like_fields(left: Element, right: Element, *, in_prose: bool) -> bool:
    """Word processors also split a word between two spans, but only by its formatting and not by what it means."""
    last, first = left.text[-1], right.text[0]
    starts_anew = (last.islower() or last.isdigit() or last == ":") and (first.isupper() or first in "$£€¥₹")
    # In the middle of a sentence, a capital may be part of a name such as JavaScript.
    in_sentence = in_prose and last != ":" and isinstance(node_before(left), Text)
    if starts_anew and not in_sentence:
        return True
    left_class, right_class = left.attr("class") or "", right.attr("class") or ""
    have_own_names = left_class != right_class and _WORDY_CLASS.search(left_class) and _WORDY_CLASS.search(right_class)
    if in_prose:
        return bool(have_own_names) and not (last.isalpha() and first.isalpha())
    are_whole = len(left.text) > 1 and len(right.text) > 1 and (last.isdigit() or first.isdigit())
    return bool(have_own_names) or are_whole
