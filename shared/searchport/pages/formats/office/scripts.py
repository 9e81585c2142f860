"""Keeping powers and indices. anydoc drops that formatting, so that 10 to the 6th would be read as 106.

Raised and lowered text is put between private-use characters in a copy of the file, and these pass through anydoc.
"""

import re
from io import BytesIO
from zipfile import ZipFile

_MARKS = {"sup": ("\U000f0001", "\U000f0002"), "sub": ("\U000f0003", "\U000f0004")}
# For `str.translate`: each mark as the tag that it stands for.
SCRIPT_TAGS = {0xF0001: "<sup>", 0xF0002: "</sup>", 0xF0003: "<sub>", 0xF0004: "</sub>"}

_TEXT_PART = re.compile(r"word/\w+\.xml|ppt/\w*[sS]lides/\w+\.xml|content\.xml|.*\.x?html?")
_HINT = re.compile(rb'<w:vertAlign w:val="su| baseline="-?[1-9]|style:text-position="(?!0)|<su[pb][ >]')

# In each pattern, `before` ends where the text starts and `how` tells raised from lowered.
_WORD_RUN = re.compile(
    r'(?P<before><w:vertAlign w:val="(?P<how>superscript|subscript)" ?/>(?:<w:(?!r[ >])[^>]*/>){0,9}</w:rPr>'
    r"<w:t(?: [^>]*)?>)(?P<text>[^<]+)"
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
_LOWERED = ("subscript", "sub", "-")


def with_scripts_tagged(package: ZipFile) -> bytes | None:
    """A copy of the package with its raised and lowered text marked, or None if it has none."""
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


def _tagged(xml: str) -> str:
    for pattern in (_WORD_RUN, _SLIDE_RUN, _BOOK_RUN):
        xml = pattern.sub(lambda run: _marked(run, run["how"]), xml)

    positions = {style["name"]: style["how"] for style in _OPEN_STYLE.finditer(xml)}

    def mark_span(span: re.Match[str]) -> str:
        if span["name"] not in positions:
            return span[0]
        return _marked(span, positions[span["name"]])

    return _OPEN_RUN.sub(mark_span, xml)


def _marked(run: re.Match[str], how: str) -> str:
    opening, closing = _MARKS["sub" if how in _LOWERED else "sup"]
    return f"{run['before']}{opening}{run['text']}{closing}"
