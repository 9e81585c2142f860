"""The tokens that a model reads to reach an answer, with `lookup` and with the baselines. It draws the plot."""

from functools import cache
from itertools import pairwise
from statistics import mean

from tests.benchmarks import baselines, plot
from tests.benchmarks.evidence import replies
from tests.benchmarks.report import Table, ratio
from tests.support import evidence

BUDGETS = (125, 250, 500, 1000, 2000, 4000)
SHARES = (0.6, 0.7, 0.8, 0.9, 0.95)
OURS = "searchport lookup"
# Ours should need no more than this share of the best baseline's tokens.
AIM = 0.5


def english():
    return [question for question in evidence.load()[0] if question["language"] == "en"]


@cache
def curves():
    """For each method, the share of the English questions that it answers at each budget."""
    questions = english()
    fetched = list(baselines.fetched(questions, BUDGETS[-1]))
    texts = {
        "all-MiniLM passages": [text for text, _ in baselines.embedded(questions)],
        "Snippets, then mcp-server-fetch": [
            f"{baselines.snippets(question)}\n{text}" for question, text in zip(questions, fetched, strict=True)
        ],
        "mcp-server-fetch": fetched,
    }
    looked_up = {(question["id"], budget): text for question, budget, text in replies(BUDGETS, ("en",))}
    found = {OURS: [_share([looked_up[each["id"], budget] for each in questions], budget) for budget in BUDGETS]}
    return found | {name: [_share(given, budget) for budget in BUDGETS] for name, given in texts.items()}


def _share(texts, budget):
    return mean(evidence.holds_answer(text, question, budget) for text, question in zip(texts, english(), strict=True))


def tokens_to_reach(share, curve):
    """As read from the plot, where tokens are logarithmic. None if the curve stays below that share."""
    if curve[0] >= share:
        return BUDGETS[0]
    for (few, low), (many, high) in pairwise(zip(BUDGETS, curve, strict=True)):
        if high >= share:
            return few * (many / few) ** ((share - low) / (high - low))
    return None


def shares():
    rows = [[name, *(f"{share:.1%}" for share in curve)] for name, curve in curves().items()]
    title = f"Share of {len(english())} English questions whose answer has been read"
    drawn = plot.shares_against_tokens(title, BUDGETS, curves())
    header = ("Method", *(f"{budget:,} tokens" for budget in BUDGETS))
    return Table(title, rows, header=header, files={"answers.svg": drawn})


def tokens_needed():
    return compared("Tokens to reach a share of the answers", curves())


def compared(title, by_method):
    """The tokens that each method needs, and the first one's as a share of the best of the others'."""
    needed = {name: [tokens_to_reach(share, curve) for share in SHARES] for name, curve in by_method.items()}
    rows = [[name, *(f"{round(count, -1):,.0f}" if count else "" for count in each)] for name, each in needed.items()]
    against_the_best = []
    checks = []
    for share, ours, *others in zip(SHARES, *needed.values(), strict=True):
        # A baseline that never gets there is taken to do so at the last budget.
        best = min(count or BUDGETS[-1] for count in others)
        part = ours / best if ours else float("inf")
        against_the_best.append(f"{part:.2f}")
        checks.append(ratio(f"Tokens to answer {share:.0%}, against the best baseline's", part, most=AIM))
    rows.append(["searchport against the best of the others", *against_the_best])
    header = ("Method", *(f"To answer {share:.0%}" for share in SHARES))
    return Table(title, rows, header=header, checks=checks)


TABLES = (shares, tokens_needed)
