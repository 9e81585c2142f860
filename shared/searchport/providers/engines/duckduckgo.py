"""DuckDuckGo's page for browsers without scripts."""

import re
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from searchport.providers.engines.engine import HEADERS, OPERATORS, Engine, absolute, attribute, listing, text_of
from searchport.providers.exchange import Exchange, Http, Reply, given
from searchport.providers.query import Query, applied_by, coarse_window, without_commands
from searchport.providers.results import Plan, ProviderPage, Result
from searchport.util.locales import Language

if TYPE_CHECKING:
    from turbohtml import Document, Element

# Where a country or a language has several, the usual one comes first.
_REGIONS = (
    "us-en es-es de-de fr-fr br-pt nl-nl cn-zh ar-es au-en at-de be-fr be-nl bg-bg ca-en ca-fr cl-es co-es hr-hr cz-cs "
    "dk-da ee-et fi-fi gr-el hk-tzh hu-hu is-is in-en id-en ie-en il-en it-it jp-jp kr-kr lv-lv lt-lt my-en mx-es "
    "nz-en no-no pk-en pe-es ph-en pl-pl pt-pt ro-ro ru-ru xa-ar sg-en sk-sk sl-sl za-en es-ca se-sv ch-de ch-fr "
    "tw-tzh th-en tr-tr us-es ua-uk uk-en vn-en"
)
_COUNTRIES = {"GB": "uk", "SA": "xa", "SI": "sl"}
_LANGUAGES = {"ja": "jp", "ko": "kr", "nb": "no"}
_SAFETY = {"off": "-2", "moderate": "-1", "strict": "1"}
_WRAPPED = re.compile(r"https://(?:\w+\.)?duckduckgo\.com/l/\?(?:.*&)?uddg=([^&]*)")


class DuckDuckGo(Engine):
    name = "duckduckgo"
    aliases = ("ddg",)
    default_url = "https://html.duckduckgo.com"
    # The second is the lite layout, where a result is a run of table rows.
    row_selector = (
        ".web-result:not(.result--ad, .result--no-result), tr:not(.result-sponsored):has(> td > .result-link)"
    )
    empty_selector = ".no-results, .result--no-result"
    challenge_selector = "#challenge-form, [class*=anomaly-modal]"

    def plan(self, query: Query) -> Plan:
        # A bang may also follow its word, and a backslash jumps to the first result.
        words = re.sub(r"(?<=\w)!+(?!\S)", "", without_commands(query.text, "!\\"))
        text, notes = OPERATORS.text(replace(query, text=words))
        window, widened = coarse_window(query)
        region, applied = _region(query)
        if "search_lang" in applied and not query.country:
            notes.append(f"search_lang was sent as the region {region}")
        form = given({"q": text, "kl": region, "df": window and window[0], "kp": _SAFETY.get(query.safesearch or "")})
        applied |= applied_by(form, freshness="df", safesearch="kp")
        return Plan([self._exchange(form, {"b": ""})], applied, skip=query.start, notes=notes + widened)

    def _exchange(self, form: dict[str, Any], cursor: dict[str, str]) -> Exchange[ProviderPage]:
        def parse(reply: Reply) -> ProviderPage:
            document = self.document(reply)
            page = self.results(document, reply.at)
            following = _cursor(document)
            # The last page has only the form that leads back.
            if page.results and _offset(following) > _offset(cursor):
                return replace(page, more=self._exchange(form, following))
            return page

        headers = HEADERS | {"Referer": f"{self.default_url}/"}
        return Exchange(Http("POST", f"{self.base_url}/html/", headers, form=cursor | form), parse)

    def row(self, row: "Element", now: float) -> Result | None:
        anchor = "a.result__a, a.result-link"
        link = absolute(attribute(row, anchor, "href"), "https://duckduckgo.com")
        if wrapped := _WRAPPED.match(link):
            link = unquote(wrapped[1])
        parts = [row]
        if row.tag == "tr":
            parts += _lite_rows(row)
        snippet = "".join(text_of(part, ".result__snippet, .result-snippet") for part in parts)
        date = "".join(text_of(part, ".result__extras__url > span:not([class]), .timestamp") for part in parts)
        return listing(text_of(row, anchor), link, snippet, now, date=date)


def _lite_rows(first: "Element") -> list["Element"]:
    """The table rows that follow a result's link, up to the next result."""
    from turbohtml import Element

    rows = (each for each in first.next_siblings if isinstance(each, Element))
    return list(takewhile(lambda row: row.select_one(".result-link") is None, rows))


def _cursor(page: "Document") -> dict[str, str]:
    """The hidden fields of the last paging form. Without its `vqd` token a later page is blocked."""
    forms = page.select("form:has(input[name=vqd]):has(input[name=s])")
    if not forms:
        return {}
    inputs = forms[-1].select("input[type=hidden][name]")
    fields = {each.attr("name") or "": each.attr("value") or "" for each in inputs}
    return fields if fields.get("s", "").isdecimal() else {}


def _offset(cursor: dict[str, str]) -> int:
    return int(cursor.get("s", 0))


def _region(query: Query) -> tuple[str, set[str]]:
    """The region nearest to the country and the language, and which of the two it matches."""
    language = query.search_lang
    if local := _regions_in(query.country):
        if spoken := _speaking(language, local):
            return spoken[0], {"country", "search_lang"}
        return local[0], {"country"}
    if language and (spoken := _speaking(language, _regions_in(language.region) + _REGIONS.split())):
        return spoken[0], {"search_lang"}
    return "wt-wt", set()


def _regions_in(country: str | None) -> list[str]:
    if not country:
        return []
    prefix = _COUNTRIES.get(country, country.lower())
    return [region for region in _REGIONS.split() if region.startswith(f"{prefix}-")]


def _speaking(language: Language | None, regions: list[str]) -> list[str]:
    if not language:
        return []
    suffix = _LANGUAGES.get(language.code, language.code)
    return [region for region in regions if region.endswith(suffix)]
