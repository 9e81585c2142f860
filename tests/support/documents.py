"""Small office files and books, with only the parts that a reader needs."""

from io import BytesIO
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

_OOXML = "http://schemas.openxmlformats.org"
_RELATION = f"{_OOXML}/officeDocument/2006/relationships"
_OPEN = "urn:oasis:names:tc:opendocument:xmlns"


def zipped(parts):
    """A part is text, or an iterable of pieces of it."""
    body = BytesIO()
    with ZipFile(body, "w", ZIP_DEFLATED, compresslevel=1) as package:
        for name, content in parts.items():
            with package.open(name, "w") as part:
                for piece in [content] if isinstance(content, str) else content:
                    part.write(piece.encode())
    return body.getvalue()


def _relations(*targets):
    listed = "".join(
        f'<Relationship Id="r{number}" Type="{_RELATION}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets)
    )
    return f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{listed}</Relationships>'


def _ooxml(main, kind, parts):
    content_type = f"application/vnd.openxmlformats-officedocument.{kind}.main+xml"
    override = f'<Override PartName="/{main}" ContentType="{content_type}"/>'
    types = f'<Types xmlns="{_OOXML}/package/2006/content-types">{override}</Types>'
    return zipped({"[Content_Types].xml": types, "_rels/.rels": _relations(("officeDocument", main))} | parts)


def word_run(text, position=""):
    style = f'<w:rPr><w:vertAlign w:val="{position}"/></w:rPr>' if position else ""
    return f'<w:r>{style}<w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def docx(*paragraphs, parts=None):
    """Each paragraph is the XML of its runs."""
    start = f'<w:document xmlns:w="{_OOXML}/wordprocessingml/2006/main"><w:body>'
    pieces = [start, *_wrapped(paragraphs), "</w:body></w:document>"]
    return _ooxml("word/document.xml", "wordprocessingml.document", {"word/document.xml": pieces} | (parts or {}))


def _wrapped(paragraphs):
    """A paragraph that is repeated is held in memory once."""
    wrapped = {runs: f"<w:p>{runs}</w:p>" for runs in set(paragraphs)}
    return [wrapped[runs] for runs in paragraphs]


def swollen_docx(megabytes):
    """A small file that unzips to this size."""
    return docx(*[word_run("tide ") * (1_000_000 // len(word_run("tide ")))] * megabytes)


def pptx(runs, attributes=""):
    """One slide, with the XML of these runs."""
    spaces = f'xmlns:p="{_OOXML}/presentationml/2006/main" xmlns:a="{_OOXML}/drawingml/2006/main" xmlns:r="{_RELATION}"'
    shape = f"<p:sp><p:txBody><a:p>{runs}</a:p></p:txBody></p:sp>"
    listed = '<p:sldIdLst><p:sldId id="256" r:id="r0"/></p:sldIdLst>'
    parts = {
        "ppt/presentation.xml": f"<p:presentation {spaces}>{listed}</p:presentation>",
        "ppt/_rels/presentation.xml.rels": _relations(("slide", "slides/slide1.xml")),
        "ppt/slides/slide1.xml": f"<p:sld {spaces} {attributes}><p:cSld><p:spTree>{shape}</p:spTree></p:cSld></p:sld>",
    }
    return _ooxml("ppt/presentation.xml", "presentationml.presentation", parts)


def xlsx(hidden=(), parts=None, **sheets):
    """Each sheet is a list of rows. A cell is text, a number, None, or (its attributes, its stored value).

    Text that starts with "=" is a formula with no saved value. `parts` are added, or take the place of others.
    """
    space = f'xmlns="{_OOXML}/spreadsheetml/2006/main"'
    listed = ""
    given = parts or {}
    parts = {}
    for number, (name, rows) in enumerate(sheets.items()):
        state = "hidden" if name in hidden else "visible"
        listed += f'<sheet name="{name}" sheetId="{number + 1}" state="{state}" r:id="r{number}"/>'
        data = "".join(f"<row>{''.join(map(_cell, row))}</row>" for row in rows)
        parts[f"xl/worksheets/{name}.xml"] = f"<worksheet {space}><sheetData>{data}</sheetData></worksheet>"
    parts["xl/workbook.xml"] = f'<workbook {space} xmlns:r="{_RELATION}"><sheets>{listed}</sheets></workbook>'
    parts["xl/_rels/workbook.xml.rels"] = _relations(*(("worksheet", f"worksheets/{name}.xml") for name in sheets))
    # Style 1 shows a date, style 2 a duration and style 3 a percentage.
    styles = '<xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="46"/><xf numFmtId="9"/>'
    parts["xl/styles.xml"] = f"<styleSheet {space}><cellXfs>{styles}</cellXfs></styleSheet>"
    return _ooxml("xl/workbook.xml", "spreadsheetml.sheet", parts | given)


def _cell(value):
    if value is None:
        return "<c/>"
    if isinstance(value, str) and value.startswith("="):
        return f"<c><f>{escape(value[1:])}</f><v/></c>"
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    attributes, stored = value if isinstance(value, tuple) else ("", value)
    return f"<c {attributes}><v>{stored}</v></c>"


def odt(text, styles="", manifest="", kind="text", parts=None):
    """`kind` may also be "spreadsheet" or "presentation"."""
    names = ("office", "text", "style", "table", "presentation")
    spaces = " ".join(f'xmlns:{name}="{_OPEN}:{name}:1.0"' for name in names) + f' xmlns:draw="{_OPEN}:drawing:1.0"'
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{text}</office:{kind}></office:body></office:document-content>"
    )
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": f'<manifest xmlns="{_OPEN}:manifest:1.0">{manifest}</manifest>',
            "content.xml": content,
            **(parts or {}),
        }
    )


def epub(html, parts=None):
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        "<metadata><dc:title>Tides</dc:title><dc:creator>Ada Quay</dc:creator><dc:date>2020-05-01</dc:date></metadata>"
        '<manifest><item id="one" href="one.xhtml" media-type="application/xhtml+xml"/></manifest>'
        '<spine><itemref idref="one"/></spine></package>'
    )
    book = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
        "book.opf": package,
        "one.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{html}</body></html>',
    }
    return zipped(book | (parts or {}))
