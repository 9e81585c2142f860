"""The top-level structure of a Markdown page: headings, code, tables and the prose between them."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_STRUCTURE = re.compile(
    r"""^(?:
        (?P<indent>[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ ]{1,4})?) (?P<fence>`{3,}(?=[^`\n]*$)|~{3,}) .*
      | [ ]{0,3} (?P<hashes>\#{1,6}) [ \t] (?P<title>.*)
      | (?P<table> (?=.*\|) .+ \n (?=.*\|)(?=.*-) [ \t|:-]+ $)
      | (?<![^\n=]\n) [ ]{0,3} (?![-*+>][ \t]) (?P<underlined>\S.*) \n [ ]{0,3} (?P<rule>={2,}|-{2,}) [ \t]* $
    )""",
    re.MULTILINE | re.VERBOSE,
)
_BARE_FENCE = re.compile(r"\n([ \t]*)(`{3,}|~{3,})[ \t]*$", re.MULTILINE)
_END_OF_TABLE = re.compile(r"\n(?!.*\|)|\Z")
_BLANK_LINES = re.compile(r"\n\s*\n")


class Block(NamedTuple):
    kind: Literal["prose", "heading", "code", "table"]
    text: str
    # A heading's depth and words.
    level: int = 0
    title: str = ""
    # The line that closes a code block; its text has it too, unless the page ended first.
    fence: str = ""


def blocks(markdown: str) -> Iterator[Block]:
    text = markdown.replace("\r\n", "\n").replace("\r", "\n")
    position = 0
    while found := _STRUCTURE.search(text, position):
        yield from _paragraphs(text[position : found.start()])
        block = _block(text, found)
        yield block
        position = found.start() + len(block.text)
    yield from _paragraphs(text[position:])


def _paragraphs(text: str) -> Iterator[Block]:
    return (Block("prose", part.strip("\n")) for part in _BLANK_LINES.split(text) if part.strip())


def _block(text: str, found: re.Match[str]) -> Block:
    if found["hashes"]:
        return Block("heading", found[0], len(found["hashes"]), found["title"])
    if found["rule"]:
        return Block("heading", found[0], 1 if "=" in found["rule"] else 2, found["underlined"])
    if found["table"]:
        end = next(_END_OF_TABLE.finditer(text, found.end())).start()
        return Block("table", text[found.start() : end])
    fence = " " * len(found["indent"]) + found["fence"]
    return Block("code", text[found.start() : _end_of_code(text, found)], fence=fence)


def _end_of_code(text: str, opening: re.Match[str]) -> int:
    fence, deepest = opening["fence"], len(opening["indent"]) + 3
    for closing in _BARE_FENCE.finditer(text, opening.end()):
        if closing[2].startswith(fence) and len(closing[1]) <= deepest:
            return closing.end()
    return len(text)
