"""Bing's results page."""

import base64
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from searchport.errors import Failure, ProviderError
from searchport.providers.engines.engine import MAX_QUERY_CHARS, Engine, absolute, attribute, listing, text_of
from searchport.providers.exchange import Exchange, Reply, given
from searchport.providers.paging import paged
from searchport.providers.query import Query, coarse_window, with_sites
from searchport.providers.results import Plan, ProviderPage, Result
from searchport.util import urls
from searchport.util.clock import DAY
from searchport.util.text import CJK

if TYPE_CHECKING:
    from turbohtml import Element

_WINDOWS = {"day": "ez1", "week": "ez2", "month": "ez3"}
_WRAPPED = re.compile(r"https://(?:\w+\.)?bing\.com/ck/a\?(?:(?:.*&)?u=a1([\w-]+))?")
# Five letters of a word, so that another ending still counts as the same word.
_STEM = re.compile(rf"([{CJK}]{{1,2}}|[^\W{CJK}]{{3,5}})[^\W{CJK}]*")


class Bing(Engine):
    name = "bing"
    default_url = "https://www.bing.com"
    row_selector = "#b_results > li.b_algo"
    empty_selector = "li.b_no"
    challenge_selector = "div.captcha, #turnstile-widget"

    def plan(self, query: Query) -> Plan:
        text, notes = with_sites(query, MAX_QUERY_CHARS)
        locale = query.search_lang or query.ui_lang
        language, country = (locale.code, query.country or locale.region) if locale else (None, query.country)
        market = f"{language}-{country}" if language and country and country.isalpha() else None
        params = {"q": text, "adlt": query.safesearch, "filters": self._dates(query)}
        params |= {"mkt": market} if market else {"cc": query.country, "setlang": language}
        headers = given({"Accept-Language": market or language})
        if query.search_lang:
            notes.append("search_lang is only a preference here")
        if query.freshness:
            notes += [*coarse_window(query)[1], "freshness was sent, but Bing may ignore it"]
        if query.end > 10:
            notes.append("later pages may repeat the first")

        def ask(size: int, page: int) -> Exchange[ProviderPage]:
            exchange = self.get("search", params | {"first": page * size + 1 if page else None}, headers)
            return replace(exchange, parse=lambda reply: _doubted(self.parse(reply), query.text))

        applied = {"country", "freshness", "safesearch", "search_lang" if query.search_lang else "ui_lang"}
        return paged(query, ask, [10], applied, notes)

    def _dates(self, query: Query) -> str | None:
        if not query.freshness:
            return None
        first, last = (int(moment.timestamp() // DAY) for moment in query.freshness.span(self.clock()))
        return f'ex1:"{_WINDOWS.get(coarse_window(query)[0] or "", f"ez5_{first}_{last}")}"'

    def failure(self, reply: Reply) -> ProviderError:
        if urls.host(reply.headers.get("location", "")) == "cn.bing.com":
            return ProviderError(Failure.BLOCKED, "from China, set BING_BASE_URL to https://cn.bing.com")
        return super().failure(reply)

    def row(self, row: "Element", now: float) -> Result | None:
        row.remove(".algoSlug_icon")
        link = _target(absolute(attribute(row, "h2 a", "href"), self.default_url))
        snippet = text_of(row, "p[class*=lineclamp]", "p")
        return listing(text_of(row, "h2 a"), link, snippet, now)


def _target(link: str) -> str:
    wrapped = _WRAPPED.match(link)
    try:
        return base64.urlsafe_b64decode(f"{wrapped[1] or ''}==").decode() if wrapped else link
    except ValueError:
        return ""


def _doubted(found: ProviderPage, query: str) -> ProviderPage:
    """Bing's quiet blocks look like an odd query's honest answer, so they get a note and do not count as failures."""
    if not found.results:
        return replace(found, notes=("it found nothing, which it also says when it has quietly blocked a client",))
    shown = " ".join(f"{each.title} {each.snippet} {each.url}" for each in found.results).casefold()
    stems = _STEM.findall(query.casefold())
    if stems and not any(stem in shown for stem in stems):
        return replace(found, notes=("no result shares a word with the query, so they may be unrelated to it",))
    return found
