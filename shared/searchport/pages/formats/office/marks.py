"""Keeping the formatting that changes what text means.

anydoc drops it, so that 10 to the 6th would be read as 106, and hidden text as if it were shown. Such text is put
between private-use characters in a copy of the file, and these pass through anydoc.
"""

import re
import struct
from io import BytesIO
from zipfile import ZipFile

from searchport.pages.formats.markup import with_script_marks

_MARKS = {
    "sup": ("\U000f0001", "\U000f0002"),
    "sub": ("\U000f0003", "\U000f0004"),
    "hidden": ("\U000f0005", "\U000f0006"),
}
_MEANINGS = {
    0xF0001: "<sup>",
    0xF0002: "</sup>",
    0xF0003: "<sub>",
    0xF0004: "</sub>",
    0xF0005: "[hidden: ",
    0xF0006: "]",
}

_TEXT_PART = re.compile(r"word/\w+\.xml|ppt/\w*[sS]lides/\w+\.xml|content\.xml|.*\.x?html?")
_HINT = re.compile(rb'<w:vanish|<w:vertAlign w:val="su| baseline="-?[1-9]|style:text-position="(?!0)|<su[pb][ >]')

# In each pattern, `before` ends where the text starts and `how` tells the kinds apart.
_UP_TO_WORD_TEXT = r"(?:<w:(?!r[ >])[^<>]*/>){0,20}</w:rPr>(?:<w:\w+/>){0,3}<w:t(?: [^<>]*)?>"
_WORD_RUN = re.compile(
    rf'(?P<before><w:vertAlign w:val="(?P<how>superscript|subscript)" ?/>{_UP_TO_WORD_TEXT})(?P<text>[^<]+)'
)
_HIDDEN_WORD_RUN = re.compile(
    rf'(?P<before><w:(?P<how>vanish)(?: w:val="(?:1|true|on)")? ?/>{_UP_TO_WORD_TEXT})(?P<text>[^<]+)'
)
_SLIDE_RUN = re.compile(
    r'(?P<before> baseline="(?P<how>-?)[1-9]\d*%?"[^<>]*>(?:<(?!/?a:[rpt][ >])[^<>]*>){0,30}<a:t>)(?P<text>[^<]+)'
)
_BOOK_RUN = re.compile(r"(?P<before><(?P<how>sup|sub)(?: [^<>]*)?>)(?P<text>[^<]+)(?=</su[pb]>)")
_OPEN_STYLE = re.compile(
    r'<style:style style:name="(?P<name>[^"]+)"[^<>]*>\s*<style:text-properties [^<>]*'
    r'style:text-position="(?P<how>super|sub|-|[1-9])'
)
_OPEN_RUN = re.compile(r'(?P<before><text:span text:style-name="(?P<name>[^"]+)">)(?P<text>[^<]+)')
_RTF_RUN = re.compile(
    rb"(?P<before>\\(?P<how>super|sub)(?![a-z0])(?> ?\\(?!nosupersub|plain|par|u-?\d)[a-z]++-?\d*+){0,12}+ ?+)"
    rb"(?P<text>[^\\{}]+)"
)
_KINDS = {"subscript": "sub", "sub": "sub", "-": "sub", "vanish": "hidden"}


def marked_copy(package: ZipFile) -> bytes | None:
    """A copy of the package with its raised, lowered and hidden text marked, or None if it has none."""
    if any(name.startswith("xl/") for name in package.namelist()):
        return None
    changed = {}
    for name in filter(_TEXT_PART.fullmatch, package.namelist()):
        part = package.read(name)
        if _HINT.search(part) and b"<office:spreadsheet" not in part:
            changed[name] = _tagged(part.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    if not changed:
        return None

    copy = BytesIO()
    with ZipFile(copy, "w") as target:
        for name in dict.fromkeys(package.namelist()):
            target.writestr(name, changed.get(name) or package.read(name))
    return copy.getvalue()


def marked_rtf(body: bytes) -> bytes:
    """A copy of an RTF file with its raised and lowered text marked."""

    def mark_run(run: re.Match[bytes]) -> bytes:
        opening, closing = _MARKS[_KINDS.get(run["how"].decode(), "sup")]
        return run["before"] + _as_rtf(opening) + run["text"] + _as_rtf(closing)

    return _RTF_RUN.sub(mark_run, body)


def _as_rtf(mark: str) -> bytes:
    """RTF writes a character as its two UTF-16 units, which are signed."""
    return b"{\\uc0\\u%d\\u%d}" % struct.unpack("<2h", mark.encode("utf-16-le"))


def with_marks_shown(markdown: str) -> str:
    """The Markdown of a marked copy, with the marks written as they are for a web page."""
    # Word splits text into runs at will, and neighbours of one kind are one piece.
    for opening, closing in _MARKS.values():
        markdown = markdown.replace(closing + opening, "")
    return with_script_marks(markdown.translate(_MEANINGS))


def _tagged(xml: str) -> str:
    for pattern in (_WORD_RUN, _HIDDEN_WORD_RUN, _SLIDE_RUN, _BOOK_RUN):
        xml = pattern.sub(lambda run: _marked(run, run["how"]), xml)

    positions = {style["name"]: style["how"] for style in _OPEN_STYLE.finditer(xml)}

    def mark_span(span: re.Match[str]) -> str:
        if span["name"] not in positions:
            return span[0]
        return _marked(span, positions[span["name"]])

    return _OPEN_RUN.sub(mark_span, xml)


def _marked(run: re.Match[str], how: str) -> str:
    opening, closing = _MARKS[_KINDS.get(how, "sup")]
    return f"{run['before']}{opening}{run['text']}{closing}"
