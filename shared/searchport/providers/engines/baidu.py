"""Baidu's web and news results pages."""

import re
from typing import TYPE_CHECKING

from searchport.providers.engines.engine import ONE_SITE, Engine, absolute, attribute, listing, text_of
from searchport.providers.exchange import Exchange
from searchport.providers.paging import paged
from searchport.providers.query import Query, applied_by
from searchport.providers.results import Plan, ProviderPage, Result
from searchport.util import urls

if TYPE_CHECKING:
    from turbohtml import Element

# Baidu's own widgets have a made-up address such as 3108.lightapp.baidu.com.
_WIDGET = re.compile(r"\d+\.\w+\.baidu\.com")
_TIME_OF_DAY = re.compile(r"\s*\d\d?:\d\d$")
_SNIPPETS = ("[data-module=abstract]", "[class*=summary-gap]", ".c-abstract", ".c-color-text", ".c-span9")


class Baidu(Engine):
    name = "baidu"
    default_url = "https://www.baidu.com"
    types = frozenset({"web", "news"})
    row_selector = "#content_left > div.c-container"
    empty_selector = ".nors"
    challenge_selector = "[class*=passMod], [class*=timeout-title]"

    def plan(self, query: Query) -> Plan:
        text, notes = ONE_SITE.text(query)
        params = {"word": text, "tn": "news"} if query.type == "news" else {"wd": text}
        if query.freshness and query.type == "web":
            first, last = (int(moment.timestamp()) for moment in query.freshness.span(self.clock()))
            params["gpc"] = f"stf={first},{last}|stftype=1"

        def ask(size: int, page: int) -> Exchange[ProviderPage]:
            return self.get("s", params | {"ie": "utf-8", "rn": size, "pn": page * size})

        return paged(query, ask, [10], applied_by(params, freshness="gpc"), notes)

    def row(self, row: "Element", now: float) -> Result | None:
        link = absolute(attribute(row, "h3 a", "href"), self.default_url)
        # The link is an opaque redirect, but most rows name its target.
        target = urls.tidy(row.attr("mu") or "")
        if _WIDGET.fullmatch(urls.host(target)):
            return None
        if target and urls.is_redirect(link):
            link = target
        news = {}
        if row.attr("tpl") == "news-normal":
            news["date"] = _TIME_OF_DAY.sub("", text_of(row, ".c-color-gray2"))
            news["source"] = text_of(row, ".c-color-gray")
        shown = text_of(row, ".c-showurl")
        return listing(text_of(row, "h3 a"), link, text_of(row, *_SNIPPETS), now, shown=shown, **news)
