"""Other people's readers and models, each installed on first use and run in a process that reaches only loopback.

Before adding one or changing a version, read what it contacts by default. The files in `preload` refuse connections
from Python and Node, but not from native code, such as ONNX Runtime's telemetry.
"""

import base64

from tests.benchmarks.rig import PRELOAD
from tests.benchmarks.servers import HOSTS, Lines, Process, Stdio
from tests.support.packages import from_npm, from_pypi, install_once

MARKITDOWN = "0.1.10"
DEFUDDLE = "0.19.13"
READABILITY = "0.6.0"
FETCH = "2026.10.24"
MINILM = "Xenova/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

_QUIET = {
    "ORT_DISABLE_TELEMETRY": "1",
    "PYTHONPATH": str(PRELOAD),
    # One thread each, as the product has.
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
_DOWNLOAD = """
import os, sys
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
from huggingface_hub import hf_hub_download
for name in sys.argv[3:]:
    hf_hub_download(sys.argv[1], name, local_dir=sys.argv[2])
"""


class Library(Lines):
    timeout = 120

    def __init__(self, rig, command, **variables):
        super().__init__(command, rig.variables | _QUIET | variables, rig.variables["HOME"])
        rig.callback(self.close)

    def call(self, **request):
        """The result, and the CPU seconds that it took."""
        reply = self.ask(request)
        return reply["result"], reply["cpu"]

    def read(self, url, body, extension):
        return self.call(url=url, body=base64.b64encode(body).decode(), extension=extension)


def markitdown(rig):
    programs = from_pypi(f"markitdown-{MARKITDOWN}", f"markitdown[pdf,docx,pptx,xlsx]=={MARKITDOWN}")
    return Library(rig, [programs / "python", HOSTS / "markitdown_host.py"])


def defuddle(rig):
    return _node_reader(rig, "defuddle", from_npm(f"defuddle-{DEFUDDLE}", f"defuddle@{DEFUDDLE}"))


def readability(rig):
    modules = from_npm("readability", f"@mozilla/readability@{READABILITY}", "jsdom@29.1.1", "turndown@7.2.5")
    return _node_reader(rig, "readability", modules)


def _node_reader(rig, name, modules):
    command = ["node", "--require", PRELOAD / "loopback.cjs", HOSTS / "html_host.cjs", name]
    return Library(rig, command, NODE_PATH=str(modules), BENCHMARK_HOSTS="{}")


def _model(name, python, *files):
    """The folder into which a model's files have been downloaded."""
    return install_once(name.replace("/", "-"), lambda folder: [[python, "-c", _DOWNLOAD, name, folder, *files]])


def minilm(rig):
    python = from_pypi("minilm", "onnxruntime==1.32.0 tokenizers<1 huggingface_hub") / "python"
    model = _model(MINILM, python, "tokenizer.json", "onnx/model_quantized.onnx")
    return Library(rig, [python, HOSTS / "minilm_host.py", model])


def reranker(rig):
    """The address of a /rerank server."""
    python = from_pypi("reranker", "numpy scipy tokenizers<1 safetensors huggingface_hub") / "python"
    model = _model(RERANKER, python, "config.json", "tokenizer.json", "model.safetensors")
    server = Process([python, HOSTS / "reranker_host.py", model, model / "scores"], rig.variables | _QUIET)
    rig.callback(server.close)
    return f"http://127.0.0.1:{int(server.child.stdout.readline())}/rerank"


def fetch_server(rig):
    """The reference MCP server for fetching. Node is kept off its path, or it would run `npm install` at a call."""
    programs = from_pypi(f"mcp-server-fetch-{FETCH}", f"mcp-server-fetch=={FETCH}")
    variables = rig.variables | {"PATH": str(programs), "PYTHONPATH": str(PRELOAD)}
    return rig.start(Stdio(variables, [programs / "mcp-server-fetch", "--allow-private-ips", "--ignore-robots-txt"]))
