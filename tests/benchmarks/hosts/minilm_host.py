"""all-MiniLM-L6-v2 from the folder given: a question and passages in on each line, and out their order, best first."""

import json
import sys
import time
from functools import lru_cache

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

MOST_TOKENS = 256


def main(folder):
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(f"{folder}/onnx/model_quantized.onnx", options)

    def embed(text):
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = model.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)

    # Several questions in a row may be about one page.
    @lru_cache(maxsize=1)
    def embed_all(passages):
        return np.array([embed(text) for text in passages])

    for line in sys.stdin:
        request = json.loads(line)
        began = time.process_time()
        similarities = embed_all(tuple(request["passages"])) @ embed(request["question"])
        order = np.argsort(-similarities).tolist()
        print(json.dumps({"id": request["id"], "cpu": time.process_time() - began, "result": order}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
