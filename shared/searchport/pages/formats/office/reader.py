"""Reading an office file or a book: what kind it is, and why it cannot be read if it cannot."""

import re
import zlib
from dataclasses import replace
from io import BytesIO
from zipfile import BadZipFile, ZipFile

import anydoc

from searchport.errors import PageError, PageFailure
from searchport.pages.document import Document
from searchport.pages.formats import markup, sniffing
from searchport.pages.formats.office.failures import damaged, locked
from searchport.pages.formats.office.margins import comments_section, headers_section
from searchport.pages.formats.office.marks import marked_parts, marked_rtf, with_marks_shown
from searchport.pages.formats.office.package import read_part, with_parts_replaced
from searchport.pages.formats.office.properties import read_properties
from searchport.pages.formats.office.sheets import read_workbook
from searchport.pages.formats.office.tables import with_table_headers
from searchport.pages.formats.source import Source
from searchport.pages.formats.text import binary_file

MAX_UNZIPPED_BYTES = 100_000_000

# A compound file names its streams in UTF-16.
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_PACKAGE_PARTS = ("[Content_Types].xml", "mimetype", "META-INF/container.xml")
_DRM_LICENCES = ("META-INF/rights.xml", "META-INF/license.lcpl", "META-INF/sinf.xml")
_PICTURE_FOLDERS = ("/media/", "Pictures/", "/images/")
_ZIP_ENCRYPTED_FLAG = 1
# A .ppt file has an asterisk where its notes page shows the slide's number.
_SLIDE_NUMBER = re.compile(r"(?:\n>)?\n> \\\*$", re.MULTILINE)
_OLD_FORMAT = "In this old file format a power is joined to its base (10^6^ reads as 106), and hidden text is unmarked."


def read_office(source: Source) -> Document:
    if source.body.startswith(sniffing.ZIP_SIGNATURE):
        document = _read_package(source)
    elif source.body.startswith(sniffing.OLE_SIGNATURE) and _ENCRYPTED_STREAM in source.body:
        raise locked()
    elif source.body.startswith(sniffing.RTF_SIGNATURE):
        document = _convert(source, marked_rtf(source.body))
    else:
        document = _convert(source, source.body)

    if not document.markdown.strip():
        raise PageError(PageFailure.UNREADABLE, "the file has no text")
    title = document.title or markup.first_heading(document.markdown)
    return markup.with_links(replace(document, title=title), source.url)


def _read_package(source: Source) -> Document:
    try:
        with ZipFile(BytesIO(source.body)) as package:
            if not any(part in package.namelist() for part in _PACKAGE_PARTS):
                raise binary_file(source)
            _check_package(package)
            title, metadata = read_properties(package)
            margins = [headers_section(package), comments_section(package)]
            changed = marked_parts(package)
            body = with_parts_replaced(package, changed) if changed else source.body
            has_pictures = any(folder in name for name in package.namelist() for folder in _PICTURE_FOLDERS)
        document = _convert(source, body)
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
        raise _unrecognised(source) from None

    if has_pictures and not document.markdown.strip():
        raise PageError(PageFailure.UNREADABLE, "the file has only pictures: it is probably scanned", try_reader=True)
    title = title or markup.first_heading(document.markdown)
    markdown = "\n\n".join(filter(None, [document.markdown, *margins]))
    return replace(document, title=title, markdown=markdown, metadata=metadata)


def _check_package(package: ZipFile) -> None:
    parts = package.infolist()
    if sum(part.file_size for part in parts) > MAX_UNZIPPED_BYTES:
        limit = MAX_UNZIPPED_BYTES // 10**6
        raise PageError(PageFailure.TOO_LARGE, f"too large: an office file may unzip to {limit} MB")
    if any(part.flag_bits & _ZIP_ENCRYPTED_FLAG for part in parts):
        raise locked()
    if b"encryption-data" in read_part(package, "META-INF/manifest.xml"):
        raise locked()
    # A book may list encrypted fonts and still be free to read. One that is under DRM also has a licence.
    names = package.namelist()
    if "META-INF/encryption.xml" in names and any(licence in names for licence in _DRM_LICENCES):
        raise PageError(PageFailure.UNREADABLE, "the book is locked with DRM")


def _convert(source: Source, body: bytes) -> Document:
    kind = anydoc.format_from_bytes(body)
    if kind in ("xlsx", "ods"):
        return read_workbook(body)
    if kind is None:
        raise _unrecognised(source)
    try:
        # "hosted", the other value of `ocr`, would upload the file.
        markdown = anydoc.to_markdown_bytes(body, kind, ocr="reject")
    except anydoc.EncryptedError:
        raise locked() from None
    except anydoc.ResourceLimitError:
        raise PageError(PageFailure.TOO_LARGE, "too large: the file has too many parts to be read") from None
    except anydoc.ConvertError:
        raise damaged() from None
    if kind == "ppt":
        markdown = _SLIDE_NUMBER.sub("", markdown)
    notes = (_OLD_FORMAT,) if kind in ("doc", "ppt") else ()
    return Document("", with_table_headers(with_marks_shown(markdown)).strip(), notes=notes)


def _unrecognised(source: Source) -> PageError:
    """A container that does not open is a damaged file if it claims to be one of ours, and otherwise just a binary."""
    labelled = any(word in source.media_type for word in sniffing.OFFICE_TYPE_WORDS)
    has_parts = any(part.encode() in source.body for part in (*_PACKAGE_PARTS, "_rels/"))
    if labelled or has_parts or source.suffix in sniffing.OFFICE_SUFFIXES:
        return damaged()
    return binary_file(source)
