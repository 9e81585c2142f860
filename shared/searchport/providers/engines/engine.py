"""What the keyless engines share: a results page is results, a known empty page, or a block."""

import re
from abc import abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

from searchport.errors import Failure, ProviderError
from searchport.providers.base import Searcher
from searchport.providers.domains import DomainRules, SiteOperators
from searchport.providers.exchange import Exchange, Http, Reply, given
from searchport.providers.results import ProviderPage, Result, result
from searchport.util import urls

if TYPE_CHECKING:
    from turbohtml import Document, Element

_MAX_QUERY_CHARS = 480
OPERATORS = SiteOperators(_MAX_QUERY_CHARS)
# For an engine that knows a single `site:`, and neither OR nor its negation.
ONE_SITE = SiteOperators(_MAX_QUERY_CHARS, rules=DomainRules(most_included=1, most_excluded=0, suffix_mark=""))
# One fixed value: DuckDuckGo ties its paging token to it, and the engines send other clients a different page.
HEADERS = {
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
    "Accept": "text/html",
}
_LEADING_DATE = re.compile(
    r"(?:\[ 图文 \] )?(\d{4}年\d\d?月\d\d?日|\d+(?:分钟|小时|天)前|\w{3,9}\.? \d\d?, \d{4}|\d\d? \w{3,9}\.? \d{4}"
    r"|\d+ \w+ ago)(?: ?[-·—] ?|(?<=[日前]) )"
)
_SHOWN_HOST = re.compile(r"(?<![\w.-])((?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24})(?=/|\s|$)")
# Icon fonts draw on the private use area.
_ICON = re.compile("[\ue000-\uf8ff]")


class Engine(Searcher):
    """A search engine that is read from its public results page."""

    key_optional = True
    # CSS selectors: each result, the mark of a page that found nothing, and the mark of a challenge.
    row_selector: ClassVar[str]
    empty_selector: ClassVar[str]
    challenge_selector: ClassVar[str]

    @abstractmethod
    def row(self, row: "Element", now: float) -> Result | None:
        """The result in an element that `row_selector` found, or None for a card that is not one."""

    def kind(self, reply: Reply) -> Failure:
        """A redirect leads to a captcha, and there is no key or credit for a 4xx to be about."""
        kind = super().kind(reply)
        if reply.status >= 500 or kind in (Failure.REFUSED, Failure.TIMEOUT):
            return kind
        return Failure.BLOCKED

    def document(self, reply: Reply) -> "Document":
        """The reply's HTML, parsed."""
        import turbohtml

        if reply.status != 200:
            raise ProviderError(Failure.BLOCKED, f"HTTP {reply.status}")
        return turbohtml.parse(reply.body, encoding="utf-8", positions=False).remove("script, style")

    def results(self, page: "Document", now: float) -> ProviderPage:
        """A page with no results is an empty answer only if it says so: a block can look much the same."""
        read = (self.row(row, now) for row in page.select(self.row_selector))
        if results := [each for each in read if each]:
            return ProviderPage.of(results)
        if page.select_one(self.challenge_selector) is not None:
            raise ProviderError(Failure.BLOCKED, "it sent a challenge page")
        if page.select_one(self.empty_selector) is None:
            raise ProviderError(Failure.BLOCKED, "it sent a page that is not search results")
        return ProviderPage([])

    def parse(self, reply: Reply) -> ProviderPage:
        return self.results(self.document(reply), reply.at)

    def get(self, path: str, params: dict[str, Any], headers: dict[str, str] | None = None) -> Exchange[ProviderPage]:
        return Exchange(Http("GET", f"{self.base_url}/{path}", HEADERS | (headers or {}), given(params)), self.parse)


def text_of(row: "Element", *selectors: str) -> str:
    """The text at the first of these selectors that finds any."""
    for selector in selectors:
        for element in row.select(selector):
            if words := _ICON.sub("", element.to_text()).split():
                return " ".join(words)
    return ""


def attribute(row: "Element", selector: str, name: str) -> str:
    element = row.select_one(selector)
    return "" if element is None else (element.attr(name) or "").strip()


def absolute(link: str, origin: str) -> str:
    """A link on an engine's page. `origin` is the engine's real one, whichever proxy served the page."""
    if link.startswith("//"):
        return f"https:{link}"
    return origin + link if link.startswith("/") else link


def listing(
    title: str, url: str, snippet: str, now: float, *, date: str = "", shown: str = "", **details: str
) -> Result | None:
    """A result whose snippet may open with its date. `shown` is the address that the page prints for the link."""
    if not title:
        return None
    if leading := _LEADING_DATE.match(snippet):
        date = date or leading[1]
        snippet = snippet[leading.end() :]
    hint = _SHOWN_HOST.search(shown[:300].lower())
    host = urls.host(f"//{hint[1]}") if hint else ""
    return result(title, url, snippet, date=date, now=now, host=host, details=details)
