"""How often the passages that `scrape` gives hold the answer."""

from functools import partial
from html import escape

from tests.benchmarks.report import Table, figure
from tests.benchmarks.rig import Rig
from tests.support.passage_scores import TARGETS, load, measure
from tests.support.web import article

NAMES = {"squad": "SQuAD", "covidqa": "COVID-QA", "xquad_zh": "XQuAD Chinese"}


def publish(rig, document):
    """The URL of a document, served as an HTML article."""
    html = article(escape(document["title"]), *map(escape, document["paragraphs"]))
    return rig.publish(f"document{len(rig.answers)}", html)


def _scraped(rig, server, document):
    url = publish(rig, document)
    for question in document["questions"]:
        answer = server.json("scrape", url=url, questions=[question["question"]])["answers"][0]
        yield [passage["text"] for passage in answer["passages"]]


def recall():
    rows = []
    checks = []
    with Rig(providers=()) as rig:
        find = partial(_scraped, rig, rig.stdio())
        for name, target in TARGETS.items():
            documents = load(name)
            found, _ = measure(documents, find)
            held_out, _ = measure(documents[1::2], find)
            rows.append([NAMES[name], f"{found[1]:.1%}", f"{found[3]:.1%}", f"{held_out[3]:.1%}"])
            checks.append(figure(f"{NAMES[name]}: in the top three", found[3], "{:.1%}", least=target))
    note = (
        "Through `scrape`, with each document served as HTML, passages of at most 200 words and no embeddings. The "
        "ranker's settings were chosen on the even documents; the odd ones are held out."
    )
    header = ("Set", "In the first passage", "In the top three", "The same, held-out half")
    return Table("Questions whose answer is in the passages", rows, note, header, checks)


TABLES = (recall,)
