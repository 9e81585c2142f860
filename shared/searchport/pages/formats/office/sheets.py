"""Workbooks: each sheet under its name, with the values that were last calculated."""

from datetime import datetime, time, timedelta
from io import BytesIO

from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from searchport.pages.document import MAX_CHARACTERS, Document
from searchport.pages.formats import markup
from searchport.pages.formats.grid import grid_to_markdown
from searchport.pages.formats.office.failures import damaged, locked


def read_workbook(body: bytes) -> Document:
    try:
        with CalamineWorkbook.from_filelike(BytesIO(body)) as workbook:
            return _read_sheets(workbook)
    except PasswordError:
        raise locked() from None
    except CalamineError:
        raise damaged() from None


def _read_sheets(workbook: CalamineWorkbook) -> Document:
    blocks: list[str] = []
    notes: list[str] = []
    size = 0
    for listed in workbook.sheets_metadata:
        if listed.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(listed.name, load_merged_cells=False)
        if sheet.start is None:
            continue
        rows = ([_shown(value) for value in row] for row in sheet.iter_rows(preserve_errors=True))
        markdown, cut = grid_to_markdown(rows)
        notes += cut
        if not markdown:
            continue
        name = listed.name
        if listed.visible != SheetVisibleEnum.Visible:
            name += " (hidden sheet)"
        blocks += [markup.heading(2, name), markdown]
        size += len(markdown)
        if size > MAX_CHARACTERS:
            break
    return Document("", "\n\n".join(blocks), notes=tuple(dict.fromkeys(notes)))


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
