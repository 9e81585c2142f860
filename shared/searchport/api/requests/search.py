"""The requests of `search`, `search_many`, `refine` and `search_rag_context`."""

import re
from dataclasses import MISSING, dataclass, replace

from searchport.api.requests.base import Request, ResultT_co, output_format, token_budget
from searchport.api.requests.fields import choice, flag, names, number, text, texts
from searchport.api.requests.filters import QUERY_CHARS, Filters, domains, query_text, result_count
from searchport.api.results.search import RagContext, SearchPage, SearchPages
from searchport.errors import BadInput
from searchport.providers.query import Query
from searchport.util import urls

_COLOR_MODES = ("color", "monochrome", "transparent")
_HUES = ("black", "blue", "brown", "gray", "green", "orange", "pink", "purple", "red", "teal", "white", "yellow")
_SORT_NAMES = {"mostrelevant": "relevance", "highestrating": "highest", "lowestrating": "lowest", "rating": "highest"}
_POINT = re.compile(r"@?(-?\d{1,2}(?:\.\d+)?), ?(-?\d{1,3}(?:\.\d+)?)(?:, ?(\d+(?:\.\d+)?)z?)?")
_DEFAULT_ZOOM = 14
_PLACE_AND_IMAGE_FILTERS = ("place_id", "cid", "fid", "ll", "sort_by", "size", "orientation", "color")
_CID = re.compile(r"\d+")
_FID = re.compile(r"0x\w+:0x\w+")


def _coordinates(given: str) -> str:
    point = _POINT.fullmatch(given)
    if not point:
        raise ValueError("give @latitude,longitude,zoom such as @40.74,-73.99,14z")
    latitude, longitude, zoom = point.groups()
    return f"@{latitude},{longitude},{zoom or _DEFAULT_ZOOM}z"


def _image_link(given: str) -> str:
    link = urls.tidy(given.strip("<>\"'"))
    if not link:
        raise ValueError("give the http or https URL of a public image")
    return link


@dataclass(frozen=True, kw_only=True)
class ListRequest(Filters[ResultT_co]):
    """A search whose answer is a list of results, in more or less detail."""

    verbosity: str = choice(
        ("auto", "compact", "standard", "full"),
        "`compact`: title, URL and one line. `standard` adds the answer box, knowledge graph, people-also-ask and "
        "related searches. `full`: everything. `auto`: compact for programming queries and in `search_many`, full for "
        "scholar and patents, else standard",
        default="auto",
    )
    snippets_only: bool = flag("The same as `verbosity=compact`")
    read: int = number("Also read this many top pages, and give the best passages among them", low=0, high=5, default=0)
    max_chars: int | None = number(
        "Most characters in the reply; results past it are left out", low=200, high=1_000_000
    )
    max_tokens: int | None = token_budget("Most tokens in the reply, passages included")

    @property
    def asked_verbosity(self) -> str:
        if self.snippets_only:
            return "compact"
        if self.provider == "fast" and self.verbosity == "auto":
            return "compact"
        return self.verbosity


@dataclass(frozen=True, kw_only=True)
class SearchRequest(ListRequest[SearchPage]):
    query: str = query_text("What to search for. Required, except for `reviews` and `lens`", default="")
    num_results: int | None = result_count("How many results: 10 unless given, or 5 when compact", None)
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
        (*_COLOR_MODES, *_HUES),
        "Colour of images",
        also={"grey": "gray", "bw": "monochrome", "blackandwhite": "monochrome"},
    )
    layout: str = choice(("list", "gallery"), "`gallery` shows images as Markdown images", default="list")

    def __post_init__(self) -> None:
        """Most types search for words, but three can be about a place or an image."""
        has_place = bool(self.place_id or self.cid or self.fid)
        if self.type == "reviews":
            if not has_place:
                raise BadInput("place_id is required for reviews; a places or maps search gives it")
        elif self.type == "lens":
            if not self.image_url:
                raise BadInput("image_url is required for lens")
        elif not self.query and not (self.type == "maps" and has_place):
            raise BadInput("query is required and cannot be blank")

    def unused(self) -> list[str]:
        notes = super().unused()
        if self.image_url and self.type != "lens":
            notes.append("image_url is used only with type=lens")
        if self.type == "places":
            notes.append("opening hours come only with type=maps")
        return notes

    def to_query(self, words: str) -> Query:
        query = super().to_query(words)
        given = {name: value for name in _PLACE_AND_IMAGE_FILTERS if (value := getattr(self, name))}
        if self.type == "lens":
            given["image_url"] = self.image_url
        if not given:
            return query
        query = replace(query, **given)
        # Only place_id is listed by default, so it takes any of Google's three ids.
        if _CID.fullmatch(self.place_id or ""):
            return replace(query, place_id=None, cid=self.place_id)
        if _FID.fullmatch(self.place_id or ""):
            return replace(query, place_id=None, fid=self.place_id)
        return query


@dataclass(frozen=True, kw_only=True)
class SearchManyRequest(ListRequest[SearchPages]):
    queries: tuple[str, ...] = texts("1 to 10 queries", most=10, default=MISSING, limit=QUERY_CHARS)
    num_results: int = result_count("How many results for each query", 5)


@dataclass(frozen=True, kw_only=True)
class RefineRequest(Request[SearchPage]):
    search_id: str = text("From the last line of a search reply", default=MISSING)
    keyword: str | None = text("Keep results that hold all of these words", literal=True)
    domain: tuple[str, ...] = domains("Keep results from these hosts", as_list=False)
    provider: str | None = names("Keep results that came from these providers")
    offset: int = number("Results to skip", low=0, high=1000, default=0)
    limit: int = result_count("How many results", 10)


@dataclass(frozen=True, kw_only=True)
class RagRequest(Filters[RagContext]):
    query: str = query_text("What to search for")
    num_results: int = result_count("How many results", 10)
    read: int = number("Also chunk this many top pages", "Pages to read", low=0, high=5, default=0)
    max_chunk_words: int = number("Most words in a chunk", low=50, high=1000, default=200)
    include_paa: bool = flag("Add people-also-ask answers", default=True)
    offset: int = number("Chunks to skip: the `next_offset` of the reply before", low=0, high=10_000_000, default=0)
    output_format: str = output_format("json")
