"""The journal on disk: one append-only SQLite table for all the runs of a workspace."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ValidationError

from synergy.errors import ConflictError, InputError, SynergyError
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
        return [_entry(run, *row) for row in rows]

    def since(self, run: str, last: int) -> tuple[list[Entry], int] | None:
        """What follows the event numbered `last`, or 0, and the new last number. None if gone."""
        query = "SELECT seq, key, at, body FROM events WHERE run = ? AND seq >= ? ORDER BY seq"
        # Without the index on the run, SQLite starts at that number and reads few rows.
        rows = self._select(query.replace("run =", "+run =") if last else query, run, last)
        if not rows or last not in (0, rows[0][0]):
            return None
        return [_entry(run, *row[1:]) for row in rows[bool(last) :]], rows[-1][0]

    def digests(self, run: str) -> list[str]:
        """For each n, that of the first n events as they are stored."""
        hashed, found = hashlib.sha256(), []
        for row in self._select("SELECT key, at, body FROM events WHERE run = ? ORDER BY seq", run):
            found.append(hashed.hexdigest())
            hashed.update(json.dumps(row).encode())
        return [*found, hashed.hexdigest()]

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
        return _entry(run, "started", 0, rows[0][0]).event

    def runs(self) -> list[str]:
        """Run ids, oldest first."""
        return list(self.last_numbers())

    def last_numbers(self) -> dict[str, int]:
        """Of each run's events. A number is never used again."""
        rows = self._select("SELECT run, max(seq) FROM events GROUP BY run ORDER BY min(seq)")
        return dict(rows)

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
            raise ConflictError(f"Run {run} is in progress in another process.") from None
        except OSError as error:
            raise InputError(f"Cannot write in {self._home}: {error.strerror}.") from error
        try:
            self._stop_sign(run).unlink(missing_ok=True)
            yield
        finally:
            lock.release()

    def ask_to_stop(self, run: str) -> None:
        """For the run's present owner. The next one does not see it."""
        self._stop_sign(run).touch()

    def is_asked_to_stop(self, run: str) -> bool:
        return self._stop_sign(run).exists()

    def is_live(self, run: str) -> bool:
        try:
            with self._lock(run).acquire(timeout=0.1):
                return False
        except Timeout:
            return True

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


def _entry(run: str, key: str, at: float, body: str) -> Entry:
    try:
        return Entry(key, at, EVENT.validate_json(body))
    except ValidationError as error:
        raise SynergyError(f"Run {run} cannot be read: its event {key} is damaged.") from error
