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
# One that others wait for loses its turn if it gains less than that in this time.
_TURN_SECONDS = 0.5


class Downloads:
    """Backpressure on the bodies that are arriving or waiting for a parser, each known by an object of its reader's."""

    def __init__(self) -> None:
        self._held: Counter[object] = Counter()
        # In the order of their turns.
        self._large: list[object] = []
        self._complete: set[object] = set()
        self._changed = asyncio.Event()

    def add(self, download: object, size: int) -> None:
        self._held[download] += size
        if self._held[download] >= _SMALL_BYTES and download not in self._large:
            self._large.append(download)

    def must_wait(self, download: object) -> bool:
        """Past the limit only the first of the large ones goes on, so that one always ends and makes room."""
        return download in self._large[1:] and self._held.total() > MAX_BYTES_IN_TRANSIT

    async def wait_for_room(self, download: object) -> None:
        while self.must_wait(download):
            first = self._large[0]
            enough = self._held[first] + _SMALL_BYTES
            try:
                async with asyncio.timeout(_TURN_SECONDS):
                    await self._changed.wait()
            except TimeoutError:
                is_slow = first not in self._complete and self._held[first] < enough
                if is_slow and self._large[0] is first:
                    self._large.append(self._large.pop(0))
                    self._wake_waiters()

    def complete(self, download: object) -> None:
        """It has arrived, and keeps its room and its turn until it has been parsed."""
        self._complete.add(download)

    def release(self, download: object) -> None:
        del self._held[download]
        self._complete.discard(download)
        if download in self._large:
            self._large.remove(download)
            self._wake_waiters()

    def _wake_waiters(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()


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
