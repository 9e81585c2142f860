"""Tabs: a row of labels and then a row of panels, rewritten so that each label stands above its own panel."""

from turbohtml import Element

from searchport.pages.formats.html.repairs.hidden import show
from searchport.pages.formats.html.tree import (
    HEADINGS,
    OPENED,
    by_id,
    child_elements,
    has_text,
    name_words,
    names_of,
    nearest_ancestors,
    node_after,
    with_text,
)

_TABS = (
    "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], [data-toggle=pill], [data-bs-toggle=pill], "
    ":is(.tabs, .nav-tabs, .tab-list, .tab-nav, .ui-tabs-nav) :is(a[href^='#'], [data-target], [data-tab])"
)
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "href", "data-tab", "panel")
_PANELS = "[role=tabpanel], .tab-pane, .tab-panel, .tabpanel, .tabbed-block, .tab-content:not(:has(.tab-pane))"
_TITLES = ("data-title", "data-label", "data-tab-title", "aria-label", "label", "title")
_BAR_WORDS = {"tab", "tabs", "tabbed", "tablist", "tabbar"}
_LONGEST_LABEL = 120
_MOST_TABS = 40


def label_linked_panels(body: Element) -> None:
    """The tab names its panel's id, or the panel names its tab's."""
    tabs = body.select(_TABS)
    if not tabs:
        return
    elements = by_id(body)
    panel_by_tab = {panel.attr("aria-labelledby"): panel for panel in body.select("[role=tabpanel][aria-labelledby]")}
    for tab in tabs:
        pointers = ((tab.attr(name) or "").removeprefix("#") for name in _POINTERS)
        panel = next((elements[name] for name in pointers if name and name in elements), None)
        panel = panel or panel_by_tab.get(tab.attr("id"))
        if panel is not None and not panel.matches(HEADINGS) and panel not in tab.ancestors:
            _move_label(tab, panel)


def label_panels_in_order(body: Element) -> None:
    """Nothing ties a tab to its panel but that there are as many of each."""
    for bar in body.select("[role=tablist], :is(div, ul, nav, ol)[class*=tab i]:not([class*=table i])"):
        is_declared = bar.attr("role") == "tablist"
        if len(bar) > 4 * _MOST_TABS or not (is_declared or name_words(names_of(bar)) & _BAR_WORDS):
            continue
        tabs = bar.select("[role=tab]") if is_declared else []
        tabs = tabs or [child for child in child_elements(bar) if child.tag in ("button", "label", "li", "a")]
        if 1 < len(tabs) <= _MOST_TABS and not any(map(_leads_elsewhere, tabs)):
            for tab, panel in zip(tabs, _panels_after(bar, len(tabs)), strict=False):
                _move_label(tab, panel)


def label_switched_panels(body: Element) -> None:
    """Nothing is called a tab: a row of buttons stands above as many like boxes, of which a script shows one."""
    for bar in body.select("div:has(> button + button)"):
        buttons = child_elements(bar)
        if len(buttons) > _MOST_TABS or any(button.tag != "button" for button in buttons):
            continue
        panels = _following_elements(bar, len(buttons))
        are_alike = len({(panel.tag, panel.attr("class")) for panel in panels}) == 1
        closed = sum("hidden" in panel.attrs for panel in panels)
        are_switched = closed == len(panels) - 1 or all("x-show" in panel.attrs for panel in panels)
        if len(panels) == len(buttons) and are_alike and are_switched:
            for button, panel in zip(buttons, panels, strict=True):
                _move_label(button, panel)


def label_titled_panels(body: Element) -> None:
    """The panel carries its own label in an attribute, from which a script builds the row of tabs."""
    titled = ", ".join(f"[{name}]" for name in _TITLES)
    for panel in body.select(f":is(div, section):is({titled}):is({_PANELS}, .tab, .tab-item):not([{OPENED}])"):
        title = next(filter(None, map(panel.attr, _TITLES)), "")
        if title and has_text(panel):
            _label(panel, title)


def _leads_elsewhere(tab: Element) -> bool:
    link = tab if tab.tag == "a" else tab.select_one("a")
    return link is not None and not (link.attr("href") or "#").startswith(("#", "javascript:"))


def _panels_after(bar: Element, count: int) -> list[Element]:
    """The panels follow the bar or one of its wrappers, either side by side or in a container of their own."""
    for start in (bar, *nearest_ancestors(bar, 3)):
        following = _following_elements(start, count + 1)
        declared = [element for element in following if element.matches(_PANELS)]
        if len(declared) == count:
            return declared
        if not following:
            continue
        inside = [child for child in child_elements(following[0]) if child.tag in ("div", "section", "pre", "li")]
        if len(inside) == 1:
            inside = child_elements(inside[0])
        if len(inside) == count:
            return inside
        alike = [each for each in following if each.tag == following[0].tag and each.tag in ("div", "section")]
        if start == bar and alike == following[:count] and len(alike) == count:
            return alike
    return []


def _following_elements(element: Element, limit: int) -> list[Element]:
    following: list[Element] = []
    while len(following) < limit and isinstance(after := node_after(element), Element):
        following.append(after)
        element = after
    return following


def _move_label(tab: Element, panel: Element) -> None:
    label = " ".join(tab.to_text().split()) or tab.attr("aria-label") or ""
    # An empty panel is filled only when it is opened, and its label would seem to head the next paragraph.
    if not label or len(label) > _LONGEST_LABEL or not has_text(panel) or tab.closest(HEADINGS):
        return
    if tab.select_one(HEADINGS) is None:
        if OPENED not in panel.attrs:
            _label(panel, label)
        tab.extract()
    elif tab.attr("role") == "tab" and OPENED not in panel.attrs and panel.tag != "pre":
        show(panel)
        panel.attrs[OPENED] = ""
        panel.insert(0, tab)


def _label(panel: Element, label: str) -> None:
    show(panel)
    panel.attrs[OPENED] = ""
    if next(panel.stripped_strings, "") == label and panel.select_one(HEADINGS):
        return
    line = with_text("p", label if label.endswith((":", "?")) else f"{label}:")
    if panel.tag == "pre":
        panel.insert_before(line)
    else:
        panel.insert(0, line)
