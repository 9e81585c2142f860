"""Checking a claim with `scrape`: whether its passages hold the claim's evidence, and what `not_on_page` marks."""

import hashlib
import runpy
from functools import cache
from html import escape
from types import SimpleNamespace

from tests.benchmarks.evidence import with_product
from tests.benchmarks.report import Table, figure
from tests.support.evidence import HALVES
from tests.support.reference import reference

# How `scrape` is called. Only the first 1,500 characters of its passages count, best first.
# The target is for the way that docs/research.md advises, and the others show how much the way matters.
ADVISED = "`max_tokens=500`"
SETTINGS = {
    ADVISED: {"max_tokens": 500},
    "`max_tokens=400`": {"max_tokens": 400},
    "`max_chunk_words=60`": {"max_chunk_words": 60, "max_passages": 10},
    "the defaults": {},
}


@cache
def scorer():
    return SimpleNamespace(**runpy.run_path(str(reference("bench/score_claims.py"))))


@cache
def claims():
    return [claim for claim in scorer().load(reference("bench/claims")) if claim["set"] == "wice"]


def page(claim):
    lines = claim["sources"][0]["text"].split("\n")
    return "<html><body><main>" + "".join(f"<p>{escape(line)}</p>" for line in lines) + "</main></body></html>"


@cache
def predictions():
    """For each setting and claim, what the benchmark's scorer takes."""

    async def check(product, web):
        found = {setting: {} for setting in SETTINGS}
        for claim in claims():
            url = f"https://claims.example/{hashlib.sha256(claim['id'].encode()).hexdigest()[:8]}"
            web.on("pages", page(claim))
            for setting, arguments in SETTINGS.items():
                reply = await product.json("scrape", url=url, questions=[claim["claim"]], **arguments)
                answer = reply["answers"][0]
                passages = sorted(answer["passages"], key=lambda passage: -passage["score"])
                texts = [passage["text"] for passage in passages]
                found[setting][claim["id"]] = {"supported": not answer["not_on_page"], "passages": texts}
        return found

    return with_product(check)


def scores(setting):
    """The scorer's figures for all the claims and for each half: alternate claims, the first being for tuning."""
    score_claims = scorer().score_claims
    for group, chosen in {"all": claims(), HALVES[0]: claims()[::2], HALVES[1]: claims()[1::2]}.items():
        # The scorer has no way to take a subset, so it is given one as the whole.
        score_claims.__globals__["load"] = lambda folder, chosen=chosen: chosen
        yield group, score_claims(None, predictions()[setting])["wice"]


def _row(label, setting, measure, form, **bound):
    """A measure over each half, and over all the claims beside its target."""
    values = {group: result[measure] for group, result in scores(setting)}
    _, *overall = figure(label, values["all"], form, **bound)
    return [label, *(form.format(values[half]) for half in HALVES), *overall]


def checking():
    rows = [
        _row(f"Whole evidence, with {each}", each, "all_evidence", "{:.1%}", least=0.8 if each == ADVISED else None)
        for each in SETTINGS
    ]
    rows.append(_row("Balanced accuracy of `not_on_page`", "the defaults", "balanced", "{:.3f}", least=0.65))
    rows.append(_row("Supported claims that it marks", "the defaults", "wrongly_marked", "{:.1%}", most=0.09))
    header = ("Measure", "Tuning half", "Held out", "All", "Target", "Verdict")
    return Table(f"Checking {len(claims())} claims of WiCE against their pages", rows, header=header)


TABLES = (checking,)
