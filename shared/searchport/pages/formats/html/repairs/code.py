"""Code listings, as highlighters write them, reduced to a <pre> with real line breaks."""

import re
from itertools import pairwise

from turbohtml import Element, Text

from searchport.pages.formats.html.grid import rows_of
from searchport.pages.formats.html.repairs.styles import declared
from searchport.pages.formats.html.tree import (
    BLOCK_TAGS,
    child_elements,
    name_words,
    named,
    names_of,
    nearest_ancestors,
    node_after,
    node_before,
    parent_element,
)

_ONLY_NUMBERS = re.compile(r"[\s\d.:|]*+")
_NUMBER = re.compile(r" *+[0-9]{1,6} *+")
_STARTS_CODE = re.compile(r"[^\W\d]|[{<#@$]")
_CODE_NAME = re.compile(
    r"highlight|hljs|gutter|lineno|line-?num|blob-|chroma|syntax|(?<![a-z])code(?!s)|language-", re.I
)
_GUTTER_NAME = re.compile(r"gutter|line[-_]?n|blob-num|-ln-|(?<![a-z])(?:ln|nums)(?![a-z])", re.IGNORECASE)
_LINE_BOX = "div:is(.line, .code-line, .token-line)"
# Verse is also written as a box for each line, so the name of the whole must say that it is code.
_LISTING_NAME = re.compile(r"(?<![a-z])(?:code|fragment|highlight|listing)", re.IGNORECASE)
_LINE_NUMBERS = (
    f".ln, .lnt, .lnr, .gl, .select-none, [aria-hidden=true], [style*=user-select i], "
    f"{named('lineno linenum line-num line_num gutter ln-num', 'class')}"
)
_LINES = (
    "div, p, li, tr, .line, .code-line, .token-line, .cm-line, .giallo-l, .block, [data-line], [data-line-number], "
    "[style*='display:block' i], [style*='display: block' i], [style*='display:flex' i], [style*='display: flex' i], "
    ":is(code.grid, code[style*=grid i]) > span"
)
_CHANGED_LINES = ".line.diff:is(.add, .remove), .ec-line:is(.ins, .del)"
_GUTTERS = ".linenos, .gutter, .line-numbers-wrapper, .cm-gutters, .ace_gutter"
_EDITORS = (
    ".cm-content, .CodeMirror-code, .view-lines, .ace_text-layer, .ql-code-block-container, "
    ".dp-highlighter > ol, ol:has(> li > .de1)"
)
_CONTROLS = "button, [role=button], [role=toolbar], .copy-button, .copybtn"


def join_numbered_tables(body: Element) -> None:
    """A table with line numbers in its first column: either one row in all, or a row for each line."""
    for title in body.select("tr:first-child:has(+ tr:last-child pre) > th[colspan]:only-child"):
        _lift_title(title)
    for table in body.select("table:not(:has(th, table))"):
        rows = [child_elements(row) for row in rows_of(table)]
        if not rows or not all(map(_is_numbered_row, rows)) or not _is_code_table(table, rows):
            continue
        code_cells = [cells[-1] for cells in rows]
        if len(rows) == 1 and code_cells[0].select_one("pre"):
            table.replace_with(*code_cells[0].children)
            continue
        for cell in code_cells:
            cell.tag = "div"
            _trim_markup_indent(cell)
        table.replace_with(Element("pre", {"class": table.attr("class") or ""}, code_cells))


def _lift_title(title: Element) -> None:
    """A listing's file name, in a row of its own above the numbers and the code."""
    row, table = title.closest("tr"), title.closest("table")
    if row is not None and table is not None:
        title.tag = "p"
        table.insert_before(title)
        row.extract()


def _is_numbered_row(cells: list[Element]) -> bool:
    return len(cells) in (2, 3) and all(_ONLY_NUMBERS.fullmatch(cell.text) for cell in cells[:-1])


def _is_code_table(table: Element, rows: list[list[Element]]) -> bool:
    """A table of error codes or of postcodes also has numbers in its first column, and they are its data."""
    *gutters, first_line = rows[0]
    if any(_GUTTER_NAME.search(names_of(gutter)) for gutter in gutters):
        return True
    numbers = ["".join(cell.text.strip(" \n.:|") for cell in cells[:-1]) for cells in rows]
    if len(rows) == 1 and numbers[0] and first_line.select_one("pre"):
        return True
    if len(rows) == 1 and numbers[0].startswith("1") and first_line.select_one("code"):
        return True
    if not any(_CODE_NAME.search(names_of(each)) for each in (table, *rows[0], *nearest_ancestors(table, 1))):
        return False
    if len(rows) == 1 or not any(numbers):
        return True
    is_marked_up = table.select_one("pre, code, span") is not None or _CODE_NAME.search(names_of(first_line))
    return bool(is_marked_up) and numbers == _counted(len(rows))


def _counted(count: int) -> list[str]:
    return [str(number + 1) for number in range(count)]


def _trim_markup_indent(container: Element) -> None:
    """Outside a <pre>, the white space between one line's element and the next is only the markup's layout."""
    for holder in (container, *container.select("div:has(> div)")):
        if holder.select_one(":scope > :is(div, pre, li)"):
            for node in holder.children:
                if isinstance(node, Text) and not node.data.strip(" \t\n"):
                    node.extract()


def show_copy_fields(body: Element) -> None:
    """A command to copy is often the value of a field that cannot be edited. An address there is only for sharing."""
    for field in body.select("input[readonly][value]:not(form *, [type=hidden i], [type=password i], [value^=http])"):
        field.tag = "code"
        field.text = field.attr("value") or ""


def promote_text_areas(body: Element) -> None:
    """A text area outside a form shows a listing. This comes after its twin is dropped, or it would be one of two."""
    for area in body.select("textarea, xmp, listing"):
        if "\n" in area.text.strip():
            area.tag = "pre"


def free_wrapped_listings(body: Element) -> None:
    """A <pre> inside <code> is a block, and a <pre> inside another is the same listing."""
    for wrapper in body.select(":is(code, tt, samp):has(pre)"):
        wrapper.tag = "div"
    for inner in body.select("pre pre"):
        inner.tag = "div"


def promote_styled_listings(body: Element) -> None:
    """Listings with no <pre>: their lines are kept by a style, by line breaks or by an editor's line elements."""
    for editor in body.select(f":is({_EDITORS}):not(pre *)"):
        _trim_markup_indent(editor)
        for line in editor.select("pre"):
            line.tag = "div"
        editor.tag = "pre"
    for line in body.select(f"div > {_LINE_BOX}:first-child:not(:only-child, pre *)"):
        holder = parent_element(line)
        if holder is not None and _is_stack_of_lines(holder):
            _trim_markup_indent(holder)
            holder.tag = "pre"
    candidates = "code, [style*=white-space i], .whitespace-pre, .whitespace-pre-wrap"
    for element in body.select(f":is({candidates}):not(pre, pre *, td, th, :has(pre))"):
        has_lines = "\n" in element.text.strip() or element.select_one("br, div, .line")
        if has_lines and element.closest("pre") is None and _is_listing(element):
            _drop_newlines_beside_breaks(element)
            element.tag = "pre"


def _is_stack_of_lines(holder: Element) -> bool:
    is_named = _LISTING_NAME.search(names_of(holder)) is not None
    return is_named and all(child.matches(_LINE_BOX) or not child.text for child in child_elements(holder))


def _is_listing(element: Element) -> bool:
    style = declared(element)
    white_space = style.get("white-space", "")
    classes = element.attr("class") or ""
    keeps_lines = white_space.startswith("pre") or "whitespace-pre" in classes
    if element.tag != "code":
        is_code = "mono" in style.get("font-family", "") + classes or _CODE_NAME.search(classes)
        if white_space == "pre" and element.tag == "div":
            return True
        return keeps_lines and bool(is_code or element.select_one(":scope > code:only-child"))
    parent = parent_element(element)
    stands_alone = node_before(element) is None and node_after(element) is None
    is_own_block = stands_alone and parent is not None and parent.tag in ("div", "figure", "blockquote")
    is_between_blocks = _ends_line(node_before(element)) and _ends_line(node_after(element))
    has_breaks = is_between_blocks and element.select_one("br, div") is not None
    is_highlighted = "hljs" in classes or ("language-" in classes and element.closest("p, li") is None)
    return keeps_lines or is_own_block or has_breaks or is_highlighted or style.get("display") == "block"


def _ends_line(neighbour: Element | Text | None) -> bool:
    return neighbour is None or (isinstance(neighbour, Element) and neighbour.tag in BLOCK_TAGS)


def _drop_newlines_beside_breaks(element: Element) -> None:
    for line_break in element.iter_elements("br"):
        after = line_break.next_sibling
        if isinstance(after, Text):
            after.data = after.data.removeprefix("\n")


def remove_line_numbers(body: Element) -> None:
    for listing in body.select("pre:has(*)"):
        listing.remove(_CONTROLS)
        for number in listing.select(_LINE_NUMBERS):
            # An element with such a name may also be the wrapper of a whole numbered listing.
            is_number = number.tag != "code" and _ONLY_NUMBERS.fullmatch(number.text)
            if is_number and any(map(str.isdigit, number.text)) and not _follows_code(number):
                number.extract()
        for number in _counting_first_tokens(listing):
            number.extract()
    for gutter in body.select(f"pre:is({_LINE_NUMBERS}), :is({_GUTTERS}):not(pre *)"):
        if _ONLY_NUMBERS.fullmatch(gutter.text) and gutter.tag not in ("td", "th"):
            gutter.extract()


def sign_changed_lines(body: Element) -> None:
    """Only its colour may say that a line was added or removed, and the two versions would read as one program."""
    for listing in body.select(f"pre:has({_CHANGED_LINES})"):
        for line in listing.select(".line, .ec-line"):
            sign = "+" if line.matches(".add, .ins") else "-"
            if not line.matches(_CHANGED_LINES):
                sign = " "
            (line.select_one(".code") or line).insert(0, Text(sign))


def _follows_code(token: Element) -> bool:
    before = token.previous_sibling
    if before is None or (isinstance(before, Element) and before.matches(_LINES)):
        return False
    return bool(before.text.rpartition("\n")[2].strip()) and not token.matches(
        named("lineno linenum line-num", "class")
    )


def _counting_first_tokens(listing: Element) -> list[Element]:
    """Numbers with no telling name still count up by one, and have the code glued to them or a gap of their own."""
    if not listing.text.lstrip()[:1].isdecimal():
        return []
    numbers = (token for token in listing.iter_elements(("span", "a")) if _NUMBER.fullmatch(token.text))
    tokens = list(filter(_starts_line, numbers))
    counts_up = all(int(second.text) == int(first.text) + 1 for first, second in pairwise(tokens))
    is_glued = any(token.next_sibling is not None and _STARTS_CODE.match(token.next_sibling.text) for token in tokens)
    is_spaced = all(name_words(token.attr("style") or "") & {"padding", "margin", "width"} for token in tokens)
    return tokens if len(tokens) > 1 and counts_up and (is_glued or is_spaced) else []


def _starts_line(token: Element) -> bool:
    before = token.previous_sibling
    if before is not None:
        return before.text.endswith("\n")
    holder = parent_element(token)
    return holder is not None and holder.matches("pre, code, pre > *, code > *")


def break_lines(body: Element) -> None:
    """Each line is an element that CSS stacks, with or without a newline character as well."""
    for line_break in body.select("pre br"):
        line_break.replace_with(Text("\n"))
    for listing in body.select("pre:has(*)"):
        # Innermost first, so that a line inside a wrapper is broken only once.
        for line in reversed(listing.select(_LINES) or _unbroken_lines(listing)):
            if _is_part_of_row(line):
                continue
            following = line.next_sibling
            is_broken = line.text.endswith("\n") or (isinstance(following, Text) and following.data.startswith("\n"))
            if not is_broken:
                line.append(Text("\n"))
            preceding = line.previous_sibling
            if line.tag in BLOCK_TAGS and isinstance(preceding, Text) and preceding.data.rpartition("\n")[2].strip():
                preceding.data += "\n"


def _unbroken_lines(listing: Element) -> list[Element]:
    """A listing of nothing but spans: paragraphs that each have an id, or lines by name with no newline between."""
    holder = listing.select_one(":scope > code") or listing
    spans = child_elements(holder)
    if len(spans) < 2 or len(spans) < len(holder):
        return []
    if all(span.matches("span[id][class]") for span in spans):
        return spans
    if "\n" in holder.text:
        return []
    return spans if all(name_words(span.attr("class") or "") & {"line", "row"} for span in spans) else []


def drop_listing_twins(body: Element) -> None:
    """What stands just before a listing and only repeats it: its line numbers, its language or a copy of its text."""
    for listing in body.select("pre"):
        for start in (listing, *nearest_ancestors(listing, 2)):
            before = node_before(start)
            if isinstance(before, Element) and before.tag in ("div", "span", "textarea") and _is_twin(before, listing):
                before.extract()
            if before is not None:
                break


def _is_twin(element: Element, listing: Element) -> bool:
    if element.tag == "textarea" or element.select_one(":scope > textarea, :scope > pre > textarea"):
        return element.text.split() == listing.text.split()
    if element.matches("[class*=language-] > .lang"):
        return True
    if not _ONLY_NUMBERS.fullmatch(element.text) or element.select_one("pre"):
        return False
    numbers = " ".join(element.stripped_strings).split()
    line_count = listing.text.strip("\n").count("\n") + 1
    return line_count > 1 and numbers == _counted(line_count)


def _is_part_of_row(element: Element) -> bool:
    """An emptied gutter beside the code is no line of its own."""
    return not element.text and element.matches(_LINE_NUMBERS)
