"""The Brave Search API."""

from collections.abc import Callable
from typing import Any

from searchport.errors import Failure
from searchport.providers.base import Searcher
from searchport.providers.exchange import Exchange, Http, Reply, at, given
from searchport.providers.paging import paged, unpaged
from searchport.providers.query import Query, applied_by, coarse_window, with_sites
from searchport.providers.results import Plan, ProviderPage, Result, Row, line, listed, pick, result, rows
from searchport.util.clock import MINUTE
from searchport.util.text import from_html

# Closed lists: any other value fails the whole search. A language's usual locale comes first.
_COUNTRIES = (
    "AR AU AT BE BR CA CL DK FI FR DE HK IN ID IT JP KR MY MX NL NZ NO CN PL PT PH RU SA ZA ES SE CH TW TR GB US"
)
_LANGUAGES = (
    "ar eu bn bg ca zh-hans zh-hant hr cs da nl en en-gb et fi fr gl de gu he hi hu is it jp kn ko lv lt ms ml mr nb "
    "pl pt-br pt-pt pa ro ru sr sk sl es sv ta te th tr uk vi"
)
_LOCALES = (
    "en-US es-ES de-DE fr-FR nl-NL zh-CN pt-BR da-DK fi-FI it-IT ja-JP ko-KR no-NO pl-PL ru-RU sv-SE tr-TR es-AR en-AU "
    "de-AT nl-BE fr-BE en-CA fr-CA es-CL zh-HK en-IN en-ID en-MY es-MX en-NZ en-PH en-ZA fr-CH de-CH zh-TW en-GB es-US"
)
_SPELLINGS = {"ja": "jp", "no": "nb", "pt": "pt-br", "zh": "zh-hans"}
_CODES = {
    "SUBSCRIPTION_TOKEN_INVALID": Failure.BAD_KEY,
    "USAGE_LIMIT_EXCEEDED": Failure.NO_CREDIT,
    "QUOTA_LIMITED": Failure.NO_CREDIT,
}
_MOST_IMAGES = 200


class Brave(Searcher):
    name = "brave"
    default_url = "https://api.search.brave.com"
    key_variable = "BRAVE_API_KEY"
    types = frozenset({"web", "news", "images", "videos"})
    errors_are_free = True
    # Its terms allow only transient storage.
    keep_for = 10 * MINUTE

    def plan(self, query: Query) -> Plan:
        text, notes = words(query)
        params = {"q": text, "country": country(query), "search_lang": _language(query)}
        params = given(params | {"safesearch": query.safesearch, "spellcheck": query.autocorrect})
        if query.type != "images":
            freshness, widened = dates(query, self.clock())
            params |= given({"freshness": freshness, "ui_lang": interface_language(query)})
            notes += widened
        elif query.safesearch == "moderate":
            params["safesearch"] = "strict"
            notes.append("safesearch was raised to strict, as images have no moderate level")
        applied = set(query.filters()) & params.keys() | applied_by(params, autocorrect="spellcheck")

        def ask(count: int, page: int = 0) -> Exchange[ProviderPage]:
            return self._exchange(query.type, params | given({"count": count, "offset": page or None}))

        if query.type == "images":
            return unpaged(query, ask, _MOST_IMAGES, applied, notes)
        return paged(query, ask, (10, 20) if query.type == "web" else (10, 20, 30, 40, 50), applied, notes)

    def _exchange(self, kind: str, params: dict[str, Any]) -> Exchange[ProviderPage]:
        url = f"{self.base_url.removesuffix('/res/v1')}/res/v1/{kind}/search"
        request = Http("GET", url, {"X-Subscription-Token": self.key, "Accept": "application/json"}, params)
        return Exchange(request, lambda reply: _found(kind, reply.json, reply.at), {"brave": 1})

    def kind(self, reply: Reply) -> Failure:
        return _CODES.get(reply.says("error", "code")) or super().kind(reply)

    def retry_after(self, reply: Reply) -> float | None:
        # One figure for each window. The first is the per-second limit, and a monthly one is no wait to honour.
        reset = reply.headers.get("x-ratelimit-reset", "").partition(",")[0].strip()
        throttled = self.kind(reply) is Failure.THROTTLED and reset.isdecimal() and float(reset) <= MINUTE
        return super().retry_after(reply) or (float(reset) if throttled else None)


def words(query: Query) -> tuple[str, list[str]]:
    return with_sites(query, 400, 50, negation="NOT ")


def country(query: Query) -> str | None:
    return query.country if query.country in _COUNTRIES.split() else None


def dates(query: Query, now: float) -> tuple[str | None, list[str]]:
    window, notes = coarse_window(query)
    if window or not query.freshness:
        return window and f"p{window[0]}", notes
    return "to".join(moment.date().isoformat() for moment in query.freshness.span(now)), []


def interface_language(query: Query) -> str | None:
    if not (language := query.ui_lang):
        return None
    locales = [each for each in _LOCALES.split() if each.startswith(f"{language.code}-")]
    wanted = f"{language.code}-{language.region or query.country}"
    return wanted if wanted in locales else next(iter(locales), None)


def _language(query: Query) -> str | None:
    if not (language := query.search_lang):
        return None
    regional = f"{language.code}-{language.region or query.country}".lower()
    spellings = ["zh-hant" if language.traditional else regional, _SPELLINGS.get(language.code, language.code)]
    return next((each for each in spellings if each in _LANGUAGES.split()), None)


def _found(kind: str, body: Row, now: float) -> ProviderPage:
    section = body.get("web", {}) if kind == "web" else body
    # A section with nothing in it is left out.
    if "results" not in section and body["type"] != ("search" if kind == "web" else kind):
        raise ValueError("not a search reply")
    results = [_result(row, now, *_FIELDS[kind](row)) for row in rows(section.get("results", []))]
    altered = line(at(body, "query", "altered"), 200)
    return ProviderPage.of(results, _blocks(body), [f'the spelling was corrected to "{altered}"'] if altered else [])


def _text(row: Any, name: str) -> str:
    return from_html(line(at(row, name), 2000))


def _result(row: Row, now: float, details: Row, extras: Row) -> Result | None:
    date = row.get("page_age") or row.get("age")
    title, snippet = _text(row, "title"), _text(row, "description")
    return result(title, row.get("url"), snippet, date=date, now=now, details=details, extras=extras)


def _web(row: Row) -> tuple[Row, Row]:
    links = listed(at(row, "deep_results", "buttons"))
    return {}, {"sitelinks": [pick(link, title="title", url="url") for link in links]}


def _news(row: Row) -> tuple[Row, Row]:
    source = at(row, "profile", "name") or at(row, "meta_url", "netloc")
    return {"source": source}, {"image_url": at(row, "thumbnail", "src")}


def _image(row: Row) -> tuple[Row, Row]:
    details = pick(row.get("properties"), image_url="url", width="width", height="height")
    return details, {"source": row.get("source"), "thumbnail": at(row, "thumbnail", "src")}


def _video(row: Row) -> tuple[Row, Row]:
    extras = pick(row.get("video"), source="publisher", views="views") | {"thumbnail": at(row, "thumbnail", "src")}
    return pick(row.get("video"), channel="creator", duration="duration"), extras


_FIELDS: dict[str, Callable[[Row], tuple[Row, Row]]] = {"web": _web, "news": _news, "images": _image, "videos": _video}


def _blocks(body: Row) -> Row:
    box = next(iter(listed(at(body, "infobox", "results"))), None)
    graph = {"title": _text(box, "title"), "type": _text(box, "description"), "description": _text(box, "long_desc")}
    stories = listed(at(body, "news", "results"))
    return {
        "knowledge_graph": graph | pick(box, url="website_url", source_url="url"),
        "top_stories": [{"title": _text(each, "title")} | pick(each, url="url", date="age") for each in stories],
    }
