"""The language models that plan and write research."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from searchport.access.prices import Units
from searchport.errors import Failure, ProviderError
from searchport.providers.base import Provider
from searchport.providers.exchange import AwsCall, Exchange, Http, Reply
from searchport.util.text import safe, tokens

_MILLION = 1_000_000


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    max_tokens: int

    @property
    def units(self) -> Units:
        return token_units(tokens(self.system + self.user), self.max_tokens)


@dataclass(frozen=True)
class Completion:
    text: str
    cut_short: bool = False


def token_units(sent: float, written: float) -> Units:
    return {"model_input": sent / _MILLION, "model_output": written / _MILLION}


def _completion(text: str | None, *, cut_short: bool) -> Completion:
    text = re.sub(r"(?s)^\s*<(think|thought)>.*?</\1>", "", safe(text or "")).strip()
    if not text:
        raise ProviderError(Failure.REFUSED, "the model wrote nothing")
    return Completion(text, cut_short)


class Model(Provider, ABC):
    @abstractmethod
    def complete(self, prompt: Prompt) -> Exchange[Completion]: ...

    def failure(self, reply: Reply) -> ProviderError:
        if reply.status == 404:
            return ProviderError(Failure.REFUSED, f"HTTP 404; check {self.name.upper()}_MODEL")
        return super().failure(reply)


class _ChatCompletions(Model):
    """Any OpenAI-compatible server."""

    limit_field: ClassVar[str]

    def complete(self, prompt: Prompt) -> Exchange[Completion]:
        body = {
            "model": getattr(self.settings, f"{self.name}_model"),
            "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
            self.limit_field: prompt.max_tokens,
        }
        request = Http("POST", f"{self.base_url}/chat/completions", {"Authorization": f"Bearer {self.key}"}, json=body)
        return Exchange(request, _chat_reply, prompt.units, _chat_usage)


def _chat_reply(reply: Reply) -> Completion:
    # Once generation has begun, a failure arrives under HTTP 200.
    choice: dict[str, Any] = {"error": True} if reply.json.get("error") else reply.json["choices"][0]
    if choice.get("error") or choice.get("finish_reason") == "error":
        raise ProviderError(Failure.OUTAGE, "it failed while writing")
    return _completion(choice["message"].get("content"), cut_short=choice.get("finish_reason") == "length")


def _chat_usage(reply: Reply) -> Units:
    usage = reply.json["usage"]
    if usage.get("cost") is not None:
        return {"usd": float(usage["cost"])}
    # Gemini leaves thinking out of `completion_tokens`, but bills it.
    written = max(usage.get("completion_tokens", 0), usage.get("total_tokens", 0) - usage["prompt_tokens"])
    return token_units(usage["prompt_tokens"], written)


class OpenRouter(_ChatCompletions):
    name = "openrouter"
    default_url = "https://openrouter.ai/api/v1"
    key_variable = "OPENROUTER_API_KEY"
    limit_field = "max_completion_tokens"

    def kind(self, reply: Reply) -> Failure:
        if reply.mentions("openrouter_in_flight_budget"):
            return Failure.THROTTLED
        # A 403 is moderation of this one prompt.
        return Failure.REFUSED if reply.status == 403 else super().kind(reply)


class Gemini(_ChatCompletions):
    name = "gemini"
    default_url = "https://generativelanguage.googleapis.com/v1beta/openai"
    key_variable = "GEMINI_API_KEY"
    limit_field = "max_tokens"

    def kind(self, reply: Reply) -> Failure:
        return (
            Failure.BAD_KEY
            if reply.mentions("API_KEY_INVALID", "valid API key", "key not valid")
            else super().kind(reply)
        )

    def retry_after(self, reply: Reply) -> float | None:
        delay = re.search(rb'"retryDelay":\s*"(\d{1,4})', reply.body)
        return float(delay[1]) if delay else super().retry_after(reply)


class Bedrock(Model):
    name = "bedrock"

    @classmethod
    def switch(cls) -> str:
        return "BEDROCK_MODEL"

    def failure(self, reply: Reply) -> ProviderError:
        if reply.status == 403:
            return ProviderError(Failure.BAD_KEY, "HTTP 403; AWS denied access to BEDROCK_MODEL")
        return super().failure(reply)

    @property
    def configured(self) -> bool:
        # `sam local` passes in the user's real credentials, and promises to make no AWS call.
        return bool(self.settings.bedrock_model) and not self.settings.aws_sam_local

    def complete(self, prompt: Prompt) -> Exchange[Completion]:
        def completion(reply: Reply) -> Completion:
            text = "".join(block.get("text", "") for block in reply.json["output"]["message"]["content"])
            return _completion(text, cut_short=reply.json.get("stopReason") == "max_tokens")

        def usage(reply: Reply) -> Units:
            return token_units(reply.json["usage"]["inputTokens"], reply.json["usage"]["outputTokens"])

        params = {
            "modelId": self.settings.bedrock_model,
            "system": [{"text": prompt.system}],
            "messages": [{"role": "user", "content": [{"text": prompt.user}]}],
            "inferenceConfig": {"maxTokens": prompt.max_tokens},
        }
        return Exchange(AwsCall("bedrock-runtime", "converse", params), completion, prompt.units, usage)


MODELS: tuple[type[Model], ...] = (OpenRouter, Gemini, Bedrock)
