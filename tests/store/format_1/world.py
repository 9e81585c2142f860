"""The made-up web that the stores were written on, and the calls that writing and reading them share."""

import json
from contextlib import contextmanager

from searchport.lambdas import jobs
from tests.support.lambdas import instance
from tests.support.web import article, body_of, chat, goto, serper_reply, slug

SERPER, TAVILY, MODEL = "127.0.0.2:9", "127.0.0.3:9", "127.0.0.4:9"
FACT = 'Ocean tides rise 16.3 metres in the Bay of Fundy, which locals call "the highest on Earth".'
REPORT = '# Tides\n\nTides reach 16.3 metres, "the highest on Earth" [1][2].'


def script(web):
    web.on(SERPER, lambda request: serper_reply(request.url.path, body_of(request)), delay=0)
    web.on(f"{SERPER}/search", _results)
    web.on(MODEL, _model, delay=0)
    web.on("pages", article("Tides", FACT, "The moon pulls on the sea, and the shore shapes what follows. " * 12), 0)


def _results(request):
    name = slug(body_of(request)["q"])
    rows = [{"title": f"{name} {n}", "link": f"https://{name}{n}.example/", "snippet": f"On {n}."} for n in range(5)]
    for n in (1, 3):
        rows[n]["link"] = goto(f"{name}{n}")
    return {"organic": rows, "relatedSearches": [{"query": "spring tides"}], "credits": 1}


def _model(request):
    system, user = (message["content"] for message in body_of(request)["messages"])
    if not system.startswith("You plan"):
        return chat(REPORT, cost=0.0001)
    sea = next(name for name in ("north", "south", "east") if name in user)
    return chat(json.dumps([f"{sea} tides {letter}" for letter in "abc"]), cost=0.0001)


def ask(front, key, tool, **arguments):
    """A tool's JSON reply, over HTTP."""
    text = front.call(key, tool, output_format="json", **arguments)["content"][0]["text"]
    assert text.startswith("{"), text
    return json.loads(text)


@contextmanager
def job_function(front):
    """The function that Step Functions calls, on the front's store, clock and web."""
    seams = {"clock": lambda: front.now, "transport": front.web.transport, "resolver": front.web.resolve}
    with instance(jobs.handler_for, front.variables, **seams) as invoke:
        yield invoke


def drive(front, state, until=""):
    """Plays the state machine from a state until the step `until` is due, or to the end. Gives the state then."""
    with job_function(front) as invoke:
        for _ in range(20):
            if state["step"] == until:
                return state
            front.now += state["wait"]
            state = invoke(state)
    raise AssertionError(f"the job is stuck at {state}")
