"""The journal on disk: one append-only SQLite table for all the runs of a workspace."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from synergy.errors import InputError, SynergyError
from synergy.journal.events import EVENT, Event, Spoke

FORMAT = 1

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL, key TEXT NOT NULL, at REAL NOT NULL, body TEXT NOT NULL,
    UNIQUE (run, key)
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_INBOX = "CREATE TABLE IF NOT EXISTS inbox (run TEXT NOT NULL, body TEXT NOT NULL)"


@dataclass(frozen=True)
class Entry:
    key: str
    at: float
    event: Event


class Journal:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._path = home / "journal.sqlite"

    def append(self, run: str, *entries: Entry) -> None:
        """All of them or none."""
        with self.appending(run) as append:
            append(*entries)

    @contextmanager
    def appending(self, run: str) -> Iterator[Callable[..., None]]:
        """`append` for many calls. Closing the last connection makes SQLite rewrite its log."""

        def append(*entries: Entry) -> None:
            rows = [(run, entry.key, entry.at, entry.event.model_dump_json()) for entry in entries]
            with self._explained(), db:
                db.executemany("INSERT INTO events (run, key, at, body) VALUES (?, ?, ?, ?)", rows)

        with self._connect() as db:
            yield append

    def read(self, run: str) -> list[Entry]:
        rows = self._select("SELECT key, at, body FROM events WHERE run = ? ORDER BY seq", run)
        return [Entry(key, float(at), EVENT.validate_json(body)) for key, at, body in rows]

    def post(self, run: str, spoke: Spoke) -> None:
        """For the run's owner, who records it between turns."""
        with self._connect() as db:
            db.execute(_INBOX)
            db.execute("INSERT INTO inbox VALUES (?, ?)", (run, spoke.model_dump_json()))

    def posted(self, run: str) -> list[Spoke]:
        if not self._select("SELECT name FROM sqlite_master WHERE name = 'inbox'"):
            return []
        rows = self._select("SELECT body FROM inbox WHERE run = ? ORDER BY rowid", run)
        return [Spoke.model_validate_json(body) for (body,) in rows]

    def first(self, run: str) -> Event:
        rows = self._select("SELECT body FROM events WHERE run = ? ORDER BY seq LIMIT 1", run)
        return EVENT.validate_json(rows[0][0])

    def runs(self) -> list[str]:
        """Run ids, oldest first."""
        return [
            row[0] for row in self._select("SELECT run FROM events GROUP BY run ORDER BY min(seq)")
        ]

    def erase(self, run: str) -> None:
        with self._connect() as db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute("DELETE FROM events WHERE run = ?", (run,))
            db.execute(_INBOX)
            db.execute("DELETE FROM inbox WHERE run = ?", (run,))
            db.commit()
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # A live run keeps the log open.

    @contextmanager
    def lease(self, run: str) -> Iterator[None]:
        """Own the run. The system lets go of the lock however the process ends."""
        lock = self._lock(run)
        try:
            # A reader holds the lock for an instant to see whether the run is live.
            lock.acquire(timeout=0.5)
        except Timeout:
            raise InputError(f"Run {run} is in progress in another process.") from None
        except OSError as error:
            raise InputError(f"Cannot write in {self._home}: {error.strerror}.") from error
        try:
            yield
        finally:
            lock.release()

    def is_live(self, run: str) -> bool:
        try:
            with self._lock(run).acquire(timeout=0.1):
                return False
        except Timeout:
            return True

    def _lock(self, run: str) -> FileLock:
        return FileLock(self._home / "locks" / f"{run}.lock", thread_local=False)

    def _select(self, query: str, *values: str) -> list[tuple[str, ...]]:
        if not self._path.exists():
            return []
        with self._connect() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self._home.mkdir(parents=True, exist_ok=True)
        with (
            self._explained(),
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

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise SynergyError(f"Cannot use the journal {self._path}: {error}.") from error
