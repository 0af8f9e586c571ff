"""The workspace's index, and bringing it up to date with the files on a shelf."""

import hashlib
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout
from tqdm import tqdm

from synergy import reading
from synergy.errors import InputError, ModelError
from synergy.files import write_text
from synergy.models.embedder import chosen_embedder
from synergy.models.encoder import Vector
from synergy.records import content_id
from synergy.retrieval.catalog import Catalog, IndexedFile
from synergy.retrieval.kept_tables import MAX_COLUMNS
from synergy.retrieval.passages import Passage, cut
from synergy.retrieval.server_vectors import ServerVectors
from synergy.retrieval.shelves import Shelf, absolute, is_within, printable
from synergy.retrieval.vectors import LocalVectors
from synergy.settings import Settings

_FORMAT = "v1"
_BATCH = 256
_HASHED_BYTES = 100_000_000
# By workspace. A process's own runs queue here, so that they do not report each other.
_WRITERS: dict[Path, threading.Lock] = {}
# The built-in notes, which every workspace of a process would cut into the same passages.
_SHIPPED: dict[tuple[str, ...], IndexedFile] = {}


@dataclass
class IndexChanges:
    added: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    skipped: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Index:
    """Each embedder has its own, so that the vectors of two never meet."""

    def __init__(self, settings: Settings, quiet_for: float = 2) -> None:
        """Progress shows once the work has taken `quiet_for` seconds."""
        self._bar = partial(tqdm, delay=quiet_for, mininterval=0.5, leave=False)
        self.embeddings = chosen_embedder(settings)
        self._settings, self._home = settings, settings.home
        self._all = settings.home / "index" / _FORMAT
        self.catalog = Catalog(self._all / content_id(self.embeddings.name))
        self._chroma_url = settings.chroma_url
        self.vectors = self._vectors_of(self.catalog)

    def refresh(self, shelves: Sequence[Shelf]) -> IndexChanges:
        changes = IndexChanges()
        for shelf in shelves:
            known = self.catalog.files(shelf.id)
            if os.path.exists(shelf.root):
                files, notes = shelf.listing(self._settings)
                changes.notes += notes
                stamps = {str(file): _marked(_stamp(file), shelf) for file in files}
                if stamps == {path: file.stamp for path, file in known.items()}:
                    changes.unchanged += sum(not file.skipped for file in known.values())
                else:
                    with self._writing():
                        self._update(shelf, stamps, changes)
                    known = self.catalog.files(shelf.id)
            else:
                kept = "it is searched as it was last read" if known else "it was not searched"
                drop = " `synergy forget` with that path removes it." * bool(known)
                changes.notes.append(f"{printable(shelf.root)} is gone, so {kept}.{drop}")
            changes.notes += [note for file in known.values() for note in file.notes]
            changes.skipped += [printable(file.path) for file in known.values() if file.skipped]
        changes.notes[:0] = self._notice_embedder()
        return changes

    def embed(self, texts: Sequence[str], *, is_shipped: bool = False) -> list[Vector]:
        vectors = (self.embeddings.embed_shipped if is_shipped else self.embeddings.embed)(texts)
        if vectors and self.catalog.dimensions() not in (None, len(vectors[0])):
            raise ModelError(
                f"{self.embeddings.name} is not the model that made the index: its vectors have "
                f"another length. Delete {self.catalog.folder} to index again."
            )
        return vectors

    def purge(self, path: str) -> int:
        """From the index of every embedder. Returns how many files it held."""
        most = 0
        with self._writing():
            for catalog in (Catalog(file.parent) for file in self._all.glob("*/catalog.sqlite")):
                if found := catalog.purge(path):
                    LocalVectors(catalog).clear()
                    if self._chroma_url:
                        self._vectors_of(catalog).catch_up()
                most = max(most, found)
        return most

    def _vectors_of(self, catalog: Catalog) -> LocalVectors | ServerVectors:
        return (
            ServerVectors(catalog, self._chroma_url) if self._chroma_url else LocalVectors(catalog)
        )

    def _notice_embedder(self) -> list[str]:
        record, name, before = self._all / "embedder", self.embeddings.name, ""
        with suppress(FileNotFoundError):
            before = record.read_text("utf-8", "replace")
        if before == name:
            return []
        write_text(record, name)
        note = f"The embedder changed from {before} to {name}, which has an index of its own."
        return [note] if before else []

    @contextmanager
    def _writing(self) -> Iterator[None]:
        lock = FileLock(self._home / "locks" / ".index")
        with _WRITERS.setdefault(self._home, threading.Lock()):
            try:
                lock.acquire(timeout=3)
            except Timeout:
                print("Waiting for another command to finish indexing.", file=sys.stderr)
                lock.acquire()
            try:
                yield
            finally:
                lock.release()

    def _update(self, shelf: Shelf, stamps: dict[str, str], changes: IndexChanges) -> None:
        known = self.catalog.files(shelf.id)
        stale = [p for p, stamp in stamps.items() if p not in known or known[p].stamp != stamp]
        changes.unchanged += sum(not known[p].skipped for p in stamps.keys() - set(stale))
        touched: dict[str, str] = {}
        batch: list[IndexedFile] = []
        label = f"Reading {printable(Path(shelf.root).name)}"
        with self._bar(stale, label, unit=" files") as progress:
            for path in progress:
                digest, before = _marked(_digest(path), shelf), known.get(path)
                if before and before.digest == digest and not before.skipped:
                    touched[path] = stamps[path]
                    continue
                read = self._read_once if shelf.is_shipped else self._read
                batch.append(read(shelf, path, stamps[path], digest))
                changes.added += not before and not batch[-1].skipped
                changes.changed += bool(before) and not batch[-1].skipped
                if sum(len(file.passages) + _BATCH * len(file.sheets) for file in batch) >= _BATCH:
                    self._store(shelf, batch)
                    batch = []
        self._store(shelf, batch)
        gone = known.keys() - stamps.keys()
        self.catalog.drop(shelf.id, gone)
        self.catalog.restamp(shelf.id, touched)
        self.catalog.drop_unused_vectors()
        changes.unchanged += len(touched)
        changes.removed += len(gone)

    def _read_once(self, shelf: Shelf, path: str, stamp: str, digest: str) -> IndexedFile:
        if (key := (shelf.id, path, stamp, self.embeddings.name)) not in _SHIPPED:
            _SHIPPED[key] = self._read(shelf, path, stamp, digest)
        return _SHIPPED[key]

    def _read(self, shelf: Shelf, path: str, stamp: str, digest: str) -> IndexedFile:
        name = shelf.name_of(Path(path))
        try:
            document = reading.read(Path(path))
            if any(len(sheet.columns) > MAX_COLUMNS for sheet in document.sheets):
                raise InputError(f"Cannot read {path}: it has over {MAX_COLUMNS} columns.")
            passages = list(dict.fromkeys(cut(document, name, self.embeddings)))
            if not passages and not document.sheets:
                raise InputError(f"{path} holds no text.")
        except InputError as error:
            # The sender of an upload knows it by its name, not by where the workspace keeps it.
            is_upload = is_within(path, absolute(self._home))
            note = f"{str(error).replace(path, name) if is_upload else error} It was skipped."
            return IndexedFile(path, stamp, digest, [printable(note)], skipped=True)
        sheets = [(f"{name} › sheet {s.name}" if s.name else name, s) for s in document.sheets]
        return IndexedFile(
            path, stamp, digest, [*map(printable, document.notes)], False, passages, sheets
        )

    def _store(self, shelf: Shelf, files: Sequence[IndexedFile]) -> None:
        """Vectors are kept as they come, so that a kill in a long file loses little."""
        passages: dict[str, Passage] = {p.key: p for file in files for p in file.passages}
        new = sorted(passages.keys() - self.catalog.vectors(passages).keys())
        quiet = len(new) < 2 * _BATCH
        with self._bar(None, "Indexing", len(new), unit=" passages", disable=quiet) as progress:
            for start in range(0, len(new), _BATCH):
                keys = new[start : start + _BATCH]
                known = self.vectors.known(keys)
                unknown = [key for key in keys if key not in known]
                texts = [passages[key].headed for key in unknown]
                vectors = self.embed(texts, is_shipped=shelf.is_shipped)
                self.catalog.keep_vectors(known | dict(zip(unknown, vectors, strict=True)))
                progress.update(len(keys))
        self.catalog.store(shelf.id, files)


def _marked(state: str, shelf: Shelf) -> str:
    """A file's state, with all else that decides its passages."""
    return f"{state} {shelf.parents} {reading.VERSION}"


def _stamp(file: Path) -> str:
    with suppress(OSError):
        found = file.stat()
        return f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
    return ""


def _digest(path: str) -> str:
    """Empty for a file that will be refused anyway."""
    with suppress(OSError), open(path, "rb") as file:
        if os.path.getsize(path) <= _HASHED_BYTES:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
