"""Prices, whose meaning shops leave to CSS."""

import re
from itertools import islice

from turbohtml import Element, Text

from searchport.pages.formats.html.tree import (
    KEEP,
    LITTLE_TEXT,
    SCREEN_READER_ONLY,
    link_size,
    named,
    names_of,
    nearest_ancestors,
    node_after,
    node_before,
    size,
    with_text,
)

_CURRENCY = (
    r"(?:[$£€¥￥₹₩₽₺₪฿₴₫₦₱円元원]"
    r"|(?<![^\W\d])(?:USD|EUR|GBP|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|INR|JPY|BRL|MXN|AED|kr|zł|Kč|Ft|lei|Rs|руб|грн)"
    r"(?![a-zа-я]))"
)
_PRICE = re.compile(rf"{_CURRENCY}\.?\s*+\d|\d(?:[,.][-–])?\s*+{_CURRENCY}")
_ONLY_A_PRICE = re.compile(rf"\s*+(?:[A-Z]{{0,2}}{_CURRENCY}[\d\s.,]++|[\d\s.,]++{_CURRENCY}[\d\s]*+)")
_WHOLE_AMOUNT = re.compile(
    rf"(?:(?P<currency>{_CURRENCY})\s*+|(?<![\d.,]))(?P<units>\d{{1,3}}(?:[,.\s]\d{{3}})++|\d++)(?P<point>[.,]?)\s*+$"
)
# French shops put the currency where the point would be: 24€99.
_CENTS = re.compile(rf"\s*+(?P<point>[.,€]?)(?P<digits>\d\d(?:\s*+{_CURRENCY})?)\s*+")
_CENTS_NAME = re.compile(r"cents?\b|fraction|decimal|\bdec\b|pence|penny|minor", re.IGNORECASE)
_OLD_PRICE_NAME = re.compile(
    r"(?<![a-z])(?:(?:old|was|original|previous|former|compare(?:[-_]?at)?)[-_]*price"
    r"|price[-_]*(?:old|was|original|previous|before|compare(?:[-_]?at)?)(?![a-z]))",
    re.IGNORECASE,
)
# Such a price is the old one only beside a lower one, and the usual price must also be beside one named as reduced.
_ADVISED_PRICES = named("rrp msrp compare-at compare_at list-price price-list listprice", "class")
_USUAL_PRICES = named("regular-price price-regular price--regular price-standard", "class")
_OLD_PART_OF_PRICE = "[class*=price i] > :is(.was, .old, .before)"
_MAYBE_OLD_PRICES = f"[class]:is({named('price rrp msrp compare', 'class')}, .was, .old, .before)"
_REDUCED_PRICES = named("sale current special discount", "class")
_OLD_PRICE_LABEL = re.compile(r"(?:was|now|(?:original|previous|old|list|current) price):?", re.IGNORECASE)
_STRUCK = (
    "[style*=line-through i], .line-through, .text-decoration-line-through, span.strike, .struck, "
    "[data-a-strike=true], [class*=strikethrough i], [class*=strike-through i], "
    "span:is([class*=crossed-out i], [class$=-struck], [class$=-strike])"
)
_BUY_CONTROLS = (
    "form[action*=cart i], form[action*=basket i], [itemprop=price], [itemprop=offers], [name=add-to-cart], "
    "a[class*=add-to-cart], a[class*=add_to_cart], input[value^='add to' i]"
)
_BUY_WORDS = re.compile(r"add to (?:cart|basket|bag)|buy now|(?:in|out of) stock|sold out|pre-?order", re.IGNORECASE)
_VARIANT_NAME = re.compile(r"size|colou?r|varia(?:nt|tion)|attribute|options?\[", re.IGNORECASE)
_SETTING_NAME = re.compile(r"sort|order|filter|page|font|text|theme|scheme|currency|country|min|max", re.IGNORECASE)
_MOST_VARIANTS = 30
_SHORT_PRICE = 40
_MOST_NEIGHBOURS = 30
_LARGEST_BUY_BOX = 5 * LITTLE_TEXT


def prefer_spoken_price(body: Element) -> None:
    """A price drawn in pieces has a twin for screen readers, which is written properly."""
    twins = "[aria-hidden=true] + *, :has(+ [aria-hidden=true])"
    for spoken in body.select(f":is(span, div):is({twins}):is({SCREEN_READER_ONLY})"):
        text = spoken.text.strip()
        if len(text) > _SHORT_PRICE or not _PRICE.search(text):
            continue
        for drawn in (node_after(spoken), node_before(spoken)):
            if isinstance(drawn, Element) and _is_drawing_of(drawn, text):
                drawn.extract()
                spoken.replace_with(Text(f" {text} " if text[0].isalpha() else text))
                break


def _is_drawing_of(drawn: Element, spoken: str) -> bool:
    """In a sale the neighbour may be the other price. One that is marked as old or new says more than its twin."""
    if drawn.attr("aria-hidden") != "true" or size(drawn) > _SHORT_PRICE or drawn.tag in ("del", "s", "ins"):
        return False
    drawn_digits, spoken_digits = (re.sub(r"[^1-9]", "", text) for text in (drawn.text, spoken))
    if len(_PRICE.findall(spoken)) > 1:  # a range, of which the neighbour may be only one end
        return drawn_digits == spoken_digits
    return drawn_digits in spoken_digits


def show_price_labels(body: Element) -> None:
    """A style sheet shows which of two prices is the old one, and only screen readers are told in words."""
    for label in body.select(f"[class*=price i] > span:is({SCREEN_READER_ONLY})"):
        if _OLD_PRICE_LABEL.fullmatch(label.text.strip()):
            label.replace_with(Text(f" {label.text} "))


def show_variants(body: Element) -> None:
    """A drop-down of sizes or prices says what is on offer. Others only sort, count or lead to another page."""
    for menu in body.select("select:not(nav *, header *, footer *)"):
        options = menu.select("option:not([value=''])")
        if len(options) < 2:
            continue
        labels = "; ".join(option.text.strip() for option in options[:_MOST_VARIANTS])
        if len(options) > _MOST_VARIANTS:
            labels += f"; and {len(options) - _MOST_VARIANTS} more"
        name = f"{menu.attr('name')} {names_of(menu)}"
        if (_VARIANT_NAME.search(name) or _PRICE.search(labels)) and not _SETTING_NAME.search(name):
            _keep_label(menu)
            menu.replace_with(with_text("span", f" (options: {labels}) ", {KEEP: ""}))


def _keep_label(menu: Element) -> None:
    """The form around it is later dropped as clutter."""
    for label in map(node_before, (menu, *nearest_ancestors(menu, 1))):
        if isinstance(label, Element) and label.tag == "label":
            label.attrs[KEEP] = ""


def join_cents(body: Element) -> None:
    """Cents are raised or shrunk in place of a decimal point."""
    for cents in body.select(":is(span, sup, small, div):not(:has(> *)), sup:has(> span:only-child)"):
        fraction = _CENTS.fullmatch(cents.text)
        if fraction is None:
            continue
        whole = _WHOLE_AMOUNT.search(_text_before(cents))
        if whole is None or not _are_cents(cents, after_currency=bool(whole["currency"])):
            continue
        if fraction["point"] == "€":
            _attach_cents(cents, f",{fraction['digits']} €")
        else:
            usual_point = "," if "." in whole["units"] else "."
            _attach_cents(cents, (whole["point"] or fraction["point"] or usual_point) + fraction["digits"])


def _text_before(element: Element) -> str:
    nodes = reversed(list(islice(element.previous_siblings, 4)))
    return "".join(node.text[-_SHORT_PRICE:] for node in nodes if isinstance(node, Element | Text))


def _are_cents(element: Element, *, after_currency: bool) -> bool:
    after = node_after(element)
    following = after.text.lstrip() if after is not None else ""
    if following.startswith("%"):
        return False
    in_price = any("price" in names_of(each).lower() for each in (element, *nearest_ancestors(element, 2)))
    if _CENTS_NAME.search(names_of(element)):
        before_currency = re.match(_CURRENCY, following) is not None
        return after_currency or before_currency or in_price or _PRICE.search(element.text) is not None
    line = element.parent
    stands_alone = line is not None and len(line) < _MOST_NEIGHBOURS and _ONLY_A_PRICE.fullmatch(line.text) is not None
    if element.tag == "sup":  # in running text it may be a power or a note's mark
        return in_price or stands_alone
    is_glued = not _text_before(element)[-1].isspace() and not element.text[0].isspace()
    return element.tag != "div" and is_glued and (after_currency or stands_alone)


def _attach_cents(cents: Element, fraction: str) -> None:
    whole = node_before(cents)
    if whole is None:
        return
    amount = whole.text.rstrip().rstrip(".,") + fraction
    sign = node_before(whole)
    if isinstance(sign, Element) and re.fullmatch(_CURRENCY, sign.text.strip()):
        currency = sign.extract().text.strip()
        gap = " " if currency.isalpha() else ""
        amount = currency + gap + amount.lstrip()
    if isinstance(whole, Text):
        whole.data = amount
    else:
        whole.text = amount
    cents.extract()


def strike_old_prices(body: Element) -> None:
    """Text struck out by a style, and a short price whose name says that it no longer holds."""
    for element in body.select(f":is({_STRUCK}):not(table, tbody, ul, ol)"):
        _strike(element)
    for element in body.select(_MAYBE_OLD_PRICES):
        if _is_old_price(element):
            _strike(element)
    body.strip_tags(":is(del, s, strike) :is(del, s, strike)")


def _is_old_price(element: Element) -> bool:
    is_named_old = _OLD_PRICE_NAME.search(element.attr("class") or "") or element.matches(_OLD_PART_OF_PRICE)
    if is_named_old and _is_one_of_two_prices(element):
        return True
    return element.matches(f":is(span, div, p):is({_ADVISED_PRICES}, {_USUAL_PRICES})") and _is_undercut(element)


def _is_one_of_two_prices(element: Element) -> bool:
    """A template may say `original-price` of the only price, when nothing is on sale."""
    if size(element) > _SHORT_PRICE or len(_PRICE.findall(element.text)) != 1:
        return False
    for box in nearest_ancestors(element, 3):
        if len(box) >= _MOST_NEIGHBOURS:
            return False
        if len(_PRICE.findall(box.text[:_LARGEST_BUY_BOX])) > 1:
            return True
    return False


def _is_undercut(element: Element) -> bool:
    """Whether the element is a price with no label, in a small box with one other price that is lower."""
    if size(element) > _SHORT_PRICE or not _ONLY_A_PRICE.fullmatch(element.text):
        return False
    for box in nearest_ancestors(element, 2):
        if len(box) >= _MOST_NEIGHBOURS or size(box) > _SHORT_PRICE:
            return False
        prices = [text for text in box.stripped_strings if _ONLY_A_PRICE.fullmatch(text)]
        if len(prices) == 2:
            is_reduction = element.matches(_ADVISED_PRICES) or box.select_one(_REDUCED_PRICES) is not None
            return is_reduction and _units(element.text) > min(map(_units, prices))
    return False


def _units(price: str) -> int:
    """The amount without its cents, however its thousands are grouped."""
    whole = re.sub(r"[.,]\d\d?(?!\d)", "", price)
    return int(re.sub(r"\D", "", whole) or 0)


def _strike(element: Element) -> None:
    for part in element.select(":scope > td, :scope > th") or [element]:
        part.wrap_children(Element("del"))


def keep_buy_box(body: Element) -> None:
    """A product's price and stock often stand in a sidebar, and are too short to look like content."""
    buttons = [button for button in body.select("button")[:100] if _BUY_WORDS.search(button.text[:200])]
    for control in body.select(_BUY_CONTROLS)[:5] + buttons[:5]:
        if control.closest("header, nav, footer, [role=dialog]") is None and _keep_priced_box(control):
            return
    for box in body.select("aside, [role=complementary], div[class*=sidebar], div[class*=buy]")[:20]:
        if _is_offer(box):
            box.attrs[KEEP] = ""
            return


def _is_offer(box: Element) -> bool:
    amount = size(box)
    if amount > _LARGEST_BUY_BOX or 2 * link_size(box) >= amount or not _PRICE.search(box.text):
        return False
    if _BUY_WORDS.search(box.text) or box.select_one("[class*=price i]"):
        return True
    # In any language, a price on a line of its own is an offer, and one inside a sentence may be an advertisement.
    return any(_ONLY_A_PRICE.fullmatch(text) for text in box.stripped_strings)


def _keep_priced_box(control: Element) -> bool:
    """Each small box around the control and its price is kept, since any of them may be named like a sidebar."""
    boxes = [box for box in nearest_ancestors(control, 4) if box.tag not in ("body", "html")]
    priced = [box for box in boxes if size(box) <= _LARGEST_BUY_BOX and _PRICE.search(box.text)]
    for box in priced:
        box.attrs[KEEP] = ""
    return bool(priced)
