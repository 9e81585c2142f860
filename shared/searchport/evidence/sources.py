"""Pages and search results as sources for the ranker."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from searchport.errors import PageError, PageFailure
from searchport.evidence.reading import Reading
from searchport.pages.cache import Page
from searchport.pages.fetch.guard import allowed_hosts, carries_secret
from searchport.passages.types import Source
from searchport.providers.results import Result
from searchport.util import urls

_ISO_DATE_CHARS = len("2000-01-01")


def page_source(page: Page, *, result: Result | None = None, rank: int = 0, guaranteed: bool = False) -> Source:
    """A page's text. The search result that led to it fills in a title or a date that the page lacks."""
    document = page.document
    result = result or Result("", page.url)
    return Source(
        url=page.url,
        title=document.title or result.title,
        markdown=document.markdown,
        date=document.metadata.published[:_ISO_DATE_CHARS] or result.date,
        updated=document.metadata.modified or result.date or document.metadata.published,
        rank=rank,
        shareable=page.shareable,
        anchors=document.anchors,
        page_starts=document.page_starts,
        guaranteed=guaranteed,
    )


def result_source(result: Result, rank: int = 0) -> Source:
    """What a provider sent about a page: its longer excerpts, or else its snippet."""
    texts = result.excerpts or (result.snippet,)
    loose = tuple(filter(None, texts))
    title = result.title
    if urls.is_redirect(result.url) and result.host:
        # The address does not say whose words these are.
        title = f"{result.host}: {title}"
    return Source(result.url, title, date=result.date, updated=result.date, rank=rank, loose=loose)


def reading_sources(readings: Iterable[Reading], *, loose: bool = True) -> list[Source]:
    """One source for each address, ranked in the order given. A page that the caller named is guaranteed a share.

    With `loose`, what the provider sent stands beside a page's text, or in its place if it could not be read.
    """
    sources: dict[str, Source] = {}
    for rank, reading in enumerate(readings):
        if source := _reading_source(reading, rank, loose):
            sources.setdefault(source.url, source)
    return list(sources.values())


def with_answers(sources: list[Source], blocks: Mapping[str, Any]) -> list[Source]:
    """The sources, and what a search showed beside its results. Each such text joins the source that it cites."""
    by_url = {source.url: source for source in sources}
    for extra in _block_sources(blocks, rank=len(sources)):
        known = by_url.get(extra.url, replace(extra, loose=(), featured=()))
        by_url[extra.url] = replace(
            known,
            loose=_without_repeats(known.loose, extra.loose),
            featured=_without_repeats(known.featured, extra.featured),
        )
    return sorted(by_url.values(), key=lambda source: source.rank)


def with_private_marked(sources: Iterable[Source], private_hosts: Iterable[str]) -> list[Source]:
    """The sources, with those at a private address kept from models even if only a snippet of them was seen."""
    hosts = allowed_hosts(private_hosts)
    return [replace(source, shareable=False) if _is_private(source.url, hosts) else source for source in sources]


def _is_private(url: str, private_hosts: frozenset[str]) -> bool:
    host = urls.host(url)
    # A search engine's redirect has a token that looks like a credential, but leads to a public page.
    if not host or urls.is_redirect(url):
        return False
    return host in private_hosts or carries_secret(url)


def _without_repeats(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(first + second))


def _block_sources(blocks: Mapping[str, Any], rank: int) -> Iterator[Source]:
    box = blocks.get("answer_box", {})
    if answer := _lines(box.get("answer"), box.get("snippet")):
        # A box with no link is the engine's own, such as a conversion, and its title says what it answers.
        yield Source(str(box.get("url", "")), str(box.get("title", "Answer box")), featured=(answer,))

    graph = blocks.get("knowledge_graph", {})
    attributes = graph.get("attributes")
    facts = [f"- {name}: {value}" for name, value in attributes.items()] if isinstance(attributes, dict) else []
    if about := _lines(graph.get("description"), *facts):
        yield Source(str(graph.get("source_url", "")), str(graph.get("title", "Knowledge panel")), loose=(about,))

    for asked in blocks.get("people_also_ask", ()):
        if asked.get("snippet") and asked.get("url"):
            yield Source(str(asked["url"]), rank=rank, loose=(_lines(asked.get("question"), asked["snippet"]),))


def _lines(*values: object) -> str:
    return "\n".join(str(value) for value in values if value)


def _reading_source(reading: Reading, rank: int, loose: bool) -> Source | None:
    sent = result_source(reading.result, rank) if loose and reading.result else None
    if reading.page is None:
        is_forbidden = isinstance(reading.error, PageError) and reading.error.kind is PageFailure.REFUSED
        return None if is_forbidden else sent
    source = page_source(reading.page, result=reading.result, rank=rank, guaranteed=reading.result is None)
    return replace(source, loose=sent.loose) if sent else source
