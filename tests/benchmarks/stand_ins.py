"""What the loopback providers and pages say. Every link leads back to loopback."""

import json
import random
import re
from functools import cache
from itertools import accumulate
from pathlib import Path

from tests.support.documents import docx, word_run, xlsx
from tests.support.pdfs import pdf
from tests.support.reference import REFERENCE
from tests.support.web import article, chat, goto, serper_reply, slug

SAMPLE = REFERENCE / "bench/serper-reply.json"
# A query with this word gets Google's redirects for seven results in ten.
HIDDEN = "hidden"
QUESTION = "When is the tide in the harbour?"
_BYTES = {"content-type": "application/octet-stream"}
_COMMON = "the of and to in is that for it with as on when by at from this tide harbour boat moon coast water"
_SYLLABLES = [first + second for first in "bdfglmnprst" for second in ("a", "en", "ion", "or", "ul")]
_WORDS = _COMMON.split() + [first + second for first in _SYLLABLES for second in _SYLLABLES]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


@cache
def sample():
    """A full result page, which costs more to handle than a made-up one. Empty without the reference folder."""
    return json.loads(SAMPLE.read_text("utf-8")) if SAMPLE.exists() else {}


def serper(pages_url, request):
    if request.path == "/resolve":
        names = [row["link"].rpartition("CAES")[2] for row in request.body["organic"]]
        return {"organic": [{"link": f"{pages_url}/5kb/{name}"} for name in names], "credits": 0}
    reply = serper_reply(request.path, request.body)
    if "organic" not in reply:
        return reply
    query, page = request.body["q"], request.body.get("page", 1)
    reply |= sample() if page == 1 else {}
    rows = []
    for number, row in enumerate(reply["organic"], 10 * (page - 1)):
        name = f"{slug(query)}-{number}"
        link = goto(name) if HIDDEN in query and number % 10 < 7 else f"{pages_url}/5kb/{name}"
        rows.append(row | {"link": link, "title": f"{row['title']} ({query})"})
    return reply | {"organic": rows}


def model(request):
    system, user = (message["content"] for message in request.body["messages"])
    if "JSON array" in system:
        return chat(json.dumps([f"{topic} {json.loads(user)['question']}" for topic in _COMMON.split()[-5:]]))
    return chat("The tide follows the moon [1]. Boats wait for it [2].")


def paragraphs(seed, count):
    """Paragraphs of 500 characters or so, with word frequencies like a language's."""
    chance = random.Random(seed)
    sentences = (" ".join(chance.choices(_WORDS, cum_weights=_ZIPF, k=24)).capitalize() for _ in range(4 * count))
    return [". ".join(four) + "." for four in zip(*[sentences] * 4, strict=True)]


def page(request):
    """`/SIZE/NAME`, where each name has its own text.

    `5kb` is an article of that size, `20pdf` a PDF of that many pages, `50docx` a Word file of that many paragraphs
    and `100xlsx` a sheet of that many rows.
    """
    number, kind = re.match(r"/(\d+)(\w+)/", request.path).groups()
    return _BUILDERS[kind](request.path, int(number))


def _article(name, kilobytes):
    parts = []
    for number, text in enumerate(paragraphs(name, 2 * kilobytes)):
        if number % 5 == 0:
            parts.append(f"<h2>Part {number // 5 + 1}</h2>")
        parts.append(f"<p>{text}</p>")
    return article(f"Tides at {name}", *parts)


def _pdf(name, pages):
    texts = ("\n".join(paragraphs(f"{name}{number}", 6)).replace(". ", ".\n") for number in range(pages))
    return 200, pdf(*texts), {"content-type": "application/pdf"}


def _word_file(name, count):
    return 200, docx(*map(word_run, paragraphs(name, count))), _BYTES


def _sheet(name, count):
    chance = random.Random(name)
    rows = [[*chance.choices(_WORDS, k=3), *(chance.randrange(10_000) for _ in range(5))] for _ in range(count)]
    return 200, xlsx(Tides=[_WORDS[-8:], *rows]), _BYTES


_BUILDERS = {"kb": _article, "pdf": _pdf, "docx": _word_file, "xlsx": _sheet}


def site(request):
    """`/NAME/NUMBER.html` is a page of 10 KB in an endless site, with links to five more."""
    number = int(Path(request.path).stem)
    links = "".join(f'<li><a href="{5 * number + n}.html">Harbour {5 * number + n}</a></li>' for n in range(1, 6))
    return article(f"Harbour {number}", *paragraphs(request.path, 20), f"<ul>{links}</ul>")
