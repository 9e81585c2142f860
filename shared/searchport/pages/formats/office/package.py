"""The parts of a zipped office file or book."""

import posixpath
from collections.abc import Iterable
from io import BytesIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

# A larger part is data, and is neither searched nor changed: its tree or its copies would not fit in memory.
_MAX_PART_BYTES = 20_000_000


def read_part(package: ZipFile, name: str) -> bytes:
    """The part's bytes, or none if the package lacks it or it is vast."""
    try:
        part = package.getinfo(name)
    except KeyError:
        return b""
    if part.file_size > _MAX_PART_BYTES:
        return b""
    return package.read(part)


def elements(part: bytes) -> Iterable[Element]:
    """Every element of an XML part, in order. One that is missing or damaged has none."""
    try:
        return ElementTree.fromstring(part).iter()
    except (ElementTree.ParseError, LookupError, ValueError):
        return ()


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    """The value of the attribute with this local name in any namespace, or ""."""
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


def related_parts(package: ZipFile, name: str) -> dict[str, str]:
    """The names of the parts that this part of a .docx, .xlsx or .pptx file refers to, by the reference's id."""
    folder, file = posixpath.split(name)
    related = {}
    for relation in elements(read_part(package, f"{folder}/_rels/{file}.rels")):
        target = posixpath.join(f"/{folder}", relation.get("Target", ""))
        related[relation.get("Id", "")] = posixpath.normpath(target).lstrip("/")
    return related


def with_parts_replaced(package: ZipFile, changed: dict[str, bytes]) -> bytes:
    """A copy of the package, with new bytes for the parts that `changed` names."""
    copy = BytesIO()
    with ZipFile(copy, "w") as target:
        for name in dict.fromkeys(package.namelist()):
            target.writestr(name, changed.get(name) or package.read(name))
    return copy.getvalue()
