"""How the result of `lookup` reads."""

from dataclasses import replace

from searchport.api.audience import Audience
from searchport.api.layout.common import note_lines
from searchport.api.requests.lookup import LookupRequest
from searchport.api.results.lookup import LookupResult
from searchport.passages.tokens import estimate_tokens
from searchport.passages.types import QuotedSource
from searchport.tools.render.common import dumps
from searchport.tools.render.passages import framed_sources
from searchport.util.text import clip, counted

_SHORTEST_NOTE_CHARS = 40


def render_lookup(result: LookupResult, request: LookupRequest, audience: Audience) -> str:
    """The passages already fit `max_tokens`. They are cut further only where that is more than a client takes."""

    def render(count: int) -> str:
        shown = _with_best(result, count)
        return dumps(shown) if request.as_json else _text(shown, request.max_tokens)

    return audience.limit.fit(render, sum(len(source.passages) for source in result.sources))


def _text(result: LookupResult, max_tokens: int) -> str:
    body = [framed_sources(result.sources)] if result.sources else []
    notes = "\n".join(note_lines(result.notes))
    room = max_tokens - estimate_tokens("\n".join([*body, ""]))
    while len(notes) > _SHORTEST_NOTE_CHARS and estimate_tokens(notes) > room:
        notes = clip(notes, len(notes) * 9 // 10)
    return "\n".join(filter(None, [*body, notes]))


def _with_best(result: LookupResult, count: int) -> LookupResult:
    """The result with only so many of its passages."""
    every = [(source.n, passage) for source in result.sources for passage in source.passages]
    if count >= len(every):
        return result
    kept = set(sorted(every, key=lambda each: -each[1].score)[:count])
    sources: list[QuotedSource] = []
    for source in result.sources:
        if passages := [passage for passage in source.passages if (source.n, passage) in kept]:
            sources.append(replace(source, n=len(sources) + 1, passages=passages))
    note = f"{counted(len(every) - count, 'passage')} did not fit in one reply"
    return result.model_copy(update={"sources": sources, "notes": [note, *result.notes]})
