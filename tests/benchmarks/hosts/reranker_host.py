"""A Cohere-style /rerank server on loopback for the evidence benchmark, with a BERT cross-encoder in NumPy.

    python reranker_host.py MODEL_FOLDER CACHE_FILE

It prints its port. Scores are kept in CACHE_FILE, so that a second run is quick.
"""

import dbm.dumb
import hashlib
import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import expit, softmax
from tokenizers import Tokenizer

MOST_TOKENS = 256


class CrossEncoder:
    def __init__(self, folder):
        self.config = json.loads(Path(folder, "config.json").read_text())
        self.weights = load_file(f"{folder}/model.safetensors")
        self.tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
        self.tokenizer.enable_truncation(MOST_TOKENS)

    def logit(self, question, text):
        pair = self.tokenizer.encode(question, text)
        states = (
            self.weights["bert.embeddings.word_embeddings.weight"][pair.ids]
            + self.weights["bert.embeddings.position_embeddings.weight"][: len(pair.ids)]
            + self.weights["bert.embeddings.token_type_embeddings.weight"][pair.type_ids]
        )
        states = self._normalised(states, "bert.embeddings.LayerNorm")
        for number in range(self.config["num_hidden_layers"]):
            states = self._layer(states, f"bert.encoder.layer.{number}")
        pooled = np.tanh(self._linear(states[0], "bert.pooler.dense"))
        return float(self._linear(pooled, "classifier")[0])

    def _layer(self, states, name):
        heads = self.config["num_attention_heads"]
        queries, keys, values = (
            self._linear(states, f"{name}.attention.self.{part}").reshape(len(states), heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        attention = softmax(queries @ keys.swapaxes(1, 2) / keys.shape[-1] ** 0.5, axis=-1)
        attended = (attention @ values).swapaxes(0, 1).reshape(states.shape)
        states = states + self._linear(attended, f"{name}.attention.output.dense")
        states = self._normalised(states, f"{name}.attention.output.LayerNorm")
        inner = self._linear(states, f"{name}.intermediate.dense")
        # GELU, in its usual approximation.
        inner = inner / 2 * (1 + np.tanh(0.7978846 * (inner + 0.044715 * inner * inner * inner)))
        return self._normalised(states + self._linear(inner, f"{name}.output.dense"), f"{name}.output.LayerNorm")

    def _linear(self, states, name):
        return states @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _normalised(self, states, name):
        centred = states - states.mean(-1, keepdims=True)
        scaled = centred / np.sqrt(centred.var(-1, keepdims=True) + self.config["layer_norm_eps"])
        return scaled * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]


def serve(model, cache):
    def probability(question, text):
        key = hashlib.sha256(json.dumps([question, text]).encode()).hexdigest()
        if key not in cache:
            cache[key] = str(model.logit(question, text))
        return float(expit(float(cache[key])))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
            scores = [probability(asked["query"], text) for text in asked["documents"]]
            results = [{"index": index, "relevance_score": score} for index, score in enumerate(scores)]
            body = json.dumps({"results": results}).encode()
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    with dbm.dumb.open(sys.argv[2]) as scores:
        serve(CrossEncoder(sys.argv[1]), scores)
