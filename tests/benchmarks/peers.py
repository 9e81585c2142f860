"""Beside other MCP search servers, over stdio, with the same providers on loopback.

Before adding a peer or changing a version, read what it contacts by default. The files in `preload` send its API hosts
to loopback and refuse any other connection.
"""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from statistics import median

from tests.benchmarks import scenarios
from tests.benchmarks.report import Table
from tests.benchmarks.rig import PRELOAD, Rig
from tests.benchmarks.servers import SEARCHPORT, Stdio, median_cost
from tests.benchmarks.stand_ins import sample
from tests.benchmarks.tokens import compact_json
from tests.support import tokens
from tests.support.packages import from_npm, from_pypi
from tests.support.reference import reference

PATIENCE = 10
CALLS = 100


@dataclass(frozen=True)
class Peer:
    name: str
    command: Callable[[], list]
    providers: tuple[str, ...]
    tool: str
    query: str = "query"
    # Whatever asks for ten results.
    arguments: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)

    def ask(self, server, query):
        return server.request("tools/call", name=self.tool, arguments={self.query: query} | self.arguments)

    def search(self, server, query):
        return "".join(block["text"] for block in self.ask(server, query)["content"])


def _node(name, version, *providers, **rest):
    def command():
        script = from_npm(f"{name}-{version}", f"{name}@{version}") / ".bin" / name
        return ["node", "--require", PRELOAD / "loopback.cjs", script]

    return Peer(f"{name} {version}", command, providers, **rest)


def _python(name, version, *providers, python="", **rest):
    def command():
        return [from_pypi(f"{name}-{version}", f"{name}=={version}", python) / name]

    return Peer(f"{name} {version}", command, providers, **rest)


OURS = Peer("searchport", lambda: [SEARCHPORT, "serve", "--transport", "stdio"], ("serper", "tavily"), "search")
PEERS = (
    OURS,
    _node("serper-search-mcp", "3.0.3", "serper", tool="search_web"),
    _node("tavily-mcp", "0.2.22", "tavily", tool="tavily_search", arguments={"max_results": 10}),
    _node("firecrawl-mcp", "3.26.0", "firecrawl", tool="firecrawl_search", arguments={"limit": 10}),
    _python("web-search-plus-mcp", "5.1.2", "serper", "tavily", tool="web_search", arguments={"count": 10}),
    _python(
        "serper-toolkit",
        "0.0.15",
        "serper",
        python="3.13",
        tool="serper-general-search",
        query="search_key_words",
        settings={"SERPER_MCP_ENABLE_STDIO": "1", "SERPER_MCP_LOCK_FILE": "lock", "FASTMCP_CHECK_FOR_UPDATES": "off"},
    ),
)


def _same_results():
    rows = sample()["organic"]
    tavily = [{"title": row["title"], "url": row["link"], "content": row["snippet"], "score": 0.9} for row in rows]
    firecrawl = [{"title": row["title"], "url": row["link"], "description": row["snippet"]} for row in rows]
    return {
        "serper": lambda request: sample(),
        "tavily": lambda request: {"query": request.body["query"], "results": tavily},
        "firecrawl": lambda request: {"success": True, "data": {"web": firecrawl}},
    }


@contextmanager
def running(peer):
    reference("bench/serper-reply.json")
    with Rig(providers=peer.providers, **peer.settings) as rig:
        rig.answers |= _same_results()
        url = rig.upstream.url
        if peer is not OURS:
            hosts = {"google.serper.dev": f"{url}/serper", "api.tavily.com": f"{url}/tavily"}
            rig.variables |= {"BENCHMARK_HOSTS": json.dumps(hosts), "FIRECRAWL_API_URL": f"{url}/firecrawl"}
            rig.variables["WSP_CACHE_DIR"] = rig.variables["HOME"]
        yield rig, rig.start(Stdio(rig.variables, peer.command()))


def _start_cpu(peer):
    with running(peer) as (_, server):
        server.request("tools/list")
        return server.cpu()


def _costs(peer):
    start = median(_start_cpu(peer) for _ in range(3))
    with running(peer) as (rig, server):
        tools, reply = server.request("tools/list")["tools"], peer.ask(server, "aws lambda")
        text = "".join(block["text"] for block in reply["content"])
        assert sample()["organic"][-1]["link"] in text, f"{peer.name} did not give the results: {text}"
        listed, replied = tokens.count([compact_json(tools), text])
        calls = [
            median_cost(server.measure(partial(peer.ask, server, query))[1] for query in queries)
            for queries in ([f"tide {number}" for number in range(CALLS)], ["aws lambda"] * CALLS)
        ]
        paid_repeats = scenarios.requests(rig) - CALLS - 1
    twice = ", sent twice" if "structuredContent" in reply else ""
    cpu = [f"{start * 1000:,.0f}", *(f"{cost.cpu * 1000:.2f}" for cost in calls)]
    return [peer.name, str(len(tools)), f"{listed:,}", f"{replied:,}{twice}", *cpu, str(paid_repeats)]


def costs():
    header = ("Server", "Tools", "List tokens", "Reply tokens", "Start CPU ms", "CPU ms, new search")
    note = (
        f"CPU a call is the median of {CALLS}; searchport's includes its budget, lease and cache in SQLite. Tavily "
        "and Firecrawl give the same ten results with no knowledge graph or people-also-ask. Left out: exa-mcp-server "
        "3.4.1, which takes no base URL and has no switch for its analytics."
    )
    rows = [_costs(peer) for peer in PEERS]
    return Table("Tokens and CPU", rows, note, (*header, "CPU ms, repeated", f"Paid for {CALLS} repeats"))


def _hung(rig, search):
    taken = scenarios.hung(rig, search)
    return f"{taken:.2f} s" if taken < PATIENCE else f"no answer in {PATIENCE} s"


def _tail(rig, search):
    tail = scenarios.tail(rig, search)
    return [f"{tail.p99:.2f} s", f"{tail.extra_requests:.0%}"]


def _identical(rig, search):
    return [str(count) for count in scenarios.identical(rig, [search])]


def _all_under(scenario):
    """The scenarios mostly wait, so once every server has started they run side by side."""
    with ExitStack() as stack, ThreadPoolExecutor(len(PEERS)) as pool:
        rigs, servers = zip(*(stack.enter_context(running(peer)) for peer in PEERS), strict=True)
        for server in servers:
            server.timeout = PATIENCE
        return list(pool.map(scenario, rigs, map(partial, (peer.search for peer in PEERS), servers)))


def trouble():
    columns = [_all_under(scenario) for scenario in (_hung, _tail, _identical)]
    rows = [
        [peer.name, str(len(peer.providers)), hung, *tail, *identical]
        for peer, hung, tail, identical in zip(PEERS, *columns, strict=True)
    ]
    header = ("Server", "Providers", "First provider hangs", "Tail p99", "Tail's extra requests")
    note = "One new process each, with two providers where it can use two. They run side by side."
    return Table("Under trouble", rows, note, (*header, "Paid for 20 identical", "Answered of 20"))


TABLES = (costs, trouble)
