"""The results page of 360 Search, so.com."""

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
    "p.res-desc",
    ".res-list-summary",
    ".res-desc",
    ".best-ans",
    ".res-comm-con",
    ".res-rich",
    ".mh-content-desc-info",
)
# A card that only runs the same query in 360's news, image or video search.
_OWN_SEARCH = re.compile(r"https?://(?:[\w-]+\.)?(?:so\.com|360kan\.com)/(?:s|ns|i|v)\?")


class So360(Engine):
    name = "so360"
    aliases = ("360",)
    default_url = "https://www.so.com"
    row_selector = "li.res-list"
    empty_selector = "#no-result, #main ul.result:not(:has(li))"
    challenge_selector = "form[action*=captcha]"

    def plan(self, query: Query) -> Plan:
        text, notes = ONE_SITE.text(query)
        window, widened = coarse_window(query)

        def ask(size: int, page: int) -> Exchange[ProviderPage]:
            return self.get("s", {"q": text, "pn": page + 1, "adv_t": window and window[0]})

        return paged(query, ask, [10], {"freshness"} if window else set(), notes + widened)

    def row(self, row: "Element", now: float) -> Result | None:
        shown = text_of(row, "cite")
        row.remove(".g-linkinfo")
        link = urls.tidy(attribute(row, "h3 a", "data-mdurl")) or attribute(row, "h3 a", "href")
        link = absolute(link, self.default_url)
        if _OWN_SEARCH.match(link):
            return None
        return listing(text_of(row, "h3 a"), link, text_of(row, *_SNIPPETS), now, shown=shown)
