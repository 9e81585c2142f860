"""Choosing the passages that a report rests on, within a budget of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from searchport.passages.blocks import headings
from searchport.passages.chunks import chunks
from searchport.passages.layout import sources_text
from searchport.passages.ranker import PassageRanker
from searchport.passages.tokens import estimate_tokens
from searchport.passages.types import Passage, QuotedSource, Source
from searchport.research import coverage, queries
from searchport.research.library import Library
from searchport.research.run import Run

# The budget of a brief, whose reader is the caller's own model. A writer gets more, since only its report is passed on.
_TOKENS_PER_SEARCH = 700
# A planner's queries overlap, but each of the caller's may be a question of its own.
_TOKENS_PER_OWN_QUERY = 2000
_TOKENS_PER_NAMED_PAGE = 1500
_MAX_BRIEF_TOKENS = 9000
_WRITER_FACTOR = 2

# The part of the budget that is kept for pages of which the ranking takes nothing, and what one of them gets.
_CORROBORATION_SHARE = 0.15
_MIN_CORROBORATION_TOKENS = 60
_MAX_CORROBORATION_TOKENS = 200
_WHOLE_PAGE_PASSAGE_WORDS = 1000
_MAX_OUTLINE_QUESTIONS = 12
# No text that fits a budget has more characters than this for each token.
_MAX_CHARS_PER_TOKEN = 12
_SNIPPET_LABEL = " (search snippet)"


@dataclass(frozen=True)
class Evidence:
    """Numbered sources: the named pages, and then the others in the order of the queries that found them."""

    sources: list[QuotedSource]
    # For each part of the question, the numbers of the sources that bear on it.
    by_part: dict[str, list[int]]
    notes: list[str]

    @property
    def tokens(self) -> int:
        return _size(self.sources)

    @property
    def uncovered(self) -> list[str]:
        return [part for part, numbers in self.by_part.items() if not numbers]


def brief_tokens(run: Run) -> int:
    named = len(run.request.named_urls) + len(run.inherited.named)
    return min(_search_tokens(run) + named * _TOKENS_PER_NAMED_PAGE, _MAX_BRIEF_TOKENS)


def writer_tokens(run: Run) -> int:
    return _WRITER_FACTOR * brief_tokens(run)


class Selector:
    def __init__(self, ranker: PassageRanker) -> None:
        self._ranker = ranker

    async def select(self, run: Run, library: Library, max_tokens: int) -> Evidence:
        """The best passages, with a share for each named page and for each part of the question."""
        notes: list[str] = []
        named = await self._from_named(run, library, max_tokens, notes)
        found = await self._from_found(run, library, max_tokens - _size(named), notes)
        ordered = named + _in_query_order(run, library, found)

        sources = [replace(source, n=n) for n, source in enumerate(ordered, 1)]
        by_part = coverage.sources_by_query(run.parts, sources, library.found_by)
        return Evidence([_labelled(source, library) for source in sources], by_part, list(dict.fromkeys(notes)))

    async def _from_named(self, run: Run, library: Library, max_tokens: int, notes: list[str]) -> list[QuotedSource]:
        """Each named page by itself, so that none is crowded out. What a short one leaves goes to the longer."""
        room = max_tokens
        if library.found:
            weight = len(library.named) * _TOKENS_PER_NAMED_PAGE
            room = max_tokens * weight // (weight + _search_tokens(run))

        quoted: dict[str, list[QuotedSource]] = {}
        for source in sorted(library.named, key=lambda source: len(source.markdown)):
            share = room // (len(library.named) - len(quoted))
            quoted[source.url] = _whole(source, share) or await self._from_long_page(run, source, share, notes)
            room -= _size(quoted[source.url])
        return [each for source in library.named for each in quoted[source.url]]

    async def _from_long_page(self, run: Run, source: Source, max_tokens: int, notes: list[str]) -> list[QuotedSource]:
        questions = _questions(run)
        page_notes = []
        if not run.state.queries:
            # The page is itself the subject, as in "summarise this", so all of it should be heard from.
            questions += _outline(source)
            page_notes.append("too long to be given whole, so passages were chosen from it")
        quoted = await self._fill(run, [source], questions, max_tokens, page_notes)
        notes += [f"{source.url}: {note}" for note in page_notes]
        return quoted

    async def _from_found(self, run: Run, library: Library, max_tokens: int, notes: list[str]) -> list[QuotedSource]:
        questions = _questions(run)
        pooled_tokens = int(max_tokens * (1 - _CORROBORATION_SHARE))
        quoted = await self._fill(run, library.found, questions, pooled_tokens, notes)

        # The ranking leaves out a page that only repeats another, but that sources agree is worth reporting.
        taken = {source.url for source in quoted}
        left_out = [source for source in library.found if source.url in library.pages and source.url not in taken]
        for position, source in enumerate(left_out):
            room = max_tokens - _size(quoted)
            share = max(room // (len(left_out) - position), _MIN_CORROBORATION_TOKENS)
            if share > room:
                break
            quoted += await self._corroboration(run, source, questions, min(share, _MAX_CORROBORATION_TOKENS))
        return quoted

    async def _corroboration(
        self, run: Run, source: Source, questions: list[str], max_tokens: int
    ) -> list[QuotedSource]:
        """A page's best passage or two, if any matches. It is too little to be worth paying a reranker for."""
        unshared = replace(source, shareable=False)
        answers = await self._ranker.fill_each(run.call, [unshared], [" ".join(questions)], max_tokens=max_tokens)
        return answers.by_question[0]

    async def _fill(
        self, run: Run, sources: Sequence[Source], questions: list[str], max_tokens: int, notes: list[str]
    ) -> list[QuotedSource]:
        if not sources:
            return []
        quotes = await self._ranker.fill(run.call, sources, questions, max_tokens=max_tokens)
        notes += quotes.notes
        return quotes.sources


def _search_tokens(run: Run) -> int:
    planned = max(run.depth.searches, len(run.parts)) * _TOKENS_PER_SEARCH
    return max(planned, len(run.request.queries) * _TOKENS_PER_OWN_QUERY)


def _questions(run: Run) -> list[str]:
    """What the passages are ranked for. Each gets an equal share."""
    questions = [run.request.words, *run.parts]
    if run.request.earlier:
        # A follow-up such as "make it shorter" has no subject of its own.
        questions.append(run.request.earlier.question)
    return queries.new_queries(questions) or [run.request.redacted(run.request.query)]


def _outline(source: Source) -> list[str]:
    """The page's title and its main headings, spread over its length."""
    found = headings(source.markdown)
    levels = sorted({heading.level for heading in found})[:2]
    titles = [heading.title for heading in found if heading.level in levels]
    stride = len(titles) // _MAX_OUTLINE_QUESTIONS + 1
    return [source.title, *titles[::stride]]


def _whole(source: Source, max_tokens: int) -> list[QuotedSource]:
    """All of a page, or nothing if it does not fit."""
    if len(source.markdown) > max_tokens * _MAX_CHARS_PER_TOKEN:
        return []
    passages = [_without_heading(chunk) for chunk in chunks(source, _WHOLE_PAGE_PASSAGE_WORDS)]
    quoted = [QuotedSource(1, source.title, source.url, source.date, passages)]
    return quoted if passages and _size(quoted) <= max_tokens else []


def _without_heading(chunk: Passage) -> Passage:
    """A chunk opens with its section's heading, which a passage has in `section_path` instead."""
    heading, _, rest = chunk.text.partition("\n\n")
    repeats_the_path = chunk.section_path[-1:] == (heading.lstrip("# "),)
    if not (repeats_the_path and rest) or chunk.offset is None:
        return chunk
    return replace(chunk, text=rest, offset=chunk.offset + len(chunk.text) - len(rest))


def _in_query_order(run: Run, library: Library, sources: list[QuotedSource]) -> list[QuotedSource]:
    """By the query that ranked each highest, and then by that rank."""
    position = {source.url: index for index, source in enumerate(library.found)}
    query_order = {query: index for index, query in enumerate(run.state.queries)}

    def place(source: QuotedSource) -> tuple[int, int]:
        first_query = next(iter(library.found_by.get(source.url, ())), "")
        return query_order.get(first_query, len(query_order)), position[source.url]

    return sorted(sources, key=place)


def _labelled(source: QuotedSource, library: Library) -> QuotedSource:
    if source.url in library.pages:
        return source
    return replace(source, title=source.title + _SNIPPET_LABEL)


def _size(sources: list[QuotedSource]) -> int:
    return estimate_tokens(sources_text(sources))
