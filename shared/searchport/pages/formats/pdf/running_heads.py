"""Running heads, feet and page numbers, which would stand in the middle of every sentence that crosses a page."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from searchport.pages.formats.pdf.blocks import Block, block_text, letters
from searchport.pages.formats.pdf.geometry import Line, Run, line_box, line_text, lines_of
from searchport.pages.formats.pdf.page import Page

# A line or a numbering runs through a file if it is on at least this many pages.
_LEAST_PAGES = 3
# The share of a page's height, at its top and at its foot, in which such a line stands.
_MARGIN = 0.13
# In points.
_SAME_HEIGHT = 3
_TALLEST_LINE = 18
# "Invoice 7" on the page after "Invoice 6" is no page number. One stands by itself, or says what it is.
# Nor is a year, of which a report may have one to a page.
_PAGE_NUMBER = re.compile(
    r"(?:^[-\[( ]*|\bpage )(?!(?:19|20)\d\d\b)(?P<number>\d{1,5})(?: ?(?:/|of) ?\d{1,5})?[-\]) ]*$", re.IGNORECASE
)


class _Head(NamedTuple):
    page: Page
    line: Line
    # Its text without the page number.
    words: str
    is_numbered: bool


class Removed(NamedTuple):
    # The words of the different heads and feet.
    texts: list[str]
    # A note, if the pages are printed with other numbers than they have in the file.
    notes: list[str]


def outermost_lines(runs: list[Run], page_height: float) -> list[Line]:
    """The page's first and last line, each only if it is in the margin and smaller than a title."""
    above = lines_of([run for run in runs if run.box.bottom < _MARGIN * page_height])
    below = lines_of([run for run in runs if run.box.top > (1 - _MARGIN) * page_height])
    return [line for line in above[:1] + below[-1:] if line_box(line).height < _TALLEST_LINE]


def remove_running_heads(pages: list[Page]) -> Removed:
    """Takes out page numbers, and heads and feet that only repeat. A head stays where it says something new."""
    offset = _number_offset(pages)
    heads = [_head(page, line, offset) for page in pages for line in page.outermost_lines]
    headings = " ".join(letters(block.text) for page in pages for block in _inner_headings(page))
    by_words: dict[str, list[_Head]] = defaultdict(list)
    for head in heads:
        by_words[head.words].append(head)

    texts = []
    for words, alike in by_words.items():
        for place, head in enumerate(alike):
            repeats = any(_follows(head, earlier) for earlier in alike[:place][-2:])
            if head.is_numbered:
                is_spare = repeats or letters(words) in headings
            else:
                is_spare = repeats and len(alike) >= _LEAST_PAGES
            if is_spare and _remove(head) and words:
                texts.append(words)

    notes = []
    if offset:
        number = next(head.page.number for head in heads if head.is_numbered)
        notes.append(f"Page {number} of the PDF is printed as page {number - offset}.")
    return Removed(list(dict.fromkeys(texts)), notes)


def _inner_headings(page: Page) -> list[Block]:
    headings = [block for block in page.blocks if block.kind == "heading"]
    return [block for block in headings if not any(_is_level(block, line) for line in page.outermost_lines)]


def _is_level(block: Block, line: Line) -> bool:
    box = line_box(line)
    return block.box is not None and block.box.top < box.bottom and box.top < block.box.bottom


def _number_offset(pages: list[Page]) -> int | None:
    """How much greater a page's number in the file is than the one printed on it, or None if none is printed."""
    offsets: Counter[int] = Counter()
    for page in pages:
        found = (_PAGE_NUMBER.search(run.text) for line in page.outermost_lines for run in line)
        offsets.update({page.number - int(each["number"]) for each in found if each})
    for offset, count in offsets.most_common(1):
        if count >= _LEAST_PAGES:
            return offset
    return None


def _head(page: Page, line: Line, offset: int | None) -> _Head:
    texts = [run.text for run in line]
    for place, text in enumerate(texts):
        found = _PAGE_NUMBER.search(text)
        if found and page.number - int(found["number"]) == offset:
            texts[place] = text[: found.start()]
            return _Head(page, line, " ".join(" ".join(texts).split()), is_numbered=True)
    return _Head(page, line, line_text(line), is_numbered=False)


def _follows(head: _Head, earlier: _Head) -> bool:
    """Left and right pages may have different heads, so the last one like it may be two pages back."""
    is_level = abs(line_box(head.line).top - line_box(earlier.line).top) < _SAME_HEIGHT
    return is_level and head.page.number - earlier.page.number in (1, 2)


def _remove(head: _Head) -> bool:
    """Takes the line out of the page, unless it is part of a table or a listing, or all that the page has."""
    blocks = head.page.blocks
    own = [block for block in blocks if block.kind not in ("table", "code") and _is_level(block, head.line)]
    if own and sorted(letters(" ".join(block_text(block) for block in own))) == sorted(letters(line_text(head.line))):
        rest = [block for block in blocks if not any(block is each for each in own)]
        head.page.blocks = rest or blocks
        return bool(rest)
    return head.is_numbered and len(own) == 1 and _cut_off(own[0], line_text(head.line))


def _cut_off(block: Block, text: str) -> bool:
    """liteparse may run a head into the paragraph below it."""
    if not block.text.startswith(f"{text} "):
        return False
    block.text = block.text.removeprefix(f"{text} ")
    return True
