"""Splitting a report into sentences, and deciding which sources each one rests on."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from typing import NamedTuple

from searchport.citations.addresses import LINK_TARGET, TAG, Addresses, written_urls
from searchport.citations.drafts import ANY_MARK, Edit, apply_edits
from searchport.citations.markup import prose
from searchport.citations.references import citations
from searchport.citations.verify import blocks, quotations
from searchport.citations.verify.blocks import Block, Cited

# In `Claims.words`, this stands for each character of a citation or an address.
CITED = "\x03"

# A sentence's last mark, with the closing quotes and the citations that follow it.
_SENTENCE_END = re.compile(
    rf"(?:[.!?](?=[\s{CITED}\"”“’»)*_]|$)|[。！？])[\"”“’»」』)）*_]*+(?:[ \n,]*+{CITED}++)*+\s*+"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Za-z]|Dr|Mrs?|Ms|Prof|St|No|Nr|Fig|vs|al|Inc|approx|ca|bzw|Mio|Mrd|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)"
    r"|\b(?:am|vom|zum|im|der|den) \d\d?)\Z"
)
# A line such as "Source: [2]" or "— Ito [2]", which credits what stands above it.
_CREDIT_LINE = re.compile(
    rf"[\s*_(]*+(?:[—–]|--|{CITED}[\s{CITED},.*_)]*+$|(?:Sources?|Quellen?|来源|出典)[*_]*+[:：])"
)
_ENTITY_OR_INDEX = re.compile(r"&#?\w{1,8};|(?<=[\w\]])\[\d{1,3}\]")
_NO_CLAIM = (LINK_TARGET, TAG, re.compile(ANY_MARK), _ENTITY_OR_INDEX)


class _Reference(NamedTuple):
    """A citation or an address in the text, with the sources that it names."""

    start: int
    end: int
    numbers: list[int]


class Claims:
    """A report's blocks, with the sources of each sentence.

    `words` is the report with all that is no claim blanked out: code, citations, addresses and numbering. `cited` is
    every source that the report cites.
    """

    def __init__(self, text: str, known: Collection[int], addresses: Addresses) -> None:
        shown = prose(text)
        numbered = [_Reference(each.start, each.end, each.among(known)) for each in citations(shown)]
        linked = [_Reference(start, start + len(url), addresses.numbers(url)) for start, url in written_urls(shown)]
        self._references = sorted(numbered + [each for each in linked if each.numbers])
        self.cited = sorted({n for each in self._references for n in each.numbers})

        for pattern in _NO_CLAIM:
            shown = pattern.sub(lambda match: re.sub(".", " ", match[0]), shown)
        covers = (Edit(start, end, CITED * (end - start)) for start, end, _ in numbered + linked)
        shown, _ = apply_edits(shown, covers)

        self.blocks, self.words = blocks.split(shown)
        for block in self.blocks:
            self._attribute_sentences(block)
        self._inherit_from_credit_lines()
        self._inherit_from_introductions()

    def block_at(self, position: int) -> Block:
        return self.blocks[bisect_right(self.blocks, position, key=lambda block: block.start) - 1]

    def _attribute_sentences(self, block: Block) -> None:
        """A sentence with no citation rests on the next one in its block, and on the one before it as well."""
        if block.kind not in ("row", "code"):
            block.sentence_ends += _sentence_ends(self.words, block)
        block.sentence_ends.append(block.end)

        previous: frozenset[int] = frozenset()
        waiting: list[int] = []
        start = block.start
        for sentence, end in enumerate(block.sentence_ends):
            cited = self._cited_between(start, end)
            block.sources.append(cited)
            start = end
            if cited is None:
                waiting.append(sentence)
                continue
            for uncited in waiting:
                block.sources[uncited] = cited | previous if cited else cited
            waiting = []
            previous = cited

    def _cited_between(self, start: int, end: int) -> Cited:
        first = bisect_left(self._references, start, key=lambda each: each.start)
        last = bisect_left(self._references, end, key=lambda each: each.start)
        if first == last:
            return None
        return frozenset(n for each in self._references[first:last] for n in each.numbers)

    def _inherit_from_credit_lines(self) -> None:
        """Lists, tables, quotes and code take the sources of a credit line below them."""
        credit = None
        for block in reversed(self.blocks):
            if block.kind not in ("text", "heading"):
                block.default_to(credit)
            elif _CREDIT_LINE.match(self.words, block.start, block.end):
                credit = block.sources[0]
            else:
                credit = None

    def _inherit_from_introductions(self) -> None:
        """Failing that, they take the sources of what leads to them: a paragraph, an outer item or a table's header."""
        leads: list[Block] = []
        previous_kind = ""
        for block in self.blocks:
            is_table_header = block.kind == "row" and previous_kind != "row"
            previous_kind = block.kind
            if block.kind in ("text", "heading"):
                leads = [block]
                continue
            while leads and leads[-1].kind == block.kind == "item" and leads[-1].indent >= block.indent:
                leads.pop()
            if leads:
                block.default_to(leads[-1].sources[-1])
            if block.kind == "item" or is_table_header:
                leads.append(block)


def _sentence_ends(words: str, block: Block) -> Iterator[int]:
    """Where each of the block's sentences ends, but for the last."""
    text = words[block.start : block.end]
    # A mark just inside the closing quote does end the sentence.
    quote_edges = [edge for start, end in quotations.spans(text) for edge in (start, end - 2)]
    for mark in _SENTENCE_END.finditer(text):
        inside_a_quotation = bisect_right(quote_edges, mark.start()) % 2 == 1
        if mark.end() == len(text) or inside_a_quotation:
            continue
        if CITED in mark[0] or not _runs_on(text, mark):
            yield block.start + mark.end()


def _runs_on(text: str, mark: re.Match[str]) -> bool:
    if text[mark.end()].islower():
        return True
    before = text[max(0, mark.start() - 10) : mark.start()]
    return mark[0].startswith(".") and bool(_ABBREVIATION.search(before))
