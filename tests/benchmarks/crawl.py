"""The crawl, on Debian's python3-doc and on generated sites.

The manual is served on loopback in real time, at the crawl's own pace. The generated sites run on the virtual clock.
"""

import asyncio
import re
import tempfile
import threading
import time
import tracemalloc
from collections import Counter, deque
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urljoin

import pytest

from searchport import Searchport
from searchport.api.audience import Audience
from searchport.api.limits import MODEL_LIMIT
from searchport.passages.tokens import estimate_tokens
from searchport.providers.registry import address_variables
from searchport.store.codec import encode
from searchport.tools.catalog import TOOLS
from searchport.tools.invoke import invoke
from searchport.util.markdown import from_markdown
from tests.benchmarks.report import Table, figure
from tests.crawl.questions import HELD_OUT, TUNING, UNSEEN
from tests.crawl.sites import SITE, Site, numbered
from tests.support.product import Product
from tests.support.virtual_time import VirtualLoop
from tests.support.web import Web

MANUAL = Path("/usr/share/doc/python3-doc/html")


@contextmanager
def served_manual():
    """The manual's address, and the paths that have been asked for."""
    if not MANUAL.exists():
        pytest.skip("needs Debian's python3-doc")
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *args):
            asked.append(self.path)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=MANUAL)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


@asynccontextmanager
async def empty_client(base):
    with tempfile.TemporaryDirectory() as folder:
        variables = dict.fromkeys(address_variables(), base)
        async with Searchport(variables | {"SEARCH_DATA_DIR": folder, "SEARCH_PRIVATE_HOSTS": "127.0.0.1"}) as client:
            yield client


def linked_pages(start):
    """The paths in the start's folder that its links lead to, found without the product."""
    folder = start.rpartition("/")[0] + "/"
    found = {start}
    waiting = [start]
    while waiting:
        path = waiting.pop()
        for href in re.findall(r'<a [^>]*href="([^"#]+)', (MANUAL / path[1:]).read_text()):
            target = urljoin(path, href)
            if target.startswith(folder) and target not in found:
                found.add(target)
                waiting.append(target)
    return found


async def crawled_texts(client, job_id):
    texts = {}
    cursor = None
    while True:
        batch = await client.crawl_pages(job_id, cursor=cursor)
        for page in batch.pages:
            texts[page.url] = texts.get(page.url, "") + page.content
        if batch.caught_up:
            return texts
        cursor = batch.cursor


async def _library():
    with served_manual() as (base, asked):
        expected = linked_pages("/library/index.html")
        async with empty_client(base) as client:
            started = time.monotonic()
            job = await client.crawl(f"{base}/library/index.html", max_pages=1000)
            seconds = time.monotonic() - started
            texts = await crawled_texts(client, job.job_id)
        repeats = len(asked) - len(set(asked))
        async with empty_client(base) as client:
            same = [(await client.scrape(url)).content == text for url, text in texts.items()]
    reported = Counter(page.url.removeprefix(base) for page in job.result.pages)
    rows = [
        figure("Linked pages reported once", sum(reported[path] == 1 for path in expected), exactly=len(expected)),
        figure("Other pages reported", len(reported.keys() - expected), exactly=0),
        figure("Repeated requests", repeats, exactly=0),
        figure("Pages whose text equals a fresh scrape's", sum(same), exactly=len(expected)),
        figure("Time", seconds, "{:.0f} s"),
    ]
    return Table("The library reference", rows)


async def _questions(asked_of_it, title, least=None):
    answered = 0
    page_read = 0
    most_tokens = 0
    missed = []
    with served_manual() as (base, asked):
        for question in asked_of_it:
            asked.clear()
            async with empty_client(base) as client:
                job = await client.crawl(base, question=question.text, max_pages=25)
                reply = await invoke(client, TOOLS["get_job"], {"job_id": job.job_id}, Audience(limit=MODEL_LIMIT))
            page_read += f"/{question.page}" in asked
            most_tokens = max(most_tokens, estimate_tokens(reply.text))
            if re.search(question.answer, from_markdown(reply.text), re.DOTALL):
                answered += 1
            else:
                missed.append(question.text)
    rows = [
        figure(f"Replies that hold the answer, of {len(asked_of_it)}", answered, least=least),
        figure("Crawls that read the question's own page", page_read),
        figure("Longest reply, in estimated tokens", most_tokens, most=2200),
    ]
    return Table(title, rows, " ".join(["Missed:", *missed]) if missed else "")


def metered(store):
    """Counts the store's calls, and the bytes that pass through them."""
    traffic = Counter()

    def wrap(name):
        method = getattr(store, name)

        async def counted(*arguments, **options):
            result = await method(*arguments, **options)
            traffic["calls"] += 1
            if name in ("put", "swap"):
                traffic["bytes"] += len(encode(arguments[2]))
            else:
                items = result if isinstance(result, list) else [result]
                traffic["bytes"] += sum(len(item.data) for item in items if item)
            return result

        setattr(store, name, counted)

    for name in ("get", "get_many", "put", "swap"):
        wrap(name)
    return traffic


async def generated_crawl(pages):
    """The store's traffic and the peak of Python's memory, for a site of pages of 30 KB."""
    web = Web()
    web.requests = deque(maxlen=1)
    Site(web, otherwise=numbered(pages, words=5000))
    with tempfile.TemporaryDirectory() as folder:
        product = Product(web, Path(folder), {})
        traffic = metered(product.runtime.store)
        tracemalloc.start()
        job = await product.runtime.crawl(SITE, max_pages=pages)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        await product.runtime.aclose()
    assert len(job.result.pages) == pages, job.progress
    return traffic, peak


async def _growth():
    # The first crawl loads the modules, which would count as memory.
    await generated_crawl(5)
    few, few_peak = await generated_crawl(100)
    many, many_peak = await generated_crawl(1000)
    rows = [
        figure("Peak memory at 100 pages", few_peak / 1e6, "{:.1f} MB"),
        figure("Peak memory at 1,000 pages", many_peak / 1e6, "{:.1f} MB"),
        figure("Store calls, 1,000 pages over 100", many["calls"] / few["calls"], "{:.1f}", most=11),
        figure("Store bytes, 1,000 pages over 100", many["bytes"] / few["bytes"], "{:.1f}", most=11),
    ]
    return Table("A generated site", rows)


def library():
    return asyncio.run(_library())


def questions():
    return asyncio.run(_questions(UNSEEN, "Questions written after the ranking was finished", 16))


def tuning_questions():
    """For work on the crawl's ranking. It is no part of the benchmark."""
    return asyncio.run(_questions([*TUNING, *HELD_OUT], "The questions that were seen during tuning"))


def growth():
    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        return runner.run(_growth())


TABLES = (library, questions, growth)
