"""A sheet's rows in the catalog, so that a table still answers while its folder is away."""

import secrets
import sqlite3
from collections.abc import Callable
from typing import Any

from synergy.reading.content import Column, Sheet
from synergy.records import Record

MAX_COLUMNS = 1000


class KeptTable(Record):
    locator: str
    stored: str
    """The SQLite table."""
    fields: tuple[Column, ...]

    def sheet(self, select: Callable[[str], list[tuple[Any, ...]]]) -> Sheet:
        rows = select(f"SELECT * FROM {self.stored} ORDER BY rowid")
        return Sheet(self.fields, tuple(rows), self.locator.partition(" › sheet ")[2])


def keep(db: sqlite3.Connection, locator: str, sheet: Sheet) -> KeptTable:
    kept = KeptTable(locator=locator, stored=f"sheet_{secrets.token_hex(8)}", fields=sheet.columns)
    places = range(len(sheet.columns))
    db.execute(f"CREATE TABLE {kept.stored} ({', '.join(f'c{n}' for n in places)})")
    db.executemany(
        f"INSERT INTO {kept.stored} VALUES ({', '.join('?' for _ in places)})", sheet.rows
    )
    return kept
