"""What a model would read for each question of the evidence set, with other tools than `lookup`.

Each baseline gives one long text a question, which is then cut at each budget. That favours it, since a real model
pays for the whole of a reply.
"""

import re
from collections import deque
from functools import lru_cache

from searchport.pages.formats.html.page import read_html
from searchport.util.markdown import from_markdown
from tests.benchmarks import libraries
from tests.benchmarks.rig import Rig
from tests.support import evidence

PASSAGE_WORDS = 60


def snippets(question):
    """The shortest useful reply of a search tool."""
    results = zip(question["pages"], question["results"], strict=True)
    return "\n".join(f"{page['title']}\n{page['url']}\n{result.get('snippet', '')}" for page, result in results)


def fetched(questions, most_tokens):
    """For each question, mcp-server-fetch's replies: the first part of every result in turn, then the second."""
    with Rig(providers=()) as rig:
        server = libraries.fetch_server(rig)
        for question in questions:
            waiting = deque((page, 0) for page in question["pages"])
            text = ""
            while waiting and evidence.scorer().tokens(text) < most_tokens:
                page, start = waiting.popleft()
                url = rig.publish("page", page["html"])
                reply = server.text("fetch", url=url, start_index=start)
                text += reply.replace(url, page["url"]) + "\n"
                if more := re.search(r"start_index of (\d+) to get more content.</error>$", reply):
                    waiting.append((page, int(more[1])))
            yield text


@lru_cache(maxsize=1)
def _text(html, url):
    return from_markdown(read_html(html, url).markdown)


def _passages(page):
    """Runs of whole sentences, from the same text that `lookup` ranks."""
    text = _text(page["html"], page["url"])
    words = []
    for sentence in re.split(r"(?<=[.?!])\s+|\n", text):
        if words and len(words) + len(sentence.split()) > PASSAGE_WORDS:
            yield " ".join(words)
            words = []
        words += sentence.split()
    yield " ".join(words)


def embedded(questions):
    """For each question, all its pages' passages in all-MiniLM's order, and the CPU seconds that ranking them took."""
    with Rig(providers=()) as rig:
        model = libraries.minilm(rig)
        for question in questions:
            pool = [(page, passage) for page in question["pages"] for passage in _passages(page)]
            order, cpu = model.call(question=question["question"], passages=[passage for _, passage in pool])
            numbers = {}
            lines = []
            for page, passage in (pool[index] for index in order):
                if page["url"] not in numbers:
                    numbers[page["url"]] = len(numbers) + 1
                    lines.append(f"[{len(numbers)}] {page['title']}\n{page['url']}")
                lines.append(f"[{numbers[page['url']]}] {passage}")
            yield "\n".join(lines), cpu
