"""Web components, which say what they are by their tags and get their roles and their looks from a script."""

from turbohtml import Element, Text


def read_components(body: Element) -> None:
    # No CSS selector can ask for a part of a tag.
    found = body.xpath(".//*[contains(name(), '-')]")
    components = [node for node in found if isinstance(node, Element)] if isinstance(found, list) else []
    for component in components:
        _separate(component)
    for component in components:
        _give_tab_role(component)


def _separate(component: Element) -> None:
    """Each is a box of its own, so two that touch are two fields."""
    before = component.previous_sibling
    if isinstance(before, Element) and "-" in before.tag and component.closest("pre, code") is None:
        component.insert_before(Text(" "))


def _give_tab_role(component: Element) -> None:
    if component.tag.endswith(("-tab-panel", "-tabpanel", "-tab-pane")):
        component.attrs["role"] = "tabpanel"
        component.attrs["id"] = component.attr("id") or component.attr("name") or ""
        component.tag = "div"
    elif component.tag.endswith("-tab"):
        # Some libraries' tab is the label, and others' is the panel, with the label as an attribute.
        component.attrs["role"] = "tabpanel" if "label" in component.attrs else "tab"
        component.tag = "div"
