"""Which lines of a PDF are headings, and at what level."""

import re
from collections import defaultdict
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import pypdfium2

from searchport.pages.formats.pdf.blocks import Block, block_text, letters
from searchport.pages.formats.pdf.geometry import Run, runs_in
from searchport.pages.formats.pdf.page import Page

_MAX_BOOKMARKS = 20_000
_LONGEST_HEADING = 200
_LONGEST_ENTRY_LINE = 100
# In points.
_RUNNING_HEAD_GAP = 60
_LARGEST_BODY_TYPE = 12.5
# What a heading may have before its title, and its bookmark lack: "2.1", "Chapter 3", "Appendix B".
_NUMBERING = re.compile(r"\W*(?:(?:\w+ )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:]? +)")


class Bookmark(NamedTuple):
    level: int
    title: str


def demote_sentences(blocks: list[Block], runs: list[Run]) -> None:
    """liteparse takes prose for headings on a page that is mostly smaller type, such as code or a table."""
    for block in blocks:
        if block.kind != "heading":
            continue
        own = runs_in(block.box, runs)
        is_sentence = block.text.endswith((".", ",", ";")) or len(block.text) > _LONGEST_HEADING
        if is_sentence and own and not any(run.is_bold or run.size > _LARGEST_BODY_TYPE for run in own):
            block.kind = "paragraph"


def mark_running_head(blocks: list[Block], runs: list[Run]) -> None:
    """A first line with a page number far off to one side is no heading, whatever it says."""
    if not blocks or blocks[0].kind not in ("heading", "paragraph"):
        return
    own = sorted(runs_in(blocks[0].box, runs), key=lambda run: run.box.left)
    if len(own) != 2:
        return
    left, right = own
    if right.box.left - left.box.right > _RUNNING_HEAD_GAP and (left.text.isdecimal() or right.text.isdecimal()):
        blocks[0].kind = "paragraph"
        blocks[0].is_running_head = True


def read_bookmarks(pdf: pypdfium2.PdfDocument) -> dict[int, list[Bookmark]]:
    """The entries of the file's outline, by the number of the page that each points to."""
    # Reaching the last page makes PDFium index them all. Otherwise it walks the page tree for each bookmark.
    with suppress(pypdfium2.PdfiumError):
        pdf.get_page_size(len(pdf) - 1)

    bookmarks = defaultdict(list)
    for entry in islice(pdf.get_toc(), _MAX_BOOKMARKS):
        destination = entry.get_dest()
        index = destination.get_index() if destination else None
        if index is None:
            continue
        with suppress(UnicodeDecodeError):
            bookmark = Bookmark(entry.level + 1, entry.get_title())
            bookmarks[index + 1].append(bookmark)
    return bookmarks


def apply_bookmarks(pages: list[Page], bookmarks: dict[int, list[Bookmark]]) -> None:
    """The outline is the author's own account of the headings, so it outranks any guess from the size of the type.

    A line that a bookmark names becomes a heading of its level. Other headings go one level below the last such line.
    """
    earlier = [number for number in bookmarks if number < pages[0].number]
    level = bookmarks[max(earlier)][-1].level if earlier else 0
    for page in pages:
        named: dict[int, int] = {}
        for bookmark in bookmarks.get(page.number, []):
            place = _find(bookmark.title, page.blocks, named)
            if place is not None:
                named[place] = bookmark.level
        for place, block in enumerate(page.blocks):
            if place in named:
                level = named[place]
                page.blocks[place] = Block("heading", block_text(block), level, box=block.box)
            elif block.kind == "heading" and level:
                block.level = level + 1


def _find(title: str, blocks: list[Block], taken: dict[int, int]) -> int | None:
    """The place of the block that a bookmark names."""
    wanted = _bare(title)
    if not wanted:
        return None
    candidates = []
    for place, block in enumerate(blocks):
        text = block_text(block)
        if place in taken or block.is_running_head:
            continue
        if len(text) > _LONGEST_HEADING or len(block.rows) > 1 or "\n" in text:
            continue
        if _bare(text) == wanted or letters(text) in (wanted, letters(title)):
            candidates.append((0, block.kind != "heading", place))
        elif _is_entry_line(text, title):
            candidates.append((1, block.kind != "heading", place))
    return min(candidates)[-1] if candidates else None


def _is_entry_line(text: str, title: str) -> bool:
    """Whether it is how a reference manual opens an entry: the name, and then a title that is no sentence."""
    if not text.startswith(f"{title} ") or len(text) > _LONGEST_ENTRY_LINE or text.endswith((".", ",")):
        return False
    return text.removeprefix(title).lstrip(" *")[:1].isupper()


def _bare(title: str) -> str:
    numbering = _NUMBERING.match(title)
    return letters(title[numbering.end() :] if numbering else title)
