"""One source's text, and whether it has a figure, a quotation, a name or an address."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import unquote

from searchport.citations.addresses import LINK_TARGET, written_urls
from searchport.citations.verify import clues, figures, quotations
from searchport.citations.verify.facts import Fact, Figure
from searchport.citations.verify.quotations import Piece, Quotation
from searchport.util.text import one_line

# The digits in addresses and footnote numbers say nothing. Each pattern opens with a plain character, for speed.
_NOT_EVIDENCE = (
    re.compile(rf"\]{LINK_TARGET.pattern}"),
    re.compile(r"https?://[!-~]+"),
    re.compile(quotations.FOOTNOTE),
)
_ACCENT_OR_BACKSLASH = re.compile(r"[\u0300-\u036f\\]")
# A text longer than this is read for figures a tile at a time, and only where there is a clue to the one in question.
_READ_WHOLE_CHARS = 4000
_TILE_CHARS = 100
# Read on each side of a tile, so that a figure at its edge is whole.
_MARGIN_CHARS = 60


class SourceText:
    """Each form of the text is made when it is first needed, and what has been looked for is remembered."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._facts: set[Fact] = set()
        self._facts_sought: set[Fact] = set()
        self._tiles_read: set[int] = set()
        self._quotations: dict[Quotation, bool] = {}

    def has_figure(self, figure: Figure) -> bool:
        if len(self._text) <= _READ_WHOLE_CHARS:
            return figure.is_supported_by(self._all_facts)
        return any(all(map(self._has_fact, reading)) for reading in figure.readings)

    def has_quotation(self, quotation: Quotation) -> bool:
        """Whether the text has its pieces in order or, for a coined term, each of its parts anywhere."""
        if quotation not in self._quotations:
            self._quotations[quotation] = self._has_in_order(quotation.pieces) or self._has_term(quotation)
        return self._quotations[quotation]

    def has_name(self, name: str) -> bool:
        """Whether the name is anywhere in the text, even within an address."""
        return _folded(name) in self._folded

    def has_address(self, url: str) -> bool:
        return url.rstrip("/") in self._addresses

    def has_code(self, line: str) -> bool:
        return one_line(line) in self._one_line

    def _has_fact(self, fact: Fact) -> bool:
        if fact not in self._facts and fact not in self._facts_sought:
            self._facts_sought.add(fact)
            for position in clues.positions(fact, self._lowered):
                self._read_tile(position // _TILE_CHARS)
                if fact in self._facts:
                    break
        return fact in self._facts

    def _read_tile(self, index: int) -> None:
        if index in self._tiles_read:
            return
        self._tiles_read.add(index)
        start = index * _TILE_CHARS
        end = start + _TILE_CHARS
        offset = max(0, start - _MARGIN_CHARS)
        for figure in figures.stated(self._evidence[offset : end + _MARGIN_CHARS]):
            # One that lies wholly in a margin may have been cut, as 45 from 145.
            if offset + figure.end > start and offset + figure.start < end:
                self._facts |= figure.facts

    def _has_in_order(self, pieces: Sequence[Piece]) -> bool:
        return quotations.has_in_order(pieces, self._normalized)

    def _has_term(self, quotation: Quotation) -> bool:
        return bool(quotation.term_parts) and all(self._has_in_order([Piece(part)]) for part in quotation.term_parts)

    @cached_property
    def _evidence(self) -> str:
        text = self._text
        for pattern in _NOT_EVIDENCE:
            text = pattern.sub(" ", text)
        # A number that ends one line has nothing to do with a month or a unit that starts the next.
        return text.replace("\n", f" {figures.BREAK}")

    @cached_property
    def _lowered(self) -> str:
        # This is the one letter that grows when it is lowered, which would shift every position after it.
        return self._evidence.replace("İ", "I").lower()

    @cached_property
    def _all_facts(self) -> frozenset[Fact]:
        return frozenset(fact for figure in figures.stated(self._evidence) for fact in figure.facts)

    @cached_property
    def _normalized(self) -> str:
        return quotations.normalized(self._text)

    @cached_property
    def _folded(self) -> str:
        return _folded(self._text)

    @cached_property
    def _addresses(self) -> frozenset[str]:
        return frozenset(url.rstrip("/") for _, url in written_urls(self._text.replace("\\", "")))

    @cached_property
    def _one_line(self) -> str:
        return one_line(self._text)


def _folded(text: str) -> str:
    """The text without letter case, accents or escapes."""
    return _ACCENT_OR_BACKSLASH.sub("", unicodedata.normalize("NFKD", unquote(text))).casefold()
