"""Serper's endpoints, and how each one's reply becomes results."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from searchport.providers.exchange import at
from searchport.providers.fields import Row, line, listed, pick, rows
from searchport.providers.results import ProviderPage, Result, image_details, result
from searchport.util import urls

_COMMON = "q gl hl location page tbs autocorrect safe"
_REVIEW_CHARS = 1000
# `displayedLink` is such as "https://example.com › Blog", but may also be "460+ likes · 2 years ago".
_DISPLAYED_HOST = re.compile(r"(?:https?://)?([\w-]+(?:\.[\w-]+)*\.[a-z]{2,})(?: ›|/|$)")


def _linked(row: Row, now: float, details: Row, extras: Row) -> Result | None:
    """The result for a row that links to a page, perhaps through a redirect that only hints at its host."""
    displayed = _DISPLAYED_HOST.match(line(row.get("displayedLink")))
    hint = displayed[1] if displayed else line(row.get("domain"))
    return result(
        row.get("title"),
        row.get("link"),
        row.get("snippet"),
        date=row.get("date"),
        now=now,
        host=urls.host(f"//{hint}"),
        details=details,
        extras=extras,
    )


def _links(value: Any, **more: str) -> list[Row]:
    return [pick(row, title="title", url="link", **more) for row in listed(value)]


def _web(row: Row, now: float) -> Result | None:
    extras = pick(row, attributes="attributes", rating="rating", rating_count="ratingCount", price="price")
    extras |= pick(row, currency="currency", price_range="priceRange", image_url="imageUrl")
    return _linked(row, now, {}, extras | {"sitelinks": _links(row.get("sitelinks"))})


def _news(row: Row, now: float) -> Result | None:
    return _linked(row, now, pick(row, source="source"), pick(row, image_url="imageUrl"))


def _image(row: Row, now: float) -> Result | None:
    details = pick(row, image_url="imageUrl", width="imageWidth", height="imageHeight")
    details |= {"source": row.get("source") or row.get("domain"), "thumbnail": row.get("thumbnailUrl")}
    extras = pick(row, creator="creator", credit="credit", copyright="copyright")
    return _linked(row, now, image_details(details, row.get("link")), extras)


def _video(row: Row, now: float) -> Result | None:
    details = pick(row, channel="channel", duration="duration")
    return _linked(row, now, details, pick(row, source="source", thumbnail="imageUrl"))


def _product(row: Row, now: float) -> Result | None:
    details = pick(
        row, price="price", source="source", rating="rating", rating_count="ratingCount", delivery="delivery"
    )
    return _linked(row, now, details, pick(row, offers="offers", product_id="productId", image_url="imageUrl"))


def _paper(row: Row, now: float) -> Result | None:
    details = pick(row, publication="publicationInfo", cited_by="citedBy", pdf_url="pdfUrl")
    return _linked(row | {"date": row.get("year")}, now, details, pick(row, versions="versions", html_url="htmlUrl"))


def _patent(row: Row, now: float) -> Result | None:
    details = pick(row, number="publicationNumber", assignee="assignee")
    extras = pick(row, inventor="inventor", priority_date="priorityDate", filed="filingDate", granted="grantDate")
    return _linked(row | {"date": row.get("publicationDate")}, now, details, extras | pick(row, pdf_url="pdfUrl"))


def _place(row: Row, now: float) -> Result | None:
    title = line(row.get("title"))
    if not title:
        return None
    cid = line(row.get("cid"))
    name = f"{title} {line(row.get('address'))}".strip()
    link = f"https://maps.google.com/?{urlencode({'cid': cid} if cid.isdigit() else {'q': name})}"

    details = {"category": row.get("category") or row.get("type")}
    details |= pick(row, address="address", rating="rating", rating_count="ratingCount", price="priceLevel")
    details |= pick(row, phone="phoneNumber", website="website", hours="openingHours")
    details |= pick(row, latitude="latitude", longitude="longitude")
    details["directions_url"] = _directions(row, name)
    # Either id gets the reviews, so one is enough to show.
    if row.get("placeId"):
        details["place_id"] = row["placeId"]
    else:
        details["cid"] = cid
    extras = pick(row, fid="fid", booking="bookingLinks", thumbnail="thumbnailUrl") | {"cid": cid}
    return result(title, link, row.get("description"), details=details, extras=extras)


def _directions(row: Row, name: str) -> str:
    """A link to the route there. Coordinates are surer than an address, which may be only a street."""
    coordinates = [row.get("latitude"), row.get("longitude")]
    destination = name
    if all(type(each) in (int, float) for each in coordinates):
        destination = ",".join(map(str, coordinates))
    return f"https://www.google.com/maps/dir/?{urlencode({'api': 1, 'destination': destination}, safe=',')}"


def _review(row: Row, now: float) -> Result | None:
    author = at(row, "user", "name")
    if not author and "rating" in row:
        author = "Review"
    return result(
        author,
        row.get("link"),
        row.get("snippet"),
        date=row.get("isoDate") or row.get("date"),
        now=now,
        details={"rating": row.get("rating"), "response": at(row, "response", "snippet")},
        extras=pick(row, likes="likes"),
        snippet_chars=_REVIEW_CHARS,
        needs_url=False,
    )


def _suggestion(row: Row, now: float) -> Result | None:
    return result(row.get("value"), None, needs_url=False)


@dataclass(frozen=True)
class Endpoint:
    """What Serper takes, gives and bills for one type of search."""

    path: str
    # The reply's list of results, and how one of its rows is read.
    list_name: str
    read: Callable[[Row, float], Result | None]
    # The request fields that it takes, separated by spaces.
    field_names: str = _COMMON
    # A page's results, and its price.
    size: int = 10
    credits: int = 1
    # Whether `site:` means anything in its query.
    sites: bool = True

    @property
    def fields(self) -> list[str]:
        return self.field_names.split()


ENDPOINTS = {
    "web": Endpoint("search", "organic", _web, f"{_COMMON} num"),
    "news": Endpoint("news", "news", _news, f"{_COMMON} num"),
    "images": Endpoint("images", "images", _image, f"{_COMMON} num"),
    "videos": Endpoint("videos", "videos", _video),
    "shopping": Endpoint("shopping", "shopping", _product, f"{_COMMON} num", size=40, credits=2, sites=False),
    "places": Endpoint("places", "places", _place, "q gl hl location page autocorrect", sites=False),
    "maps": Endpoint("maps", "places", _place, "q ll placeId cid hl page", size=20, credits=3, sites=False),
    "reviews": Endpoint("reviews", "reviews", _review, "cid fid placeId sortBy gl hl", sites=False),
    "lens": Endpoint("lens", "organic", _image, "url gl hl location tbs", credits=3, sites=False),
    "scholar": Endpoint("scholar", "organic", _paper),
    "patents": Endpoint("patents", "organic", _patent, "q page num", sites=False),
    "autocomplete": Endpoint("autocomplete", "suggestions", _suggestion, "q gl hl location", sites=False),
}


def parse(kind: str, body: Row, now: float) -> ProviderPage:
    endpoint = ENDPOINTS[kind]
    if endpoint.list_name not in body and not isinstance(body.get("searchParameters"), dict):
        raise ValueError("not a search reply")
    results = [endpoint.read(row, now) for row in rows(body.get(endpoint.list_name, []))]
    return ProviderPage.of(results, _blocks(body) if kind == "web" else {})


def _knowledge_graph(graph: Any) -> Row:
    facts = pick(graph, description="description", url="website", source_url="descriptionLink", attributes="attributes")
    facts |= pick(graph, rating="rating", rating_count="ratingCount")
    if not any(facts.values()):
        # With nothing but a title it is only a heading from Google's page.
        return {}
    return pick(graph, title="title", type="type") | facts


def _blocks(body: Row) -> Row:
    return {
        "answer_box": pick(body.get("answerBox"), title="title", answer="answer", snippet="snippet", url="link"),
        "knowledge_graph": _knowledge_graph(body.get("knowledgeGraph")),
        "people_also_ask": [
            pick(row, snippet="snippet", url="link") | {"question": line(at(row, "question"))}
            for row in listed(body.get("peopleAlsoAsk"))
        ],
        "related_searches": [line(at(row, "query")) for row in listed(body.get("relatedSearches"))],
        "top_stories": _links(body.get("topStories"), source="source", date="date"),
        "images": _links(body.get("images"), image_url="imageUrl"),
    }
