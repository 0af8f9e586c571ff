"""The SQLite files of the registry and of hosted agents. Several processes may share one."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from uagents_core.envelope import Envelope

from synergy.errors import InputError, StoreError
from synergy.network.envelopes import id_of

FORMAT = 1


class Database:
    def __init__(self, path: Path, schema: str, *, durable: bool = True) -> None:
        """What is not `durable` survives a kill, but maybe not a power cut."""
        self._path, self._lock = path, threading.Lock()
        with self._explained(), FileLock(path.parent / "locks" / f".{path.stem}"):
            self._db = sqlite3.connect(path, 30, isolation_level=None, check_same_thread=False)
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise InputError(
                    f"{path} has format {version} and this Synergy reads up to {FORMAT}. "
                    "Upgrade Synergy."
                )
            if version == 0:
                self._db.execute("PRAGMA journal_mode = WAL")
                self._db.executescript(f"BEGIN; {schema} PRAGMA user_version = {FORMAT}; COMMIT;")
            self._db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        self._db.row_factory = sqlite3.Row

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[sqlite3.Connection]:
        """All of it or none."""
        with self._lock, self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield self._db

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StoreError(f"Cannot use {self._path}: {error}.") from error


class SeenRequests(Database):
    """The requests that have been taken, kept until they expire, and so across a restart."""

    def __init__(self, home: Path) -> None:
        schema = """CREATE TABLE seen (id TEXT PRIMARY KEY, expires INTEGER NOT NULL);
            CREATE INDEX seen_until ON seen (expires);"""
        super().__init__(home / "seen.sqlite", schema, durable=False)

    def is_new(self, envelope: Envelope) -> bool:
        with self.transaction() as db:
            db.execute("DELETE FROM seen WHERE expires < ?", (time.time() - 60,))
            row = id_of(envelope), envelope.expires
            return bool(db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", row).rowcount)
