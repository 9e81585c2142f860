"""OpenRouter, which passes a prompt on to the vendor of any model."""

from searchport.access.prices import Units
from searchport.errors import Failure
from searchport.providers.exchange import Reply, at
from searchport.providers.models.chat import ChatModel


class OpenRouter(ChatModel):
    name = "openrouter"
    vendor = "openrouter"
    default_url = "https://openrouter.ai/api/v1"
    key_variable = "OPENROUTER_API_KEY"
    model_variable = "OPENROUTER_MODEL"
    default_model = "google/gemini-3.5-flash-lite"
    reports_cost = True
    limit_field = "max_completion_tokens"

    def billed(self, reply: Reply) -> Units:
        usage = reply.json["usage"]
        if usage.get("cost") is None:
            return super().billed(reply)
        fee = float(usage["cost"])
        upstream = at(usage, "cost_details", "upstream_inference_cost")
        if not usage.get("is_byok"):
            return {"usd": fee or float(upstream or 0)}
        # With the owner's own upstream key, `cost` is only OpenRouter's fee, and the vendor bills the rest.
        if upstream is None:
            upstream = super().billed(reply)["usd"]
        return {"usd": fee + float(upstream)}

    def kind(self, reply: Reply) -> Failure:
        if reply.mentions("openrouter_in_flight_budget"):
            return Failure.THROTTLED
        if reply.status == 400 and "not a valid model" in reply.says("error", "message"):
            return Failure.BAD_MODEL
        if reply.status == 403:
            # Moderation of this one prompt.
            return Failure.REFUSED
        return super().kind(reply)
