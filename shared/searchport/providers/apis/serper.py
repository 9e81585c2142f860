"""Google results through serper.dev."""

from dataclasses import replace
from typing import Any, ClassVar

from searchport.access.prices import Units
from searchport.errors import Failure, ProviderError
from searchport.providers.apis.serper_replies import ENDPOINTS, parse
from searchport.providers.base import NOT_LIVE, Provider, Reader, Searcher
from searchport.providers.exchange import Exchange, Http, Reply, at, given
from searchport.providers.query import Query, applied_by, google_dates, shortened, with_sites
from searchport.providers.results import Article, Plan, ProviderPage, rows
from searchport.util import urls
from searchport.util.locales import Language

RESOLVE_BATCH = 100
_MAX_QUERY_CHARS = 2048
_CURSOR_REACH = 100
_DEAREST_SCRAPE = 10
# The request field that carries each filter.
_FILTERS = {
    "country": "gl",
    "location": "location",
    "autocorrect": "autocorrect",
    "safesearch": "safe",
    "place_id": "placeId",
    "cid": "cid",
    "fid": "fid",
    "ll": "ll",
    "sort_by": "sortBy",
    "freshness": "tbs",
}
_SORTS = {"relevance": "mostRelevant", "newest": "newest", "highest": "highestRating", "lowest": "lowestRating"}
_SIZES = {"small": "isz:i", "medium": "isz:m", "large": "isz:l"}
_SHAPES = {"landscape": "iar:w", "portrait": "iar:t", "square": "iar:s"}
_COLORS = {"color": "ic:color", "monochrome": "ic:gray", "transparent": "ic:trans"}


class _Account(Provider):
    name = "serper"
    aliases = ("google",)
    key_variable = "SERPER_API_KEY"
    errors_are_free = True

    def kind(self, reply: Reply) -> Failure:
        if reply.says("message").startswith("Not enough credits"):
            return Failure.NO_CREDIT
        # The site's block, not Serper's outage.
        return Failure.REFUSED if reply.mentions("Scraping failed") else super().kind(reply)

    def failure(self, reply: Reply) -> ProviderError:
        if reply.mentions("not allowed for free accounts"):
            return ProviderError(Failure.REFUSED, "free accounts may not use operators such as site: in this query")
        return super().failure(reply)

    def _post(self, path: str, body: dict[str, Any]) -> Http:
        return Http("POST", f"{self.base_url}/{path}", {"X-API-KEY": self.key}, json=body)


def _body(reply: Reply) -> Any:
    """A batch of one comes back as a list."""
    return reply.json[0] if isinstance(reply.json, list) else reply.json


def _credits(reply: Reply) -> Units:
    return {"serper": float(_body(reply)["credits"])}


class Serper(_Account, Searcher):
    default_url = "https://google.serper.dev"
    types = frozenset(ENDPOINTS)

    def plan(self, query: Query) -> Plan:
        endpoint = ENDPOINTS[query.type]
        text, notes = with_sites(query, _MAX_QUERY_CHARS) if endpoint.sites else shortened(query.text, _MAX_QUERY_CHARS)
        fields = {name: value for name, value in self._fields(query, text).items() if name in endpoint.fields}
        applied = applied_by(fields, **_FILTERS)
        if "hl" in fields:
            same = query.search_lang and query.ui_lang and query.search_lang.code == query.ui_lang.code
            applied |= {"search_lang", "ui_lang"} if same or not query.search_lang else {"search_lang"}
        if query.type == "images":
            applied |= {"size", "orientation", "color"}
        if query.type == "maps" and query.location:
            fields["q"] = f"{text} {query.location}".strip()
            applied.add("location")
        if query.type == "scholar" and query.freshness:
            notes.append("freshness was sent, but Google Scholar may ignore it")
        if query.text and "q" not in endpoint.fields:
            notes.append(f"a {query.type} search takes no words, so the query was not used")
        if not query.resolve_links:
            fields["resolveLinks"] = False
        return replace(self._paged(query, fields), applied=applied, notes=notes)

    def _paged(self, query: Query, fields: dict[str, Any]) -> Plan:
        endpoint = ENDPOINTS[query.type]
        # These have one page, or name the next in their reply.
        if "page" not in endpoint.fields or (query.type == "maps" and not query.ll):
            return self._from_cursor(query, fields)
        size, credits = (100, 2) if query.type == "images" and query.count > 10 else (endpoint.size, endpoint.credits)
        fields |= {"num": size} if "num" in endpoint.fields else {}
        pages = [fields | ({"page": page + 1} if page else {}) for page in query.pages(size)]
        return Plan([self._exchange(query, page, credits) for page in pages], skip=query.start % size, size=size)

    def _from_cursor(self, query: Query, fields: dict[str, Any]) -> Plan:
        resume = query.resume if query.resume and query.resume["provider"] == self.name else {}
        if (skip := query.start - resume.get("rank", 0)) >= _CURSOR_REACH:
            return Plan([], notes=[f"it can skip fewer than {_CURSOR_REACH} results at a time"])
        return Plan([self._exchange(query, fields | resume.get("cursor", {}))], skip=skip)

    def _fields(self, query: Query, text: str) -> dict[str, Any]:
        tbs = [google_dates(query.freshness, self.clock()) if query.freshness else None]
        if query.type == "images":
            color = query.color and _COLORS.get(query.color, f"ic:specific,isc:{query.color}")
            tbs += [_SIZES.get(query.size or ""), _SHAPES.get(query.orientation or ""), color]
        language = query.search_lang or query.ui_lang
        return given(
            {
                "q": text,
                "url": query.image_url,
                "gl": query.country and query.country.lower(),
                "hl": language and _google_language(language),
                "location": query.location,
                "tbs": ",".join(filter(None, tbs)),
                "autocorrect": query.autocorrect,
                "safe": query.safesearch and ("active" if query.safesearch == "strict" else query.safesearch),
                "placeId": query.place_id,
                "cid": query.cid,
                "fid": query.fid,
                "ll": query.ll,
                "sortBy": _SORTS.get(query.sort_by or ""),
            }
        )

    def _exchange(self, query: Query, fields: dict[str, Any], credits: int | None = None) -> Exchange[ProviderPage]:
        endpoint = ENDPOINTS[query.type]

        def read(reply: Reply) -> ProviderPage:
            body = _body(reply)
            found = parse(query.type, body, reply.at)
            cursor = _cursor(query, fields, body, len(found.results))
            return replace(found, more=self._exchange(query, fields | cursor), cursor=cursor) if cursor else found

        return Exchange(self._post(endpoint.path, fields), read, {"serper": credits or endpoint.credits}, _credits)

    def balance(self) -> Exchange[str]:
        request = Http("GET", f"{self.base_url}/account", {"X-API-KEY": self.key})
        return Exchange(request, lambda reply: f"{int(reply.json['balance']):,} credits")

    def resolve(self, links: list[str]) -> Exchange[tuple[dict[str, str], float | None]]:
        """The targets of up to `RESOLVE_BATCH` goto links, and how long to wait before asking for the rest."""

        def read(reply: Reply) -> tuple[dict[str, str], float | None]:
            # Serper echoes whatever it is sent, so a 200 proves nothing.
            targets = [urls.tidy(str(row.get("link"))) for row in rows(reply.json["organic"])]
            pairs = zip(links, targets, strict=True)
            wait = reply.json.get("retryAfter")
            resolved = {link: target for link, target in pairs if target and not urls.is_redirect(target)}
            return resolved, None if wait is None else min(3600.0, max(1.0, float(wait)))

        return Exchange(self._post("resolve", {"organic": [{"link": link} for link in links]}), read)


def _cursor(query: Query, fields: dict[str, Any], body: dict[str, Any], found: int) -> dict[str, Any]:
    if query.type == "reviews" and found and body.get("nextPageToken"):
        return {"nextPageToken": body["nextPageToken"]}
    if query.type == "maps" and not query.ll and found >= ENDPOINTS["maps"].size and body.get("ll"):
        return {"ll": fields.get("ll", body["ll"]), "page": fields.get("page", 1) + 1}
    return {}


def _google_language(language: Language) -> str:
    if language.code == "zh":
        return "zh-tw" if language.traditional else "zh-cn"
    return str(language).lower() if str(language) in ("pt-BR", "pt-PT", "es-419", "en-GB") else language.code


class SerperReader(_Account, Reader):
    default_url = "https://scrape.serper.dev"
    failures: ClassVar = {404: Failure.REFUSED}

    @classmethod
    def url_variable(cls) -> str:
        return "SERPER_SCRAPE_BASE_URL"

    def read(self, url: str, *, fresh: bool) -> Exchange[Article]:
        def article(reply: Reply) -> Article:
            text = reply.json.get("markdown") or reply.json["text"]
            return Article.of(url, at(reply.json, "metadata", "title"), text, notes=[NOT_LIVE] if fresh else [])

        request = self._post("", {"url": url, "includeMarkdown": True})
        return Exchange(request, article, {"serper": _DEAREST_SCRAPE}, _credits)
