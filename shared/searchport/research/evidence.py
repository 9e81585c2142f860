"""What a research job gathers: searches, then the best passages of the best pages. Each is paid for once."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain, zip_longest
from typing import Any

from searchport.citations.drafts import Source
from searchport.errors import PageError, PageFailure, SearchportError, StoreError
from searchport.jobs.step import Step
from searchport.links.targets import Links
from searchport.pages.service import PageService
from searchport.passages.ranker import PassageRanker
from searchport.providers.query import Query
from searchport.providers.results import Result
from searchport.research import context
from searchport.search.fusion import distinct, fuse
from searchport.search.service import SearchService
from searchport.search.stored import allowed
from searchport.util import urls
from searchport.util.dates import Freshness
from searchport.util.locales import language
from searchport.util.text import chars_within, tokens, without_links

# The most evidence that a prompt holds, as `text.tokens` counts it.
EVIDENCE_TOKENS = 30_000
_PASSAGES_PER_PAGE = 4
_PASSAGE_WORDS = 150
_PAGE_SECONDS = 25
# With fewer pages read than this, search snippets fill in.
_ENOUGH_PAGES = 3
_MOST_SNIPPETS = 8


@dataclass(frozen=True)
class Depth:
    searches: int
    results: int
    pages: int
    # The searches of a second round.
    follow_ups: int = 0


DEPTHS = {"basic": Depth(3, 3, 5), "standard": Depth(5, 5, 8), "deep": Depth(8, 7, 12, follow_ups=3)}


class Evidence:
    def __init__(self, searches: SearchService, links: Links, pages: PageService, answers: PassageRanker) -> None:
        self._searches, self._links, self._pages, self._answers = searches, links, pages, answers

    async def search(self, step: Step, queries: list[str]) -> dict[str, SearchportError]:
        """Runs the searches. Gives the failures by query."""
        return await _each(step, "search", {text: partial(self._search, step, text) for text in queries})

    async def related(self, step: Step) -> list[str]:
        """What the search engines suggested beside the job's queries."""
        return [text for found in await _saved(step, "search", step.job.state["queries"]) for text in found["related"]]

    async def candidates(self, step: Step, queries: list[str]) -> list[Result]:
        """The results of these queries, best first, with the links that are known resolved."""
        found = await _saved(step, "search", queries)
        lists = [[Result(**each | {"providers": ()}) for each in one["results"]] for one in found]
        known = await self._links.known([each.url for each in chain(*lists) if urls.is_goto(each.url)])
        results = fuse([[replace(each, url=known.get(each.url, each.url)) for each in one] for one in lists])
        return [each for each in results if _allowed(step, each) is not False]

    async def read(self, step: Step, results: list[Result]) -> dict[str, SearchportError]:
        """Reads the pages. Gives the failures by URL."""
        return await _each(step, "read", {each.url: partial(self._read, step, each) for each in results})

    async def sources(self, step: Step) -> tuple[list[Source], int]:
        """The numbered sources so far, and how many of them are pages that were read."""
        state = step.job.state
        candidates = await self.candidates(step, state.get("queries", []))
        # A step that broke has read pages without recording that it tried them.
        asked = list(dict.fromkeys([*state.get("tried", ()), *(each.url for each in candidates)]))
        pages = await _saved(step, "read", asked)
        results = distinct(Result(page["title"], page["url"], page["text"], page["date"]) for page in pages)
        if len(results) < _ENOUGH_PAGES:
            unusable = {*state.get("gone", ()), *(page["asked"] for page in pages)}
            usable = [each for each in candidates if each.url not in unusable and not urls.is_redirect(each.url)]
            snippets = [replace(each, title=f"{each.title} (search snippet)") for each in usable if each.snippet]
            results += snippets[:_MOST_SNIPPETS]
        return _numbered(results), len(pages)

    async def _search(self, step: Step, text: str) -> dict[str, Any]:
        request = step.job.request
        query = Query(
            text,
            country=request["country"],
            search_lang=request["search_lang"] and language(request["search_lang"]),
            freshness=request["freshness"] and Freshness.parse(request["freshness"]),
            include_domains=tuple(request["include_domains"]),
            exclude_domains=tuple(request["exclude_domains"]),
        )
        outcome = (await self._searches.search(step.call, query)).outcome
        step.job.notes += outcome.notes
        asked = [each["question"] for each in outcome.blocks.get("people_also_ask", ()) if "question" in each]
        results = [asdict(replace(each, extras={})) for each in outcome.results[: DEPTHS[request["depth"]].results]]
        return {"results": results, "related": asked + outcome.blocks.get("related_searches", [])}

    async def _read(self, step: Step, result: Result) -> dict[str, Any]:
        call = step.call.part(_PAGE_SECONDS)
        page, _ = await self._pages.read(call, result.url)
        if _allowed(step, Result("", page.url)) is False:
            raise PageError(PageFailure.REFUSED, "refused: it redirects outside the domain filter")
        questions = [context.question(step), " ".join(step.job.state["round"])]
        ranked, _ = await self._answers.best(call, page, questions, count=_PASSAGES_PER_PAGE, max_words=_PASSAGE_WORDS)
        in_turn = dict.fromkeys(each.passage.text for each in chain(*zip_longest(*ranked)) if each)
        # Link targets are not evidence, and a page must not be able to plant one in the report.
        if not (text := without_links("\n\n".join(list(in_turn)[:_PASSAGES_PER_PAGE]))):
            raise PageError(PageFailure.UNREADABLE, "no passage of it matches the question")
        return {
            "asked": result.url,
            "url": page.url,
            "title": page.document.title or result.title,
            "date": result.date,
            "text": text,
        }


def _allowed(step: Step, result: Result) -> bool | None:
    return allowed(result, tuple(step.job.request["include_domains"]), tuple(step.job.request["exclude_domains"]))


def _numbered(results: list[Result]) -> list[Source]:
    """Sources within the prompt's room. A long one is cut before a short one is."""
    texts = [f"Published {each.date}\n\n{each.snippet}" if each.date else each.snippet for each in results]
    room, sizes = EVIDENCE_TOKENS, sorted(map(tokens, texts))
    while sizes and sizes[0] * len(sizes) <= room:
        room -= sizes.pop(0)
    share = room // len(sizes) if sizes else EVIDENCE_TOKENS
    pairs = enumerate(zip(results, texts, strict=True), 1)
    return [Source(n, each.title, each.url, text[: chars_within(text, share)]) for n, (each, text) in pairs]


async def _saved(step: Step, kind: str, names: list[str]) -> list[Any]:
    return list((await step.saved([f"{kind} {name}" for name in names])).values())


async def _each(step: Step, kind: str, work: dict[str, Callable[[], Awaitable[Any]]]) -> dict[str, SearchportError]:
    """Runs the branches in parallel. All of them finish, and are saved, before a crash in one is raised."""
    branches = (step.once(f"{kind} {name}", each) for name, each in work.items())
    outcomes = await asyncio.gather(*branches, return_exceptions=True)
    failures = {}
    for name, outcome in zip(work, outcomes, strict=True):
        if isinstance(outcome, SearchportError) and not isinstance(outcome, StoreError):
            failures[name] = outcome
        elif isinstance(outcome, BaseException):
            raise outcome
    return failures
