"""Text that the page does not show at first: what a visitor can open is content, and the rest is dropped or marked."""

import re

from turbohtml import Element

from searchport.pages.formats.html.repairs.styles import declared
from searchport.pages.formats.html.tree import (
    HIDDEN_TAG,
    LITTLE_TEXT,
    MAIN,
    REVEALED,
    by_id,
    link_size,
    names_of,
    nearest_ancestors,
    node_before,
    outermost,
    size,
)

_HIDING_CLASSES = ("hidden", "d-none", "is-hidden", "hide", "invisible")
_BY_CLASS = ", ".join(f".{name}" for name in _HIDING_CLASSES)
_MAYBE_HIDDEN = f"noscript, dialog:not([open]), [hidden], [style], {_BY_CLASS}"
# Hidden on a phone, but shown on a wider screen.
_SHOWN_WHEN_WIDE = re.compile(
    r"(?:sm|md|lg|xl):(?:block|flex|grid|inline|table|contents|visible)|\bd-(?:sm|md|lg|xl)-(?!none)"
)
_HIDING_HINT = re.compile(r"none|hidden|collapse|transparent|opacity|font|-\d{2}|clip|scale|background", re.IGNORECASE)
_ZERO = re.compile(r"0*+\.?0*+(?:[a-z]{0,3}|%)")
_TINY = re.compile(r"(?:0|0?\.\d+|1)(?:px|pt)|0?\.0\d*(?:r?em)?|0(?:[a-z]{0,3}|%)")
_FAR_OFF = re.compile(r"-(?:\d{4,}|999)(?:\.\d+)?(?:px|pt)|-\d{3,}(?:r?em|vw|vh)")
_OFFSETS = ("left", "top", "right", "text-indent", "margin-left", "margin-top")
_COLOURS = {"white": "#fff", "#ffffff": "#fff", "rgb(255,255,255)": "#fff", "black": "#000", "#000000": "#000"}

_TOGGLES = "[aria-controls], [data-target^='#'], [data-bs-target^='#'], a[href^='#']:is([data-toggle], [aria-expanded])"
_TOGGLE_POINTERS = ("aria-controls", "data-target", "data-bs-target", "href")
_TOGGLE = "button, summary, [role=button], [aria-expanded], [onclick]"
_DECLARED_PANEL = (
    "[role=tabpanel], [hidden=until-found], [role=region][aria-labelledby], [data-state=closed], [x-collapse], "
    "[itemprop=acceptedAnswer], [data-searchport-labelled], dd, details > *"
)
_PANEL_NAME = re.compile(
    r"accordi|collaps|faq|answer|spoiler|toggle|expand|disclos|(?<![a-z])tab(?!l)|read-?_?more|show-?_?more|more-?text"
    r"|full-?(?:text|desc|content)|transcript",
    re.IGNORECASE,
)
_POPUP = "dialog, noscript, [role=dialog], [role=menu], [role=listbox], [role=tooltip], [role=alert], .modal"


def show(element: Element) -> None:
    element.attrs.pop("hidden", None)
    element.attrs.pop("style", None)
    for name in _HIDING_CLASSES:
        element.remove_class(name)


def open_collapsed_panels(body: Element) -> None:
    """Accordions, "read more" and the like: hidden until the visitor presses something."""
    closed = [element for element in body.select(_MAYBE_HIDDEN) if _is_hidden(element)]
    if not closed:
        return
    controlled = _controlled(body)
    for element in closed:
        if not element.matches(_POPUP) and (element in controlled or _is_panel(element)):
            show(element)


def _controlled(body: Element) -> set[Element]:
    """The elements that a visible button says that it opens."""
    toggles = body.select(_TOGGLES)
    elements = by_id(body) if toggles else {}
    pointers = (toggle.attr(name) or "" for toggle in toggles for name in _TOGGLE_POINTERS)
    names = (name.removeprefix("#") for pointer in pointers for name in pointer.split())
    return {elements[name] for name in names if name in elements}


def _is_panel(element: Element) -> bool:
    if element.matches(_DECLARED_PANEL) or _PANEL_NAME.search(names_of(element)):
        return True
    label = node_before(element)
    if not isinstance(label, Element) or element.tag not in ("div", "section", "p", "ul", "ol", "pre", "tr"):
        return False
    if not 0 < size(label) < LITTLE_TEXT or element.closest("form"):
        return False
    is_pressable = label.matches(_TOGGLE) or label.select_one(_TOGGLE) is not None
    is_question = label.text.rstrip().endswith(("?", "？"))
    is_named = any(_PANEL_NAME.search(names_of(each)) for each in (label, *nearest_ancestors(element, 2)))
    return is_pressable or is_question or is_named


def settle_hidden_text(body: Element) -> None:
    """Drops hidden labels and marks hidden prose. An article that waits for a script to reveal it is simply shown."""
    hidden = outermost([element for element in body.select(_MAYBE_HIDDEN) if _is_hidden(element)])
    if not hidden:
        return
    sizes = [size(element) for element in hidden]
    visible = size(body) - sum(sizes)
    for element, amount in zip(hidden, sizes, strict=True):
        if _asks_for_scripts(element, amount):
            element.extract()
        elif _is_the_page(element, amount, visible):
            _reveal(element)
        elif _is_worth_reading(element, amount):
            _mark(element)
        elif element.tag in ("td", "th") and element.closest("tr:has(> [style]:not([style*=none]))"):
            element.clear()  # the cells after it must stay in their columns
        else:
            element.extract()


def _asks_for_scripts(element: Element, amount: int) -> bool:
    return element.tag == "noscript" and amount < 2 * LITTLE_TEXT and "javascript" in element.text.lower()


def _is_the_page(element: Element, amount: int, visible: int) -> bool:
    if visible < LITTLE_TEXT // 4:
        return amount > visible
    if amount < 2 * visible:
        return False
    return element.matches(f"noscript, article, {MAIN}") or element.select_one(f"h1, article, {MAIN}") is not None


def _is_worth_reading(element: Element, amount: int) -> bool:
    """Rows, listings and prose, as against a form's messages or a menu."""
    if element.matches("tr, pre, :has(pre)"):
        return True
    return amount >= LITTLE_TEXT and amount - link_size(element) >= LITTLE_TEXT and element.select_one("form") is None


def _reveal(element: Element) -> None:
    # A <noscript> is what the page shows to a reader like this one.
    if element.tag != "noscript":
        element.attrs[REVEALED] = ""
    if element.tag in ("noscript", "dialog"):
        element.tag = "div"
    show(element)
    settle_hidden_text(element)


def _mark(element: Element) -> None:
    if element.tag == "noscript":
        element.tag = "div"
    elif element.tag in ("tr", "tbody", "thead", "tfoot"):
        for cell in element.select("td, th"):
            cell.wrap_children(Element(HIDDEN_TAG))
    elif element.tag in ("td", "th", "li", "dt", "dd"):
        element.wrap_children(Element(HIDDEN_TAG))
    else:
        element.wrap(Element(HIDDEN_TAG))


def _is_hidden(element: Element) -> bool:
    if element.tag == "noscript" or "hidden" in element.attrs:
        return True
    if element.tag == "dialog":
        return "open" not in element.attrs
    classes = element.attr("class")
    if classes and element.matches(_BY_CLASS) and not _SHOWN_WHEN_WIDE.search(classes):
        return True
    return _HIDING_HINT.search(element.attr("style") or "") is not None and _is_hidden_by_style(element)


def _is_hidden_by_style(element: Element) -> bool:
    style = declared(element)
    if style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse"):
        return True
    if any(_FAR_OFF.fullmatch(style.get(side, "")) for side in _OFFSETS):
        return True
    if style.get("clip", "").startswith(("rect(0", "rect(1px")) or style.get("clip-path") in (
        "inset(50%)",
        "inset(100%)",
    ):
        return True
    if style.get("overflow") == "hidden" and _has_no_room(style):
        return True
    return _is_too_small(element, style) or _is_see_through(element, style)


def _has_no_room(style: dict[str, str]) -> bool:
    is_padded = any(name.startswith("padding") for name in style)  # the old way to keep a video's proportions
    return not is_padded and any(_TINY.fullmatch(style.get(side, "")) for side in ("height", "max-height", "width"))


def _is_too_small(element: Element, style: dict[str, str]) -> bool:
    """Layouts also set a zero font size to close the gaps between boxes, which then set their own."""
    if style.get("transform") == "scale(0)":
        return True
    font_size = style.get("font-size") or style.get("font", "").partition("/")[0]
    return bool(_TINY.fullmatch(font_size)) and element.select_one("[class], [style*=font i]") is None


def _is_see_through(element: Element, style: dict[str, str]) -> bool:
    opacity = style.get("opacity")
    if opacity and (_ZERO.fullmatch(opacity) or _TINY.fullmatch(opacity)):
        # Text that fades in as the visitor scrolls starts out transparent.
        is_animated = any(name.startswith(("transform", "transition", "animation", "will-change")) for name in style)
        return not is_animated and not any(name.startswith("data-") for name in element.attrs)
    colour = style.get("color")
    if colour is None:
        return False
    if colour in ("transparent", "rgba(0,0,0,0)"):
        return not any("background" in name for name in style) and "bg-clip-text" not in names_of(element)
    background = style.get("background-color") or style.get("background") or ""
    is_same = _COLOURS.get(colour, colour) == _COLOURS.get(background, background)
    is_keyword = colour in ("inherit", "initial", "unset", "revert")
    return is_same and not is_keyword and element.select_one("[style*=color i], [class]") is None
