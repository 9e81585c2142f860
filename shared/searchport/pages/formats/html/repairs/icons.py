"""Ticks, crosses and other small pictures that stand for words."""

import re
from collections.abc import Iterable
from copy import copy

from turbohtml import Element, Node, Text

from searchport.pages.formats.html.tree import (
    BLOCK_TAGS,
    SCREEN_READER_ONLY,
    name_words,
    named,
    nearest_ancestors,
    node_before,
    parent_element,
    word_set,
)

_ICONS = f"svg, img, i, [role=img], [aria-label], [title], span[class]:empty, div[class]:empty, {SCREEN_READER_ONLY}"
_TICK_OR_CROSS = named("check tick cross times close -x minus", "class")
_IN_CONTROL = "a *, button *, label *, summary *, [role=button] *"
_LIGATURE_FONTS = "[class*=material-icons], [class*=material-symbols]"
_NAMING_ATTRIBUTES = word_set(
    "class href xlink:href name src data-icon data-lucide data-testid data-included data-available data-supported"
)
_NO_WORDS = word_set("cross xmark times close no not cancel unavailable excluded false minus dash ban")
_YES_WORDS = word_set("check checkmark tick yes done available included supported true")
_COLOUR_WORDS = {
    "green": word_set("green emerald success"),
    "red": word_set("red rose danger destructive"),
    "grey": word_set("gray grey slate muted"),
}
# A lone x is a cross only at the end of a name, since `translate-x-2` is a direction.
_X_ICON = re.compile(r"(?:[#/]|(?:lucide|bi|icon|fa|feather|octicon|ti|ph)-)x(?:-(?:circle|lg|mark))?(?![\w-])")
_RATING = re.compile(r"(?:rat(?:ed|ing):? )?\d(?:[.,]\d+)? ?(?:out of |of |/ ?)\d\d?(?: stars?)?\.?", re.IGNORECASE)
_TASK_ITEMS = (
    "[data-checked], [aria-checked], [data-list$=checked], [data-task], .task-list-item, .checklist-item, .todo-item, "
    ".inline-task-list > *, :has(> .task:is(.done, .completed, .checked)) > .task"
)
_DRAWN_BOXES = (
    "li > :is(span, div):is([role=checkbox], .checkbox-on, .checkbox-off):empty, "
    "i:is(.fa-square-o, .fa-check-square-o):is(.checklist li *)"
)
_DONE = (
    "[checked], [data-checked=true], [aria-checked=true], [data-list=checked], [data-task=x i], "
    ".checked, .done, .completed, .is-checked, .checkbox-on, .fa-check-square-o"
)
_TASK_LISTS = "[class*=task i], [class*=todo i], [class*=checklist i], [data-type*=task i]"
_LONGEST_LABEL = 80
_LEAST_DIAGRAM_LABELS = 3
_TICK = "✓"
_CROSS = "✗"


def write_checkboxes(body: Element) -> None:
    """A task list's boxes. Those that open a menu or a tab, or belong to a form, say nothing about the text."""
    for box in body.select(f"input[type=checkbox i]:is(li *, td *, [disabled]:not(form *)), {_DRAWN_BOXES}"):
        is_task = "disabled" in box.attrs or box.closest(_TASK_LISTS)
        is_control = "name" in box.attrs or box.matches("form *, nav *, [id]:has(+ label)")
        if is_control and not is_task:
            continue
        item = box.closest("li, td")
        if item is not None and item.tag == "li" and _is_only_box(item):
            _start_with_box(item, is_done=box.matches(_DONE))
        else:
            box.replace_with(_box(is_done=box.matches(_DONE)))


def _is_only_box(item: Element) -> bool:
    """Whether the item has no second box, but for those of a list inside it."""
    boxes = item.find_all("input", limit=2)
    return len(boxes) < 2 or boxes[1].closest("li") != item


def write_task_states(body: Element) -> None:
    """Editors draw the box with CSS, from an attribute or a class of the item."""
    for item in body.select(f"li:is({_TASK_ITEMS}):not([role^=menu], [role=option])"):
        if not item.text.lstrip().startswith(("[", "☐", "☑", "✓", "✔", "❏")):
            _start_with_box(item, is_done=item.matches(_DONE))


def _start_with_box(item: Element, *, is_done: bool) -> None:
    """The box goes right before the item's first words, so that no wrapper puts it on a line of its own."""
    words = next((node for node in item.descendants if isinstance(node, Text) and node.data.strip()), None)
    if words is None:
        return
    start: Node = words
    while (holder := parent_element(start)) is not None and holder.tag not in BLOCK_TAGS:
        start = holder
    start.insert_before(_box(is_done=is_done))


def _box(*, is_done: bool) -> Text:
    return Text("[x] " if is_done else "[ ] ")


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
    for cell in body.select("td:empty:is(.yes, .no, .tick, .check, .cross)"):
        cell.text = _drawn_sign(cell)
    for cell in body.select(f":is(td, th, [role=cell], [role=gridcell]):has({_ICONS}, {_LIGATURE_FONTS})"):
        if len(cell.text) > 10 * _LONGEST_LABEL or cell.select_one("td") or cell.matches("[rowspan]:first-child"):
            continue
        shown = copy(cell).remove(f"svg, {SCREEN_READER_ONLY}, {_LIGATURE_FONTS}").text.strip()
        is_lone_symbol = len(shown) == 1 and not shown.isalnum() and cell.select_one(SCREEN_READER_ONLY)
        if shown and not is_lone_symbol:
            continue
        if label := _spoken_label(cell) or _drawn_sign(cell) or _nameless_icon(cell):
            cell.text = label


def name_ticks_in_lists(body: Element) -> None:
    """A plan's list of features, where a cross before an item means that the plan lacks it."""
    signs_by_list: dict[Element | None, list[tuple[Element, str]]] = {}
    for icon in body.select("li > :is(svg, i, img):first-child, li > span:first-child > :is(svg, i, img):only-child"):
        item = icon.closest("li")
        if item is not None and node_before(icon) is None and (sign := _drawn_sign(icon)):
            signs_by_list.setdefault(parent_element(item), []).append((icon, sign))
    _write_signs(signs_by_list.values())


def name_ticks_in_grids(body: Element) -> None:
    """A comparison laid out in boxes. It has both ticks and crosses, which tells it from a row of decorations."""
    signs_by_grid: dict[Element, list[tuple[Element, str]]] = {}
    for icon in body.select(f"div > :is(svg, i):only-child:is({_TICK_OR_CROSS}):not({_IN_CONTROL})"):
        cell, *_, grid = nearest_ancestors(icon, 3)
        if not cell.text.strip() and (sign := _drawn_sign(icon)):
            signs_by_grid.setdefault(grid, []).append((icon, sign))
    _write_signs(signs_by_grid.values())


def _write_signs(groups: Iterable[list[tuple[Element, str]]]) -> None:
    for signs in groups:
        # When every item has the same icon, it is only a bullet.
        if len({sign for _, sign in signs}) > 1:
            for icon, sign in signs:
                icon.replace_with(Text(f"{sign} "))


def show_icon_labels(body: Element) -> None:
    """Outside a link or a button, the screen-reader text beside an icon is a value: "Failed", "Not included"."""
    beside_icon = ":is(svg, i) + *, li > :has(+ svg, + i)"
    for label in body.select(f"span:is({SCREEN_READER_ONLY}):is({beside_icon}):not({_IN_CONTROL})"):
        if len(label.text) <= _LONGEST_LABEL:
            label.replace_with(Text(f" {label.text} "))


def write_diagram_labels(body: Element) -> None:
    """The words in a drawing, such as a flow chart. Bare numbers only mark an axis, and a logo has few words."""
    for drawing in body.select(f"svg:has(text, foreignObject):not(svg *, [aria-hidden=true], {_IN_CONTROL})"):
        texts = (" ".join(label.text.split()) for label in drawing.select("text, foreignObject:not(:has(text))"))
        labels = dict.fromkeys(text for text in texts if any(map(str.isalpha, text)))
        if len(labels) >= _LEAST_DIAGRAM_LABELS:
            drawing.tag = "span"
            drawing.text = f" [diagram: {'; '.join(labels)}] "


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


def _nameless_icon(cell: Element) -> str:
    """A drawing with no name and no label: its cell must at least not read as empty."""
    icon = cell.select_one("svg:not(a *, button *)")
    if icon is None or cell.tag == "th":
        return ""
    words = name_words(" ".join(each.attr("class") or "" for each in cell.iter_elements(include_self=True)))
    colour = next((colour for colour, names in _COLOUR_WORDS.items() if words & names), "")
    return f"[{colour} icon]" if colour else "[icon]"


def _drawn_sign(holder: Element) -> str:
    """A tick or a cross, going by what the icon is called."""
    elements = holder.iter_elements(include_self=True)
    values = (element.attr(name) or "" for element in elements for name in _NAMING_ATTRIBUTES)
    names = " ".join(value[-100:] for value in values if not value.startswith("data:")) + " " + holder.text[:30]
    words = name_words(re.sub(r"no-(?:wrap|repeat|underline|margin|border|lazy|print|shrink)|flags?[-/]no", "", names))
    if words & _NO_WORDS or _X_ICON.search(names):
        return _CROSS
    if "infinity" in words:
        return "∞"
    return _TICK if words & _YES_WORDS else ""
