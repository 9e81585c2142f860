"""Splitting a report into sentences, and deciding which sources each one rests on."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from searchport.citations.addresses import DEFINITION, LINK_TARGET, TAG, Addresses, written_urls
from searchport.citations.drafts import FENCED, MARK, Edit, blanked, edited, lines, prose
from searchport.citations.references import citations
from searchport.citations.verify.quotations import quoted

CITED = "\x03"

_ORDINAL = r"(?:\d{1,2}(?:\.\d{1,2})*+[.)、．](?!\d)|[(（]\d{1,2}[)）]|(?:Step|Part|Section|Schritt|Teil) \d{1,2}[:.])"
_OPENING = re.compile(
    rf"(?P<code>{FENCED})|[ \t]*+(?:(?P<quote>>[> ]*+(?:[-*+] |\d{{1,3}}[.)] )?)"
    rf"|(?P<heading>#{{1,6}} +[*_]*+(?:{_ORDINAL}|\d{{1,2}}(?:\.\d{{1,2}})++ |\d (?=[A-Z]))?)"
    rf"|(?P<row>\|)|(?P<item>(?:[-*+•] +|\d{{1,3}}[.)] +)[*_]*+{_ORDINAL}?|[*_]*+{_ORDINAL}))"
)
_COUNTER = re.compile(r"\| *+(?:#|No\.?|Nr\.?|Rank|Step|序号|番号)? *+\|")
_INLINE_COUNTER = re.compile(r"(?<![^\s:：;；，、])[(（]?[1-9][)）](?= ?[^\W\d])")
_FIRST_CELL = re.compile(r"(?<=\|) *+\d{1,2} *+(?=\|)")
_STOP = re.compile(rf"(?:[.!?](?=[\s{CITED}\"”“’»)*_]|$)|[。！？])[\"”“’»」』)）*_]*+(?:[ \n,]*+{CITED}++)*+\s*+")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Za-z]|Dr|Mrs?|Ms|Prof|St|No|Nr|Fig|vs|al|Inc|approx|ca|bzw|Mio|Mrd|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)"
    r"|\b(?:am|vom|zum|im|der|den) \d\d?)\Z"
)
_CREDIT = re.compile(rf"[\s*_(]*+(?:[—–]|--|{CITED}[\s{CITED},.*_)]*+$|(?:Sources?|Quellen?|来源|出典)[*_]*+[:：])")
_MARKS = re.compile(MARK)
_NOTATION = re.compile(r"&#?\w{1,8};|(?<=[\w\]])\[\d{1,3}\]")


@dataclass
class Block:
    kind: str
    start: int
    end: int
    indent: int
    # Where each sentence ends, and the sources it rests on: None when nothing is cited for it.
    ends: list[int] = field(default_factory=list)
    sources: list[frozenset[int] | None] = field(default_factory=list)

    def sources_at(self, position: int) -> frozenset[int] | None:
        return self.sources[min(bisect_right(self.ends, position), len(self.ends) - 1)]


class Claims:
    """`words` is the report with all that is not a claim blanked out: code, citations, addresses and numbering."""

    def __init__(self, text: str, known: Collection[int], addresses: Addresses) -> None:
        shown = prose(text)
        cited = [(each.start, each.end, each.among(known)) for each in citations(shown)]
        written = [(start, start + len(url), addresses.numbers(url)) for start, url in written_urls(shown)]
        self._cited = sorted(cited + [each for each in written if each[2]])
        cited += written
        self.cited = sorted({n for _, _, numbers in cited for n in numbers})
        for markup in (DEFINITION, LINK_TARGET, TAG, _MARKS, _NOTATION):
            shown = markup.sub(lambda match: re.sub(".", " ", match[0]), shown)
        shown, _ = edited(shown, (Edit(start, end, CITED * (end - start)) for start, end, _ in cited))
        self.blocks, self.words = _blocks(shown)
        for block in self.blocks:
            self._split(block)
        self._inherit()

    def _split(self, block: Block) -> None:
        """A sentence with no citation rests on the next one in its block, or on the one before it as well."""
        block.ends = [*([] if block.kind in ("row", "code") else _stops(self.words, block)), block.end]
        before: frozenset[int] = frozenset()
        for index, (start, end) in enumerate(zip([block.start, *block.ends], block.ends, strict=False)):
            if own := self._cited[bisect_left(self._cited, (start,)) : bisect_left(self._cited, (end,))]:
                cited = frozenset(n for _, _, numbers in own for n in numbers)
                block.sources += [cited and cited | before] * (index - len(block.sources)) + [cited]
                before = cited
        block.sources += [None] * (len(block.ends) - len(block.sources))

    def _inherit(self) -> None:
        """Lists, tables, quotes and code take the sources of a credit line below them, or of what introduces them."""
        credit = None
        for block in reversed(self.blocks):
            if block.kind in ("text", "heading"):
                credit = block.sources[0] if _CREDIT.match(self.words, block.start, block.end) else None
            else:
                block.sources = [credit if each is None else each for each in block.sources]
        leads: list[Block] = []
        for previous, block in zip([None, *self.blocks], self.blocks, strict=False):
            if block.kind in ("text", "heading"):
                leads = [block]
                continue
            while leads and leads[-1].kind == block.kind == "item" and leads[-1].indent >= block.indent:
                leads.pop()
            block.sources = [leads[-1].sources[-1] if each is None and leads else each for each in block.sources]
            if block.kind == "item" or (block.kind == "row" and not (previous and previous.kind == "row")):
                leads.append(block)


def _blocks(text: str) -> tuple[list[Block], str]:
    """The paragraphs, items, rows, quotes and code, and the text without their numbering."""
    blocks: list[Block] = []
    shown, counted = [], False
    for start, line in lines(text):
        opening = _OPENING.match(line)
        kind, skip = (str(opening.lastgroup), opening.end()) if opening else ("text", 0)
        last = blocks[-1] if blocks and blocks[-1].end == start - 1 else None
        if kind == "row" and not (last and last.kind == "row"):
            counted = bool(_COUNTER.match(line.lstrip()))
        elif kind == "row" and counted:
            line = _FIRST_CELL.sub(lambda match: " " * len(match[0]), line[:12], count=1) + line[12:]
        shown.append(" " * skip + blanked(_INLINE_COUNTER, line[skip:]))
        if not line.strip():
            continue
        if last and (last.kind, kind) in (("text", "text"), ("item", "text"), ("quote", "quote"), ("code", "code")):
            last.end = start + len(line)
        else:
            blocks.append(Block(kind, start, start + len(line), len(line) - len(line.lstrip())))
    return blocks, "\n".join(shown)


def _stops(words: str, block: Block) -> Iterator[int]:
    text = words[block.start : block.end]
    quotes = [edge for start, end in quoted(text) for edge in (start, end - 2)]
    for stop in _STOP.finditer(text):
        runs_on = text[stop.end() : stop.end() + 1].islower() or (
            stop[0][0] == "." and _ABBREVIATION.search(text[max(0, stop.start() - 10) : stop.start()])
        )
        if stop.end() < len(text) and not bisect_right(quotes, stop.start()) % 2 and (CITED in stop[0] or not runs_on):
            yield block.start + stop.end()
