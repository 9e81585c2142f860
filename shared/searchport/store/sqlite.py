"""The store on a laptop. Several processes may share the file.

Statements run on the event loop, since each takes less time than handing it to a thread would. None of them waits:
SQLite's own busy timeout is off, and while another process holds the lock we sleep on the loop and try again.
"""

import asyncio
import math
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from searchport.errors import StoreError
from searchport.store.codec import encode
from searchport.store.protocol import Item, StoreNeedsRepair, new_version
from searchport.util.clock import MINUTE, Clock

T = TypeVar("T")

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = FAST;
CREATE TABLE IF NOT EXISTS items (
    grp TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL, expires REAL NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (grp, name)
);
CREATE INDEX IF NOT EXISTS items_by_expiry ON items (expires);
"""
_SELECT_ONE = "SELECT name, data, version FROM items WHERE grp = ? AND name = ? AND expires > ?"
_SELECT_FROM = "SELECT name, data, version FROM items WHERE grp = ? AND name >= ? AND expires > ? ORDER BY name"

_LOCK_WAIT_SECONDS = 3.0
# After one write has waited in vain, the next few do not wait as long, or a call would add up their waits.
_SHORT_LOCK_WAIT_SECONDS = 0.2
_FIRST_PAUSE_SECONDS = 0.001
_MAX_PAUSE_SECONDS = 0.025
_SWEEP_EVERY_SECONDS = MINUTE


class SqliteStore:
    """A `Store` in one file in `folder`, which is created on first use and readable only by its owner."""

    def __init__(self, folder: Path, clock: Clock) -> None:
        self._path = folder.expanduser() / "searchport.sqlite3"
        self.label = f"SQLite at {self._path}"
        self._clock = clock
        self._connection: sqlite3.Connection | None = None
        self._swept_at = 0.0
        self._wait_briefly_until = 0.0

    async def get(self, group: str, name: str, *, consistent: bool = True) -> Item | None:
        return await self._run(lambda db: _select(db, group, name, self._clock()))

    async def get_many(self, group: str, names: Sequence[str]) -> list[Item]:
        items = await self._run(lambda db: [_select(db, group, name, self._clock()) for name in names])
        return [item for item in items if item]

    async def put(self, group: str, name: str, value: Any, ttl: float | None) -> None:
        data = encode(value)
        await self._transaction(lambda db: self._replace(db, group, name, data, ttl))

    async def swap(self, group: str, name: str, value: Any, ttl: float | None, *, expect: str | None) -> str | None:
        data = encode(value)

        def compare_and_swap(db: sqlite3.Connection) -> str | None:
            item = _select(db, group, name, self._clock())
            version = item.version if item else None
            if version != expect:
                return None
            return self._replace(db, group, name, data, ttl)

        return await self._transaction(compare_and_swap)

    async def add(
        self, group: str, name: str, amounts: Mapping[str, int], ttl: float, *, caps: Mapping[str, int] | None = None
    ) -> bool:
        def add_within_caps(db: sqlite3.Connection) -> bool:
            # Even from an item that has expired, as on DynamoDB.
            item = _select(db, group, name, now=0)
            counters = item.value if item else {}
            for counter, amount in amounts.items():
                counters[counter] = counters.get(counter, 0) + amount
            if caps and any(counters[counter] > cap for counter, cap in caps.items()):
                return False
            self._replace(db, group, name, encode(counters), ttl)
            return True

        return await self._transaction(add_within_caps)

    async def delete(self, group: str, name: str) -> None:
        await self._transaction(lambda db: db.execute("DELETE FROM items WHERE grp = ? AND name = ?", (group, name)))

    async def list(self, group: str, *, start: str = "") -> list[Item]:
        rows = await self._run(lambda db: db.execute(_SELECT_FROM, (group, start, self._clock())).fetchall())
        return [Item(*row) for row in rows]

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _replace(self, db: sqlite3.Connection, group: str, name: str, data: bytes, ttl: float | None) -> str:
        """Writes an item and returns its version. Now and then it also sweeps out what has expired."""
        now = self._clock()
        version = new_version()
        expires = math.inf if ttl is None else now + ttl
        db.execute("REPLACE INTO items VALUES (?, ?, ?, ?, ?)", (group, name, version, expires, data))
        if abs(now - self._swept_at) > _SWEEP_EVERY_SECONDS:
            self._swept_at = now
            db.execute("DELETE FROM items WHERE expires <= ?", (now,))
        return version

    async def _transaction(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def with_write_lock(db: sqlite3.Connection) -> T:
            with db:
                db.execute("BEGIN IMMEDIATE")
                return work(db)

        return await self._run(with_write_lock)

    async def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Does the work, trying again for as long as the file is locked. Each try is all or nothing."""
        now = asyncio.get_running_loop().time
        wait = _SHORT_LOCK_WAIT_SECONDS if now() < self._wait_briefly_until else _LOCK_WAIT_SECONDS
        give_up_at = now() + wait
        pause = _FIRST_PAUSE_SECONDS
        while True:
            try:
                self._connection = self._connection or self._connect()
                return work(self._connection)
            except (sqlite3.Error, OSError) as error:
                if _result_code(error) != sqlite3.SQLITE_BUSY:
                    raise self._failure(error) from error
            if now() >= give_up_at:
                self._wait_briefly_until = now() + _LOCK_WAIT_SECONDS
                raise StoreError(f"the SQLite file {self._path} is locked by another process")
            await asyncio.sleep(pause)
            pause = min(pause * 2, _MAX_PAUSE_SECONDS)

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not self._path.exists():
            self._path.touch(mode=0o600)
        db = sqlite3.connect(self._path, timeout=0, isolation_level=None, check_same_thread=False)
        try:
            db.executescript(_SCHEMA)
        except sqlite3.Error:
            db.close()
            raise
        return db

    def _failure(self, error: sqlite3.Error | OSError) -> StoreError:
        cause = getattr(error, "strerror", None) or error
        code = _result_code(error)
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            # So that a running server opens whatever the owner puts in its place.
            self.close()
            return StoreNeedsRepair(
                f"the SQLite file {self._path} is damaged ({cause}). Restore it from a backup, or move it aside to "
                "start afresh, without its keys, usage and jobs"
            )
        if isinstance(error, OSError) or code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            return StoreNeedsRepair(
                f"the SQLite file {self._path} cannot be written ({cause}). Check its permissions and its folder's, "
                "or set SEARCH_DATA_DIR to another folder"
            )
        return StoreError(f"the SQLite file {self._path} failed ({cause})")


def _select(db: sqlite3.Connection, group: str, name: str, now: float) -> Item | None:
    row = db.execute(_SELECT_ONE, (group, name, now)).fetchone()
    return Item(*row) if row else None


def _result_code(error: Exception) -> int:
    """SQLite's primary result code, which is the low byte of the extended one; 0 for an error from elsewhere."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
