"""Checking a page's layout against its plain text. liteparse sometimes drops text or splits words, with no sign."""

import re

from searchport.pages.formats.pdf.blocks import Block, block_text, letters
from searchport.pages.formats.pdf.page import LINE_END_HYPHEN, plain_blocks

# A layout is given up if it has less than these shares of the page's letters, or of its words whole.
_LEAST_LETTERS = 0.9
_LEAST_WHOLE_WORDS = 0.7
_WORD = re.compile(r"[^\W_]{2,}")
# In the Latin, Greek and Cyrillic scripts, which put spaces between words.
_SPACED_WORD = re.compile("[a-zß-ԯ]{4,}")


def with_lost_text(blocks: list[Block], plain_text: str) -> list[Block]:
    """The blocks, followed by any lines that they lack. If they lack much, the plain text in their place."""
    laid_out = " ".join(map(block_text, blocks))
    kept = letters(laid_out)
    printed = letters(plain_text)
    if len(kept) < _LEAST_LETTERS * len(printed) or _has_split_words(laid_out, plain_text):
        return plain_blocks(plain_text)
    if len(kept) >= len(printed):
        # Nothing is missing, though the parts of a formula may be in another order.
        return blocks
    lost = [line for line in plain_text.replace(LINE_END_HYPHEN, "\n").split("\n") if _is_lost(line, kept)]
    return blocks + plain_blocks("\n".join(lost))


def _has_split_words(laid_out: str, plain_text: str) -> bool:
    words = set(_SPACED_WORD.findall(plain_text.replace(LINE_END_HYPHEN, "").casefold()))
    whole = words.intersection(_SPACED_WORD.findall(laid_out.casefold()))
    return len(whole) < _LEAST_WHOLE_WORDS * len(words)


def _is_lost(line: str, kept: str) -> bool:
    if letters(line) in kept:
        return False
    # In a table or beside another column, a line's words are there but no longer together.
    words = _WORD.findall(line.casefold())
    missing = sum(len(word) for word in words if word not in kept)
    return missing * 3 > sum(map(len, words))
