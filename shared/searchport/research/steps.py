"""The research job: plan, search, resolve, read, at `deep` review and go round once more, then write."""

import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from searchport.errors import BudgetError, NoAnswer, PageError
from searchport.jobs.step import End, Kind, Next, Step
from searchport.links.resolve import Resolver
from searchport.providers.models import Prompt
from searchport.providers.results import Result
from searchport.research import context, prompts
from searchport.research.evidence import DEPTHS, Depth, Evidence
from searchport.research.models import Models
from searchport.research.write_up import WriteUp
from searchport.util import urls
from searchport.util.clock import MINUTE
from searchport.util.text import counted

_PAGES_PER_FOLLOW_UP = 2
# Long enough for Serper's slowest answer and one `retryAfter` of 90 s. Other pages stand in after that.
_RESOLVE_SECONDS = 150
_ANGLES = ("explained", "evidence data", "limitations criticism", "comparison", "latest", "examples", "best practices")
# A full stop after a short word, as in "vs." or "U.S.", seldom ends a sentence.
_SENTENCE_END = re.compile(r"(?<=[?!])\s+|(?<=\w{4}\.)\s+(?=[^a-z])|(?<=[。？！])")


class Research(Kind):
    """The request is the `deep_research` tool's arguments."""

    def __init__(
        self, evidence: Evidence, resolver: Resolver, writers: Models, write_up: WriteUp, max_wait: int
    ) -> None:
        self._evidence, self._resolver, self._writers, self._write_up = evidence, resolver, writers, write_up
        self._resolve_seconds = min(max_wait, _RESOLVE_SECONDS)

    @property
    def steps(self) -> Mapping[str, Callable[[Step], Awaitable[Next | End]]]:
        return {
            "plan": self._plan,
            "search": self._search,
            "resolve": self._resolve,
            "read": self._read,
            "review": self._review,
            "write": self._write,
        }

    def time_limit(self, request: dict[str, Any]) -> float:
        return 25 * MINUTE

    async def salvage(self, step: Step) -> dict[str, Any] | None:
        return await self._write_up.salvage(step)

    async def _plan(self, step: Step) -> Next:
        count = _depth(step).searches
        await self._write_up.keep_in_hand(step)
        planned = await self._model_queries(step, prompts.plan(context.question(step), count, context.today(step)))
        if planned == []:
            step.job.notes.append("the model's plan held no usable query, so the question itself was searched")
        queries = _new([], planned or await self._own_plan(step), count) or [prompts.as_query(context.question(step))]
        step.job.state |= {"queries": queries, "round": queries, "pages": _depth(step).pages, "tried": []}
        return Next("search", f"running {counted(len(queries), 'search')}")

    async def _own_plan(self, step: Step) -> list[str]:
        """The question itself, then what the engine suggests for it, then common angles on it."""
        own = [context.question(step)]
        if prompts.as_query(context.question(step)) != context.question(step):
            sentences = [each for each in _SENTENCE_END.split(context.question(step)) if each.strip()]
            own = sorted(sentences, key=lambda each: (not each.endswith(("?", "？")), -len(each)))
        step.job.state["queries"] = own = [prompts.as_query(each) for each in own[: _depth(step).searches - 1]]
        await self._evidence.search(step, own[:1])
        subject = " ".join(own[0].rstrip("?.").split()[:15])
        angles = [f"{subject} {angle}" for angle in _ANGLES] if subject.isascii() else []
        return [*own, *map(prompts.as_query, (*await self._evidence.related(step), *angles))]

    async def _search(self, step: Step) -> Next:
        state = step.job.state
        failures = await self._evidence.search(step, state["round"])
        state["causes"] = list(dict.fromkeys(map(str, failures.values())))
        for cause in state["causes"]:
            failed = ", ".join(f'"{text}"' for text, error in failures.items() if str(error) == cause)
            context.missing(step).append(f"the search for {failed} failed: {cause}")
        state |= {"resolve_until": step.clock() + self._resolve_seconds, "failures": 0}
        if hidden := sum(urls.is_goto(each.url) for each in (await self._unread(step))[: state["pages"]]):
            return Next("resolve", f"resolving {counted(hidden, 'link')}")
        return Next("read", "reading pages")

    async def _resolve(self, step: Step) -> Next:
        # Those that may stand in for a failed page are resolved too: it is free, and takes no longer.
        links = [each.url for each in await self._unread(step) if urls.is_goto(each.url)]
        if wait := await self._resolver.attempt(step, links, step.job.state["resolve_until"]):
            return Next("resolve", f"waiting {wait:.0f} s for Google to release links", wait)
        if left := sum(urls.is_goto(each.url) for each in await self._unread(step)):
            step.job.notes.append(f"{counted(left, 'unresolved link')} left out: {step.job.state['unresolved']}")
        return Next("read", "reading pages")

    async def _read(self, step: Step) -> Next:
        state = step.job.state
        unread = [each for each in await self._unread(step) if not urls.is_goto(each.url)]
        chosen, spare = unread[: state["pages"]], unread[state["pages"] :]
        failures = await self._evidence.read(step, chosen)
        # One more wave takes the next best pages in place of those that failed.
        chosen += spare[: len(failures)]
        failures |= await self._evidence.read(step, spare[: len(failures)])
        state["tried"] += [each.url for each in chosen]
        gone = [url for url, error in failures.items() if isinstance(error, PageError) and error.conclusive]
        state["gone"] = [*state.get("gone", ()), *gone]
        step.job.notes += [f"not used: {url} ({error})" for url, error in failures.items()]
        again = _depth(step).follow_ups and state["round"] == state["queries"]
        return Next("review", "looking for what is missing") if again else Next("write", "writing the report")

    async def _review(self, step: Step) -> Next:
        state, count = step.job.state, _depth(step).follow_ups
        sources, _ = await self._evidence.sources(step)
        proposed = await self._model_queries(
            step, prompts.gaps(context.question(step), state["queries"], sources, count)
        )
        queries = _new(state["queries"], await self._evidence.related(step) if proposed is None else proposed, count)
        if not queries:
            return Next("write", "writing the report")
        state |= {"queries": state["queries"] + queries, "round": queries, "pages": _PAGES_PER_FOLLOW_UP * len(queries)}
        return Next("search", f"running {counted(len(queries), 'more search')}")

    async def _write(self, step: Step) -> End:
        return await self._write_up.write(step)

    async def _unread(self, step: Step) -> list[Result]:
        tried = set(map(urls.canonical, step.job.state["tried"]))
        results = await self._evidence.candidates(step, step.job.state["round"])
        return [each for each in results if urls.canonical(each.url) not in tried]

    async def _model_queries(self, step: Step, prompt: Prompt) -> list[str] | None:
        """None when no model answered. The job can plan without one, so a failure is not retried."""
        if not self._writers.models:
            return None
        try:
            return prompts.queries_in((await self._writers.ask(step, prompt, retry=False)).text)
        except (NoAnswer, BudgetError) as error:
            step.job.notes.append(f"the {step.job.step} step went on without a model: {error}")
            return None


def _new(used: list[str], queries: Iterable[str], count: int) -> list[str]:
    seen = {text.casefold().strip("?. "): text for text in used}
    for text in queries:
        if any(map(str.isalnum, text)):
            seen.setdefault(text.casefold().strip("?. "), text)
    return [text for text in seen.values() if text not in used][:count]


def _depth(step: Step) -> Depth:
    return DEPTHS[step.job.request["depth"]]
