"""The JSON API of the owner's own SearXNG instance."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import Any, ClassVar

from searchport.errors import Failure, ProviderError
from searchport.providers.base import Searcher, SelfHosted
from searchport.providers.domains import DomainRules, SiteOperators
from searchport.providers.exchange import Exchange, Http, Reply, at, given
from searchport.providers.fields import Row, first, line, listed, pick, rows
from searchport.providers.query import Query, applied_by, coarse_window, without_commands
from searchport.providers.results import Plan, ProviderPage, Result, image_details, result
from searchport.util.clock import DAY

_CATEGORIES = {"web": "general", "news": "news", "images": "images", "videos": "videos", "scholar": "science"}
_SAFETY = {"off": 0, "moderate": 1, "strict": 2}
# It has no limit on length, but the engines behind it do, and only some of them read a path after `site:`.
_OPERATORS = SiteOperators(480, rules=DomainRules(suffix_mark=""))
# A word that starts with one of these picks an engine, a language or a timeout.
_COMMAND_MARKS = "!:<"
_MAX_PAGES = 10


class Searxng(SelfHosted, Searcher):
    name = "searxng"
    aliases = ("searx",)
    types = frozenset(_CATEGORIES)
    failures: ClassVar = {403: Failure.BLOCKED}

    def plan(self, query: Query) -> Plan:
        text, notes = _OPERATORS.text(replace(query, text=without_commands(query.text, _COMMAND_MARKS)))
        window, widened = coarse_window(query)
        params = given(
            {
                "q": text,
                "format": "json",
                "categories": _CATEGORIES[query.type],
                "language": _locale(query),
                "time_range": window,
                "safesearch": _SAFETY.get(query.safesearch or ""),
            }
        )
        applied = applied_by(params, search_lang="language", freshness="time_range", safesearch="safesearch")
        if params.get("language", "").endswith(f"-{query.country}"):
            applied.add("country")
        # A page holds however many results its engines gave, so no page number can be worked out in advance.
        return Plan([self._exchange(query.type, params, 1)], applied, skip=query.start, notes=notes + widened)

    def _exchange(self, kind: str, params: Row, page: int) -> Exchange[ProviderPage]:
        def parse(reply: Reply) -> ProviderPage:
            results = [_READERS[kind](row, reply.at) for row in rows(reply.json["results"])]
            notes = []
            if silent := len(listed(reply.json.get("unresponsive_engines"))):
                notes.append(f"{silent} of its engines did not answer")
            if silent and not results and page == 1:
                # Not an answer to cache. Nor proof of an outage: most instances have an engine that never answers.
                raise ProviderError(Failure.REFUSED, f"no results, and {notes[0]}")
            more = None
            if results and page < _MAX_PAGES:
                more = self._exchange(kind, params, page + 1)
            return ProviderPage.of(results, _blocks(reply.json), notes, more)

        url = f"{self.base_url.removesuffix('/search')}/search"
        return Exchange(Http("GET", url, {"Accept": "application/json"}, params | {"pageno": page}), parse)

    def advice(self, kind: Failure, reply: Reply) -> str:
        if reply.status == 403:
            return "JSON is off: add json to search.formats in settings.yml"
        return ""


def _locale(query: Query) -> str | None:
    """A country can be given only as the region of a language."""
    language = query.search_lang
    if not language:
        return None
    region = query.country or language.region
    if language.code == "zh" and language.region:
        # For Chinese the region also picks the script, which matters more.
        region = language.region
    if region and region.isalpha():
        return f"{language.code}-{region}"
    return language.code


def _result(row: Row, now: float, details: Row | None = None, extras: Row | None = None) -> Result | None:
    return result(
        row.get("title"),
        row.get("url"),
        row.get("content"),
        date=row.get("publishedDate"),
        now=now,
        details=details,
        extras=extras,
    )


def _news(row: Row, now: float) -> Result | None:
    # Such as "6 days ago | Forbes".
    age, separator, source = line(row.get("metadata")).rpartition(" | ")
    dated = row | {"publishedDate": row.get("publishedDate") or age}
    return _result(dated, now, {"source": source if separator else None}, pick(row, image_url="thumbnail"))


def _image(row: Row, now: float) -> Result | None:
    details: Row = {"image_url": _with_scheme(row.get("img_src"))}
    if size := re.search(r"(\d+)\D+(\d+)", line(row.get("resolution"))):
        details |= {"width": int(size[1]), "height": int(size[2])}
    details |= {"source": row.get("source"), "thumbnail": _with_scheme(row.get("thumbnail_src"))}
    # Some engines name no page for an image.
    link = row.get("url") or details["image_url"]
    return _result(row | {"url": link}, now, image_details(details, link))


def _video(row: Row, now: float) -> Result | None:
    details = {"channel": row.get("author"), "duration": _duration(row.get("length"))}
    return _result(row, now, details, pick(row, thumbnail="thumbnail"))


def _paper(row: Row, now: float) -> Result | None:
    details = pick(row, publication="journal", pdf_url="pdf_url")
    return _result(row, now, details, pick(row, authors="authors", doi="doi"))


_READERS = {"web": _result, "news": _news, "images": _image, "videos": _video, "scholar": _paper}


def _with_scheme(link: Any) -> str:
    return re.sub(r"^//", "https://", line(link, 4000))


def _duration(length: Any) -> Any:
    """Some engines give seconds, and others "36:44"."""
    if isinstance(length, int | float) and 0 < length < DAY:
        return str(timedelta(seconds=round(length))).removeprefix("0:")
    return length


def _blocks(body: Row) -> Row:
    answer = first(body.get("answers"))
    if isinstance(answer, str):
        # As older instances send it.
        answer = {"answer": answer}
    return {
        "answer_box": {"answer": at(answer, "answer"), "url": at(answer, "url")},
        "knowledge_graph": pick(first(body.get("infoboxes")), title="infobox", description="content", source_url="id"),
        "related_searches": [line(each) for each in listed(body.get("suggestions"))],
    }
