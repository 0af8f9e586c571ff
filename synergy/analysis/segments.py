"""For a table with no experiment: each measure's level, and the groups that stand out in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from synergy.analysis import wording as say
from synergy.analysis.checks import quality
from synergy.analysis.comparing import gap, group
from synergy.analysis.estimates import ALPHA, FEWEST, Difference, Method, Sample, estimate
from synergy.analysis.metrics import Metric, of_column
from synergy.analysis.robustness import outlier_bounds
from synergy.analysis.structure import count_column
from synergy.analysis.units import place
from synergy.records.findings import Finding
from synergy.tables.database import Database
from synergy.tables.schema import Column, Table, listed, literal

_MOST_MEASURES = 12
_MOST_GROUPINGS = 20
_MOST_SEGMENTS = 12


@dataclass(frozen=True)
class _Segment:
    finding: Finding
    strength: float
    """The share of the measure's variance that lies between this group and the rest."""


def describe(table: Table, db: Database, measures: Sequence[Metric] = ()) -> list[Finding]:
    """Best first, and within that in the order of `measures`."""
    weight = count_column(table, db)
    metrics = [m for m in measures or measures_of(table) if m.column != weight][:_MOST_MEASURES]
    columns = [c for c in table.columns if c.is_grouping and c != weight][:_MOST_GROUPINGS]
    found, levels, tests = list[_Segment](), list[Finding](), 0
    for metric in metrics:
        by = [c for c in columns if c not in metric.columns]
        sample, places = _sample(metric, by, weight, table, db)
        levels += _overall(metric, sample, weight, table)
        tests += sum(1 if column.distinct == 2 else column.distinct for column in by)
        pairs = zip(by, places, strict=True)
        found += (s for c, p in pairs if (s := _segment(metric, c, sample, p, weight, table)))
    real = [
        s for s in sorted(found, key=lambda s: -s.strength) if (s.finding.p or 0) * tests < ALPHA
    ]
    once: dict[frozenset[object], Finding] = {}  # That a goes with b is said once.
    for finding in (segment.finding for segment in real):
        corrected = finding.model_copy(update={"p_adjusted": (finding.p or 0) * tests})
        once.setdefault(frozenset([finding.measure, finding.by]), corrected)
    return [*list(once.values())[:_MOST_SEGMENTS], *levels, *_quality(table, db)]


def measures_of(table: Table) -> list[Metric]:
    return [of_column(c) for c in table.columns if c.is_measure or c.namesake is not None]


def _method(metric: Metric) -> Method:
    return "share" if metric.is_share else "median" if metric.statistic == "median" else "ratio"


def _value(metric: Metric, weight: Column | None) -> str:
    if metric.statistic == "median":
        return f"median({metric.sql})"
    if metric.per:
        known = f"FILTER ({metric.column.sql} + {metric.per.sql} IS NOT NULL)"
        return f"sum({metric.sql}) {known} / sum({metric.per.sql}) {known}"
    return f"weighted_avg({metric.sql}, {weight.sql})" if weight else f"avg({metric.sql})"


def _sample(
    metric: Metric, by: Sequence[Column], weight: Column | None, table: Table, db: Database
) -> tuple[Sample, list[np.ndarray]]:
    cells = [metric.sql, metric.per.sql if metric.per else "1", weight.sql if weight else "1"]
    known = " AND ".join(f"{cell} IS NOT NULL" for cell in cells)
    parts = [*(f"({c})::DOUBLE" for c in cells), *(f"({place(c, c.values)})::TINYINT" for c in by)]
    named = ", ".join(f"{part} AS _{n}" for n, part in enumerate(parts))
    top, bottom, times, *places = db.arrays(
        f"SELECT {named} FROM {table.sql} WHERE {known}"
    ).values()
    return Sample(top, bottom, times), places


def _overall(
    metric: Metric, sample: Sample, weight: Column | None, table: Table
) -> Iterator[Finding]:
    if not (level := estimate(sample, _method(metric))):
        return
    unit, interval = metric.unit, level.interval()
    ends = " to ".join(say.level(end, unit) for end in interval or ())
    what = metric.label if metric.per or metric.statistic else f"the mean of {metric.label}"
    what = f"the rate of {metric.label}" if metric.column.is_flag and metric.is_share else what
    what = metric.label if metric.is_share and not metric.column.is_flag else what
    rows = say.counted(level.n, "cases" if weight else "rows")
    yield Finding(
        kind="segment",
        text=f"Over {rows}, {what} is {say.level(level.value, unit)}"
        + f" (95% interval {ends})" * bool(ends)
        + ".",
        measure=metric.name,
        label=metric.label,
        value=level.value,
        interval=interval,
        n=round(level.n),
        unit=unit,
        query=f"SELECT {_value(metric, weight)} FROM {table.sql}",
    )
    if not metric.is_share and (bounds := outlier_bounds(sample.top)):
        low, high = bounds
        extreme = sample.top[(sample.top < low) | (sample.top > high)]
        worst = float(extreme[np.abs(extreme - low).argmax()])
        yield quality(
            "outliers",
            f"{metric.column.name} has {say.counted(len(extreme), 'outliers')}, as far out as "
            f"{say.level(worst, unit)}. The rest run from {say.level(low, unit)} to "
            f"{say.level(high, unit)}.",
            f"SELECT * FROM {table.sql} "
            f"WHERE {metric.sql} NOT BETWEEN {literal(low)} AND {literal(high)}",
            level.n,
            measure=metric.name,
            value=worst,
        )


def _segment(
    metric: Metric,
    by: Column,
    sample: Sample,
    places: np.ndarray,
    weight: Column | None,
    table: Table,
) -> _Segment | None:
    """The group that differs most surely from the rest."""
    method, found = _method(metric), {}
    for n, value in enumerate(by.values):
        own = estimate(sample.where(places == n), method)
        others = estimate(sample.where((places != n) & (places >= 0)), method)
        if (
            own
            and others
            and min(own.n, others.n) >= FEWEST
            and (d := Difference(others, own)).error
        ):
            found[value] = d
    if not found:
        return None
    named = [by.yes] if by.is_flag and by.yes in found else found
    best = max(
        named, key=lambda v: (round(abs(found[v].value) / found[v].error, 6), found[v].value)
    )
    d, unit, way = found[best], metric.unit, "higher" if found[best].value > 0 else "lower"
    cell = f"{by.sql} = {literal(best)}"
    is_yes = by.is_flag and best == by.yes
    where = f"With {by.name}" if is_yes else f"Where {by.name} is {best}"
    rest = "without" if is_yes else "elsewhere"
    finding = Finding(
        kind="segment",
        text=f"{where}, {metric.label} is {way} than {rest}: "
        f"{say.level(d.arm.value, unit, d.control.value)} against "
        f"{say.level(d.control.value, unit, d.arm.value)}, {gap(d, unit)}.",
        measure=metric.name,
        label=metric.label,
        by=by.name,
        group=str(best),
        direction="higher" if d.value > 0 else "lower",
        value=d.value,
        interval=d.interval(),
        p=d.p,
        n=round(d.arm.n + d.control.n),
        unit=unit,
        relative=d.relative,
        groups=tuple(group(str(value), part.arm) for value, part in sorted(found.items())),
        query=f"SELECT {cell} AS in_group, count({metric.sql}) AS n, {_value(metric, weight)} "
        f"AS level FROM {table.sql} WHERE {by.sql} IS NOT NULL GROUP BY 1 ORDER BY 1",
    )
    square = (d.value / d.error) ** 2
    return _Segment(finding, square / (square + finding.n))


def _quality(table: Table, db: Database) -> Iterator[Finding]:
    gappy = [column for column in table.columns if column.filled < table.rows]
    counts = ", ".join(f"count(*) - count({column.sql})" for column in gappy or table.columns)
    said = listed(f"{c.name} in {say.counted(table.rows - c.filled, 'rows')}" for c in gappy[:8])
    yield quality(
        "blanks",
        f"Blank cells are left out: {said}." if gappy else f"No cell of {table.locator} is blank.",
        f"SELECT {counts} FROM {table.sql}",
        table.rows,
        value=sum(table.rows - column.filled for column in gappy),
        severity="warning" if gappy else "ok",
    )
    query = f"SELECT {table.rows} - count(*) FROM (SELECT DISTINCT * FROM {table.sql})"
    if any(column.is_name for column in table.columns) and (copies := db.rows(query)[0][0]):
        text = f"Duplicates are counted: {say.counted(copies, 'rows')} equal to another."
        yield quality("duplicates", text, query, table.rows, value=copies)
