"""A small web about tides, and a model that plans and writes about it."""

import asyncio
import json

from tests.support.web import body_of, chat, goto, slug

QUESTION = "What causes ocean tides?"
FACT = 'Ocean tides rise 16.3 metres in the Bay of Fundy, which locals call "the highest on Earth".'
FAITHFUL = '# Tides\n\nTides reach 16.3 metres, "the highest on Earth" [1][2].'
STEPS = ["plan", "search", "resolve", "read", "review", "write"]
MODEL = "openrouter.test"


def results(request):
    """Seven results for each query, the second of them a goto link."""
    name = slug(body_of(request)["q"])
    rows = [
        {"title": f"{name} {n}", "link": f"https://{name}{n}.example/", "snippet": f"Snippet {n}."} for n in range(7)
    ]
    rows[1]["link"] = goto(f"{name}1")
    return {"organic": rows, "relatedSearches": [{"query": "spring tides"}], "credits": 1}


def model(report=FAITHFUL):
    def answer(request):
        system = body_of(request)["messages"][0]["content"]
        if system.startswith("You plan"):
            return chat(f"```json\n{json.dumps([f'tides {letter}' for letter in 'abcdefghijkl'])}\n```", cost=0.0001)
        return chat('["tides a", "more x", "more y"]' if system.startswith("You review") else report, cost=0.0001)

    return answer


def queries(web):
    return [body["q"] for body in web.bodies("serper.test/search")]


def now():
    return asyncio.get_running_loop().time()


def shown(web, where=MODEL):
    """What the model was last given."""
    return json.loads(web.bodies(where)[-1]["messages"][1]["content"])
