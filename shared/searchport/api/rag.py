"""`search_rag_context`: a search, and with `read` its top pages, as chunks for a vector store."""

from dataclasses import dataclass, replace

from searchport.api.context import ToolContext
from searchport.api.finding import find
from searchport.api.limits import part_end
from searchport.api.listing import Listing
from searchport.api.quoting import read_top
from searchport.api.requests.search import RagRequest
from searchport.api.results.base import ECHO_CHARS, tidy_notes
from searchport.api.results.search import Chunk, RagContext
from searchport.evidence.reading import Reading
from searchport.evidence.sources import page_source
from searchport.passages.chunks import chunks
from searchport.passages.types import Source
from searchport.providers.results import Result
from searchport.search.paging import Window
from searchport.util import urls
from searchport.util.aio import compute, gather
from searchport.util.shares import fair_share
from searchport.util.text import clip, word_count

# The most that one call chunks, as `narrowing.weight` measures it: about 1.5 million words of English.
_MOST_WEIGHT = 10_000_000
_SHORTENING = 0.9


@dataclass(frozen=True)
class _Piece:
    source: Result
    text: str
    # Its place among its own page's chunks by relevance, from 1. A snippet has 0.
    relevance_rank: int = 0


async def search_rag_context(context: ToolContext, request: RagRequest) -> RagContext:
    listing = await find(context, request, request.query, request.num_results, will_read=bool(request.read))
    _show_real_links_first(listing, Window.of_page(request.page, request.num_results))
    readings = await read_top(context, listing, request.read, fresh=request.force_refresh)

    share = fair_share([_weight(each.page.document.markdown) for each in readings if each.page], _MOST_WEIGHT)
    read = await gather(_page_pieces(context, request, reading, share) for reading in readings)
    page_pieces = {reading.url: pieces for reading, pieces in zip(readings, read, strict=True)}
    sources = listing.shown + (_answered_questions(listing) if request.include_paa else [])
    pieces = []
    for source in sources:
        snippet = Source(source.url, loose=(source.snippet,))
        pieces += [_Piece(source, passage.text) for passage in chunks(snippet, request.max_chunk_words)]
        pieces += page_pieces.pop(source.url, [])

    failures = [f"not read: {reading.url} ({reading.error})" for reading in readings if reading.error]
    fields = {
        "query": clip(listing.search.query, ECHO_CHARS),
        "next_offset": None,
        "search_id": listing.search.id,
        "job_id": listing.job_id,
        "filters": listing.filters,
        "cost_usd": context.cost_usd,
        "notes": tidy_notes(context.notes, listing.notes, listing.link_notes(context.audience), failures),
    }
    numbered = await compute(lambda: _numbered(pieces), chars=sum(len(piece.text) for piece in pieces))
    return RagContext.of([chunk for chunk in numbered if chunk.reply_order >= request.offset], fields)


def _show_real_links_first(listing: Listing, window: Window) -> None:
    # On the first page, the spare results of the same ten may stand in for redirects.
    listing.show_ranks(window if window.offset else window.widened)
    listing.shown = sorted(listing.shown, key=lambda result: urls.is_redirect(result.url))[: window.count]


def _answered_questions(listing: Listing) -> list[Result]:
    """People-also-ask entries that came with an answer and its source. A bare question is not content."""
    return [
        Result(str(entry["question"]), str(entry["url"]), f"{entry['question']} {entry['snippet']}")
        for entry in listing.blocks("standard").get("people_also_ask", ())
        if {"question", "snippet", "url"} <= entry.keys()
    ]


async def _page_pieces(context: ToolContext, request: RagRequest, reading: Reading, share: int) -> list[_Piece]:
    if reading.page is None or reading.result is None:
        return []
    source = _within(share, page_source(reading.page), context.notes)
    ranker = context.services.ranker
    passages, notes = await ranker.chunks(context.call, source, request.query, max_words=request.max_chunk_words)
    context.notes += notes
    ranks = _ranks([-passage.score for passage in passages])
    return [_Piece(reading.result, passage.text, rank + 1) for passage, rank in zip(passages, ranks, strict=True)]


def _weight(text: str) -> int:
    # It loads the stemmers, which a plain search should not wait for.
    from searchport.passages.narrowing import weight

    return weight(text)


def _within(share: int, source: Source, notes: list[str]) -> Source:
    """The source, or as much of its start as its share of the call's time and memory allows."""
    text = source.markdown
    while _weight(text) > share:
        text = text[: part_end(text, 0, int(len(text) * _SHORTENING))]
    if len(text) < len(source.markdown):
        notes.append(f"{source.url} is too long to chunk whole; scrape with offset={len(text)} gives the rest")
    return replace(source, markdown=text)


def _numbered(pieces: list[_Piece]) -> list[Chunk]:
    source_numbers: dict[str, int] = {}
    reply_order = _ranks([piece.relevance_rank for piece in pieces])
    return [
        Chunk(
            chunk_index=index,
            source_index=source_numbers.setdefault(piece.source.url, len(source_numbers) + 1),
            title=piece.source.title,
            url=piece.source.url,
            domain=piece.source.target_host,
            date=piece.source.date or None,
            text=piece.text,
            word_count=word_count(piece.text),
            char_count=len(piece.text),
            reply_order=reply_order[index],
        )
        for index, piece in enumerate(pieces)
    ]


def _ranks(values: list[float]) -> list[int]:
    """Each value's place in ascending order, from 0. Equal values keep their order."""
    ranks = [0] * len(values)
    for rank, index in enumerate(sorted(range(len(values)), key=values.__getitem__)):
        ranks[index] = rank
    return ranks
