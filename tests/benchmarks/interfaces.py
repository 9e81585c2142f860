"""Every tool through every interface, on small and large inputs. Needs Debian's git-doc and r-doc-pdf."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

from tests.benchmarks import stand_ins
from tests.benchmarks.report import Table
from tests.benchmarks.rig import Rig
from tests.benchmarks.servers import Cli, median_cost
from tests.benchmarks.stand_ins import HIDDEN, QUESTION

RUNS = 5
SLOW_RUNS = 3
FILES = {
    "short.html": Path("/usr/share/doc/git-doc/git-stash.html"),
    "long.html": Path("/usr/share/doc/git-doc/git-config.html"),
    "short.pdf": Path("/usr/share/doc/r-doc-pdf/manual/R-data.pdf"),
    "long.pdf": Path("/usr/share/doc/r-doc-pdf/manual/refman.pdf"),
}
INTERFACES = {
    "Lambda": ("DynamoDB", Rig.endpoint_with_jobs),
    "MCP over HTTP": ("SQLite", Rig.http),
    "MCP over stdio": ("SQLite", Rig.stdio),
    "REST": ("SQLite", Rig.rest),
    "Python": ("SQLite", Rig.python),
    "CLI": ("SQLite", Rig.cli),
}


@dataclass(frozen=True)
class Case:
    """`arguments` is a function of a name that has not been used before, so that nothing is cached."""

    tool: str
    input: str
    arguments: Callable[[str], dict]
    runs: int = RUNS


def _manual_file(request):
    """`/NAME/FILE`. The name goes into a page's heading, so that no two have the same text."""
    _, name, file = request.path.split("/")
    body = FILES[file].read_bytes()
    if file.endswith(".pdf"):
        return 200, body, {"content-type": "application/pdf"}
    return body.replace(b"</h1>", f" {name}</h1>".encode(), 1)


def _search_cases(server):
    def found(query, results):
        return server.json("search", query=query, num_results=results)["search_id"]

    def cached(query):
        server.text("search", query=query)
        return {"query": query}

    def queries(name, count):
        return [f"tide {name} {number}" for number in range(count)]

    def finished_job(name):
        return {"job_id": server.json("resolve_links", search_id=found(f"{HIDDEN} {name}", 10))["job_id"]}

    return [
        Case("lookup", "5 pages of 5 KB", lambda name: {"question": f"{name} {QUESTION}"}),
        Case("lookup", "5 queries", lambda name: {"question": QUESTION, "queries": queries(name, 5), "read": 10}),
        Case("search", "10 results", lambda name: {"query": name}),
        Case("search", "100 results", lambda name: {"query": name, "num_results": 100}),
        Case("search", "cached", cached),
        Case("search", "reading 3 pages", lambda name: {"query": f"tide {name}", "read": 3}),
        Case("search_many", "10 queries", lambda name: {"queries": queries(name, 10)}),
        Case("refine", "of 100 results", lambda name: {"search_id": found(name, 100), "keyword": name}),
        Case("search_rag_context", "reading 5 pages", lambda name: {"query": f"tide {name}", "read": 5}),
        Case("resolve_links", "70 links", lambda name: {"search_id": found(f"{HIDDEN} {name}", 100)}, SLOW_RUNS),
        Case("deep_research", "basic", lambda name: {"query": f"{name} tide", "depth": "basic"}, SLOW_RUNS),
        Case("deep_research", "deep", lambda name: {"query": f"{name} tide", "depth": "deep"}, SLOW_RUNS),
        Case("deep_research", "2 `queries`", lambda name: {"query": name, "queries": queries(name, 2)}, SLOW_RUNS),
        Case("deep_research", "10 `queries`", lambda name: {"query": name, "queries": queries(name, 10)}, SLOW_RUNS),
        Case("get_job", "a finished job", finished_job, SLOW_RUNS),
        Case("status", "", lambda name: {}),
    ]


def _page_cases(server, base):
    def generated(size, **arguments):
        return lambda name: {"url": f"{base}/pages/{size}/{name}"} | arguments

    def manual(file, **arguments):
        return lambda name: {"url": f"{base}/manuals/{name}/{file}"} | arguments

    def cached(**arguments):
        def after_reading(name):
            page = manual("long.html")(name)
            server.text("scrape", **page, max_chars=1000)
            return page | arguments

        return after_reading

    def several(count, name):
        return {"urls": [f"{base}/pages/50kb/{name}-{number}" for number in range(count)], "questions": [QUESTION]}

    def crawl(pages, **arguments):
        return lambda name: {"url": f"{base}/site/{name}/0.html", "max_pages": pages} | arguments

    asked = ["Which setting limits the memory used for packing?"]
    slow = partial(Case, runs=SLOW_RUNS)
    return [
        Case("scrape", "5 KB page", generated("5kb")),
        slow("scrape", "1 MB page", generated("1000kb")),
        slow("scrape", "1 MB page, a question", generated("1000kb", questions=[QUESTION])),
        Case("scrape", "git-stash", manual("short.html")),
        Case("scrape", "git-stash, `section`", manual("short.html", section="Examples")),
        Case("scrape", "git-stash, `find`", manual("short.html", find=["--keep-index"])),
        Case("scrape", "git-stash, `outline`", manual("short.html", outline=True)),
        slow("scrape", "git-config", manual("long.html")),
        slow("scrape", "git-config cached, `section`", cached(section="Examples")),
        slow("scrape", "git-config cached, `find`", cached(find=["core.autocrlf"])),
        slow("scrape", "git-config cached, `outline`", cached(outline=True)),
        slow("scrape", "git-config cached, a question", cached(questions=asked)),
        slow("scrape", "2 `urls` of 50 KB, a question", partial(several, 2)),
        slow("scrape", "20 `urls` of 50 KB, a question", partial(several, 20)),
        Case("scrape", "PDF of 2 pages", generated("2pdf")),
        slow("scrape", "R-data.pdf", manual("short.pdf")),
        slow("scrape", "refman.pdf, 5 `pdf_pages`", manual("long.pdf", pdf_pages="2000-2004")),
        Case("scrape", "Word, 10 paragraphs", generated("10docx")),
        slow("scrape", "Word, 2,000 paragraphs", generated("2000docx")),
        Case("scrape", "Excel, 20 rows", generated("20xlsx")),
        slow("scrape", "Excel, 10,000 rows", generated("10000xlsx")),
        slow("crawl", "3 pages", crawl(3)),
        Case("crawl", "25 pages, a question", crawl(25, question=QUESTION), runs=1),
    ]


def _costs(store, start):
    """The median cost by tool and input, for those that the interface has."""
    costs = {}
    with Rig(store, ("serper", "openrouter")) as rig:
        rig.answers |= {"manuals": _manual_file, "site": stand_ins.site}
        server = start(rig)
        for number, case in enumerate(_search_cases(server) + _page_cases(server, rig.upstream.url)):
            if isinstance(server, Cli) and case.tool not in Cli.COMMANDS:
                continue
            names = [f"case{number}run{run}" for run in range(case.runs)]
            costs[case.tool, case.input] = median_cost(server.cost(case.tool, **case.arguments(name)) for name in names)
    return costs


def _cell(cost):
    return f"{cost.cpu * 1000:,.1f}" if cost else ""


def every_tool():
    if not all(file.exists() for file in FILES.values()):
        pytest.skip("needs Debian's git-doc and r-doc-pdf")
    columns = {name: _costs(*how) for name, how in INTERFACES.items()}
    rows = []
    for (tool, label), cost in columns["MCP over stdio"].items():
        cells = [_cell(costs.get((tool, label))) for costs in columns.values()]
        rows.append([f"`{tool}`", label, *cells, f"{cost.wall * 1000:,.1f}"])
    header = ("Tool", "Input", *columns, "Wall time, stdio")
    return Table("CPU in milliseconds, with the parser process", rows, header=header)


TABLES = (every_tool,)
