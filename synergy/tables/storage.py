"""A sheet as an SQLite table, and the SQL for a query. Names never enter it, nor do values."""

import math
import secrets
import sqlite3
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from synergy.reading.content import Sheet
from synergy.tables.profile import Field, TableProfile, profile
from synergy.tables.query import Condition, Group, Query

MAX_COLUMNS = 1000
_FEW_NUMBERS = 12
_SQL = {
    "count": "count(*)",
    "share": "total({0}) FILTER (WHERE {1} AND {2}), total({0}) FILTER (WHERE {1})",
    "distinct": "count(DISTINCT {})",
    "sum": "exact_sum({})",
    "mean": "exact_sum({0}) / count({0})",
    "median": "median({})",
    "nps": "100 * (total({0} >= 9) - total({0} <= 6)) / count({0})",
    "min": "min({})",
    "max": "max({})",
}


def save(db: sqlite3.Connection, locator: str, sheet: Sheet) -> TableProfile:
    found = profile(sheet, locator, f"sheet_{secrets.token_hex(8)}")
    columns = ", ".join(f"c{field.position} COLLATE NOCASE" for field in found.fields)
    db.execute(f"CREATE TABLE {found.stored} ({columns})")
    marks = ", ".join("?" * len(found.fields))
    db.executemany(f"INSERT INTO {found.stored} VALUES ({marks})", sheet.rows)
    return found


def drop(db: sqlite3.Connection, profile: TableProfile) -> None:
    db.execute(f"DROP TABLE {profile.stored}")


def add_functions(db: sqlite3.Connection) -> None:
    for name, function in (("exact_sum", math.fsum), ("median", statistics.median)):
        db.create_aggregate(name, 1, lambda function=function: _Aggregate(function))  # type: ignore[misc]


class _Aggregate:
    def __init__(self, function: Callable[[list[float]], float]) -> None:
        self._function, self._values = function, list[float]()

    def step(self, value: float | None) -> None:
        self._values += [] if value is None else [value]

    def finalize(self) -> Any:
        return self._function(self._values) if self._values else None


@dataclass(frozen=True, eq=False)
class Table:
    profile: TableProfile
    select: Callable[..., list[tuple[Any, ...]]]
    audience: tuple[str, ...] = ()

    def compute(self, query: Query) -> list[Group]:
        """Every group, in the query's order or else in their own."""
        by = query.by
        if by and by.kind == "number" and by.distinct > _FEW_NUMBERS and not _is_label(by):
            groups = [g for band in self._bands(by) for g in self._groups(query, None, *band)]
            groups = [group for group in groups if group.rows]
        else:
            groups = self._groups(query, by)
        if query.order or (by and by.kind == "text"):
            known = [group for group in groups if group.value is not None]
            return sorted(known, key=lambda g: g.value or 0, reverse=query.order != "lowest")
        return groups

    def count_of(self, field: Field, *where: Condition) -> int:
        """How many different values the field has in those rows."""
        return int(self.compute(Query("distinct", field, where))[0].value or 0)

    def values_in(self, text: str, field: Field) -> list[str]:
        """The field's values that occur in the text."""
        cell, stored = f"c{field.position}", self.profile.stored
        found = f"SELECT DISTINCT {cell} FROM {stored} WHERE instr(lower(?), lower({cell}))"
        return [value for (value,) in self.select(f"{found} LIMIT 1000", text)]

    def _groups(self, query: Query, by: Field | None, *band: Condition) -> list[Group]:
        where, values = _clause((*query.where, *band))
        outcome, outcome_values = _clause(query.outcome)
        cell = f"c{query.field.position}" if query.field else "1"
        needed = [cell, *(f"c{c.field.position}" for c in query.outcome if c.values)]
        known = " AND ".join(f"{name} IS NOT NULL" for name in needed)
        size = 4 if query.yearly else 7
        key = f"c{by.position}" if by else "NULL"
        key = f"substr({key}, 1, {size})" if by and by.kind == "date" else key
        figures = _SQL[query.measure].format(cell, known, outcome)
        rows = self.select(
            f"SELECT {key}, count(*), count(*) FILTER (WHERE {known}), {figures} "
            f"FROM {self.profile.stored} WHERE {where}{' GROUP BY 1 ORDER BY 1' * bool(by)}",
            *outcome_values,
            *values,
        )
        # A group's own value says more than the condition that it was one of several.
        common = [
            c
            for c in query.where
            if c.field != by or c.op != "=" or (by.kind == "date" and len(str(c.values[0])) != size)
        ]
        groups = []
        for label, matching, used, value, *whole in rows:
            own = (
                [Condition(by, "blank") if label is None else Condition(by, "=", (label,))]
                if by
                else band
            )
            group = Group((*common, *own), value, used, matching - used)
            if whole:
                share = 100 * value / whole[0] if whole[0] else None
                group = replace(group, value=share, part=value, whole=whole[0])
            groups.append(group)
        return groups

    def _bands(self, field: Field) -> list[list[Condition]]:
        """Quartiles, cut at round numbers."""
        cell = f"c{field.position}"
        cells = self.select(f"SELECT {cell} FROM {self.profile.stored} WHERE {cell} IS NOT NULL")
        cuts = sorted({float(f"{q:.2g}") for q in statistics.quantiles([c for (c,) in cells])})
        above = [[], *([Condition(field, ">", (cut,))] for cut in cuts)]
        up_to = [*([Condition(field, "<=", (cut,))] for cut in cuts), []]
        return [low + high for low, high in zip(above, up_to, strict=True)]


def _is_label(field: Field) -> bool:
    return field.is_key or field.name.lower().endswith(("year", "id", "week"))


def _clause(conditions: Sequence[Condition]) -> tuple[str, list[float | str]]:
    tests, values = ["1"], list[float | str]()
    for condition in conditions:
        cell, wanted = f"c{condition.field.position}", list(condition.values)
        if condition.field.kind == "date" and wanted:
            start = 6 if str(wanted[0]).startswith("--") else 1
            wanted = [str(value).removeprefix("--") for value in wanted]
            cell = f"substr({cell}, {start}, {len(str(wanted[0]))})"
        marks = ", ".join("?" * len(wanted))
        operator = {
            "=": f"IN ({marks})",
            "!=": f"NOT IN ({marks})",
            "blank": "IS NULL",
            "filled": "IS NOT NULL",
        } | {op: f"{op} ?" for op in (">", ">=", "<", "<=")}
        tests.append(f"{cell} {operator[condition.op]}")
        values += wanted
    return " AND ".join(tests), values
