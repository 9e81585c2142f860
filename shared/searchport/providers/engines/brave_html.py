"""Brave's results page, which needs no key."""

from dataclasses import replace
from typing import TYPE_CHECKING

from searchport.providers.apis import brave
from searchport.providers.engines.engine import Engine, attribute, listing, text_of
from searchport.providers.exchange import Exchange, given
from searchport.providers.paging import paged
from searchport.providers.query import Query, applied_by, without_commands
from searchport.providers.results import Plan, ProviderPage, Result

if TYPE_CHECKING:
    from turbohtml import Element

_SNIPPETS = (
    ".generic-snippet .content",
    ".video-snippet .content > div",
    ".content",
    ".product-review > .line-clamp-2",
    ".inline-qa-question",
)


class BraveHtml(Engine):
    name = "brave_html"
    aliases = ("brave-html",)
    default_url = "https://search.brave.com"
    row_selector = "div.snippet[data-type=web]"
    empty_selector = "#bad-results-info-banner"
    challenge_selector = "form[action*=captcha]"

    def plan(self, query: Query) -> Plan:
        text, notes = brave.OPERATORS.text(replace(query, text=without_commands(query.text)))
        dates, widened = brave.dates(query, self.clock())
        params = given({"q": text, "source": "web", "tf": dates})
        country = brave.country(query)
        language = brave.interface_language(query)
        cookies = given(
            {
                "safesearch": query.safesearch,
                "country": country and country.lower(),
                "ui_lang": language and language.lower(),
                "useLocation": "0",
            }
        )
        headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items())}

        def ask(size: int, page: int) -> Exchange[ProviderPage]:
            return self.get("search", params | {"offset": page or None}, headers)

        applied = applied_by(params | cookies, freshness="tf", country="country", ui_lang="ui_lang")
        return paged(query, ask, [20], applied | {"safesearch"}, notes + widened)

    def row(self, row: "Element", now: float) -> Result | None:
        snippet = text_of(row, *_SNIPPETS)
        return listing(text_of(row, ".search-snippet-title"), attribute(row, "a", "href"), snippet, now)
