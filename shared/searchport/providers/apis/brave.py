"""The Brave Search API. Its LLM Context endpoint, at the same price, serves searches made for evidence."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

from searchport.access.prices import Price
from searchport.errors import Failure
from searchport.providers.base import Searcher
from searchport.providers.domains import DomainRules, SiteOperators
from searchport.providers.exchange import Exchange, Http, Reply, at, given
from searchport.providers.fields import Row, first, line, listed, pick, rows, texts
from searchport.providers.paging import paged, unpaged
from searchport.providers.query import Query, applied_by, coarse_window
from searchport.providers.results import Plan, ProviderPage, Result, excerpted, image_details, result
from searchport.util.clock import MINUTE
from searchport.util.dates import is_exact_date
from searchport.util.text import from_html

# Parentheses round the sites would stop Brave from filtering by them.
OPERATORS = SiteOperators(400, max_words=50, rules=DomainRules(suffix_mark=""), negation="NOT ", group="{}")

# Closed lists: any other value fails the whole search. A language's usual locale comes first.
_COUNTRIES = (
    "AR AU AT BE BR CA CL DK FI FR DE GR HK IN ID IT JP KR MY MX NL NZ NO CN PL PT PH RU SA ZA ES SE CH TW TR GB US"
)
_LANGUAGES = (
    "ar eu bn bg ca zh-hans zh-hant hr cs da nl en en-gb et fi fr gl de el gu he hi hu is it jp kn ko lv lt ms ml mr "
    "nb pl pt-br pt-pt pa ro ru sr sk sl es sv ta te th tr uk vi"
)
_LOCALES = (
    "en-US es-ES de-DE fr-FR nl-NL zh-CN pt-BR da-DK fi-FI it-IT ja-JP ko-KR no-NO pl-PL ru-RU sv-SE tr-TR es-AR en-AU "
    "de-AT nl-BE fr-BE en-CA fr-CA es-CL zh-HK en-IN en-ID en-MY es-MX en-NZ en-PH en-ZA fr-CH de-CH zh-TW en-GB es-US "
    "el-GR"
)
_SPELLINGS = {"ja": "jp", "no": "nb", "pt": "pt-br", "zh": "zh-hans"}
_ERROR_CODES = {
    "SUBSCRIPTION_TOKEN_INVALID": Failure.BAD_KEY,
    "USAGE_LIMIT_EXCEEDED": Failure.NO_CREDIT,
    "QUOTA_LIMITED": Failure.NO_CREDIT,
}
_MOST_IMAGES = 200
_MOST_WEB_RESULTS = 20
_PAGE_SIZES = {"web": (10, 20), "news": (10, 20, 30, 40, 50), "videos": (10, 20, 30, 40, 50)}
# LLM Context is not known to take any other, so a search with one goes to the web endpoint.
_CONTEXT_FILTERS = {"country", "search_lang", "freshness"}


class Brave(Searcher):
    name = "brave"
    default_url = "https://api.search.brave.com"
    key_variable = "BRAVE_API_KEY"
    prices: ClassVar = {"brave": Price(0.005, "request")}
    types = frozenset({"web", "news", "images", "videos"})
    errors_are_free = True
    results_page = "brave_html"
    # Its terms allow only transient storage.
    keep_for = 10 * MINUTE

    def has_evidence_mode(self, query: Query) -> bool:
        one_request = query.start == 0 and query.count <= _MOST_WEB_RESULTS
        return query.type == "web" and one_request and _CONTEXT_FILTERS.issuperset(query.filters())

    def plan(self, query: Query) -> Plan:
        params, notes = self._params(query)
        applied = applied_by(params, autocorrect="spellcheck") | (params.keys() & query.filters())

        def ask(count: int, page: int = 0) -> Exchange[ProviderPage]:
            sent = params | {"count": count}
            if page:
                sent["offset"] = page
            if query.for_evidence and self.has_evidence_mode(query):
                return self._context(sent)
            return self._search(query.type, sent)

        if query.type == "images":
            return unpaged(query, ask, _MOST_IMAGES, applied, notes)
        return paged(query, ask, _PAGE_SIZES[query.type], applied, notes)

    def _params(self, query: Query) -> tuple[Row, list[str]]:
        text, notes = OPERATORS.text(query)
        params = {
            "q": text,
            "country": country(query),
            "search_lang": _language(query),
            "safesearch": query.safesearch,
            "spellcheck": query.autocorrect,
        }
        if query.type != "images":
            params["freshness"], widened = dates(query, self.clock())
            params["ui_lang"] = interface_language(query)
            notes += widened
        elif query.safesearch == "moderate":
            params["safesearch"] = "strict"
            notes.append("safesearch was raised to strict, as images have no moderate level")
        return given(params), notes

    def _search(self, kind: str, params: Row) -> Exchange[ProviderPage]:
        return self._get(f"{kind}/search", params, lambda reply: _page(kind, reply))

    def _context(self, params: Row) -> Exchange[ProviderPage]:
        def web_search(reply: Reply) -> Exchange[ProviderPage] | None:
            """Older plans lack LLM Context. The refusal is not billed."""
            if reply.says("error", "code") == "OPTION_NOT_IN_PLAN" or reply.status in (403, 404):
                return self._search("web", params)
            return None

        sent = params | {"maximum_number_of_urls": params["count"]}
        return replace(self._get("llm/context", sent, _context_page), fallback=web_search)

    def _get(self, path: str, params: Row, parse: Callable[[Reply], ProviderPage]) -> Exchange[ProviderPage]:
        url = f"{self.base_url.removesuffix('/res/v1')}/res/v1/{path}"
        request = Http("GET", url, {"X-Subscription-Token": self.key, "Accept": "application/json"}, params)
        return Exchange(request, parse, {"brave": 1})

    def kind(self, reply: Reply) -> Failure:
        return _ERROR_CODES.get(reply.says("error", "code")) or super().kind(reply)

    def retry_after(self, reply: Reply) -> float | None:
        if wait := super().retry_after(reply):
            return wait
        # One figure for each window. The first is the per-second limit, and a monthly one is no wait to honour.
        reset = reply.headers.get("x-ratelimit-reset", "").partition(",")[0].strip()
        if self.kind(reply) is Failure.THROTTLED and reset.isdecimal() and float(reset) <= MINUTE:
            return float(reset)
        return None


def country(query: Query) -> str | None:
    return query.country if query.country in _COUNTRIES.split() else None


def dates(query: Query, now: float) -> tuple[str | None, list[str]]:
    """The date filter as Brave spells it, with its notes."""
    if not query.freshness:
        return None, []
    window, notes = coarse_window(query)
    if window:
        return f"p{window[0]}", notes
    start, end = query.freshness.span(now)
    return f"{start.date()}to{end.date()}", []


def interface_language(query: Query) -> str | None:
    """The listed locale nearest to `ui_lang`."""
    language = query.ui_lang
    if not language:
        return None
    locales = [each for each in _LOCALES.split() if each.startswith(f"{language.code}-")]
    wanted = f"{language.code}-{language.region or query.country}"
    return wanted if wanted in locales else next(iter(locales), None)


def _language(query: Query) -> str | None:
    language = query.search_lang
    if not language:
        return None
    if language.traditional:
        return "zh-hant"
    regional = f"{language.code}-{language.region or query.country}".lower()
    plain = _SPELLINGS.get(language.code, language.code)
    return next((each for each in (regional, plain) if each in _LANGUAGES.split()), None)


def _context_page(reply: Reply) -> ProviderPage:
    results = []
    for row in rows(reply.json["grounding"].get("generic", [])):
        url = row.get("url")
        # The same date in several forms, of which "3 days ago" is the least exact.
        ages = texts(at(reply.json, "sources", str(url), "age"))
        date = next(filter(is_exact_date, ages), first(ages))
        results.append(excerpted(_text(row, "title"), url, row.get("snippets"), date=date, now=reply.at))
    return ProviderPage.of(results)


def _page(kind: str, reply: Reply) -> ProviderPage:
    body = reply.json
    section = body.get("web", {}) if kind == "web" else body
    # A section with nothing in it is left out, so only the reply's type tells an empty answer from a broken one.
    reply_type = "search" if kind == "web" else kind
    if "results" not in section and body["type"] != reply_type:
        raise ValueError("not a search reply")
    results = [_READERS[kind](row, reply.at) for row in rows(section.get("results", []))]
    notes = []
    if altered := line(at(body, "query", "altered"), 200):
        notes.append(f'the spelling was corrected to "{altered}"')
    return ProviderPage.of(results, _blocks(body), notes)


def _text(row: Any, name: str) -> str:
    return from_html(line(at(row, name), 2000))


def _result(row: Row, now: float, details: Row, extras: Row) -> Result | None:
    snippet = _text(row, "description")
    # Some plans add these unasked.
    more = [from_html(each) for each in texts(row.get("extra_snippets"))]
    return result(
        _text(row, "title"),
        row.get("url"),
        snippet,
        date=row.get("page_age") or row.get("age"),
        now=now,
        details=details,
        extras=extras,
        excerpts=[snippet, *more] if more else None,
    )


def _web(row: Row, now: float) -> Result | None:
    sitelinks = [pick(link, title="title", url="url") for link in listed(at(row, "deep_results", "buttons"))]
    return _result(row, now, {}, {"sitelinks": sitelinks})


def _news(row: Row, now: float) -> Result | None:
    source = at(row, "profile", "name") or at(row, "meta_url", "netloc")
    return _result(row, now, {"source": source}, {"image_url": at(row, "thumbnail", "src")})


def _image(row: Row, now: float) -> Result | None:
    details = pick(row.get("properties"), image_url="url", width="width", height="height")
    details |= {"source": row.get("source"), "thumbnail": at(row, "thumbnail", "src")}
    return _result(row, now, image_details(details, row.get("url")), {})


def _video(row: Row, now: float) -> Result | None:
    details = pick(row.get("video"), channel="creator", duration="duration")
    extras = pick(row.get("video"), source="publisher", views="views")
    extras["thumbnail"] = at(row, "thumbnail", "src")
    return _result(row, now, details, extras)


_READERS = {"web": _web, "news": _news, "images": _image, "videos": _video}


def _blocks(body: Row) -> Row:
    box = first(at(body, "infobox", "results"))
    graph = {"title": _text(box, "title"), "type": _text(box, "description"), "description": _text(box, "long_desc")}
    graph |= pick(box, url="website_url", source_url="url")
    graph |= pick(first(at(box, "ratings")), rating="ratingValue", rating_count="reviewCount")
    stories = listed(at(body, "news", "results"))
    return {
        "knowledge_graph": graph,
        "top_stories": [{"title": _text(each, "title")} | pick(each, url="url", date="age") for each in stories],
    }
