"""`serve` as a real process, with the official client."""

import json
import os
import pty
import re
import signal
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest
from mcp import Client, StdioServerParameters

from searchport.tools.catalog import DEFAULT
from tests.support.serving import SERVE, serving

pytestmark = pytest.mark.real_time


async def searches(client):
    assert len((await client.list_tools()).tools) == len(DEFAULT)
    for query in ("one", "two"):
        assert f"Result 0 on {query}" in (await client.call_tool("search", {"query": query})).content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_official_client_searches_over_stdio_and_http(environment, mode):
    stdio = StdioServerParameters(command=SERVE[0], args=[*SERVE[1:], "--transport", "stdio"], env=dict(environment))
    async with Client(stdio, mode=mode) as client:
        await searches(client)
    with serving() as url:
        async with Client(url, mode=mode) as client:
            await searches(client)


def test_a_command_can_be_sent_to_an_endpoint_with_its_key(searchport):
    with serving("--auth-token", "t0ken") as url:
        assert "refused the key" in searchport("search", "x", "--url", url, status=1).stderr
        assert (
            "Result 0" in searchport("search", "x", "--url", url.removesuffix("/mcp"), "--auth-token", "t0ken").stdout
        )
        assert "on tides" in searchport("search", "tides\udcff", "--url", url, "--auth-token", "t0ken").stdout
        assert "cannot listen" in searchport("serve", "--port", url.split(":")[2][:-4], status=2).stderr


async def test_with_no_command_it_serves_stdio_to_a_client_with_serpers_key_as_a_flag(environment, providers):
    variables = {name: value for name, value in environment.items() if name != "SERPER_API_KEY"}
    stdio = StdioServerParameters(command=SERVE[0], args=[*SERVE[1:-1], "--api-key", "from-flag"], env=variables)
    async with Client(stdio) as client:
        await searches(client)
    assert providers.received[0].headers["x-api-key"] == "from-flag"


@pytest.mark.parametrize("flags", [["--transport", "http", "--host", "127.0.0.1", "--port", "0"], ["--port", "0"], []])
def test_with_no_command_the_flags_or_the_variable_choose_http(environment, flags):
    variables = dict(environment) | ({} if flags else {"SERPER_MCP_TRANSPORT": "http", "SERPER_MCP_PORT": "0"})
    with subprocess.Popen([*SERVE[:-1], *flags], stderr=subprocess.PIPE, text=True, env=variables) as process:
        announced = process.stderr.readline()
        process.terminate()
    assert "searchport is at http://127.0.0.1:" in announced


def test_with_no_command_on_a_terminal_it_prints_help(environment):
    ours, terminal = pty.openpty()
    done = subprocess.run(SERVE[:-1], stdin=terminal, capture_output=True, text=True, timeout=30)
    os.close(ours)
    os.close(terminal)
    assert done.returncode == 2 and "Search and read" in done.stderr


@contextmanager
def stdio_server(**variables):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*SERVE, "--transport", "stdio"], text=True, env=os.environ | variables, **pipes) as process:

        def ask(method, **params):
            print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=process.stdin)
            process.stdin.flush()
            return json.loads(process.stdout.readline())["result"]

        try:
            ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "t", "version": "1"})
            yield process, ask
        finally:
            process.kill()


def test_one_ctrl_c_stops_a_stdio_server_whose_input_is_still_open(environment):
    with stdio_server() as (process, _):
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=10) == 0 and "Traceback" not in process.stderr.read()


def test_the_silent_log_level_logs_nothing(environment):
    with stdio_server(SERPER_MCP_LOG_LEVEL="silent") as (process, ask):
        assert not ask("tools/call", name="search", arguments={"query": "tides"})["isError"]
        process.stdin.close()
        assert process.wait(timeout=10) == 0 and process.stderr.read() == ""


@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_sigterm_ends_a_running_job_and_releases_its_money(searchport, providers, monkeypatch, transport):
    monkeypatch.setenv("OPENROUTER_API_KEY", "k")
    providers.answers["openrouter"] = lambda request: providers.closing.wait(30) and None
    arguments = {"query": "tides", "wait_seconds": 0}

    def stop_once_the_model_is_asked(process):
        give_up = time.monotonic() + 20
        while not providers.count("openrouter") and time.monotonic() < give_up:
            time.sleep(0.05)
        assert "held" in searchport("usage").stdout
        process.terminate()
        assert process.wait(timeout=10) in (0, 128 + signal.SIGTERM)

    if transport == "stdio":
        with stdio_server() as (process, ask):
            ask("tools/call", name="deep_research", arguments=arguments)
            stop_once_the_model_is_asked(process)
    else:
        with subprocess.Popen([*SERVE, "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
            url = re.search(r"http://[^/]+", process.stderr.readline())[0]
            httpx.post(f"{url}/v1/deep_research", json=arguments, timeout=20).raise_for_status()
            stop_once_the_model_is_asked(process)
    assert "held" not in searchport("usage").stdout
