"""The price that a page declares for what it sells."""

import re

from turbohtml import Document as Tree

from searchport.pages.formats.html.structured import JsonObject, MetaTags, as_list, tagged, text_of, type_of, values
from searchport.util.text import one_line

_AMOUNT = re.compile(r"[^\w\s]?\d[\d.,]{0,15}")


def offered_price(works: list[JsonObject]) -> str:
    """The price of the one thing that the page offers. A page of many products has no price of its own."""
    offered = [work for work in works if "offers" in work]
    is_one_product = any("ProductGroup" in type_of(work) for work in works)
    if not is_one_product and len({text_of(work.get("name")) for work in offered}) != 1:
        return ""
    offers = [offer for work in offered for offer in as_list(work["offers"]) if isinstance(offer, dict)]
    amounts: dict[float, str] = {}
    currency = ""
    for offer in offers:
        details = next(iter(as_list(offer.get("priceSpecification"))), None)
        source = offer if "price" in offer or "lowPrice" in offer or not isinstance(details, dict) else details
        own_currency = text_of(source.get("priceCurrency"))
        currency = currency or own_currency
        if own_currency not in ("", currency):
            continue
        for amount in values([source], "price", "lowPrice", "highPrice"):
            if _AMOUNT.fullmatch(amount):
                amounts[_magnitude(amount)] = amount
    amounts.pop(0, None)  # stands for "ask us" more often than for "free"
    if not amounts:
        return ""
    ends = dict.fromkeys((amounts[min(amounts)], amounts[max(amounts)]))
    return _priced(" to ".join(ends), currency)


def _magnitude(amount: str) -> float:
    digits = re.search(r"\d+(?:\.\d+)?", amount.replace(",", ""))
    return float(digits[0]) if digits else 0


def tagged_price(tree: Tree, tags: MetaTags) -> str:
    amount = next(tagged(tags, "product:price:amount og:price:amount"), "")
    currency = next(tagged(tags, "product:price:currency og:price:currency"), "")
    if not amount:
        amounts = {one_line(each.attr("content") or each.text) for each in tree.select("[itemprop=price]")[:20]}
        unit = tree.select_one("[itemprop=priceCurrency]")
        amount = amounts.pop() if len(amounts) == 1 else ""
        currency = (unit.attr("content") or unit.text) if unit else ""
    return _priced(amount, currency) if _AMOUNT.fullmatch(amount) and _magnitude(amount) else ""


def _priced(amount: str, currency: str) -> str:
    return one_line(f"{amount} {currency.strip()[:5]}")
