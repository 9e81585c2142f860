"""Choosing the main content of a cleaned HTML tree.

Trafilatura is the best judge of which text belongs, but it rewrites code and tables. So it only gives the verdict,
and the page's own blocks are what is kept.
"""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from turbohtml import Element, Node, Text

from searchport.pages.formats.html.cleaning import LITTLE_TEXT, MAIN, has_elements, is_deep, link_size, size

# Past these, trafilatura takes seconds, and what it could trim is a small part of the page.
_MOST_TEXT = 200_000
_MOST_ELEMENTS = 10_000
_MODEST_TEXT = 10_000
# Shorter text, such as "Home", may turn up in the verdict by chance.
_DISTINCT_TEXT = 30
_LONGEST_GAP = 3

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_WHOLE = frozenset((*_HEADINGS, "pre", "table"))
_CONTAINERS = "p div section article main header footer aside ul ol li dl dt dd blockquote figure details form center"
_BLOCK_TAGS = _WHOLE | frozenset(_CONTAINERS.split())
_BLOCKS = ", ".join(sorted(_BLOCK_TAGS))
_NOT_LETTERS = re.compile(r"\W+")


@dataclass(slots=True)
class _Block:
    nodes: list[Node]
    tag: str
    letters: bytes
    in_verdict: bool = False
    kept: bool = False


def main_content(body: Element) -> Element:
    """The element that holds the main content, with the rest removed from it."""
    region = _region(body)
    amount = size(region)
    if amount < 5 * LITTLE_TEXT or _is_unwieldy(body):
        return region
    core = region.main_content()
    core_size = 0 if core is None else size(core)
    # With no article in it, a <main> is a listing or a landing page, and trafilatura would keep only its prose.
    no_article = region != body and core_size < 0.25 * amount and amount < _MODEST_TEXT
    if core_size < 0.95 * amount and not no_article:
        verdict = _verdict(body)
        _trim(
            region, verdict, confirmed=0.8 * core_size < len(verdict) < 1.1 * core_size and core_size > 5 * LITTLE_TEXT
        )
    return region


def _region(body: Element) -> Element:
    """The page's <main>, unless that is only a shell and the article lies outside it."""
    main = max(body.select(f":is({MAIN}):not(:is({MAIN}) *)"), key=size, default=None)
    if main is None or size(main) < 0.2 * size(body):
        return body
    core = body.main_content()
    return body if core is not None and not core.select_one(MAIN) and size(core) > size(main) else main


def _is_unwieldy(body: Element) -> bool:
    return size(body) > _MOST_TEXT or has_elements(body, _MOST_ELEMENTS) or is_deep(body)


def _verdict(body: Element) -> bytes:
    warnings.filterwarnings("ignore", "SOCKS support")  # from trafilatura's downloader, which is never used
    from trafilatura import bare_extraction
    from trafilatura.settings import Document

    found = bare_extraction(f"<html>{body.html}</html>", favor_recall=True, include_comments=False, fast=True)
    return _letters("".join(found.body.itertext())) if isinstance(found, Document) else b""


def _letters(text: str) -> bytes:
    return _NOT_LETTERS.sub("", text).encode()


def _trim(region: Element, verdict: bytes, *, confirmed: bool) -> None:
    """Removes the blocks outside the verdict, unless that leaves implausibly little and no second opinion agrees."""
    blocks = list(_blocks(region))
    for block in blocks:
        block.in_verdict = _in_verdict(block, verdict)
    if not confirmed and sum(len(b.letters) for b in blocks if b.in_verdict) < 0.2 * sum(
        len(b.letters) for b in blocks
    ):
        return
    _choose(blocks)
    for node in (node for block in blocks if not block.kept for node in block.nodes):
        node.extract()


def _blocks(parent: Element) -> Iterator[_Block]:
    """Each paragraph, heading, listing and table, and each run of inline nodes between them."""
    run: list[Node] = []
    for child in parent.children:
        if isinstance(child, Element) and (child.tag in _BLOCK_TAGS or child.select_one(_BLOCKS)):
            yield from _block(run, "")
            run = []
            whole = child.tag in _WHOLE or not child.select_one(_BLOCKS)
            yield from _block([child], child.tag) if whole else _blocks(child)
        elif isinstance(child, Element | Text):
            run.append(child)
    yield from _block(run, "")


def _block(nodes: list[Node], tag: str) -> Iterator[_Block]:
    if letters := _letters("".join(node.text for node in nodes)):
        yield _Block(nodes, tag, letters)


def _in_verdict(block: _Block, verdict: bytes) -> bool:
    if block.letters in verdict:
        return True
    pieces = (_letters(text) for node in block.nodes for text in node.strings)
    found = sum(len(piece) for piece in pieces if len(piece) > 3 and piece in verdict)
    return 2 * found > len(block.letters) >= _DISTINCT_TEXT


def _choose(blocks: list[_Block]) -> None:
    for block in blocks:
        block.kept = (block.in_verdict and len(block.letters) >= _DISTINCT_TEXT) or _is_substantial(block)
    for before, block in pairwise(blocks):
        block.kept |= before.kept and block.in_verdict
    for after, block in pairwise(reversed(blocks)):
        block.kept |= after.kept and (block.in_verdict or block.tag in _HEADINGS)
    for start, end in pairwise([index for index, block in enumerate(blocks) if block.kept]):
        if end - start - 1 <= _LONGEST_GAP:
            for block in blocks[start:end]:
                block.kept = True
    if not any(block.kept for block in blocks):
        for block in blocks:
            block.kept = True


def _is_substantial(block: _Block) -> bool:
    """What costs more to lose than to skip: code, the title, a reply in a thread, a table, a long paragraph."""
    if block.tag in ("pre", "h1") or block.nodes[0].closest("[itemprop=text]"):
        return True
    least = _DISTINCT_TEXT if block.tag == "table" else 2 * LITTLE_TEXT
    if len(block.letters) < least:
        return False
    return len(block.letters) - sum(link_size(node) for node in block.nodes if isinstance(node, Element)) >= least
