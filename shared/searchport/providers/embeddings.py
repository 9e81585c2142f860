"""Any OpenAI-compatible embeddings server."""

import math
from typing import ClassVar
from urllib.parse import urlsplit

from searchport.access.prices import Price, Units
from searchport.errors import Failure
from searchport.providers.base import SelfHosted
from searchport.providers.exchange import Exchange, Http, Reply
from searchport.util.text import tokens

# The most texts in one request. It suits every vendor's limit.
BATCH = 96
_MILLION = 1_000_000
# Servers that give no 404 for an unknown model say one of these with a 400.
_WRONG_MODEL = ("model_not_found", "invalid model", "not a valid model", "does not exist")


class Embedder(SelfHosted):
    name = "embedding"
    key_variable = "EMBEDDING_SERVER_API_KEY"
    other_variables = ("EMBEDDING_MODEL_NAME", "SIMILARITY_THRESHOLD")
    prices: ClassVar = {"embedding": Price(0.15, "million tokens embedded")}

    @classmethod
    def url_variable(cls) -> str:
        return "EMBEDDING_SERVER_URL"

    @property
    def identity(self) -> str:
        return super().identity + self.settings.embedding_model_name

    def embed(self, texts: list[str]) -> Exchange[list[list[float]]]:
        """Vectors of length 1, in the order of the texts."""
        root = self.base_url.removesuffix("/embeddings") if urlsplit(self.base_url).path else f"{self.base_url}/v1"
        body = {"model": self.settings.embedding_model_name, "input": texts, "encoding_format": "float"}
        request = Http("POST", f"{root}/embeddings", self.bearer(), json=body)
        most = {"embedding": sum(map(tokens, texts)) / _MILLION}
        return Exchange(request, lambda reply: _vectors(reply, len(texts)), most, _billed)

    def kind(self, reply: Reply) -> Failure:
        if reply.mentions("insufficient_quota"):
            return Failure.NO_CREDIT
        if reply.status == 404 or (reply.status == 400 and reply.mentions(*_WRONG_MODEL)):
            return Failure.BAD_MODEL
        return super().kind(reply)

    def advice(self, kind: Failure, reply: Reply) -> str:
        if kind is Failure.BAD_MODEL:
            return "check EMBEDDING_MODEL_NAME and EMBEDDING_SERVER_URL"
        return super().advice(kind, reply)


def _vectors(reply: Reply, count: int) -> list[list[float]]:
    # Gemini leaves out an index of 0.
    rows = {row.get("index", position): row["embedding"] for position, row in enumerate(reply.json["data"])}
    sizes = {len(vector) for vector in rows.values()}
    if len(rows) != count or len(sizes) != 1:
        raise ValueError("not one vector of the same size for each text")
    return [_of_length_one(rows[position]) for position in range(count)]


def _billed(reply: Reply) -> Units:
    return {"embedding": reply.json["usage"]["total_tokens"] / _MILLION}


def _of_length_one(vector: list[float]) -> list[float]:
    length = math.hypot(*vector)
    if not 0 < length < math.inf:
        raise ValueError("not a direction")
    return [value / length for value in vector]
