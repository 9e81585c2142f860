"""Where each block of a Markdown text belongs: under which headings, and in the definition of which term."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from searchport.passages.blocks import Block, nested, plain_title
from searchport.util.markdown_links import unlink

# Past this, headings are read as prose: a million one-line sections would not fit in memory.
MAX_HEADINGS = 20_000
_LABEL_WORDS = 12
_TERM_CHARS = 400
# An option may be listed under several spellings, each on a line of its own.
_MOST_SYNONYMS = 24

# A definition list is written as a list whose items are the terms in bold, with each definition indented below.
_TERM_LINE = re.compile(r"^[ >]*+- \*\*.{1,1000}\*\*[ ]*+$", re.MULTILINE)
# Inside a quotation, a blank line still has its mark.
_QUOTED_BLANK_LINES = re.compile(r"(?:\n[ >]*+$)*+", re.MULTILINE)
_INDENT = re.compile(r"[ \t>]*")
# A flag, a name in code, a dotted or underscored name, or a signature.
_CODE_NAME = re.compile(r"\s*(?:--?[^\s-]|`|(?:[a-z]+ )?[A-Za-z]\w*(?:[._]\w+)+(?:\(|\W*$)|(?:[a-z]+ )?\w+\()")
_LIST_ITEM = re.compile(r"\s*(?:[-*+>]|\d{1,9}[.)])\s")
_SENTENCE_END = re.compile(r"""[.!?…。！？,;，；][)\]"'”’*]*$""")


class Placed(NamedTuple):
    block: Block
    path: tuple[str, ...]
    # The term that the block defines, as it is written, and where that starts.
    term: str = ""
    term_offset: int = 0


def placed_blocks(blocks: Iterable[Block], headings_above: Sequence[Block] = ()) -> Iterator[Placed]:
    """The blocks in order. A term is no block of its own: it comes with each block of its definition."""
    open_headings = list(headings_above)
    path = _path(open_headings)
    headings_seen = 0
    # The entries of a definition list that are still open, outermost first.
    open_terms: list[Block] = []
    for term, block in _with_terms(part for whole in blocks for part in _split_at_terms(whole)):
        if block.kind == "heading":
            headings_seen += 1
            open_terms = []
            if headings_seen <= MAX_HEADINGS:
                open_headings = nested(open_headings, block)
            else:
                open_headings = []
                block = block._replace(kind="prose")
            path = _path(open_headings)
        while open_terms and _indent(open_terms[-1]) >= _indent(term or block):
            open_terms.pop()
        if term:
            open_terms.append(term)
        if open_terms:
            yield Placed(block, path, open_terms[-1].text, open_terms[-1].offset)
        else:
            yield Placed(block, path)


def is_label(text: str) -> bool:
    """Whether a paragraph is a short line that introduces what follows, such as a caption or a plain subheading."""
    if "\n" in text or len(text) > _TERM_CHARS or _LIST_ITEM.match(text) or _SENTENCE_END.search(text):
        return False
    return len(text.split(None, _LABEL_WORDS)) <= _LABEL_WORDS


def _path(open_headings: list[Block]) -> tuple[str, ...]:
    titles = (plain_title(heading.title) for heading in open_headings)
    return tuple(filter(None, titles))


def _split_at_terms(block: Block) -> Iterator[Block]:
    """A block in parts, with each term line apart: a definition list need not have blank lines."""
    start = 0
    if block.kind == "prose" and "- **" in block.text:
        for found in _TERM_LINE.finditer(block.text):
            if found.start() > start:
                yield Block("prose", block.offset + start, block.text[start : found.start() - 1])
            yield Block("prose", block.offset + found.start(), found[0])
            start = next(_QUOTED_BLANK_LINES.finditer(block.text, found.end())).end() + 1
    if not start:
        yield block
    elif start < len(block.text):
        yield Block("prose", block.offset + start, block.text[start:])


def _with_terms(blocks: Iterable[Block]) -> Iterator[tuple[Block | None, Block]]:
    """Each block that is not a term, after the term that stands directly above it, if one does."""
    names: list[Block] = []
    for block in blocks:
        if _is_name(block):
            if names and (len(names) == _MOST_SYNONYMS or _indent(block) != _indent(names[0])):
                yield from ((None, name) for name in names)
                names = []
            names.append(block)
            continue
        if names and _defines(block, names[-1]):
            yield _as_one_term(names), block
        else:
            yield from ((None, each) for each in (*names, block))
        names = []
    yield from ((None, name) for name in names)


def _is_name(block: Block) -> bool:
    """Whether a block is a term of a definition list, or a line of code that could head an entry without one."""
    if block.kind != "prose":
        return False
    if _TERM_LINE.fullmatch(block.text):
        return True
    if not _CODE_NAME.match(block.text) or "\n" in block.text:
        return False
    is_signature = block.text.endswith(")") and len(block.text) <= _TERM_CHARS
    return is_signature or is_label(block.text)


def _defines(block: Block, name: Block) -> bool:
    if block.kind == "heading":
        return False
    return _indent(block) > _indent(name) or not _TERM_LINE.fullmatch(name.text)


def _as_one_term(names: list[Block]) -> Block:
    text = "\n".join(unlink(name.text).text.rstrip("¶ ") for name in names)
    return Block("prose", names[0].offset, text)


def _indent(block: Block) -> int:
    return next(_INDENT.finditer(block.text)).end()
