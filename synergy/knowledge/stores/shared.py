"""An embedded database takes 50 MB or more, so the small graphs of a process share one."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from synergy.knowledge.stores.embedded import Embedded
from synergy.knowledge.stores.engine import Batch
from synergy.knowledge.stores.store import GraphStore
from synergy.records import Table

_SMALL = 2000
_GRAPHS = 50
"""Nothing is deleted. A database takes no more graphs than this, and ends with the last one."""


@dataclass
class _Database:
    engine: Embedded = field(default_factory=Embedded)
    busy: threading.Lock = field(default_factory=threading.Lock)
    opened: int = 0
    closed: int = 0


_current: list[_Database] = []
_lock = threading.Lock()


def embedded_store(claims: int) -> GraphStore:
    """A large graph has a database of its own, since loading it would hold up the others."""
    if claims > _SMALL:
        return GraphStore(Embedded(), "")
    with _lock:
        if not _current or _current[0].opened in (_current[0].closed, _GRAPHS):
            _current[:] = [_Database()]
        database = _current[0]
        database.opened += 1
        scope = str(database.opened)
    return GraphStore(_SharedEngine(database), scope)


class _SharedEngine:
    def __init__(self, database: _Database) -> None:
        self._database, self._is_closed = database, False

    def rows(self, cypher: str, values: Mapping[str, object]) -> list[Any]:
        with self._database.busy:
            return self._database.engine.rows(cypher, values)

    def write(self, batches: Sequence[Batch]) -> None:
        with self._database.busy:
            self._database.engine.write(batches)

    def table(self, cypher: str, values: Mapping[str, object], most: int, seconds: float) -> Table:
        raise NotImplementedError("Cypher from outside would see the other graphs.")

    def close(self) -> None:
        with _lock, self._database.busy:
            if not self._is_closed:
                self._database.closed, self._is_closed = self._database.closed + 1, True
                if self._database.closed == self._database.opened:
                    self._database.engine.close()
