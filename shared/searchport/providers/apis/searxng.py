"""The JSON API of the owner's own SearXNG instance."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import Any, ClassVar

from searchport.errors import Failure, ProviderError
from searchport.providers.base import Searcher, SelfHosted
from searchport.providers.exchange import Exchange, Http, Reply, at, given
from searchport.providers.query import Query, applied_by, coarse_window, with_sites, without_commands
from searchport.providers.results import Plan, ProviderPage, Result, Row, line, listed, pick, result, rows
from searchport.util.clock import DAY

_CATEGORIES = {"web": "general", "news": "news", "images": "images", "videos": "videos", "scholar": "science"}
_SAFETY = {"off": 0, "moderate": 1, "strict": 2}
# It has no limit of its own, but the engines behind it do.
_MAX_QUERY_CHARS = 480
_MAX_PAGES = 10


class Searxng(SelfHosted, Searcher):
    name = "searxng"
    aliases = ("searx",)
    types = frozenset(_CATEGORIES)
    failures: ClassVar = {403: Failure.BLOCKED}

    def plan(self, query: Query) -> Plan:
        # These marks pick an engine, a language or a timeout.
        text, notes = with_sites(replace(query, text=without_commands(query.text, "!:<")), _MAX_QUERY_CHARS)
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
        return Plan([self._exchange(query.type, params, 1)], applied, query.start, notes + widened)

    def _exchange(self, kind: str, params: dict[str, Any], page: int) -> Exchange[ProviderPage]:
        def parse(reply: Reply) -> ProviderPage:
            results = [_result(kind, row, reply.at) for row in rows(reply.json["results"])]
            silent = len(listed(reply.json.get("unresponsive_engines")))
            notes = [f"{silent} of its engines did not answer"] if silent else []
            if silent and not results and page == 1:
                # Not an answer to cache. Nor proof of an outage: most instances have an engine that never answers.
                raise ProviderError(Failure.REFUSED, f"no results, and {notes[0]}")
            more = self._exchange(kind, params, page + 1) if results and page < _MAX_PAGES else None
            return ProviderPage.of(results, _blocks(reply.json), notes, more)

        url = f"{self.base_url.removesuffix('/search')}/search"
        return Exchange(Http("GET", url, {"Accept": "application/json"}, params | {"pageno": page}), parse)

    def failure(self, reply: Reply) -> ProviderError:
        if reply.status == 403:
            return ProviderError(self.kind(reply), "HTTP 403: JSON is off; add json to search.formats in settings.yml")
        return super().failure(reply)


def _locale(query: Query) -> str | None:
    """A country can be given only as the region of a language."""
    if not (language := query.search_lang):
        return None
    # For Chinese the region also picks the script, which matters more.
    region = language.region if language.code == "zh" and language.region else query.country or language.region
    return f"{language.code}-{region}" if region and region.isalpha() else language.code


def _result(kind: str, row: Row, now: float) -> Result | None:
    date = row.get("publishedDate")
    details: Row = {}
    extras: Row = {}
    if kind == "news":
        # Such as "6 days ago | Forbes".
        age, _, source = line(row.get("metadata")).rpartition(" | ")
        date, details, extras = date or age, {"source": age and source}, pick(row, image_url="thumbnail")
    elif kind == "images":
        size = dict(zip(("width", "height"), map(int, re.findall(r"\d+", line(row.get("resolution")))), strict=False))
        image = re.sub(r"^//", "https://", line(row.get("img_src"), 4000))
        details, extras = {"image_url": image, **size}, pick(row, source="source", thumbnail="thumbnail_src")
    elif kind == "videos":
        details = {"channel": row.get("author"), "duration": _duration(row.get("length"))}
        extras = pick(row, thumbnail="thumbnail")
    elif kind == "scholar":
        details, extras = pick(row, publication="journal", pdf_url="pdf_url"), pick(row, authors="authors", doi="doi")
    return result(
        row.get("title"), row.get("url"), row.get("content"), date=date, now=now, details=details, extras=extras
    )


def _duration(length: Any) -> Any:
    """Some engines give seconds, and others "36:44"."""
    if isinstance(length, int | float) and 0 < length < DAY:
        return str(timedelta(seconds=round(length))).removeprefix("0:")
    return length


def _blocks(body: Row) -> Row:
    answer, box = (next(iter(listed(body.get(name))), None) for name in ("answers", "infoboxes"))
    return {
        "answer_box": {"answer": answer if isinstance(answer, str) else at(answer, "answer"), "url": at(answer, "url")},
        "knowledge_graph": pick(box, title="infobox", description="content", source_url="id"),
        "related_searches": [line(each) for each in listed(body.get("suggestions"))],
    }
