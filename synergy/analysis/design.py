"""A design checked against the real table, with what it leaves out filled in."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from synergy.analysis import structure
from synergy.analysis.metrics import Metric, of_column, read_metric
from synergy.errors import InputError
from synergy.records.findings import SHARE, Design
from synergy.tables.database import Database
from synergy.tables.schema import MOST_GROUPS, Column, Table, listed, squeezed
from synergy.text.numbers import read_number

MIN_GAIN = "2%"
_MOST_OTHERS = 8
_MOST_METRICS = 40


@dataclass(frozen=True)
class Amount:
    """`2%` of the control's level, `0.5pt` of a share, or `3` in the measure's own unit."""

    size: float
    mark: str

    @classmethod
    def read(cls, typed: str, flag: str) -> "Amount":
        bare, in_points = re.subn(r" ?(pts?|pp|points?)$", "", typed.lower())
        found = read_number(bare)
        if not (found and 0 < float(found.value) < math.inf) or found.unit not in ("", "%"):
            raise InputError(
                f"{flag} must be above 0, and like 2% (of the control's level), 0.5pt "
                f"(percentage points) or 3 (in the measure's unit), not {typed!r}."
            )
        return cls(float(found.value), "p" if in_points else found.unit)

    def of(self, control: float, unit: str) -> float:
        if self.mark == "%":
            return self.size / 100 * abs(control)
        if not self.mark and unit == SHARE and self.size >= 0.5:
            size = f"{self.size:g}"
            raise InputError(f"On a share, {size} is unclear. Write {size}pt or {size}%.")
        return self.size / 100 if self.mark and unit == SHARE else self.size


@dataclass(frozen=True)
class Experiment:
    design: Design
    """Complete, and in the table's own spellings."""
    table: Table
    by: Column
    arms: tuple[Any, ...]
    """The control first."""
    metrics: tuple[Metric, ...]
    shares: tuple[float, ...]
    """Of the units, as planned for each arm."""
    unit: Column | None
    weight: Column | None
    pre: Column | None
    within: tuple[Column, ...]
    margin: Amount | None
    min_gain: Amount
    needs_min_gain: bool
    """It was stated, so a gain that is surely smaller does not ship."""

    @property
    def is_randomised(self) -> bool:
        return bool(self.design.control)

    @property
    def noun(self) -> str:
        counted = "cases" if self.weight or self.design.totals else "units" if self.unit else "rows"
        return self.design.names.get("units") or counted

    def base_of(self, metric: Metric) -> str:
        """What a measure on rows of totals is counted in, which may not be the test's units."""
        if metric.is_rate and metric.per:
            return metric.per.name.lower()
        return "rows" * bool(self.design.totals)

    def called(self, thing: object) -> str:
        """An arm or a metric, in words."""
        if isinstance(thing, Metric):
            return self._name(thing.name) or thing.label
        is_bare = self.by.is_flag or self.by.is_number or len(str(thing)) < 2
        return self._name(thing) or f"{self.by.name} " * is_bare + str(thing)

    def _name(self, thing: object) -> str:
        names = self.design.names.items()
        return next((name for key, name in names if squeezed(key) == squeezed(thing)), "")

    def margin_on(self, metric: Metric) -> Amount | None:
        """It is for the guardrails or, if there are none, for the primary measures."""
        role = "guardrail" if self.design.guardrails else "primary"
        return self.margin if metric.role == role else None


def merged(read: Design, given: Design) -> Design:
    """What the user has given overrides what a model has read, and what depends on that."""
    if given.settled:
        return given.model_copy(update={"names": read.names | given.names})
    kept = read.given
    if given.by and squeezed(given.by) != squeezed(read.by):
        kept = {key: kept[key] for key in kept.keys() - {"table", "control", "split"}}
    elif given.control and not given.by and read.control and given.control not in read.names:
        kept = {key: kept[key] for key in kept.keys() - {"table", "by", "split"}}
    named = set(map(squeezed, (*given.metrics, *given.guardrails)))
    for role in ("metrics", "guardrails"):
        kept[role] = [m for m in getattr(read, role) if squeezed(m) not in named]
    whole = Design.model_validate(kept | given.given | {"names": read.names | given.names})
    used = set(map(squeezed, (*whole.metrics, *whole.guardrails)))
    used -= set(map(squeezed, (*given.higher_is_better, *given.lower_is_better)))
    lower = (*given.lower_is_better, *(m for m in read.lower_is_better if squeezed(m) in used))
    return whole.model_copy(update={"lower_is_better": lower})


def resolve(design: Design, db: Database, where: str = "") -> Experiment:
    """Raises InputError, with the cause and the choices. `where` is SQL that picks some rows."""
    table, by = _arm_column(design, db)
    if where:
        by = (table := db.within(table, where)).column(by.name)
    _check_arms(by, table)
    control = by.value(design.control) if design.control else by.values[0]
    arms = (control, *sorted(value for value in by.values if value != control))
    named = {
        field: table.column(typed) if (typed := getattr(design, field)) else None
        for field in ("unit", "weight", "pre")
    }
    _check_numbers(named["weight"], named["pre"])
    weight = named["weight"] or structure.count_column(table, db)
    unit = named["unit"] or (None if weight else structure.unit_column(table, by, db))
    are_sums = not (unit or weight) and structure.rows_are_totals(table, by, db)
    metrics, others = _metrics(design, table, {by, unit, weight, named["pre"]})
    totals = False
    if design.totals or (design.totals is None and are_sums):
        metrics, totals = structure.as_rates(metrics, table, by, db, design)
    metrics = _with_directions([*metrics, *others * (not totals)], design, table)
    taken = {
        by,
        weight,
        named["pre"],
        *(c for m in metrics if m.role != "other" for c in m.columns),
    }
    within = [table.column(name) for name in design.within] or structure.groupings(table, taken)
    for column in (column for column in within if not column.values):
        raise InputError(
            f"--within needs a column of groups, and {column.name} has too many values."
        )
    filled = {
        "table": table.name,
        "by": by.name,
        "control": str(control) if design.control else "",
        "metrics": tuple(m.name for m in metrics if m.role == "primary"),
        "guardrails": tuple(m.name for m in metrics if m.role == "guardrail"),
        "lower_is_better": tuple(m.name for m in metrics if m.lower_is_better),
        "higher_is_better": tuple(m.name for m in metrics if _is_among(m, design.higher_is_better)),
        "weight": weight.name if weight else "",
        "unit": unit.name if unit else "",
        "totals": totals,
    }
    return Experiment(
        design=design.model_copy(update=filled),
        table=table,
        by=by,
        arms=arms,
        metrics=tuple(metrics),
        shares=_shares(design.split, by, arms),
        unit=unit,
        weight=weight,
        pre=named["pre"],
        within=tuple(within),
        margin=Amount.read(design.margin, "--margin") if design.margin else None,
        min_gain=Amount.read(design.min_gain or MIN_GAIN, "--min-gain"),
        needs_min_gain=bool(design.min_gain),
    )


def check_named(design: Design, db: Database) -> None:
    """Of a design that a model will complete: whatever it names must be there."""
    tables = [db.table(design.table)] if design.table else db.whole
    if design.by or design.control:
        table, by = _arm_column(design, db)
        _check_arms(by, table)
        control, tables = by.value(design.control) if design.control else by.values[0], [table]
        _shares(design.split, by, (control, *(value for value in by.values if value != control)))
    ways = (*design.lower_is_better, *design.higher_is_better)
    for typed in (*design.metrics, *design.guardrails, *ways):
        read_metric(typed, next((table for table in tables if _has(table, typed)), tables[0]))
    for typed in filter(None, (design.weight, design.pre, design.unit, *design.within)):
        next((table for table in tables if table.find(typed)), tables[0]).column(typed)
    for flag, typed in (("--margin", design.margin), ("--min-gain", design.min_gain)):
        Amount.read(typed or MIN_GAIN, flag)


def _check_arms(by: Column, table: Table) -> None:
    if by.distinct < 2:
        raise InputError(f"{by.name} has one arm only, {by.low}. A comparison needs two or more.")
    if by.distinct > MOST_GROUPS:
        raise InputError(
            f"{by.name} has {by.distinct:,} different values, and arms can be {MOST_GROUPS} at "
            f"most. {_choices(table)}"
        )


def _arm_column(design: Design, db: Database) -> tuple[Table, Column]:
    def fitting(tables: list[Table]) -> list[tuple[Table, Column]]:
        if design.by:
            return [(t, c) for t in tables if (c := t.find(design.by))]
        pairs = [(t, c) for t in tables for c in t.columns if c.distinct <= MOST_GROUPS]
        return [(t, c) for t, c in pairs if design.control and c.find(design.control) is not None]

    tables = [db.table(design.table)] if design.table else db.whole
    found, wanted = fitting(tables), [*design.metrics, *design.guardrails]
    found = [(t, c) for t, c in found if all(_has(t, typed) for typed in wanted)] or found
    found = [(t, c) for t, c in found if design.by or all(t.find(w) != c for w in wanted)]
    if len(found) == 1:
        return found[0]
    if len({table.name for table, _ in found}) > 1:
        names = listed(dict.fromkeys(table.name for table, _ in found), "or")
        raise InputError(f"Several tables could hold the arms. Pass --table with {names}.")
    if found:
        names = listed((column.name for _, column in found), "or")
        raise InputError(f"Several columns have the value {design.control}. Pass --by {names}.")
    if design.by and len(tables) == 1:
        tables[0].column(design.by)
    what = f"the column {design.by!r}" if design.by else f"the arm {design.control!r}"
    cause = f"No table has {what}." if design.by or design.control else "Pass --by or --control."
    raise InputError(" ".join([cause, *map(_choices, tables[:5])]))


def _has(table: Table, typed: str) -> bool:
    try:
        return bool(read_metric(typed, table))
    except InputError:
        return False


def _choices(table: Table) -> str:
    columns = (f"{c.name} ({listed(c.values)})" for c in table.columns if c.is_grouping)
    return f"In {table.locator}, the arms could be in {listed(columns, 'or') or 'no column'}."


def _check_numbers(weight: Column | None, pre: Column | None) -> None:
    if weight and not (weight.is_number and weight.low >= 0):
        raise InputError(f"The weights in {weight.name} must be numbers, and none below 0.")
    if pre and not (pre.is_number or pre.is_flag):
        raise InputError(f"The pre-period column {pre.name} must hold numbers, or yes and no.")


def _metrics(
    design: Design, table: Table, taken: set[Column | None]
) -> tuple[list[Metric], list[Metric]]:
    """Those that decide, and the others."""
    spare = [of_column(c) for c in table.columns if c.is_measure and c not in taken]
    guardrails = [read_metric(typed, table) for typed in design.guardrails]
    primary = [read_metric(typed, table) for typed in design.metrics]
    for metric in (m for m in (*primary, *guardrails) if m.column in taken):
        raise InputError(f"{metric.column.name} is part of the design, so it cannot be a measure.")
    if both := {m.name for m in primary} & {m.name for m in guardrails}:
        raise InputError(f"{min(both)} cannot be both a primary measure and a guardrail.")
    primary = primary or [m for m in spare if all(m.column != g.column for g in guardrails)]
    if not primary and not design.metrics:
        primary = structure.lone_outcome(table, taken)
    if not 0 < len(primary) + len(guardrails) <= _MOST_METRICS:
        found = f"{len(primary) or 'no'} columns of numbers, or of yes and no"
        doubts = "".join(f" {c.name} is left as text. {c.doubt}" for c in table.columns if c.doubt)
        raise InputError(
            f"{table.locator} has {found}.{doubts or ' Name the measure with --metric.'}"
        )
    for column in (m.column for m in primary if m.column.is_flag and m.column.distinct == 1):
        if column.filled < table.rows and len(primary) == 1:
            raise InputError(f"{column.name} has only {column.low} and blanks. Fill in the blanks.")
    named = [replace(m, role="primary") for m in primary]
    named += [replace(m, role="guardrail") for m in guardrails]
    once = {metric.name: metric for metric in named}
    used = {column for metric in named if metric.per for column in metric.columns}
    others = [m for m in spare if m.name not in once and m.column not in used]
    return list(once.values()), others[:_MOST_OTHERS]


def _with_directions(metrics: list[Metric], design: Design, table: Table) -> list[Metric]:
    def spelt(named: Sequence[str]) -> tuple[str, ...]:
        """As the measure itself is read, so that `sold=yes` is `sold`."""
        return tuple(
            read_metric(t, table).name if "=" in t and _has(table, t) else t for t in named
        )

    ways = {way: spelt(getattr(design, way)) for way in ("lower_is_better", "higher_is_better")}
    design = design.model_copy(update=ways)
    for way, named in (("lower", design.lower_is_better), ("higher", design.higher_is_better)):
        for typed in (t for t in named if not any(_is_among(m, [t]) for m in metrics)):
            known = listed(metric.name for metric in metrics)
            raise InputError(f"--{way}-is-better names {typed!r}, but the measures are {known}.")
    found = [replace(m, lower_is_better=_is_among(m, design.lower_is_better)) for m in metrics]
    for metric in (m for m in found if m.lower_is_better and _is_among(m, design.higher_is_better)):
        raise InputError(f"Lower and higher cannot both be better for {metric.name}.")
    return found


def _is_among(metric: Metric, typed: Sequence[str]) -> bool:
    names = {metric.name, metric.column.name, f"mean({metric.name})"}
    return not set(map(squeezed, names)).isdisjoint(map(squeezed, typed))


def _shares(split: str, by: Column, arms: tuple[Any, ...]) -> tuple[float, ...]:
    """From `90/10`, the control first, or from `a=90,b=10`."""
    parts = [part.strip().rpartition("=") for part in re.split(r"[,;/:]", split)] if split else []
    named = [by.value(name) if name else None for name, _, _ in parts]
    try:
        sizes = [float(size.rstrip("% ")) for _, _, size in parts] or [1.0] * len(arms)
        if any(name is not None for name in named):
            sizes = [sizes[named.index(arm)] for arm in arms]
        elif len(set(sizes[1:])) > 1:  # The order of the other arms would be a guess.
            raise ValueError
        if len(sizes) != len(arms) or not all(0 < size < math.inf for size in sizes):
            raise ValueError
    except ValueError:
        example = ",".join(f"{arm}={round(100 / len(arms))}" for arm in arms)
        raise InputError(f"--split needs a share for each arm, as in {example}.") from None
    return tuple(size / sum(sizes) for size in sizes)
