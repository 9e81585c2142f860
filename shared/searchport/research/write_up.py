"""The last step of research, and the budget that is kept in hand for it."""

from searchport.access.budget import Budget
from searchport.access.prices import Prices
from searchport.citations.drafts import Source
from searchport.errors import BudgetError, NoAnswer
from searchport.jobs.records import COMPLETED, FAILED, PARTIAL
from searchport.jobs.step import End, Step
from searchport.providers.models import token_units
from searchport.research import context, prompts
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
        units = token_units(EVIDENCE_TOKENS + _FRAMING_TOKENS + tokens(context.question(step)), prompts.REPORT_TOKENS)
        await step.set_aside(self._prices.micros(units))

    async def write(self, step: Step) -> End:
        sources, pages = await self._evidence.sources(step)
        if not sources:
            causes = "; ".join(step.job.state.get("causes", ()))
            return End(FAILED, "no evidence was found, so no report was written" + (f" ({causes})" if causes else ""))
        if 2 * pages < len(step.job.state["tried"]):
            rest = "" if pages else ", so the evidence is search snippets alone"
            context.missing(step).append(
                f"only {pages} of the {len(step.job.state['tried'])} pages tried gave evidence{rest}"
            )
        result, why = await self._written(step, sources) if self._writers.models else (None, _NO_MODEL)
        whole = not context.missing(step) and (result is not None or not self._writers.models)
        notes = context.missing(step) + (
            [] if result else [f"this is a brief of passages, not a written report: {why}"]
        )
        result = result or reports.brief(context.question(step), sources, context.missing(step), why)
        return End(COMPLETED if whole else PARTIAL, f"{counted(len(result['sources']), 'source')} cited", result, notes)

    async def salvage(self, step: Step) -> reports.Report | None:
        sources, _ = await self._evidence.sources(step)
        why = "the job stopped before a report was written"
        return reports.brief(context.question(step), sources, context.missing(step), why) if sources else None

    async def _written(self, step: Step, sources: list[Source]) -> tuple[reports.Report | None, str]:
        """The model's report, or why there is none."""
        await step.release()
        try:
            completion = await self._writers.ask(
                step, prompts.report(context.question(step), sources, context.today(step)), retry=True
            )
        except (NoAnswer, BudgetError) as error:
            return None, f"no model answered ({error})"
        if completion.cut_short:
            context.missing(step).append("the model reached its length limit, so the report ends early")
        # The model was told the date, so it needs no source.
        given = f"{context.question(step)}\n{context.today(step)}"
        return reports.written(completion.text, given, sources, context.missing(step)), "the model cited no source"
