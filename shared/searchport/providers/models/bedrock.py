"""Amazon Bedrock's Converse API, which needs IAM and no key."""

from searchport.access.prices import Units
from searchport.errors import Failure
from searchport.providers.aws import AwsProvider, message_of
from searchport.providers.exchange import AwsCall, Exchange, Reply
from searchport.providers.models import catalog
from searchport.providers.models.base import Completion, Model, Prompt, Stop

_FINISHED = ("end_turn", "stop_sequence", None)
_STOPS = {
    "max_tokens": Stop.LENGTH,
    "model_context_window_exceeded": Stop.CONTEXT,
    "content_filtered": Stop.FILTER,
    "guardrail_intervened": Stop.GUARDRAIL,
}
# Bedrock gives all of these as a ValidationException, as it does a bad prompt.
_WRONG_MODEL = ("model identifier is invalid", "inference profile", "end of its life", "doesn't support the model")


class Bedrock(AwsProvider, Model):
    name = "bedrock"
    vendor = "aws"
    model_variable = "BEDROCK_MODEL"

    @property
    def turned_on(self) -> bool:
        return bool(self.model_id)

    @property
    def listing(self) -> catalog.Listing | None:
        # An ARN ends with the id of its model or profile.
        return catalog.find(self.model_id.rpartition("/")[2], self.vendor)

    def complete(self, prompt: Prompt) -> Exchange[Completion]:
        params = {
            "modelId": self.model_id,
            "system": [{"text": prompt.system}],
            "messages": [{"role": "user", "content": [{"text": prompt.user}]}],
            "inferenceConfig": {"maxTokens": prompt.max_tokens},
        }
        return self.exchange(AwsCall("bedrock-runtime", "converse", params), prompt, _completion, self._billed)

    def _billed(self, reply: Reply) -> Units:
        usage = reply.json["usage"]
        return self.cost(usage["inputTokens"], usage["outputTokens"])

    def kind(self, reply: Reply) -> Failure:
        if reply.status == 400 and any(phrase in message_of(reply) for phrase in _WRONG_MODEL):
            return Failure.BAD_MODEL
        return super().kind(reply)

    def advice(self, kind: Failure, reply: Reply) -> str:
        if kind is Failure.BAD_MODEL and "inference profile" in message_of(reply):
            return "this model needs an inference profile: put global., us. or eu. before the id in BEDROCK_MODEL"
        if kind is Failure.BAD_MODEL and "use case" in message_of(reply):
            return "the model's vendor wants a use case: submit it in the Bedrock console"
        if kind is Failure.BAD_MODEL:
            return "check BEDROCK_MODEL, and that this Region offers it"
        if kind is Failure.BAD_KEY:
            return "AWS denied access to BEDROCK_MODEL: check the credentials, and allow bedrock:InvokeModel"
        return super().advice(kind, reply)


def _completion(reply: Reply) -> Completion:
    text = "".join(block.get("text", "") for block in reply.json["output"]["message"]["content"])
    reason = reply.json.get("stopReason")
    if reason in _FINISHED:
        return Completion.of(text, None)
    return Completion.of(text, _STOPS.get(reason, Stop.OTHER))
