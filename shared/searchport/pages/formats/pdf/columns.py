"""Two columns of prose that liteparse reads across, as it does when they are short or their lines are not level."""

from functools import reduce

from searchport.pages.formats.pdf.blocks import Block, have_same_letters
from searchport.pages.formats.pdf.geometry import Run, column_edges, line_box, line_text, lines_of, runs_in
from searchport.pages.formats.pdf.paragraphs import join_lines

# A column of prose has at least this many lines, of at least this many words.
_LEAST_LINES = 3
_LEAST_WORDS = 5


def separate_columns(blocks: list[Block], runs: list[Run]) -> list[Block]:
    """The blocks, with each paragraph that holds two columns replaced by one paragraph for each."""
    result: list[Block] = []
    remaining = blocks[::-1]
    while remaining:
        block = remaining.pop()
        columns = _columns(block, runs)
        if not columns:
            result.append(block)
            continue
        left, right = columns
        # The last lines of a longer left column come as paragraphs of their own.
        while remaining and _goes_on(left, remaining[-1], right):
            left += runs_in(remaining.pop().box, runs)
        result += [_paragraph(left), _paragraph(right)]
    return result


def _columns(block: Block, runs: list[Run]) -> tuple[list[Run], list[Run]] | None:
    if block.kind != "paragraph" or block.text.count(" ") < 2 * _LEAST_LINES * _LEAST_WORDS - 1:
        return None
    own = runs_in(block.box, runs)
    edges = column_edges(own)
    if len(edges) != 2:
        return None
    left = [run for run in own if run.box.left < edges[1]]
    right = [run for run in own if run.box.left >= edges[1]]
    if not (_is_prose(left) and _is_prose(right)):
        return None
    return (left, right) if have_same_letters(block.text, line_text(own)) else None


def _is_prose(column: list[Run]) -> bool:
    return sum(len(run.text.split()) >= _LEAST_WORDS for run in column) >= _LEAST_LINES


def _goes_on(left: list[Run], block: Block, right: list[Run]) -> bool:
    if block.kind != "paragraph" or block.box is None:
        return False
    gap = block.box.top - line_box(left).bottom
    return abs(gap) < left[0].size / 2 and block.box.right < line_box(right).left


def _paragraph(column: list[Run]) -> Block:
    return Block("paragraph", reduce(join_lines, map(line_text, lines_of(column))), box=line_box(column))
