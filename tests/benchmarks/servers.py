"""Clients for a server in a process of its own, one for each interface. CPU and memory are read as on Linux."""

import http.client
import json
import re
import resource
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from statistics import median

from tests.support.documents_heavy import cpu_seconds, workers
from tests.support.events import api_event, rpc
from tests.support.reference import ROOT

SEARCHPORT = str(Path(sys.executable).with_name("searchport"))
HOSTS = Path(__file__).with_name("hosts")
# Revisions of the MCP protocol.
CURRENT = "2026-07-28"
OLDER = "2025-06-18"
TIMEOUT = 40
_CLIENT = {"name": "benchmark", "version": "1"}


class CallFailed(Exception):
    pass


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float


def median_cost(costs):
    costs = list(costs)
    return Cost(median(cost.wall for cost in costs), median(cost.cpu for cost in costs))


class Server:
    """A subclass gives `cpu`, the seconds used so far, and `exchange`, which answers a JSON-RPC request."""

    def request(self, method, **params):
        reply = self.exchange(rpc(method, **params))
        if "result" not in reply or reply["result"].get("isError"):
            raise CallFailed(reply)
        return reply["result"]

    def text(self, tool, /, **arguments):
        return "".join(block["text"] for block in self.request("tools/call", name=tool, arguments=arguments)["content"])

    def json(self, tool, /, **arguments):
        return json.loads(self.text(tool, output_format="json", **arguments))

    def measure(self, work):
        """What `work` gives, and what it cost this server."""
        cpu, began = self.cpu(), time.perf_counter()
        value = work()
        wall = time.perf_counter() - began
        return value, Cost(wall, self.cpu() - cpu)

    def cost(self, tool, /, **arguments):
        return self.measure(lambda: self.text(tool, **arguments))[1]


def _megabytes(pid, field):
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


class Process:
    def __init__(self, command, variables, cwd=ROOT):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._log}
        self.child = subprocess.Popen(command, env=variables, cwd=cwd, encoding="utf-8", **pipes)
        self._parser_cpu = {}

    def log(self):
        return Path(self._log.name).read_text(errors="replace")

    def cpu(self):
        # A process's clock is exact only once it has gone idle.
        time.sleep(0.002)
        return cpu_seconds(self.child.pid) + self.parser_cpu()

    def parser_cpu(self):
        """The seconds used by its parser processes. One that has ended counts as it was last seen."""
        for pid in workers(self.child.pid):
            with suppress(OSError):
                self._parser_cpu[pid] = cpu_seconds(pid)
        return sum(self._parser_cpu.values())

    def own_megabytes(self, field):
        return _megabytes(self.child.pid, field)

    def megabytes(self, field="VmRSS"):
        """With its parser processes."""
        return sum(_megabytes(pid, field) for pid in (self.child.pid, *workers(self.child.pid)))

    def close(self):
        self.child.kill()
        self.child.wait()
        self._log.close()


class Lines(Process):
    """A process that answers lines of JSON, matched by id, for any number of threads."""

    timeout = TIMEOUT

    def __init__(self, *args):
        super().__init__(*args)
        self._ids, self._waiting, self._writing = count(), {}, threading.Lock()
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, message):
        with self._writing:
            print(json.dumps(message), file=self.child.stdin, flush=True)

    def ask(self, message):
        reply = self._waiting[number := next(self._ids)] = Future()
        self.send(message | {"id": number})
        return reply.result(self.timeout)

    def _read(self):
        for line in self.child.stdout:
            if "method" not in (message := json.loads(line)):
                self._waiting.pop(message["id"]).set_result(message)
        with suppress(FileNotFoundError):
            for reply in list(self._waiting.values()):
                reply.set_exception(ChildProcessError(self.log()[-2000:]))


class Stdio(Lines, Server):
    exchange = Lines.ask

    def __init__(self, variables, command=(SEARCHPORT, "serve", "--transport", "stdio")):
        super().__init__(command, variables, variables["HOME"])

    def ready(self):
        self.request("initialize", protocolVersion=OLDER, capabilities={}, clientInfo=_CLIENT)
        self.send({"jsonrpc": "2.0", "method": "notifications/initialized"})


class Function(Lines):
    def __init__(self, name, variables):
        super().__init__([sys.executable, "-P", str(HOSTS / "lambda_host.py"), name], variables)
        self.handler_cpu = 0.0

    def invoke(self, event):
        reply = self.ask({"event": event})
        self.handler_cpu += reply["cpu"]
        return reply["result"]

    def cpu(self):
        return self.handler_cpu + self.parser_cpu()


class Remote(Server):
    """An endpoint behind a key. A subclass gives `post`."""

    revision, query = CURRENT, ""

    def exchange(self, message):
        headers = {"authorization": f"Bearer {self.key}", "mcp-protocol-version": self.revision}
        if self.revision == CURRENT:
            meta = {"protocolVersion": CURRENT, "clientCapabilities": {}, "clientInfo": _CLIENT}
            message["params"]["_meta"] = {f"io.modelcontextprotocol/{name}": value for name, value in meta.items()}
            headers["mcp-method"] = message["method"]
            headers |= {"mcp-name": message["params"]["name"]} if "name" in message["params"] else {}
        return json.loads(self.post(json.dumps(message), headers))


class Lambda(Function, Remote):
    def __init__(self, variables, key):
        super().__init__("endpoint", variables)
        self.key, self.jobs = key, None

    def ready(self):
        self.request("tools/list")

    def cpu(self):
        return super().cpu() + (self.jobs.cpu() if self.jobs else 0)

    def post(self, body, headers):
        return self.invoke(api_event(body, query=self.query, headers=headers))["body"]


class Http(Process, Remote):
    def __init__(self, variables, key):
        super().__init__([SEARCHPORT, "serve", "--port", "0"], variables)
        self._last_used = 0.0
        self.key = key

    def ready(self):
        give_up = time.monotonic() + TIMEOUT
        while not (address := re.search(r"http://(\S+)/mcp", self.log())):
            if self.child.poll() is not None or time.monotonic() > give_up:
                raise ChildProcessError(self.log())
            time.sleep(0.02)
        self._connection = http.client.HTTPConnection(address[1], timeout=TIMEOUT)

    def send(self, path, body, headers):
        # The server closes a connection that has been idle for 5 s.
        if time.monotonic() - self._last_used > 3:
            self._connection.close()
        self._connection.request("POST", path, body, headers | {"content-type": "application/json"})
        reply = self._connection.getresponse()
        text = reply.read().decode()
        self._last_used = time.monotonic()
        if reply.status != 200:
            raise CallFailed(text)
        return text

    def post(self, body, headers):
        return self.send(f"/mcp?{self.query}", body, headers)


class Rest(Http):
    def text(self, tool, /, **arguments):
        return self.send(f"/v1/{tool}", json.dumps(arguments), {"authorization": f"Bearer {self.key}"})


class Python(Lines, Server):
    """A program that calls `searchport.Searchport`. Its CPU is that of the calls alone."""

    def __init__(self, variables):
        super().__init__([sys.executable, "-P", str(HOSTS / "python_host.py")], variables)
        self._calls_cpu = 0.0

    def ready(self):
        self.text("status")

    def cpu(self):
        return self._calls_cpu + self.parser_cpu()

    def text(self, tool, /, **arguments):
        arguments.pop("output_format", None)
        reply = self.ask({"tool": tool, "arguments": arguments})
        self._calls_cpu += reply["cpu"]
        return reply["result"]


class Cli(Server):
    """A new process for each call."""

    # Tool: its command, and the argument that needs no option.
    COMMANDS = {  # noqa: RUF012
        "lookup": ("lookup", "question"),
        "search": ("search", "query"),
        "crawl": ("crawl", "url"),
        "scrape": ("scrape", "url"),
        "search_rag_context": ("rag", "query"),
        "refine": ("refine", "search_id"),
        "resolve_links": ("resolve", "search_id"),
        "deep_research": ("research", "query"),
        "status": ("status", None),
    }

    def __init__(self, variables):
        self._variables = variables

    def run(self, *command):
        done = subprocess.run(command, env=self._variables, capture_output=True, encoding="utf-8", timeout=TIMEOUT)
        if done.returncode:
            raise CallFailed(done.stderr)
        return done.stdout

    def text(self, tool, /, **arguments):
        command, positional = self.COMMANDS[tool]
        words = []
        if positional in arguments:
            words.append(arguments.pop(positional))
        elif tool == "scrape":
            words += arguments.pop("urls")
        for name, value in arguments.items():
            option = f"--{name.replace('_', '-')}"
            if value is True:
                words.append(option)
            elif isinstance(value, list):
                words += [f"{option}={each}" for each in value]
            else:
                words.append(f"{option}={value}")
        return self.run(SEARCHPORT, command, *words)

    def cpu(self):
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
