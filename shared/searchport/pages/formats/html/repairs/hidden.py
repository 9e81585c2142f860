"""Text that the page does not show at first: what a visitor can open is content, and the rest is dropped or marked."""

import re
from collections import defaultdict
from itertools import islice

from turbohtml import Element

from searchport.pages.formats.html.tree import (
    CONCEALED,
    HEADINGS,
    HIDDEN_TAG,
    KEEP,
    LITTLE_TEXT,
    MAIN,
    REVEALED,
    by_id,
    has_text,
    link_size,
    names_of,
    nearest_ancestors,
    node_after,
    node_before,
    outermost,
    size,
)

_TOGGLES = (
    "[aria-controls], [data-target^='#'], [data-bs-target^='#'], "
    "a[href^='#']:is([data-toggle], [data-bs-toggle], [aria-expanded])"
)
_TOGGLE_POINTERS = ("aria-controls", "data-target", "data-bs-target", "href")
_DECLARED_TOGGLE = "summary, [aria-expanded], [onclick]"
_TOGGLE = f"button, [role=button], a[href='#'], a[href^='javascript:'], {_DECLARED_TOGGLE}"
_DECLARED_PANEL = (
    "[role=tabpanel], [hidden=until-found], [role=region][aria-labelledby], [data-state=closed], [x-collapse], "
    "[itemprop=acceptedAnswer], dd, details > *"
)
_PANEL_NAME = re.compile(
    r"accordi|collaps|faq|answer|spoiler|toggle|expand|disclos|(?<![a-z])tab(?!l)|read-?_?more|show-?_?more|more-?text"
    r"|full-?(?:text|desc|content)|transcript|(?<![\w-])more(?![\w-])",
    re.IGNORECASE,
)
_OUT_OF_LAYOUT = ":not([style]), [style*=none i]"
_MOST_COMPARED = 100
_QUESTIONS = ":is(div, section, dl):is([class*=faq i], [id*=faq i], [itemtype*=FAQPage])"
_POPUP = "dialog, noscript, [role=dialog], [role^=menu], [role=listbox], [role=tooltip], .modal, .dropdown-menu"


def show(element: Element) -> None:
    element.attrs.pop("hidden", None)


def open_collapsed_panels(body: Element) -> None:
    """Accordions, "read more" and the like: hidden until the visitor presses something."""
    closed = [element for element in body.select("[hidden]") if has_text(element)]
    if not closed:
        return
    controlled = _controlled(body)
    answers = []
    under_headings: dict[str, list[Element]] = defaultdict(list)
    for element in closed:
        if element.matches(_POPUP):
            continue
        if element in controlled or _is_panel(element):
            show(element)
            continue
        label = _label_before(element)
        if label is None or element.attr("hidden") == CONCEALED:
            continue
        if label.text.rstrip().endswith(("?", "？", "؟")):
            answers.append(element)
        elif label.matches(HEADINGS) or (label.select_one("b, strong") and element.text.rstrip().endswith(".")):
            under_headings[f"{label.tag} {element.attr('class')}"].append(element)

    # Several hidden answers to questions are an accordion. A single one may be anything.
    for answer in answers:
        show(answer)
        if answer.tag == "span":
            answer.tag = "div"
    doubtful = answers if len(answers) == 1 else []
    # Like boxes under like headings may be an accordion too, so they are kept however short they are.
    for panels in under_headings.values():
        if len(panels) > 1:
            doubtful.extend(panels)
    for panel in doubtful:
        show(panel)
        _mark(panel)


def _controlled(body: Element) -> set[Element]:
    """The elements that a visible button says that it opens."""
    toggles = body.select(_TOGGLES)
    elements = by_id(body) if toggles else {}
    pointers = (toggle.attr(name) or "" for toggle in toggles for name in _TOGGLE_POINTERS)
    names = (name.removeprefix("#") for pointer in pointers for name in pointer.split())
    return {elements[name] for name in names if name in elements}


def _is_panel(element: Element) -> bool:
    if element.matches(_DECLARED_PANEL) or _PANEL_NAME.search(names_of(element)):
        return element.attr("hidden") != CONCEALED or element.tag not in ("p", "span")
    label = _label_before(element)
    if label is None or element.attr("hidden") == CONCEALED:
        return False
    if element.tag == "span":  # beside a button, it is that button's other state: "Copied"
        return False
    toggle = _TOGGLE
    # Any button may happen to stand above a long hidden text, which is then kept but marked.
    if size(element) >= LITTLE_TEXT and not label.matches(f"{HEADINGS}, button") and "?" not in label.text:
        toggle = _DECLARED_TOGGLE
    is_pressable = label.matches(toggle) or label.select_one(toggle) is not None
    is_named = any(_PANEL_NAME.search(names_of(each)) for each in (label, *nearest_ancestors(element, 2)))
    return is_pressable or is_named


def _label_before(element: Element) -> Element | None:
    """The short line above a block, which may be what opens it. In a form, it is a field's prompt."""
    label = node_before(element)
    if label is None and element.matches("div > div:only-child"):  # a wrapper that animates the opening
        label = node_before(nearest_ancestors(element, 1)[0])
    if not isinstance(label, Element) or element.tag not in ("div", "section", "p", "ul", "ol", "pre", "tr", "span"):
        return None
    if element.tag == "span" and node_after(element) is not None:  # in the middle of a line, it is no panel
        return None
    is_prompt = element.closest("form") is not None and not label.matches(HEADINGS)
    return label if 0 < size(label) < LITTLE_TEXT and not is_prompt else None


def keep_questions(body: Element) -> None:
    """Common questions often stand after the article, or in its footer."""
    for questions in outermost(body.select(_QUESTIONS)):
        is_offered = questions.text.count("?") > 1 and 5 * link_size(questions) < size(questions)
        if is_offered and questions.select_one(f"h1, nav, {MAIN}") is None:
            questions.attrs[KEEP] = ""


def settle_hidden_text(body: Element) -> None:
    """Drops hidden labels and marks hidden prose. An article that waits for a script to reveal it is simply shown."""
    hidden = outermost(body.select("[hidden]"))
    if not hidden:
        return
    sizes = [size(element) for element in hidden]
    visible = size(body) - sum(sizes)
    page_text = "".join(body.text.split()) if len(hidden) < _MOST_COMPARED and max(sizes) >= LITTLE_TEXT else ""
    for element, amount in zip(hidden, sizes, strict=True):
        if _asks_for_scripts(element, amount):
            element.extract()
        elif _is_the_page(element, amount, visible):
            _reveal(element)
        elif _is_worth_reading(element, amount) and not _repeats(element, page_text):
            _mark(element)
        elif element.tag in ("td", "th") and not element.matches(_OUT_OF_LAYOUT):
            element.clear()  # an invisible cell still holds its column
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


def _repeats(element: Element, page_text: str) -> bool:
    """Whether most of the element's text is elsewhere on the page too, as a copy for search engines is."""
    pieces = ["".join(text.split()) for text in islice(element.stripped_strings, 20)]
    repeated = [piece for piece in pieces if page_text.count(piece) > pieces.count(piece)]
    return sum(map(len, repeated)) > 0.8 * sum(map(len, pieces)) and element.select_one("pre, td") is None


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
