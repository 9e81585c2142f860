"""How often `lookup`'s reply holds the answer at each token budget, with and without a reranker."""

import asyncio
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import mean

import httpx

from tests.benchmarks import libraries
from tests.benchmarks.report import Table, figure
from tests.benchmarks.rig import Rig
from tests.support import evidence, tokens
from tests.support.product import Product
from tests.support.virtual_time import VirtualLoop
from tests.support.web import Web, keys

BUDGETS = (250, 500, 1000, 2000)
LANGUAGES = {"en": "English", "zh": "Chinese"}
GROUPS = {
    "all": "All",
    "tuning": "Tuning half",
    "held out": "Held out",
    "multi-page": "With several pages",
    "single-page": "With one long page",
}
# By language, and whether a reranker is used.
FLOORS = {
    ("en", False): {250: 0.65, 500: 0.79, 1000: 0.88, 2000: 0.96},
    ("en", True): {250: 0.73, 500: 0.84, 1000: 0.89, 2000: 0.96},
    ("zh", False): {250: 0.57, 500: 0.78, 1000: 0.93, 2000: 0.97},
}


def with_product(work, variables=None, loop_factory=VirtualLoop):
    """Runs `work(product, web)` on a scripted web, so that nothing leaves this process."""

    async def run(folder):
        web = Web()
        product = Product(web, folder, keys("serper") | {"SEARCH_DAILY_USD": "1000"} | (variables or {}))
        try:
            return await work(product, web)
        finally:
            await product.runtime.aclose()

    with tempfile.TemporaryDirectory() as folder, asyncio.Runner(loop_factory=loop_factory) as runner:
        return runner.run(run(Path(folder)))


@cache
def replies(budgets=BUDGETS, languages=tuple(LANGUAGES), reranker=None):
    """`looked_up` for the evidence set."""
    return looked_up([each for each in evidence.load()[0] if each["language"] in languages], budgets, reranker)


def looked_up(questions, budgets, reranker=None):
    """Each question with each budget, and the text that `lookup` gave."""

    def forward(request):
        sent = httpx.post(reranker, content=request.content, timeout=120, trust_env=False)
        return sent.raise_for_status().json()

    async def ask(product, web):
        web.on("rerank.test", forward)
        found = []
        for question in questions:
            evidence.publish(web, question)
            for budget in budgets:
                # Two questions can have different copies of one address.
                fresh = budget == budgets[0]
                text = await product.text(
                    "lookup", question=question["question"], max_tokens=budget, force_refresh=fresh
                )
                found.append((question, budget, text))
            web.requests.clear()
        return found

    return with_product(ask, {"RERANK_SERVER_URL": "http://rerank.test"} if reranker else {})


def shares(found):
    """By language, group of questions and budget: whether each reply held the answer."""
    hits = defaultdict(list)
    for question, budget, text in found:
        hit = evidence.holds_answer(text, question, budget)
        for group in ("all", evidence.half(question), f"{question['kind']}-page"):
            hits[question["language"], group, budget].append(hit)
    return dict(sorted(hits.items()))


@cache
def _reranked():
    with Rig(providers=()) as rig:
        # The model knows only English.
        return replies(BUDGETS, ("en",), libraries.reranker(rig))


def answers():
    rows = []
    checks = []
    for (language, reranked), floors in FLOORS.items():
        hits = shares(_reranked() if reranked else replies())
        name = f"{LANGUAGES[language]}, with a reranker" if reranked else LANGUAGES[language]
        for group, label in GROUPS.items():
            cells = [f"{mean(hits[language, group, budget]):.1%}" for budget in BUDGETS]
            # The table of `answers` has the English questions as a whole.
            if (name, group) != ("English", "all"):
                rows.append([name, label, str(len(hits[language, group, BUDGETS[0]])), *cells])
        for budget, floor in floors.items():
            share = mean(hits[language, "all", budget])
            checks.append(figure(f"{name}, {budget:,} tokens", share, "{:.1%}", least=floor))
    note = "Through `lookup`, with titles, addresses and notes counted. A hash of each question chose its half."
    header = ("Language", "Questions", "Count", *(f"{budget:,} tokens" for budget in BUDGETS))
    return Table("Replies that hold the answer", rows, note, header, checks)


def sizes():
    found = replies()
    counts = tokens.count(text for _, _, text in found)
    used = [count / budget for count, (_, budget, _) in zip(counts, found, strict=True)]
    rows = [figure("The largest", max(used), "{:.1%}", most=1.1), figure("The mean", mean(used), "{:.1%}")]
    return Table("Replies as a share of `max_tokens`, by o200k_base", rows)


TABLES = (sizes, answers)
