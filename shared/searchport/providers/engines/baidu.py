"""Baidu's web and news results pages."""

import re
from typing import TYPE_CHECKING

from searchport.providers.engines.engine import Engine, absolute, attribute, listing, text_of, with_one_site
from searchport.providers.exchange import Exchange
from searchport.providers.paging import paged
from searchport.providers.query import Query, applied_by
from searchport.providers.results import Plan, ProviderPage, Result
from searchport.util import urls

if TYPE_CHECKING:
    from turbohtml import Element

# Baidu's own widgets have a made-up address such as 3108.lightapp.baidu.com.
_WIDGET = re.compile(r"\d+\.\w+\.baidu\.com")
_SNIPPETS = ("[data-module=abstract]", "[class*=summary-gap]", ".c-abstract", ".c-color-text", ".c-span9")


class Baidu(Engine):
    name = "baidu"
    default_url = "https://www.baidu.com"
    types = frozenset({"web", "news"})
    row_selector = "#content_left > div.c-container"
    empty_selector = ".nors"
    challenge_selector = "[class*=passMod], [class*=timeout-title]"

    def plan(self, query: Query) -> Plan:
        text, notes = with_one_site(query)
        params = {"word": text, "tn": "news"} if query.type == "news" else {"wd": text}
        if query.freshness and query.type == "web":
            first, last = (int(moment.timestamp()) for moment in query.freshness.span(self.clock()))
            params["gpc"] = f"stf={first},{last}|stftype=1"

        def ask(size: int, page: int) -> Exchange[ProviderPage]:
            return self.get("s", params | {"ie": "utf-8", "rn": size, "pn": page * size})

        return paged(query, ask, [10], applied_by(params, freshness="gpc"), notes)

    def row(self, row: "Element", now: float) -> Result | None:
        link, target = absolute(attribute(row, "h3 a", "href"), self.default_url), urls.tidy(row.attr("mu") or "")
        if _WIDGET.fullmatch(urls.host(target)):
            return None
        news = row.attr("tpl") == "news-normal"
        # 昨天17:22 is "yesterday" and a time; 前天 is two days ago.
        day = re.sub(r"\s*\d\d?:\d\d$", "", text_of(row, ".c-color-gray2")).replace("前天", "2天前") if news else ""
        return listing(
            text_of(row, "h3 a"),
            target if target and urls.is_redirect(link) else link,
            text_of(row, *_SNIPPETS),
            now,
            date=day,
            shown=text_of(row, ".c-showurl"),
            source=text_of(row, ".c-color-gray") if news else "",
        )
