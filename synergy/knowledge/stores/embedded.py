"""ladybug, in memory, because a file would take only one writing process."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from itertools import count
from typing import Any

from synergy.errors import InputError
from synergy.files import bundled
from synergy.knowledge.stores.store import Batch, GraphStore
from synergy.libraries import loading
from synergy.records import Table

# To MATCH unwound rows, ladybug scans the whole table. So a few go one by one, and many by COPY.
_ONE_BY_ONE = 200
_SMALL = 2000
_GRAPHS = 50
"""Nothing is deleted. A database takes no more graphs than this, and ends with the last one."""


class Embedded:
    def __init__(self) -> None:
        # Left to itself, ladybug loads this with RTLD_GLOBAL, and llama.cpp, loaded later, then
        # binds to its C++ symbols and aborts the process.
        with loading("ladybug"):
            import_module("ladybug._lbug")
            import ladybug

        self._database = ladybug.Database(
            ":memory:", buffer_pool_size=2**31, max_num_threads=1, max_db_size=2**33
        )
        self._copies = count()
        self._connection = ladybug.Connection(self._database)
        self._connection.execute((bundled("kb") / "schema.cypher").read_text("utf-8"))

    def rows(self, cypher: str, values: Mapping[str, object]) -> list[Any]:
        result = self._connection.execute(cypher, dict(values))
        assert not isinstance(result, list)
        return result.get_all()

    def write(self, batches: Sequence[Batch]) -> None:
        for cypher, rows, edge in batches:
            if cypher.startswith("MATCH") and (len(rows) <= _ONE_BY_ONE or not edge):
                for row in rows:
                    self.rows(cypher.replace("row.", "$"), row)
            elif edge:
                columns = ", ".join(f"row.{name}" for name in rows[0])
                # ladybug 0.22 keeps a plan for each text, and a COPY plan used again crashes it.
                name = f"rows{next(self._copies)}"
                self.rows(
                    f"COPY {edge} FROM (UNWIND ${name} AS row RETURN {columns})", {name: rows}
                )
            elif rows:  # ladybug refuses to unwind an empty list.
                self.rows(f"UNWIND $rows AS row {cypher}", {"rows": rows})

    def table(self, cypher: str, values: Mapping[str, object], most: int, seconds: float) -> Table:
        try:
            result = self._connection.execute(cypher, dict(values))
        except RuntimeError as error:
            raise InputError(f"The query failed: {str(error).splitlines()[0]}") from error
        assert not isinstance(result, list)
        rows = [tuple(map(_plain, row)) for row in result.get_n(most)]
        return Table(
            columns=tuple(result.get_column_names()), rows=tuple(rows), cut=result.has_next()
        )

    def close(self) -> None:
        self._connection.close()
        self._database.close()


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        shown = (item for item in value.items() if not item[0].startswith(("_", "synergy_")))
        return {name: _plain(part) for name, part in shown if part is not None}
    if isinstance(value, list):
        return list(map(_plain, value))
    return value if isinstance(value, str | int | float | None) else str(value)


@dataclass
class _Database:
    """One takes 50 MB or more, so the small graphs of a process share it."""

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
