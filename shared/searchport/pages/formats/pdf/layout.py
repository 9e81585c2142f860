"""A page's headings, paragraphs, lists and tables in reading order, from liteparse."""

from collections import Counter
from functools import lru_cache
from itertools import chain

import liteparse
import pypdfium2

from searchport.pages.formats.pdf.blocks import Block
from searchport.pages.formats.pdf.code import code_runs
from searchport.pages.formats.pdf.columns import separate_columns
from searchport.pages.formats.pdf.forms import annotation_blocks, field_blocks
from searchport.pages.formats.pdf.geometry import Run, box_of
from searchport.pages.formats.pdf.headings import demote_sentences, mark_running_head
from searchport.pages.formats.pdf.losses import with_lost_text
from searchport.pages.formats.pdf.page import Page
from searchport.pages.formats.pdf.paragraphs import join_broken_paragraphs, split_at_gaps
from searchport.pages.formats.pdf.reflow import reflow_misread
from searchport.pages.formats.pdf.running_heads import outermost_lines
from searchport.pages.formats.pdf.scripts import mark_scripts
from searchport.pages.formats.pdf.tables import find_sparse_tables, mend_tables

# A turned page may keep its running head and number upright.
_TURNED_SHARE = 0.8


def lay_out(body: bytes, pdf: pypdfium2.PdfDocument, pages: list[Page]) -> None:
    """Gives its blocks to each page that can be laid out."""
    by_number = {page.number: page for page in pages if page.can_lay_out}
    if not by_number:
        return
    analyses = _analyse(body, list(by_number.values()), {})
    turns = {number: turn for number, analysed in analyses.items() if (turn := _turn(analysed))}
    if turns:
        analyses |= _analyse(body, [by_number[number] for number in turns], turns)
    runs = {number: _runs(analysed) for number, analysed in analyses.items()}
    code = code_runs(list(chain.from_iterable(runs.values())))
    for number, analysed in analyses.items():
        page = by_number[number]
        page.outermost_lines = outermost_lines(runs[number], analysed.height)
        page.blocks = _mended_blocks(analysed, page.text, runs[number], code)
        mark_scripts(page, runs[number], pdf)


def _analyse(body: bytes, pages: list[Page], turns: dict[int, int]) -> dict[int, liteparse.ParsedPage]:
    """By page number. `turns` has the degrees by which to turn a page first."""
    numbers = ",".join(str(page.number) for page in pages)
    parser = _parser(numbers, tuple(turns.items()), annotated=any(page.annotated for page in pages))
    try:
        return {analysed.page_num: analysed for analysed in parser.parse(body).pages}
    except liteparse.ParseError:
        return {}


@lru_cache(maxsize=32)
def _parser(numbers: str, turns: tuple[tuple[int, int], ...], *, annotated: bool) -> liteparse.LiteParse:
    """It holds only its settings, and making one reads system files."""
    return liteparse.LiteParse(
        ocr_enabled=False,
        # They would serve only OCR, and counting the cores for the default is slow.
        num_workers=1,
        target_pages=numbers,
        page_orientation_corrections=list(turns),
        # Only the blocks are used, and this is the cheapest output that comes with them.
        output_format="text",
        image_mode="off",
        extract_blocks=True,
        extract_form_fields=annotated,
        extract_annotations=annotated,
        extract_links=False,
        keep_headers_footers=True,
        continue_on_page_error=True,
        quiet=True,
    )


def _turn(analysed: liteparse.ParsedPage) -> int:
    """The angle of a page that is set sideways or upside down, whose lines liteparse would scramble, or else 0."""
    if not any(item.rotation for item in analysed.text_items):
        return 0
    lengths: Counter[int] = Counter()
    for item in analysed.text_items:
        lengths[round(item.rotation) % 360] += len(item.text)
    return next((angle for angle in (90, 180, 270) if lengths[angle] > _TURNED_SHARE * lengths.total()), 0)


def _mended_blocks(analysed: liteparse.ParsedPage, plain_text: str, runs: list[Run], code: set[Run]) -> list[Block]:
    blocks = [block for block in map(_block, analysed.blocks or []) if block]
    blocks = reflow_misread(blocks, runs, code.intersection(runs))
    blocks = mend_tables(blocks, runs)
    blocks = separate_columns(blocks, runs)
    blocks = split_at_gaps(blocks, runs)
    blocks = find_sparse_tables(blocks, runs)
    demote_sentences(blocks, runs)
    mark_running_head(blocks, runs)
    blocks = join_broken_paragraphs(blocks)
    blocks = with_lost_text(blocks, plain_text)
    blocks += field_blocks(analysed.form_fields or [], runs, blocks)
    blocks += annotation_blocks(analysed.annotations or [], blocks)
    return blocks


def _runs(analysed: liteparse.ParsedPage) -> list[Run]:
    return [_run(item) for item in analysed.text_items if item.text.strip()]


def _run(item: liteparse.TextItem) -> Run:
    return Run(item.text.strip(), box_of(item), item.font_name or "", item.font_size or item.height)


def _block(found: liteparse.LayoutBlock) -> Block | None:
    box = box_of(found.bbox) if found.bbox else None
    text = found.text or ""
    if found.kind == "table":
        rows = [[cell.text for cell in row] for row in [found.header or [], *(found.rows or [])] if row]
        return Block("table", rows=rows, box=box) if rows else None
    if found.lines:
        return Block("code", "\n".join(found.lines), box=box)
    if not text.strip():
        return None
    if found.kind == "heading":
        return Block("heading", text, level=found.level or 1, box=box)
    if found.kind == "list_item":
        marker = found.marker if found.ordered else ""
        return Block("list_item", text, level=found.level or 0, marker=marker or "", box=box)
    return Block("paragraph", text, box=box)
