"""The labelled questions: how often the best passages hold the answer, and what share of the page they are."""

import asyncio
import json
from collections import Counter

from searchport.call import OWNER, Call
from searchport.passages.ranker import PassageRanker
from searchport.passages.types import Source
from searchport.util.text import tokens, word_count
from tests.support.reference import reference

TARGETS = {"squad": 0.93, "covidqa": 0.85, "xquad_zh": 0.98}
MAX_WORDS = 200


def load(name):
    return json.loads(reference(f"bench/passages/{name}.json").read_text(encoding="utf-8"))


def as_markdown(document):
    return "\n\n".join([f"# {document['title']}", *document["paragraphs"]])


def top_passages(document):
    """For each question, the texts of its five best passages."""
    source = Source("https://a.example/", document["title"], as_markdown(document))
    questions = [question["question"] for question in document["questions"]]

    async def rank():
        return await PassageRanker().top(Call.start(OWNER), [source], questions, count=5, max_words=MAX_WORDS)

    for quoted in asyncio.run(rank()).by_question:
        yield [passage.text for each in quoted for passage in each.passages]


def measure(documents, find=top_passages):
    """Recall and the share of the page's tokens, for the first 1, 3 and 5 passages."""
    found, spent, asked, whole = Counter(), Counter(), 0, 0
    for document in documents:
        questions = document["questions"]
        asked += len(questions)
        whole += tokens(as_markdown(document)) * len(questions)
        for question, texts in zip(questions, find(document), strict=True):
            assert all(word_count(text) <= MAX_WORDS for text in texts)
            for count in (1, 3, 5):
                found[count] += any(_plain(question["answer"]) in _plain(text) for text in texts[:count])
                spent[count] += sum(map(tokens, texts[:count]))
    return {count: found[count] / asked for count in found}, {count: spent[count] / whole for count in spent}


def _plain(text):
    """HTML does not keep runs of white space, and Markdown escapes some marks."""
    return " ".join(text.replace("\\", "").split())
