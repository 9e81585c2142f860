"""The arguments that the searching tools share, and the query that they make."""

from collections.abc import Callable
from dataclasses import MISSING, dataclass
from typing import Any

from searchport.api.requests.base import Request, ResultT_co
from searchport.api.requests.fields import choice, flag, names, number, text, texts
from searchport.errors import BadInput
from searchport.providers.query import TYPES, Query
from searchport.util import urls
from searchport.util.dates import Freshness
from searchport.util.locales import Language, country_code, language

QUERY_CHARS = 10_000
# Their links are Google's own, or they have none, so a domain list would leave nothing.
_TYPES_WITHOUT_SITES = ("shopping", "places", "maps", "reviews", "autocomplete")
_TOP_LEVEL_DOMAINS = ("com", "org", "net", "gov", "edu", "mil", "int", "dev", "app", "info")
_TYPE_NAMES = {"search": "web", "general": "web", "google": "web", "local": "places", "product": "shopping"}
# Other engines have two levels, or number the three. 0 is left out: some clients send it for "not given".
_SAFESEARCH_NAMES = {"false": "off", "true": "strict", "on": "strict", "1": "moderate", "2": "strict"}
_NO_FILTER = ("all", "any", "auto", "anytime", "global", "worldwide")


def _domain_filter(given: str) -> str:
    entry = urls.domain_filter(given)
    domain, _ = urls.split_filter(entry)
    # A bare word would silently match nothing, unless it is an ending such as "gov" or "de".
    is_ending = given.startswith((".", "*.")) or len(domain) == 2 or domain in _TOP_LEVEL_DOMAINS
    if not entry or not ("." in domain or is_ending):
        raise ValueError(f"{given[:60]!r} is not a host such as example.com")
    return entry


def domains(help: str, hint: str = "", *, as_list: bool = True) -> Any:
    return texts(help, hint, most=100, parse=_domain_filter, separator=r"[\s,;|]+", as_list=as_list)


def query_text(help: str, default: Any = MISSING) -> Any:
    return text(help, default=default, limit=QUERY_CHARS, literal=True)


def result_count(help: str, default: int | None) -> Any:
    return number(help, low=1, high=100, default=default)


def _unless_any(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """A parser that also takes words such as "any", which mean no filter."""

    def parse_filter(given: str) -> Any:
        return None if given.lower() in _NO_FILTER else parse(given)

    return parse_filter


@dataclass(frozen=True, kw_only=True)
class Scope(Request[ResultT_co]):
    """The filters that research takes too."""

    country: str | None = text("Country as a code, a name or a locale", parse=_unless_any(country_code))
    search_lang: Language | None = text(
        "Language of the results, as a code, a name or a locale", parse=_unless_any(language)
    )
    freshness: Freshness | None = text(
        "`hour`, `day`, `week`, `month`, `year` (or `pd`, `pw`, `pm`, `py`), or `2026-01-01..2026-03-31`. "
        "Leave it out unless the date matters, since providers then drop undated pages",
        "hour, day, week, month, year or 2026-01-01..2026-03-31. Drops undated pages",
        parse=_unless_any(Freshness.parse),
    )
    include_domains: tuple[str, ...] = domains(
        "Only these hosts and their subdomains. One may have a path, as in `docs.example/guide/`"
    )
    exclude_domains: tuple[str, ...] = domains("None of these hosts, their subdomains or these paths")
    site: tuple[str, ...] = domains("One host to search, as in `include_domains`", as_list=False)

    @property
    def included(self) -> tuple[str, ...]:
        return tuple(sorted({*self.include_domains, *self.site}))

    @property
    def excluded(self) -> tuple[str, ...]:
        return tuple(sorted(self.exclude_domains))


@dataclass(frozen=True, kw_only=True)
class Filters(Scope[ResultT_co]):
    """Everything that shapes one search, apart from its words and the number of results."""

    type: str = choice(
        TYPES, "Kind of search. `aggregated` is web, news and images together", default="web", also=_TYPE_NAMES
    )
    page: int = number("Page of `num_results` results", low=1, high=100, default=1)
    ui_lang: Language | None = text("Language of the search engine's own labels", parse=_unless_any(language))
    location: str | None = text("Place to search from, such as `Austin, Texas, United States`")
    provider: str = names(
        "`auto` (the failover order), one name, a comma list or `all` (fused), or a profile: `fast`, `general`, "
        "`code`, `tech`, `chinese`, `deep`",
        "auto (default), a name from status, all (fused, costs more), or a profile: code, chinese, deep",
        default="auto",
    )
    safesearch: str | None = choice(("off", "moderate", "strict"), "Filter adult content", also=_SAFESEARCH_NAMES)
    autocorrect: bool | None = flag("Let the provider correct spelling", default=None)
    force_refresh: bool = flag("Skip the cache")
    link_resolution: str | None = choice(
        ("auto", "all", "none"),
        "Google redirect links: `auto` takes those that Serper resolves at once, `all` resolves the rest too, "
        "`none` resolves none and is quickest",
    )

    def unused(self) -> list[str]:
        """Notes on arguments that were given but have no effect on this type of search."""
        if self.type in _TYPES_WITHOUT_SITES and (self.included or self.excluded):
            return [f"include_domains and exclude_domains do not apply to {self.type} results"]
        return []

    def to_query(self, words: str) -> Query:
        """The query for the first ten results. Raises `BadInput` when the arguments contradict one another."""
        if self.included and all(urls.matches_filter(f"https://{each}", self.excluded) for each in self.included):
            raise BadInput("exclude_domains rules out everything in include_domains")
        has_sites = self.type not in _TYPES_WITHOUT_SITES
        return Query(
            words,
            self.type,
            country=self.country,
            search_lang=self.search_lang,
            ui_lang=self.ui_lang,
            location=self.location,
            freshness=self.freshness,
            include_domains=self.included if has_sites else (),
            exclude_domains=self.excluded if has_sites else (),
            safesearch=self.safesearch,
            # Every provider corrects spelling unasked, so "on" need not make a different search.
            autocorrect=False if self.autocorrect is False else None,
        )
