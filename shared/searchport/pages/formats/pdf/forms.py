"""What was filled in or typed on a page, and is no part of its text."""

from liteparse import DocumentAnnotation, FormField

from searchport.pages.formats.pdf.blocks import Block, block_text, letters
from searchport.pages.formats.pdf.geometry import Box, Run, box_of, runs_in
from searchport.util.text import one_line

_TICKED_TYPES = ("checkbox", "radio", "radiobutton")
_PASSWORD_FLAG = 1 << 13
# How far from its field a label may stand, in points.
_LABEL_REACH = 200


def field_blocks(fields: list[FormField], runs: list[Run], shown: list[Block]) -> list[Block]:
    """A list item for each box to tick, and for each value that the layout lacks, with its label."""
    if not fields:
        return []
    shown_letters = letters(" ".join(map(block_text, shown)))
    blocks = []
    for field in fields:
        box = box_of(field.rect) if field.rect else None
        if field.type in _TICKED_TYPES:
            tick = "[x]" if field.checked else "[ ]"
            blocks.append(Block("list_item", f"{tick} {_label(field, box, runs, after=True)}"))
            continue
        value = one_line(", ".join(field.selected_options) or field.value or "")
        if not value or field.field_flags & _PASSWORD_FLAG:
            continue
        is_drawn = any(letters(run.text) and letters(run.text) in letters(value) for run in runs_in(box, runs))
        if not (is_drawn and letters(value) in shown_letters):
            blocks.append(Block("list_item", f"{_label(field, box, runs, after=False).rstrip(':')}: {value}"))
    return blocks


def annotation_blocks(annotations: list[DocumentAnnotation], shown: list[Block]) -> list[Block]:
    """The text boxes that were added to the page."""
    typed = [one_line(each.contents or "") for each in annotations if each.subtype == "freetext"]
    if not typed:
        return []
    shown_letters = letters(" ".join(map(block_text, shown)))
    return [Block("paragraph", text) for text in typed if letters(text) not in shown_letters]


def _label(field: FormField, box: Box | None, runs: list[Run], *, after: bool) -> str:
    """The words printed next to the field (`after` it, for a box to tick), or else the name that the form gives it."""
    beside = _beside(box, runs, after=after) if box else ""
    if after:
        return one_line(beside or field.alternate_name or field.name or "")
    return one_line(field.alternate_name or beside or field.name or "")


def _beside(box: Box, runs: list[Run], *, after: bool) -> str:
    """The nearest text on the field's line. A box to tick may have it on either side, and a tie goes to the right."""
    nearest = ""
    least = float(_LABEL_REACH)
    for run in runs:
        if run.box.bottom <= box.top or run.box.top >= box.bottom or not letters(run.text):
            continue
        if box.holds_centre_of(run.box):
            continue
        if run.box.left < box.left:
            distance = abs(box.left - run.box.right) * (2 if after else 1)
        elif after:
            distance = abs(run.box.left - box.right)
        else:
            continue
        if distance < least:
            nearest = run.text
            least = distance
    return nearest
