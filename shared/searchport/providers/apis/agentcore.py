"""Amazon Bedrock AgentCore web search, which needs IAM and no key."""

from searchport.errors import ProviderError
from searchport.providers.base import Searcher
from searchport.providers.exchange import AwsCall, Exchange, Reply, given
from searchport.providers.paging import unpaged
from searchport.providers.query import Query, domain_lists, shortened
from searchport.providers.results import Plan, ProviderPage, extract, result, rows

_MOST_RESULTS = 25
_ADVICE = {403: "allow bedrock-agentcore:InvokeWebSearch", 404: "this Region may not offer web search"}


class AgentCore(Searcher):
    name = "agentcore"

    @classmethod
    def switch(cls) -> str:
        return "SEARCH_AGENTCORE"

    @property
    def configured(self) -> bool:
        # `sam local` passes in the user's real credentials, and promises to make no AWS call.
        return self.settings.search_agentcore and not self.settings.aws_sam_local

    def plan(self, query: Query) -> Plan:
        text, notes = shortened(query.text, 200)
        include, exclude, unsent = domain_lists(query, 100, 100)
        filters = {"domainFilter": given({"include": include, "exclude": exclude})}
        if query.freshness:
            first, last = query.freshness.span(self.clock())
            dates = {"publishedAfter": first, "publishedBefore": query.freshness.last and last}
            filters["publishedDateFilter"] = given(dates)
        params = {"webSearchId": "web-search.v1", "searchQuery": text, "filters": given(filters)}
        params |= {"userLocation": given({"country": query.country})}

        def ask(count: int) -> Exchange[ProviderPage]:
            call = AwsCall("bedrock-agentcore", "invoke_web_search", given(params | {"maxResults": count}))
            return Exchange(call, _found, {"agentcore": 1})

        return unpaged(query, ask, _MOST_RESULTS, {"country", "freshness"}, notes + unsent)

    def failure(self, reply: Reply) -> ProviderError:
        if reply.status in _ADVICE:
            return ProviderError(self.kind(reply), f"HTTP {reply.status}; {_ADVICE[reply.status]}")
        return super().failure(reply)


def _found(reply: Reply) -> ProviderPage:
    return ProviderPage.of(
        result(row.get("title"), row.get("url"), extract(row.get("text")), date=row.get("publishedAt"), now=reply.at)
        for row in rows(reply.json["results"])
    )
