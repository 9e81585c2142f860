"""Sogou's results page."""

import re
from typing import TYPE_CHECKING

from searchport.providers.engines.engine import ONE_SITE, Engine, absolute, attribute, listing, text_of
from searchport.providers.exchange import Exchange
from searchport.providers.paging import paged
from searchport.providers.query import Query, coarse_window
from searchport.providers.results import Plan, ProviderPage, Result
from searchport.util import urls

if TYPE_CHECKING:
    from turbohtml import Element

_SNIPPETS = (
    ".fz-mid.space-txt",
    ".star-wiki",
    ".ft",
    ".str_info",
    ".attribute-centent:not(.text-darkgray)",
    # The older layout, where a card has a paragraph or a list of questions.
    ".text-layout > p",
    ".text-layout li > a",
)
# The older layout ends the address that it prints with the date.
_TRAILING_DATE = re.compile(r"\d{4}-\d\d?-\d\d?$")


class Sogou(Engine):
    name = "sogou"
    default_url = "https://www.sogou.com"
    row_selector = "div.vrwrap, div.rb:not(.vrwrap *)"
    empty_selector = "[id^=noresult_part]"
    challenge_selector = "#seccodeForm, #seccodeImage"

    def plan(self, query: Query) -> Plan:
        text, notes = ONE_SITE.text(query)
        window, widened = coarse_window(query)
        dates = {"s_from": f"inttime_{window}", "tsn": 1} if window else {}

        def ask(size: int, page: int) -> Exchange[ProviderPage]:
            return self.get("web", {"query": text, "page": page + 1, "ie": "utf8", **dates})

        return paged(query, ask, [10], {"freshness"} if window else set(), notes + widened)

    def row(self, row: "Element", now: float) -> Result | None:
        link = absolute(attribute(row, "h3 a", "href"), self.default_url)
        if urls.is_redirect(link):
            link = urls.tidy(attribute(row, "[data-url]", "data-url")) or link
        shown = text_of(row, ".citeurl", "cite")
        date = text_of(row, ".cite-date").lstrip("- ")
        if not date and (trailing := _TRAILING_DATE.search(shown)):
            date = trailing[0]
        # A count of votes and a "more" link, which stand inside the snippet.
        row.remove(".font-laud, a.more")
        return listing(text_of(row, "h3 a"), link, text_of(row, *_SNIPPETS), now, date=date, shown=shown)
