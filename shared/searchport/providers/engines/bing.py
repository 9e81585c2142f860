"""Bing's results page."""

import base64
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from searchport.errors import Failure, ProviderError
from searchport.providers.engines.engine import OPERATORS, Engine, absolute, attribute, listing, text_of
from searchport.providers.exchange import Exchange, Reply, given
from searchport.providers.paging import unpaged
from searchport.providers.query import Query
from searchport.providers.results import Plan, ProviderPage, Result
from searchport.util import urls
from searchport.util.text import CJK

if TYPE_CHECKING:
    from turbohtml import Element

# Its paging and its date filter need scripts. Without them it repeats the first page, and ignores the dates.
_MOST_RESULTS = 10
_WRAPPED = re.compile(r"https://(?:\w+\.)?bing\.com/ck/a\?(?:(?:.*&)?u=a1([\w-]+))?")
# Five letters of a word, so that another ending still counts as the same word.
# It is slow to compile, so that is left until Bing is asked.
_STEM = rf"([{CJK}]{{1,2}}|[^\W{CJK}]{{3,5}})[^\W{CJK}]*"


class Bing(Engine):
    name = "bing"
    default_url = "https://www.bing.com"
    row_selector = "#b_results > li.b_algo"
    empty_selector = "li.b_no"
    challenge_selector = "div.captcha, #turnstile-widget"

    def plan(self, query: Query) -> Plan:
        text, notes = OPERATORS.text(query)
        locale = _locale(query)
        params = {"q": text, "adlt": query.safesearch} | locale
        headers = given({"Accept-Language": locale.get("mkt") or locale.get("setlang")})
        applied = {"country", "safesearch"}
        if query.search_lang:
            applied.add("search_lang")
            notes.append("search_lang is only a preference here")
        else:
            applied.add("ui_lang")

        def ask(count: int) -> Exchange[ProviderPage]:
            exchange = self.get("search", params, headers)
            return replace(exchange, parse=lambda reply: _with_doubts(self.parse(reply), query.text))

        return unpaged(query, ask, _MOST_RESULTS, applied, notes)

    def failure(self, reply: Reply) -> ProviderError:
        if urls.host(reply.headers.get("location", "")) == "cn.bing.com":
            return ProviderError(Failure.BLOCKED, "from China, set BING_BASE_URL to https://cn.bing.com")
        return super().failure(reply)

    def row(self, row: "Element", now: float) -> Result | None:
        row.remove(".algoSlug_icon")
        link = _target(absolute(attribute(row, "h2 a", "href"), self.default_url))
        snippet = text_of(row, "p[class*=lineclamp]", "p")
        return listing(text_of(row, "h2 a"), link, snippet, now)


def _locale(query: Query) -> dict[str, str | None]:
    """A market, which is a language and a country together, or else whichever of the two is known."""
    language = query.search_lang or query.ui_lang
    if not language:
        return {"cc": query.country}
    country = query.country or language.region
    if country and country.isalpha():
        return {"mkt": f"{language.code}-{country}"}
    return {"setlang": language.code}


def _target(link: str) -> str:
    """Where a link leads, or "" for a click-tracking link that does not say."""
    wrapped = _WRAPPED.match(link)
    if not wrapped:
        return link
    try:
        return base64.urlsafe_b64decode(f"{wrapped[1] or ''}==").decode()
    except ValueError:
        return ""


def _with_doubts(page: ProviderPage, query: str) -> ProviderPage:
    """Bing's quiet blocks look like an odd query's honest answer, so they get a note and do not count as failures."""
    if not page.results:
        return replace(page, notes=("it found nothing, which it also says when it has quietly blocked a client",))
    shown = " ".join(f"{each.title} {each.snippet} {each.url}" for each in page.results).casefold()
    stems = re.findall(_STEM, query.casefold())
    if stems and not any(stem in shown for stem in stems):
        return replace(page, notes=("no result shares a word with the query, so they may be unrelated to it",))
    return page
