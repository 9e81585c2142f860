"""Answers, time and spend while providers fail and callers crowd."""

from tests.benchmarks import scenarios
from tests.benchmarks.report import Table, figure, seconds
from tests.benchmarks.rig import STORES, Rig
from tests.benchmarks.scenarios import searcher
from tests.benchmarks.stand_ins import HIDDEN

TWO = ("serper", "tavily")
PROCESSES = 4
# The first provider, and its answer. None closes the connection.
FAILURES = {
    "outage (500)": ("serper", (500, {"message": "Internal error"})),
    "dropped connection": ("serper", None),
    "throttling (429)": ("serper", (429, {"message": "Rate limit exceeded."})),
    "spent credit (Serper's 400)": ("serper", (400, {"message": "Not enough credits"})),
    "spent credit (Tavily's 432)": ("tavily", (432, {"detail": {"error": "Over the plan's usage limit."}})),
    "bad key (Serper's 403)": ("serper", (403, {"message": "Unauthorized."})),
    "bad key (Brave's 422)": ("brave", (422, {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}})),
    "block (DuckDuckGo's 202)": ("duckduckgo", (202, '<form id="challenge-form" class="anomaly-modal"></form>')),
    "malformed body": ("serper", (200, '{"organic": [{"title": "cut sh')),
    "empty result": ("serper", {"searchParameters": {}, "organic": [], "credits": 1}),
}


def slow_providers():
    rows = []
    for label, normal_calls, limit in (("first call", 0, 2.3), ("after 20 normal calls", 20, 1)):
        with Rig(providers=TWO) as rig:
            taken = scenarios.hung(rig, searcher(rig.stdio()), normal_calls)
        rows.append(seconds(f"Hung first provider, {label}", taken, most=limit))
    for label, providers in (("two providers", TWO), ("one provider", TWO[:1])):
        with Rig(providers=providers) as rig:
            tail = scenarios.tail(rig, searcher(rig.stdio()))
        rows.append(seconds(f"Tail, {label}: p99", tail.p99, most=1))
        rows.append(seconds(f"Tail, {label}: slowest", tail.slowest))
        rows.append(figure(f"Tail, {label}: extra requests", round(tail.extra_requests, 2), "{:.0%}", most=0.1))
        if len(providers) > 1:
            rows.append(figure(f"Tail, {label}: requests to the second", rig.upstream.count(providers[1])))
    return Table("Slow providers", rows, f"Each on a new stdio server and store. Tail: {scenarios.tail.__doc__}")


def crowds():
    rows = []
    for store in STORES:
        with Rig(store) as rig:
            paid, answered = scenarios.identical(rig, [searcher(rig.stdio()) for _ in range(PROCESSES)])
        rows.append(figure(f"{store}, 20 identical searches: paid calls", paid, exactly=1))
        rows.append(figure(f"{store}, 20 identical searches: answered", answered, exactly=20))
        with Rig(store, SEARCH_DAILY_USD="0.01") as rig:
            searches = [searcher(rig.stdio()) for _ in range(PROCESSES)]
            answered = scenarios.at_once(searches, [f"tide {number}" for number in range(50)])
        rows.append(figure(f"{store}, 50 searches with budget for 10: paid calls", scenarios.requests(rig), exactly=10))
        rows.append(figure(f"{store}, 50 searches with budget for 10: answered", answered, exactly=10))
    return Table("Many callers at once", rows, f"Spread over {PROCESSES} processes. DynamoDB is moto's.")


def _share_answered(first, answer):
    order = f"{first},{'tavily' if first == 'serper' else 'serper'}"
    with Rig(providers=(*TWO, "brave"), SEARCH_PROVIDER_ORDER=order) as rig:
        rig.answers[first] = lambda request: answer
        search = searcher(rig.stdio())
        answered = sum(scenarios.at_once([search], [f"tide {wave} {n}" for n in range(4)]) for wave in range(5))
        assert rig.upstream.count(first), f"{first} was never asked"
    return answered / 20


def failing_provider():
    shares = {name: _share_answered(*failure) for name, failure in FAILURES.items()}
    checks = [figure(name, share, "{:.0%}", exactly=1) for name, share in shares.items()]
    rows = [
        figure(f"The worst of {len(shares)} kinds of failure, over 20 searches each", min(shares.values()), "{:.0%}")
    ]
    return Table("Searches answered while the first provider fails", rows, checks=checks)


def _research_seconds(query, providers):
    with Rig(providers=providers) as rig:
        for service in ("serper", "pages"):
            rig.slow(service, lambda: 1)
        server = rig.stdio()
        job, cost = server.measure(lambda: server.json("deep_research", query=query, depth="standard"))
        assert job["status"] == "completed", job
    return cost.wall


def research():
    rows = [
        seconds(f"{model}, {links}", _research_seconds(query, providers), most=6)
        for model, providers in (("With a model", ("serper", "openrouter")), ("With no model", ("serper",)))
        for links, query in (("plain links", "harbour tide"), ("7 goto links in 10", f"{HIDDEN} harbour tide"))
    ]
    note = "The first call of a new stdio server. Each search, resolve and page takes 1 s; the model answers at once."
    return Table("`standard` research, outside the model", rows, note)


TABLES = (slow_providers, crowds, failing_provider, research)
