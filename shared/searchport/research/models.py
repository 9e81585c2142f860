"""Asking the research models, in failover order, with no more evidence than each can hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from searchport.access.prices import Prices
from searchport.errors import Failure, NoAnswer, ProviderError, SearchportError
from searchport.passages.tokens import estimate_tokens
from searchport.providers.models import Completion, Model, Prompt
from searchport.providers.registry import Registry
from searchport.research.evidence import Evidence, Selector
from searchport.research.library import Library
from searchport.research.run import Run
from searchport.routing.route import Policy, Route
from searchport.routing.router import Router
from searchport.store.codec import load

PURPOSE = "model"
# A model's own tokenizer, and its chat template, may count this much more than our estimate.
_TOKENIZER_MARGIN = 1.2
# In a small context, the completion may take a third, and the prompt the rest.
_CONTEXT_PER_COMPLETION = 3
_MIN_EVIDENCE_TOKENS = 150
_SHRINK_FACTOR = 0.85


@dataclass(frozen=True)
class Answer:
    completion: Completion
    # What the model that answered was shown.
    evidence: Evidence
    # What the caller must be told of the model's context, if it held less than there was.
    shortfall: str = ""


class Models:
    def __init__(self, registry: Registry, router: Router, selector: Selector) -> None:
        settings = registry.settings
        self.usable = registry.models.usable
        self._all = list(registry.models.all.values())
        self._prices: Prices = registry.prices
        self._router = router
        self._selector = selector
        self._policy = Policy(PURPOSE, settings.serper_llm_timeout_ms / 1000, settings.serper_llm_retries, retry_base=2)

    @property
    def switches(self) -> str:
        """The settings, any one of which turns a model on."""
        return ", ".join(model.switch() for model in self._all)

    def highest_price(self, sent: int, written: int) -> int:
        """What a request of this size costs on the dearest model that may get it, in millionths of a dollar."""
        return max(self._prices.micros(model.cost(sent, written)) for model in self.usable)

    async def ask(self, run: Run, prompt: Prompt) -> Completion:
        """The first answer to a prompt that the job can do without, so a failure is not retried.

        Raises `NoAnswer` or `BudgetError`. A step asks once, however often it is run.
        """
        return await self._ask(run, f"model {run.step.job.step}", self.usable, prompt, retry=False)

    async def ask_about(
        self, run: Run, library: Library, max_tokens: int, prompt_for: Callable[[Run, Evidence], Prompt], *, retry: bool
    ) -> Answer:
        """Like `ask`, for a prompt that holds up to `max_tokens` of evidence. A model with less room gets less."""
        evidence = await self.evidence(run, library, max_tokens)
        prompt = prompt_for(run, evidence)
        causes: dict[str, SearchportError] = {}
        for position, models in enumerate(_by_room(self.usable, prompt)):
            name = f"model {run.step.job.step}" + (f" {position}" if position else "")
            try:
                if _holds(models[0], prompt):
                    answer = Answer(await self._ask(run, name, models, prompt, retry=retry), evidence)
                else:
                    less = await self._shrunk(run, library, max_tokens, prompt_for, models[0])
                    completion = await self._ask(run, name, models, prompt_for(run, less), retry=retry)
                    answer = Answer(completion, less, _shortfall(models[0], less, evidence))
            except NoAnswer as error:
                causes |= error.causes
                continue
            run.notes += [f"{name} did not answer: {cause}" for name, cause in causes.items()]
            return answer
        raise NoAnswer(causes)

    async def evidence(self, run: Run, library: Library, max_tokens: int) -> Evidence:
        """The step's evidence. It is saved, so that a saved completion is always checked against what its model saw."""

        async def select() -> Evidence:
            return await self._selector.select(run, library, max_tokens)

        name = f"evidence {run.step.job.step} {max_tokens}"
        if name not in run.state.transient:
            run.state.transient.append(name)
            await run.checkpoint()
        return load(Evidence, await run.step.once(name, select, ttl=run.seconds_left))

    async def _shrunk(
        self, run: Run, library: Library, max_tokens: int, prompt_for: Callable[[Run, Evidence], Prompt], model: Model
    ) -> Evidence:
        """The most evidence with which the prompt fits the model. It is chosen anew, so each part keeps its share."""
        bare = prompt_for(run, Evidence([], {}, []))
        max_tokens = min(max_tokens, _prompt_room(model, bare) - _size(bare))
        while max_tokens >= _MIN_EVIDENCE_TOKENS:
            max_tokens = int(max_tokens * _SHRINK_FACTOR)
            evidence = await self.evidence(run, library, max_tokens)
            if evidence.sources and _holds(model, prompt_for(run, evidence)):
                return evidence
        detail = f"its context of {model.context_tokens:,} tokens has no room for evidence{_advice(model)}"
        raise NoAnswer({model.name: ProviderError(Failure.REFUSED, detail)})

    async def _ask(self, run: Run, name: str, models: Sequence[Model], prompt: Prompt, *, retry: bool) -> Completion:
        async def complete() -> dict[str, Any]:
            routes = []
            for model in models:
                sized = replace(prompt, max_tokens=_completion_room(model, prompt))
                routes.append(Route(model, [model.complete(sized)]))
            policy = self._policy if retry else replace(self._policy, retries=0)
            answer = await self._router.first(run.call, policy, routes, prompt.user)
            winner = answer.route.provider.name
            notes = [f"{winner} answered in place of {other}: {why}" for other, why in answer.passed.items()]
            return {"completion": answer.values[0], "notes": notes}

        reply = await run.step.once(name, complete)
        run.notes += reply["notes"]
        return load(Completion, reply["completion"])


def _size(prompt: Prompt) -> int:
    return estimate_tokens(prompt.system) + estimate_tokens(prompt.user)


def _completion_room(model: Model, prompt: Prompt) -> int:
    if model.context_tokens is None:
        return prompt.max_tokens
    return min(prompt.max_tokens, model.context_tokens // _CONTEXT_PER_COMPLETION)


def _prompt_room(model: Model, prompt: Prompt) -> int:
    assert model.context_tokens is not None
    return int((model.context_tokens - _completion_room(model, prompt)) / _TOKENIZER_MARGIN)


def _holds(model: Model, prompt: Prompt) -> bool:
    return model.context_tokens is None or _size(prompt) <= _prompt_room(model, prompt)


def _by_room(models: Sequence[Model], prompt: Prompt) -> list[list[Model]]:
    """The models in order. Neighbours that hold the whole prompt are grouped, and any other stands alone."""
    groups: list[list[Model]] = []
    for model in models:
        if groups and _holds(model, prompt) and _holds(groups[-1][0], prompt):
            groups[-1].append(model)
        else:
            groups.append([model])
    return groups


def _shortfall(model: Model, shown: Evidence, whole: Evidence) -> str:
    return (
        f"the model's context of {model.context_tokens:,} tokens held only about {shown.tokens:,} of the "
        f"{whole.tokens:,} tokens of evidence, so it was given the best of it{_advice(model)}"
    )


def _advice(model: Model) -> str:
    if model.name == "openai":
        return "; if the server allows more, set SEARCH_OPENAI_CONTEXT_TOKENS"
    return ""
