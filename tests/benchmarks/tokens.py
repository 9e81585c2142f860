"""What a model has to read, in o200k_base tokens."""

import json
import re

from tests.benchmarks.passages import NAMES, publish
from tests.benchmarks.report import Table, figure
from tests.benchmarks.rig import Rig
from tests.benchmarks.stand_ins import sample
from tests.support import tokens
from tests.support.passage_scores import TARGETS, load
from tests.support.reference import reference

# The endpoint's query string, and the most tokens.
TOOL_LISTS = {"": 1500, "tools=lookup,scrape": 550, "tools=search,scrape": 750, "tools=all": None}


def compact_json(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def tool_lists():
    rows = []
    with Rig() as rig:
        server = rig.http()
        for server.query, limit in TOOL_LISTS.items():
            [count] = tokens.count([compact_json(server.request("tools/list")["tools"])])
            rows.append(figure(f"`?{server.query}`" if server.query else "Default", count, most=limit))
    return Table("`tools/list`", rows, "The tools as compact JSON.")


def search_replies():
    reference("bench/serper-reply.json")
    with Rig() as rig:
        rig.answers["serper"] = lambda request: sample()
        server, rows = rig.stdio(), []
        for verbosity, limit in (("standard", 900), ("compact", 330), ("full", None)):
            [count] = tokens.count([server.text("search", query="aws lambda", verbosity=verbosity)])
            rows.append(figure(f"`{verbosity}`", count, most=limit))
    return Table("A search reply", rows, "Ten results, a knowledge graph and people-also-ask. `compact` shows five.")


def _whole_page(server, url):
    parts = [server.text("scrape", url=url)]
    while offset := re.search(r"go on with offset=(\d+)", parts[-1].rpartition("\n")[2]):
        parts.append(server.text("scrape", url=url, offset=int(offset[1])))
    return parts


def answers():
    rows = []
    with Rig(providers=()) as rig:
        server = rig.stdio()
        for name in TARGETS:
            whole, asked = [], []
            for document in load(name):
                url, questions = publish(rig, document), document["questions"]
                whole += _whole_page(server, url) * len(questions)
                asked += [server.text("scrape", url=url, questions=[each["question"]]) for each in questions]
            sizes = dict(zip(distinct := list(set(whole)), tokens.count(distinct), strict=True))
            rows.append(figure(NAMES[name], sum(tokens.count(asked)) / sum(map(sizes.get, whole)), "{:.1%}", most=0.25))
    return Table("`scrape` with a question, as a share of the whole page", rows, "Whole replies, at the defaults.")


TABLES = (tool_lists, search_replies, answers)
