"""Small PDFs, built object by object."""

import zlib

_PASSWORD = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<01> <01>]"
_FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "mono": "Courier"}


def text_at(x, y, text, *, font="plain", size=10):
    """The operators that draw Windows-1252 text, `y` points above the foot of the page."""
    escaped = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /{font} {size} Tf {x} {y} Td ({escaped}) Tj ET\n"


def lines_at(x, y, text, **style):
    return "".join(text_at(x, y - 12 * row, line, **style) for row, line in enumerate(text.split("\n")))


def pdf(*pages, **details):
    """One page for each text. An empty text draws a box, as a scan has no text."""
    return drawn_pdf(*(lines_at(40, 750, text) if text else "40 40 500 700 re f" for text in pages), **details)


def drawn_pdf(*contents, title="", info="", locked=False, annotations=(), bookmarks=()):
    """One page for each content stream.

    `annotations` are the entries of dictionaries for the first page, and `bookmarks` are (title, page number).
    """
    objects = ["catalog", "page tree"]

    def add(source):
        objects.append(source)
        return f"{len(objects)} 0 R"

    fonts = " ".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{base} /Encoding /WinAnsiEncoding >>"
        for name, base in _FONTS.items()
    )
    resources = add(f"<< /Font << {fonts} >> >>")
    information = add(f"<< /Title ({title}) {info} >>")
    listed = " ".join(add(f"<< /Type /Annot /F 4 {entries} >>") for entries in annotations)
    streams = {content: add(_stream(content)) for content in dict.fromkeys(contents)}
    pages = []
    for content in contents:
        page = f"/Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources {resources} /Contents {streams[content]}"
        pages.append(add(f"<< {page} /Annots [{'' if pages else listed}] >>"))

    catalog = "/Type /Catalog /Pages 2 0 R"
    if annotations:
        catalog += f" /AcroForm << /Fields [{listed}] /DR {resources} /DA (/plain 10 Tf) >>"
    if bookmarks:
        following = ""
        for name, number in reversed(bookmarks):
            first = add(f"<< /Title ({name}) /Dest [{pages[number - 1]} /Fit] {following} >>")
            following = f"/Next {first}"
        catalog += f" /Outlines {add(f'<< /First {first} >>')}"
    objects[0] = f"<< {catalog} >>"
    objects[1] = f"<< /Type /Pages /Kids [{' '.join(pages)}] /Count {len(pages)} >>"
    return _file(objects, f"/Root 1 0 R /Info {information} {_PASSWORD if locked else ''}")


def scanned_page():
    """A picture of one pixel that fills the page."""
    return "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"


def slow_page(objects=100_000):
    """PDFium's time grows with the square of the text objects on one baseline."""
    return "BT /plain 1 Tf " + "".join(f"1 0 0 1 {600 - n % 600} 400 Tm (w) Tj\n" for n in range(objects)) + "ET"


def hungry_page():
    """A plot of two million marks, each of which takes PDFium hundreds of bytes."""
    return text_at(72, 720, "Figure 1") + "10 10 1 1 re f\n" * 2_000_000


def _stream(content):
    data = zlib.compress(content.encode("cp1252")).decode("latin-1")
    return f"<< /Length {len(data)} /Filter /FlateDecode >>\nstream\n{data}\nendstream"


def _file(objects, trailer):
    body = "%PDF-1.4\n"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    ending = f"trailer\n<< /Size {len(objects) + 1} {trailer} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + ending).encode("latin-1")
