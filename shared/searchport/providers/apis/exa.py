"""Exa's search, and its contents endpoint as a reader."""

from typing import ClassVar

from searchport.access.prices import Price, Units
from searchport.errors import Failure, ProviderError
from searchport.providers.base import READ_SECONDS, Provider, Reader, Searcher
from searchport.providers.domains import DomainRules
from searchport.providers.exchange import Exchange, Http, Reply, at, given
from searchport.providers.fields import SNIPPET_CHARS, Row, first, rows, warning_notes
from searchport.providers.paging import unpaged
from searchport.providers.query import Query, wants_safe_search
from searchport.providers.results import Article, Plan, ProviderPage, Result, excerpted

_MOST_RESULTS = 100
_RESULTS_IN_PRICE = 10
_CATEGORIES = {"web": None, "news": "news", "scholar": "publication"}
_DOMAINS = DomainRules(paths=True, both_lists=False)
_ERROR_TAGS = {"X402_PAYMENT_REQUIRED": Failure.BAD_KEY, "FEATURE_DISABLED": Failure.REFUSED}
_COPY_HOURS = 24
# Exa gives its own timeouts and crashes a status too, so only these are taken to be the site's.
_SITE_STATUSES = (401, 403, 404, 410, 429, 451)


class _Account(Provider):
    name = "exa"
    default_url = "https://api.exa.ai"
    key_variable = "EXA_API_KEY"
    prices: ClassVar = {
        "exa": Price(0.007, "search of up to 10 results"),
        "exa_deep": Price(0.015, "thorough search of up to 10 results"),
        "exa_page": Price(0.001, "further result, or page read"),
    }

    def kind(self, reply: Reply) -> Failure:
        if reply.status == 400 and reply.says("error").lower().startswith("x-api-key"):
            return Failure.BAD_KEY
        return _ERROR_TAGS.get(reply.says("tag")) or super().kind(reply)

    def _post(self, path: str, body: Row) -> Http:
        return Http("POST", f"{self.base_url}/{path}", {"x-api-key": self.key}, json=body)


def _dollars(reply: Reply) -> Units | None:
    total = at(reply.json, "costDollars", "total")
    return None if total is None else {"usd": float(total)}


class Exa(_Account, Searcher):
    reads_site_operator = False
    types = frozenset(_CATEGORIES)

    def plan(self, query: Query) -> Plan:
        mode, unit = ("deep", "exa_deep") if self.thorough else ("auto", "exa")
        domains = _DOMAINS.lists(query)
        body: Row = {
            "query": query.text,
            "type": mode,
            "category": _CATEGORIES[query.type],
            "userLocation": query.country,
            "moderation": wants_safe_search(query),
            # Without this a result has no snippet. Twice the length leaves enough once the markup is gone.
            "contents": {"highlights": {"maxCharacters": 2 * SNIPPET_CHARS}},
            "includeDomains": domains.include,
            "excludeDomains": domains.exclude,
        }
        if query.freshness:
            start, end = query.freshness.span(self.clock())
            body["startPublishedDate"] = start.isoformat(timespec="seconds").replace("+00:00", "Z")
            if query.freshness.last:
                body["endPublishedDate"] = end.isoformat(timespec="seconds").replace("+00:00", "Z")

        def ask(count: int) -> Exchange[ProviderPage]:
            units = {unit: 1, "exa_page": max(0, count - _RESULTS_IN_PRICE)}
            return Exchange(self._post("search", given(body | {"numResults": count})), self._page, units, _dollars)

        return unpaged(query, ask, _MOST_RESULTS, {"country", "freshness", "safesearch"}, domains.notes)

    def _page(self, reply: Reply) -> ProviderPage:
        results = [_result(row, reply.at) for row in rows(reply.json["results"])]
        notes = warning_notes(reply.json.get("warnings"), self.key)
        if reply.json.get("notices"):
            notes.append("it reported changing the search, as it does when a site: matches nothing")
        return ProviderPage.of(results, notes=notes)


def _result(row: Row, now: float) -> Result | None:
    return excerpted(
        row.get("title"),
        row.get("url"),
        row.get("highlights") or row.get("text"),
        date=row.get("publishedDate"),
        now=now,
        extras={"author": row.get("author"), "image_url": row.get("image")},
    )


class ExaReader(_Account, Reader):
    def read(self, url: str, *, fresh: bool) -> Exchange[Article]:
        body = {
            "urls": [url],
            "text": True,
            "maxAgeHours": 0 if fresh else _COPY_HOURS,
            "livecrawlTimeout": READ_SECONDS * 1000,
        }

        def billed(reply: Reply) -> Units:
            return _dollars(reply) or {"exa_page": len(rows(reply.json["results"]))}

        return Exchange(self._post("contents", body), lambda reply: _article(url, reply), {"exa_page": 1}, billed)


def _article(url: str, reply: Reply) -> Article:
    outcome = first(reply.json.get("statuses"))
    if at(outcome, "status") == "error":
        status = at(outcome, "error", "httpStatusCode")
        if status in _SITE_STATUSES:
            return Article.of(url, "", "", status)
        raise ProviderError(Failure.REFUSED, "it could not fetch the page")
    page = rows(reply.json["results"])[0]
    notes = []
    if at(outcome, "source") == "cached":
        notes.append("this is the reader's stored copy")
    return Article.of(url, page.get("title"), page["text"], notes=notes)
