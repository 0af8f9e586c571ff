"""An experiment's rows as units: those that count, their numbers, and the SQL for both."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from synergy.analysis.design import Experiment
from synergy.analysis.estimates import Method, Sample
from synergy.analysis.metrics import Metric, of_column
from synergy.errors import InputError
from synergy.tables.database import Database
from synergy.tables.schema import Column, literal


@dataclass(frozen=True)
class Arm:
    sample: Sample
    groups: dict[Column, Any]
    """For each column that results are checked within, each unit's place among its values."""


class Units:
    """Rows with no arm, copies of a unit's one row, and units in two arms are left out."""

    def __init__(self, experiment: Experiment, db: Database) -> None:
        self.experiment, self.db = experiment, db
        table, by, unit = experiment.table, experiment.by, experiment.unit
        self.copies = self.crossed = 0
        self.has_repeats = False
        self.rows = table.sql
        """The SQL of the rows that count."""
        where = [f"{by.sql} IS NOT NULL"] * (by.filled < table.rows)
        if unit and unit.distinct < unit.filled:
            self.crossing = (
                f"SELECT {unit.sql} FROM {table.sql} WHERE {unit.sql} IS NOT NULL "
                f"GROUP BY 1 HAVING count(DISTINCT {by.sql}) > 1"
            )
            self.crossed = self._count(f"({self.crossing})")
            where += [f"({unit.sql} IN ({self.crossing})) IS NOT TRUE"] * bool(self.crossed)
        if where:
            self.rows = f"(SELECT * FROM {table.sql} WHERE {' AND '.join(where)})"
        if unit and unit.distinct < unit.filled:
            self._find_repeats(unit)

    def _find_repeats(self, unit: Column) -> None:
        different = f"(SELECT DISTINCT * FROM {self.rows})"
        query = f"SELECT count({unit.sql}) - count(DISTINCT {unit.sql}), count(*) FROM {different}"
        ((extra, rows),) = self.db.rows(query)
        self.has_repeats = extra > 0
        # Where a unit often has several rows, two equal ones may both be real.
        if extra <= 0.01 * rows and (copies := self._count(self.rows) - rows):
            self.copies, self.rows = copies, different

    def _count(self, rows: str) -> int:
        return int(self.db.rows(f"SELECT count(*) FROM {rows}")[0][0])

    @property
    def _has_counts(self) -> bool:
        """Whole weights say how often a row came. Others say how much it matters."""
        return bool(self.experiment.weight and self.experiment.weight.type == "BIGINT")

    @property
    def _unit(self) -> str:
        """A row with no id is a unit of its own."""
        unit = self.experiment.unit
        assert unit
        is_whole = unit.filled == self.experiment.table.rows
        return unit.sql if is_whole else f"coalesce({unit.sql}::VARCHAR, uuid()::VARCHAR)"

    def method(self, metric: Metric) -> Method:
        if metric.statistic == "median":
            if self.has_repeats or (self.experiment.weight and not self._has_counts):
                raise InputError(f"{metric.name} needs one row per unit, and whole weights.")
            return "median"
        is_plain = not self.has_repeats and (self._has_counts or not self.experiment.weight)
        return "share" if metric.is_rate or (metric.is_share and is_plain) else "ratio"

    @property
    def widest(self) -> Column:
        """For rows of totals, the largest count that a measure is divided by."""
        return max((m.per for m in self.experiment.metrics if m.per), key=lambda c: c.high)

    def sizes(self) -> tuple[list[float], str]:
        """The units in each arm, and the query."""
        e, size = self.experiment, "count(*)"
        if e.design.totals:
            size = f"sum({self.widest.sql})"
        elif e.weight and self._has_counts:
            size = f"sum({e.weight.sql})"
        elif self.has_repeats:
            size = f"count(DISTINCT {self._unit})"
        query = f"SELECT {e.by.sql}, {size} AS n FROM {self.rows} GROUP BY 1 ORDER BY 1"
        found = dict(self.db.rows(query))
        return [float(found.get(arm) or 0) for arm in e.arms], query

    def arms(self, metric: Metric) -> list[Arm]:
        e, cells = self.experiment, {"top": metric.sql}
        cells["bottom"] = metric.per.sql if metric.per else "1"
        if e.weight and not self._has_counts:
            cells = {name: f"{e.weight.sql} * {cell}" for name, cell in cells.items()}
        same = {"times": e.weight.sql if e.weight and self._has_counts else "1"}
        same["before"] = f"coalesce({of_column(e.pre).sql}::DOUBLE, 'nan')" if e.pre else "0"
        within = e.within if metric.role != "other" else ()
        for n, column in enumerate(within):
            same[f"group{n}"] = place(column, column.values)
        if self.has_repeats:
            cells = {name: f"sum({cell})" for name, cell in cells.items()}
            cells |= {"bottom": "1"} if metric.statistic == "sum" else {}
            same = {name: f"min({cell})" for name, cell in same.items()}
        numbers = ", ".join(f"({cell})::DOUBLE AS _{name}" for name, cell in (cells | same).items())
        found = self.db.arrays(
            f"SELECT {place(e.by, e.arms)} AS _arm, {numbers} FROM {self.rows}"
            f"{self._known(metric)}{f' GROUP BY 1, {self._unit}' if self.has_repeats else ''}"
        )

        def arm(kept: Any) -> Arm:
            own = {name: np.asarray(values)[kept] for name, values in found.items()}
            before = own["_before"] if e.pre else None
            sample = Sample(own["_top"], own["_bottom"], own["_times"], before)
            return Arm(sample, {c: own[f"_group{n}"] for n, c in enumerate(within)})

        return [arm(found["_arm"] == n) for n in range(len(e.arms))]

    def query(
        self, metric: Metric, *, slope: float = 0, within: Column | None = None, where: str = ""
    ) -> str:
        """For each arm: its units, the measure, and its difference from the control."""
        e, rows = self.experiment, f"{self.rows}{self._known(metric, where)}"
        cell, times = metric.sql, f"{e.weight.sql} * " if e.weight else ""
        size = f"sum({e.weight.sql})" if e.weight and self._has_counts else "count(*)"
        size = f"count(DISTINCT {self._unit})" if self.has_repeats else size
        if metric.statistic == "median":
            value = f"median({cell})"
            rows = f"(SELECT *, unnest(range({e.weight.sql})) FROM {rows})" if e.weight else rows
            size = "count(*)"
        elif metric.per:
            value = f"sum({times}{cell}) / sum({times}{metric.per.sql})"
            size = f"sum({metric.per.sql})" if metric.is_rate else size
        elif metric.statistic == "sum" and self.has_repeats:
            value = f"sum({times}{cell}) / {size}"
        else:
            value = f"weighted_avg({cell}, {e.weight.sql})" if e.weight else f"avg({cell})"
        if slope and e.pre:
            value += f" - {slope!r} * {self._shift(e.pre, rows)}"
        keys = ", ".join(column.sql for column in (within, e.by) if column)
        control = f"max({value}) FILTER ({e.by.sql} = {literal(e.arms[0])})"
        over = f"OVER ({f'PARTITION BY {within.sql}' if within else ''})"
        return (
            f"SELECT {keys}, {size} AS n, {value} AS level, {value} - {control} {over} "
            f"AS difference FROM {rows} GROUP BY {keys} ORDER BY {keys}"
        )

    def _shift(self, pre: Column, rows: str) -> str:
        """How far an arm stood from the whole before the test."""
        cell, weight = of_column(pre).sql, self.experiment.weight
        times = weight.sql if weight and self._has_counts else "1"
        if self.has_repeats:
            raise InputError("--pre needs one row per unit.")
        mean = f"(SELECT weighted_avg({cell}, {times}) FROM {rows})"
        return f"weighted_avg(coalesce({cell} - {mean}, 0), {times})"

    def _known(self, metric: Metric, *more: str) -> str:
        e = self.experiment
        needed = [c for c in (*metric.columns, e.weight) if c and c.filled < e.table.rows]
        tests = [*(f"{column.sql} IS NOT NULL" for column in needed), *filter(None, more)]
        return f" WHERE {' AND '.join(tests)}" if tests else ""


def place(column: Column, values: tuple[Any, ...]) -> str:
    """The SQL for the position of a cell among the values, or -1."""
    cases = " ".join(f"WHEN {literal(value)} THEN {n}" for n, value in enumerate(values))
    return f"CASE {column.sql} {cases} ELSE -1 END"
