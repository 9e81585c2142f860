"""Keeping the formatting that changes what text means.

anydoc drops it, so that 10 to the 6th would be read as 106, and hidden text as if it were shown. Such text is put
between private-use characters in a copy of the file, and these pass through anydoc.
"""

import re
import struct
from collections.abc import Callable
from typing import Literal
from zipfile import ZipFile

from searchport.pages.formats.markup import with_script_marks
from searchport.pages.formats.office.package import read_part

Kind = Literal["sup", "sub", "hidden"]

_MARKS: dict[Kind, tuple[str, str]] = {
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

_WORD_PART = re.compile(r"word/\w+\.xml")
_SLIDE_PART = re.compile(r"ppt/\w*[sS]lides/\w+\.xml")
_CHAPTER_PART = re.compile(r".*\.x?html?")

# In each pattern of a run, `before` ends where the text starts and `how` tells the kinds apart.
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
_HIDDEN_SLIDE = re.compile(r'<p:sld [^<>]*\bshow="(?:0|false)"')
_SLIDE_TEXT = re.compile(r"(?<=<a:t>)[^<]+")
_RTF_RUN = re.compile(
    rb"(?P<before>\\(?<!\\\\)(?P<how>super|sub|v)1?(?![a-z\d])"
    rb"(?> ?\\(?!nosupersub|v0|plain|par|u-?\d)[a-z]++-?\d*+){0,12}+\s?+)"
    rb"(?P<text>(?:[^\\{}]|\\'\w\w|\\u-?\d+)++)"
)
_KINDS: dict[str, Kind] = {"subscript": "sub", "sub": "sub", "-": "sub", "vanish": "hidden", "v": "hidden"}

_TAG_OR_TEXT = re.compile(r"""<!--.*?(?:-->|\Z)|<(?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+>|[^<]++""", re.DOTALL)

_OPEN_STYLE = re.compile(r'<style:style style:name="(?P<name>[^"]+)"[^<>]*>(?P<rules>(?:\s*<style:[^<>]*/>){1,4})')
_OPEN_RULES: dict[Kind, re.Pattern[str]] = {
    "hidden": re.compile(r'text:display="none"|presentation:visibility="hidden"'),
    "sup": re.compile(r'style:text-position="(?:super|[1-9])'),
    "sub": re.compile(r'style:text-position="(?:sub|-)'),
}
_OPEN_STYLE_NAME = re.compile(r':style-name="([^"]+)"')
# anydoc would run a comment's author, date and text into the sentence, and print "<number>" on a slide.
_OPEN_INTRUSION = re.compile(
    r"<(?P<tag>office(?:ooo)?:annotation)(?: [^<>]*)?(?<!/)>.*?</(?P=tag)>|(?<=<text:page-number>)&lt;\w+&gt;",
    re.DOTALL,
)

_CLASS_RULE = re.compile(r"(?:\A|(?<=[{},>/]))\s*+(?:span|a)?\.(?P<name>[\w-]++)\s*+\{(?P<rules>[^{}]*+)\}")
_CSS_RULES: dict[Kind, re.Pattern[str]] = {
    "hidden": re.compile(r"visibility:\s*hidden"),
    "sup": re.compile(r"vertical-align:\s*super|position:\s*relative;\s*top:\s*-0?\.[2-6]"),
    "sub": re.compile(r"vertical-align:\s*sub|position:\s*relative;\s*top:\s*0?\.[2-6]"),
}
_BOOK_HINT = re.compile(r"<su[pb][ >]|hidden|vertical-align")
_BOOK_SCRIPT_TAG = re.compile(r"<(su[pb])[\s>]")
_HIDDEN_ATTRIBUTE = re.compile(r"""\shidden=["'](?!until-found)""")
_CLASSES = re.compile(r"""\sclass=["']([^"']*)""")


def marked_parts(package: ZipFile) -> dict[str, bytes]:
    """The parts that have raised, lowered or hidden text, with that text marked."""
    names = package.namelist()
    style_sheets = [_decoded(package, name) for name in names if name.endswith(".css")]
    classes = _styles(_CLASS_RULE, _CSS_RULES, "\n".join(style_sheets))
    changed = {}
    for name in names:
        if _WORD_PART.fullmatch(name):
            xml = _decoded(package, name)
            marked = _HIDDEN_WORD_RUN.sub(_marked_run, _WORD_RUN.sub(_marked_run, xml))
        elif _SLIDE_PART.fullmatch(name):
            xml = _decoded(package, name)
            marked = _marked_slide(xml)
        elif _CHAPTER_PART.fullmatch(name):
            xml = _decoded(package, name)
            marked = _marked_chapter(xml, classes)
        elif name == "content.xml":
            xml = _decoded(package, name)
            marked = _marked_open_document(xml, _decoded(package, "styles.xml"))
        else:
            continue
        if marked != xml:
            changed[name] = marked.encode(errors="surrogateescape")
    return changed


def marked_rtf(body: bytes) -> bytes:
    """A copy of an RTF file with its raised, lowered and hidden text marked."""

    def mark_run(run: re.Match[bytes]) -> bytes:
        if run["text"].isspace():
            return run[0]
        opening, closing = _MARKS[_KINDS.get(run["how"].decode(), "sup")]
        return run["before"] + _as_rtf(opening) + run["text"] + _as_rtf(closing)

    return _RTF_RUN.sub(mark_run, body)


def with_marks_shown(markdown: str) -> str:
    """The Markdown of a marked copy, with the marks written as they are for a web page."""
    # Word splits text into runs at will, and neighbours of one kind are one piece.
    for opening, closing in reversed(_MARKS.values()):
        markdown = markdown.replace(closing + opening, "")
    return with_script_marks(markdown.translate(_MEANINGS))


def _decoded(package: ZipFile, name: str) -> str:
    """Bytes that are not UTF-8 come through unchanged when the text is encoded again."""
    return read_part(package, name).decode(errors="surrogateescape")


def _as_rtf(mark: str) -> bytes:
    """RTF writes a character as its two UTF-16 units, which are signed."""
    return b"{\\uc0\\u%d\\u%d}" % struct.unpack("<2h", mark.encode("utf-16-le"))


def _marked(text: str, kind: Kind) -> str:
    opening, closing = _MARKS[kind]
    return f"{opening}{text}{closing}"


def _marked_run(run: re.Match[str]) -> str:
    return run["before"] + _marked(run["text"], _KINDS.get(run["how"], "sup"))


def _marked_slide(xml: str) -> str:
    xml = _SLIDE_RUN.sub(_marked_run, xml)
    if _HIDDEN_SLIDE.search(xml):
        return _SLIDE_TEXT.sub(lambda text: _marked(text[0], "hidden"), xml)
    return xml


def _marked_open_document(xml: str, shared_styles: str) -> str:
    if "<office:spreadsheet" in xml:
        return xml
    xml = _OPEN_INTRUSION.sub("", xml)
    styles = _styles(_OPEN_STYLE, _OPEN_RULES, shared_styles) | _styles(_OPEN_STYLE, _OPEN_RULES, xml)
    if not styles:
        return xml

    def kind_of(tag: str) -> Kind | None:
        named = _OPEN_STYLE_NAME.search(tag)
        return styles.get(named[1]) if named else None

    return _marked_elements(xml, kind_of)


def _marked_chapter(xhtml: str, shared_classes: dict[str, Kind]) -> str:
    classes = shared_classes | _styles(_CLASS_RULE, _CSS_RULES, xhtml.partition("<body")[0])
    if not classes and not _BOOK_HINT.search(xhtml):
        return xhtml

    def kind_of(tag: str) -> Kind | None:
        script = _BOOK_SCRIPT_TAG.match(tag)
        if script:
            return _KINDS.get(script[1], "sup")
        if _HIDDEN_ATTRIBUTE.search(tag):
            return "hidden"
        kind = _kind(_CSS_RULES, tag)
        for name in " ".join(_CLASSES.findall(tag)).split():
            kind = kind or classes.get(name)
        # A whole paragraph or cell that is shifted is only layout.
        if kind == "hidden" or tag.startswith(("<span", "<a ")):
            return kind
        return None

    return _marked_elements(xhtml, kind_of)


def _styles(definition: re.Pattern[str], rules: dict[Kind, re.Pattern[str]], text: str) -> dict[str, Kind]:
    """The styles that `text` defines and that raise, lower or hide, by their names."""
    kinds = {style["name"]: _kind(rules, style["rules"]) for style in definition.finditer(text)}
    return {name: kind for name, kind in kinds.items() if kind}


def _kind(rules: dict[Kind, re.Pattern[str]], declarations: str) -> Kind | None:
    return next((kind for kind, rule in rules.items() if rule.search(declarations)), None)


def _marked_elements(xml: str, kind_of: Callable[[str], Kind | None]) -> str:
    """The XML with all the text marked that is inside an element to whose start tag `kind_of` gives a kind."""
    # For each open element, the kinds of it and of its ancestors.
    stack: list[frozenset[Kind]] = [frozenset()]

    def mark(found: re.Match[str]) -> str:
        piece = found[0]
        if not piece.startswith("<"):
            for kind in _MARKS:
                if kind in stack[-1] and not piece.isspace():
                    piece = _marked(piece, kind)
        elif piece.startswith("</"):
            if len(stack) > 1:
                stack.pop()
        elif not piece.startswith(("<!", "<?")) and not piece.endswith("/>"):
            own = kind_of(piece)
            stack.append(stack[-1] | {own} if own else stack[-1])
        return piece

    return _TAG_OR_TEXT.sub(mark, xml)
