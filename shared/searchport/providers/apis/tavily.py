"""Tavily's search, and its extract endpoint as a reader."""

import re
from datetime import date, timedelta
from typing import Any, ClassVar

from searchport.access.prices import Units
from searchport.errors import Failure, ProviderError
from searchport.providers.base import NOT_LIVE, READ_SECONDS, Provider, Reader, Searcher
from searchport.providers.exchange import Exchange, Http, Reply, at, given
from searchport.providers.paging import unpaged
from searchport.providers.query import Query, applied_by, coarse_window, domain_lists, shortened
from searchport.providers.results import Article, Plan, ProviderPage, Result, Row, extract, line, result, rows
from searchport.util.locales import country_name

_MOST_RESULTS = 20
# It takes names from a closed list, and any other fails the whole search.
_COUNTRIES = (
    "AD AE AF AL AM AO AR AT AU AZ BA BB BD BE BF BG BH BI BJ BN BO BR BS BT BW BY BZ CA CF CG CH CL CM CN CO CR CU CV "
    "CY CZ DE DJ DK DO DZ EC EE EG ER ES ET FI FJ FR GA GB GE GH GM GN GQ GR GT HN HR HT HU ID IE IL IN IQ IR IS IT JM "
    "JO JP KE KG KH KM KP KR KW KZ LB LI LK LR LS LT LU LV LY MA MC MD ME MG MK ML MM MN MR MT MU MV MW MX MY MZ NA NE "
    "NG NI NL NO NP NZ OM PA PE PG PH PK PL PT PY QA RO RS RU RW SA SD SE SG SI SK SN SO SS SV SY TD TG TH TJ TM TN TR "
    "TT TW TZ UA UG US UY UZ VE VN YE ZA ZM ZW"
)
_NAMES = {"BN": "brunei", "CV": "cape verde", "CZ": "czech republic", "RU": "russia", "TR": "turkey"}


class _Account(Provider):
    name = "tavily"
    default_url = "https://api.tavily.com"
    key_variable = "TAVILY_API_KEY"
    failures: ClassVar = {432: Failure.NO_CREDIT, 433: Failure.NO_CREDIT}

    def _request(self, method: str, path: str, body: dict[str, Any] | None = None) -> Http:
        return Http(method, f"{self.base_url}/{path}", {"Authorization": f"Bearer {self.key}"}, json=body)


def _credits(reply: Reply) -> Units | None:
    credits = at(reply.json, "usage", "credits")
    return None if credits is None else {"tavily": float(credits)}


class Tavily(_Account, Searcher):
    types = frozenset({"web", "news"})

    def plan(self, query: Query) -> Plan:
        text, notes = shortened(query.text, 400)
        include, exclude, unsent = domain_lists(query, 300, 150)
        dates, widened = _dates(query)
        body = given(
            {
                "query": text,
                "topic": "news" if query.type == "news" else "general",
                "search_depth": "basic",
                "include_domains": include,
                "include_domains_mode": include and "restrict",
                "exclude_domains": exclude,
                "country": _country(query),
                "language": query.search_lang and query.search_lang.code,
                "filter_by_language": query.search_lang and True,
                "include_published_date": True,
                "include_usage": True,
            }
        )
        applied = applied_by(body, country="country", search_lang="language") | {"freshness"}
        if "country" in body:
            notes.append("country only boosts results from there")

        def ask(count: int) -> Exchange[ProviderPage]:
            request = self._request("POST", "search", body | dates | {"max_results": count})
            return Exchange(request, _found, {"tavily": 1}, _credits)

        return unpaged(query, ask, _MOST_RESULTS, applied, notes + unsent + widened)

    def balance(self) -> Exchange[str]:
        return Exchange(self._request("GET", "usage"), _balance)


def _country(query: Query) -> str | None:
    if query.type != "web" or not query.country or query.country not in _COUNTRIES.split():
        return None
    return _NAMES.get(query.country) or country_name(query.country).lower()


def _dates(query: Query) -> tuple[dict[str, Any], list[str]]:
    """A window or a range, never both."""
    window, notes = coarse_window(query)
    if window or not query.freshness:
        return given({"time_range": window}), notes
    first, last = query.freshness.first, query.freshness.last
    if last and first == last < date.max:
        last, notes = last + timedelta(days=1), ["freshness was widened by a day, as a range must span two dates"]
    return given({"start_date": first and first.isoformat(), "end_date": last and last.isoformat()}), notes


def _found(reply: Reply) -> ProviderPage:
    return ProviderPage.of(_result(row, reply.at) for row in rows(reply.json["results"]))


def _result(row: Row, now: float) -> Result | None:
    return result(
        row.get("title"), row.get("url"), extract(row.get("content")), date=row.get("published_date"), now=now
    )


def _balance(reply: Reply) -> str:
    """The account's plan and pay-as-you-go credits, unless this key's own limit leaves less."""

    def left(section: str, prefix: str) -> list[int]:
        limit, used = (at(reply.json, section, prefix + name) for name in ("limit", "usage"))
        return [] if limit is None else [max(0, int(limit) - int(used or 0))]

    account = left("account", "plan_") + left("account", "paygo_")
    return f"{min(left('key', '') + ([sum(account)] if account else [])):,} credits"


class TavilyReader(_Account, Reader):
    def read(self, url: str, *, fresh: bool) -> Exchange[Article]:
        def article(reply: Reply) -> Article:
            if pages := rows(reply.json["results"]):
                notes = [NOT_LIVE] if fresh else []
                return Article.of(url, pages[0].get("title"), pages[0]["raw_content"], notes=notes)
            # The site's status is only ever in the words of the error.
            cause = line(rows(reply.json["failed_results"])[0].get("error")).replace(url, "")
            if gone := re.search(r"\b(?:404|410)\b", cause):
                return Article.of(url, "", "", int(gone[0]))
            raise ProviderError(Failure.REFUSED, "it could not fetch the page")

        body = {"urls": [url], "extract_depth": "basic", "format": "markdown", "timeout": READ_SECONDS}
        request = self._request("POST", "extract", body | {"include_usage": True})
        return Exchange(request, article, {"tavily": 1}, _credits)
