"""Google's Gemini, through its OpenAI-compatible endpoint."""

import re

from searchport.errors import Failure
from searchport.providers.exchange import Reply
from searchport.providers.models.chat import ChatModel

_RETRY_DELAY = re.compile(rb'"retryDelay":\s*"(\d{1,4})')


class Gemini(ChatModel):
    name = "gemini"
    vendor = "google"
    default_url = "https://generativelanguage.googleapis.com/v1beta/openai"
    key_variable = "GEMINI_API_KEY"
    model_variable = "GEMINI_MODEL"
    default_model = "gemini-3.5-flash-lite"

    def kind(self, reply: Reply) -> Failure:
        # Gemini gives these under 400 and 429, and may wrap the error in a list, so its words decide.
        if reply.mentions("API_KEY_INVALID", "valid API key", "key not valid", "key expired"):
            return Failure.BAD_KEY
        if reply.mentions("credits are depleted", "spending cap"):
            return Failure.NO_CREDIT
        if reply.mentions("unexpected model name format"):
            return Failure.BAD_MODEL
        return super().kind(reply)

    def retry_after(self, reply: Reply) -> float | None:
        if delay := _RETRY_DELAY.search(reply.body):
            return float(delay[1])
        return super().retry_after(reply)
