"""The reply of `search_rag_context`. When the chunks take several replies, the most relevant come first."""

from searchport.api.audience import Audience
from searchport.api.layout.common import note_lines
from searchport.api.requests.search import RagRequest
from searchport.api.results.base import tidy_notes
from searchport.api.results.search import RagContext
from searchport.util.untrusted import framed


def render_rag(rag: RagContext, request: RagRequest, audience: Audience) -> str:
    def write(count: int) -> str:
        shown = _first(rag, request.offset, count)
        return shown.model_dump_json() if request.as_json else _text(shown)

    return audience.limit.fit(write, len(rag.chunks), least=1)


def _first(rag: RagContext, offset: int, count: int) -> RagContext:
    left_out = len(rag.chunks) - count
    if left_out <= 0:
        return rag
    end = offset + count
    note = f"{left_out} less relevant chunks did not fit; the same call with offset={end} gives the next"
    chunks = [chunk for chunk in rag.chunks if chunk.reply_order < end]
    return RagContext.of(chunks, dict(rag) | {"next_offset": end, "notes": tidy_notes(rag.notes, [note])})


def _text(rag: RagContext) -> str:
    lines = []
    for chunk in rag.chunks:
        heading = f"Chunk {chunk.chunk_index}, source {chunk.source_index}: {chunk.title}"
        if chunk.date:
            heading += f" ({chunk.date})"
        lines += [heading, chunk.url, framed(chunk.text)]
    footer = f"{rag.total_chunks} chunks from {rag.total_sources} sources, search_id {rag.search_id}"
    return "\n".join([*lines, *note_lines(rag.notes), footer])
