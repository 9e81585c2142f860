"""GitHub's repository search."""

from searchport.errors import Failure, ProviderError
from searchport.providers.base import Searcher
from searchport.providers.domains import rules_out
from searchport.providers.exchange import Exchange, Http, Reply, at
from searchport.providers.fields import Row, pick, rows
from searchport.providers.paging import paged
from searchport.providers.query import Query, shortened
from searchport.providers.results import Plan, ProviderPage, Result, result
from searchport.util.clock import HOUR

_HOST = "github.com"
_MAX_QUERY_CHARS = 256
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}


class GitHub(Searcher):
    name = "github"
    default_url = "https://api.github.com"
    key_variable = "GITHUB_SEARCH_TOKEN"
    # A token only raises the rate limit.
    key_optional = True
    general = False

    def plan(self, query: Query) -> Plan:
        if rules_out(query, _HOST):
            return Plan([], notes=[f"its results are all on {_HOST}, which the domain lists rule out"])
        text, notes = shortened(query.text, _MAX_QUERY_CHARS)
        if query.freshness:
            start, end = query.freshness.span(self.clock())
            text += f" pushed:{start.isoformat(timespec='seconds')}..{end.isoformat(timespec='seconds')}"
            notes.append("freshness is the time of a repository's last push")

        def ask(size: int, page: int) -> Exchange[ProviderPage]:
            params = {"q": text, "per_page": size, "page": page + 1}
            request = Http("GET", f"{self.base_url}/search/repositories", _HEADERS | self.bearer(), params)
            return Exchange(request, _page)

        return paged(query, ask, range(10, 101, 10), {"freshness"}, notes)

    def kind(self, reply: Reply) -> Failure:
        limited = _limit_is_spent(reply) or "retry-after" in reply.headers or reply.mentions("rate limit", "abuse")
        if reply.status == 403 and limited:
            return Failure.THROTTLED
        return super().kind(reply)

    def retry_after(self, reply: Reply) -> float | None:
        if wait := super().retry_after(reply):
            return wait
        reset = reply.headers.get("x-ratelimit-reset", "")
        if _limit_is_spent(reply) and reset.isdecimal():
            return min(HOUR, max(0.0, float(reset) - reply.at))
        return None


def _limit_is_spent(reply: Reply) -> bool:
    return reply.headers.get("x-ratelimit-remaining") == "0"


def _page(reply: Reply) -> ProviderPage:
    results = [_result(row, reply.at) for row in rows(reply.json["items"])]
    if not reply.json.get("incomplete_results"):
        return ProviderPage.of(results)
    if not results:
        raise ProviderError(Failure.REFUSED, "the query took it too long")
    return ProviderPage.of(results, notes=["it ran out of time, so some matches may be missing"])


def _result(row: Row, now: float) -> Result | None:
    details = pick(row, stars="stargazers_count", language="language")
    if row.get("archived"):
        details["archived"] = True
    extras = pick(row, forks="forks_count", topics="topics", website="homepage")
    extras["license"] = at(row, "license", "spdx_id")
    return result(
        row.get("full_name"),
        row.get("html_url"),
        row.get("description"),
        date=row.get("pushed_at"),
        now=now,
        details=details,
        extras=extras,
    )
