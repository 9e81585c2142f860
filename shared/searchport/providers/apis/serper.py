"""Google results through serper.dev."""

from dataclasses import replace
from typing import Any, ClassVar

from searchport.access.prices import Price, Units
from searchport.errors import Failure, ProviderError
from searchport.providers.apis.serper_replies import ENDPOINTS, parse
from searchport.providers.base import NOT_LIVE, Provider, Reader, Searcher
from searchport.providers.domains import SiteOperators
from searchport.providers.exchange import Exchange, Http, Reply, at, given
from searchport.providers.fields import Row, rows
from searchport.providers.query import Query, applied_by, google_dates, shortened
from searchport.providers.results import Article, Plan, ProviderPage
from searchport.util import urls
from searchport.util.locales import Language

RESOLVE_BATCH = 100
_MAX_QUERY_CHARS = 2048
_OPERATORS = SiteOperators(_MAX_QUERY_CHARS)
# How many results may be paid for only to be skipped, where each page names the next.
_CURSOR_REACH = 100
_DEAREST_SCRAPE_CREDITS = 10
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
_SAFETY = {"strict": "active", "moderate": "moderate", "off": "off"}
_SIZES = {"small": "isz:i", "medium": "isz:m", "large": "isz:l"}
_SHAPES = {"landscape": "iar:w", "portrait": "iar:t", "square": "iar:s"}
_COLORS = {"color": "ic:color", "monochrome": "ic:gray", "transparent": "ic:trans"}


class _Account(Provider):
    name = "serper"
    aliases = ("google",)
    key_variable = "SERPER_API_KEY"
    prices: ClassVar = {"serper": Price(0.001, "credit")}
    errors_are_free = True

    def kind(self, reply: Reply) -> Failure:
        if reply.says("message").startswith("Not enough credits"):
            return Failure.NO_CREDIT
        if reply.mentions("Scraping failed"):
            # The site's block, not Serper's outage.
            return Failure.REFUSED
        return super().kind(reply)

    def failure(self, reply: Reply) -> ProviderError:
        if reply.mentions("not allowed for free accounts"):
            return ProviderError(Failure.REFUSED, "free accounts may not use operators such as site: in this query")
        return super().failure(reply)

    def _post(self, path: str, body: Row) -> Http:
        return Http("POST", f"{self.base_url}/{path}", {"X-API-KEY": self.key}, json=body)


def _body(reply: Reply) -> Any:
    """A batch of one comes back as a list."""
    return reply.json[0] if isinstance(reply.json, list) else reply.json


def _credits(reply: Reply) -> Units:
    return {"serper": float(_body(reply)["credits"])}


class Serper(_Account, Searcher):
    default_url = "https://google.serper.dev"
    types = frozenset(ENDPOINTS)
    free_key = "Serper's, from https://serper.dev (2,500 searches)"

    def plan(self, query: Query) -> Plan:
        endpoint = ENDPOINTS[query.type]
        if endpoint.sites:
            text, notes = _OPERATORS.text(query)
        else:
            text, notes = shortened(query.text, _MAX_QUERY_CHARS)
        fields = {name: value for name, value in self._fields(query, text).items() if name in endpoint.fields}
        applied = applied_by(fields, **_FILTERS)
        if "hl" in fields:
            applied |= _languages_applied(query)
        if query.type == "images":
            applied |= {"size", "orientation", "color"}
        if query.type == "maps" and query.location:
            # This endpoint has no location field.
            fields["q"] = f"{text} {query.location}".strip()
            applied.add("location")
        if query.type == "scholar" and query.freshness:
            notes.append("freshness was sent, but Google Scholar may ignore it")
        if query.text and "q" not in endpoint.fields:
            notes.append(f"a {query.type} search takes no words, so the query was not used")
        if not query.resolve_links:
            fields["resolveLinks"] = False

        # A map's later pages need the coordinates that its first page gives.
        has_page_numbers = "page" in endpoint.fields and (query.type != "maps" or query.ll)
        plan = self._by_page_number(query, fields) if has_page_numbers else self._by_cursor(query, fields)
        return replace(plan, applied=applied, notes=notes + plan.notes)

    def _by_page_number(self, query: Query, fields: Row) -> Plan:
        endpoint = ENDPOINTS[query.type]
        size = endpoint.size
        credits = endpoint.credits
        if query.type == "images" and query.count > size:
            # A hundred images cost no more than two pages of ten.
            size = 100
            credits = 2
        if "num" in endpoint.fields:
            fields = fields | {"num": size}
        exchanges = []
        for page in query.pages(size):
            sent = fields | {"page": page + 1} if page else fields
            exchanges.append(self._exchange(query, sent, credits))
        return Plan(exchanges, skip=query.start % size, size=size)

    def _by_cursor(self, query: Query, fields: Row) -> Plan:
        """For a type that has one page, or names the next in its reply."""
        resume = query.resume if query.resume and query.resume["provider"] == self.name else {}
        skip = query.start - resume.get("rank", 0)
        if skip >= _CURSOR_REACH:
            return Plan([], notes=[f"it can skip fewer than {_CURSOR_REACH} results at a time"])
        return Plan([self._exchange(query, fields | resume.get("cursor", {}))], skip=skip)

    def _fields(self, query: Query, text: str) -> Row:
        """Every field that any endpoint takes."""
        language = query.search_lang or query.ui_lang
        return given(
            {
                "q": text,
                "url": query.image_url,
                "gl": query.country and query.country.lower(),
                "hl": language and _google_language(language),
                "location": query.location,
                "tbs": self._tbs(query),
                "autocorrect": query.autocorrect,
                "safe": _SAFETY.get(query.safesearch or ""),
                "placeId": query.place_id,
                "cid": query.cid,
                "fid": query.fid,
                "ll": query.ll,
                "sortBy": _SORTS.get(query.sort_by or ""),
            }
        )

    def _tbs(self, query: Query) -> str:
        """Google's one field for dates and for an image's size, shape and colour."""
        parts = []
        if query.freshness:
            parts.append(google_dates(query.freshness, self.clock()))
        if query.type == "images":
            if query.size:
                parts.append(_SIZES[query.size])
            if query.orientation:
                parts.append(_SHAPES[query.orientation])
            if query.color:
                parts.append(_COLORS.get(query.color, f"ic:specific,isc:{query.color}"))
        return ",".join(parts)

    def _exchange(self, query: Query, fields: Row, credits: int | None = None) -> Exchange[ProviderPage]:
        endpoint = ENDPOINTS[query.type]

        def read(reply: Reply) -> ProviderPage:
            body = _body(reply)
            page = parse(query.type, body, reply.at)
            cursor = _cursor(query, fields, body, len(page.results))
            if not cursor:
                return page
            return replace(page, more=self._exchange(query, fields | cursor), cursor=cursor)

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
            resolved = {link: target for link, target in pairs if target and not urls.is_redirect(target)}
            wait = reply.json.get("retryAfter")
            if wait is None:
                return resolved, None
            return resolved, min(3600.0, max(1.0, float(wait)))

        return Exchange(self._post("resolve", {"organic": [{"link": link} for link in links]}), read)


def _languages_applied(query: Query) -> set[str]:
    """Google has one field for both languages. `search_lang` gets it when they differ."""
    if query.search_lang and not (query.ui_lang and query.ui_lang.code == query.search_lang.code):
        return {"search_lang"}
    return {"search_lang", "ui_lang"}


def _cursor(query: Query, fields: Row, body: Row, found: int) -> Row:
    """The fields that ask for the next page; empty when there is none."""
    if query.type == "reviews" and found and body.get("nextPageToken"):
        return {"nextPageToken": body["nextPageToken"]}
    if query.type == "maps" and not query.ll and found >= ENDPOINTS["maps"].size and body.get("ll"):
        return {"ll": fields.get("ll", body["ll"]), "page": fields.get("page", 1) + 1}
    return {}


def _google_language(language: Language) -> str:
    if language.code == "zh":
        return "zh-tw" if language.traditional else "zh-cn"
    if str(language) in ("pt-BR", "pt-PT", "es-419", "en-GB"):
        return str(language).lower()
    return language.code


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
        return Exchange(request, article, {"serper": _DEAREST_SCRAPE_CREDITS}, _credits)
