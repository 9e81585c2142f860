"""Workbooks: each visible sheet under its name, with the values that were last calculated.

anydoc shows a number in its format (25%, $9.50, 00123), but takes 2 KB of memory a cell. So a large workbook is read
by calamine, which takes a twentieth of that and knows only the formats of dates.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time, timedelta
from io import BytesIO
from zipfile import ZipFile

import anydoc
from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from searchport.pages.document import MAX_CHARACTERS, Document
from searchport.pages.formats import markup
from searchport.pages.formats.grid import Row, grid_to_markdown
from searchport.pages.formats.office.failures import damaged, locked
from searchport.pages.formats.office.package import read_part, with_parts_replaced
from searchport.pages.formats.sniffing import ZIP_SIGNATURE

# Either is about 50,000 cells.
MAX_FORMATTED_XML_BYTES = 2_000_000
_MAX_FORMATTED_BINARY_BYTES = 500_000

_UNFORMATTED = "Numbers are shown as the workbook stores them, without their formats: 25% is 0.25."
_UNCALCULATED = "The workbook was saved without the values of some formulas, so those cells show the formula."
_HIDDEN_CELLS = "The workbook's hidden rows and columns were left out."

_SHEET_PART = re.compile(r"xl/worksheets/[^/]+\.xml")
# A formula whose result is empty text has an empty value too, but is of type "str".
_FORMULA_WITHOUT_VALUE = re.compile(
    rb'<c(?P<attributes>(?: (?!t=)\w++="[^"<>]*+"| t="n")*+)>'
    rb"<f[^<>/]*+(?:/>|>(?P<formula>[^<]*+)</f>)(?:<v ?/>|<v></v>)?</c>"
)
_HIDDEN_ROW_OR_COLUMN = re.compile(rb'<(?:row|col) [^<>]*\bhidden="(?:1|true)"')

Sheet = tuple[str, Iterable[Row]]


def read_workbook(body: bytes) -> Document:
    if not body.startswith(ZIP_SIGNATURE):
        return _read_visible_sheets(body)

    changed = {}
    hides_cells = False
    with ZipFile(BytesIO(body)) as package:
        for name in filter(_SHEET_PART.fullmatch, package.namelist()):
            xml = read_part(package, name)
            hides_cells = hides_cells or (b"hidden=" in xml and _HIDDEN_ROW_OR_COLUMN.search(xml) is not None)
            if b"</f>" in xml and _FORMULA_WITHOUT_VALUE.search(xml):
                changed[name] = _FORMULA_WITHOUT_VALUE.sub(_as_text_cell, xml)
        if changed:
            body = with_parts_replaced(package, changed)

    document = _read_visible_sheets(body)
    notes = list(document.notes)
    if changed:
        notes.append(_UNCALCULATED)
    if hides_cells and _UNFORMATTED not in notes:
        notes.append(_HIDDEN_CELLS)
    return replace(document, notes=tuple(notes))


def _as_text_cell(cell: re.Match[bytes]) -> bytes:
    """Libraries that write workbooks calculate nothing, and a total would seem to be an empty cell."""
    attributes = cell["attributes"].replace(b' t="n"', b"")
    # A cell that shares the formula of another has no text of its own.
    formula = cell["formula"] or b"..."
    return b'<c%b t="inlineStr"><is><t>=%b</t></is></c>' % (attributes, formula)


def _read_visible_sheets(body: bytes) -> Document:
    try:
        with CalamineWorkbook.from_filelike(BytesIO(body)) as workbook:
            listed = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            names = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
            hidden = [sheet.name for sheet in listed if sheet.visible != SheetVisibleEnum.Visible]
            document = _read_sheets(body, workbook, names, hidden)
    except PasswordError:
        raise locked() from None
    except CalamineError:
        raise damaged() from None
    if hidden:
        document = replace(document, notes=(*document.notes, "The workbook's hidden sheets were left out."))
    return document


def _read_sheets(body: bytes, workbook: CalamineWorkbook, names: list[str], hidden: list[str]) -> Document:
    if names and _is_small(body):
        with suppress(anydoc.ConvertError):
            # anydoc leaves out Excel's hidden sheets, but not OpenDocument's.
            return _joined((name, rows) for name, rows in _formatted_sheets(body, names[0]) if name not in hidden)
    document = _joined(_stored_sheets(workbook, names))
    return replace(document, notes=(*document.notes, _UNFORMATTED))


def _is_small(body: bytes) -> bool:
    if not body.startswith(ZIP_SIGNATURE):
        return len(body) <= _MAX_FORMATTED_BINARY_BYTES
    with ZipFile(BytesIO(body)) as package:
        xml = sum(part.file_size for part in package.infolist() if part.filename.endswith(".xml"))
        binary = sum(part.file_size for part in package.infolist() if part.filename.endswith(".bin"))
    return xml <= MAX_FORMATTED_XML_BYTES and binary <= _MAX_FORMATTED_BINARY_BYTES


def _joined(sheets: Iterable[Sheet]) -> Document:
    blocks: list[str] = []
    notes: list[str] = []
    size = 0
    for name, rows in sheets:
        markdown, cut = grid_to_markdown(rows)
        if markdown:
            blocks += [markup.heading(2, name), markdown]
        notes += cut
        size += len(markdown)
        if size > MAX_CHARACTERS:
            break
    return Document("", "\n\n".join(blocks), notes=tuple(dict.fromkeys(notes)))


def _formatted_sheets(body: bytes, first_name: str) -> Iterator[Sheet]:
    # anydoc does not name the sheet of a workbook that has only one.
    name = first_name
    for block in anydoc.to_document(body).blocks:
        if block.kind == "heading":
            name = _block_text(block)
        elif block.table:
            yield name, ([_slot_text(slot) for slot in row] for row in block.table.grid)


def _slot_text(slot: anydoc.CellSlot) -> str:
    return " ".join(map(_block_text, slot.cell.blocks)) if slot.cell else ""


def _block_text(block: anydoc.Block) -> str:
    return "".join(map(_inline_text, block.content or []))


def _inline_text(inline: anydoc.Inline) -> str:
    if inline.kind == "line_break":
        return " "
    if inline.kind == "checkbox":
        return "[x]" if inline.checked else "[ ]"
    return inline.text or "".join(map(_inline_text, inline.content or []))


def _stored_sheets(workbook: CalamineWorkbook, names: list[str]) -> Iterator[Sheet]:
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start is not None:
            yield name, ([_shown(value) for value in row] for row in sheet.iter_rows(preserve_errors=True))


def _shown(value: object) -> str:
    match value:
        case str():
            return value
        case bool():
            return str(value).upper()
        case float():
            # A spreadsheet keeps 15 digits. Any more are the noise of binary fractions.
            return f"{value:.15g}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case timedelta():
            return _duration(value)
        case CellError():
            return value.value
        case _:
            return str(value)


def _duration(value: timedelta) -> str:
    """As a spreadsheet shows it, with hours past 24."""
    minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
    hours, minutes = divmod(minutes, 60)
    sign = "-" if value < timedelta() else ""
    return f"{sign}{hours}:{minutes:02}:{seconds:02}"
