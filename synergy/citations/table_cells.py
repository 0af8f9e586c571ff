"""Figures about a table, computed again when a claim names them."""

from collections.abc import Iterable

from synergy.analysis.database import Database
from synergy.citations.cells import Cells
from synergy.records import Source


class TableCells(Cells):
    def __init__(self, db: Database, sources: Iterable[Source] = ()) -> None:
        super().__init__(sources)
        self._db = db
