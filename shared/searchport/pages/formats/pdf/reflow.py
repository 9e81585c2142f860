"""Reading again, line by line, the parts of a page that liteparse misreads.

It drops a listing's indentation, runs a line of code into the prose around it, and takes boxed code for a table.
"""

import re
from collections import Counter
from functools import reduce
from statistics import median

from searchport.pages.formats.pdf.blocks import Block, block_text, letters
from searchport.pages.formats.pdf.geometry import Box, Line, Run, line_box, line_text, lines_of, runs_in
from searchport.pages.formats.pdf.paragraphs import join_lines

_PROSE_WORDS = 12
_SENTENCE_END = (".", ":", "?", "!")
_BULLET = re.compile("[•◦▪‣]")
_WIDEST_LISTING = 200
_SCRIPT = re.compile(r"<su[pb]>(?P<text>[^<>]+)</su[pb]>")
# How many characters before a power or an index serve to find it again.
_CONTEXT = 12


def reflow_misread(blocks: list[Block], runs: list[Run], code: set[Run]) -> list[Block]:
    """The blocks, with each stretch of code and of false tables built again from its runs."""
    result: list[Block] = []
    stretch: list[Block] = []

    def close_stretch() -> None:
        if stretch:
            result.extend(_reflowed(stretch, runs, code))
            stretch.clear()

    for block in blocks:
        if not _is_misread(block, runs, code, after_code=bool(stretch)):
            close_stretch()
            result.append(block)
            continue
        if stretch and _starts_above(block, stretch[0]):
            close_stretch()
        stretch.append(block)
    close_stretch()
    return result


def _starts_above(block: Block, first: Block) -> bool:
    """Whether a block is the top of the next column."""
    return block.box is not None and first.box is not None and block.box.top < first.box.top - 1


def _is_misread(block: Block, runs: list[Run], code: set[Run], *, after_code: bool) -> bool:
    if block.box is None or (block.kind != "table" and not code):
        return False
    own = runs_in(block.box, runs)
    if not own:
        return False
    if block.kind == "table":
        return _is_prose(block, own, code) or (after_code and code.issuperset(own))
    return any(code.issuperset(line) for line in lines_of(own))


def _is_prose(table: Block, runs: list[Run], code: set[Run]) -> bool:
    """Whether a table is only the boxes around listings, or mostly long lines of text that its columns cut through."""
    if max(map(len, table.rows)) == 1:
        return not code.isdisjoint(runs)
    lines = lines_of(runs)
    unbroken = [line[0].text for line in lines if len(line) == 1]
    if 3 * len(unbroken) < 2 * len(lines) or any(len(line) > 2 for line in lines):
        return False
    cells = "|".join(letters(cell) for row in table.rows for cell in row)
    return any(text.count(" ") >= _PROSE_WORDS and letters(text) not in cells for text in unbroken)


def _reflowed(stretch: list[Block], runs: list[Run], code: set[Run]) -> list[Block]:
    own = list(dict.fromkeys(run for block in stretch for run in runs_in(block.box, runs)))
    # Where boxes overlap, the runs are not those of these blocks alone, and reading them again would repeat text.
    before = Counter(letters(" ".join(map(block_text, stretch))))
    after = Counter(letters(" ".join(run.text for run in own)))
    if (after - before).total() + (before - after).total() > before.total() // 20:
        return stretch

    right_edge = max(run.box.right for run in own)
    groups: list[tuple[str, list[Line]]] = []
    for line in lines_of(own):
        kind = _kind(line, code)
        if groups and _goes_on(*groups[-1], kind, line, right_edge):
            groups[-1][1].append(line)
        else:
            groups.append((kind, [line]))
    blocks = [_block(kind, lines) for kind, lines in groups]
    _restore_scripts(blocks, stretch)
    return blocks


def _restore_scripts(blocks: list[Block], originals: list[Block]) -> None:
    """A run does not say what in it is raised or lowered, so that is copied from the blocks that liteparse made."""
    for script in _SCRIPT.finditer(" ".join(map(block_text, originals))):
        before = script.string[max(0, script.start() - _CONTEXT) : script.start()]
        context = re.split("[*>]", before)[-1]
        pattern = re.compile(f"(?<={re.escape(context)}) ?{re.escape(script['text'])}")
        for block in blocks:
            found = pattern.search(block.text)
            if found and context and block.kind != "code":
                block.text = block.text[: found.start()] + script[0] + block.text[found.end() :]
                break


def _kind(line: Line, code: set[Run]) -> str:
    if code.issuperset(line):
        return "code"
    text = line_text(line)
    if all(run.is_bold for run in line) and len(text) < 80 and not text.endswith(_SENTENCE_END):
        return "heading"
    return "paragraph"


def _goes_on(kind: str, lines: list[Line], next_kind: str, line: Line, right_edge: float) -> bool:
    """Whether a line belongs to the block above it."""
    last = lines[-1]
    gap = line_box(line).top - line_box(last).bottom
    size = last[0].size
    if kind == "code":
        return next_kind == "code" and gap < 3 * size
    if gap > 0.6 * size:
        return False
    if next_kind == "code":
        # A sentence may wrap just before a file name, and a displayed line of code is indented or in smaller type.
        wrapped = line_box(last).right > right_edge - 3 * size and not line_text(last).endswith(_SENTENCE_END)
        return wrapped and line[0].box.left < line_box(last).left + size and abs(line[0].size - size) < 0.5
    return kind == next_kind and not _BULLET.match(line[0].text)


def _block(kind: str, lines: list[Line]) -> Block:
    box = reduce(Box.joined, map(line_box, lines))
    if kind == "code":
        return Block("code", _listing(lines, box.left), box=box)
    text = reduce(join_lines, map(line_text, lines))
    if kind == "heading":
        return Block("heading", text, level=2, box=box)
    if _BULLET.match(text):
        return Block("list_item", text[1:].lstrip(), box=box)
    return Block("paragraph", text, box=box)


def _listing(lines: list[Line], margin: float) -> str:
    """The lines with each run in its column, and an empty line wherever the page has one."""
    width = median(run.pitch * run.size for line in lines for run in line) or 1
    texts = []
    bottom = None
    for line in lines:
        if bottom is not None and line[0].box.top - bottom > line[0].size:
            texts.append("")
        text = ""
        for run in line:
            column = min(round((run.box.left - margin) / width), _WIDEST_LISTING)
            text = text.ljust(column) + run.text
        texts.append(text)
        bottom = line_box(line).bottom
    return "\n".join(texts)
