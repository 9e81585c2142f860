"""The many ways to hide an element, all reduced to its `hidden` attribute."""

import re

from turbohtml import Element

from searchport.pages.formats.html.repairs.styles import declared
from searchport.pages.formats.html.tree import CONCEALED, has_text, names_of, nearest_ancestors

# Hidden on a phone, but shown on a wider screen.
_SHOWN_WHEN_WIDE = re.compile(
    r"(?:sm|md|lg|xl):(?:block|flex|grid|inline|table|contents|visible)|\bd-(?:sm|md|lg|xl)-(?!none)"
)
_NARROW_ONLY = (
    "div:is([class*=':hidden'], .d-md-none, .d-lg-none, .hidden-md, .hidden-lg, [class*=mobile], [class*=desktop])"
)
_MOST_TWINS = 50
_SHORTEST_TWIN = 20
_HIDING_HINT = re.compile(r"none|hidden|collapse|transparent|opacity|font|-\d{3}|clip|scale|background|rgba|#fff|white")
_ZERO = re.compile(r"0*+\.?0*+(?:[a-z]{0,3}|%)")
_TINY = re.compile(r"(?:0|0?\.\d+|1)(?:px|pt)|0?\.0\d*(?:r?em)?|0(?:[a-z]{0,3}|%)")
_FAR_OFF = re.compile(r"-(?:\d{4,}|999)(?:\.\d+)?(?:px|pt)|-\d{3,}(?:r?em|vw|vh)")
# Carousels move their slides by thousands of pixels too, so only the customary nines count.
_MOVED_FAR = re.compile(r"translate[xy]?\(-9999")
_OFFSETS = ("left", "top", "right", "text-indent", "margin-left", "margin-top")
_COLOURS = {"white": "#fff", "#ffffff": "#fff", "rgb(255,255,255)": "#fff", "black": "#000", "#000000": "#000"}


def flag_hidden(body: Element) -> None:
    for element in body.select("noscript, dialog:not([open])"):
        element.attrs["hidden"] = ""
    for element in body.select(".hidden, .d-none, .is-hidden, .hide, .invisible"):
        if not _SHOWN_WHEN_WIDE.search(element.attr("class") or ""):
            element.attrs["hidden"] = ""
    for element in body.select("[style]"):
        if not _HIDING_HINT.search((element.attr("style") or "").lower()):
            continue
        style = declared(element)
        if _is_closed(style):
            element.attrs["hidden"] = ""
        elif _is_out_of_view(style) or _is_too_small(element, style) or _is_see_through(element, style):
            element.attrs["hidden"] = CONCEALED


def drop_phone_twins(body: Element) -> None:
    """A layout may hold the same text twice, for wide screens and for narrow ones."""
    twins = [element for element in body.select(_NARROW_ONLY)[:_MOST_TWINS] if has_text(element)]
    page_text = "".join(body.text.split()) if twins else ""
    for twin in twins:
        text = "".join(twin.text.split())
        if page_text.count(text) > 1 and len(text) > _SHORTEST_TWIN:
            page_text = page_text.replace(text, "", 1)
            twin.extract()


def _is_closed(style: dict[str, str]) -> bool:
    if style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse"):
        return True
    return style.get("overflow") == "hidden" and _has_no_room(style)


def _is_out_of_view(style: dict[str, str]) -> bool:
    if any(_FAR_OFF.fullmatch(style.get(side, "")) for side in _OFFSETS):
        return True
    if _MOVED_FAR.match(style.get("transform", "")):
        return True
    if style.get("clip", "").startswith(("rect(0", "rect(1px")):
        return True
    return style.get("clip-path") in ("inset(50%)", "inset(100%)", "circle(0)")


def _has_no_room(style: dict[str, str]) -> bool:
    is_padded = any(name.startswith("padding") for name in style)  # the old way to keep a video's proportions
    return not is_padded and any(_TINY.fullmatch(style.get(side, "")) for side in ("height", "max-height", "width"))


def _is_too_small(element: Element, style: dict[str, str]) -> bool:
    """Layouts also set a zero font size to close the gaps between boxes, which then set their own."""
    if style.get("transform") == "scale(0)":
        return True
    font_size = style.get("font-size") or style.get("font", "").partition("/")[0]
    return (
        bool(_TINY.fullmatch(font_size) or font_size in ("2px", "3px", "2pt"))
        and element.select_one("[class], [style*=font i]") is None
    )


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
    background = _background(element)
    is_same = _COLOURS.get(colour, colour) == _COLOURS.get(background, background)
    is_keyword = colour in ("inherit", "initial", "unset", "revert")
    return is_same and not is_keyword and element.select_one("[style*=color i], [class]") is None


def _background(element: Element) -> str:
    """The colour that an inline style puts behind the element. A class on the way up may set another."""
    for each in (element, *nearest_ancestors(element, 2)):
        style = declared(each)
        colour = style.get("background-color") or style.get("background") or ""
        if colour or each.attr("class") or each.attr("bgcolor") or "background-image" in style or "position" in style:
            return colour
    return ""
