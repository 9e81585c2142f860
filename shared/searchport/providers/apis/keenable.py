"""Keenable's search, which it also offers without a key."""

from typing import ClassVar

from searchport.access.prices import Price
from searchport.providers.base import Searcher
from searchport.providers.domains import DomainRules
from searchport.providers.exchange import Exchange, Http, Reply, given
from searchport.providers.fields import Row, rows
from searchport.providers.paging import unpaged
from searchport.providers.query import Query
from searchport.providers.results import Plan, ProviderPage, Result, excerpted
from searchport.util.clock import moment
from searchport.util.user_agent import PRODUCT

_MOST_RESULTS = 50
_EXCERPT_CHARS = 2000
_DOMAINS = DomainRules(most_included=1, most_excluded=50)
_AGES = {"hour": "1h", "day": "1d", "week": "7d", "month": "31d", "year": "365d"}


class Keenable(Searcher):
    reads_site_operator = False
    name = "keenable"
    default_url = "https://api.keenable.ai"
    key_variable = "KEENABLE_API_KEY"
    prices: ClassVar = {"keenable": Price(0.004, "search with a key")}
    key_optional = True
    rate = 10

    def plan(self, query: Query) -> Plan:
        domains = _DOMAINS.lists(query)
        body = {
            "query": query.text,
            "site": next(iter(domains.include), None),
            "exclude_domains": domains.exclude,
            "snippet_max_length": _EXCERPT_CHARS,
            **_dates(query),
        }

        def ask(count: int) -> Exchange[ProviderPage]:
            request = self._post(given(body | {"max_results": count}))
            return self.billed_with_key(Exchange(request, _page, {"keenable": 1}))

        return unpaged(query, ask, _MOST_RESULTS, {"freshness"}, domains.notes)

    def _post(self, body: Row) -> Http:
        url = f"{self.base_url.removesuffix('/v1')}/v1/search"
        if self.key:
            return Http("POST", url, {"X-API-Key": self.key}, json=body)
        return Http("POST", f"{url}/public", {"X-Keenable-Title": PRODUCT}, json=body)


def _dates(query: Query) -> Row:
    if not query.freshness:
        return {}
    if query.freshness.window:
        return {"published_after": _AGES[query.freshness.window]}
    ends = {"published_after": query.freshness.first, "published_before": query.freshness.last}
    return {name: day.isoformat() for name, day in ends.items() if day}


def _page(reply: Reply) -> ProviderPage:
    return ProviderPage.of(_result(row, reply.at) for row in rows(reply.json["results"]))


def _result(row: Row, now: float) -> Result | None:
    published = row.get("published_at")
    if isinstance(published, int | float):
        # Some of its replies give epoch seconds.
        published = moment(published).isoformat() if 0 < published < 2 * now else None
    text = row.get("snippet") or row.get("description")
    return excerpted(row.get("title"), row.get("url"), text, date=published, now=now)
