"""The few rules in a page's own <style> that change what its text says."""

import re
from collections import Counter
from itertools import islice, pairwise

from turbohtml import Element

from searchport.pages.formats.html.tree import HIDDEN_TAG, LITTLE_TEXT, link_size, outermost, size

# Longer sheets are a framework's, whose classes a script switches, and cost more to read than the page.
_LONGEST_SHEET = 10_000
_MOST_RULES = 20
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_AT_RULE = re.compile(r"@[^{};@]*+\{(?:[^{}]++|\{[^{}]*+\})*+\}")
_RULE = re.compile(r"(?:\A|(?<=\}))([^{}]*+)\{([^{}]*+)\}")
_ANY_RULE = re.compile(r"(?:\A|(?<=[{}]))([^{}]*+)\{([^{}]*+)\}")
_MAY_UNDO = re.compile(r"display|visibility|font|left|top|right|indent|text-decoration|white-space|list-style|vertical")
# Frameworks add an attribute or a class to each selector, which confines it to its component.
_SCOPE = r"\[data-(?:v|astro)-[\w-]++\]|\.(?:svelte|astro|jsx)-\w++"
_NAME = re.compile(r"[.#](?!no-?js|svelte-|astro-|jsx-)[A-Za-z_][\w-]*+")
_STEP = rf"(?:[a-z][a-z0-9]*+)?+{_NAME.pattern}(?:{_SCOPE}|:where\((?:{_SCOPE})\))?"
# A class or an id, perhaps inside one or two others: `.old`, `main .price > span.old`.
_SIMPLE_SELECTOR = re.compile(rf"(?:(?:{_STEP}|[a-z][a-z0-9]*+)(?: ?> ?| )){{0,2}}{_STEP}", re.ASCII)
# A rule that hides nothing can lose no text, so it may also name a state or end in a tag: `.price.old`, `.terms ol`.
_LOOSER_SELECTOR = re.compile(rf"{_SIMPLE_SELECTOR.pattern}(?:{_NAME.pattern})?(?:(?: ?> ?| )[a-z]++){{0,2}}", re.ASCII)
_HIDES = re.compile(r"display\s*+:\s*+none|visibility\s*+:\s*+hidden|font-size\s*+:\s*+0(?![.\d])|-\d{4}|-\d{3}r?em")
_MEANINGFUL = re.compile(
    rf"{_HIDES.pattern}|line-through|white-space\s*+:\s*+pre|(?:lower|upper)-(?:alpha|latin|roman)"
    r"|vertical-align\s*+:\s*+su"
)
_MARKING = ("line-through", "vertical-align:su", "vertical-align: su")
# A match starts at the colon, which is the quickest way through a long sheet.
_HIDING_DECLARATION = re.compile(
    r":(?=[ nh0tr-])(?:(?<=display:) ?none|(?<=visibility:) ?hidden|(?:(?<=opacity:)|(?<=font-size:)) ?0(?![.\d])"
    r"|(?<=[{;\s]color:) ?transparent|(?<=clip:) ?rect\(| ?-\d{4})"
)
_ONE_NAME_RULE = re.compile(rf"\s*+({_NAME.pattern})\s*+\{{([^{{}}]*+)\}}", re.ASCII)
# With one of these, the rule is the start of an effect that ends with the text in view.
_EFFECT = re.compile(r"transition|transform|animation|background")
_LONGEST_RULE = 400
_MOST_CANDIDATES = 100
_SHORTEST_REMARK = 35
_LONGEST_REMARK = 10 * LITTLE_TEXT


def inline_simple_rules(body: Element) -> None:
    """Copies a rule such as `.old { text-decoration: line-through }` to its elements, where the other repairs look.

    A name is left alone when a second rule may undo the first.
    """
    root = body.parent or body
    sheets = [style.text for style in root.select("style:not([media*=print], noscript *, svg *)")]
    _inline_rules(body, _COMMENT.sub("", "".join(map(_part_to_read, sheets))[: 3 * _LONGEST_SHEET]))
    _mark_remarks(body, "".join(sheets))


def _inline_rules(body: Element, css: str) -> None:
    if not _MEANINGFUL.search(css):
        return
    rivals = (selectors for selectors, declarations in _ANY_RULE.findall(css) if _MAY_UNDO.search(declarations))
    mentions = Counter(_NAME.findall(" ".join(rivals)))
    rules: dict[str, str] = {}
    for selectors, declarations in _RULE.findall(_AT_RULE.sub("", css)):
        if not _MEANINGFUL.search(declarations):
            continue
        allowed = _SIMPLE_SELECTOR if _HIDES.search(declarations) else _LOOSER_SELECTOR
        for selector in selectors.split(","):
            simple = allowed.fullmatch(selector.strip())
            if simple and mentions[_NAME.findall(selector)[-1]] == 1 and len(rules) < _MOST_RULES:
                rules[simple[0]] = declarations[:300]
    for selector, declarations in rules.items():
        for element in body.select(selector):
            element.attrs["style"] = f"{declarations};{element.attr('style') or ''}"


def _part_to_read(sheet: str) -> str:
    """Of a long sheet, only the rules that strike text out, raise it or lower it: they are few, and quick to find."""
    if len(sheet) <= _LONGEST_SHEET:
        return sheet
    rules = []
    for value in _MARKING:
        for before, after in pairwise(sheet.split(value, _MOST_RULES)):
            opening = before[-300:].rpartition("}")[2]
            if opening.count("{") == 1:
                selectors, _, declarations = opening.partition("{")
                start = declarations.rpartition(";")[2]
                end = re.split("[;}]", after[:30])[0]
                rules.append(f"{selectors}{{{start}{value}{end}}}")
    return "".join(rules)


def _mark_remarks(body: Element, css: str) -> None:
    """Sentences under a hiding rule that was not copied. It is less sure to hold, so they are only marked."""
    offsets = _hiding_rules(css)
    if not offsets:
        return
    candidates = body.select(f":is(p, div, span):is({', '.join(offsets)}):not([style], pre *)")
    remarks = outermost(list(filter(_is_remark, candidates[:_MOST_CANDIDATES])))
    for element in remarks[:_MOST_RULES]:
        name = next(name for name in offsets if element.matches(name))
        # Inside the braces of @media, a rule holds only on some screens.
        is_conditional = css.count("{", 0, offsets[name]) > css.count("}", 0, offsets[name])
        if css.count(name) == 1 and not is_conditional:
            element.wrap_children(Element(HIDDEN_TAG))


def _hiding_rules(css: str) -> dict[str, int]:
    """Each class or id that has a rule of its own which hides it, and where that rule starts."""
    offsets = {}
    for declaration in islice(_HIDING_DECLARATION.finditer(css), _MOST_CANDIDATES):
        start = css.rfind("}", max(declaration.start() - _LONGEST_RULE, 0), declaration.start()) + 1
        rule = _ONE_NAME_RULE.match(css, start, start + _LONGEST_RULE)
        if rule and rule.end() >= declaration.end() and not _EFFECT.search(rule[2]):
            offsets[rule[1]] = start
    return offsets


def _is_remark(element: Element) -> bool:
    is_plain = element.select_one("div, button, input, h1, h2, h3") is None and link_size(element) == 0
    return is_plain and _SHORTEST_REMARK <= size(element) <= _LONGEST_REMARK


def declared(element: Element) -> dict[str, str]:
    """The element's inline style by property, in lower case and without spaces."""
    style = element.attr("style")
    if not style:
        return {}
    compact = "".join(style.lower().replace("!important", "").split())
    pairs = [declaration.partition(":") for declaration in compact.split(";")]
    return {name: value for name, _, value in pairs}
