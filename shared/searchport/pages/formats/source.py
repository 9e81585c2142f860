"""What a format's reader is given."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from searchport.pages.document import ReadOptions

# The types that say nothing about a body.
UNTYPED = ("", "application/octet-stream", "binary/octet-stream")

# As a page number, it stands for the layout analysis of all of a PDF's pages.
LAYOUT = 0

_START_BYTES = 4096
_MEDIA_TYPE = re.compile(r"\s*([a-z]{1,20}/[a-z0-9.+-]{1,80})")
_CHARSET = re.compile(r""";\s{0,9}charset\s{0,9}=\s{0,9}["']?([\w.:-]{1,40})""", re.ASCII)
_SUFFIX = re.compile(r"[^/]*//[^/?#]*/[^?#]*\.(\w{1,8})(?:[?#]|$)")


@dataclass(frozen=True)
class Supervision:
    """How a reader that goes page by page works with the process that may kill it."""

    # When to stop and return what has been read, by `time.monotonic`.
    stop_at: float = math.inf
    # The pages that took too much time or memory in an earlier attempt.
    skipped_pages: frozenset[int] = frozenset()
    # To be told which page is about to be read, or `LAYOUT`, and None once neither is.
    start_page: Callable[[int | None], None] = lambda number: None


@dataclass(frozen=True)
class Source:
    """A response. `content_type` is the raw header, which may be wrong or malformed."""

    body: bytes
    content_type: str
    url: str
    options: ReadOptions
    supervision: Supervision

    @cached_property
    def media_type(self) -> str:
        return media_type(self.content_type)

    @cached_property
    def charset(self) -> str:
        found = _CHARSET.search(self.content_type.lower())
        return found[1] if found else ""

    @cached_property
    def suffix(self) -> str:
        return suffix(self.url)

    @cached_property
    def start(self) -> str:
        """The first few thousand characters, for telling formats apart."""
        return self._decode(self.body[:_START_BYTES], is_html=False)

    def text(self) -> str:
        return self._decode(self.body, is_html=False)

    def html(self) -> str:
        return self._decode(self.body, is_html=True)

    def _decode(self, data: bytes, *, is_html: bool) -> str:
        """As a browser does: by a byte-order mark, the header, a <meta> in HTML, or else what the bytes suggest."""
        from turbohtml.detect import detect

        # The detector obeys any <meta charset> that it sees, but text that is not HTML only quotes one.
        found = detect(data if is_html else data.replace(b"<", b" "))
        if self.charset and not found.bom:
            with suppress(LookupError, ValueError):
                return data.decode(f"whatwg-{self.charset}")
        return data.decode(found.codec or "utf-8", errors="replace").removeprefix("\ufeff")


def media_type(content_type: str) -> str:
    """The type that a Content-Type header names, in lower case, or "" if it names none."""
    found = _MEDIA_TYPE.match(content_type.lower())
    return found[1] if found else ""


def suffix(url: str) -> str:
    """The extension of the file that a URL names, in lower case and without its dot, or ""."""
    found = _SUFFIX.match(url)
    return found[1].lower() if found else ""
