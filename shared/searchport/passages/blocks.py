"""The top-level structure of a Markdown text: headings, code, tables and the prose between them.

Every page that is ranked passes through here, so this is one regular-expression scan and not a full parser. The tests
hold its headings to those of markdown-it-py.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from searchport.util.markdown import from_markdown
from searchport.util.markdown_links import unlink
from searchport.util.text import clip, one_line

_TITLE_CHARS = 120
_WRITTEN_TITLE_CHARS = 1000

_STRUCTURE = re.compile(
    r"""^(?:
        (?P<indent>[ \t]*+(?:(?:[-*+]|\d{1,9}[.)])[ ]{1,4})?) (?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+) .*
      | [ ]{0,3} (?P<hashes>\#{1,6}) [ \t] (?P<title>.*)
      | (?P<table> (?=.*\|) .++ \n (?=.*\|)(?=.*-) [ \t|:-]++ $)
      | (?<![^\n=]\n) [ ]{0,3} (?![-*+>][ \t]) (?P<underlined>\S.*+) \n [ ]{0,3} (?P<rule>={2,}+|-{2,}+) [ \t]*+ $
    )""",
    re.MULTILINE | re.VERBOSE,
)
_BARE_FENCE = re.compile(r"\n([ \t]*+)(`{3,}+|~{3,}+)[ \t]*+$", re.MULTILINE)
_END_OF_TABLE = re.compile(r"\n(?!.*\|)|\Z")
_PARAGRAPH = re.compile(r"(?:^[^\S\n]*+)?\S.*+(?:\n[^\S\n]*+\S.*+)*+", re.MULTILINE)
# Stands where a page of a PDF starts.
_PAGE_MARK = re.compile(r"<!-- Page \d+ -->")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


class Block(NamedTuple):
    kind: Literal["prose", "heading", "code", "table"]
    offset: int
    text: str
    # A heading's depth, and its words as they are written.
    level: int = 0
    title: str = ""
    # The line that closes a code block. Its text ends with that line, unless the page ended first.
    fence: str = ""

    @property
    def end(self) -> int:
        return self.offset + len(self.text)


class Excerpt(NamedTuple):
    """A stretch of a text that is too long to be read whole."""

    offset: int
    headings_above: list[Block]
    blocks: list[Block]


class Heading(NamedTuple):
    level: int
    title: str
    offset: int


def headings(markdown: str, most: int | None = None) -> list[Heading]:
    """The first `most` headings, or all, with the titles that a passage's `section_path` gives them."""
    found = (block for block in _structures(_with_plain_newlines(markdown)) if block.kind == "heading")
    return [Heading(block.level, plain_title(block.title), block.offset) for block in islice(found, most)]


def blocks(markdown: str) -> Iterator[Block]:
    """The whole text in order, less its blank lines and page marks."""
    text = _with_plain_newlines(markdown)
    position = 0
    for block in _structures(text):
        yield from _paragraphs(text, position, block.offset)
        yield block
        position = block.end
    yield from _paragraphs(text, position, len(text))


def excerpts(markdown: str, spans: Sequence[tuple[int, int]]) -> list[Excerpt]:
    """The blocks within each span, with the headings that it stands under. The spans are in order, and apart."""
    text = _with_plain_newlines(markdown)
    structures = _structures(text)
    block = next(structures, None)
    open_headings: list[Block] = []
    found = []
    for start, end in spans:
        while block and block.end <= start:
            if block.kind == "heading":
                open_headings = nested(open_headings, block)
            block = next(structures, None)
        excerpt = Excerpt(start, open_headings, [])
        position = start
        while block and block.offset < end:
            excerpt.blocks.extend(_paragraphs(text, position, block.offset))
            excerpt.blocks.append(_clipped(block, start, end))
            position = block.end
            if block.end > end:
                break
            if block.kind == "heading":
                open_headings = nested(open_headings, block)
            block = next(structures, None)
        excerpt.blocks.extend(_paragraphs(text, position, end))
        found.append(excerpt)
    return found


def nested(open_headings: list[Block], heading: Block) -> list[Block]:
    """The headings that text stands under once another one has come, outermost first."""
    return [*(each for each in open_headings if each.level < heading.level), heading]


@lru_cache(maxsize=64)
def plain_title(title: str) -> str:
    """A heading's words on one short line, without Markdown's marks or a permalink sign."""
    title = from_markdown(unlink(one_line(title)).text).rstrip("¶ ")
    without_closing_hashes = title.rstrip("#")
    if without_closing_hashes.endswith(" "):
        title = without_closing_hashes.rstrip()
    return clip(unescaped(title), _TITLE_CHARS)


def unescaped(markdown: str) -> str:
    """The text without the backslashes that keep punctuation from being read as Markdown."""
    return _ESCAPE.sub(r"\1", markdown) if "\\" in markdown else markdown


def _with_plain_newlines(markdown: str) -> str:
    """The text with only "\\n" between lines. Its length is unchanged, so offsets hold."""
    return markdown.replace("\r\n", " \n").replace("\r", "\n")


def _structures(text: str) -> Iterator[Block]:
    position = 0
    while found := _STRUCTURE.search(text, position):
        block = _block(text, found)
        yield block
        position = block.end


def _clipped(block: Block, start: int, end: int) -> Block:
    """The part of a block between two offsets. A table keeps its header, and code its opening fence."""
    lines_kept = {"table": 2, "code": 1}.get(block.kind, 0)
    head_end = 0
    for _ in range(lines_kept):
        head_end = block.text.find("\n", head_end) + 1 or len(block.text)
    body_start = max(head_end, start - block.offset)
    body = block.text[body_start : end - block.offset]
    text = (block.text[:head_end] + body).rstrip("\n")
    return block._replace(offset=block.offset + body_start - head_end, text=text)


def _paragraphs(text: str, start: int, end: int) -> Iterator[Block]:
    for found in _PARAGRAPH.finditer(text, start, end):
        if not _PAGE_MARK.fullmatch(found[0]):
            yield Block("prose", found.start(), found[0])


def _block(text: str, found: re.Match[str]) -> Block:
    start = found.start()
    if found["hashes"]:
        return Block("heading", start, found[0], len(found["hashes"]), found["title"][:_WRITTEN_TITLE_CHARS])
    if found["rule"]:
        level = 1 if "=" in found["rule"] else 2
        return Block("heading", start, found[0], level, found["underlined"][:_WRITTEN_TITLE_CHARS])
    if found["table"]:
        end = next(_END_OF_TABLE.finditer(text, found.end())).start()
        return Block("table", start, text[start:end])
    fence = " " * len(found["indent"]) + found["fence"]
    return Block("code", start, text[start : _end_of_code(text, found)], fence=fence)


def _end_of_code(text: str, opening: re.Match[str]) -> int:
    deepest_indent = len(opening["indent"]) + 3
    for closing in _BARE_FENCE.finditer(text, opening.end()):
        indent, fence = closing.groups()
        if fence.startswith(opening["fence"]) and len(indent) <= deepest_indent:
            return closing.end()
    return len(text)
