"""GitHub's repository search."""

from searchport.errors import Failure, ProviderError
from searchport.providers.base import Searcher
from searchport.providers.exchange import Exchange, Http, Reply, at, given
from searchport.providers.paging import paged
from searchport.providers.query import Query, shortened
from searchport.providers.results import Plan, ProviderPage, Result, Row, pick, result, rows
from searchport.util import urls
from searchport.util.clock import HOUR

_HOST = "github.com"


class GitHub(Searcher):
    name = "github"
    default_url = "https://api.github.com"
    key_variable = "GITHUB_SEARCH_TOKEN"
    general = False

    @property
    def usable(self) -> bool:
        """A token only raises the rate limit."""
        return True

    def plan(self, query: Query) -> Plan:
        if urls.within(_HOST, query.exclude_domains) or not urls.within(_HOST, query.include_domains or (_HOST,)):
            return Plan([], notes=[f"its results are all on {_HOST}, which the domain lists rule out"])
        text, notes = shortened(query.text, 256)
        if query.freshness:
            first, last = (each.isoformat(timespec="seconds") for each in query.freshness.span(self.clock()))
            text += f" pushed:{first}..{last}"
            notes.append("freshness is the time of a repository's last push")
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        headers |= given({"Authorization": self.key and f"Bearer {self.key}"})

        def ask(size: int, page: int) -> Exchange[ProviderPage]:
            params = {"q": text, "per_page": size, "page": page + 1}
            return Exchange(Http("GET", f"{self.base_url}/search/repositories", headers, params), _found)

        return paged(query, ask, range(10, 101, 10), {"freshness"}, notes)

    def kind(self, reply: Reply) -> Failure:
        if reply.status != 403:
            return super().kind(reply)
        if _spent(reply) or "retry-after" in reply.headers or reply.mentions("rate limit", "abuse"):
            return Failure.THROTTLED
        return Failure.BAD_KEY if self.key else Failure.BLOCKED

    def retry_after(self, reply: Reply) -> float | None:
        reset = reply.headers.get("x-ratelimit-reset", "")
        until_reset = min(HOUR, max(0.0, float(reset) - reply.at)) if _spent(reply) and reset.isdecimal() else None
        return super().retry_after(reply) or until_reset


def _spent(reply: Reply) -> bool:
    return reply.headers.get("x-ratelimit-remaining") == "0"


def _found(reply: Reply) -> ProviderPage:
    results = [_result(row, reply.at) for row in rows(reply.json["items"])]
    if not reply.json.get("incomplete_results"):
        return ProviderPage.of(results)
    if not results:
        raise ProviderError(Failure.REFUSED, "the query took it too long")
    return ProviderPage.of(results, notes=["it ran out of time, so some matches may be missing"])


def _result(row: Row, now: float) -> Result | None:
    details = pick(row, stars="stargazers_count", language="language") | {"archived": row.get("archived") or None}
    extras = pick(row, forks="forks_count", topics="topics", website="homepage")
    extras["license"] = at(row, "license", "spdx_id")
    title, link, snippet = row.get("full_name"), row.get("html_url"), row.get("description")
    return result(title, link, snippet, date=row.get("pushed_at"), now=now, details=details, extras=extras)
