"""Sogou's results page."""

from typing import TYPE_CHECKING

from searchport.providers.engines.engine import Engine, absolute, attribute, listing, text_of, with_one_site
from searchport.providers.exchange import Exchange
from searchport.providers.paging import paged
from searchport.providers.query import Query, coarse_window
from searchport.providers.results import Plan, ProviderPage, Result
from searchport.util import urls

if TYPE_CHECKING:
    from turbohtml import Element

_SNIPPETS = (".fz-mid.space-txt", ".star-wiki", ".ft", ".str_info", ".attribute-centent:not(.text-darkgray)")


class Sogou(Engine):
    name = "sogou"
    default_url = "https://www.sogou.com"
    row_selector = "div.vrwrap, div.rb:not(.vrwrap *)"
    empty_selector = "[id^=noresult_part]"
    challenge_selector = "#seccodeForm, #seccodeImage"

    def plan(self, query: Query) -> Plan:
        text, notes = with_one_site(query)
        window, widened = coarse_window(query)
        dates = {"s_from": f"inttime_{window}", "tsn": 1} if window else {}

        def ask(size: int, page: int) -> Exchange[ProviderPage]:
            return self.get("web", {"query": text, "page": page + 1, "ie": "utf8", **dates})

        return paged(query, ask, [10], {"freshness"} if window else set(), notes + widened)

    def row(self, row: "Element", now: float) -> Result | None:
        link = absolute(attribute(row, "h3 a", "href"), self.default_url)
        if urls.is_redirect(link):
            link = urls.tidy(attribute(row, "[data-url]", "data-url")) or link
        date, shown = text_of(row, ".cite-date").lstrip("- "), text_of(row, ".citeurl", "cite")
        return listing(text_of(row, "h3 a"), link, text_of(row, *_SNIPPETS), now, date=date, shown=shown)
