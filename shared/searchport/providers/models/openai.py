"""OpenAI, and any server that speaks its protocol, such as Ollama or vLLM."""

from dataclasses import replace
from urllib.parse import urlsplit

from searchport.errors import Failure
from searchport.providers.exchange import Exchange, Http, Reply, at
from searchport.providers.models import catalog
from searchport.providers.models.base import Completion, Prompt
from searchport.providers.models.chat import ChatModel
from searchport.settings import Settings
from searchport.util import urls
from searchport.util.clock import Clock
from searchport.util.text import word_count

_OLLAMA_PORT = 11434
# Ollama's default on most machines, whatever the model could take. Its OpenAI endpoint cannot raise it.
_OLLAMA_CONTEXT_TOKENS = 4096
# No server's context is so small that it would cut a prompt with fewer words.
_LONG_PROMPT_WORDS = 1000


class OpenAiCompatible(ChatModel):
    name = "openai"
    aliases = ("ollama", "vllm")
    vendor = "openai"
    default_url = "https://api.openai.com/v1"
    key_variable = "OPENAI_API_KEY"
    model_variable = "SEARCH_OPENAI_MODEL"
    context_variable = "SEARCH_OPENAI_CONTEXT_TOKENS"
    other_variables = (context_variable,)

    def __init__(self, settings: Settings, clock: Clock) -> None:
        super().__init__(settings, clock)
        if not urlsplit(self.base_url).path:
            self.base_url += "/v1"
        # OpenAI's reasoning models refuse `max_tokens`, and Ollama knows no other limit.
        if urls.within(urls.host(self.base_url), ("openai.com", "azure.com")):
            self.limit_field = "max_completion_tokens"

    @property
    def listing(self) -> catalog.Listing | None:
        """The model at the vendor whose address this is or, behind a proxy, at its maker."""
        return catalog.find(self.model_id, api_url=self.base_url) or catalog.find(self.model_id)

    @property
    def context_tokens(self) -> int | None:
        if self.settings.search_openai_context_tokens:
            return self.settings.search_openai_context_tokens
        if urlsplit(self.base_url).port == _OLLAMA_PORT:
            return _OLLAMA_CONTEXT_TOKENS
        return super().context_tokens

    def complete(self, prompt: Prompt) -> Exchange[Completion]:
        exchange = super().complete(prompt)

        def with_openais_limit(reply: Reply) -> Exchange[Completion] | None:
            """For OpenAI behind a proxy, whose address does not give it away."""
            request = exchange.request
            refused = reply.status == 400 and reply.mentions("max_completion_tokens")
            if not (refused and isinstance(request, Http) and "max_tokens" in request.json):
                return None
            body = dict(request.json)
            body["max_completion_tokens"] = body.pop("max_tokens")
            return replace(exchange, request=replace(request, json=body))

        return replace(exchange, fallback=with_openais_limit)

    def completion(self, prompt: Prompt, reply: Reply) -> Completion:
        completion = super().completion(prompt, reply)
        # Ollama cuts a long prompt without an error. Every word is at least one token, so its count gives that away.
        words = word_count(prompt.system) + word_count(prompt.user)
        counted = at(reply.json, "usage", "prompt_tokens")
        if words >= _LONG_PROMPT_WORDS and isinstance(counted, int) and 0 < counted < words:
            return replace(completion, prompt_cut=True)
        return completion

    def kind(self, reply: Reply) -> Failure:
        if reply.mentions("insufficient_quota"):
            return Failure.NO_CREDIT
        if reply.mentions("model_not_found", "invalid model"):
            return Failure.BAD_MODEL
        return super().kind(reply)

    def advice(self, kind: Failure, reply: Reply) -> str:
        if kind is Failure.BAD_MODEL:
            # A wrong path is a 404 too.
            return f"check {self.model_variable} and {self.url_variable()}"
        return super().advice(kind, reply)
