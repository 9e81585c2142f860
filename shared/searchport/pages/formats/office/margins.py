"""What stands in the margins of an office file, which anydoc leaves out: comments, headers and footers."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from searchport.pages.formats import markup
from searchport.pages.formats.office.package import attribute, elements, local_name, read_part, related_parts
from searchport.util.text import one_line

_COMMENT_PART = re.compile(
    r"word/comments\.xml|xl/(?:comments/)?comments?\d*\.xml|(?:xl/threadedC|ppt/c)omments/\w+\.xml"
)
_HEADER_PART = re.compile(r"word/(?:header|footer)\d*\.xml")
_COMMENT_TAGS = ("comment", "threadedComment", "cm")
_OPEN_HEADER_TAG = re.compile(r"(?:header|footer)(?:-left|-first)?")
_OPEN_TEXT_TYPE = b"application/vnd.oasis.opendocument.text"
_PAGE_NUMBER = re.compile(r"(?:page|of|[\W\d])*+", re.IGNORECASE)
_TEXT_TAGS = ("t", "text")
_WORKBOOK = "xl/workbook.xml"
# For its older versions, Excel repeats each thread as a plain comment that starts so.
_COPY_OF_A_THREAD = "[Threaded comment]"


def comments_section(package: ZipFile) -> str:
    """A heading and a list, with the sheet and cell that a comment is on, or "" if the file has none."""
    return _section("Comments", [*_comments(package), *_open_comments(package)])


def headers_section(package: ZipFile) -> str:
    """A heading and a list of the different headers and footers, or "" if they hold no more than a page number."""
    texts = [_text(elements(read_part(package, name))) for name in filter(_HEADER_PART.fullmatch, package.namelist())]
    if read_part(package, "mimetype").startswith(_OPEN_TEXT_TYPE):
        styles = elements(read_part(package, "styles.xml"))
        texts += [_open_text(each.iter()) for each in styles if _OPEN_HEADER_TAG.fullmatch(local_name(each))]
    return _section("Headers and footers", [text for text in dict.fromkeys(texts) if not _PAGE_NUMBER.fullmatch(text)])


def _section(title: str, items: list[str]) -> str:
    if not items:
        return ""
    return "\n".join([markup.heading(2, title), "", *(f"- {markup.as_text(item)}" for item in items)])


def _comments(package: ZipFile) -> Iterator[str]:
    parts = list(filter(_COMMENT_PART.fullmatch, package.namelist()))
    sheets = _sheet_of_each_part(package) if parts else {}
    for part in parts:
        for element in elements(read_part(package, part)):
            if local_name(element) not in _COMMENT_TAGS:
                continue
            text = _text(element.iter())
            if not text or text.startswith(_COPY_OF_A_THREAD):
                continue
            place = "!".join(filter(None, [sheets.get(part), element.get("ref")]))
            yield one_line(f"{place}: {text}") if place else text


def _sheet_of_each_part(package: ZipFile) -> dict[str, str]:
    """For each part that a sheet refers to, such as its comments, the name of that sheet."""
    sheet_parts = related_parts(package, _WORKBOOK)
    names = {}
    for sheet in elements(read_part(package, _WORKBOOK)):
        if local_name(sheet) == "sheet":
            for part in related_parts(package, sheet_parts.get(attribute(sheet, "id"), "")).values():
                names[part] = sheet.get("name", "")
    return names


def _text(inner: Iterable[Element]) -> str:
    pieces = []
    for element in inner:
        if local_name(element) in ("p", "tab", "br"):
            pieces.append(" ")
        elif local_name(element) in _TEXT_TAGS:
            pieces.append(element.text or "")
    return one_line("".join(pieces))


def _open_comments(package: ZipFile) -> Iterator[str]:
    """OpenDocument keeps a comment where it was made. A cell has no address there, so it is named by its text."""
    content = read_part(package, "content.xml")
    if b":annotation" not in content:
        return
    is_workbook = b"<office:spreadsheet" in content
    sheet = ""
    cell: Iterable[Element] = ()
    for element in elements(content):
        name = local_name(element)
        if name == "table" and is_workbook:
            sheet = attribute(element, "name")
        elif name == "table-cell":
            cell = element
        elif name == "annotation":
            text = _open_text(element.iter())
            if text:
                yield one_line(f'{sheet}, at "{_open_text(cell)}": {text}') if sheet else text


def _open_text(inner: Iterable[Element]) -> str:
    """The text of the paragraphs among these elements of an OpenDocument file."""
    return one_line(" ".join("".join(_open_pieces(each)) for each in inner if local_name(each) == "p"))


def _open_pieces(paragraph: Element) -> Iterator[str]:
    for element in paragraph.iter():
        if local_name(element) in ("s", "tab", "line-break"):
            element.text = " "
    return paragraph.itertext()
