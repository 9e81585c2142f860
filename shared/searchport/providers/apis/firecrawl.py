"""Firecrawl's search, and its scrape endpoint as a reader."""

import math
from typing import Any, ClassVar

from searchport.access.prices import Units
from searchport.errors import Failure, ProviderError
from searchport.providers.base import READ_SECONDS, Provider, Reader, Searcher
from searchport.providers.exchange import Exchange, Http, Reply, at, given
from searchport.providers.paging import unpaged
from searchport.providers.query import Query, google_dates, one_domain_list, shortened
from searchport.providers.results import (
    Article,
    Plan,
    ProviderPage,
    Result,
    Row,
    extract,
    line,
    listed,
    pick,
    result,
    rows,
)
from searchport.util import urls
from searchport.util.clock import HOUR

_MOST_RESULTS = 100
_SOURCES = {"web": "web", "news": "news", "images": "images", "scholar": "web"}
# Each page of a PDF costs a credit.
_PDF_PAGES = 20
_PROXY_CREDITS = 4
_X_CREDITS = 29


class _Account(Provider):
    name = "firecrawl"
    default_url = "https://api.firecrawl.dev"
    key_variable = "FIRECRAWL_API_KEY"
    # A site or a feature that it will not serve. The key is good.
    failures: ClassVar = {403: Failure.REFUSED}

    def _request(self, method: str, path: str, body: dict[str, Any] | None = None) -> Http:
        url = f"{self.base_url.removesuffix('/v2')}/v2/{path}"
        return Http(method, url, {"Authorization": f"Bearer {self.key}"}, json=body)


def _credits(reply: Reply) -> Units | None:
    credits = reply.json.get("creditsUsed", at(reply.json, "data", "metadata", "creditsUsed"))
    return None if credits is None else {"firecrawl": float(credits)}


class Firecrawl(_Account, Searcher):
    types = frozenset(_SOURCES)

    def plan(self, query: Query) -> Plan:
        text, notes = shortened(query.text, 500)
        source = _SOURCES[query.type]
        body = {
            "query": text,
            "sources": [{"type": source}],
            "categories": [{"type": "research"}] if query.type == "scholar" else None,
            "tbs": query.freshness and google_dates(query.freshness, self.clock()),
            "country": query.country,
            "location": query.location,
            "safe": query.safesearch and query.safesearch != "off",
            "highlights": False,
            "timeout": max(1000, self.settings.serper_timeout_ms),
            **one_domain_list(query),
        }
        if query.freshness and source != "web":
            notes.append(f"freshness was sent, but Firecrawl may ignore it for {source}")

        def ask(count: int) -> Exchange[ProviderPage]:
            request = self._request("POST", "search", given(body | {"limit": count}))
            units = {"firecrawl": 2 * math.ceil(count / 10)}
            return Exchange(request, lambda reply: _found(source, reply), units, _credits)

        return unpaged(query, ask, _MOST_RESULTS, {"country", "location", "freshness", "safesearch"}, notes)

    def balance(self) -> Exchange[str]:
        request = self._request("GET", "team/credit-usage")
        return Exchange(request, lambda reply: f"{int(reply.json['data']['remainingCredits']):,} credits")


def _found(source: str, reply: Reply) -> ProviderPage:
    if reply.json["success"] is not True:
        raise ValueError("not a search reply")
    return ProviderPage.of(_result(source, row, reply.at) for row in rows(reply.json["data"].get(source, [])))


def _result(source: str, row: Row, now: float) -> Result | None:
    image = pick(row, image_url="imageUrl", width="imageWidth", height="imageHeight")
    details, extras = (image, {}) if source == "images" else ({}, image)
    snippet = extract(row.get("description") or row.get("snippet"))
    title, link = row.get("title"), row.get("url")
    return result(title, link, snippet, date=row.get("date"), now=now, details=details, extras=extras)


class FirecrawlReader(_Account, Reader):
    def read(self, url: str, *, fresh: bool) -> Exchange[Article]:
        body = {
            "url": url,
            "formats": ["markdown"],
            "onlyMainContent": True,
            "maxAge": 0 if fresh else HOUR * 1000,
            "storeInCache": False,
            "skipTlsVerification": False,
            "proxy": "auto",
            "parsers": [{"type": "pdf", "maxPages": _PDF_PAGES}],
            "timeout": READ_SECONDS * 1000,
        }
        surcharge = _X_CREDITS if urls.within(urls.host(url), ("x.com", "twitter.com")) else _PDF_PAGES
        units = {"firecrawl": 1 + _PROXY_CREDITS + surcharge}
        return Exchange(self._request("POST", "scrape", body), lambda reply: _article(url, reply), units, _credits)

    def kind(self, reply: Reply) -> Failure:
        """A slow or broken site is not Firecrawl's outage."""
        the_page = reply.status == 408 or reply.says("code").startswith("SCRAPE_")
        return Failure.REFUSED if the_page else super().kind(reply)


def _article(url: str, reply: Reply) -> Article:
    if reply.json["success"] is False:
        raise ProviderError(Failure.REFUSED, "it could not fetch the page")
    data = reply.json["data"]
    facts = data["metadata"]
    notes = []
    if facts.get("cacheState") == "hit":
        notes.append("this is the reader's stored copy, up to an hour old")
    if isinstance(facts.get("numPages"), int) and facts["numPages"] >= _PDF_PAGES:
        notes.append(f"the reader reads only the first {_PDF_PAGES} pages of a PDF")
    title = next(iter(listed(facts.get("title"))), facts.get("title"))
    final = urls.tidy(line(facts.get("url"), urls.MAX_URL_CHARS)) or url
    return Article.of(final, title, data.get("markdown"), int(facts.get("statusCode") or 200), notes)
