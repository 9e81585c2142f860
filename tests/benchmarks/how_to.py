"""The tokens that a model reads to reach an answer in a manual, with `lookup` and with all-MiniLM passages.

The questions and their answers in how_to.tsv are model-written. Only the tuning half may be looked at while changing
the ranking. Each question has one page of a Debian manual, served under its public address.
"""

import csv
from functools import cache
from pathlib import Path
from statistics import mean

import pytest

from searchport.pages.formats.html.page import read_html
from tests.benchmarks import baselines
from tests.benchmarks.answers import BUDGETS, OURS, compared
from tests.benchmarks.evidence import looked_up
from tests.benchmarks.report import Table
from tests.support import evidence

MANUALS = {
    "python": ("/usr/share/doc/python3/html/library", "https://docs.python.org/3/library"),
    "git": ("/usr/share/doc/git-doc", "https://git-scm.com/docs"),
    "bash": ("/usr/share/doc/bash", "https://www.gnu.org/software/bash/manual"),
    "debian": ("/usr/share/debian-reference", "https://www.debian.org/doc/manuals/debian-reference"),
}


@cache
def _page(manual, name):
    folder, address = MANUALS[manual]
    path = Path(folder, name)
    if not path.exists():
        pytest.skip(f"needs Debian's {manual} manual")
    url = f"{address}/{name}"
    html = path.read_text("utf-8", errors="replace")
    return {"url": url, "html": html, "title": read_html(html, url).title}


def _questions():
    """In the form of the evidence set's."""
    lines = Path(__file__).with_suffix(".tsv").read_text("utf-8").splitlines()
    return [
        row | {"answers": row["answers"].split(" | "), "results": [{}], "pages": [_page(row["manual"], row["page"])]}
        for row in csv.DictReader(lines, delimiter="\t")
    ]


@cache
def _curves():
    """By half and method, the share of the questions that is answered at each budget."""
    questions = _questions()
    embedded = [text for text, _ in baselines.embedded(questions)]
    replies = {
        OURS: looked_up(questions, BUDGETS),
        "all-MiniLM passages": [
            (question, budget, text) for question, text in zip(questions, embedded, strict=True) for budget in BUDGETS
        ],
    }
    return {half: {name: _curve(given, half) for name, given in replies.items()} for half in evidence.HALVES}


def _curve(replies, half):
    hits = {budget: [] for budget in BUDGETS}
    for question, budget, text in replies:
        if question["half"] == half:
            hits[budget].append(evidence.holds_answer(text, question, budget))
    return [mean(each) for each in hits.values()]


def shares():
    rows = [
        [name, half.capitalize(), *(f"{share:.1%}" for share in curve)]
        for half, by_method in _curves().items()
        for name, curve in by_method.items()
    ]
    header = ("Method", "Half", *(f"{budget:,} tokens" for budget in BUDGETS))
    return Table("Share of the questions to a manual whose answer has been read", rows, header=header)


def tokens_needed():
    return compared("Tokens to reach a share of the answers in a manual, held-out half", _curves()["held out"])


TABLES = (shares, tokens_needed)
