"""The research models, in failover order."""

from dataclasses import asdict, replace

from searchport.jobs.step import Step
from searchport.providers.models import MODELS, Completion, Prompt
from searchport.routing.route import Policy, Route
from searchport.routing.router import Router
from searchport.settings import Settings
from searchport.util.clock import Clock

PURPOSE = "model"


class Models:
    def __init__(self, settings: Settings, router: Router, clock: Clock) -> None:
        self._router = router
        self.models = [model for kind in MODELS if (model := kind(settings, clock)).configured]
        self._policy = Policy(PURPOSE, settings.serper_llm_timeout_ms / 1000, settings.serper_llm_retries, retry_base=2)

    async def ask(self, step: Step, prompt: Prompt, *, retry: bool) -> Completion:
        """A step asks once, however often it is run."""

        async def complete() -> dict[str, object]:
            routes = [Route(model, [model.complete(prompt)]) for model in self.models]
            policy = self._policy if retry else replace(self._policy, retries=0)
            answer = await self._router.first(step.call, policy, routes, prompt.user)
            notes = [
                f"{answer.route.provider.name} answered in place of {name}: {why}"
                for name, why in answer.passed.items()
            ]
            return {"completion": asdict(answer.values[0]), "notes": notes}

        reply = await step.once(f"model {step.job.step}", complete)
        step.job.notes += reply["notes"]
        return Completion(**reply["completion"])
