"""Deciding what to search for: as the caller says, else as a model does, else from the question's own words."""

from searchport.errors import BudgetError, Failure, NoAnswer, ProviderError
from searchport.research import prompts, queries
from searchport.research.evidence import brief_tokens
from searchport.research.library import Library
from searchport.research.models import Models
from searchport.research.request import Request
from searchport.research.run import Run
from searchport.research.searching import Searching
from searchport.util.text import clip, one_line

_LISTED_CHARS = 500


class MisconfiguredModels(Exception):
    """Every model has a wrong id or key, so the report that the searches are for could not be written."""


class Planner:
    def __init__(self, models: Models, searching: Searching) -> None:
        self._models = models
        self._searching = searching

    async def first_round(self, run: Run) -> list[str]:
        """The queries. There are none when named pages, or an earlier job's evidence, are all that is needed.

        Raises `MisconfiguredModels` before anything is searched.
        """
        request = run.request
        if request.queries:
            return _as_searched_before(run, queries.new_queries(request.queries) or list(request.queries))
        has_evidence = bool(request.named_urls or request.earlier)
        if has_evidence and not queries.key_words(request.words):
            return []

        planned = await self._ask_for_plan(run)
        if planned or (planned == [] and has_evidence):
            return _as_searched_before(run, queries.new_queries(planned)[: run.depth.searches])
        if planned == []:
            run.notes.append("the model's plan held no usable query, so the question itself was searched")
        return await self._own_plan(run)

    async def second_round(self, run: Run, library: Library) -> list[str]:
        """Queries for what the first round left open."""
        count = run.depth.extra_searches
        if self._models.usable:
            # What the model reads here can end up in a query.
            public = library.public()
            try:
                answer = await self._models.ask_about(run, public, brief_tokens(run), prompts.review, retry=False)
            except (NoAnswer, BudgetError) as error:
                run.notes.append(f"the review step went on without a model: {error}")
            else:
                proposed = prompts.queries_in(answer.completion.text)
                return _as_searched_before(run, queries.new_queries(proposed, run.state.queries)[:count])
        # A caller who has planned the searches has no use for an engine's guesses.
        if run.request.queries:
            return []
        return await self._suggestions(run, count)

    async def _ask_for_plan(self, run: Run) -> list[str] | None:
        """None when no model answered. The note shows while the job works."""
        if not self._models.usable:
            return None
        try:
            completion = await self._models.ask(run, prompts.plan(run))
        except (NoAnswer, BudgetError) as error:
            if isinstance(error, NoAnswer) and all(map(_is_wrong_setting, error.causes.values())):
                raise MisconfiguredModels(str(error)) from None
            run.notes.append(f"the plan step went on without a model: {error}")
            await run.checkpoint()
            return None
        return queries.new_queries(prompts.queries_in(completion.text))

    async def _own_plan(self, run: Run) -> list[str]:
        """What the question asks, and while there is room, what the engine suggests for its first query."""
        request = run.request
        question = "\n".join(_searchable(request, line) for line in request.query.splitlines())
        earlier = request.earlier.question if request.earlier else ""
        own = queries.from_question(question, earlier) or [queries.as_query(request.redacted(request.query))]
        if len(own) > run.depth.searches and own[0] == one_line(question):
            # There is no room for both the question and its parts.
            own = own[1:]
        unsearched = ", ".join(f'"{query}"' for query in own[run.depth.searches :])
        if unsearched:
            limit = f"depth={request.depth} allows {run.depth.searches} searches"
            run.state.missing.append(f"{limit}, so there was none for {clip(unsearched, _LISTED_CHARS)}")
        own = _as_searched_before(run, own[: run.depth.searches])

        run.state.queries = own
        if len(own) == run.depth.searches:
            return own
        await self._searching.search(run, own[:1])
        return own + await self._suggestions(run, run.depth.searches - len(own))

    async def _suggestions(self, run: Run, count: int) -> list[str]:
        related = queries.on_topic(await self._searching.related(run), " ".join(run.parts))
        chosen = _as_searched_before(run, queries.new_queries(related, run.state.queries)[:count])
        run.state.suggested += chosen
        return chosen


def _is_wrong_setting(cause: Exception) -> bool:
    return isinstance(cause, ProviderError) and cause.kind in (Failure.BAD_MODEL, Failure.BAD_KEY)


def _searchable(request: Request, line: str) -> str:
    """A line of the question. Without its links it would no longer be a sentence, so only its key words are left."""
    words = request.without_links(line)
    if words == line:
        return line
    return " ".join(queries.key_words(words))


def _as_searched_before(run: Run, planned: list[str]) -> list[str]:
    """The queries, each in an earlier job's spelling if it has one, so that its search is not paid for again."""
    earlier = {queries.query_key(query): query for query in run.inherited.queries}
    return [earlier.get(queries.query_key(query), query) for query in planned]
