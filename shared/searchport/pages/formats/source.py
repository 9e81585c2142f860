"""What a format's reader is given."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

from searchport.pages.document import ReadOptions

# The types that say nothing about a body.
UNTYPED = ("", "application/octet-stream", "binary/octet-stream")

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
    # To be told which page is about to be read, and None once no single page is.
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
    def suffix(self) -> str:
        return suffix(self.url)

    @cached_property
    def text(self) -> str:
        from turbohtml.detect import detect

        found = detect(self.body)
        charset = _CHARSET.search(self.content_type.lower())
        if charset and not found.bom:
            with suppress(LookupError, ValueError):
                return self.body.decode(f"whatwg-{charset[1]}")
        return self.body.decode(found.codec or "utf-8")


def media_type(content_type: str) -> str:
    """The type that a Content-Type header names, in lower case, or "" if it names none."""
    found = _MEDIA_TYPE.match(content_type.lower())
    return found[1] if found else ""


def suffix(url: str) -> str:
    """The extension of the file that a URL names, in lower case and without its dot, or ""."""
    found = _SUFFIX.match(url)
    return unquote(found[1]).lower() if found else ""
