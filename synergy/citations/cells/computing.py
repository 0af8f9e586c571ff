"""One table's figures for some of its rows, each with the query that gives it again."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from synergy.analysis.estimates import Difference, Method, Sample, estimate
from synergy.analysis.structure import count_column
from synergy.citations.cells import wording
from synergy.citations.cells.cell import Cell, Name, Statistic, between, doubts
from synergy.citations.cells.gathering import CURRENCIES
from synergy.models.embedder import similarity
from synergy.records import Source, content_id
from synergy.records.findings import SHARE
from synergy.tables.database import Database
from synergy.tables.schema import Column, Table, literal
from synergy.text.words import spaced, words

Groups = tuple[Name, ...]
_SQL: dict[Statistic, str] = {
    "mean": "avg({})",
    "median": "median({})",
    "sum": "sum({})",
    "min": "min({})",
    "max": "max({})",
    "distinct": "count(DISTINCT {})",
}
_COUNTS = ("count", "frequency", "number of people")
_MOST_WEIGHT = 5_000_000


class Computer:
    """Each result is kept. Two threads may work one out at once, and get the same."""

    def __init__(self, table: Table, db: Database) -> None:
        self.table, self._db = table, db
        self._rows_of = cache(db.rows)
        self.levels = cache(self._levels)
        self.gaps = cache(self._gaps)

    @cached_property
    def key(self) -> Column | None:
        """The column that names each row."""
        ids = (c for c in self.table.columns if c.is_name and c.distinct == self.table.rows)
        return next(ids, None)

    @cached_property
    def names(self) -> list[Name]:
        found = []
        for c in self.table.columns:
            found += [Name(c.name)] * (c != self.key and not c.doubt)
            if c.type == "VARCHAR" or c.is_flag or (c.is_grouping and c.type == "BIGINT"):
                found += (self.name_of(c, value) for value in c.values if c != self.key)
        return found

    def name_of(self, column: Column, value: Any) -> Name:
        """Yes and No go by the column's name, even beside a third value."""
        is_plain = column.is_flag or str(value).lower() in ("yes", "no")
        is_yes = value == column.yes if column.is_flag else str(value).lower() == "yes"
        return Name(column.name, str(value), is_yes if is_plain else None)

    def keyed(self, text: str) -> Name | None:
        """The row whose key it is."""
        if not self.key:
            return None
        name = Name(self.key.name, text)
        return name if self._rows_of(f"SELECT 1 FROM {self._from((name,))} LIMIT 1") else None

    def row(self, key: Name) -> list[Cell]:
        columns = [c for c in self.table.columns if c != self.key]
        query = f"SELECT {', '.join(c.sql for c in columns) or 1} FROM {self._from((key,))}"
        held = list(zip(columns, self._rows_of(query)[0], strict=False))
        also = tuple(name for c, v in held if (name := self.name_of(c, v)) in self.names)
        cells = (
            Cell(self._source(query), float(v), Name(c.name), "value", _unit(c), (key,), also=also)
            for c, v in held
            if c.is_number and not c.is_flag and v is not None
        )
        return list(map(self._cited, cells))

    def _levels(self, measure: Name | None, groups: Groups) -> list[Cell]:
        """With no measure, how many rows there are."""
        is_weight = self._weight and measure == Name(self._weight.name)
        cells = []
        if self._weight and not (measure or groups):
            query = f"SELECT count(*) FROM {self.table.sql}"
            cells.append(self._cited(Cell(self._source(query), self.table.rows, None, "count")))
        if self._weight and self._rows == self.table.sql and not is_weight:
            return cells  # It is unclear whether a row stands for one or for many.
        if not measure:
            return [self._cell("count(*)", None, "count", groups), *cells]
        column = self.table.column(measure.column)
        if measure.value or column.is_flag:
            return self._shares(measure, groups)
        kinds: list[Statistic] = [*_SQL] if column.is_measure else ["distinct"]
        cells = [self._cell(_SQL[kind].format(column.sql), measure, kind, groups) for kind in kinds]
        return [cell for cell in cells if np.isfinite(cell.value)]

    def _shares(self, measure: Name, groups: Groups) -> list[Cell]:
        test, column = self._test(measure), self.table.column(measure.column)
        share = self._cell(f"avg(({test})::INT)", measure, "share", groups)
        if not np.isfinite(share.value):
            return []
        # Another may count the blanks in.
        share = replace(share, slack=share.value * (1 - column.filled / self.table.rows))
        level = estimate(self._sample(share), "share")
        return [share, *map(self._cited, doubts(share, level.interval() if level else None))]

    def _gaps(self, arm: Cell, control: Cell) -> list[Cell]:
        query = f"SELECT ({arm.source.query}) AS level, ({control.source.query}) AS against"
        cells = [replace(cell, source=self._source(query)) for cell in between(arm, control)]
        methods: dict[Statistic, Method] = {"share": "share", "mean": "ratio", "median": "median"}
        if cells and (method := methods.get(arm.statistic)):
            samples = self._sample(control), self._sample(arm)
            was, now = (estimate(sample, method) for sample in samples)
            if was and now:
                d = Difference(was, now)
                cells += doubts(cells[0], d.interval(), d.p)
        return list(map(self._cited, cells))

    def _cell(self, sql: str, measure: Name | None, statistic: Statistic, groups: Groups) -> Cell:
        query = f"SELECT {sql} FROM {self._from(groups, measure)}"
        ((value,),) = self._rows_of(query)
        unit = SHARE if statistic == "share" else ""
        if measure and statistic not in ("share", "count", "distinct"):
            unit = _unit(self.table.column(measure.column))
        number = np.nan if value is None else float(value)
        cell = Cell(self._source(query), number, measure, statistic, unit, groups, noun=self._noun)
        return self._cited(cell)

    def _cited(self, cell: Cell) -> Cell:
        """With a source that says just this."""
        text = wording.quoted(cell) if np.isfinite(cell.value) else ""
        own = {"text": text, "id": content_id(self.table.digest, cell.source.query, text)}
        return replace(cell, source=cell.source.model_copy(update=own))

    def _source(self, query: str) -> Source:
        table = self.table
        return Source(
            id="", kind="table", source=table.locator, text="", query=query, audience=table.audience
        )

    def _sample(self, cell: Cell) -> Sample:
        assert cell.measure
        column = self.table.column(cell.measure.column)
        value = f"({self._test(cell.measure)})::INT" if cell.statistic == "share" else column.sql
        rows = self._from(cell.groups, cell.measure)
        top, times = self._db.arrays(
            f"SELECT v::DOUBLE AS v, count(*)::DOUBLE AS n FROM (SELECT {value} AS v FROM {rows}) "
            "WHERE v NOTNULL GROUP BY 1"
        ).values()
        return Sample(top, np.ones(len(top)), times)

    def _test(self, name: Name) -> str:
        column = self.table.column(name.column)
        if column == self.key:
            return f"{column.sql}::VARCHAR = {literal(name.value)}"
        value = next((v for v in column.values if str(v) == name.value), column.yes)
        return f"{column.sql} = {literal(value)}"

    def _from(self, groups: Groups, measure: Name | None = None) -> str:
        is_weight = self._weight and measure == Name(self._weight.name)
        rows = self.table.sql if is_weight else self._rows
        return f"{rows} WHERE {' AND '.join(map(self._test, groups))}" if groups else rows

    @cached_property
    def _weight(self) -> Column | None:
        return count_column(self.table, self._db)

    @cached_property
    def _rows(self) -> str:
        """A table that says how often each row came is read with each that many times."""
        weight = self._weight
        if not weight or weight.high * self.table.rows > _MOST_WEIGHT:
            return self.table.sql
        said = spaced(weight.name).lower()
        if similarity(said, "amount of money") > max(similarity(said, one) for one in _COUNTS):
            return self.table.sql
        return f"(SELECT *, unnest(range({weight.sql})) FROM {self.table.sql})"

    @cached_property
    def _noun(self) -> str:
        if self._rows != self.table.sql:
            return ""
        name = " ".join(words(spaced(self.key.name))) if self.key else ""
        noun = name.removesuffix("id").strip() if name.endswith("id") else ""
        return f"{noun}s" if len(noun) > 3 else ""  # A shorter one is seldom a word.


def _unit(column: Column) -> str:
    said = words(spaced(column.name))
    signs: Iterator[str] = (CURRENCIES[word] for word in said if word in CURRENCIES)
    return column.unit or next(signs, "%" * bool({"pct", "percent"} & set(said)))
