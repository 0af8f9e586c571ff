"""Nearest neighbours by Chroma, which holds a copy of the catalog's vectors and no text."""

import secrets
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from filelock import FileLock

from synergy.errors import SynergyError
from synergy.files import sqlite_fault, write_text
from synergy.models.encoder import Vector
from synergy.retrieval.catalog import Catalog

if TYPE_CHECKING:
    from chromadb import Collection

T = TypeVar("T")

BATCH = 1000
# A lone passage among many that are alike is easy to miss: a sparse graph has no link to it, and
# a short walk stops before it. So the graph is dense, and a walk goes on for this many passages.
GRAPH: Any = {"space": "cosine", "max_neighbors": 48, "ef_construction": 200}
WALK = 10_000


@dataclass
class _Opened:
    seal: str
    store: str
    client: Any
    collection: "Collection"


# Chroma keeps one client for a folder in each process.
_OPENED: dict[Path, _Opened] = {}


class LocalVectors:
    """A seal file names Chroma's folder and revision, and is absent while Chroma writes.

    So a kill is seen, and costs a rebuild from the catalog. So is another process's write, which
    an open client would miss.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._folder = catalog.folder / "chroma"
        self._seal = self._folder / "seal"

    def nearest(self, vector: Vector, shelves: list[str], most: int) -> list[str]:
        """Passage keys, closest first."""
        where: Any = {"shelf": {"$in": shelves}}
        with self._lock():
            found = self._use(
                lambda it: it.query(vector, n_results=max(most, WALK), where=where, include=[])
            )
        return [id.split(":")[1] for id in found["ids"][0][:most]]

    def known(self, keys: Iterable[str]) -> dict[str, Vector]:
        """It holds none that the catalog lacks."""
        return {}

    def catch_up(self) -> None:
        with self._lock():
            if not self._is_current():
                self._use(lambda it: None)

    def clear(self) -> None:
        with self._lock():
            self._close()
            self._seal.unlink(missing_ok=True)
            shutil.rmtree(self._folder, ignore_errors=True)

    def _use(self, work: Callable[["Collection"], T]) -> T:
        """A copy that fails is made again, once."""
        from chromadb.errors import ChromaError

        for _ in range(2):
            try:
                return work(self._current())
            except (ChromaError, ValueError) as error:
                cause = error
                self._seal.unlink(missing_ok=True)
        raise SynergyError(sqlite_fault(cause, self._folder, "Delete it.")) from cause

    def _lock(self) -> FileLock:
        return FileLock(self._catalog.folder / "chroma.lock")

    def _sealed(self) -> str:
        with suppress(FileNotFoundError):
            return self._seal.read_text("utf-8", "replace")
        return ""

    def _is_current(self) -> bool:
        return self._sealed().startswith(f"{self._catalog.revision()}/")

    def _current(self) -> "Collection":
        seal, opened = self._sealed(), _OPENED.get(self._folder)
        if not opened or not seal or opened.seal != seal:
            opened = self._reopened(seal)
        if not self._is_current():
            revision = self._catalog.revision()
            self._seal.unlink(missing_ok=True)
            self._update(opened.collection)
            opened.seal = f"{revision}/{secrets.token_hex(8)}/{opened.store}"
            write_text(self._seal, opened.seal)
        return opened.collection

    def _reopened(self, seal: str) -> _Opened:
        import chromadb

        self._close()
        self._seal.unlink(missing_ok=True)  # Opening replays Chroma's log, which is a write.
        store = seal.rpartition("/")[2]
        if not store.isalnum() or not (self._folder / store).is_dir():
            shutil.rmtree(self._folder, ignore_errors=True)
            # A new name, as Chroma remembers a folder that it failed to open.
            seal, store = "", secrets.token_hex(8)
        settings = chromadb.config.Settings(anonymized_telemetry=False)
        client = chromadb.PersistentClient(self._folder / store, settings)
        collection = client.get_or_create_collection(
            "passages", configuration={"hnsw": GRAPH}, embedding_function=None
        )
        write_text(self._seal, seal)
        _OPENED[self._folder] = _Opened(seal, store, client, collection)
        return _OPENED[self._folder]

    def _close(self) -> None:
        if opened := _OPENED.pop(self._folder, None):
            opened.client.close()

    def _update(self, collection: "Collection") -> None:
        stored = {
            id
            for start in range(0, collection.count(), 10 * BATCH)
            for id in collection.get(include=[], offset=start, limit=10 * BATCH)["ids"]
        }
        wanted = {f"{shelf}:{key}": (shelf, key) for shelf, key in self._catalog.shelved()}
        gone, new = sorted(stored - wanted.keys()), sorted(wanted.keys() - stored)
        for start in range(0, len(gone), BATCH):
            collection.delete(gone[start : start + BATCH])
        for start in range(0, len(new), BATCH):
            vectors = self._catalog.vectors(wanted[id][1] for id in new[start : start + BATCH])
            if ids := [id for id in new[start : start + BATCH] if wanted[id][1] in vectors]:
                collection.add(
                    ids,
                    embeddings=np.stack([vectors[wanted[id][1]] for id in ids]),
                    metadatas=[{"shelf": wanted[id][0]} for id in ids],
                )
