"""Ticks, crosses and other small pictures that stand for words."""

import re
from copy import copy

from turbohtml import Element, Text

from searchport.pages.formats.html.tree import SCREEN_READER_ONLY, name_words, node_before, parent_element, word_set

_ICONS = f"svg, img, i, [role=img], [aria-label], [title], span[class]:empty, div[class]:empty, {SCREEN_READER_ONLY}"
_LIGATURE_FONTS = "[class*=material-icons], [class*=material-symbols]"
_NAMING_ATTRIBUTES = ("class", "href", "xlink:href", "data-icon", "data-lucide", "data-testid", "name", "src")
_NO_WORDS = word_set("cross xmark times close no not cancel unavailable excluded false minus dash")
_YES_WORDS = word_set("check checkmark tick yes done available included supported true")
# A lone x is a cross only at the end of a name, since `translate-x-2` is a direction.
_X_ICON = re.compile(r"(?:[#/]|(?:lucide|bi|icon|fa|feather|octicon|ti|ph)-)x(?:-(?:circle|lg|mark))?(?![\w-])")
_RATING = re.compile(r"(?:rat(?:ed|ing):? )?\d(?:[.,]\d+)? ?(?:out of |of |/ ?)\d\d?(?: stars?)?\.?", re.IGNORECASE)
_TASK_ITEMS = "[data-checked], [aria-checked], .task, .task-list-item, .checklist-item, .todo-item"
_TASK_LISTS = "[class*=task i], [class*=todo i], [class*=checklist i]"
_LONGEST_LABEL = 80
_TICK = "✓"
_CROSS = "✗"


def write_checkboxes(body: Element) -> None:
    """A task list's boxes. Those that open a menu or a tab, or belong to a form, say nothing about the text."""
    for box in body.select(":is(li, td) input[type=checkbox i]"):
        is_task = "disabled" in box.attrs or box.closest(_TASK_LISTS)
        is_control = "name" in box.attrs or box.matches("form *, nav *, [id]:has(+ label)")
        if is_task or not is_control:
            box.replace_with(Text("[x] " if "checked" in box.attrs else "[ ] "))


def write_task_states(body: Element) -> None:
    """Editors draw the box with CSS, from an attribute or a class of the item."""
    for item in body.select(f"li:is({_TASK_ITEMS}):not([role^=menu], [role=option])"):
        if not item.text.lstrip().startswith(("[", "☐", "☑", "✓", "✔", "❏")):
            is_done = item.matches("[data-checked=true], [aria-checked=true], .checked, .done, .completed, .is-checked")
            (item.select_one("p") or item).insert(0, Text("[x] " if is_done else "[ ] "))


def write_emoji_images(body: Element) -> None:
    for image in body.select("img[alt]:is([class*=emoji], [class*=smil])"):
        alt = image.attr("alt") or ""
        if len(alt) <= 12 and not any(map(str.isalnum, alt)):
            image.replace_with(Text(alt))


def name_ratings(body: Element) -> None:
    """A row of stars has its value only in its label."""
    for stars in body.select(":is(span, div, svg)[aria-label]:is([aria-label*=star i], [aria-label*=rat i])"):
        label = stars.attr("aria-label") or ""
        if _RATING.fullmatch(label) and not any(map(str.isalnum, stars.text)):
            stars.replace_with(Text(f" {label} "))


def name_icons_in_cells(body: Element) -> None:
    """In a comparison table an icon is the cell's whole value."""
    for cell in body.select(f":is(td, th, [role=cell], [role=gridcell]):has({_ICONS}, {_LIGATURE_FONTS})"):
        if len(cell.text) > 10 * _LONGEST_LABEL or cell.select_one("td") or cell.matches("[rowspan]:first-child"):
            continue
        shown = copy(cell).remove(f"svg, {SCREEN_READER_ONLY}, {_LIGATURE_FONTS}").text.strip()
        is_lone_symbol = len(shown) == 1 and not shown.isalnum() and cell.select_one(SCREEN_READER_ONLY)
        if shown and not is_lone_symbol:
            continue
        if label := _spoken_label(cell) or _drawn_sign(cell):
            cell.text = label


def name_ticks_in_lists(body: Element) -> None:
    """A plan's list of features, where a cross before an item means that the plan lacks it."""
    signs_by_list: dict[Element | None, list[tuple[Element, str]]] = {}
    for icon in body.select("li > :is(svg, i, img):first-child, li > span:first-child > :is(svg, i, img):only-child"):
        item = icon.closest("li")
        if item is not None and node_before(icon) is None and (sign := _drawn_sign(icon)):
            signs_by_list.setdefault(parent_element(item), []).append((icon, sign))
    for signs in signs_by_list.values():
        # When every item has the same icon, it is only a bullet.
        if len({sign for _, sign in signs}) > 1:
            for icon, sign in signs:
                icon.replace_with(Text(f"{sign} "))


def _spoken_label(cell: Element) -> str:
    """What a screen reader would say for the icon."""
    for element in cell.select(f"{SCREEN_READER_ONLY}, svg title"):
        if label := element.text.strip():
            return label
    for element in cell.iter_elements(include_self=True):
        label = (element.attr("aria-label") or element.attr("alt") or element.attr("title") or "").strip()
        if label and len(label) <= _LONGEST_LABEL:
            return label
    return ""


def _drawn_sign(holder: Element) -> str:
    """A tick or a cross, going by what the icon is called."""
    elements = holder.iter_elements(include_self=True)
    values = (element.attr(name) or "" for element in elements for name in _NAMING_ATTRIBUTES)
    names = " ".join(value[-100:] for value in values if not value.startswith("data:")) + " " + holder.text[:30]
    words = name_words(re.sub(r"no-(?:wrap|repeat|underline|margin|border|lazy)", "", names))
    if words & _NO_WORDS or _X_ICON.search(names):
        return _CROSS
    return _TICK if words & _YES_WORDS else ""
