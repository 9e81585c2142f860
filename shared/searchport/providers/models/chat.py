"""The chat completions protocol, which OpenAI defined and most model servers speak."""

from searchport.access.prices import Units
from searchport.errors import Failure, ProviderError
from searchport.providers.exchange import Exchange, Http, Reply
from searchport.providers.models.base import Completion, Model, Prompt, Stop

_STOPS = {
    "length": Stop.LENGTH,
    "model_length": Stop.CONTEXT,
    "content_filter": Stop.FILTER,
    "abort": Stop.OTHER,
    "tool_calls": Stop.OTHER,
}


class ChatModel(Model):
    """A back end with a `/chat/completions` endpoint."""

    # The field that limits the completion. Servers disagree on its name.
    limit_field = "max_tokens"

    def complete(self, prompt: Prompt) -> Exchange[Completion]:
        body = {
            "model": self.model_id,
            "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
            self.limit_field: prompt.max_tokens,
        }
        url = f"{self.base_url.removesuffix('/chat/completions')}/chat/completions"
        request = Http("POST", url, self.bearer(), json=body)
        return self.exchange(request, prompt, lambda reply: self.completion(prompt, reply), self.billed)

    def completion(self, prompt: Prompt, reply: Reply) -> Completion:
        # Once generation has begun, a failure arrives under HTTP 200.
        if reply.json.get("error"):
            raise ProviderError(Failure.OUTAGE, "it failed while writing")
        choice = reply.json["choices"][0]
        reason = choice.get("finish_reason") or ""
        if choice.get("error") or reason == "error":
            raise ProviderError(Failure.OUTAGE, "it failed while writing")

        # Gemini adds the filter's name, as in "content_filter: RECITATION", and may then send no message.
        stop = _STOPS.get(reason.partition(":")[0])
        message = choice.get("message", {}) if stop else choice["message"]
        if message.get("refusal"):
            stop = Stop.FILTER
        return Completion.of(message.get("content"), stop)

    def billed(self, reply: Reply) -> Units:
        usage = reply.json["usage"]
        sent = usage["prompt_tokens"]
        # Gemini leaves thinking out of `completion_tokens`, but bills it.
        written = max(usage.get("completion_tokens", 0), usage.get("total_tokens", 0) - sent)
        return self.cost(sent, written)
