"""The last step of research: a written report if a model gives one, and otherwise a brief."""

from dataclasses import asdict, replace
from typing import Any

from searchport.errors import BudgetError, NoAnswer
from searchport.jobs.records import COMPLETED, FAILED, PARTIAL
from searchport.jobs.step import End
from searchport.research import prompts, report
from searchport.research.evidence import Evidence, Selector, brief_tokens, writer_tokens
from searchport.research.library import Library
from searchport.research.models import Models
from searchport.research.report import Draft
from searchport.research.request import without_secret
from searchport.research.run import Run
from searchport.util import urls
from searchport.util.text import counted

# A request is reserved at a high estimate of its tokens, which can be twice the close one that evidence is cut by.
_RESERVATION_FACTOR = 2
# The rules, the question, the caller's instructions and an earlier report.
_FRAMING_TOKENS = 5000
_PROMPT_CUT = (
    "the model's server dropped part of the evidence, for lack of context; set SEARCH_OPENAI_CONTEXT_TOKENS to its size"
)
_TRY_AGAIN = "for a report from these pages later, repeat the request with this job_id as follow_up"
_RESTRICTED = "a provider's terms forbid keeping its snippets, so the sources lack the passages that came from those"


class _NoReport(Exception):
    """Why no model's report can be used."""


class WriteUp:
    def __init__(self, models: Models, selector: Selector) -> None:
        self._models = models
        self._selector = selector

    async def keep_in_hand(self, run: Run) -> None:
        """Sets the report's price aside, so that nothing else can use it up first."""
        if self._models.usable:
            sent = _RESERVATION_FACTOR * writer_tokens(run) + _FRAMING_TOKENS
            await run.step.set_aside(self._models.highest_price(sent, prompts.REPORT_TOKENS))

    async def write(self, run: Run, library: Library) -> End:
        if not self._models.usable:
            why = f"no model is set up (any of {self._models.switches})"
            return await self._end_with_brief(run, library, why, expected=True)

        evidence = await self._models.evidence(run, library, writer_tokens(run))
        if not evidence.sources:
            return _no_evidence(run)
        await run.step.release()
        try:
            draft, evidence = await self._written(run, library)
        except _NoReport as why:
            run.notes.append(_TRY_AGAIN)
            return await self._end_with_brief(run, library, str(why), expected=False)
        return _end(run, library, evidence, draft, whole=True)

    async def salvage(self, run: Run, library: Library) -> dict[str, Any] | None:
        evidence = await self._brief_evidence(run, library.local())
        if not evidence.sources:
            return None
        draft = report.brief(run, library, evidence, "the job stopped before a report was written")
        return _result(run, library, draft, run.state.missing + _uncovered(run, evidence))

    async def _written(self, run: Run, library: Library) -> tuple[Draft, Evidence]:
        try:
            answer = await self._models.ask_about(run, library, writer_tokens(run), prompts.report, retry=True)
        except (NoAnswer, BudgetError) as error:
            raise _NoReport(f"no model answered ({error})") from None

        completion = answer.completion
        draft = await report.written(run, completion.text, answer.evidence)
        if not draft.sources:
            raise _NoReport(completion.cause or "the model cited no source")
        if completion.cut_short:
            run.state.missing.append(f"{completion.cause}, so the report ends early")
        if completion.prompt_cut:
            run.state.missing.append(_PROMPT_CUT)
        if answer.shortfall:
            run.notes.append(answer.shortfall)
        return draft, answer.evidence

    async def _end_with_brief(self, run: Run, library: Library, why: str, *, expected: bool) -> End:
        evidence = await self._brief_evidence(run, library)
        if not evidence.sources:
            return _no_evidence(run)
        run.notes.append(f"this is a brief of passages, not a written report: {why}")
        if run.request.instructions:
            run.notes.append("instructions were not applied, as no model wrote the report")
        # The settings are for the owner, and the note names them. The brief need not repeat them.
        reason = "no model is set up" if expected else why
        return _end(run, library, evidence, report.brief(run, library, evidence, reason), whole=expected)

    async def _brief_evidence(self, run: Run, library: Library) -> Evidence:
        """A brief is stored, so it quotes only what may be. If that is nothing, it still lists the addresses."""
        evidence = await self._selector.select(run, library.storable(), brief_tokens(run))
        if evidence.sources or not library.restricted:
            return evidence
        evidence = await self._selector.select(run, library, brief_tokens(run))
        run.notes.append(_RESTRICTED)
        return replace(evidence, sources=report.without_restricted(evidence.sources, library))


def _end(run: Run, library: Library, evidence: Evidence, draft: Draft, *, whole: bool) -> End:
    missing = run.state.missing + _uncovered(run, evidence)
    missing += _unquoted(library, evidence) + _few_pages(run, library, evidence)
    notes = missing + evidence.notes
    if library.expired:
        notes.append(f"the earlier research's {counted(len(library.expired), 'oldest page')} had expired")
    if report.without_restricted(draft.sources, library) != draft.sources:
        notes.append(_RESTRICTED)
    for source in draft.sources:
        if source.url in library.pages:
            notes += [f"{urls.host(source.url)}: {note}" for note in library.pages[source.url].notes]
    status = COMPLETED if whole and not missing else PARTIAL
    return End(status, f"{counted(len(draft.sources), 'source')} cited", _result(run, library, draft, missing), notes)


def _result(run: Run, library: Library, draft: Draft, missing: list[str]) -> dict[str, Any]:
    return {
        "report": draft.finished(missing),
        "sources": [asdict(source) for source in report.without_restricted(draft.sources, library)],
        "flagged": [asdict(flag) for flag in draft.flagged],
        "inventory": asdict(library.inventory(run)),
    }


def _no_evidence(run: Run) -> End:
    progress = "no evidence was found, so no report was written"
    if run.state.causes:
        progress += f" ({'; '.join(run.state.causes)})"
    return End(FAILED, progress)


def _uncovered(run: Run, evidence: Evidence) -> list[str]:
    """The parts with no evidence, less those whose failed search has been reported already."""
    return [f'no evidence was found for "{part}"' for part in evidence.uncovered if part not in run.state.failed]


def _unquoted(library: Library, evidence: Evidence) -> list[str]:
    """The named pages that were read, but have no text or found no room."""
    quoted = {source.url for source in evidence.sources}
    unquoted = [source.url for source in library.named if source.url not in quoted]
    return [f"{without_secret(url)} was read, but none of it is in the evidence" for url in unquoted]


def _few_pages(run: Run, library: Library, evidence: Evidence) -> list[str]:
    if not any(source.url in library.pages for source in evidence.sources):
        return ["no page gave evidence, so the evidence is search snippets alone"]
    tried = len(run.state.tried)
    useful = tried - len(run.state.wasted)
    if 2 * useful < tried:
        return [f"only {useful} of the {tried} pages tried gave evidence"]
    return []
