"""Firecrawl's search, which it also offers without a key, and its scrape endpoint as a reader."""

import math
from typing import ClassVar

from searchport.access.prices import Price, Units
from searchport.errors import Failure, ProviderError
from searchport.providers.base import READ_SECONDS, Provider, Reader, Searcher
from searchport.providers.domains import DomainRules, SiteOperators
from searchport.providers.exchange import Exchange, Http, Reply, at, given
from searchport.providers.fields import Row, first, line, pick, rows, texts, warning_notes
from searchport.providers.paging import unpaged
from searchport.providers.query import Query, applied_by, google_dates, shortened, wants_safe_search
from searchport.providers.results import Article, Plan, ProviderPage, Result, excerpted, image_details
from searchport.util import urls
from searchport.util.clock import HOUR

_MAX_QUERY_CHARS = 500
_MOST_RESULTS = 100
_CREDITS_FOR_TEN = 2
_SEARCH_MS = 10_000
_SOURCES = {"web": "web", "news": "news", "images": "images", "scholar": "web"}
_DOMAINS = DomainRules(both_lists=False)
# A scrape costs a credit, one more for each page of a PDF, and more again on x.com.
_PDF_PAGES = 20
_X_CREDITS = 29


class _Account(Provider):
    name = "firecrawl"
    default_url = "https://api.firecrawl.dev"
    key_variable = "FIRECRAWL_API_KEY"
    prices: ClassVar = {"firecrawl": Price(0.004, "credit")}
    # A site or a feature that it will not serve. The key is good.
    failures: ClassVar = {403: Failure.REFUSED}
    errors_are_free = True

    def _request(self, method: str, path: str, body: Row | None = None) -> Http:
        return Http(method, f"{self.base_url.removesuffix('/v2')}/v2/{path}", self.bearer(), json=body)


def _credits(reply: Reply) -> Units | None:
    if reply.json["success"] is False:
        return {}
    credits = reply.json.get("creditsUsed", at(reply.json, "data", "metadata", "creditsUsed"))
    return None if credits is None else {"firecrawl": float(credits)}


class Firecrawl(_Account, Searcher):
    types = frozenset(_SOURCES)
    key_optional = True

    def plan(self, query: Query) -> Plan:
        source = _SOURCES[query.type]
        body, notes = _words_and_domains(query)
        body |= {
            "sources": [{"type": source}],
            "country": query.country,
            "location": query.location,
            "safe": wants_safe_search(query),
            "highlights": False,
            "timeout": max(1000, self.settings.serper_timeout_ms or _SEARCH_MS),
        }
        if query.type == "scholar":
            body["categories"] = [{"type": "research"}]
        if query.freshness and source == "web":
            body["tbs"] = google_dates(query.freshness, self.clock())
        applied = {"country", "location", "safesearch"} | applied_by(body, freshness="tbs")

        def ask(count: int) -> Exchange[ProviderPage]:
            request = self._request("POST", "search", given(body | {"limit": count}))
            units = {"firecrawl": _CREDITS_FOR_TEN * math.ceil(count / 10)}
            return self.billed_with_key(Exchange(request, lambda reply: self._page(source, reply), units, _credits))

        return unpaged(query, ask, _MOST_RESULTS, applied, notes)

    def _page(self, source: str, reply: Reply) -> ProviderPage:
        if reply.json["success"] is not True:
            raise ValueError("not a search reply")
        found = reply.json["data"].get(source, [])
        results = [_result(source, row, reply.at) for row in rows(found)]
        return ProviderPage.of(results, notes=warning_notes(reply.json.get("warning"), self.key))

    def kind(self, reply: Reply) -> Failure:
        if self.keyless and reply.status == 403:
            return Failure.BLOCKED
        return super().kind(reply)

    def balance(self) -> Exchange[str] | None:
        if not self.key:
            return None
        request = self._request("GET", "team/credit-usage")
        return Exchange(request, lambda reply: f"{int(reply.json['data']['remainingCredits']):,} credits")


def _words_and_domains(query: Query) -> tuple[Row, list[str]]:
    domains = _DOMAINS.lists(query)
    if set(domains.include) != set(query.include_domains):
        # Its domain fields take only whole hosts, but the engine behind it reads a suffix or a path after `site:`.
        text, notes = SiteOperators(_MAX_QUERY_CHARS).text(query)
        return {"query": text}, notes
    text, notes = shortened(query.text, _MAX_QUERY_CHARS)
    return {"query": text, "includeDomains": domains.include, "excludeDomains": domains.exclude}, notes + domains.notes


def _result(source: str, row: Row, now: float) -> Result | None:
    image = pick(row, image_url="imageUrl", width="imageWidth", height="imageHeight")
    fields = {"details": image_details(image, row.get("url"))} if source == "images" else {"extras": image}
    text = row.get("description") or row.get("snippet")
    return excerpted(row.get("title"), row.get("url"), text, date=row.get("date"), now=now, **fields)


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
        is_x = urls.within(urls.host(url), ("x.com", "twitter.com"))

        def credits(pdf_pages: int) -> Units:
            return {"firecrawl": 1 + (_X_CREDITS if is_x else pdf_pages)}

        def billed(reply: Reply) -> Units:
            stated = _credits(reply)
            if stated is not None:
                return stated
            return credits(min(_PDF_PAGES, int(reply.json["data"]["metadata"].get("numPages") or 0)))

        request = self._request("POST", "scrape", body)
        return Exchange(request, lambda reply: _article(url, reply), credits(_PDF_PAGES), billed)

    def kind(self, reply: Reply) -> Failure:
        # A slow or broken site is not Firecrawl's outage.
        if reply.status == 408 or reply.says("code").startswith("SCRAPE_"):
            return Failure.REFUSED
        return super().kind(reply)


def _article(url: str, reply: Reply) -> Article:
    if reply.json["success"] is False:
        raise ProviderError(Failure.REFUSED, "it could not fetch the page")
    data = reply.json["data"]
    metadata = data["metadata"]
    notes = []
    if metadata.get("cacheState") == "hit":
        notes.append("this is the reader's stored copy, up to an hour old")
    if isinstance(metadata.get("numPages"), int) and metadata["numPages"] >= _PDF_PAGES:
        notes.append(f"the reader reads only the first {_PDF_PAGES} pages of a PDF")
    title = first(texts(metadata.get("title")))
    final_url = urls.tidy(line(metadata.get("url"), urls.MAX_URL_CHARS)) or url
    return Article.of(final_url, title, data.get("markdown"), int(metadata.get("statusCode") or 200), notes)
