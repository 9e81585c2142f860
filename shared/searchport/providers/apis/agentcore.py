"""Amazon Bedrock AgentCore web search, which needs IAM and no key."""

from typing import ClassVar

from searchport.access.prices import Price
from searchport.errors import Failure
from searchport.providers.aws import AwsProvider
from searchport.providers.base import Searcher
from searchport.providers.domains import DomainRules
from searchport.providers.exchange import AwsCall, Exchange, Reply, given
from searchport.providers.fields import Row, rows
from searchport.providers.paging import unpaged
from searchport.providers.query import Query, shortened
from searchport.providers.results import Plan, ProviderPage, excerpted

_MAX_QUERY_CHARS = 200
_MOST_RESULTS = 25
_DOMAINS = DomainRules(most_included=100, most_excluded=100)


class AgentCore(AwsProvider, Searcher):
    reads_site_operator = False
    name = "agentcore"
    prices: ClassVar = {"agentcore": Price(0.007, "search")}
    rate = 10
    unreachable_advice = "only some Regions offer web search: set SEARCH_AGENTCORE_REGION to one, such as us-east-1"

    @classmethod
    def switch(cls) -> str:
        return "SEARCH_AGENTCORE"

    @property
    def identity(self) -> str:
        return self.settings.search_agentcore_region or ""

    def plan(self, query: Query) -> Plan:
        text, notes = shortened(query.text, _MAX_QUERY_CHARS)
        domains = _DOMAINS.lists(query)
        filters = {
            "domainFilter": given({"include": domains.include, "exclude": domains.exclude}),
            "publishedDateFilter": self._dates(query),
        }
        params = {
            "webSearchId": "web-search.v1",
            "searchQuery": text,
            "filters": given(filters),
            "userLocation": given({"country": query.country}),
        }

        def ask(count: int) -> Exchange[ProviderPage]:
            sent = given(params | {"maxResults": count})
            call = AwsCall("bedrock-agentcore", "invoke_web_search", sent, self.settings.search_agentcore_region)
            return Exchange(call, _page, {"agentcore": 1})

        return unpaged(query, ask, _MOST_RESULTS, {"country", "freshness"}, notes + domains.notes)

    def _dates(self, query: Query) -> Row:
        if not query.freshness:
            return {}
        first, last = query.freshness.span(self.clock())
        if query.freshness.last:
            return {"publishedAfter": first, "publishedBefore": last}
        return {"publishedAfter": first}

    def advice(self, kind: Failure, reply: Reply) -> str:
        if reply.status == 403:
            return "check the AWS credentials, and allow bedrock-agentcore:InvokeWebSearch"
        if reply.status == 404:
            return self.unreachable_advice
        return ""


def _page(reply: Reply) -> ProviderPage:
    return ProviderPage.of(
        excerpted(row.get("title"), row.get("url"), row.get("text"), date=row.get("publishedAt"), now=reply.at)
        for row in rows(reply.json["results"])
    )
