"""The store on a laptop. Several processes may share the file.

Statements run on the event loop: each takes less time than handing it to a thread would.
"""

import math
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from searchport.errors import StoreError
from searchport.store.codec import encode
from searchport.store.protocol import Item, new_version
from searchport.util.clock import MINUTE, Clock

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
_SELECT = "SELECT name, data, version FROM items WHERE grp = ? AND expires > ? AND name"
_BUSY_SECONDS = 3.0


class SqliteStore:
    def __init__(self, folder: Path, clock: Clock) -> None:
        self._path = folder.expanduser() / "searchport.sqlite3"
        self.label = f"SQLite at {self._path}"
        self._clock = clock
        self._connection: sqlite3.Connection | None = None
        self._swept = 0.0

    async def get(self, group: str, name: str, *, consistent: bool = True) -> Item | None:
        with self._open() as db:
            return _one(db, group, name, self._clock())

    async def get_many(self, group: str, names: Sequence[str]) -> list[Item]:
        with self._open() as db:
            return [item for name in names if (item := _one(db, group, name, self._clock()))]

    async def put(self, group: str, name: str, value: Any, ttl: float | None) -> None:
        data = encode(value)
        with self._writing() as db:
            self._write(db, group, name, data, ttl)

    async def swap(self, group: str, name: str, value: Any, ttl: float | None, *, expect: str | None) -> str | None:
        data = encode(value)
        with self._writing() as db:
            item = _one(db, group, name, self._clock())
            return self._write(db, group, name, data, ttl) if (item and item.version) == expect else None

    async def add(
        self, group: str, name: str, amounts: Mapping[str, int], ttl: float, *, caps: Mapping[str, int] | None = None
    ) -> bool:
        with self._writing() as db:
            item = _one(db, group, name, 0)
            counters = item.value if item else {}
            counters |= {counter: counters.get(counter, 0) + amount for counter, amount in amounts.items()}
            if any(counters[counter] > cap for counter, cap in (caps or {}).items()):
                return False
            self._write(db, group, name, encode(counters), ttl)
            return True

    async def delete(self, group: str, name: str) -> None:
        with self._writing() as db:
            db.execute("DELETE FROM items WHERE grp = ? AND name = ?", (group, name))

    async def list(self, group: str, *, start: str = "") -> list[Item]:
        with self._open() as db:
            return [Item(*row) for row in db.execute(f"{_SELECT} >= ? ORDER BY name", (group, self._clock(), start))]

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _write(self, db: sqlite3.Connection, group: str, name: str, data: bytes, ttl: float | None) -> str:
        now, version = self._clock(), new_version()
        expires = math.inf if ttl is None else now + ttl
        db.execute("REPLACE INTO items VALUES (?, ?, ?, ?, ?)", (group, name, version, expires, data))
        if now - self._swept > MINUTE:
            self._swept = now
            db.execute("DELETE FROM items WHERE expires <= ?", (now,))
        return version

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._open() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self._connection = self._connection or self._connect()
            yield self._connection
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"the SQLite store failed ({getattr(error, 'strerror', None) or error})") from error

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not self._path.exists():
            self._path.touch(mode=0o600)
        db = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        give_up = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                db.executescript(_SCHEMA)
                return db
            except sqlite3.Error as error:
                # Switching a new file to WAL does not wait for a lock as other statements do.
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                    db.close()
                    raise
                time.sleep(0.01)


def _one(db: sqlite3.Connection, group: str, name: str, now: float) -> Item | None:
    row = db.execute(f"{_SELECT} = ?", (group, now, name)).fetchone()
    return Item(*row) if row else None
