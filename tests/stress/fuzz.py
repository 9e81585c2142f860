"""Damaged input for every parser. Each gives a sound result or a `PageError`, in bounded time."""

import asyncio
import logging
import random
import time
import traceback
from contextlib import suppress
from functools import cache

import httpx
from markdown_it import MarkdownIt

from searchport.citations.checking import check
from searchport.citations.drafts import Source as Cited
from searchport.citations.verify.page import not_on_page
from searchport.crawl.robots import Robots
from searchport.crawl.site_lists import parse_llms_txt, parse_sitemap
from searchport.errors import PageError, PageFailure
from searchport.pages.document import MAX_CHARACTERS, Document, ReadOptions
from searchport.pages.fetch.client import Fetched
from searchport.pages.find import Finder
from searchport.pages.outline import Outline
from searchport.pages.sandbox.pool import read_document, stop_workers
from searchport.passages.blocks import blocks
from searchport.passages.chunks import chunks
from searchport.passages.types import Source
from searchport.util.markdown import from_markdown, without_links
from searchport.util.text import safe
from tests.stress.checks import Findings, LogWatch
from tests.stress.mutations import MARKDOWN, ROBOTS, SITEMAP, document_samples, mutated

URL = "https://a.example/"
# No sample is over 300 KB, so neither limit should come near.
_PARSE_SECONDS = 20
_CPU_SECONDS = 2
# A long report. One of ten times the length is among the large inputs.
_REPORT_BYTES = 20_000
_samples = cache(document_samples)


def run_fuzz(count, seed):
    """Gives the findings and some lines about the run. A finding names its input, which `try_input` makes again."""
    findings = Findings()
    started = time.time()
    logging.getLogger().addHandler(watch := LogWatch(findings))
    for number in range(count):
        name = f"{seed} {number}"
        before = time.process_time()
        try:
            findings.counts[try_input(name)] += 1
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            findings.require(False, "a parser that failed", f"{name!r}: {error!r:.200} in {place.name}:{place.lineno}")
        seconds = time.process_time() - before
        findings.require(seconds < _CPU_SECONDS or not number, "a slow parser", f"{name!r}: {seconds:.1f} s")
    logging.getLogger().removeHandler(watch)
    stop_workers()
    return findings, [f"{count} inputs in {time.time() - started:.0f} s", findings.listed_counts()]


def try_input(name):
    """Makes the input that this name seeds, checks what becomes of it, and says what it was."""
    dice = random.Random(name)
    extensions = sorted(_samples())
    kind = dice.choice([*extensions, *["html"] * 8, "pdf", "pdf", *_TEXT_CHECKS, *_TEXT_CHECKS])
    if kind in _TEXT_CHECKS:
        sample, check_it = _TEXT_CHECKS[kind]
        check_it(mutated(sample, dice), dice)
        return kind

    body = mutated(dice.choice(_samples()[kind]), dice)
    content_type = "text/html" if kind == "html" else ""
    options = ReadOptions(whole_page=dice.random() < 0.2)
    try:
        document = asyncio.run(read_document(body, content_type, f"{URL}file.{kind}", options, _PARSE_SECONDS))
    except PageError as error:
        is_our_failure = error.kind is PageFailure.TIMEOUT or "parser" in str(error)
        assert not is_our_failure, f"{kind}: {error}"
        return "refused"
    _check_document(document)
    _check_places(document, dice)
    return kind


def _check_document(document):
    text = document.markdown
    assert len(text) <= MAX_CHARACTERS and text == safe(text), "unsafe text"
    repr(document).encode()
    for each in (text, document.title, document.trimmed, *document.anchors, *document.links, *document.images):
        each.encode()
    for offset in (*document.anchors.values(), *document.page_starts.values()):
        assert offset == 0 or text[offset - 1 : offset] == "\n", "an offset that is not a line's"
    for number, offset in document.page_starts.items():
        assert document.page_count == 1 or text.startswith(f"<!-- Page {number} -->", offset), "a misplaced page"
    assert all(url.lower().startswith(("http://", "https://")) for url in document.links), "a link that is not http"


def _check_places(document, dice):
    text = document.markdown
    outline = Outline(document)
    for section in outline.sections:
        assert 0 <= section.start < section.end <= len(text), "a section outside the text"
    for section in outline.sections[:3]:
        assert not section.title.strip() or outline.named(section.title), "a heading that its title does not name"
    for anchor in list(document.anchors)[:3]:
        assert outline.at_anchor(anchor), "an anchor that names nothing"

    start = dice.randrange(len(text) + 1)
    wanted = text[start : start + dice.choice([1, 8, 60, 500])].strip()
    if wanted:
        found = Finder(document, outline).find(wanted, 5)
        assert found.count, f"a string of the page that is not found: {wanted!r}"
        for excerpt in found.excerpts:
            length = len(document.trimmed if excerpt.trimmed else text)
            assert 0 <= excerpt.start < excerpt.end <= length, "an excerpt outside the text"
        outline.named(wanted)


def _check_markdown(body, dice):
    text = safe(body.decode(errors="replace"))
    from_markdown(text)
    without_links(text)
    for block in blocks(text):
        assert text[block.offset : block.end] == block.text, "a misplaced block"
    for chunk in chunks(Source(URL, markdown=text), 20):
        assert 0 <= chunk.offset < len(text), "a chunk outside the text"
    not_on_page([text[:1000]], text)
    _check_places(Document("", text), dice)


def _check_report(body, dice):
    source = Cited(1, "Moon", f"{URL}moon", "The moon pulls the tides up by 16 m, twice a day.")
    report = check(body[:_REPORT_BYTES].decode(errors="replace"), [source]).report
    for block in MarkdownIt().enable("table").parse(report):
        for token in (block, *(block.children or ())):
            assert token.type not in ("image", "html_block", "html_inline"), f"{token.type} in a report"
            assert token.type != "link_open" or token.attrs["href"].startswith(source.url), "a link to no source"


def _check_list(parse):
    def check_it(body, dice):
        with suppress(PageError):
            listed = parse(Fetched(URL, httpx.Headers(), body, truncated=dice.random() < 0.2))
            for page in listed.pages:
                f"{page.url} {page.label} {page.description}".encode()

    return check_it


def _check_robots(body, dice):
    robots = Robots(body.decode(errors="replace"))
    robots.allows(f"{URL}private/a%2Fb")
    assert robots.crawl_delay >= 0, "a delay that is no length of time"
    assert all(isinstance(sitemap, str) for sitemap in robots.sitemaps)


_TEXT_CHECKS = {
    "Markdown": (MARKDOWN.encode(), _check_markdown),
    "report": (MARKDOWN.encode(), _check_report),
    "sitemap": (SITEMAP, _check_list(parse_sitemap)),
    "llms.txt": (MARKDOWN.encode(), _check_list(parse_llms_txt)),
    "robots.txt": (ROBOTS, _check_robots),
}
