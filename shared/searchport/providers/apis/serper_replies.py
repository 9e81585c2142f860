"""Serper's endpoints, and how each one's reply becomes results."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote_plus

from searchport.providers.exchange import at
from searchport.providers.results import ProviderPage, Result, Row, line, listed, pick, result, rows
from searchport.util import urls

_COMMON = "q gl hl location page tbs autocorrect safe"
_REVIEW_CHARS = 1000


def _linked(row: Row, now: float, details: Row, extras: Row) -> Result | None:
    # `displayedLink` may also be text such as "460+ likes · 2 years ago".
    hint = re.match(r"(?:https?://)?([\w-]+(?:\.[\w-]+)*\.[a-z]{2,})(?: ›|/|$)", line(row.get("displayedLink")))
    host = urls.host(f"//{hint[1] if hint else line(row.get('domain'))}")
    title, link, snippet = row.get("title"), row.get("link"), row.get("snippet")
    return result(title, link, snippet, date=row.get("date"), now=now, host=host, details=details, extras=extras)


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
    extras = pick(
        row, source="source", thumbnail="thumbnailUrl", creator="creator", credit="credit", copyright="copyright"
    )
    return _linked(row, now, details, extras)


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
    details = {"category": row.get("category") or row.get("type")}
    details |= pick(row, address="address", rating="rating", rating_count="ratingCount", price="priceLevel")
    details |= pick(row, phone="phoneNumber", website="website", hours="openingHours")
    # Either id gets the reviews, so one is enough to show.
    details |= {"place_id": row["placeId"]} if row.get("placeId") else {"cid": line(row.get("cid"))}
    extras = pick(row, latitude="latitude", longitude="longitude", fid="fid", booking="bookingLinks")
    cid, name = line(row.get("cid")), f"{line(row.get('title'))} {line(row.get('address'))}"
    link = f"https://maps.google.com/?{f'cid={cid}' if cid.isdigit() else f'q={quote_plus(name.strip())}'}"
    title = row.get("title")
    return result(title, title and link, row.get("description"), details=details, extras=extras | {"cid": cid})


def _review(row: Row, now: float) -> Result | None:
    return result(
        at(row, "user", "name") or ("Review" if "rating" in row else None),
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
    path: str
    list_name: str
    read: Callable[[Row, float], Result | None]
    field_names: str = _COMMON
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


def _blocks(body: Row) -> Row:
    answer, graph = body.get("answerBox"), body.get("knowledgeGraph")
    facts = pick(graph, description="description", url="website", source_url="descriptionLink", attributes="attributes")
    return {
        "answer_box": pick(answer, title="title", answer="answer", snippet="snippet", url="link"),
        # With nothing but a title it is only a heading from Google's page.
        "knowledge_graph": pick(graph, title="title", type="type") | facts if any(facts.values()) else None,
        "people_also_ask": [
            pick(row, snippet="snippet", url="link") | {"question": line(at(row, "question"))}
            for row in listed(body.get("peopleAlsoAsk"))
        ],
        "related_searches": [line(at(row, "query")) for row in listed(body.get("relatedSearches"))],
        "top_stories": _links(body.get("topStories"), source="source", date="date"),
        "images": _links(body.get("images"), image_url="imageUrl"),
    }
