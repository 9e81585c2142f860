"""A page's headings, paragraphs, lists and tables in reading order, from liteparse."""

from itertools import chain

import liteparse

from searchport.pages.formats.pdf.blocks import Block
from searchport.pages.formats.pdf.code import code_runs
from searchport.pages.formats.pdf.forms import annotation_blocks, field_blocks
from searchport.pages.formats.pdf.geometry import Run, box_of
from searchport.pages.formats.pdf.headings import demote_sentences, mark_running_head
from searchport.pages.formats.pdf.losses import with_lost_text
from searchport.pages.formats.pdf.page import Page
from searchport.pages.formats.pdf.paragraphs import join_broken_paragraphs, split_at_gaps
from searchport.pages.formats.pdf.reflow import reflow_misread
from searchport.pages.formats.pdf.tables import mend_tables


def lay_out(body: bytes, pages: list[Page]) -> None:
    """Replaces the blocks of each page that can be laid out. The others keep their plain text."""
    by_number = {page.number: page for page in pages if page.can_lay_out}
    if not by_number:
        return
    annotated = any(page.annotated for page in pages)
    parser = liteparse.LiteParse(
        ocr_enabled=False,
        target_pages=",".join(map(str, by_number)),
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
    try:
        parsed = parser.parse(body)
    except liteparse.ParseError:
        return
    runs = {each.page_num: [_run(item) for item in each.text_items if item.text.strip()] for each in parsed.pages}
    code = code_runs(list(chain.from_iterable(runs.values())))
    for analysed in parsed.pages:
        page = by_number[analysed.page_num]
        page.blocks = _mended_blocks(analysed, page.text, runs[page.number], code)


def _mended_blocks(analysed: liteparse.ParsedPage, plain_text: str, runs: list[Run], code: set[Run]) -> list[Block]:
    blocks = [block for block in map(_block, analysed.blocks or []) if block]
    blocks = reflow_misread(blocks, runs, code.intersection(runs))
    blocks = mend_tables(blocks, runs)
    blocks = split_at_gaps(blocks, runs)
    demote_sentences(blocks, runs)
    mark_running_head(blocks, runs)
    blocks = join_broken_paragraphs(blocks)
    blocks = with_lost_text(blocks, plain_text)
    blocks += field_blocks(analysed.form_fields or [], runs, blocks)
    blocks += annotation_blocks(analysed.annotations or [], blocks)
    return blocks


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
