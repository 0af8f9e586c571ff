"""Documents that are searched together, brought up to date when they are opened."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from synergy.models.encoder import Vector
from synergy.records import Source, SourceKind
from synergy.retrieval.index import Index
from synergy.retrieval.library import EVERYONE, read_library
from synergy.retrieval.passages import Passage
from synergy.retrieval.private import guarded
from synergy.retrieval.shelves import Shelf, printable
from synergy.settings import Settings
from synergy.tables.database import SUFFIXES, Database, File
from synergy.text.words import content_words, stem, words

_FUSION = 10
_RARE = 100


class Collection:
    def __init__(
        self,
        settings: Settings,
        shelves: Iterable[str | Shelf],
        kind: SourceKind = "document",
        member: str = "",
    ) -> None:
        """With a `member`, nobody else may see it."""
        listed = list(dict.fromkeys(Shelf(s) if isinstance(s, str) else s for s in shelves))
        roots = [shelf.root for shelf in listed]
        listed = [shelf if shelf.ingested else shelf.apart_from(roots) for shelf in listed]
        self.kind = kind
        self.audience = (member,) if member else ()
        self._index = Index(settings)
        self._catalog = self._index.catalog
        self._shelves = [shelf.id for shelf in listed]
        self._listed = listed
        self._queries: dict[str, Vector] = {}
        changes = self._index.refresh(listed)
        self.notes = changes.notes
        self.is_unreadable = bool(changes.skipped) and not (self._size or self._has_sheets)

    @property
    def _has_sheets(self) -> bool:
        return any(map(self._catalog.tables, self._shelves))

    @property
    def table_files(self) -> list[File]:
        """With those that were too large to be searched, which DuckDB may still read."""
        found = []
        for shelf in self._listed:
            tables = self._catalog.tables(shelf.id)
            for name, file in self._catalog.files(shelf.id).items():
                path = Path(name)
                if name in tables or (file.skipped and path.suffix.lower() in SUFFIXES):
                    gone = () if path.exists() else tables.get(name, ())
                    kept = tuple(table.sheet(self._catalog.select) for table in gone)
                    found.append(File(path, shelf.name_of(path), self.audience, kept))
        return found

    @property
    def files(self) -> list[File]:
        listed = ((s, Path(name)) for s in self._listed for name in self._catalog.files(s.id))
        return [File(path, shelf.name_of(path), self.audience) for shelf, path in listed]

    @property
    def has_passages(self) -> bool:
        return bool(self._size)

    @property
    def passages(self) -> list[Source]:
        return list(dict.fromkeys(map(self.source, self._catalog.passages(self._shelves))))

    def source(self, passage: Passage, text: str = "") -> Source:
        """The passage, or that much of its text, as something to cite."""
        source = Source.of(self.kind, passage.locator, text or passage.text)
        return source.model_copy(update={"audience": self.audience})

    def search(self, query: str, most: int) -> list[Passage]:
        """Keyword and vector search, joined by reciprocal rank."""
        scores: dict[Passage, float] = {}
        first: dict[str, Passage] = {}  # Copies of a passage count as one.
        for ranked in (self.by_meaning(query, 2 * most), self.by_words(query, 2 * most)):
            for rank, passage in enumerate(
                dict.fromkeys(first.setdefault(p.key, p) for p in ranked)
            ):
                scores[passage] = scores.get(passage, 0) + 1 / (_FUSION + rank)
        return sorted(scores, key=lambda passage: -scores[passage])[:most]

    def by_words(self, query: str, most: int) -> list[Passage]:
        wanted = [word for word in words(query) if word.isdigit() or content_words(word)]
        return self.with_phrases(dict.fromkeys(wanted), most)

    def rare_words(self, query: str) -> frozenset[str]:
        """The stems of its words that few passages have, provided that each word is in one."""
        most = min(self._size // _RARE, 3)
        counts = {word: len(self.with_phrases([word], most + 1)) for word in content_words(query)}
        return frozenset(stem(w) for w, n in counts.items() if n <= most and all(counts.values()))

    def with_phrases(self, phrases: Iterable[str], most: int) -> list[Passage]:
        return self._catalog.matching(self._shelves, phrases, most)

    def by_meaning(self, query: str, most: int) -> list[Passage]:
        if not self._size:
            return []
        keys = self._index.vectors.nearest(
            self._vector(query), self._shelves, min(most, self._size)
        )
        found = {p.key: p for p in reversed(self._catalog.passages(self._shelves, keys))}
        return [found[key] for key in dict.fromkeys(keys) if key in found]

    def closeness(self, query: str, passages: Sequence[Passage]) -> list[float]:
        vectors = self._catalog.vectors(passage.key for passage in passages)
        return [
            float(self._vector(query) @ vectors[p.key]) if p.key in vectors else 0 for p in passages
        ]

    @cached_property
    def _size(self) -> int:
        return self._catalog.count(self._shelves)

    def _vector(self, query: str) -> Vector:
        if query not in self._queries:
            (self._queries[query],) = self._index.embed([query])
        return self._queries[query]


def tables_in(collections: Iterable[Collection]) -> Database | None:
    """None if they hold no table."""
    files = [*dict.fromkeys(file for c in collections for file in c.table_files)]
    return db if files and (db := Database(files)).tables else None


def shared_collections(
    settings: Settings, docs: Sequence[str], *, library: bool
) -> list[Collection]:
    """What everyone may see: the documents given, and those ingested for all."""
    known = read_library(settings._library or settings.home)
    shelves = [*map(known.shelf_for_docs, docs), *(known.shelves(EVERYONE) if library else ())]
    if not shelves:
        return []
    collection = Collection(settings, [guarded(shelf, settings) for shelf in shelves])
    collection.notes += known.warnings() if library else []
    if left_out := [path for shelf in shelves[: len(docs)] for path in shelf.without]:
        named = ", ".join(map(printable, left_out))
        collection.notes.append(f"Left out, as forgotten or ingested for one role: {named}.")
    return [collection]
