"""What a zipped office file or a book declares about itself. All three families use Dublin Core."""

from zipfile import ZipFile

from searchport.pages.document import Metadata
from searchport.pages.formats.markup import fact, iso_day, unless_placeholder
from searchport.pages.formats.office.package import elements, local_name, read_part

_PARTS = ("docProps/core.xml", "meta.xml")


def read_properties(package: ZipFile) -> tuple[str, Metadata]:
    """The title and the metadata, which are empty where the file declares none."""
    part = next((name for name in package.namelist() if name in _PARTS or name.endswith(".opf")), "")
    stated: dict[str, str] = {}
    for element in elements(read_part(package, part)):
        stated.setdefault(local_name(element), unless_placeholder(element.text or ""))

    if part == "meta.xml":
        # In OpenDocument, `creator` and `date` are those of the last edit.
        published = stated.get("creation-date", "")
        modified = stated.get("date", "")
        author = stated.get("initial-creator") or stated.get("creator", "")
    else:
        published = stated.get("created") or stated.get("date", "")
        modified = stated.get("modified", "")
        author = stated.get("creator", "")
    metadata = Metadata(
        published=iso_day(published),
        modified=iso_day(modified),
        author=fact(author),
        description=fact(stated.get("description", "")),
    )
    return stated.get("title", "").strip(), metadata
