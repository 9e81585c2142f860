"""The labelled questions of the evidence benchmark, put to `lookup` over their saved pages."""

import hashlib
import runpy
from functools import cache
from types import SimpleNamespace

import httpx

from tests.support.reference import reference
from tests.support.web import Web, html

HALVES = ("tuning", "held out")


@cache
def scorer():
    """The benchmark's own functions: `load`, `holds`, `cut` and `tokens`."""
    return SimpleNamespace(**runpy.run_path(str(reference("bench/score_evidence.py"))))


@cache
def load():
    """The questions whose pages hold the answer, each with its `pages`, and all the pages by id."""
    questions, pages = scorer().load(reference("bench/evidence"))
    for question in questions:
        question["pages"] = [pages[result["page"]] for result in question["results"]]
    return [question for question in questions if question["in_pages"]], pages


def half(question):
    return HALVES[hashlib.sha256(question["question"].encode()).digest()[0] % 2]


def holds_answer(reply, question, budget):
    """Whether the answer is within the reply's first `budget` tokens."""
    return scorer().holds(scorer().cut(reply, budget), question["answers"])


def publish(web: Web, question):
    """Makes the Serper stand-in give the question's results, and serves each under its true address."""
    rows = []
    served = {}
    for result, page in zip(question["results"], question["pages"], strict=True):
        rows.append({"title": page["title"], "link": page["url"], "snippet": result.get("snippet", "")})
        address = httpx.URL(page["url"])
        served.setdefault(address.netloc.decode(), {})[address.raw_path] = page["html"]
    web.on("serper.test", {"organic": rows, "credits": 1})
    for host, by_path in served.items():
        web.on(host, _site(by_path))


def _site(by_path):
    def answer(request):
        page = by_path.get(request.url.raw_path)
        return html(page) if page else httpx.Response(404)

    return answer
