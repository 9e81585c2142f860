"""Reading again, line by line, the parts of a page that liteparse misreads.

It drops a listing's indentation, runs a line of code into the prose around it, and takes boxed code for a table.
"""

import re
from collections import Counter
from dataclasses import replace
from functools import reduce
from statistics import median

from searchport.pages.formats.pdf.blocks import Block, Box, Run, block_text, letters, runs_in

_PROSE_WORDS = 12
_SENTENCE_END = (".", ":", "?", "!")
_BULLET = re.compile("[•◦▪‣]")
_WIDEST_LISTING = 200
_SCRIPT = re.compile(r"<su[pb]>(?P<text>[^<>]+)</su[pb]>")
# How many characters before a power or an index serve to find it again.
_CONTEXT = 12

Line = list[Run]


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
        # A block that starts above the stretch is the top of the next column.
        if stretch and _box(block).top < _box(stretch[0]).top - 1:
            close_stretch()
        stretch.append(block)
    close_stretch()
    return result


def join_broken_paragraphs(blocks: list[Block]) -> list[Block]:
    """liteparse starts a new paragraph at a line whose first word is in another font."""
    result: list[Block] = []
    for block in blocks:
        if result and _continues(result[-1], block):
            last = result[-1]
            result[-1] = replace(last, text=_joined(last.text, block.text), box=_box(last).joined(_box(block)))
        else:
            result.append(block)
    return result


def _continues(above: Block, below: Block) -> bool:
    if above.kind not in ("paragraph", "list_item") or below.kind != "paragraph" or not above.box or not below.box:
        return False
    is_next_line = -1 < below.box.top - above.box.bottom < 5 and abs(below.box.left - above.box.left) < 25
    return is_next_line and len(above.text) > 50 and below.text[0].islower()


def _joined(above: str, below: str) -> str:
    if above.endswith("-") and above[-2:-1].isalpha() and below[:1].islower():
        # The speller puts back a hyphen that belongs to the word.
        return above[:-1] + below
    return f"{above} {below}"


def _is_misread(block: Block, runs: list[Run], code: set[Run], *, after_code: bool) -> bool:
    if block.box is None or (block.kind != "table" and not code):
        return False
    own = runs_in(block.box, runs)
    if not own:
        return False
    if block.kind == "table":
        return _is_prose(block, own, code) or (after_code and code.issuperset(own))
    return any(code.issuperset(line) for line in _lines(own))


def _is_prose(table: Block, runs: list[Run], code: set[Run]) -> bool:
    """Whether a table is only the boxes around listings, or mostly long lines of text that its columns cut through."""
    if max(map(len, table.rows)) == 1:
        return not code.isdisjoint(runs)
    lines = _lines(runs)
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
    for line in _lines(own):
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
    text = _text(line)
    if all(run.is_bold for run in line) and len(text) < 80 and not text.endswith(_SENTENCE_END):
        return "heading"
    return "paragraph"


def _goes_on(kind: str, lines: list[Line], next_kind: str, line: Line, right_edge: float) -> bool:
    """Whether a line belongs to the block above it."""
    last = lines[-1]
    gap = _line_box(line).top - _line_box(last).bottom
    size = last[0].size
    if kind == "code":
        return next_kind == "code" and gap < 3 * size
    if gap > 0.6 * size:
        return False
    if next_kind == "code":
        # A sentence may wrap just before a file name, and a displayed line of code is indented or in smaller type.
        wrapped = _line_box(last).right > right_edge - 3 * size and not _text(last).endswith(_SENTENCE_END)
        return wrapped and line[0].box.left < _line_box(last).left + size and abs(line[0].size - size) < 0.5
    return kind == next_kind and not _BULLET.match(line[0].text)


def _block(kind: str, lines: list[Line]) -> Block:
    box = reduce(Box.joined, map(_line_box, lines))
    if kind == "code":
        return Block("code", _listing(lines, box.left), box=box)
    text = reduce(_joined, map(_text, lines))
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
        bottom = _line_box(line).bottom
    return "\n".join(texts)


def _lines(runs: list[Run]) -> list[Line]:
    """The runs from top to bottom, and in each line from left to right."""
    lines: list[Line] = []
    for run in sorted(runs, key=lambda run: run.box.top + run.box.bottom):
        middle = (run.box.top + run.box.bottom) / 2
        if lines and middle < lines[-1][0].box.bottom:
            lines[-1].append(run)
        else:
            lines.append([run])
    return [sorted(line, key=lambda run: run.box.left) for line in lines]


def _text(line: Line) -> str:
    return " ".join(run.text for run in line)


def _line_box(line: Line) -> Box:
    return reduce(Box.joined, (run.box for run in line))


def _box(block: Block) -> Box:
    assert block.box
    return block.box
