"""Tavily's search, which it also offers without a key, and its extract endpoint as a reader."""

import re
from dataclasses import replace
from datetime import date, timedelta
from typing import ClassVar

from searchport.access.prices import Price, Units
from searchport.errors import Failure, ProviderError
from searchport.providers.base import NOT_LIVE, READ_SECONDS, Provider, Reader, Searcher, sensible_wait
from searchport.providers.domains import DomainRules
from searchport.providers.exchange import Exchange, Http, Reply, at, given
from searchport.providers.fields import Row, line, rows
from searchport.providers.paging import unpaged
from searchport.providers.query import Query, applied_by, coarse_window, shortened, wants_safe_search
from searchport.providers.results import Article, Plan, ProviderPage, excerpted, without_filter
from searchport.util.locales import country_name

_MAX_QUERY_CHARS = 400
_MOST_RESULTS = 20
_DOMAINS = DomainRules(most_included=300, most_excluded=150, suffix_mark="*.")
# It takes names from a closed list, and any other fails the whole search.
_COUNTRIES = (
    "AD AE AF AL AM AO AR AT AU AZ BA BB BD BE BF BG BH BI BJ BN BO BR BS BT BW BY BZ CA CF CG CH CL CM CN CO CR CU CV "
    "CY CZ DE DJ DK DO DZ EC EE EG ER ES ET FI FJ FR GA GB GE GH GM GN GQ GR GT HN HR HT HU ID IE IL IN IQ IR IS IT JM "
    "JO JP KE KG KH KM KP KR KW KZ LB LI LK LR LS LT LU LV LY MA MC MD ME MG MK ML MM MN MR MT MU MV MW MX MY MZ NA NE "
    "NG NI NL NO NP NZ OM PA PE PG PH PK PL PT PY QA RO RS RU RW SA SD SE SG SI SK SN SO SS SV SY TD TG TH TJ TM TN TR "
    "TT TW TZ UA UG US UY UZ VE VN YE ZA ZM ZW"
)
_COUNTRY_NAMES = {"BN": "brunei", "CV": "cape verde", "CZ": "czech republic", "RU": "russia", "TR": "turkey"}


class _Account(Provider):
    name = "tavily"
    default_url = "https://api.tavily.com"
    key_variable = "TAVILY_API_KEY"
    prices: ClassVar = {"tavily": Price(0.008, "credit")}
    failures: ClassVar = {432: Failure.NO_CREDIT, 433: Failure.NO_CREDIT}

    def _request(self, method: str, path: str, body: Row | None = None) -> Http:
        headers = self.bearer() or {"X-Tavily-Access-Mode": "keyless"}
        return Http(method, f"{self.base_url}/{path}", headers, json=body)

    @property
    def _depth(self) -> str:
        return "advanced" if self.thorough else "basic"

    @property
    def _most_credits(self) -> Units:
        return {"tavily": 2 if self.thorough else 1}


def _credits(reply: Reply) -> Units | None:
    credits = at(reply.json, "usage", "credits")
    return None if credits is None else {"tavily": float(credits)}


class Tavily(_Account, Searcher):
    reads_site_operator = False
    types = frozenset({"web", "news"})
    key_optional = True
    free_key = "Tavily's, from https://app.tavily.com (1,000 searches a month)"

    def plan(self, query: Query) -> Plan:
        text, notes = shortened(query.text, _MAX_QUERY_CHARS)
        domains = _DOMAINS.lists(query)
        dates, widened = _dates(query)
        body: Row = {
            "query": text,
            "topic": "news" if query.type == "news" else "general",
            "search_depth": self._depth,
            "exclude_domains": domains.exclude,
            "include_published_date": True,
            "include_usage": True,
        }
        if domains.include:
            body |= {"include_domains": domains.include, "include_domains_mode": "restrict"}
        if query.search_lang:
            body |= {"language": query.search_lang.code, "filter_by_language": True}
        if dates:
            # Without this, a page with no date passes any date filter.
            body |= dates | {"filter_by_published_date": True}
        if country := _country(query):
            body["country"] = country
            notes.append("country only boosts results from there")
        body = given(body)
        applied = applied_by(body, country="country", search_lang="language")
        applied |= {"freshness", "safesearch"}

        def ask(count: int) -> Exchange[ProviderPage]:
            sent = body | {"max_results": count}
            if wants_safe_search(query):
                sent["safe_search"] = True
            return replace(self._search(sent), fallback=lambda reply: self._amended(sent, reply))

        return unpaged(query, ask, _MOST_RESULTS, applied, notes + domains.notes + widened)

    def _search(self, body: Row) -> Exchange[ProviderPage]:
        request = self._request("POST", "search", body)
        return self.billed_with_key(Exchange(request, _page, self._most_credits, _credits))

    def _amended(self, body: Row, reply: Reply) -> Exchange[ProviderPage] | None:
        """The search in another form, where the refusal names a field that it can do without."""
        if reply.status not in (400, 403, 422):
            return None
        # A plan may lack safe search, and its 403 must not be taken for a bad key.
        if "safe_search" in body and reply.mentions("safe_search", "safe search"):
            return without_filter(self._search(given(body | {"safe_search": None})), "safesearch")
        # It calls a public suffix such as gov.uk or nhs.uk invalid. The lists are enforced on the results in any case.
        if "exclude_domains" in body and reply.mentions("exclude_domains are invalid"):
            return self._search(given(body | {"exclude_domains": None}))
        if "include_domains" in body and reply.mentions("include_domains are invalid"):
            wildcards = [f"*.{domain.removeprefix('*.')}" for domain in body["include_domains"]]
            if wildcards != body["include_domains"]:
                return self._search(body | {"include_domains": wildcards})
        return None

    def kind(self, reply: Reply) -> Failure:
        # A keyless refusal has a shape of its own, and says when the allowance comes back.
        if reply.value("error", "retry_after_seconds") is not None:
            return Failure.THROTTLED
        return super().kind(reply)

    def retry_after(self, reply: Reply) -> float | None:
        return sensible_wait(reply.value("error", "retry_after_seconds")) or super().retry_after(reply)

    def balance(self) -> Exchange[str] | None:
        if not self.key:
            return None
        return Exchange(self._request("GET", "usage"), _balance)


def _country(query: Query) -> str | None:
    if query.type != "web" or not query.country or query.country not in _COUNTRIES.split():
        return None
    return _COUNTRY_NAMES.get(query.country) or country_name(query.country).lower()


def _dates(query: Query) -> tuple[Row, list[str]]:
    """A window or a range, never both, with its notes."""
    if not query.freshness:
        return {}, []
    window, notes = coarse_window(query)
    if window:
        return {"time_range": window}, notes
    first = query.freshness.first
    last = query.freshness.last
    if last and first == last and last < date.max:
        last += timedelta(days=1)
        notes.append("freshness was widened by a day, as a range must span two dates")
    ends = {"start_date": first, "end_date": last}
    return {name: day.isoformat() for name, day in ends.items() if day}, notes


def _page(reply: Reply) -> ProviderPage:
    return ProviderPage.of(
        excerpted(row.get("title"), row.get("url"), row.get("content"), date=row.get("published_date"), now=reply.at)
        for row in rows(reply.json["results"])
    )


def _balance(reply: Reply) -> str:
    """The account's plan and pay-as-you-go credits, unless this key's own limit leaves less."""

    def left(section: str, prefix: str) -> int | None:
        limit = at(reply.json, section, f"{prefix}limit")
        used = at(reply.json, section, f"{prefix}usage") or 0
        return None if limit is None else max(0, int(limit) - int(used))

    on_account = [each for each in (left("account", "plan_"), left("account", "paygo_")) if each is not None]
    limits = [left("key", ""), sum(on_account) if on_account else None]
    return f"{min(each for each in limits if each is not None):,} credits"


class TavilyReader(_Account, Reader):
    def read(self, url: str, *, fresh: bool) -> Exchange[Article]:
        body = {
            "urls": [url],
            "extract_depth": self._depth,
            "format": "markdown",
            "timeout": READ_SECONDS,
            "include_usage": True,
        }

        def billed(reply: Reply) -> Units | None:
            # Only a page that was extracted is billed.
            return _credits(reply) if reply.json["results"] else {}

        request = self._request("POST", "extract", body)
        return Exchange(request, lambda reply: _article(url, fresh, reply), self._most_credits, billed)


def _article(url: str, fresh: bool, reply: Reply) -> Article:
    if pages := rows(reply.json["results"]):
        return Article.of(url, pages[0].get("title"), pages[0]["raw_content"], notes=[NOT_LIVE] if fresh else [])
    # The site's status is only ever in the words of the error, which may also quote the URL.
    cause = line(rows(reply.json["failed_results"])[0].get("error")).replace(url, "")
    if gone := re.search(r"\b(?:404|410)\b", cause):
        return Article.of(url, "", "", int(gone[0]))
    raise ProviderError(Failure.REFUSED, "it could not fetch the page")
