"""python -m tests.benchmarks.evidence [--reranker URL] [--budgets 250,500] [--data FILE]

How often `lookup`'s reply holds the answer at each token budget, and how much CPU its ranking takes. `--reranker` is
a /rerank server on loopback, such as evidence_reranker.py. `--data` also writes the shares as CSV, for a plot.
"""

import argparse
import asyncio
import csv
import tempfile
import time
from collections import defaultdict
from functools import cache
from pathlib import Path
from statistics import mean, quantiles

import httpx

from searchport.call import OWNER, Call
from searchport.pages.formats.html.page import read_html
from searchport.passages.types import Source
from tests.benchmarks.report import Table, figure, milliseconds, seconds
from tests.support import evidence, tokens
from tests.support.product import Product
from tests.support.virtual_time import VirtualLoop
from tests.support.web import Web, hang, keys

BUDGETS = (250, 500, 1000, 2000)
LANGUAGES = {"en": "English", "zh": "Chinese"}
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
def replies(budgets=BUDGETS, reranker=None):
    """Each question with each budget, and the text that `lookup` gave."""

    def forward(request):
        sent = httpx.post(reranker, content=request.content, timeout=120, trust_env=False)
        return sent.raise_for_status().json()

    async def ask(product, web):
        web.on("rerank.test", forward)
        found = []
        for question in evidence.load()[0]:
            # The model knows only English.
            if reranker and question["language"] != "en":
                continue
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


def answers(budgets=BUDGETS, reranker=None):
    rows = []
    for (language, group, budget), hits in shares(replies(budgets, reranker)).items():
        floor = FLOORS[language, bool(reranker)].get(budget) if group == "all" else None
        label = f"{LANGUAGES[language]}, {group} ({len(hits)}), {budget:,} tokens"
        rows.append(figure(label, mean(hits), "{:.1%}", least=floor))
    note = (
        "Through `lookup`, with titles, addresses and notes counted. The ranker was tuned on the tuning half, which a "
        "hash of each question chose."
    )
    return Table("Replies that hold the answer" + (", with a reranker" if reranker else ""), rows, note)


def sizes(budgets=BUDGETS, reranker=None):
    found = replies(budgets, reranker)
    counts = tokens.count(text for _, _, text in found)
    used = [count / budget for count, (_, budget, _) in zip(counts, found, strict=True)]
    rows = [figure("The largest", max(used), "{:.1%}", most=1.1), figure("The mean", mean(used), "{:.1%}")]
    return Table("Replies as a share of `max_tokens`, by o200k_base", rows)


def speed():
    questions, pages = evidence.load()

    def source(result, rank):
        page = pages[result["page"]]
        document = read_html(page["html"], page["url"])
        return Source(page["url"], document.title, document.markdown, rank=rank, loose=(result["snippet"],))

    async def rank(product, web):
        ranker = (await product.runtime.services()).ranker
        spent = []
        for question in questions:
            if len(question["results"]) == 5:
                sources = [source(result, rank) for rank, result in enumerate(question["results"])]
                began = time.process_time()
                await ranker.fill(Call.start(OWNER), sources, [question["question"]], max_tokens=1000)
                spent.append(time.process_time() - began)
        return spent

    async def with_one_hanging(product, web):
        first, question, *_ = (each for each in questions if len(each["results"]) == 5)
        # The first call also starts the process that parses pages.
        evidence.publish(web, first)
        await product.text("lookup", question=first["question"])
        evidence.publish(web, question)
        slow = httpx.URL(pages[question["results"][0]["page"]]["url"])
        web.on(slow.host + slow.path, hang)
        began = time.monotonic()
        assert "timed out" in await product.text("lookup", question=question["question"], force_refresh=True)
        return time.monotonic() - began

    spent = with_product(rank)
    rows = [
        milliseconds("CPU to index, rank and pack five pages: mean", mean(spent), most=30),
        milliseconds("The same: 95th percentile", quantiles(spent, n=20)[-1]),
        seconds("A lookup with one page hanging", with_product(with_one_hanging, loop_factory=None), most=3),
    ]
    return Table("Speed", rows)


def write_data(path, found):
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["language", "questions", "count", "max_tokens", "share"])
        for (language, group, budget), hits in shares(found).items():
            rows.writerow([language, group, len(hits), budget, f"{mean(hits):.3f}"])


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--reranker")
    parser.add_argument("--budgets", type=lambda given: tuple(map(int, given.split(","))), default=BUDGETS)
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    print(answers(options.budgets, options.reranker), sizes(options.budgets, options.reranker), sep="\n")
    if not options.reranker:
        print(speed())
    if options.data:
        write_data(options.data, replies(options.budgets, options.reranker))


TABLES = (answers, sizes, speed)

if __name__ == "__main__":
    main()
