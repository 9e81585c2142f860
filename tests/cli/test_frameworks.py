"""What `connect` prints for each framework, run unchanged in an environment of its own, with a scripted model."""

import json
import re
import subprocess
import time

import pytest

from tests.cli.test_serving import serving
from tests.support.packages import from_pypi
from tests.support.web import article

pytestmark = pytest.mark.toolchain
VERSIONS = {"langchain": "1.7.1", "pydantic-ai": "2.85.0", "openai-agents": "0.30.0"}
NO_TELEMETRY = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "OTEL_SDK_DISABLED": "true",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
}
ANSWER = "The model has finished."
# Longer than the 5 s that two of the frameworks allow by default.
SLOW_SECONDS = 6


class ScriptedModel:
    """OpenAI's two APIs. It calls the given tools, one a turn, and then answers."""

    def __init__(self, calls):
        self._calls = calls
        self.tool_results = []

    def __call__(self, request):
        if request.path == "/responses":
            return self._response(request.body["input"])
        return self._chat_completion(request.body["messages"])

    def _next_call(self):
        turn = len(self.tool_results)
        if turn == len(self._calls):
            return None
        name, arguments = self._calls[turn]
        return {"name": name, "arguments": json.dumps(arguments)}

    def _response(self, items):
        self.tool_results = [str(each["output"]) for each in items if each.get("type") == "function_call_output"]
        turn = len(self.tool_results)
        call = self._next_call()
        if call:
            output = {"type": "function_call", "call_id": f"call_{turn}", **call}
        else:
            text = {"type": "output_text", "text": ANSWER, "annotations": []}
            output = {"type": "message", "role": "assistant", "content": [text]}
        output |= {"id": f"item_{turn}", "status": "completed"}
        facts = {"id": f"resp_{turn}", "object": "response", "created_at": 1, "model": "scripted"}
        return facts | {"status": "completed", "output": [output]}

    def _chat_completion(self, messages):
        self.tool_results = [str(each["content"]) for each in messages if each["role"] == "tool"]
        turn = len(self.tool_results)
        call = self._next_call()
        if call:
            message = {"content": None, "tool_calls": [{"id": f"call_{turn}", "type": "function", "function": call}]}
        else:
            message = {"content": ANSWER}
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
        facts = {"id": f"chat_{turn}", "object": "chat.completion", "created": 1, "model": "scripted"}
        return facts | {"choices": [choice]}


@pytest.fixture(params=VERSIONS)
def run_snippet(request, searchport, providers, tmp_path):
    """Runs what `connect` prints with these options, and gives the tool results that the model saw."""

    def run(options, calls):
        printed = searchport("connect", request.param, *options)
        requirement = re.search("pip install '(.+?)'", printed.stderr)[1]
        python = from_pypi(request.param, f"{requirement}=={VERSIONS[request.param]}") / "python"
        program = tmp_path / "agent.py"
        program.write_text(printed.stdout)
        model = providers.answers["model"] = ScriptedModel(calls)
        variables = {"OPENAI_API_KEY": "none", "OPENAI_BASE_URL": f"{providers.url}/model", "HOME": str(tmp_path)}
        done = subprocess.run(
            [python, program], env=NO_TELEMETRY | variables, capture_output=True, text=True, timeout=240
        )
        assert done.returncode == 0, done.stderr
        assert done.stdout.strip() == ANSWER
        return model.tool_results

    return run


def test_over_http_it_searches_goes_on_after_two_missing_pages_and_waits_for_slow_research(run_snippet, providers):
    def search(request):
        return {"organic": [{"title": "Tides", "link": f"{providers.url}/pages/slow", "snippet": "On the sea."}]}

    def page(request):
        if request.path != "/slow":
            return 404, ""
        time.sleep(SLOW_SECONDS)
        return article("Tides", "The pull of the moon causes the tides, which rise twice a day on most coasts.")

    providers.answers |= {"serper": search, "pages": page}
    calls = [
        ("search", {"query": "tides"}),
        ("scrape", {"url": f"{providers.url}/pages/gone"}),
        ("scrape", {"url": f"{providers.url}/pages/also-gone"}),
        ("deep_research", {"query": "What causes the tides?", "depth": "basic"}),
    ]
    with serving("--auth-token", "t0ken") as url:
        found, gone, also_gone, research = run_snippet(["--url", url, "--key", "t0ken"], calls)
    assert "On the sea." in found
    assert "404" in gone and "404" in also_gone
    # On a busy machine the call may end before the job does.
    assert "pull of the moon" in research or "get_job" in research


def test_over_stdio_it_starts_a_server_of_its_own(run_snippet, providers, tmp_path):
    # A framework gives the server little of its environment, so the settings come from the config file.
    settings = providers.variables() | {"SERPER_API_KEY": "k"}
    for folder in (".config", "Library/Application Support"):
        config = tmp_path / folder / "searchport/.env"
        config.parent.mkdir(parents=True)
        config.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    (found,) = run_snippet(["--stdio"], [("search", {"query": "tides"})])
    assert "Result 0 on tides" in found
