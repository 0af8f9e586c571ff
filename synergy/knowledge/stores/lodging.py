"""An embedded database takes 50 MB or more, so the small graphs of a process lodge in one."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from synergy.knowledge.stores.embedded import Embedded
from synergy.knowledge.stores.engine import Batch
from synergy.knowledge.stores.store import GraphStore
from synergy.records import Table

_SMALL = 2000
_ROOMS = 50
"""Nothing is deleted. A database takes no more graphs than this, and ends with the last one."""


@dataclass
class _House:
    engine: Embedded = field(default_factory=Embedded)
    busy: threading.Lock = field(default_factory=threading.Lock)
    arrived: int = 0
    left: int = 0


_houses: list[_House] = []
_door = threading.Lock()


def embedded_store(claims: int) -> GraphStore:
    """A large graph has a database of its own, since loading it would hold up the others."""
    if claims > _SMALL:
        return GraphStore(Embedded(), "")
    with _door:
        if not _houses or _houses[0].arrived in (_houses[0].left, _ROOMS):
            _houses[:] = [_House()]
        house = _houses[0]
        house.arrived += 1
        scope = str(house.arrived)
    return GraphStore(_Lodger(house), scope)


class _Lodger:
    def __init__(self, house: _House) -> None:
        self._house, self._has_left = house, False

    def rows(self, cypher: str, values: Mapping[str, object]) -> list[Any]:
        with self._house.busy:
            return self._house.engine.rows(cypher, values)

    def write(self, batches: Sequence[Batch]) -> None:
        with self._house.busy:
            self._house.engine.write(batches)

    def table(self, cypher: str, values: Mapping[str, object], most: int, seconds: float) -> Table:
        raise NotImplementedError("Cypher from outside would see the other graphs.")

    def close(self) -> None:
        with _door, self._house.busy:
            if not self._has_left:
                self._house.left, self._has_left = self._house.left + 1, True
                if self._house.left == self._house.arrived:
                    self._house.engine.close()
