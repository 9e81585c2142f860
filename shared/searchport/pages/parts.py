"""Telling a caller who reads a long page in parts that the page has changed under it."""

import logging

from searchport.call import Call
from searchport.errors import StoreError
from searchport.pages.cache import Page, cache_key
from searchport.store.protocol import Store, digest
from searchport.util.clock import DAY, timestamp

READINGS_GROUP = "reading"
_CHANGED = "the page has changed since an earlier part was read; start again from offset=0"
# It lets the reader decide. Told only to start again, a reader of the new text would come back to the same note.
_MAY_HAVE_CHANGED = "the page has changed lately; unless your earlier part was fetched {}, start again from offset=0"

log = logging.getLogger(__name__)


class PartTracker:
    """Counts, for each offset that a caller was told to go on from, the versions of the page that it was told of.

    Two agents on one key are one caller. So a reader of the new text does not replace a reader of the old one: each
    is counted until it comes back for its next part.
    """

    def __init__(self, store: Store) -> None:
        self._store = store

    async def track(self, call: Call, page: Page, offset: int, next_offset: int | None) -> str | None:
        note = None
        if offset > 0:
            try:
                note = await self._resume(call, page, offset)
            except StoreError as error:
                log.warning("going on without knowing whether the page has changed: %s", error)
        if next_offset is not None:
            self._count(call, page, next_offset, page.fingerprint, 1)
            if offset == 0:
                call.defer(self._store.put(READINGS_GROUP, digest(_reading(call, page)), page.fingerprint, DAY))
        return note

    async def _resume(self, call: Call, page: Page, offset: int) -> str | None:
        """Counts one reader as having come back, and gives a note if it may have been reading another version."""
        item = await self._store.get(READINGS_GROUP, _bookmark(call, page, offset))
        readers: dict[str, int] = item.value if item else {}
        versions = [fingerprint for fingerprint, count in readers.items() if count > 0]
        if not versions:
            # The caller chose this offset itself, so all there is to compare with is the last first part it got.
            first_part = await self._store.get(READINGS_GROUP, digest(_reading(call, page)))
            if first_part and first_part.value != page.fingerprint:
                return _CHANGED
            return None
        if page.fingerprint not in versions:
            self._count(call, page, offset, versions[0], -1)
            return _CHANGED
        # When it could be either, take it for the reader of the present text, so that the other is still warned.
        self._count(call, page, offset, page.fingerprint, -1)
        if len(versions) > 1:
            return _MAY_HAVE_CHANGED.format(timestamp(page.fetched_at))
        return None

    def _count(self, call: Call, page: Page, offset: int, fingerprint: str, readers: int) -> None:
        call.defer(self._store.add(READINGS_GROUP, _bookmark(call, page, offset), {fingerprint: readers}, DAY))


def _reading(call: Call, page: Page) -> str:
    return f"{call.caller.id} {cache_key(page.url, page.options)}"


def _bookmark(call: Call, page: Page, offset: int) -> str:
    return digest(f"{_reading(call, page)} from {offset}")
