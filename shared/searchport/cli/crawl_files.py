"""Saving a crawl's pages: one Markdown file each, or JSON Lines for a vector store.

A site chooses its addresses, so none may lead out of the folder or onto another page's file. A file is replaced only
if searchport wrote it.
"""

import itertools
import json
import os
import re
import secrets
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO
from urllib.parse import unquote, urlsplit

from searchport.api.results.crawl import CrawledText
from searchport.api.results.search import Chunk
from searchport.errors import BadInput
from searchport.passages.chunks import chunks
from searchport.passages.types import Source
from searchport.store.protocol import digest
from searchport.util import urls
from searchport.util.text import safe, word_count

# With these, a path stays within what every common file system allows.
_MAX_NAME_BYTES = 80
_MAX_FOLDERS = 8
_PAGE_SUFFIX = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp|mdx?)$", re.IGNORECASE)
# Windows opens a device for these names, whatever their suffix.
_DEVICE_NAME = re.compile(r"(?:con|prn|aux|nul|com.|lpt.)(?:\.|$)", re.IGNORECASE)
# The first line of the front matter holds a checksum of the rest, which tells our file from an edited or foreign one.
_MARK = re.compile(rb'---\nsearchport: "([0-9a-f]{16})"\n')


class MarkdownFolder:
    def __init__(self, root: Path) -> None:
        root.mkdir(parents=True, exist_ok=True)
        if not os.access(root, os.W_OK):
            raise BadInput(f"--output: cannot write in the folder {root}")
        self._root = root

    def write(self, page: CrawledText) -> Path:
        """Writes the page under the first name that is free, or that holds an earlier copy of the same page."""
        *folder_names, name = _names(page.url)
        folder = self._root
        for folder_name in folder_names:
            folder = _subfolder(folder, folder_name)

        candidates = (folder / f"{spelling}.md" for spelling in _alternatives(name, page.url))
        path = next(each for each in candidates if _is_our_copy(each, page.url) or _is_free(each))
        _write_whole(path, _file_text(page).encode())
        return path


class ChunkFile:
    """JSON Lines in the form of `search_rag_context`'s chunks. An earlier file stays until there is a first chunk."""

    def __init__(self, path: Path, max_words: int) -> None:
        if not os.access(path.parent, os.W_OK) and not path.exists():
            raise BadInput(f"--chunks: cannot write in the folder {path.parent}")
        if path.is_file() and not _holds_only_chunks(path):
            raise BadInput(f"--chunks: {path} is not a file of searchport's chunks; remove it, or name another")
        self._path = path
        self._max_words = max_words
        self._file: TextIO | None = None
        self._sources = 0
        self.count = 0

    def write(self, page: CrawledText) -> None:
        if self._file is None:
            self._file = self._path.open("w", encoding="utf-8", newline="\n")
        self._sources += 1
        for passage in chunks(Source(page.url, markdown=safe(page.content)), self._max_words):
            chunk = Chunk(
                chunk_index=self.count,
                source_index=self._sources,
                title=page.title,
                url=page.url,
                domain=urls.host(page.url),
                date=page.metadata.published.partition("T")[0] or None,
                text=passage.text,
                word_count=word_count(passage.text),
                char_count=len(passage.text),
            )
            self._file.write(chunk.model_dump_json() + "\n")
            self.count += 1

    def close(self) -> None:
        if self._file:
            self._file.close()


def _names(url: str) -> list[str]:
    """The folders and the file name, without its suffix, that follow a page's path."""
    parts = urlsplit(url)
    *folders, name = [unquote(segment) for segment in parts.path.split("/")]
    folders = [folder for folder in folders if folder]
    name = _PAGE_SUFFIX.sub("", name) or "index"
    if parts.query:
        name += f"-{unquote(parts.query)}"
    name = "-".join([*folders[_MAX_FOLDERS:], name])
    return [_plain_name(each) for each in (*folders[:_MAX_FOLDERS], name)]


def _plain_name(text: str) -> str:
    """A name with no separator, that is not hidden, not a device and not a step up."""
    name = "".join(each if each in "._" or unicodedata.category(each)[0] in "LMN" else "-" for each in text)
    name = name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip(".-")
    if not name or _DEVICE_NAME.match(name):
        return f"_{name}"
    return name


def _alternatives(name: str, reason: str) -> Iterator[str]:
    """The name, and then others to try. They are the same in each run, so that a page finds its earlier copy."""
    yield name
    tagged = f"{name}-{digest(reason)[:8]}"
    yield tagged
    for number in itertools.count(2):
        yield f"{tagged}-{number}"


def _subfolder(parent: Path, name: str) -> Path:
    """A real folder: a link could lead anywhere, and a file may have the name already."""
    candidates = (parent / spelling for spelling in _alternatives(name, name))
    folder = next(each for each in candidates if (each.is_dir() and not each.is_symlink()) or _is_free(each))
    folder.mkdir(exist_ok=True)
    return folder


def _is_free(path: Path) -> bool:
    """Free on any file system that the folder may be copied to: some ignore case, and how an accent is encoded."""
    taken = (_folded(each.name) for each in path.parent.iterdir())
    return not os.path.lexists(path) and _folded(path.name) not in taken


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _file_text(page: CrawledText) -> str:
    fields = {"url": page.url, "title": page.title, "fetched_at": page.fetched_at, **page.metadata.model_dump()}
    if page.notes:
        fields["notes"] = page.notes
    # JSON is YAML too, and keeps a value from the web on its own line.
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in fields.items()]
    rest = safe("\n".join([*lines, "---", "", page.content, ""]))
    return f'---\nsearchport: "{digest(rest)[:16]}"\n{rest}'


def _write_whole(path: Path, data: bytes) -> None:
    """In one move, so that an interruption cannot leave a file that does not look like ours."""
    temporary = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        temporary.write_bytes(data)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _is_our_copy(path: Path, url: str) -> bool:
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        mark = _MARK.fullmatch(file.readline(10) + file.readline(50))
        if mark is None:
            return False
        rest = file.read().decode(errors="replace")
    is_unchanged = digest(rest)[:16] == mark[1].decode()
    return is_unchanged and rest.startswith(f"url: {json.dumps(url, ensure_ascii=False)}\n")


def _holds_only_chunks(path: Path) -> bool:
    with path.open("rb") as file:
        try:
            return all(json.loads(line) == Chunk.model_validate_json(line).model_dump() for line in file)
        except ValueError:
            return False
