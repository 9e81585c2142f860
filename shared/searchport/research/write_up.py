"""The last step of research, and the budget that is kept in hand for it."""

from dataclasses import asdict

from searchport.access.budget import Budget, Reservation
from searchport.access.prices import Prices
from searchport.citations import Source
from searchport.errors import BudgetError, NoAnswer
from searchport.jobs.records import COMPLETED, FAILED, PARTIAL, Job
from searchport.jobs.step import End, Ended, Step
from searchport.providers.models import token_units
from searchport.research import prompts
from searchport.research import report as reports
from searchport.research.evidence import EVIDENCE_TOKENS, Evidence
from searchport.research.models import Models
from searchport.util.text import counted, tokens

_FRAMING_TOKENS = 6000
_NO_MODEL = "no model is set up (OPENROUTER_API_KEY, GEMINI_API_KEY or BEDROCK_MODEL)"


class WriteUp:
    def __init__(self, evidence: Evidence, writers: Models, budget: Budget, prices: Prices) -> None:
        self._evidence, self._writers, self._budget, self._prices = evidence, writers, budget, prices

    async def keep_in_hand(self, step: Step) -> None:
        """Sets the write-up's price aside, so that nothing else can use it up. The searches keep at least half."""
        if not self._writers.models or step.job.in_hand:
            return
        units = token_units(EVIDENCE_TOKENS + _FRAMING_TOKENS + tokens(step.question), prompts.REPORT_TOKENS)
        price = min(self._prices.micros(units), (await self._budget.standing(step.job.caller)).left // 2)
        try:
            held = await self._budget.hold(step.job.caller, "held", price)
        except BudgetError:
            return
        if not await step.records.change(step.job.id, lambda job: setattr(job, "in_hand", asdict(held))):
            await self._budget.release(step.job.caller, held)
            raise Ended

    async def write(self, step: Step) -> End:
        sources, pages = await self._evidence.sources(step)
        if not sources:
            causes = "; ".join(step.job.state.get("causes", ()))
            return End(FAILED, "no evidence was found, so no report was written" + (f" ({causes})" if causes else ""))
        if 2 * pages < len(step.job.state["tried"]):
            rest = "" if pages else ", so the evidence is search snippets alone"
            step.missing.append(f"only {pages} of the {len(step.job.state['tried'])} pages tried gave evidence{rest}")
        result, why = await self._written(step, sources) if self._writers.models else (None, _NO_MODEL)
        whole = not step.missing and (result is not None or not self._writers.models)
        notes = step.missing + ([] if result else [f"this is a brief of passages, not a written report: {why}"])
        result = result or reports.brief(step.question, sources, step.missing, why)
        return End(COMPLETED if whole else PARTIAL, f"{counted(len(result['sources']), 'source')} cited", result, notes)

    async def salvage(self, step: Step) -> reports.Report | None:
        sources, _ = await self._evidence.sources(step)
        why = "the job stopped before a report was written"
        return reports.brief(step.question, sources, step.missing, why) if sources else None

    async def _written(self, step: Step, sources: list[Source]) -> tuple[reports.Report | None, str]:
        """The model's report, or why there is none."""
        await self._release(step)
        try:
            completion = await self._writers.ask(step, prompts.report(step.question, sources, step.today), retry=True)
        except (NoAnswer, BudgetError) as error:
            return None, f"no model answered ({error})"
        if completion.cut_short:
            step.missing.append("the model reached its length limit, so the report ends early")
        # The model was told the date, so it needs no source.
        given = f"{step.question}\n{step.today}"
        return reports.written(completion.text, given, sources, step.missing), "the model cited no source"

    async def _release(self, step: Step) -> None:
        def take(job: Job) -> bool:
            had, job.in_hand = job.in_hand, None
            return had is not None

        if step.job.in_hand and await step.records.change(step.job.id, take):
            await self._budget.release(step.job.caller, Reservation(**step.job.in_hand))
