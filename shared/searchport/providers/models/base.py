"""What every model back end shares: prompts, completions, prices and the failures that a setting can mend."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar

from searchport.access.prices import Price, Units
from searchport.errors import Failure, ProviderError
from searchport.providers.base import Provider
from searchport.providers.exchange import AwsCall, Exchange, Http, Reply
from searchport.providers.models import catalog
from searchport.settings import Settings
from searchport.util.clock import Clock
from searchport.util.text import safe, tokens

_MILLION = 1_000_000
# Dollars a million tokens for a model that the table lacks. It is high, so that a cap errs on the owner's side.
_UNLISTED_USD = {"input": 15.0, "output": 75.0}
_THINKING = re.compile(r"^\s*<(think|thought)>.*?(?:</\1>|\Z)", re.DOTALL)
_TOO_LONG = ("context length", "context_length", "context window", "prompt is too long", "input is too long")


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    # The most that the model may write, its thinking included.
    max_tokens: int


class Stop(StrEnum):
    """Why a model stopped before it had finished. The values are stored with jobs."""

    LENGTH = "length"
    CONTEXT = "context"
    FILTER = "filter"
    GUARDRAIL = "guardrail"
    OTHER = "other"


_STOP_WORDS: dict[str, str] = {
    Stop.LENGTH: "the model reached its length limit",
    Stop.CONTEXT: "the model ran out of context",
    Stop.FILTER: "a content filter stopped the model",
    Stop.GUARDRAIL: "a guardrail stopped the model",
    Stop.OTHER: "the model stopped before it had finished",
}


@dataclass(frozen=True)
class Completion:
    """What a model wrote. It is stored with jobs, so a new field needs a default."""

    text: str
    cut_short: bool = False
    # Why it was cut short: a value of `Stop`. The first release stored none, and knew only the length limit.
    stop: str = ""
    # The server counted fewer tokens than the prompt has words, so the model saw only a part of it.
    prompt_cut: bool = False

    @classmethod
    def of(cls, text: str | None, stop: Stop | None) -> "Completion":
        """A reply's text without the model's thinking. No text at all is a failure, so another model is asked."""
        text = _THINKING.sub("", safe(text or "")).strip()
        if not text:
            raise WroteNothing(stop)
        return cls(text, cut_short=stop is not None, stop=stop.value if stop else "")

    @property
    def cause(self) -> str:
        """Why the text ends early, as a clause; "" when it is whole."""
        if not self.cut_short:
            return ""
        return _STOP_WORDS.get(self.stop or Stop.LENGTH, _STOP_WORDS[Stop.OTHER])


class WroteNothing(ProviderError):
    """The key and the model are good, but this prompt got no text."""

    def __init__(self, stop: Stop | None) -> None:
        detail = "the model wrote nothing"
        if stop:
            detail = f"{_STOP_WORDS[stop]}, and it wrote nothing"
        super().__init__(Failure.REFUSED, detail)


def token_prices(name: str) -> dict[str, Price]:
    """The rows by which `SEARCH_PRICES` prices one back end, or with the name "model" all of them."""
    whose = "any research model" if name == "model" else f"the model on `{name}`"
    return {
        f"{name}_input": Price(_UNLISTED_USD["input"], f"million tokens sent to {whose}, if its price is not listed"),
        f"{name}_output": Price(_UNLISTED_USD["output"], f"million tokens written by {whose}, likewise"),
    }


class Model(Provider, ABC):
    """A back end that completes prompts."""

    # The variable that names the model. It must end in `_MODEL`.
    model_variable: ClassVar[str]
    # With a default model, its key turns it on. Without one, naming a model does: other programs set such keys too.
    default_model: ClassVar[str] = ""
    # The setting that gives its context size, where the server and not the model decides that.
    context_variable: ClassVar[str] = ""
    # The back end's id in the genai-prices table.
    vendor: ClassVar[str]
    # Whether its replies say what they cost, so that it needs no price of ours.
    reports_cost: ClassVar[bool] = False
    # Models are billed by the token, and an error has none.
    errors_are_free = True

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            cls.prices = token_prices("model") | token_prices(cls.name)
            cls.other_variables = (cls.model_variable, *cls.other_variables)

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.model_id = settings.model(self.model_variable, self.default_model)
        if not self.model_id:
            # Other programs set variables such as OPENAI_BASE_URL. Until a model is named, they are not ours to judge.
            settings = settings.model_copy(update={"provider_variables": {}})
        super().__init__(settings, clock)

    @classmethod
    def switch(cls) -> str:
        return cls.key_variable if cls.default_model else cls.model_variable

    @property
    def configured(self) -> bool:
        return bool(self.key if self.default_model else self.model_id)

    @abstractmethod
    def complete(self, prompt: Prompt) -> Exchange[Completion]:
        """The request for a prompt, priced as if the model wrote all that it may."""

    @property
    def identity(self) -> str:
        return super().identity + self.model_id

    @property
    def listing(self) -> catalog.Listing | None:
        return catalog.find(self.model_id, self.vendor)

    @property
    def context_tokens(self) -> int | None:
        """How many tokens the prompt and the completion may have together, or None when that is not known."""
        return self.listing.context_tokens if self.listing else None

    @property
    def price_is_known(self) -> bool:
        """False when the model is booked at the high rate for unlisted ones."""
        if self.reports_cost:
            return True
        listed = self._listed_usd(1000, 1000)
        return all(self._owners_rate(side) is not None or listed[side] for side in _UNLISTED_USD)

    def cost(self, sent: int, written: int) -> Units:
        """What these tokens cost: at the owner's rate, else at the listed one, else at a high one."""
        listed = self._listed_usd(sent, written)
        usd = 0.0
        for side, count in (("input", sent), ("output", written)):
            rate = self._owners_rate(side)
            if rate is not None:
                usd += rate * count / _MILLION
            else:
                # A listed price of nothing is not trusted: only the owner can say that a model is free.
                usd += listed[side] or _UNLISTED_USD[side] * count / _MILLION
        return {"usd": usd}

    def _owners_rate(self, side: str) -> float | None:
        rates = self.settings.search_prices
        return rates.get(f"{self.name}_{side}", rates.get(f"model_{side}"))

    def _listed_usd(self, sent: int, written: int) -> dict[str, float]:
        for_input, for_output = self.listing.usd(sent, written) if self.listing else (0.0, 0.0)
        return {"input": for_input, "output": for_output}

    def exchange(
        self,
        request: Http | AwsCall,
        prompt: Prompt,
        parse: Callable[[Reply], Completion],
        billed: Callable[[Reply], Units],
    ) -> Exchange[Completion]:
        most = self.cost(tokens(prompt.system + prompt.user), prompt.max_tokens)
        return Exchange(request, parse, most, billed)

    def kind(self, reply: Reply) -> Failure:
        if reply.status == 404:
            return Failure.BAD_MODEL
        return super().kind(reply)

    def advice(self, kind: Failure, reply: Reply) -> str:
        if kind is Failure.BAD_MODEL:
            return f"check {self.model_variable}"
        if kind is Failure.NO_CREDIT:
            return "add credit to the account, or raise its spending limit"
        if kind is Failure.REFUSED and reply.mentions(*_TOO_LONG):
            return f"the prompt is too long for the model that {self.model_variable} names"
        return super().advice(kind, reply)
