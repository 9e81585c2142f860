"""Perplexity's Search API."""

from typing import ClassVar

from searchport.access.prices import Price
from searchport.errors import Failure
from searchport.providers.base import Searcher
from searchport.providers.domains import DomainRules
from searchport.providers.exchange import Exchange, Http, Reply, given
from searchport.providers.fields import Row, rows
from searchport.providers.paging import unpaged
from searchport.providers.query import Query, shortened
from searchport.providers.results import Plan, ProviderPage, excerpted

# Its limit is 8,192 bytes, and a character may take four.
_MAX_QUERY_CHARS = 2048
_MOST_RESULTS = 20
# Its docs have given both 20 and 200.
_DOMAINS = DomainRules(most_included=20, most_excluded=20, suffix_mark=".", both_lists=False)


class Perplexity(Searcher):
    reads_site_operator = False
    name = "perplexity"
    default_url = "https://api.perplexity.ai"
    key_variable = "PERPLEXITY_API_KEY"
    prices: ClassVar = {
        "perplexity_fast": Price(0.001, "search with no filter"),
        "perplexity": Price(0.005, "thorough or filtered search"),
    }
    errors_are_free = True
    rate = 50

    def plan(self, query: Query) -> Plan:
        text, notes = shortened(query.text, _MAX_QUERY_CHARS)
        domains = _DOMAINS.lists(query)
        filters = given(
            {
                "country": query.country,
                "search_domain_filter": domains.include or [f"-{domain}" for domain in domains.exclude],
                "search_language_filter": query.search_lang and [query.search_lang.code],
                **_dates(query),
            }
        )
        # Which filters the cheap mode obeys is not documented, and one that it ignored would go unnoticed.
        mode, unit = ("web", "perplexity") if self.thorough or filters else ("fast", "perplexity_fast")

        def ask(count: int) -> Exchange[ProviderPage]:
            body = {"query": text, "max_results": count, "search_type": mode, **filters}
            return Exchange(Http("POST", f"{self.base_url}/search", self.bearer(), json=body), _page, {unit: 1})

        return unpaged(query, ask, _MOST_RESULTS, {"country", "search_lang", "freshness"}, notes + domains.notes)

    def kind(self, reply: Reply) -> Failure:
        if "insufficient_quota" in (reply.says("error", "type"), reply.says("error", "code")):
            return Failure.NO_CREDIT
        return super().kind(reply)


def _dates(query: Query) -> Row:
    """A window or a range, never both."""
    if not query.freshness:
        return {}
    if query.freshness.window:
        return {"search_recency_filter": query.freshness.window}
    ends = {"search_after_date_filter": query.freshness.first, "search_before_date_filter": query.freshness.last}
    return {name: f"{day:%m/%d/%Y}" for name, day in ends.items() if day}


def _page(reply: Reply) -> ProviderPage:
    return ProviderPage.of(
        excerpted(row.get("title"), row.get("url"), row.get("snippet"), date=row.get("date"), now=reply.at)
        for row in rows(reply.json["results"])
    )
