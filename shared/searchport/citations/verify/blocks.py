"""A report's paragraphs, list items, table rows, quotes and code, as far as citations care."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field

from searchport.citations.drafts import blanked, lines
from searchport.citations.markup import IN_FENCE

# The sources that a sentence rests on. None when nothing is cited for it, and empty when what it cited does not exist.
Cited = frozenset[int] | None

_ORDINAL = (
    r"(?:\d{1,2}(?:\.\d{1,2})*+[.)、．](?!\d)|[(（]\d{1,2}[)）]|(?:Step|Part|Section|Schritt|Teil) \d{1,2}[:.](?!\d))"
)
# How a line opens, with any numbering. The group's name is the block's kind. Models number things in more ways than
# Markdown knows, as in "**2. Costs**", and none of those numbers is a claim.
_OPENING = re.compile(
    rf"(?P<code>{IN_FENCE})|[ \t]*+(?:"
    r"(?P<quote>>[> ]*+(?:[-*+] |\d{1,3}[.)] )?)"
    rf"|(?P<heading>#{{1,6}} +[*_]*+(?:{_ORDINAL}|\d{{1,2}}(?:\.\d{{1,2}})++ |\d (?=[A-Z]))?)"
    r"|(?P<row>\|)"
    rf"|(?P<item>(?:[-*+•] +|\d{{1,3}}[.)] +)[*_]*+{_ORDINAL}?|[*_]*+{_ORDINAL}))"
)
_ROW_NUMBER_HEADING = re.compile(r"\| *+(?:#|No\.?|Nr\.?|Rank|Step|序号|番号)? *+\|")
_ROW_NUMBER = re.compile(r"^[ \t]*+\| *+\d{1,2} *+(?=\|)")
# "It has (1) a wall and (2) a lake."
_INLINE_NUMBERING = re.compile(r"(?<![^\s:：;；，、])[(（]?[1-9][)）](?= ?[^\W\d])")
# The kind of a block, and the kind of a next line that belongs to it.
_CONTINUATIONS = (("text", "text"), ("item", "text"), ("quote", "quote"), ("code", "code"))


@dataclass
class Block:
    # One of text, heading, item, row, quote and code.
    kind: str
    start: int
    end: int
    indent: int
    # For each sentence, where it ends and what it rests on.
    sentence_ends: list[int] = field(default_factory=list)
    sources: list[Cited] = field(default_factory=list)

    def sources_at(self, position: int) -> Cited:
        sentence = bisect_right(self.sentence_ends, position)
        return self.sources[min(sentence, len(self.sources) - 1)]

    def default_to(self, sources: Cited) -> None:
        """Gives these sources to each sentence that cites nothing."""
        self.sources = [sources if own is None else own for own in self.sources]


def split(prose: str) -> tuple[list[Block], str]:
    """The blocks, and the text with their markers and numbering blanked out."""
    blocks: list[Block] = []
    shown = []
    rows_are_numbered = False
    for start, line in lines(prose):
        opening = _OPENING.match(line)
        kind = str(opening.lastgroup) if opening else "text"
        marker_chars = opening.end() if opening else 0
        above = blocks[-1] if blocks and blocks[-1].end == start - 1 else None

        words = line
        if kind == "row" and not (above and above.kind == "row"):
            rows_are_numbered = bool(_ROW_NUMBER_HEADING.match(line.lstrip()))
        elif kind == "row" and rows_are_numbered:
            words = blanked(_ROW_NUMBER, line)
        shown.append(" " * marker_chars + blanked(_INLINE_NUMBERING, words[marker_chars:]))

        if not line.strip():
            continue
        if above and (above.kind, kind) in _CONTINUATIONS:
            above.end = start + len(line)
        else:
            blocks.append(Block(kind, start, start + len(line), indent=len(line) - len(line.lstrip())))
    return blocks, "\n".join(shown)
