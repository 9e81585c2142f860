"""The few rules in a page's own <style> that change what its text says."""

import re
from collections import Counter

from turbohtml import Element

# Longer sheets are a framework's, whose classes a script switches, and cost more to read than the page.
_LONGEST_SHEET = 10_000
_MOST_RULES = 20
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_AT_RULE = re.compile(r"@[^{};@]*+\{(?:[^{}]++|\{[^{}]*+\})*+\}")
_RULE = re.compile(r"(?:\A|(?<=\}))([^{}]*+)\{([^{}]*+)\}")
_ANY_RULE = re.compile(r"(?:\A|(?<=[{}]))([^{}]*+)\{([^{}]*+)\}")
_MAY_UNDO = re.compile(r"display|visibility|font|left|top|right|indent|text-decoration|white-space|list-style|vertical")
_STEP = r"(?:[a-z][a-z0-9]*+)?+(?:[.#](?!no-?js)[A-Za-z_][\w-]*+)"
# A class or an id, perhaps inside one or two others: `.old`, `main .price > span.old`.
_SIMPLE_SELECTOR = re.compile(rf"(?:(?:{_STEP}|[a-z][a-z0-9]*+)(?: ?> ?| )){{0,2}}{_STEP}", re.ASCII)
_NAME = re.compile(r"[.#][A-Za-z_][\w-]*+")
_MEANINGFUL = re.compile(
    r"display\s*+:\s*+none|visibility\s*+:\s*+hidden|font-size\s*+:\s*+0(?![.\d])|-\d{4}"
    r"|-\d{3}r?em|line-through|white-space\s*+:\s*+pre|(?:lower|upper)-(?:alpha|latin|roman)|vertical-align\s*+:\s*+su"
)


def inline_simple_rules(body: Element) -> None:
    """Copies a rule such as `.old { text-decoration: line-through }` to its elements, where the other repairs look.

    A name is left alone when a second rule may undo the first.
    """
    root = body.parent or body
    sheets = (style.text for style in root.select("style:not([media*=print], noscript *, svg *)"))
    css = _COMMENT.sub("", "".join(map(_part_to_read, sheets))[: 3 * _LONGEST_SHEET])
    if not _MEANINGFUL.search(css):
        return
    rivals = (selectors for selectors, declarations in _ANY_RULE.findall(css) if _MAY_UNDO.search(declarations))
    mentions = Counter(_NAME.findall(" ".join(rivals)))
    rules: dict[str, str] = {}
    for selectors, declarations in _RULE.findall(_AT_RULE.sub("", css)):
        if not _MEANINGFUL.search(declarations):
            continue
        for selector in selectors.split(","):
            simple = _SIMPLE_SELECTOR.fullmatch(selector.strip())
            if simple and mentions[_NAME.findall(selector)[-1]] == 1 and len(rules) < _MOST_RULES:
                rules[simple[0]] = declarations[:300]
    for selector, declarations in rules.items():
        for element in body.select(selector):
            element.attrs["style"] = f"{declarations};{element.attr('style') or ''}"


def _part_to_read(sheet: str) -> str:
    """Of a long sheet, only the rules that strike text out: they are few, and quick to find."""
    if len(sheet) <= _LONGEST_SHEET:
        return sheet
    rules = []
    for before in sheet.split("line-through", _MOST_RULES)[:-1]:
        opening = before[-300:].rpartition("}")[2]
        if opening.count("{") == 1:
            selectors = opening.partition("{")[0]
            rules.append(selectors + "{text-decoration:line-through}")
    return "".join(rules)


def declared(element: Element) -> dict[str, str]:
    """The element's inline style by property, in lower case and without spaces."""
    style = element.attr("style")
    if not style:
        return {}
    compact = "".join(style.lower().replace("!important", "").split())
    pairs = [declaration.partition(":") for declaration in compact.split(";")]
    return {name: value for name, _, value in pairs}
