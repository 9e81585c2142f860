"""What a call costs once the process is running, and the CLI's start."""

import sys
from collections import defaultdict
from functools import cache, partial
from itertools import product
from statistics import median

from searchport.util.text import word_count
from tests.benchmarks import traffic
from tests.benchmarks.passages import publish
from tests.benchmarks.report import Table, figure, milliseconds, ratio
from tests.benchmarks.rig import RELEASED, Rig, released
from tests.benchmarks.servers import CURRENT, SEARCHPORT, median_cost
from tests.benchmarks.stand_ins import HIDDEN, QUESTION
from tests.support.passage_scores import load

CALLS = 100
# In the order made: which of two instances is asked, and a word of the query.
SEARCHES = {
    "Uncached": (0, "tide"),
    "Cached in the store": (1, "tide"),
    "Cached in memory": (1, "tide"),
    "Uncached, with 7 goto links": (0, HIDDEN),
    "Cached in memory, with 7 goto links": (0, HIDDEN),
}
MIXED_CALLS = 10_000
# What the caches and the allocator may still add over the second half.
FLAT_MB = 5


@cache
def _search_cpu():
    """Median CPU seconds by kind of search, here and in the released commit.

    They take turns call by call, so that a busy moment touches both alike.
    """
    costs = defaultdict(list)
    with Rig("DynamoDB") as ours, Rig("DynamoDB", root=released()) as theirs:
        instances = {rig: (rig.endpoint(), rig.endpoint()) for rig in (ours, theirs)}
        for number, (kind, (instance, word)), rig in product(range(CALLS), SEARCHES.items(), instances):
            costs[kind, rig].append(instances[rig][instance].cost("search", query=f"{word} {number}"))
        assert ours.upstream.count("serper") < 2.2 * CALLS, "the searches were not cached"
    return {kind: [median_cost(costs[kind, rig]).cpu for rig in instances] for kind in SEARCHES}


def search_cpu():
    rows = []
    checks = []
    for kind, (ours, theirs) in _search_cpu().items():
        rows.append(figure(kind, ours * 1000, "{:.2f} ms"))
        checks.append(ratio(f"{kind}, against {RELEASED}'s {theirs * 1000:.2f} ms", ours / theirs, most=1.2))
    note = f"Medians of {CALLS} calls with a key, on protocol {CURRENT}. DynamoDB is moto's."
    return Table("CPU for a search in the Lambda handler", rows, note, checks=checks)


def aws_bill():
    return traffic.bill(_search_cpu()["Uncached"][0])


def _fan_out(store, start):
    with Rig(store) as rig:
        rig.slow("serper", lambda: traffic.PROVIDER_LATENCY)
        server = start(rig)

        def wall(tool, arguments):
            return median_cost(server.cost(tool, **arguments(run)) for run in range(3)).wall

        one = wall("search", lambda run: {"query": f"one {run}"})
        many = wall("search_many", lambda run: {"queries": [f"many {run} {number}" for number in range(10)]})
        hundred = wall("search", lambda run: {"query": f"hundred {run}", "num_results": 100})
    return {"`search_many` of 10": many / one, "100 results": hundred / one}


def fan_out():
    rows = [
        ratio(f"{name}, {where}", times, most=1.3)
        for where, store, start in (("Lambda handler", "DynamoDB", Rig.endpoint), ("HTTP", "SQLite", Rig.http))
        for name, times in _fan_out(store, start).items()
    ]
    note = f"The provider takes {traffic.PROVIDER_LATENCY:g} s. moto, unlike DynamoDB, serves one request at a time."
    return Table("Wall time against one search", rows, note)


def _long_pages(count):
    """Different pages of 10,000 words of real text, each with a question."""
    for document in load("squad")[:count]:
        paragraphs = []
        words = 0
        while words < 10_000:
            paragraphs.append(document["paragraphs"][len(paragraphs) % len(document["paragraphs"])])
            words += word_count(paragraphs[-1])
        yield document | {"paragraphs": paragraphs}, document["questions"][0]["question"]


def page_question():
    with Rig("DynamoDB") as rig:
        first = rig.endpoint()
        second = rig.endpoint()
        asked = {publish(rig, document): question for document, question in _long_pages(15)}
        for url in asked:
            first.text("scrape", url=url)
        rows = []
        for label, server in (("memory", first), ("the store", second), ("memory, asked before", second)):
            cost = median_cost(server.cost("scrape", url=url, questions=[text]) for url, text in asked.items())
            rows.append(milliseconds(f"From {label}", cost.wall, most=30))
    note = "Median wall time through the Lambda handler, over 15 pages. The first question has to index the page."
    return Table("A question to a cached page of 10,000 words", rows, note)


def cli_start():
    commands = {
        "import mcp.server, boto3": ([sys.executable, "-c", "import mcp.server, boto3"], None),
        "searchport --help": ([SEARCHPORT, "--help"], 0.3),
        "searchport search": ([SEARCHPORT, "search", "tide"], 0.7),
    }
    with Rig() as rig:
        cli = rig.cli()
        # The first round writes any missing bytecode, and caches the search.
        rounds = [[cli.measure(partial(cli.run, *each))[1] for each, _ in commands.values()] for _ in range(8)][1:]
    cpu = [median_cost(costs).cpu for costs in zip(*rounds, strict=True)]
    rows = []
    checks = []
    for (name, (_, limit)), taken in zip(commands.items(), cpu, strict=True):
        rows.append(figure(f"`{name}`", taken * 1000, "{:.0f} ms"))
        if limit:
            checks.append(ratio(f"`{name}` against the import", taken / cpu[0], most=limit))
    return Table("The CLI's CPU", rows, "Medians of 7, with bytecode. The search is cached.", checks=checks)


def _mixed_round(server, pages, number):
    """Twenty calls. Each round brings new searches and a new page, so that every cache in memory fills."""
    query = f"tide {number}"
    url = f"{pages}/{'5pdf' if number % 10 == 0 else '50kb'}/{number}"
    search_id = server.json("search", query=query)["search_id"]
    server.text("search_many", queries=[query, f"moon {number}"])
    server.text("search_rag_context", query=query)
    server.text("refine", search_id=search_id, keyword="lambda")
    server.text("scrape", url=url)
    server.text("status")
    for _ in range(7):
        server.text("search", query=query)
        server.text("scrape", url=url, questions=[QUESTION])
    return server.megabytes()


def memory():
    with Rig("DynamoDB") as rig:
        server = rig.endpoint()
        sizes = [_mixed_round(server, rig.pages_url, number) for number in range(MIXED_CALLS // 20)]
        peak = server.own_megabytes("VmHWM")
        peak_with_parsers = server.megabytes("VmHWM")
    tenth = len(sizes) // 10
    steps = [median(sizes[at : at + tenth]) for at in range(0, len(sizes), tenth)]
    rows = [
        figure("Peak of the handler's process", peak, "{:.0f} MB", most=200),
        figure("Peak with the parser process", peak_with_parsers, "{:.0f} MB"),
        figure("Growth over the second half", steps[-1] - steps[4], "{:.1f} MB", most=FLAT_MB),
    ]
    note = f"Resident megabytes in each tenth of the run: {', '.join(f'{size:.0f}' for size in steps)}."
    return Table(f"The Lambda handler's memory over {MIXED_CALLS:,} mixed calls", rows, note)


TABLES = (search_cpu, traffic.round_trips, aws_bill, fan_out, page_question, cli_start, memory)
