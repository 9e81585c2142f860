"""Anthropic's Messages API."""

from searchport.access.prices import Units
from searchport.errors import Failure
from searchport.providers.exchange import Exchange, Http, Reply, given
from searchport.providers.models.base import Completion, Model, Prompt, Stop

_STOPS = {
    "max_tokens": Stop.LENGTH,
    "model_context_window_exceeded": Stop.CONTEXT,
    "refusal": Stop.FILTER,
    "pause_turn": Stop.OTHER,
    "tool_use": Stop.OTHER,
}
# Counted in addition to `input_tokens`. We ask for no caching, but a proxy may.
_CACHE_COUNTS = ("cache_creation_input_tokens", "cache_read_input_tokens")


class Anthropic(Model):
    name = "anthropic"
    aliases = ("claude",)
    vendor = "anthropic"
    default_url = "https://api.anthropic.com"
    key_variable = "ANTHROPIC_API_KEY"
    model_variable = "SEARCH_ANTHROPIC_MODEL"

    def complete(self, prompt: Prompt) -> Exchange[Completion]:
        body = {
            "model": self.model_id,
            "max_tokens": prompt.max_tokens,
            "system": prompt.system,
            "messages": [{"role": "user", "content": prompt.user}],
        }
        headers = given({"x-api-key": self.key, "anthropic-version": "2023-06-01"})
        request = Http("POST", f"{self.base_url.removesuffix('/v1')}/v1/messages", headers, json=body)
        return self.exchange(request, prompt, _completion, self._billed)

    def _billed(self, reply: Reply) -> Units:
        usage = reply.json["usage"]
        cached = sum(usage.get(name) or 0 for name in _CACHE_COUNTS)
        return self.cost(usage["input_tokens"] + cached, usage["output_tokens"])

    def kind(self, reply: Reply) -> Failure:
        if reply.status == 400 and reply.mentions("credit balance", "usage limits"):
            return Failure.NO_CREDIT
        return super().kind(reply)


def _completion(reply: Reply) -> Completion:
    text = "".join(block["text"] for block in reply.json["content"] if block["type"] == "text")
    return Completion.of(text, _STOPS.get(reply.json.get("stop_reason")))
