"""The arguments that the search tools share, and the query that they make."""

import re
from collections.abc import Callable
from dataclasses import MISSING, dataclass
from typing import Any

from searchport.errors import BadInput
from searchport.providers.query import TYPES, Query
from searchport.tools.fields import choice, flag, names, number, text, texts
from searchport.tools.tool import Arguments
from searchport.util import urls
from searchport.util.dates import Freshness
from searchport.util.locales import Language, country_code, language

QUERY_CHARS = 10_000
# Their links are Google's own, or they have none, so a domain list would leave nothing.
SITELESS = ("shopping", "places", "maps", "reviews", "autocomplete")
_ENDINGS = ("com", "org", "net", "gov", "edu", "mil", "int", "dev", "app", "info")
_TYPE_NAMES = {"search": "web", "general": "web", "google": "web", "local": "places", "product": "shopping"}
_COLORS = ("color", "monochrome", "transparent", "black", "blue", "brown", "gray", "green", "orange", "pink", "purple")
_COLORS_TOO = ("red", "teal", "white", "yellow")
_SORT_NAMES = {"mostrelevant": "relevance", "highestrating": "highest", "lowestrating": "lowest", "rating": "highest"}
# One of these marks a programming query by itself.
_CODE = re.compile(
    r"\b[A-Z]\w+(?:Error|Exception)\b|\b[a-z]+_[a-z_]+\b|\w\(\)|\w::\w|(?i:\bc\+\+|\bc#|\b(?:javascript|typescript"
    r"|golang|kotlin|php|sql|css|html|regex|npm|kubernetes|sdk|json|yaml|asyncio|traceback|segfault|postgres(?:ql)?"
    r"|node\.?js|numpy|pytorch)\b)"
)
# These are everyday words too, so it takes one of each.
_TOOL = re.compile(r"\b(?:python|java|rust|swift|ruby|react|go|git|pip|bash|docker|django|terraform)\b", re.IGNORECASE)
_TASK = re.compile(
    r"\b(?:error|exception|async|hooks?|function|struct|string|array|dict|list|generics?|install|import|compile|api"
    r"|syntax|library|loop|script|rebase|commit|branch|compose|module|package|decorator|trait|thread)s?\b",
    re.IGNORECASE,
)


def _domain(given: str, note: Callable[[str], None]) -> str:
    # A bare word would silently match nothing, unless it is an ending such as "gov".
    name = urls.domain(given)
    if not name or not ("." in name or "." in given or len(name) == 2 or name in _ENDINGS):
        raise ValueError(f"{given[:60]!r} is not a host such as example.com")
    if re.search(r"[^/:]/[^/]", given):
        note(f"takes whole hosts, so {given[:80]} was read as {name}")
    return name


def domains(help: str, *, as_list: bool = True) -> Any:
    return texts(help, most=100, parse=_domain, separator=r"[\s,;|]+", as_list=as_list)


def query_text(help: str, default: Any = MISSING) -> Any:
    return text(help, default=default, limit=QUERY_CHARS, literal=True)


def result_count(default: int | None, help: str) -> Any:
    return number(help, low=1, high=100, default=default)


def _or_any(parse: Any) -> Any:
    return lambda given: (
        None if given.lower() in ("all", "any", "auto", "anytime", "global", "worldwide") else parse(given)
    )


def _coordinates(given: str) -> str:
    point = re.fullmatch(r"@?(-?\d{1,2}(?:\.\d+)?), ?(-?\d{1,3}(?:\.\d+)?)(?:, ?(\d+(?:\.\d+)?)z?)?", given)
    if not point:
        raise ValueError("give @latitude,longitude,zoom such as @40.74,-73.99,14z")
    return f"@{point[1]},{point[2]},{point[3] or 14}z"


def _image_link(given: str) -> str:
    if not (link := urls.tidy(given.strip("<>\"'"))):
        raise ValueError("give the http or https URL of a public image")
    return link


@dataclass(frozen=True, kw_only=True)
class Scope(Arguments):
    """The filters that research takes too."""

    country: str | None = text("Country as a code, a name or a locale", "Code or name", parse=_or_any(country_code))
    search_lang: Language | None = text(
        "Language of the results, as a code, a name or a locale", parse=_or_any(language)
    )
    freshness: Freshness | None = text(
        "`hour`, `day`, `week`, `month`, `year` (or `pd`, `pw`, `pm`, `py`), or `2026-01-01..2026-03-31`. "
        "Leave it out unless the date matters, since providers then drop undated pages",
        "hour, day, week, month, year or 2026-01-01..2026-03-31. Drops undated pages",
        parse=_or_any(Freshness.parse),
    )
    include_domains: tuple[str, ...] = domains("Only these hosts and their subdomains")
    exclude_domains: tuple[str, ...] = domains("None of these hosts or their subdomains")
    site: tuple[str, ...] = domains("One host to search, as in `include_domains`", as_list=False)

    @property
    def included(self) -> tuple[str, ...]:
        return tuple(sorted({*self.include_domains, *self.site}))


@dataclass(frozen=True, kw_only=True)
class Filters(Scope):
    type: str = choice(
        TYPES, "Kind of search. `aggregated` is web, news and images together", default="web", also=_TYPE_NAMES
    )
    page: int = number("Page of `num_results` results", low=1, high=100, default=1)
    ui_lang: Language | None = text("Language of the search engine's own labels", parse=_or_any(language))
    location: str | None = text("Place to search from, such as `Austin, Texas, United States`")
    provider: str = names(
        "`auto` (the failover order), one name, a comma list or `all` (fused), or a profile: `fast`, `general`, "
        "`code`, `tech`, `chinese`, `deep`",
        "auto (default), a name from status, all (fused, costs more), or a profile: code, chinese, deep",
        default="auto",
    )
    safesearch: str | None = choice(
        ("off", "moderate", "strict"), "Filter adult content", also={"false": "off", "true": "strict", "on": "strict"}
    )
    autocorrect: bool | None = flag("Let the provider correct spelling", default=None)
    force_refresh: bool = flag("Skip the cache")
    link_resolution: str | None = choice(
        ("auto", "all", "none"),
        "Google redirect links: `auto` takes those that Serper resolves at once, `all` resolves the rest too, "
        "`none` resolves none and is quickest",
    )

    def unused(self) -> list[str]:
        unusable = self.type in SITELESS and (self.included or self.exclude_domains)
        return [f"include_domains and exclude_domains do not apply to {self.type} results"] if unusable else []

    def to_query(self, words: str, count: int, resolution: str, **more: Any) -> Query:
        offset = (self.page - 1) * count
        start, end = offset // 10 * 10, -(-(offset + count) // 10) * 10
        if self.included and all(urls.within(name, self.exclude_domains) for name in self.included):
            raise BadInput("exclude_domains rules out everything in include_domains")
        include, exclude = (
            (self.included, tuple(sorted(self.exclude_domains))) if self.type not in SITELESS else ((), ())
        )
        return Query(
            words,
            self.type,
            start,
            end - start,
            country=self.country,
            search_lang=self.search_lang,
            ui_lang=self.ui_lang,
            location=self.location,
            freshness=self.freshness,
            include_domains=include,
            exclude_domains=exclude,
            safesearch=self.safesearch,
            # On is what every provider does unasked.
            autocorrect=False if self.autocorrect is False else None,
            resolve_links=resolution != "none",
            **more,
        )


@dataclass(frozen=True, kw_only=True)
class Shown(Filters):
    verbosity: str = choice(
        ("auto", "compact", "standard", "full"),
        "`compact`: title, URL and one line. `standard` adds the answer box, knowledge graph, people-also-ask and "
        "related searches. `full`: everything. `auto`: compact for programming queries and in `search_many`, full for "
        "scholar and patents, else standard",
        default="auto",
    )
    snippets_only: bool = flag("The same as `verbosity=compact`")
    max_chars: int = number(
        "Most characters in the reply; results past it are left out", low=200, high=50_000, default=50_000
    )

    @property
    def asked_verbosity(self) -> str:
        return (
            "compact"
            if self.snippets_only or (self.provider == "fast" and self.verbosity == "auto")
            else self.verbosity
        )


def auto_verbosity(words: str, kind: str) -> str:
    if kind in ("scholar", "patents"):
        return "full"
    start = words[:300]
    return (
        "compact"
        if kind == "web" and (_CODE.search(start) or (_TOOL.search(start) and _TASK.search(start)))
        else "standard"
    )


@dataclass(frozen=True, kw_only=True)
class SearchArguments(Shown):
    query: str = query_text("What to search for. Required, except for `reviews` and `lens`", default="")
    num_results: int | None = result_count(None, "How many results: 10 unless given, or 5 when compact")
    read: int = number(
        "Also read this many top pages and give each one's best passages",
        "Also read this many top pages and quote their best passages. Saves scrape calls",
        low=0,
        high=5,
        default=0,
    )
    place_id: str | None = text(
        "Place for `reviews` or `maps`, from a `places` or `maps` result", "For reviews; from a places or maps result"
    )
    cid: str | None = text("Place by Google's decimal id")
    fid: str | None = text("Place by Google's `0x…:0x…` id")
    ll: str | None = text("Centre of a `maps` search, as `@40.74,-73.99,14z`", parse=_coordinates)
    sort_by: str | None = choice(("relevance", "newest", "highest", "lowest"), "Order of reviews", also=_SORT_NAMES)
    min_rating: float = number("Leave out results rated lower, or not rated", low=0, high=5, default=0, whole=False)
    image_url: str | None = text(
        "Image to look up with `lens`", "For lens", parse=_image_link, limit=urls.MAX_URL_CHARS
    )
    size: str | None = choice(("small", "medium", "large"), "Size of images", also={"icon": "small"})
    orientation: str | None = choice(
        ("landscape", "portrait", "square"), "Shape of images", also={"wide": "landscape", "tall": "portrait"}
    )
    color: str | None = choice(
        (*_COLORS, *_COLORS_TOO),
        "Colour of images",
        also={"grey": "gray", "bw": "monochrome", "blackandwhite": "monochrome"},
    )
    layout: str = choice(("list", "gallery"), "`gallery` shows images as Markdown images", default="list")

    def particulars(self) -> dict[str, Any]:
        """The `Query` fields that only `search` has. Raises if the type lacks what it needs."""
        given = {
            name: getattr(self, name)
            for name in ("place_id", "cid", "fid", "ll", "sort_by", "size", "orientation", "color")
        }
        # Only place_id is listed by default, so it takes any of the three ids.
        if self.place_id and (kind := re.fullmatch(r"(?P<cid>\d+)|(?P<fid>0x\w+:0x\w+)", self.place_id)):
            given |= {"place_id": None, str(kind.lastgroup): self.place_id}
        has_place = bool(self.place_id or self.cid or self.fid)
        if self.type == "reviews" and not has_place:
            raise BadInput("place_id is required for reviews; a places or maps search gives it")
        if self.type == "lens" and not self.image_url:
            raise BadInput("image_url is required for lens")
        if not (self.query or self.type in ("reviews", "lens") or (self.type == "maps" and has_place)):
            raise BadInput("query is required and cannot be blank")
        return given | {"image_url": self.image_url if self.type == "lens" else None}
