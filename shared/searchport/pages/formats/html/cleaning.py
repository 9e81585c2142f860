"""Removing the parts of an HTML tree that are not its content."""

from turbohtml import Element

# Less text than this, as `size` counts it, is a label or a notice rather than something to read.
LITTLE_TEXT = 200
MAIN = "main, [role=main]"

_NEVER_TEXT = (
    "script, style, link, meta, title, svg, canvas, iframe, object, embed, video, audio, img, picture, source, map, "
    "input, select, datalist, rt, rp, annotation-xml, noframes, noembed"
)
_READING_AIDS = (
    ".sr-only, .visually-hidden, .screen-reader-text, a.headerlink, a.skip-link, pre button, .katex-html, "
    ":is(td, span, div):is(.linenos, .lineno, .rouge-gutter), td.gutter"
)
_UNSEEN = (
    "noscript, dialog:not([open]), [hidden], [style*='display:none' i], [style*='display: none' i], "
    "[style*='visibility:hidden' i], [style*='visibility: hidden' i]"
)
_REACHABLE = "[role=tabpanel], [hidden=until-found], pre, tr, td, th, :has(pre, math)"
_LAYOUT_SIGNS = "pre, h1, h2, h3, p + p + p"
_TABLE_PARTS = ":scope > *, :scope > * > tr, :scope > * > tr > *"
_DEEP = "/".join("*" * 100)


def _named(words: str, attributes: str = "class id") -> str:
    return ", ".join(f"[{attribute}*={word} i]" for word in words.split() for attribute in attributes.split())


_CALLOUTS = _named("note tip warning caution admonition callout aside--", "class")
_LANDMARKS = (
    f"nav, aside:not([role=note], {_CALLOUTS}), footer:not(blockquote *), dialog, header:not(main *, article *), "
    "[role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=dialog], [role=search]"
)
_PANELS = f"div:not(.section):is({_named('cookie consent newsletter popup modal sidebar footer')})"
_LINK_BOX_NAMES = "sidebar footer breadcrumb related recommend share social nav menu toolbar pagination dropdown"
_LINK_BOXES = f":is(div, ul, section, form):is({_named(_LINK_BOX_NAMES)})"
_SURELY_FURNITURE = f"{_LANDMARKS}, {_PANELS}"
_FURNITURE = f"{_SURELY_FURNITURE}, {_LINK_BOXES}"


def size(element: Element) -> int:
    """The bytes of text, less spaces: a measure that is about as fair to Chinese as to English."""
    return len(element.text.encode().translate(None, b" \t\r\n"))


def link_size(element: Element) -> int:
    return sum(map(size, element.iter_elements("a", include_self=True)))


def has_elements(element: Element, count: int) -> bool:
    return len(element.find_all(limit=count)) == count


def is_deep(body: Element) -> bool:
    return body.xpath_one(_DEEP) is not None


def keep_only_text(body: Element) -> None:
    body.remove(_NEVER_TEXT)
    body.remove(_READING_AIDS)
    _place_streamed(body)
    _open_templates(body)
    _unwrap_layout_tables(body)


def _place_streamed(body: Element) -> None:
    """React sends slow parts last and hidden, for a script to swap with the placeholder of the same number."""
    slots = {slot.attr("id"): slot for slot in body.select("template[id*='B:'], template[id*='P:']")}
    for part in body.select("[hidden][id*='S:']"):
        name = part.attr("id") or ""
        slot = slots.pop(name.replace("S:", "B:"), slots.pop(name.replace("S:", "P:"), None))
        if slot is None or part in slot.ancestors:
            continue
        slot.replace_with(*part.children)


def _open_templates(body: Element) -> None:
    """A shadow root is part of the page. Other templates are, too, when the page has nothing else."""
    templates = body.select("template")
    empty = size(body) - sum(map(size, body.select("template:not(template *)"))) < LITTLE_TEXT if templates else False
    for template in reversed(templates):
        if empty or "shadowrootmode" in template.attrs:
            template.insert_before(*(node for fragment in template.children for node in fragment.children))
        template.extract()


def settle_hidden(body: Element) -> None:
    """Drops hidden labels and shows hidden prose, which is often the article waiting for a script to reveal it."""
    labels = []
    for element in body.select(_UNSEEN):
        if _is_short(element) and not element.matches(_REACHABLE):
            labels.append(element)
        if element.tag in ("noscript", "dialog"):
            element.attrs["role"] = element.tag
            element.tag = "div"
        element.attrs.pop("hidden", None)
        element.attrs.pop("style", None)
    shell = bool(labels) and size(body) - sum(map(size, labels)) < LITTLE_TEXT // 4
    for label in labels:
        if not shell or (label.attr("role") == "noscript" and "javascript" in label.text.lower()):
            label.extract()


def _is_short(element: Element) -> bool:
    seen = 0
    for text in element.stripped_strings:
        seen += len(text.encode())
        if seen >= LITTLE_TEXT:
            return False
    return True


def _unwrap_layout_tables(body: Element) -> None:
    """A pipe table would put an article, or a code listing, on one line."""
    for table in body.select("table"):
        if table.select_one("table") or (not table.select_one("th") and table.select_one(_LAYOUT_SIGNS)):
            for part in [table, *table.select(_TABLE_PARTS)]:
                part.tag = "div"


def drop_furniture(body: Element) -> None:
    """Removes navigation, banners and sidebars. Names mislead, so what may be content is checked first."""
    if is_deep(body):  # unclosed tags have put the rest of the page inside whatever came first
        return
    body.remove("form :is(label, textarea)")
    most = size(body) * 0.4
    has_main = any(size(main) > 5 * LITTLE_TEXT for main in body.select(MAIN))
    for element in body.select(_FURNITURE):
        if element.matches(MAIN) or element.select_one(MAIN):
            continue
        if (has_main and not element.closest(MAIN)) or _is_furniture(element, most):
            element.extract()


def _is_furniture(element: Element, most: float) -> bool:
    if element.select_one("h1, pre"):
        return False
    amount = size(element)
    if element.matches(_SURELY_FURNITURE) and amount < most:
        return True
    return link_size(element) > (0.3 if amount < most else 0.8) * amount
