"""`search_rag_context`: a search as chunks for a vector store."""

from dataclasses import dataclass
from typing import Any

from searchport.access.prices import MICROS
from searchport.pages.cache import Page
from searchport.providers.results import Result
from searchport.tools.fields import flag, number
from searchport.tools.finding import PAGE_SECONDS, find, read_top
from searchport.tools.listing import Listing
from searchport.tools.replies import UNTRUSTED, dumps, fitted, note_lines, tidy_notes, untrusted
from searchport.tools.search_arguments import Filters, query_text, result_count
from searchport.tools.tool import Output, Tool, ToolContext, output_format
from searchport.util import urls
from searchport.util.aio import gather
from searchport.util.text import without_links, word_count

# More than any reply can hold.
_MOST_PER_PAGE = 200


@dataclass(frozen=True, kw_only=True)
class RagArguments(Filters):
    query: str = query_text("What to search for")
    num_results: int = result_count(10, "How many results")
    read: int = number("Also chunk this many top pages", "Pages to read", low=0, high=5, default=0)
    max_chunk_words: int = number("Most words in a chunk", low=50, high=1000, default=200)
    include_paa: bool = flag("Add people-also-ask answers", default=True)
    output_format: str = output_format("json")


@dataclass(frozen=True)
class _Chunk:
    source: Result
    text: str
    # Where it stands in its source, and how late it is let in when not everything fits.
    position: int
    rank: int = 0


async def search_rag_context(use: ToolContext, args: RagArguments) -> Output:
    from searchport.passages.split import split

    listing = await find(use, args, args.query, args.num_results, "standard", reserve=PAGE_SECONDS * bool(args.read))
    # On the first page, spare results with real links may stand in for redirects.
    listing.window(listing.offset, args.num_results if listing.offset else -(-args.num_results // 10) * 10)
    listing.results = sorted(listing.results, key=lambda each: urls.is_redirect(each.url))[: args.num_results]
    pages = await read_top(use, listing, args.read, fresh=args.force_refresh)
    search = listing.data(listing.whole, use.listed)
    sources = listing.results + (_answered(search) if args.include_paa else [])
    chunks = [
        _Chunk(source, passage.text, at - _MOST_PER_PAGE)
        for source in sources
        for at, passage in enumerate(split(source.snippet, args.max_chunk_words))
    ]
    for of_page in await gather(_page_chunks(use, args, listing, *each) for each in pages):
        chunks += of_page
    chunks.sort(key=lambda chunk: chunk.rank)
    failures = [f"not read: {url} ({reading['read_error']})" for url, reading in listing.readings.items()]
    notes = [*use.notes, *search["notes"], *listing.notes, *failures]
    order = {url: at for at, url in enumerate(dict.fromkeys(each.url for each in sources))}

    def render(count: int) -> str:
        cut = [f"the {len(chunks) - count} least relevant chunks did not fit; scrape gives a page in full"]
        kept = sorted(chunks[:count], key=lambda chunk: (order[chunk.source.url], chunk.position))
        data = {
            "query": search["query"],
            "trust": UNTRUSTED,
            **_numbered(kept),
            "search_id": search["search_id"],
            **listing.more,
        }
        data |= {"cost_usd": use.call.spent / MICROS, "notes": tidy_notes(notes + cut * (count < len(chunks)))}
        return dumps(data) if args.as_json else _text(data)

    return Output(fitted(render, len(chunks)))


def _answered(search: dict[str, Any]) -> list[Result]:
    """Questions that came with an answer and its source. A bare question is not content."""
    asked = [each for each in search.get("people_also_ask", ()) if {"question", "snippet", "url"} <= each.keys()]
    return [Result(str(each["question"]), str(each["url"]), f"{each['question']} {each['snippet']}") for each in asked]


async def _page_chunks(
    use: ToolContext, args: RagArguments, listing: Listing, result: Result, page: Page
) -> list[_Chunk]:
    answers, words = use.services.answers, args.max_chunk_words
    best, notes = await answers.best(use.call, page, [args.query], count=_MOST_PER_PAGE, max_words=words)
    listing.notes += notes
    ranks = {each.passage.id: rank for rank, each in enumerate(best[0], 1)}
    passages = enumerate(await answers.passages(page, words))
    return [
        _Chunk(result, without_links(each.text), at, ranks.get(each.id, _MOST_PER_PAGE + at)) for at, each in passages
    ]


def _numbered(chunks: list[_Chunk]) -> dict[str, Any]:
    sources: dict[str, int] = {}
    rows = [
        {
            "chunk_index": at,
            "source_index": sources.setdefault(chunk.source.url, len(sources) + 1),
            "title": chunk.source.title,
            "url": chunk.source.url,
            "domain": chunk.source.target_host,
            "date": chunk.source.date or None,
            "text": chunk.text,
            "word_count": word_count(chunk.text),
            "char_count": len(chunk.text),
        }
        for at, chunk in enumerate(chunks)
    ]
    total_words = sum(word_count(chunk.text) for chunk in chunks)
    return {"total_sources": len(sources), "total_chunks": len(rows), "total_words": total_words, "chunks": rows}


def _text(data: dict[str, Any]) -> str:
    lines = []
    for chunk in data["chunks"]:
        date = f" ({chunk['date']})" if chunk["date"] else ""
        lines += [f"Chunk {chunk['chunk_index']}, source {chunk['source_index']}: {chunk['title']}{date}", chunk["url"]]
        lines.append(untrusted(chunk["text"]))
    total = f"{data['total_chunks']} chunks from {data['total_sources']} sources, search_id {data['search_id']}"
    return "\n".join([*lines, *note_lines(data["notes"]), total])


RAG = Tool(
    "search_rag_context",
    "Search and return JSON chunks to embed in a vector store. To answer a question, use search.",
    RagArguments,
    search_rag_context,
    "query num_results read max_chunk_words",
)
