"""Any OpenAI-compatible embeddings server."""

import math
from urllib.parse import urlsplit

from searchport.access.prices import Units
from searchport.errors import Failure
from searchport.providers.base import SelfHosted
from searchport.providers.exchange import Exchange, Http, Reply
from searchport.util.text import tokens

# Suits every vendor's limit.
BATCH = 96


class Embedder(SelfHosted):
    name = "embedding"
    key_variable = "EMBEDDING_SERVER_API_KEY"

    @classmethod
    def url_variable(cls) -> str:
        return "EMBEDDING_SERVER_URL"

    def kind(self, reply: Reply) -> Failure:
        return Failure.NO_CREDIT if reply.mentions("insufficient_quota") else super().kind(reply)

    def embed(self, texts: list[str]) -> Exchange[list[list[float]]]:
        """Vectors of length 1, in the order of the texts."""

        def vectors(reply: Reply) -> list[list[float]]:
            # Gemini leaves out an index of 0.
            rows = {row.get("index", position): row["embedding"] for position, row in enumerate(reply.json["data"])}
            if len(rows) != len(texts) or len({len(row) for row in rows.values()}) != 1:
                raise ValueError("not one vector of the same size for each text")
            return [_unit(rows[position]) for position in range(len(texts))]

        def usage(reply: Reply) -> Units:
            return {"embedding": reply.json["usage"]["total_tokens"] / 1e6}

        root = self.base_url.removesuffix("/embeddings") if urlsplit(self.base_url).path else f"{self.base_url}/v1"
        body = {"model": self.settings.embedding_model_name, "input": texts, "encoding_format": "float"}
        request = Http(
            "POST", f"{root}/embeddings", {"Authorization": f"Bearer {self.key}"} if self.key else {}, json=body
        )
        return Exchange(request, vectors, {"embedding": sum(map(tokens, texts)) / 1e6}, usage)


def _unit(vector: list[float]) -> list[float]:
    length = math.hypot(*vector)
    if not 0 < length < math.inf:
        raise ValueError("not a direction")
    return [value / length for value in vector]
