"""Bounds on what pages hold in the server, so that it and two parsers fit in the smallest function."""

import asyncio
import sys
from collections import Counter

from searchport.call import Call
from searchport.errors import PageError, PageFailure
from searchport.pages.document import Document

# Twenty pages of English at the size limit fit. Python takes up to four bytes a character for other text.
MAX_TEXT_BYTES_A_CALL = 110_000_000
MAX_BYTES_IN_TRANSIT = 60_000_000
# A download is never held back until it is this large.
_SMALL_BYTES = 1_000_000


class Downloads:
    """Backpressure on the bodies that are arriving or waiting for a parser, each known by an object of its reader's."""

    def __init__(self) -> None:
        self._held: Counter[object] = Counter()
        # In the order in which they became large.
        self._large: list[object] = []
        self._released = asyncio.Event()

    def add(self, download: object, size: int) -> None:
        self._held[download] += size
        if self._held[download] >= _SMALL_BYTES and download not in self._large:
            self._large.append(download)

    def must_wait(self, download: object) -> bool:
        """Past the limit only the first of the large ones goes on, so that one always ends and makes room."""
        return download in self._large[1:] and self._held.total() > MAX_BYTES_IN_TRANSIT

    async def wait_for_room(self, download: object) -> None:
        while self.must_wait(download):
            await self._released.wait()

    def release(self, download: object) -> None:
        del self._held[download]
        if download in self._large:
            self._large.remove(download)
        self._released.set()
        self._released = asyncio.Event()


def admit_text(call: Call, document: Document) -> bool:
    """Counts the document's text against the whole call, unless there is no room left for it."""
    size = sys.getsizeof(document.markdown) + sys.getsizeof(document.trimmed)
    if call.counts["page_bytes"] + size > MAX_TEXT_BYTES_A_CALL:
        return False
    call.counts["page_bytes"] += size
    return True


def no_room_for_text() -> PageError:
    limit = MAX_TEXT_BYTES_A_CALL // 10**6
    message = f"too large: one call's pages may take {limit} MB of memory together; read this page in another call"
    return PageError(PageFailure.TOO_LARGE, message)
