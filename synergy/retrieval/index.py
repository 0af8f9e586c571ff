"""A set of documents as a Chroma collection, brought up to date when it is opened."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock
from tqdm import tqdm

from synergy.errors import SynergyError
from synergy.models import embedder
from synergy.records import Source, SourceKind, content_id
from synergy.retrieval.documents import read_passages

_FORMAT = "v1"
_BATCH = 256


class Collection:
    def __init__(self, home: Path, owner: str, paths: Sequence[str], kind: SourceKind) -> None:
        import chromadb
        from chromadb.errors import ChromaError

        self.kind = kind
        passages, self.notes = read_passages(paths, kind)
        self._passages = {passage.id: passage for passage in passages}
        # Chroma wants plain names. The embedder is part of it, so vectors of two never meet.
        label = re.sub(r"[^a-z0-9]", "", owner.lower())[:40] or "role"
        name = f"{label}-{content_id(embedder.NAME, owner, sorted(paths))}"
        folder = home / "index" / _FORMAT
        try:
            with FileLock(home / "locks" / ".index"):
                settings = chromadb.config.Settings(anonymized_telemetry=False)
                self._chroma = chromadb.PersistentClient(folder, settings).get_or_create_collection(
                    name, configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
                )
                self._update()
        except ChromaError as error:
            raise SynergyError(
                f"The index is damaged ({error}). Delete {folder} to rebuild it."
            ) from error

    @property
    def passages(self) -> list[Source]:
        return list(self._passages.values())

    def search(self, query: str, most: int) -> list[Source]:
        """The nearest passages, best first."""
        if not self._passages:
            return []
        found = self._chroma.query(
            query_embeddings=embedder.embed(query),
            n_results=min(most, len(self._passages)),
            include=[],
        )
        return [self._passages[id] for id in found["ids"][0] if id in self._passages]

    def _update(self) -> None:
        stored = set(self._chroma.get(include=[])["ids"])
        gone = list(stored - self._passages.keys())
        for start in range(0, len(gone), _BATCH):
            self._chroma.delete(gone[start : start + _BATCH])
        new = [passage for passage in self._passages.values() if passage.id not in stored]
        for start in tqdm(
            range(0, len(new), _BATCH), "Indexing", unit=" batches", delay=3, leave=False
        ):
            batch = new[start : start + _BATCH]
            vectors = np.stack([embedder.embed(with_headings(passage)) for passage in batch])
            self._chroma.add([passage.id for passage in batch], embeddings=vectors)


def with_headings(passage: Source) -> str:
    return ". ".join([*passage.source.split(" › ")[1:], passage.text])
