"""The journal in one SQLite file. A lease is a file lock, which ends with its process."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from synergy.errors import ConflictError, InputError, StoreError
from synergy.files import sqlite_fault
from synergy.journal.events import Spoke
from synergy.journal.store import Entry, Journal, Lease, Row

FORMAT = 2
"""Format 1 has the same tables, and fewer types and fields of events."""

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL, key TEXT NOT NULL, at REAL NOT NULL, body TEXT NOT NULL,
    UNIQUE (run, key)
);
CREATE TABLE IF NOT EXISTS inbox (run TEXT NOT NULL, body TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class EmbeddedJournal(Journal):
    def __init__(self, home: Path) -> None:
        self._home, self._path = home, home / "journal.sqlite"
        self.where = str(home)

    def last_numbers(self) -> dict[str, int]:
        return dict(self._select("SELECT run, max(seq) FROM events GROUP BY run ORDER BY min(seq)"))

    @contextmanager
    def lease(self, run: str, patience: float = 0.5) -> Iterator[Lease]:
        lock = self._lock(run)
        try:
            # A reader holds the lock for an instant to see whether the run is live.
            lock.acquire(timeout=patience)
        except Timeout:
            raise ConflictError(f"Run {run} is in progress in another process.") from None
        except OSError as error:
            raise InputError(f"Cannot write in {self._home}: {error.strerror}.") from error
        try:
            self._stop_sign(run).unlink(missing_ok=True)
            # It stays open, as closing the last connection makes SQLite rewrite its log.
            with self._connect() as db:
                yield _Lease(run, db, self._path, self._stop_sign(run))
        finally:
            lock.release()

    def is_live(self, run: str) -> bool:
        try:
            with self._lock(run).acquire(timeout=0.1):
                return False
        except Timeout:
            return True

    def ask_to_stop(self, run: str) -> None:
        self._stop_sign(run).touch()

    def post(self, run: str, spoke: Spoke) -> None:
        with self._connect() as db:
            db.execute("INSERT INTO inbox VALUES (?, ?)", (run, spoke.model_dump_json()))
            _raise_format(db)

    def posted(self, run: str) -> list[Spoke]:
        rows = self._select("SELECT body FROM inbox WHERE run = ? ORDER BY rowid", run)
        return [Spoke.model_validate_json(body) for (body,) in rows]

    def erase(self, run: str) -> None:
        with self._connect() as db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute("DELETE FROM events WHERE run = ?", (run,))
            db.execute("DELETE FROM inbox WHERE run = ?", (run,))
            db.commit()
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # A live run keeps the log open.

    def _rows(self, run: str, start: int = 0, most: int = 2**62) -> list[Row]:
        # By the index alone, so that neither a long run nor all the later runs are read through.
        query = """SELECT seq, key, at, body FROM events WHERE seq IN
            (SELECT seq FROM events WHERE run = ? AND +seq >= ? ORDER BY +seq LIMIT ?)
            ORDER BY seq"""
        return self._select(query, run, start, most)

    def _lock(self, run: str) -> FileLock:
        return FileLock(self._home / "locks" / f"{run}.lock", thread_local=False)

    def _stop_sign(self, run: str) -> Path:
        return self._home / "locks" / f"{run}.stop"

    def _select(self, query: str, *values: str | int) -> list[Any]:
        if not self._path.exists():
            return []
        with self._connect() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self._home.mkdir(parents=True, exist_ok=True)
        with (
            _explained(self._path),
            closing(sqlite3.connect(self._path, timeout=30, check_same_thread=False)) as db,
            db,
        ):
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise InputError(
                    f"{self._path} has format {version} and this Synergy reads up to "
                    f"{FORMAT}. Upgrade Synergy."
                )
            if version == 0:
                # SQLite does not wait for other processes when it switches to WAL.
                with FileLock(self._home / "locks" / ".journal"):
                    db.executescript(_SCHEMA)
            yield db


class _Lease(Lease):
    def __init__(self, run: str, db: sqlite3.Connection, path: Path, stop_sign: Path) -> None:
        self._run, self._db, self._path, self._stop_sign = run, db, path, stop_sign

    def append(self, *entries: Entry) -> None:
        rows = [(self._run, e.key, e.at, e.event.model_dump_json()) for e in entries]
        with _explained(self._path), self._db as db:
            db.executemany("INSERT INTO events (run, key, at, body) VALUES (?, ?, ?, ?)", rows)
            _raise_format(db)

    def is_asked_to_stop(self) -> bool:
        return self._stop_sign.exists()


def _raise_format(db: sqlite3.Connection) -> None:
    """In the transaction that adds a row, so that an older Synergy never sees that row."""
    if db.execute("PRAGMA user_version").fetchone()[0] < FORMAT:
        db.execute(f"PRAGMA user_version = {FORMAT}")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise StoreError(sqlite_fault(error, path, "Restore it from a backup.")) from error
