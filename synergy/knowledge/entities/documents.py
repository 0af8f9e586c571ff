"""Documents in parts that one call can read, and each part's relations put into a run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, Protocol

from synergy.journal.relations import Related
from synergy.journal.views import EventLog
from synergy.knowledge.entities.kept import Kept
from synergy.records import Source, SourceKind, content_id

_PART_CHARACTERS = 10_000
_PASSAGES = 5


class Searchable(Protocol):
    """What is needed of a collection of documents."""

    kind: SourceKind

    @property
    def files(self) -> Sequence[Any]: ...

    @property
    def passages(self) -> list[Source]: ...

    def source(self, passage: Any) -> Source: ...

    def search(self, query: str, most: int) -> Sequence[Any]: ...

    def with_phrases(self, phrases: Iterable[str], most: int) -> Sequence[Any]: ...


@dataclass(frozen=True)
class Part:
    file: str
    path: Path
    passages: tuple[Source, ...]

    @cached_property
    def digest(self) -> str:
        return content_id([passage.headed for passage in self.passages])

    @property
    def key(self) -> str:
        return f"related/{self.digest}/{content_id(self.passages[0].audience)}"

    def placed(self, reading: Related) -> Related:
        """A kept reading names passages by position, as the file may since have moved."""
        cited = {r.source: self.passages[int(r.source)] for r in reading.relations}
        relations = (r.model_copy(update={"source": cited[r.source].id}) for r in reading.relations)
        return Related(
            entities=tuple(e.model_copy(update={"file": self.file}) for e in reading.entities),
            relations=tuple(relations),
            audience=self.passages[0].audience,
            part=self.digest,
            file=self.file,
            sources=tuple(cited.values()),
        )


class Documents:
    def __init__(self, collections: Iterable[Searchable], history: EventLog, kept: Kept) -> None:
        self.collections = [c for c in collections if c.kind == "document"]
        self._history, self._kept = history, kept

    @cached_property
    def parts(self) -> list[Part]:
        parts: list[Part] = []
        for collection in self.collections:
            paths = {file.name: file.path for file in collection.files}
            groups: list[tuple[str, list[Source]]] = []
            size = 0
            for passage in collection.passages:
                file, size = passage.source.split(" › ")[0], size + len(passage.text)
                if not groups or groups[-1][0] != file or size > _PART_CHARACTERS:
                    groups.append((file, []))
                    size = len(passage.text)
                groups[-1][1].append(passage)
            parts += (Part(file, paths.get(file, Path()), tuple(own)) for file, own in groups)
        return parts

    def recall(self) -> None:
        """Record the parts that were read before, by any run or question."""
        read = self._kept.parts()
        for part in self.parts if read else ():
            is_due = part.digest in read and not self.is_read(part)
            if is_due and (reading := self._kept.reading(part.digest, part.path)):
                self._history.record(part.placed(reading), part.key)

    def keep(self, part: Part, reading: Related) -> None:
        self._kept.keep(reading.model_copy(update={"part": part.digest}), part.path)
        self._history.record(part.placed(reading), part.key)

    def is_read(self, part: Part) -> bool:
        return bool(self._history.find(Related, part.key))

    def changed(self) -> set[str]:
        """The parts that the run has read, and that their files no longer hold."""
        read = [reading for reading in self._history.all(Related) if reading.part]
        now = {part.digest: part.file for part in self.parts} if read else {}
        files = {part.file for part in self.parts} if read else set()
        return {r.part for r in read if r.file in files and r.part not in now}

    def about(self, queries: Sequence[str]) -> list[Part]:
        """Those that hold each query's words, or else come nearest, the best for each first."""
        ranked = [
            [c.source(p).id for p in c.with_phrases([q], _PASSAGES) or c.search(q, _PASSAGES)]
            for q in queries
            for c in self.collections
        ]
        holders = {passage.id: part for part in self.parts for passage in part.passages}
        found = (holders[id] for id in chain(*zip_longest(*ranked)) if id in holders)
        return list({part.digest: part for part in found}.values())
