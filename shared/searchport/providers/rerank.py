"""Rerankers, which score how well each of some texts answers a question: a Cohere-style server, or Bedrock."""

import json
import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar
from urllib.parse import urlsplit

from searchport.access.prices import Price
from searchport.errors import Failure
from searchport.providers.aws import AwsProvider, message_of
from searchport.providers.base import Provider, SelfHosted
from searchport.providers.exchange import AwsCall, Exchange, Http, Reply, given


class Reranker(Provider, ABC):
    @abstractmethod
    def rerank(self, question: str, texts: list[str]) -> Exchange[list[float]]:
        """A score for each text, in the order of the texts. Higher is better, on a scale that is the model's own."""


class RerankServer(SelfHosted, Reranker):
    """Any server that takes Cohere's `/rerank` request, as Jina, Voyage, vLLM, llama.cpp and Infinity do."""

    name = "rerank"
    key_variable = "RERANK_SERVER_API_KEY"
    other_variables = ("RERANK_MODEL_NAME",)
    prices: ClassVar = {"rerank": Price(0.0025, "question reranked at `RERANK_SERVER_URL`")}

    @classmethod
    def url_variable(cls) -> str:
        return "RERANK_SERVER_URL"

    @property
    def identity(self) -> str:
        return super().identity + (self.settings.rerank_model_name or "")

    def rerank(self, question: str, texts: list[str]) -> Exchange[list[float]]:
        root = self.base_url.removesuffix("/rerank") if urlsplit(self.base_url).path else f"{self.base_url}/v1"
        body = given({"model": self.settings.rerank_model_name, "query": question, "documents": texts})
        request = Http("POST", f"{root}/rerank", self.bearer(), json=body)
        return Exchange(request, lambda reply: _scores(reply.json, len(texts)), {"rerank": 1})

    def kind(self, reply: Reply) -> Failure:
        if reply.status == 404 or (reply.status in (400, 422) and reply.mentions("model")):
            return Failure.BAD_MODEL
        return super().kind(reply)

    def advice(self, kind: Failure, reply: Reply) -> str:
        if kind is Failure.BAD_MODEL:
            return "check RERANK_MODEL_NAME and RERANK_SERVER_URL"
        return super().advice(kind, reply)


class BedrockReranker(AwsProvider, Reranker):
    """Cohere's or Amazon's rerank model, through InvokeModel."""

    name = "bedrock"
    other_variables = ("BEDROCK_RERANK_MODEL",)
    prices: ClassVar = {"bedrock_rerank": Price(0.002, "question reranked on Bedrock")}
    errors_are_free = True

    @classmethod
    def switch(cls) -> str:
        return "BEDROCK_RERANK_MODEL"

    @property
    def model_id(self) -> str:
        return self.settings.bedrock_rerank_model or ""

    @property
    def identity(self) -> str:
        return super().identity + self.model_id

    def rerank(self, question: str, texts: list[str]) -> Exchange[list[float]]:
        body: dict[str, Any] = {"query": question, "documents": texts, "top_n": len(texts)}
        if "cohere." in self.model_id:
            body["api_version"] = 2
        params = {"modelId": self.model_id, "contentType": "application/json", "body": json.dumps(body)}

        def scores(reply: Reply) -> list[float]:
            return _scores(json.loads(reply.json["body"]), len(texts))

        return Exchange(AwsCall("bedrock-runtime", "invoke_model", params), scores, {"bedrock_rerank": 1})

    def kind(self, reply: Reply) -> Failure:
        if reply.status == 404 or (reply.status == 400 and "model" in message_of(reply)):
            return Failure.BAD_MODEL
        return super().kind(reply)

    def advice(self, kind: Failure, reply: Reply) -> str:
        if kind is Failure.BAD_MODEL:
            return "check BEDROCK_RERANK_MODEL, and that this Region offers it"
        if kind is Failure.BAD_KEY:
            return "AWS denied access to BEDROCK_RERANK_MODEL: check the credentials, and allow bedrock:InvokeModel"
        return super().advice(kind, reply)


def _scores(body: Any, count: int) -> list[float]:
    """The scores in the order of the texts. A reply lists them best first, and Voyage calls the list `data`."""
    rows = body["results"] if "results" in body else body["data"]
    by_index = {row["index"]: float(row["relevance_score"]) for row in rows}
    scores = [by_index[index] for index in range(count)]
    if not all(map(math.isfinite, scores)):
        raise ValueError("a score is not a number")
    return scores
