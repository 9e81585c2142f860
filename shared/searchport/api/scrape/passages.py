"""The passages of some pages that answer `questions`, and those that hold the strings of `find`."""

from dataclasses import dataclass, replace
from functools import partial

from searchport.api.context import ToolContext
from searchport.api.requests.scrape import ScrapeRequest
from searchport.api.results.base import ECHO_CHARS, tidy_notes
from searchport.api.results.pages import Answer, Match, PageResult
from searchport.api.scrape.opened import OpenedPage
from searchport.api.scrape.room import largest_fitting, text_with
from searchport.api.scrape.scope import Scope
from searchport.pages.find import Excerpt, Finder, TooRepetitive
from searchport.passages.chunks import passage_at
from searchport.passages.tokens import estimate_tokens
from searchport.passages.types import Passage, Source
from searchport.util.aio import compute
from searchport.util.text import clip, counted

_OUTSIDE = "Outside the main content"
_LEAST_TOKENS = 40
_TOKENS_ROUND_A_PAGE = 60
_SENTENCE_ENDS = tuple(".!?。！？")


@dataclass(frozen=True)
class _Placed:
    """A passage, and where in the results it belongs."""

    page: int
    # "answers" or "matches", and the number of the question or string.
    field: str
    index: int
    # Its place among the passages for that question or string, best first.
    rank: int
    passage: Passage


async def with_passages(
    context: ToolContext, request: ScrapeRequest, pages: list[OpenedPage], results: list[PageResult]
) -> list[PageResult]:
    scopes = [Scope.of(opened) for opened in pages]
    placed: list[_Placed] = []
    results = list(results)
    for number, (opened, scope) in enumerate(zip(pages, scopes, strict=True)):
        fields, found, notes = await compute(partial(_look_through, request, opened, scope, number), chars=opened.chars)
        fields["notes"] = tidy_notes(results[number].notes, notes)
        results[number] = results[number].model_copy(update=fields)
        placed += found
    if request.questions:
        placed += await _ranked(context, request, [scope.source for scope in scopes], results)
    placed = [replace(each, passage=scopes[each.page].in_page(each.passage)) for each in placed]

    # Every question and string gets its best passage before any gets its second.
    in_turn = sorted(placed, key=lambda each: each.rank)
    if request.max_chars:
        in_turn = _within(in_turn, request.max_chars)

    # Filling a budget from several pages is a choice of passages and no cut, and a note on each page would use it up.
    notes_cuts = bool(request.find) or not (request.max_tokens and request.wants_list)

    def build(count: int) -> list[PageResult]:
        return _filled(results, placed, in_turn[:count], notes_cuts=notes_cuts)

    return build(largest_fitting(context, request, build, len(in_turn), least=0))


def _look_through(
    request: ScrapeRequest, opened: OpenedPage, scope: Scope, number: int
) -> tuple[dict[str, object], list[_Placed], list[str]]:
    """A page's answers and matches, still without their passages; the passages for its matches; and notes."""
    document = opened.page.document
    fields: dict[str, object] = {}
    placed = []
    notes: list[str] = []
    if request.section and len(opened.places) != 1:
        notes.append(f"section names {counted(len(opened.places), 'place')}, so the whole page was searched")
    if request.questions:
        # It compiles many patterns, which a plain search should not wait for.
        from searchport.citations.verify.page import not_on_page

        stated = " ".join(vars(document.metadata).values())
        lacking = not_on_page(request.questions, f"{document.title}\n{stated}\n{document.markdown}\n{document.trimmed}")
        fields["answers"] = [
            Answer(question=clip(question, ECHO_CHARS), passages=[], not_on_page=absent)
            for question, absent in zip(request.questions, lacking, strict=True)
        ]
    if request.find:
        finder = Finder(scope.document, scope.outline)
        matches: list[Match] = []
        for wanted in request.find:
            try:
                findings = finder.find(wanted, request.max_passages)
            except TooRepetitive:
                notes.append(f"find gave up on {clip(wanted, 40)!r}, whose start the page repeats; give another part")
                continue
            index = len(matches)
            matches.append(Match(find=clip(wanted, ECHO_CHARS), count=findings.count, passages=[], scope=scope.wording))
            for rank, excerpt in enumerate(findings.excerpts):
                placed.append(_Placed(number, "matches", index, rank, _excerpt_passage(scope, excerpt)))
        fields["matches"] = matches
    return fields, placed, notes


def _excerpt_passage(scope: Scope, excerpt: Excerpt) -> Passage:
    source = scope.source
    if excerpt.trimmed:
        source = Source(source.url, markdown=scope.document.trimmed)
        passage = replace(passage_at(source, excerpt.start, excerpt.end, (_OUTSIDE,)), offset=None)
    else:
        passage = passage_at(source, excerpt.start, excerpt.end, scope.outline.path_at(excerpt.start))
    # Without a mark, half a sentence would pass for a whole one.
    ends_a_line = excerpt.end == len(source.markdown) or "\n" in source.markdown[excerpt.end - 1 : excerpt.end + 1]
    if ends_a_line or passage.text.endswith(_SENTENCE_ENDS):
        return passage
    return replace(passage, text=f"{passage.text} …")


async def _ranked(
    context: ToolContext, request: ScrapeRequest, sources: list[Source], results: list[PageResult]
) -> list[_Placed]:
    """Each question's passages, ranked across all the pages."""
    ranker = context.services.ranker
    questions = list(request.questions)
    # Two addresses can lead to one page.
    page_numbers = {source.url: number for number, source in reversed(list(enumerate(sources)))}
    distinct = [sources[number] for number in sorted(page_numbers.values())]
    if request.max_tokens:
        beside = estimate_tokens(text_with(context, request, results))
        if request.wants_list:
            # Only the pages that are quoted get a title and a footer, and which those are is not known yet.
            beside += min(_TOKENS_ROUND_A_PAGE * len(results), request.max_tokens // 4)
        budget = max(request.max_tokens - beside, _LEAST_TOKENS)
        answers = await ranker.fill_each(context.call, distinct, questions, max_tokens=budget)
    else:
        answers = await ranker.top(
            context.call, distinct, questions, count=request.max_passages, max_words=request.max_chunk_words
        )
    context.notes += answers.notes

    placed = []
    for index, quoted in enumerate(answers.by_question):
        found = [(page_numbers[source.url], passage) for source in quoted for passage in source.passages]
        scores = sorted((passage.score for _, passage in found), reverse=True)
        placed += [_Placed(page, "answers", index, scores.index(passage.score), passage) for page, passage in found]
    return placed


def _within(in_turn: list[_Placed], max_chars: int) -> list[_Placed]:
    """The leading passages whose text stays within `max_chars`. One that serves two questions counts once."""
    sizes: dict[tuple[int, str], int] = {}
    for count, each in enumerate(in_turn):
        sizes[each.page, each.passage.id] = len(each.passage.text)
        if sum(sizes.values()) > max_chars:
            clipped = replace(each.passage, text=clip(each.passage.text, max_chars))
            return in_turn[:count] or [replace(each, passage=clipped)]
    return in_turn


def _filled(
    results: list[PageResult], placed: list[_Placed], kept: list[_Placed], *, notes_cuts: bool
) -> list[PageResult]:
    """The results with the kept passages in them, in the order in which they were ranked or stand in the page."""
    order = {(each.page, each.field, each.index, each.passage.id): at for at, each in enumerate(placed)}
    passages: dict[tuple[int, str, int], list[Passage]] = {}
    for each in sorted(kept, key=lambda each: order[each.page, each.field, each.index, each.passage.id]):
        passages.setdefault((each.page, each.field, each.index), []).append(each.passage)

    wanted = {(each.page, each.field, each.index) for each in placed}
    filled = []
    for number, result in enumerate(results):
        update: dict[str, object] = {}
        for field in ("answers", "matches"):
            if entries := getattr(result, field):
                update[field] = [
                    _with_passages(entry, passages.get((number, field, index), []), (number, field, index) in wanted)
                    for index, entry in enumerate(entries)
                ]
        left_out = sum(each.page == number for each in placed) - sum(each.page == number for each in kept)
        if left_out and notes_cuts:
            note = f"{counted(left_out, 'passage')} did not fit; ask for less at once, or raise max_chars or max_tokens"
            update["notes"] = tidy_notes(result.notes, [note])
        filled.append(result.model_copy(update=update))
    return filled


def _with_passages(entry: Answer | Match, passages: list[Passage], had_any: bool) -> Answer | Match:
    update: dict[str, object] = {"passages": passages}
    if isinstance(entry, Answer):
        update["left_out"] = had_any and not passages
    return entry.model_copy(update=update)
