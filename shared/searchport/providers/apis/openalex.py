"""OpenAlex, an open index of scholarly works, which serves `type=scholar` with or without a key."""

import html
import re
from collections.abc import Iterable
from functools import partial
from typing import Any, ClassVar

from searchport.access.prices import Price
from searchport.errors import Failure
from searchport.providers.base import Searcher
from searchport.providers.exchange import Exchange, Http, Reply, at, given
from searchport.providers.fields import SNIPPET_CHARS, Row, first, line, listed, rows
from searchport.providers.paging import paged
from searchport.providers.query import Query, coarse_window, shortened
from searchport.providers.results import Plan, ProviderPage, Result, result
from searchport.util import urls
from searchport.util.clock import MINUTE

_MAX_QUERY_CHARS = 500
# Whole works are large.
_FIELDS = (
    "id,doi,title,publication_date,publication_year,cited_by_count,is_retracted,primary_location,best_oa_location,"
    "authorships,abstract_inverted_index"
)
# Wildcards and other syntax, on which an ordinary question would fail.
_SYNTAX = re.compile(r"[?*~|!\\]")
_MARKUP = re.compile(r"</?(?:i|b|p|em|strong|sub|sup|scp|(?:mml|jats):\w+)\b[^<>]{0,200}>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{1,30};)")
_MOST_AUTHORS = 10


class OpenAlex(Searcher):
    reads_site_operator = False
    name = "openalex"
    default_url = "https://api.openalex.org"
    key_variable = "OPENALEX_API_KEY"
    prices: ClassVar = {"openalex": Price(0.001, "search with a key")}
    types = frozenset({"scholar"})
    default_for = types
    key_optional = True
    general = False
    rate = 10

    def plan(self, query: Query) -> Plan:
        text, notes = shortened(_plain_words(query.text), _MAX_QUERY_CHARS)
        if not text:
            # Without `search` it would list every work.
            return Plan([], notes=["the query has no word that it can search for"])
        filters = []
        if query.search_lang:
            filters.append(f"language:{query.search_lang.code}")
        if query.freshness:
            start, end = query.freshness.span(self.clock())
            if query.freshness.window or query.freshness.first:
                filters.append(f"from_publication_date:{start.date()}")
            filters.append(f"to_publication_date:{end.date()}")
            notes += coarse_window(query)[1]
        params = given({"search": text, "filter": ",".join(filters), "select": _FIELDS})

        def ask(size: int, page: int) -> Exchange[ProviderPage]:
            sent = params | {"per_page": size, "page": page + 1}
            request = Http("GET", f"{self.base_url}/works", self.bearer(), sent)
            return self.billed_with_key(Exchange(request, partial(_page, query), {"openalex": 1}))

        return paged(query, ask, range(10, 101, 10), {"search_lang", "freshness"}, notes, max_pages=100)

    def kind(self, reply: Reply) -> Failure:
        if reply.status == 403 and not reply.is_firewall:
            # Its status for a bad parameter.
            return Failure.REFUSED
        # The day's allowance and the limit for a second share a status, and differ in how long the wait is.
        if reply.status == 429 and self.key and (self.retry_after(reply) or 0) > MINUTE:
            return Failure.NO_CREDIT
        return super().kind(reply)


def _plain_words(text: str) -> str:
    text = _SYNTAX.sub(" ", text)
    if text.count('"') % 2:
        text = text.replace('"', " ")
    if text.count("(") != text.count(")"):
        text = re.sub(r"[()]", " ", text)
    return text


def _page(query: Query, reply: Reply) -> ProviderPage:
    return ProviderPage.of(_result(work, _link(work, query), reply.at) for work in rows(reply.json["results"]))


def _link(work: Row, query: Query) -> str:
    """The work's DOI, unless the domain lists name a site that it is on: a DOI would hide that site from them."""
    fields = ("landing_page_url", "pdf_url")
    published = _links(at(work, "primary_location", field) for field in fields)
    open_copies = _links(at(work, "best_oa_location", field) for field in fields)
    usual = _links([work.get("doi"), *published, work.get("id")])
    included = [link for link in (*usual, *open_copies) if urls.matches_filter(link, query.include_domains)]
    excluded = [link for link in published if urls.matches_filter(link, query.exclude_domains)]
    return first(included or excluded or usual) or ""


def _links(values: Iterable[Any]) -> list[str]:
    links = (urls.tidy(value) for value in values if isinstance(value, str))
    return [link for link in links if link]


def _result(work: Row, link: str, now: float) -> Result | None:
    location = work.get("primary_location")
    title = _plain_text(line(work.get("title")))
    details = {
        "publication": at(location, "source", "display_name"),
        "cited_by": work.get("cited_by_count"),
        "pdf_url": at(work, "best_oa_location", "pdf_url") or at(location, "pdf_url"),
    }
    if work.get("is_retracted") is True:
        details["retracted"] = True
        # A compact reply shows no details, and nobody may miss this one.
        if not title.lower().startswith("retracted"):
            title = f"RETRACTED: {title}"
    authors = [at(each, "author", "display_name") for each in listed(work.get("authorships"))[:_MOST_AUTHORS]]
    abstract = _abstract(work.get("abstract_inverted_index"))
    return result(
        title,
        link,
        abstract,
        date=work.get("publication_date") or work.get("publication_year"),
        now=now,
        details=details,
        extras={"authors": authors},
        excerpts=abstract if len(abstract) > SNIPPET_CHARS else None,
    )


def _abstract(index: Any) -> str:
    """The text, from a map of each word to its positions."""
    if not isinstance(index, dict):
        return ""
    words = {place: word for word, places in index.items() for place in listed(places) if isinstance(place, int)}
    return _plain_text(" ".join(words[place] for place in sorted(words)))


def _plain_text(text: str) -> str:
    """Titles and abstracts come as publishers deposited them: with tags, and escaped once or even twice."""
    text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
    return _MARKUP.sub("", text.replace("</p>", " "))
