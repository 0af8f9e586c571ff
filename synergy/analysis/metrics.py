"""A measure as users write it: `paid`, `status=won`, `sales/visits`, `median(x)` or `sum(x)`."""

import re
from dataclasses import dataclass, replace
from typing import Any

from synergy.errors import InputError
from synergy.records.findings import SHARE, MetricRole
from synergy.tables.schema import Column, Table, listed, literal


@dataclass(frozen=True)
class Metric:
    column: Column
    event: Any = None
    """For a share, the value that counts."""
    per: Column | None = None
    statistic: str = ""
    """`median`, or `sum` over a unit's rows."""
    role: MetricRole = "other"
    lower_is_better: bool = False
    is_rate: bool = False
    """On rows of totals: hits out of trials."""
    is_per_row: bool = False
    """It was written as `mean(x)`."""

    @property
    def name(self) -> str:
        name = self.column.name
        if self.per or self.statistic:
            return f"{name}/{self.per.name}" if self.per else f"{self.statistic}({name})"
        is_plain = self.event is None or (self.column.is_flag and self.event == self.column.yes)
        return name if is_plain else f"{name}={self.event}"

    @property
    def label(self) -> str:
        name = self.column.name
        if self.per:
            return f"{name} per {self.per.name}"
        if self.statistic:
            return f"{'total' if self.statistic == 'sum' else 'median'} {name}"
        return name if self.name == name else f"the share with {name} = {self.event}"

    @property
    def is_share(self) -> bool:
        return self.event is not None and not (self.per or self.statistic)

    @property
    def unit(self) -> str:
        return SHARE if self.is_share or self.is_rate else self.column.unit

    @property
    def sql(self) -> str:
        """Its number for one row."""
        cell = self.column.sql
        if self.event is None or (self.column.is_flag and self.event == 1):
            return f"{cell}::INT" if self.column.type == "BOOLEAN" else cell
        return f"({cell} = {literal(self.event)})::INT"

    @property
    def columns(self) -> list[Column]:
        return [self.column, self.per] if self.per else [self.column]


def read_metric(typed: str, table: Table) -> Metric:
    if column := table.find(typed):
        return of_column(column)
    if called := re.fullmatch(r"(median|sum|mean)\s*\((.+)\)", typed, re.I):
        inner, how = read_metric(called[2].strip(), table), called[1].lower()
        if not (inner.per or inner.statistic):
            return replace(inner, statistic=how * (how != "mean"), is_per_row=how == "mean")
    for mark in re.finditer("[=/]", typed):
        left, right = table.find(typed[: mark.start()]), typed[mark.end() :].strip()
        if left and mark[0] == "=":
            return Metric(left, left.value(right))
        if left:
            top, per = of_column(left), table.column(right)
            if not per.is_number:
                raise InputError(f"{per.name} does not hold numbers, so it cannot divide.")
            return Metric(left, top.event, per)
    return of_column(table.column(re.split("[=/]", typed)[0].strip()))


def of_column(column: Column) -> Metric:
    if column.doubt:
        raise InputError(f"The column {column.name} cannot be measured. {column.doubt}")
    if column.is_flag or column.is_number:
        return Metric(column, column.yes if column.is_flag else None)
    if column.namesake is not None:
        return Metric(column, column.namesake)
    choices = listed((f"{column.name}={value}" for value in column.values), "or")
    advice = f"Say which value counts: {choices}." if choices else "Measure another."
    raise InputError(f"The column {column.name} does not hold numbers, or yes and no. {advice}")
