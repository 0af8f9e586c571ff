"""What has been read, in SQLite: files, passages with their words and vectors, and tables."""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from synergy.errors import SynergyError
from synergy.files import sqlite_fault
from synergy.models.encoder import Vector
from synergy.reading.content import Sheet
from synergy.retrieval.kept_tables import KeptTable, keep
from synergy.retrieval.passages import Passage

_SCHEMA = """
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS revision AS SELECT '' AS token;
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, shelf TEXT, path BLOB, stamp TEXT, digest TEXT, notes TEXT,
    skipped INTEGER, UNIQUE (shelf, path)
);
CREATE INDEX IF NOT EXISTS files_by_path ON files (path);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, file INTEGER REFERENCES files ON DELETE CASCADE,
    shelf TEXT, key TEXT, locator TEXT, heading TEXT, text TEXT
);
CREATE INDEX IF NOT EXISTS passages_by_file ON passages (file);
CREATE INDEX IF NOT EXISTS passages_by_key ON passages (key, shelf);
CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB);
CREATE TABLE IF NOT EXISTS sheets (file INTEGER REFERENCES files ON DELETE CASCADE, profile TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    heading, text, content = passages, content_rowid = id,
    tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER IF NOT EXISTS added AFTER INSERT ON passages BEGIN
    INSERT INTO words (rowid, heading, text) VALUES (new.id, new.heading, new.text);
END;
CREATE TRIGGER IF NOT EXISTS removed AFTER DELETE ON passages BEGIN
    INSERT INTO words (words, rowid, heading, text)
    VALUES ('delete', old.id, old.heading, old.text);
END;
PRAGMA user_version = 1;
COMMIT;
"""
_AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class IndexedFile:
    path: str
    stamp: str
    """Its size and times, which say without reading it whether it may have changed."""
    digest: str
    notes: Sequence[str] = ()
    skipped: bool = False
    passages: Sequence[Passage] = field(default=(), repr=False)
    sheets: Sequence[tuple[str, Sheet]] = field(default=(), repr=False)
    """Each with its locator."""


class Catalog:
    """A file is stored whole or not at all, so a kill leaves nothing to repair."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def revision(self) -> str:
        """Changes whenever passages do."""
        return str(self.select("SELECT token FROM revision")[0][0])

    def files(self, shelf: str) -> dict[str, IndexedFile]:
        rows = self.select(
            "SELECT path, stamp, digest, notes, skipped FROM files WHERE shelf = ? ORDER BY path",
            shelf,
        )
        found = (
            IndexedFile(os.fsdecode(p), s, d, json.loads(n), bool(k)) for p, s, d, n, k in rows
        )
        return {file.path: file for file in found}

    def store(self, shelf: str, files: Sequence[IndexedFile]) -> None:
        with self._connect() as db:
            for file in files:
                _remove(db, "shelf = ? AND path = ?", shelf, os.fsencode(file.path))
                about = file.stamp, file.digest, json.dumps(file.notes), file.skipped
                id = db.execute(
                    "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                    (shelf, os.fsencode(file.path), *about),
                ).lastrowid
                db.executemany(
                    "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                    [(id, shelf, p.key, p.locator, p.heading, p.text) for p in file.passages],
                )
                for locator, sheet in file.sheets:
                    kept = keep(db, locator, sheet)
                    db.execute("INSERT INTO sheets VALUES (?, ?)", (id, kept.model_dump_json()))

    def drop(self, shelf: str, paths: Iterable[str]) -> None:
        """A file that was deleted goes from every shelf."""
        with self._connect() as db:
            for path in paths:
                is_deleted = not os.path.exists(path)
                _remove(db, "path = ? AND (shelf = ? OR ?)", os.fsencode(path), shelf, is_deleted)

    def restamp(self, shelf: str, stamps: Mapping[str, str]) -> None:
        with self._connect() as db:
            db.executemany(
                "UPDATE files SET stamp = ? WHERE shelf = ? AND path = ?",
                [(stamp, shelf, os.fsencode(path)) for path, stamp in stamps.items()],
            )

    def drop_unused_vectors(self) -> None:
        self.select("DELETE FROM vectors WHERE key NOT IN (SELECT key FROM passages)")

    def purge(self, path: str) -> int:
        """Remove the files at or under the path from every shelf, leaving no trace on the disk."""
        name, below = os.fsencode(path), os.fsencode(os.path.join(path, ""))
        within = "path = ? OR substr(path, 1, ?) = ?", name, len(below), below
        with self._connect() as db:
            count = f"SELECT count(DISTINCT path) FROM files WHERE {within[0]}"
            (found,) = db.execute(count, within[1:]).fetchone()
            if not found:
                return 0
            _remove(db, *within)
            db.execute("INSERT INTO words (words) VALUES ('rebuild')")
        self.drop_unused_vectors()
        self.select("VACUUM")
        self.select("PRAGMA wal_checkpoint(TRUNCATE)")
        return int(found)

    def vectors(self, keys: Iterable[str]) -> dict[str, Vector]:
        rows = self.select(
            f"SELECT key, vector FROM vectors WHERE key {_AMONG}", json.dumps([*keys])
        )
        return {key: np.frombuffer(vector, np.float32) for key, vector in rows}

    def keep_vectors(self, vectors: Mapping[str, Vector]) -> None:
        with self._connect() as db:
            db.executemany(
                "INSERT OR REPLACE INTO vectors VALUES (?, ?)",
                [(key, vector.tobytes()) for key, vector in vectors.items()],
            )

    def dimensions(self) -> int | None:
        rows = self.select("SELECT length(vector) / 4 FROM vectors LIMIT 1")
        return int(rows[0][0]) if rows else None

    def shelved(self) -> set[tuple[str, str]]:
        """The shelf and key of every passage."""
        return set(self.select("SELECT shelf, key FROM passages"))

    def count(self, shelves: Sequence[str]) -> int:
        query = f"SELECT count(*) FROM passages WHERE shelf {_AMONG}"
        return int(self.select(query, json.dumps(shelves))[0][0])

    def passages(self, shelves: Sequence[str], keys: Sequence[str] | None = None) -> list[Passage]:
        """In the order of the files."""
        keyed = "" if keys is None else f"AND key {_AMONG}"
        rows = self.select(
            "SELECT locator, heading, text FROM passages p JOIN files f ON f.id = file "
            f"WHERE p.shelf {_AMONG} {keyed} ORDER BY path, p.id",
            *(json.dumps(among) for among in (shelves, keys) if among is not None),
        )
        return [Passage(*row) for row in rows]

    def matching(self, shelves: Sequence[str], phrases: Iterable[str], most: int) -> list[Passage]:
        """Those with any of the phrases, by BM25. A word in the heading counts three times."""
        quoted = " OR ".join('"' + phrase.replace('"', " ") + '"' for phrase in phrases) or '""'
        rows = self.select(
            "SELECT locator, p.heading, p.text FROM words "
            "CROSS JOIN passages p ON p.id = words.rowid "
            f"WHERE words MATCH ? AND shelf {_AMONG} ORDER BY bm25(words, 3, 1), locator LIMIT ?",
            quoted,
            json.dumps(shelves),
            most,
        )
        return [Passage(*row) for row in rows]

    def tables(self, shelf: str) -> dict[str, list[KeptTable]]:
        """By their files' paths."""
        query = "SELECT path, profile FROM sheets JOIN files ON id = file WHERE shelf = ?"
        found: dict[str, list[KeptTable]] = {}
        for path, kept in self.select(f"{query} ORDER BY sheets.rowid", shelf):
            found.setdefault(os.fsdecode(path), []).append(KeptTable.model_validate_json(kept))
        return found

    def select(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        with self._connect() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.folder / "catalog.sqlite", timeout=120)) as db, db:
                if db.execute("PRAGMA user_version").fetchone() == (0,):
                    # SQLite does not wait for other processes when it switches to WAL.
                    with FileLock(self.folder / "schema.lock"):
                        db.executescript(_SCHEMA)
                db.execute("PRAGMA foreign_keys = ON")
                yield db
        except sqlite3.Error as error:
            mend = f"Delete {self.folder}, and the index is made again from the files."
            raise SynergyError(sqlite_fault(error, self.folder / "catalog.sqlite", mend)) from error


def _remove(db: sqlite3.Connection, which: str, *values: object) -> None:
    db.execute("UPDATE revision SET token = ?", (secrets.token_hex(8),))
    sheets = f"SELECT profile FROM sheets JOIN files ON id = file WHERE {which}"
    for (profile,) in db.execute(sheets, values).fetchall():
        db.execute(f"DROP TABLE {KeptTable.model_validate_json(profile).stored}")
    db.execute(f"DELETE FROM files WHERE {which}", values)
