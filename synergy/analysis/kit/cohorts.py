"""How many of those who start in one period are still there later. No period is cut short."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from synergy.analysis import wording as say
from synergy.analysis.distributions import wilson
from synergy.analysis.kit import units
from synergy.analysis.kit.measures import Measure, dates_of, is_an_ending, spans
from synergy.analysis.kit.periods import Periods, day_of, periods
from synergy.records.findings import SHARE, Curve, Finding, Group
from synergy.tables.database import Database
from synergy.tables.schema import Column, Table, identifier

_MOST_PERIODS = 26
_MOST_AGES = 12
_FEWEST = 20


@dataclass(frozen=True)
class Activity:
    """A table in which each row says that a unit did something at some time."""

    table: Table
    unit: Column
    when: Column
    cut: Periods

    @property
    def active(self) -> str:
        unit, when = self.unit.sql, self.when.sql
        return (
            "WITH _active AS (SELECT *, min(_period) OVER (PARTITION BY _id) AS _cohort "
            f"FROM (SELECT DISTINCT {unit} AS _id, {self.cut.of(when)} AS _period "
            f"FROM {self.table.sql} WHERE {unit} NOTNULL AND {when} NOTNULL))"
        )


def activity(table: Table, db: Database, period: str = "", unit: str = "") -> Activity | None:
    people = [c for c in units.actors(table) if units.likeness_to_people(c) > 0]
    actor = table.column(unit) if unit else next(iter(people), None)
    when = next((c for c in dates_of(table) if actor and c not in units.owned(table, actor)), None)
    if actor and when and (cut := periods(table, when, db, _MOST_PERIODS, period)):
        return Activity(table, actor, when, cut)
    return None


def returning(a: Activity, db: Database) -> list[Finding]:
    """A unit's cohort is the period of its first row, and it is back in any period with a row."""
    period, noun = a.cut.unit, units.noun_of(a.unit)
    query = (
        f"{a.active} SELECT _cohort AS cohort, age, count_if(_period = _cohort + age * INTERVAL 1 "
        f"{period}) AS kept, count_if(_period = _cohort) AS n FROM _active, "
        f"range({_MOST_AGES + 1}) AS ages(age) WHERE _cohort + age * INTERVAL 1 {period} <= "
        f"'{a.cut.last}' GROUP BY 1, 2 ORDER BY 1, 2"
    )
    verbs = f"come back in the {period} after their first", f"in {period} {{}}"
    return _retention(db.rows(query), a.cut, a.when, noun, verbs, query)


def newcomers(a: Activity) -> tuple[Table, list[Measure]]:
    """One row for each unit whose next period is over, with what it was at first."""
    traits, period = units.traits(a.table, a.unit, []), a.cut.unit
    name, after = f"next-{period} retention", f"_cohort + INTERVAL 1 {period}"
    cells = "".join(f", min(e.{c.sql}) AS {c.sql}" for c in traits)
    select = (
        f"{a.active}, _back AS (SELECT _id, _cohort, bool_or(_period = {after}) AS _is "
        f"FROM _active WHERE {after} <= '{a.cut.last}' GROUP BY 1, 2), "
        f"_first AS (SELECT {a.unit.sql} AS _id, min({a.when.sql}) AS _at FROM {a.table.sql} "
        f"GROUP BY 1) SELECT _id AS {a.unit.sql}, "
        f"_cohort AS {a.when.sql}, _is AS {identifier(name)}{cells} FROM _back JOIN _first USING "
        f"(_id) JOIN {a.table.sql} AS e ON e.{a.unit.sql} = _id AND e.{a.when.sql} = _at "
        "GROUP BY 1, 2, 3"
    )
    # The first period also has those who were there before the table starts.
    measure = Measure(name, name, (name,), f"{identifier(name)}::INT", SHARE, skips_first=True)
    columns = [a.when, *traits, units.outcome(name)]
    return units.one_each(a.table, a.unit, columns, select), [measure]


def open_spans(table: Table, db: Database) -> list[tuple[Column, Column]]:
    """Each start date with an end date that is blank until it ends."""
    return [(a, b) for a, b in spans(table, db) if b.filled < 0.98 * a.filled]


def staying(
    table: Table, start: Column, end: Column, db: Database, period: str = ""
) -> list[Finding]:
    """Each row's time is counted from its own start."""
    if not (cut := periods(table, start, db, 2 * _MOST_PERIODS, period)):
        return []
    step, today = f"INTERVAL 1 {cut.unit}", max(day_of(start.high), day_of(end.high))
    if end.filled and today > day_of(start.high) and _is_planned(table, start, end, db):
        today = day_of(start.high)
    query = (
        f"SELECT {cut.of(start.sql)} AS cohort, _age AS age, count_if(_age = 0 OR "
        f"{end.sql} IS NULL OR {end.sql} > {start.sql} + _age * {step}) AS kept, "
        f"count(*) AS n FROM {table.sql}, range({_MOST_AGES + 1}) AS ages(_age) "
        f"WHERE {cut.of(start.sql)} + (_age + 1) * {step} <= DATE '{today}' + 1 "
        "GROUP BY 1, 2 ORDER BY 1, 2"
    )
    state = "are still there" if is_an_ending(end.name) else f"have no {end.name}"
    verbs = f"{state} one {cut.unit} after {start.name}", f"after {{}} {cut.unit}s"
    return _retention(db.rows(query), cut, start, table.noun, verbs, query)


def _is_planned(table: Table, start: Column, end: Column, db: Database) -> bool:
    """A few ends lie far past every start, so they had not yet come when the table was saved."""
    ((late,),) = db.rows(f"SELECT avg(({end.sql} > '{start.high}')::INT) FROM {table.sql}")
    return bool(late < 0.2)


def _retention(
    cells: Sequence[tuple[date, int, int, int]],
    cut: Periods,
    by: Column,
    noun: str,
    verbs: tuple[str, str],
    query: str,
) -> list[Finding]:
    """From each cohort's (start, age, kept, size). An age counts those that have passed it."""
    groups = []
    for age in sorted({cell[1] for cell in cells}):
        due = [cell for cell in cells if cell[1] == age]
        kept, n = sum(cell[2] for cell in due), sum(cell[3] for cell in due)
        level = Group(name=f"{cut.unit} {age}", value=kept / n, interval=wilson(kept, n), n=n)
        groups += [level] * (n >= _FEWEST)
    if len(groups) < 2 or all(group.value in (0, 1) for group in groups):
        return []
    curves = []
    for start in sorted({cell[0] for cell in cells}):
        own = [cell for cell in cells if cell[0] == start]
        values = tuple(kept / n for _, _, kept, n in own)
        curves += [Curve(name=cut.name(start), values=values, n=own[0][3])] * (len(own) > 1)
    first, oldest = groups[1], len(groups) - 1
    gist = f"{say.percent(first.value)} of {noun} {verbs[0]}"
    ages = [age for age in dict.fromkeys([min(4, oldest), oldest]) if age > 1]
    later = "".join(f", {say.percent(groups[age].value)} {verbs[1].format(age)}" for age in ages)
    return [
        Finding(
            kind="cohort",
            text=f"{gist}{later}. That is over {say.counted(first.n, noun)} in "
            f"{say.counted(len(curves), 'cohorts')}, without the {cut.unit}s that are not over.",
            gist=gist,
            measure="retention",
            label=f"retention, by the {cut.unit} of starting",
            by=by.name,
            value=first.value,
            interval=first.interval,
            n=first.n,
            noun=noun,
            unit=SHARE,
            groups=tuple(groups),
            curves=tuple(curves),
            query=query,
        )
    ]
