"""How often one `scrape` call reaches a given place in Debian's HTML manuals.

The places are drawn at random from the pages' own HTML, by a parser that the product does not use for this. A place
is reached when the reply shows its opening words; for a term, the first passage must show its definition's.
"""

import asyncio
import random
import re
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote

import httpx
import lxml.html
import pytest

from tests.benchmarks.report import Table, figure
from tests.support.product import Product
from tests.support.web import Web

MANUALS = {
    "python3-doc": ("/usr/share/doc/python3/html", ["library/*.html", "reference/*.html", "tutorial/*.html"]),
    "git-doc": ("/usr/share/doc/git-doc", ["git-*.html"]),
    "bash-doc": ("/usr/share/doc/bash", ["bashref.html"]),
    "debian-reference-en": ("/usr/share/debian-reference", ["ch*.en.html"]),
}
DRAWS = 100
SEED = 2027
TARGET = 0.95
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
OPENING = 30


@dataclass
class Draw:
    path: Path
    fragment: str
    arguments: dict
    expected: str
    first_passage_only: bool = False


def letters(text):
    return re.sub(r"[\W_]", "", text.casefold())


def opening(element):
    return letters(element.text_content())[:OPENING]


@cache
def main_text(path):
    tree = lxml.html.document_fromstring(path.read_bytes())
    for unwanted in tree.xpath("//*[@class='toc' or @class='header' or @class='contents' or @class='headerlink']"):
        unwanted.drop_tree()
    return next(iter(tree.xpath("//*[@role='main']")), tree.body)


def anchors(path):
    for element in main_text(path).xpath(".//*[@id]"):
        # An empty element marks the place of whatever follows it.
        text = letters("".join(element.xpath("(descendant::text() | following::text())[position() < 30]")))
        if len(text) >= OPENING and element.get("id") not in ("footer", "footer-text", "footnotes"):
            yield Draw(path, element.get("id"), {}, opening(element) or text[:OPENING])


def numbered_sections(path):
    for heading in main_text(path).iter(*HEADINGS):
        if number := re.match(r"\s*(\d+(?:\.\d+)+)\.?\s", heading.text_content()):
            yield Draw(path, "", {"section": f"section {number[1]}"}, opening(heading))


def exact_strings(path):
    chance = random.Random(path.name)
    for block in main_text(path).iter("p", "pre"):
        words = block.text_content().split()
        if len(words) >= 8:
            start = chance.randrange(len(words) - 4)
            string = " ".join(words[start : start + chance.randint(2, 5)])
            if letters(string):
                yield Draw(path, "", {"find": [string]}, letters(string))


def terms(path):
    named = {}
    for term in main_text(path).iter("dt"):
        definition = next(term.itersiblings("dd"), None)
        own_name = "".join(part.text_content() for part in term.xpath(".//*[contains(@class, 'name')]"))
        name = own_name or re.split(r"[\s(=\[,]", term.text_content().strip())[0]
        if definition is not None and name and len(opening(definition)) == OPENING:
            named.setdefault(name, []).append(Draw(path, "", {"find": [name]}, opening(definition), True))
    # A name with several entries on one page has no one right answer.
    yield from (entries[0] for entries in named.values() if len(entries) == 1)


def draw(kind, seed):
    """An equal number from each manual that has such places."""
    chance = random.Random(seed)
    pools = []
    for folder, patterns in MANUALS.values():
        paths = sorted(path for pattern in patterns for path in Path(folder).glob(pattern))
        pool = [each for path in chance.sample(paths, min(len(paths), 25)) for each in kind(path)]
        if len(pool) >= DRAWS:
            pools.append(chance.sample(pool, DRAWS))
    return [pools[n % len(pools)][n] for n in range(DRAWS)]


def serve(request):
    return httpx.Response(200, content=Path(request.url.path).read_bytes(), headers={"content-type": "text/html"})


async def reaches(product, each):
    url = f"https://manuals.example{each.path}" + (f"#{quote(each.fragment)}" if each.fragment else "")
    reply = await product.call("scrape", url=url, **each.arguments)
    if reply.is_error:
        return False
    page = reply.result
    passages = [passage.text for match in page.matches or () for passage in match.passages]
    shown = " ".join(passages[: 1 if each.first_passage_only else None]) if page.matches else page.content or ""
    return each.expected in letters(re.sub(r"\]\(\S+\)|```\w+", "", shown))


KINDS = {
    "An anchor, as `#fragment`": anchors,
    "A numbered section, with `section`": numbered_sections,
    "An exact string, with `find`": exact_strings,
    "A term's entry, with `find`": terms,
}


async def misses(seed):
    """The places that were not reached, for each kind."""
    web = Web()
    web.on("manuals.example", serve, delay=0)
    missed = {}
    with tempfile.TemporaryDirectory() as folder:
        product = Product(web, folder, {}, clock=time.time)
        for name, kind in KINDS.items():
            missed[name] = [each for each in draw(kind, seed) if not await reaches(product, each)]
        await product.runtime.aclose()
    return missed


def reached():
    if absent := [name for name, (folder, _) in MANUALS.items() if not Path(folder).is_dir()]:
        pytest.skip(f"needs Debian's {', '.join(absent)}")
    missed = asyncio.run(misses(SEED))
    rows = [figure(name, 1 - len(places) / DRAWS, "{:.0%}", least=TARGET) for name, places in missed.items()]
    return Table("Places that one call reaches", rows, f"{DRAWS} of each.")


TABLES = (reached,)
