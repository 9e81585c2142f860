"""How often the evidence of `deep_research` holds the answers to the news questions, singly and three at once.

With a model, that is what its stand-in is sent. With none, it is the brief.
"""

import asyncio
import json
from functools import cache
from statistics import mean

import httpx

from tests.benchmarks.evidence import with_product
from tests.benchmarks.report import Table, figure
from tests.support import evidence
from tests.support.web import body_of, chat, html, keys

MODEL = "openrouter.test"
# Two questions can have different copies of one address, so each waits until the last one's pages have expired.
PAST_THE_CACHES = 2 * 3600


def cases():
    """Groups of questions to ask as one: each by itself, then in threes within each half."""
    news = [question for question in evidence.load()[0] if question["set"] == "news"]
    yield from ([question] for question in news)
    for half in evidence.HALVES:
        questions = [question for question in news if evidence.half(question) == half]
        yield from (questions[start : start + 3] for start in range(0, len(questions) - 2, 3))


def publish(web, results_by_query):
    pages = evidence.load()[1]
    served = {}
    for results in results_by_query.values():
        for result in results:
            address = httpx.URL(pages[result["page"]]["url"])
            served[address.netloc.decode(), address.raw_path] = pages[result["page"]]["html"]

    def search(request):
        results = results_by_query.get(body_of(request).get("q"))
        # A single question has its results however the plan words it.
        if results is None:
            results = next(iter(results_by_query.values()))
        rows = [
            {"title": pages[each["page"]]["title"], "link": pages[each["page"]]["url"], "snippet": each["snippet"]}
            for each in results
        ]
        return {"organic": rows, "credits": 1}

    def page(request):
        found = served.get((request.headers["host"], request.url.raw_path))
        return html(found) if found else httpx.Response(404)

    web.on("serper.test/search", search)
    web.on("serper.test", httpx.Response(404))
    for host, _ in served:
        web.on(host, page)


def writer(request):
    """Plans the question itself, and writes a line."""
    system, user = (message["content"] for message in body_of(request)["messages"])
    if system.startswith("You plan"):
        return chat(json.dumps([json.loads(user)["question"]]))
    return chat("It is so [1].")


async def research(product, web, questions, with_model):
    """The evidence, and the job's notes."""
    texts = [" ".join(question["question"].split()) for question in questions]
    await asyncio.sleep(PAST_THE_CACHES)
    web.requests.clear()
    product.replies.clear()
    arguments = {"queries": texts} if len(texts) > 1 else {}
    job = await product.job("deep_research", query=" ".join(texts), **arguments)
    if job["result"] is None:
        return "", job["notes"]
    if with_model:
        sources = json.loads(web.bodies(MODEL)[-1]["messages"][1]["content"])["sources"]
        return "\n".join(f"{source['title']}\n{source['text']}" for source in sources), job["notes"]
    # Its first line repeats the question.
    return job["result"]["report"].partition("\n")[2], job["notes"]


@cache
def outcomes(with_model):
    """For each case: its questions, whether every answer was held, the tokens, and whether a gap was reported."""

    async def ask(product, web):
        web.on(MODEL, writer)
        found = []
        for questions in cases():
            publish(web, {" ".join(each["question"].split()): each["results"] for each in questions})
            text, notes = await research(product, web, questions, with_model)
            held = all(evidence.scorer().holds(text, question["answers"]) for question in questions)
            reported_a_gap = any(note.startswith("no evidence was found for") for note in notes)
            found.append((questions, held, evidence.scorer().tokens(text), reported_a_gap))
        return found

    return with_product(ask, keys("openrouter") if with_model else {})


def answers():
    rows = []
    checks = []
    for reader, with_model in (("The writer's evidence", True), ("The brief", False)):
        for size, asked, floor in ((1, "one question", 0.95), (3, "three joined", 0.85)):
            found = [each for each in outcomes(with_model) if len(each[0]) == size]
            share = mean(held for _, held, _, _ in found)
            held_out = mean(held for questions, held, _, _ in found if evidence.half(questions[0]) == "held out")
            tokens = mean(count for _, _, count, _ in found)
            label = f"{reader}, {asked}"
            rows.append([label, str(len(found)), f"{share:.1%}", f"{held_out:.1%}", f"{tokens:,.0f}"])
            checks.append(figure(label, share, "{:.1%}", least=floor))
            false_gaps = mean(gap for _, held, _, gap in found if held)
            checks.append(figure(f"{label}: held, yet said to lack evidence", false_gaps, "{:.1%}"))
    header = ("Evidence", "Cases", "Holds every answer", "Held-out half", "Mean tokens")
    return Table("Research evidence", rows, "At the default depth. Three have `queries` given.", header, checks)


TABLES = (answers,)
