"""Parallel's search, and its extract endpoint as a reader."""

from dataclasses import replace
from typing import ClassVar

from searchport.access.prices import Price, Units
from searchport.errors import Failure, ProviderError
from searchport.providers.base import READ_SECONDS, Provider, Reader, Searcher
from searchport.providers.domains import DomainRules
from searchport.providers.exchange import Exchange, Http, Reply, given
from searchport.providers.fields import Row, rows, warning_notes
from searchport.providers.paging import unpaged
from searchport.providers.query import Query, coarse_window, shortened
from searchport.providers.results import Article, Plan, ProviderPage, excerpted, without_filter

_MAX_KEYWORD_CHARS = 200
_MAX_OBJECTIVE_CHARS = 5000
_MOST_RESULTS = 20
_RESULTS_IN_PRICE = 10
_EXCERPT_CHARS_A_RESULT = 3000
_DOMAINS = DomainRules(most_included=200, most_excluded=200, paths=True, suffix_mark=".", both_lists=False)
# The freshest copy that it can be asked for, and the oldest that we take.
_FRESH_SECONDS = 600
_COPY_SECONDS = 3600


class _Account(Provider):
    name = "parallel"
    default_url = "https://api.parallel.ai"
    key_variable = "PARALLEL_API_KEY"
    prices: ClassVar = {
        "parallel": Price(0.001, "search of up to 10 results"),
        "parallel_advanced": Price(0.005, "thorough search of up to 10 results"),
        "parallel_page": Price(0.001, "further result, or page read"),
    }
    rate = 10

    def _post(self, path: str, body: Row) -> Http:
        return Http("POST", f"{self.base_url.removesuffix('/v1')}/v1/{path}", {"x-api-key": self.key}, json=body)


class Parallel(_Account, Searcher):
    reads_site_operator = False

    def plan(self, query: Query) -> Plan:
        words, notes = _words(query)
        domains = _DOMAINS.lists(query)
        policy: Row = {"include_domains": domains.include, "exclude_domains": domains.exclude}
        applied = {"country"}
        if query.freshness:
            if query.freshness.window or query.freshness.first:
                policy["after_date"] = query.freshness.span(self.clock())[0].date().isoformat()
            # It has no end date.
            if not query.freshness.last:
                applied.add("freshness")
            notes += coarse_window(query)[1]

        def ask(count: int) -> Exchange[ProviderPage]:
            settings = given({"max_results": count, "source_policy": given(policy)})
            anywhere = self._search(words, settings)
            if not query.country:
                return anywhere

            def fallback(reply: Reply) -> Exchange[ProviderPage] | None:
                """It knows only some countries, and does not publish which."""
                if reply.status in (400, 422) and reply.mentions("location"):
                    return without_filter(anywhere, "country")
                return None

            return replace(self._search(words, settings | {"location": query.country.lower()}), fallback=fallback)

        return unpaged(query, ask, _MOST_RESULTS, applied, notes + domains.notes)

    def _search(self, words: Row, settings: Row) -> Exchange[ProviderPage]:
        # The mode is always named, since the API's default is the dear one.
        mode, unit = ("advanced", "parallel_advanced") if self.thorough else ("fast", "parallel")
        count = settings["max_results"]
        body = words | {"mode": mode, "max_chars_total": count * _EXCERPT_CHARS_A_RESULT, "advanced_settings": settings}

        def billed(reply: Reply) -> Units | None:
            counts = {row["name"]: row["count"] for row in reply.json["usage"]}
            if "sku_search" not in counts:
                return None
            return {unit: counts["sku_search"], "parallel_page": counts.get("sku_search_additional_results", 0)}

        most = {unit: 1, "parallel_page": max(0, count - _RESULTS_IN_PRICE)}
        return Exchange(self._post("search", body), self._page, most, billed)

    def _page(self, reply: Reply) -> ProviderPage:
        results = [
            excerpted(row.get("title"), row.get("url"), row.get("excerpts"), date=row.get("publish_date"), now=reply.at)
            for row in rows(reply.json["results"])
        ]
        return ProviderPage.of(results, notes=warning_notes(reply.json.get("warnings"), self.key))


def _words(query: Query) -> tuple[Row, list[str]]:
    """The query as keywords. One too long for that goes whole as the objective, which should not merely repeat them."""
    keywords, was_cut = shortened(query.text, _MAX_KEYWORD_CHARS)
    if not was_cut:
        return {"search_queries": [keywords]}, []
    objective, notes = shortened(query.text, _MAX_OBJECTIVE_CHARS)
    return {"search_queries": [keywords], "objective": objective}, notes


class ParallelReader(_Account, Reader):
    def read(self, url: str, *, fresh: bool) -> Exchange[Article]:
        policy = {
            "max_age_seconds": _FRESH_SECONDS if fresh else _COPY_SECONDS,
            "timeout_seconds": READ_SECONDS,
            # Otherwise a fetch that fails is answered, in silence, with a copy of any age.
            "disable_cache_fallback": True,
        }
        body = {"urls": [url], "advanced_settings": {"full_content": True, "fetch_policy": policy}}

        def billed(reply: Reply) -> Units:
            return {"parallel_page": len(rows(reply.json["results"]))}

        request = self._post("extract", body)
        return Exchange(request, lambda reply: _article(url, fresh, reply), {"parallel_page": 1}, billed)


def _article(url: str, fresh: bool, reply: Reply) -> Article:
    if pages := rows(reply.json["results"]):
        notes = ["the reader's copy may be up to ten minutes old"] if fresh else []
        return Article.of(url, pages[0].get("title"), pages[0]["full_content"], notes=notes)
    status = rows(reply.json["errors"])[0].get("http_status_code")
    if isinstance(status, int) and status >= 400:
        return Article.of(url, "", "", status)
    raise ProviderError(Failure.REFUSED, "it could not fetch the page")
