"""Wikipedia's own search. It needs no key, but refuses a client whose User-Agent gives no contact."""

import html
import re
from urllib.parse import quote

from searchport.errors import Failure, ProviderError
from searchport.providers.base import Searcher
from searchport.providers.domains import rules_out
from searchport.providers.exchange import Exchange, Http, Reply
from searchport.providers.fields import Row, line, rows
from searchport.providers.paging import unpaged
from searchport.providers.query import Query, shortened
from searchport.providers.results import Plan, ProviderPage, Result, result
from searchport.settings import Settings
from searchport.util import urls
from searchport.util.clock import MINUTE, Clock
from searchport.util.user_agent import user_agent

_MAX_QUERY_CHARS = 300
_MOST_RESULTS = 200
# The larger editions. The code becomes part of a host name, so no other is used.
_EDITIONS = (
    "af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl gu he hi hr hu hy id is it ja ka kk km kn "
    "ko ku ky la lb lo lt lv mk ml mn mr ms mt my ne nl nn no pa pl ps pt ro ru si sk sl so sq sr sv sw ta te tg th tl "
    "tr tt uk ur uz vi yi yo zh zu"
)
_HIGHLIGHT = re.compile(r"</?span\b[^<>]*>")


class Wikipedia(Searcher):
    reads_site_operator = False
    name = "wikipedia"
    aliases = ("wiki",)
    default_url = "https://en.wikipedia.org"
    key_optional = True
    general = False

    def __init__(self, settings: Settings, clock: Clock) -> None:
        super().__init__(settings, clock)
        self.rate = 3 if settings.search_contact else 10 / MINUTE

    @property
    def identity(self) -> str:
        return super().identity + (self.settings.search_contact or "")

    def plan(self, query: Query) -> Plan:
        wanted = _wanted_edition(query)
        edition = wanted or _included_edition(query) or "en"
        site = f"https://{edition}.wikipedia.org"
        if rules_out(query, urls.host(site)):
            return Plan([], notes=[f"its results are all on {urls.host(site)}, which the domain lists rule out"])
        text, notes = shortened(query.text, _MAX_QUERY_CHARS)
        # An address of the owner's, such as a proxy's, serves every language.
        base_url = site if self.base_url == self.default_url else self.base_url
        headers = {"User-Agent": user_agent(self.settings.search_contact)}

        def ask(count: int) -> Exchange[ProviderPage]:
            params = {"action": "query", "list": "search", "format": "json", "srsearch": text, "srlimit": count}
            request = Http("GET", f"{base_url}/w/api.php", headers, params)
            return Exchange(request, lambda reply: _page(site, reply))

        return unpaged(query, ask, _MOST_RESULTS, {"search_lang"} if wanted else set(), notes)

    def kind(self, reply: Reply) -> Failure:
        return Failure.BLOCKED if reply.status in (401, 403) else super().kind(reply)

    def advice(self, kind: Failure, reply: Reply) -> str:
        if kind in (Failure.BLOCKED, Failure.THROTTLED) and not self.settings.search_contact:
            return "Wikipedia asks who is calling: set SEARCH_CONTACT to your URL or e-mail address"
        return ""


def _wanted_edition(query: Query) -> str | None:
    if not query.search_lang:
        return None
    code = "no" if query.search_lang.code == "nb" else query.search_lang.code
    return code if code in _EDITIONS.split() else None


def _included_edition(query: Query) -> str | None:
    """The edition that an entry such as de.wikipedia.org names."""
    for entry in query.include_domains:
        code = urls.split_filter(entry)[0].removesuffix(".wikipedia.org")
        if code != entry and code in _EDITIONS.split():
            return code
    return None


def _page(site: str, reply: Reply) -> ProviderPage:
    # Its errors come under HTTP 200.
    if code := reply.says("error", "code"):
        if "busy" in code or "backend" in code or code in ("ratelimited", "maxlag"):
            raise ProviderError(Failure.OUTAGE, "its search is busy")
        raise ProviderError(Failure.REFUSED, "it did not accept the query")
    return ProviderPage.of(_result(site, row) for row in rows(reply.json["query"]["search"]))


def _result(site: str, row: Row) -> Result | None:
    title = row.get("title")
    if not isinstance(title, str) or not title:
        return None
    link = f"{site}/wiki/{quote(title.replace(' ', '_'), safe=':/,', errors='ignore')}"
    snippet = html.unescape(_HIGHLIGHT.sub("", line(row.get("snippet"), 2000)))
    # Its timestamp is the last edit, which would pass for a publication date.
    return result(title, link, snippet, extras={"edited": line(row.get("timestamp"))[:10]})
