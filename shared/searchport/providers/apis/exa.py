"""Exa's search, and its contents endpoint as a reader."""

from typing import Any

from searchport.access.prices import Units
from searchport.errors import Failure, ProviderError
from searchport.providers.base import READ_SECONDS, Provider, Reader, Searcher
from searchport.providers.exchange import Exchange, Http, Reply, at, given
from searchport.providers.paging import unpaged
from searchport.providers.query import Query, one_domain_list
from searchport.providers.results import (
    SNIPPET_CHARS,
    Article,
    Plan,
    ProviderPage,
    Result,
    Row,
    extract,
    listed,
    result,
    rows,
)

_MOST_RESULTS = 100
_RESULTS_IN_PRICE = 10
_CATEGORIES = {"web": None, "news": "news", "scholar": "publication"}
_TAGS = {"X402_PAYMENT_REQUIRED": Failure.BAD_KEY, "FEATURE_DISABLED": Failure.REFUSED}
_COPY_HOURS = 24


class _Account(Provider):
    name = "exa"
    default_url = "https://api.exa.ai"
    key_variable = "EXA_API_KEY"

    def kind(self, reply: Reply) -> Failure:
        if reply.status == 400 and reply.says("error").lower().startswith("x-api-key"):
            return Failure.BAD_KEY
        return _TAGS.get(reply.says("tag")) or super().kind(reply)

    def _post(self, path: str, body: dict[str, Any]) -> Http:
        return Http("POST", f"{self.base_url}/{path}", {"x-api-key": self.key}, json=body)


def _dollars(reply: Reply) -> Units | None:
    total = at(reply.json, "costDollars", "total")
    return None if total is None else {"usd": float(total)}


class Exa(_Account, Searcher):
    types = frozenset(_CATEGORIES)

    def plan(self, query: Query) -> Plan:
        body: Row = {
            "query": query.text,
            "type": "auto",
            "category": _CATEGORIES[query.type],
            "userLocation": query.country,
            "moderation": query.safesearch and query.safesearch != "off",
            # Without this a result has no snippet. Twice the length leaves enough once the markup is gone.
            "contents": {"highlights": {"maxCharacters": 2 * SNIPPET_CHARS}},
            **one_domain_list(query),
        }
        if query.freshness:
            first, last = (each.isoformat(timespec="seconds")[:19] for each in query.freshness.span(self.clock()))
            body |= {"startPublishedDate": f"{first}Z", "endPublishedDate": query.freshness.last and f"{last}Z"}

        def ask(count: int) -> Exchange[ProviderPage]:
            units = {"exa": 1, "exa_page": max(0, count - _RESULTS_IN_PRICE)}
            return Exchange(self._post("search", given(body | {"numResults": count})), _found, units, _dollars)

        return unpaged(query, ask, _MOST_RESULTS, {"country", "freshness", "safesearch"}, [])


def _found(reply: Reply) -> ProviderPage:
    results = [_result(row, reply.at) for row in rows(reply.json["results"])]
    notices = ["it reported changing the search, as it does when a site: matches nothing"]
    return ProviderPage.of(results, notes=notices if reply.json.get("notices") else [])


def _result(row: Row, now: float) -> Result | None:
    snippet = " … ".join(map(extract, listed(row.get("highlights"))[:5])) or extract(row.get("text"))
    extras = {"author": row.get("author"), "image_url": row.get("image")}
    return result(row.get("title"), row.get("url"), snippet, date=row.get("publishedDate"), now=now, extras=extras)


class ExaReader(_Account, Reader):
    def read(self, url: str, *, fresh: bool) -> Exchange[Article]:
        def article(reply: Reply) -> Article:
            outcome = next(iter(listed(reply.json.get("statuses"))), None)
            if at(outcome, "status") == "error":
                return _failed(url, at(outcome, "error", "httpStatusCode"))
            page = rows(reply.json["results"])[0]
            notes = ["this is the reader's stored copy"] if at(outcome, "source") == "cached" else []
            return Article.of(url, page.get("title"), page["text"], notes=notes)

        body = {"urls": [url], "text": True, "maxAgeHours": 0 if fresh else _COPY_HOURS}
        request = self._post("contents", body | {"livecrawlTimeout": READ_SECONDS * 1000})
        return Exchange(request, article, {"exa_page": 1}, _dollars)


def _failed(url: str, status: object) -> Article:
    """Exa gives its own timeouts and crashes a status too, so only these are taken to be the site's."""
    if isinstance(status, int) and status in (401, 403, 404, 410, 429, 451):
        return Article.of(url, "", "", status)
    raise ProviderError(Failure.REFUSED, "it could not fetch the page")
