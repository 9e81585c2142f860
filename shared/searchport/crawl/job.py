"""The crawl as a kind of job: a `crawl` step that repeats until the pages are in, and then a `report` step."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from searchport.crawl.crawler import Crawler, progress
from searchport.crawl.guest import MAX_WAIT_SECONDS
from searchport.crawl.hosts import Hosts, NotNow
from searchport.crawl.journal import Outcome, Rebuff
from searchport.crawl.plan import MAX_SECONDS, CrawlPlan
from searchport.crawl.result import Results
from searchport.crawl.state import CrawlState
from searchport.crawl.texts import PageTexts
from searchport.errors import StoreError
from searchport.jobs.records import COMPLETED, FAILED, PARTIAL
from searchport.jobs.step import End, Kind, Next, Step, StepFunction, uninterrupted
from searchport.pages.service import PageService
from searchport.passages.ranker import PassageRanker
from searchport.store.codec import load
from searchport.store.protocol import Store
from searchport.util.clock import MINUTE, Clock
from searchport.util.text import counted

# Past the crawl's own limit: time for its last pages and its report, before the job is stopped from outside.
_WRAP_UP_SECONDS = 3 * MINUTE
# Keys of the job's state: the site's host once it is known, and why the crawl ended early if it did.
_HOST = "host"
_CUT_SHORT = "cut_short"
_SHUT_OUT = {
    Rebuff.REFUSAL: "the site is blocking the crawl, or all that is left is closed to it",
    Rebuff.SILENCE: "the site has stopped answering",
}


class Crawl(Kind):
    def __init__(self, pages: PageService, ranker: PassageRanker, store: Store, clock: Clock) -> None:
        self._pages = pages
        self._store = store
        self._texts = PageTexts(pages.cache, clock)
        self._results = Results(self._texts, ranker)

    @property
    def steps(self) -> Mapping[str, StepFunction]:
        return {"crawl": self._crawl, "report": self._report}

    def time_limit(self, request: dict[str, Any]) -> float:
        return MAX_SECONDS + _WRAP_UP_SECONDS

    async def salvage(self, step: Step) -> dict[str, Any] | None:
        state = await _load_state(step)
        if not state.pages_read and not len(state.frontier):
            return None
        result, _ = await self._results.build(step.call, state, free=True)
        step.job.notes.extend(state.notes)
        return result | {"more": True}

    async def _crawl(self, step: Step) -> Next:
        ends_at = step.job.created + MAX_SECONDS
        hosts = Hosts(step.job.id, self._store, step.clock)
        state = None
        try:
            if _HOST in step.job.state:
                # A crawl that has to wait for the host finds out before it reads its whole journal.
                await hosts[step.job.state[_HOST]].wait_until_free(MAX_WAIT_SECONDS)
            state = await _load_state(step)
            await Crawler(step, state, self._pages.fetcher, self._texts, hosts).run(ends_at)
        except NotNow as pause:
            return _after_pause(step, state, pause, ends_at)
        finally:
            # A lease that cannot be given back runs out by itself.
            with suppress(StoreError):
                await uninterrupted(hosts.release())

        if state.shut_out and state.has_more:
            step.job.state[_CUT_SHORT] = _SHUT_OUT[state.shut_out]
        return Next("report", progress(state))

    async def _report(self, step: Step) -> End:
        state = await _load_state(step)
        result, notes = await self._results.build(step.call, state, free=False)
        cut_short = step.job.state.get(_CUT_SHORT, "")
        found = sum("error" not in page for page in result["pages"])
        if not found:
            return End(FAILED, cut_short or _why_nothing(state), notes=notes)

        verb = "listed" if state.plan.list_only else "read"
        summary = f"{verb} {counted(found, 'page')}"
        if cut_short:
            return End(PARTIAL, f"{summary}; {cut_short}", result | {"more": True}, notes)
        return End(COMPLETED, summary, result, notes)


async def _load_state(step: Step) -> CrawlState:
    return await CrawlState.load(load(CrawlPlan, step.job.request), step.saved)


def _after_pause(step: Step, state: CrawlState | None, pause: NotNow, ends_at: float) -> Next:
    if state and state.scope:
        step.job.state[_HOST] = state.scope.host
    so_far = step.job.progress.partition(";")[0]
    if state:
        so_far = progress(state)

    if step.clock() + pause.seconds >= ends_at:
        cause = f"a crawl may take {MAX_SECONDS // MINUTE} minutes"
        if pause.seconds > MAX_WAIT_SECONDS:
            cause += f", and the site asks it to wait {pause.seconds:.0f} s for the next request"
        step.job.state[_CUT_SHORT] = cause
        return Next("report", so_far)
    if str(pause):
        so_far += f"; {pause}"
    return Next("crawl", so_far, pause.seconds)


def _why_nothing(state: CrawlState) -> str:
    for entry in state.pages:
        if entry.outcome is Outcome.FAILED:
            return f"no page could be read: {entry.error}"
    return "no page was found that include_paths and exclude_paths allow"
