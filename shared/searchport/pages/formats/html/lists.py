"""The numbers and letters that a browser puts before the items of a list."""

import re
from collections.abc import Iterator

from turbohtml import Element

from searchport.pages.formats.html.tree import integer

_STYLE = re.compile(r"(lower|upper)-?(alpha|latin|roman)")
_NO_MARKERS = re.compile(r"list-style(?:-type)?: *none|list-(?:none|unstyled)")
_OWN_LABEL = re.compile(r"\s*+(?:§|\(?\w{1,4}[.)])")
_ROMAN = {
    1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl",
    10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i",
}  # fmt: skip
_HIGHEST_ROMAN = 3999


def markers(listing: Element, items: list[Element]) -> Iterator[str]:
    """What starts each item in Markdown. Markdown counts only in digits, so a letter follows a bullet: `- (a) `."""
    if listing.tag != "ol" or _is_numbered_in_text(listing, items):
        yield from ("- " for _ in items)
        return
    counts_down = "reversed" in listing.attrs
    number = integer(listing.attr("start"), len(items) if counts_down else 1)
    list_kind = _kind(listing) or "1"
    for item in items:
        number = integer(item.attr("value"), number)
        yield _marker(number, _kind(item) or list_kind)
        number += -1 if counts_down else 1


def _is_numbered_in_text(listing: Element, items: list[Element]) -> bool:
    """Laws switch the browser's numbers off and write their own, which a second number would contradict."""
    is_unmarked = _NO_MARKERS.search(f"{listing.attr('style')} {listing.attr('class')}") is not None
    return is_unmarked and all(_OWN_LABEL.match(item.text) for item in items)


def _kind(element: Element) -> str:
    """The way of counting, as the `type` attribute names it, or nothing."""
    style = _STYLE.search(f"{element.attr('style')} {element.attr('class')}")
    if style is None:
        return element.attr("type") or ""
    letter = "i" if style[2] == "roman" else "a"
    return letter.upper() if style[1] == "upper" else letter


def _marker(number: int, kind: str) -> str:
    if kind in ("a", "A") and number > 0:
        label = _letters(number)
    elif kind in ("i", "I") and 0 < number <= _HIGHEST_ROMAN:
        label = _roman(number)
    else:
        return f"{number}. "
    return f"- ({label.upper() if kind.isupper() else label}) "


def _letters(number: int) -> str:
    label = ""
    while number:
        number, place = divmod(number - 1, 26)
        label = chr(ord("a") + place) + label
    return label


def _roman(number: int) -> str:
    label = ""
    for value, letters in _ROMAN.items():
        times, number = divmod(number, value)
        label += letters * times
    return label
