"""The CPU that `lookup`'s ranking takes, beside all-MiniLM's, and its wait for a page that hangs."""

import time
from statistics import mean, quantiles

import httpx

from searchport.call import OWNER, Call
from searchport.pages.formats.html.page import read_html
from searchport.passages.types import Source
from tests.benchmarks import baselines
from tests.benchmarks.evidence import with_product
from tests.benchmarks.report import Table, milliseconds, seconds
from tests.support import evidence
from tests.support.web import hang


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
    every_tenth = [question for question in questions if len(question["results"]) == 5][::10]
    embedding = mean(cpu for _, cpu in baselines.embedded(every_tenth))
    rows = [
        milliseconds("CPU to index, rank and pack five pages: mean", mean(spent), most=30),
        milliseconds("The same: 95th percentile", quantiles(spent, n=20)[-1]),
        milliseconds("CPU for all-MiniLM to rank them: mean of every tenth question", embedding),
        seconds("A lookup with one page hanging", with_product(with_one_hanging, loop_factory=None), most=3),
    ]
    return Table("Speed", rows)


TABLES = (speed,)
