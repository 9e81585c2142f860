"""Running heads, feet and page numbers, which would stand in the middle of every sentence that crosses a page."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from searchport.pages.formats.pdf.blocks import Block, block_text, have_same_letters, letters
from searchport.pages.formats.pdf.geometry import Line, Run, line_box, line_text, lines_of
from searchport.pages.formats.pdf.page import Page

# A line or a numbering runs through a file if it is on at least this many pages.
_LEAST_PAGES = 3
# The share of a page's height, at its top and at its foot, in which such a line stands.
_MARGIN = 0.13
# In points.
_SAME_HEIGHT = 3
_TALLEST_LINE = 18
_TITLE_FONT_SIZE = 13
# "Invoice 7" on the page after "Invoice 6" is no page number. One stands by itself, or says what it is.
# Nor is a year, of which a report may have one to a page, or the "(3)" of a question or an equation.
_PAGE_NUMBER = re.compile(
    r"(?:^(?P<dash>-)?[\[ ]*|(?<!\bon )(?<!\bto )(?<!\bsee )\b(?P<word>page) )"
    r"(?!(?:19|20)\d\d\b)(?P<number>\d{1,5})(?P<total> ?(?:/|of) ?\d{1,5})?[-\] ]*$",
    re.IGNORECASE,
)
# "Decision: refused" or "Total $50" is a fact about its own page, even if every page has the same.
_FIELD = re.compile(r": |[$€£¥] ?\d|\d[.,]\d\d$")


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
    """The page's first and last line, each only if it is in the margin, stands apart and is smaller than a title."""
    above = lines_of([run for run in runs if run.box.bottom < _MARGIN * page_height])
    below = lines_of([run for run in runs if run.box.top > (1 - _MARGIN) * page_height])
    lines = above[:1] + below[-1:]
    return [line for line in lines if line_box(line).height < _TALLEST_LINE and _stands_apart(line, runs)]


def _stands_apart(line: Line, runs: list[Run]) -> bool:
    box = line_box(line)
    near = (run for run in runs if run.box.bottom > box.top - box.height and run.box.top < box.bottom + box.height)
    return all(run in line for run in near)


def remove_running_heads(pages: list[Page]) -> Removed:
    """Takes out page numbers, and heads and feet that only repeat. A line that may be the page's own text stays."""
    offset = _number_offset(pages)
    heads = [_head(page, line, offset) for page in pages for line in page.outermost_lines]
    headings = " ".join(letters(block.text) for page in pages for block in _inner_headings(page))
    by_words: dict[str, list[_Head]] = defaultdict(list)
    for head in heads:
        by_words[head.words].append(head)

    texts = []
    for words, alike in by_words.items():
        names_a_section = letters(words) in headings
        is_fixed = len(alike) >= _LEAST_PAGES and not _FIELD.search(words) and _never_changes(alike[0], heads)
        for place, head in enumerate(alike):
            repeats = any(_follows(head, earlier) for earlier in alike[:place][-2:])
            if not words or (repeats and is_fixed):
                is_spare = True
            elif _is_title(head):
                is_spare = False
            elif head.is_numbered:
                is_spare = repeats or names_a_section
            else:
                is_spare = repeats and names_a_section
            if is_spare and _remove(head) and words:
                texts.append(words)

    notes = []
    if offset:
        number = next(head.page.number for head in heads if head.is_numbered)
        notes.append(f"Page {number} of the PDF is printed as page {number - offset}.")
    return Removed(list(dict.fromkeys(texts)), notes)


def _never_changes(head: _Head, heads: list[_Head]) -> bool:
    """Whether all left pages have the same words at this height, and all right pages too."""
    wordings = {(other.page.number % 2, other.words) for other in heads if _is_same_height(head, other)}
    return len(wordings) == len({side for side, _ in wordings})


def _is_title(head: _Head) -> bool:
    """A slide's title stands where a running head does, and may come again after another."""
    if any(run.size >= _TITLE_FONT_SIZE for run in head.line):
        return True
    return any(block.kind == "heading" and _is_level(block, head.line) for block in head.page.blocks)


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
        found = (_page_number(page, run.text) for line in page.outermost_lines for run in line)
        offsets.update({page.number - int(each["number"]) for each in found if each})
    for offset, count in offsets.most_common(1):
        if count >= _LEAST_PAGES:
            return offset
    return None


def _page_number(page: Page, text: str) -> re.Match[str] | None:
    """A bare number that is ahead of the file's own may as well be an invoice's or a ticket's."""
    found = _PAGE_NUMBER.search(text)
    if found and (int(found["number"]) <= page.number or any(found.group("dash", "word", "total"))):
        return found
    return None


def _head(page: Page, line: Line, offset: int | None) -> _Head:
    texts = [run.text for run in line]
    for place, text in enumerate(texts):
        found = _page_number(page, text)
        if found and page.number - int(found["number"]) == offset:
            texts[place] = text[: found.start()]
            return _Head(page, line, " ".join(" ".join(texts).split()), is_numbered=True)
    return _Head(page, line, line_text(line), is_numbered=False)


def _follows(head: _Head, earlier: _Head) -> bool:
    """Left and right pages may have different heads, so the last one like it may be two pages back."""
    return _is_same_height(head, earlier) and head.page.number - earlier.page.number in (1, 2)


def _is_same_height(head: _Head, other: _Head) -> bool:
    return abs(line_box(head.line).top - line_box(other.line).top) < _SAME_HEIGHT


def _remove(head: _Head) -> bool:
    """Takes the line out of the page, unless it is part of a table or a listing, or all that the page has."""
    blocks = head.page.blocks
    own = [block for block in blocks if block.kind not in ("table", "code") and _is_level(block, head.line)]
    if own and have_same_letters(" ".join(map(block_text, own)), line_text(head.line)):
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
