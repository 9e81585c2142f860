"""Where a PDF's paragraphs start and end."""

from dataclasses import replace
from functools import reduce
from itertools import pairwise

from searchport.pages.formats.pdf.blocks import Block
from searchport.pages.formats.pdf.geometry import Box, Run, line_box, lines_of, runs_in

# Lines are in different paragraphs when they are this much further apart than the block's closest two.
_PARAGRAPH_SPACING = 1.45
# How many of a line's first characters serve to find it in its paragraph.
_OPENING = 30


def split_at_gaps(blocks: list[Block], runs: list[Run]) -> list[Block]:
    """liteparse runs paragraphs together unless they are far apart or indented."""
    result = []
    for block in blocks:
        if block.kind == "paragraph":
            result.extend(_split(block, runs))
        else:
            result.append(block)
    return result


def _split(block: Block, runs: list[Run]) -> list[Block]:
    lines = lines_of(runs_in(block.box, runs))
    if len(lines) < 3:
        return [block]
    boxes = [line_box(line) for line in lines]
    steps = [below.bottom - above.bottom for above, below in pairwise(boxes)]
    widest_step = _PARAGRAPH_SPACING * max(min(steps), lines[0][0].size * 1.1)

    parts = []
    rest = block.text
    first = 0
    for number, step in enumerate(steps, 1):
        opening = f" {lines[number][0].text[:_OPENING]}"
        if step <= widest_step or opening[1].islower():
            continue
        # The line cannot start much before the length of the lines above it.
        above = sum(len(run.text) for line in lines[first:number] for run in line)
        cut = rest.find(opening, int(above * 0.9))
        # A cut inside emphasis would leave its marks unpaired.
        if cut > 0 and "*" not in rest:
            parts.append(replace(block, text=rest[:cut], box=reduce(Box.joined, boxes[first:number])))
            rest = rest[cut + 1 :]
            first = number
    return [*parts, replace(block, text=rest, box=reduce(Box.joined, boxes[first:]))]


def join_broken_paragraphs(blocks: list[Block]) -> list[Block]:
    """liteparse starts a new paragraph at a line whose first word is in another font."""
    result: list[Block] = []
    for block in blocks:
        if result and _continues(result[-1], block):
            last = result[-1]
            assert last.box and block.box
            result[-1] = replace(last, text=join_lines(last.text, block.text), box=last.box.joined(block.box))
        else:
            result.append(block)
    return result


def _continues(above: Block, below: Block) -> bool:
    if above.kind not in ("paragraph", "list_item") or below.kind != "paragraph" or not above.box or not below.box:
        return False
    is_next_line = -1 < below.box.top - above.box.bottom < 5 and abs(below.box.left - above.box.left) < 25
    return is_next_line and len(above.text) > 50 and below.text[0].islower()


def join_lines(above: str, below: str) -> str:
    if above.endswith("-") and above[-2:-1].isalpha() and below[:1].islower():
        # The speller puts back a hyphen that belongs to the word.
        return above[:-1] + below
    return f"{above} {below}"
