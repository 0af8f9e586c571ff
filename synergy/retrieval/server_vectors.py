"""Vectors on a Chroma server: one row for a passage, however many machines have it."""

import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import numpy as np
from filelock import FileLock

from synergy.errors import StoreError
from synergy.files import write_text
from synergy.models.encoder import Vector
from synergy.retrieval.catalog import Catalog
from synergy.retrieval.vectors import BATCH, GRAPH, WALK

if TYPE_CHECKING:
    from chromadb import Collection

_SECONDS = 60


class ServerVectors:
    """A row has no text, only a mark for each shelf of each workspace that holds the passage.

    A seal file says which revision of the catalog the server has, and in which collection.
    """

    def __init__(self, catalog: Catalog, url: str) -> None:
        self._catalog, self._url = catalog, url
        self._seal = catalog.folder / "served"

    def nearest(self, vector: Vector, shelves: list[str], most: int) -> list[str]:
        """Passage keys, closest first."""
        for again in (False, True):
            with self._collection() as collection:
                own = self._current(collection, again)
                marks: list[Any] = [{f"{own}{shelf}": True} for shelf in dict.fromkeys(shelves)]
                where = {"$or": marks} if marks[1:] else marks[0]
                found = collection.query(vector, n_results=max(most, WALK), where=where, include=[])
            if found["ids"][0]:
                break
        return found["ids"][0][:most]

    def known(self, keys: Iterable[str]) -> dict[str, Vector]:
        """What another machine has embedded already."""
        with self._collection() as collection:
            found: Any = collection.get(list(keys), include=["embeddings"])
        return dict(zip(found["ids"], np.asarray(found["embeddings"], np.float32), strict=True))

    def catch_up(self) -> None:
        with self._collection() as collection:
            self._current(collection)

    @contextmanager
    def _collection(self) -> Iterator["Collection"]:
        try:
            yield _client(self._url).get_or_create_collection(
                f"synergy-v1-{self._catalog.folder.name}",
                configuration={"hnsw": GRAPH},
                embedding_function=None,
            )
        except (StoreError, OSError):
            raise
        except Exception as error:  # The client raises bare Exception and ValueError too.
            where = urlsplit(self._url).netloc.rpartition("@")[2]
            raise StoreError(
                f"Cannot use Chroma at {where}. Check that it runs, and SYNERGY_CHROMA_URL."
            ) from error

    def _current(self, collection: "Collection", force: bool = False) -> str:
        """Returns how this workspace's marks start."""
        revision = f"{self._catalog.revision()}/{collection.id}"
        with FileLock(self._catalog.folder / "chroma.lock"):
            own, sealed = f"w{secrets.token_hex(6)}", ""
            with suppress(FileNotFoundError, ValueError):
                own, sealed = self._seal.read_text("utf-8").split(" ")
            if force or sealed != revision:
                write_text(self._seal, f"{own} ")
                self._update(collection, own)
                write_text(self._seal, f"{own} {revision}")
        return own

    def _update(self, collection: "Collection", own: str) -> None:
        shelved = groupby(sorted(self._catalog.shelved(), key=lambda s: s[1]), lambda s: s[1])
        wanted = {key: {own, *(own + shelf for shelf, _ in rows)} for key, rows in shelved}
        stored = dict(_marked(collection, own))
        mine = {key: {m for m in marks if m.startswith(own)} for key, marks in stored.items()}
        unused = [key for key in stored if key not in wanted and stored[key] == mine[key]]
        changed = sorted(k for k in {*wanted, *mine} - {*unused} if wanted.get(k) != mine.get(k))
        for start in range(0, len(unused), BATCH):
            collection.delete(unused[start : start + BATCH])
        for start in range(0, len(changed), BATCH):
            keys = changed[start : start + BATCH]
            # The server merges metadata, and None takes a mark away.
            marks: Mapping[str, Any] = {
                key: dict.fromkeys(mine.get(key, ())) | dict.fromkeys(wanted.get(key, ()), True)
                for key in keys
            }
            if vectors := self._catalog.vectors(key for key in keys if key in wanted):
                collection.upsert(
                    list(vectors), np.stack([*vectors.values()]), [marks[key] for key in vectors]
                )
            if left := [key for key in keys if key not in wanted]:
                collection.update(left, metadatas=[marks[key] for key in left])


def _marked(collection: "Collection", own: str) -> Iterator[tuple[str, set[str]]]:
    start = 0
    while True:
        page: Any = collection.get(where={own: True}, offset=start, limit=5 * BATCH)
        yield from zip(page["ids"], map(set, page["metadatas"]), strict=True)
        if len(page["ids"]) < 5 * BATCH:
            return
        start += 5 * BATCH


@cache
def _client(url: str) -> Any:
    import chromadb

    settings = chromadb.config.Settings(anonymized_telemetry=False)
    client: Any = chromadb.HttpClient(url, settings=settings)
    client._server._session.timeout = _SECONDS  # It has no setting for this, and no limit.
    return client
