"""The kit's parts on one table: each alone, and all together as the playbook uses them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from synergy.analysis.kit import cohorts, funnels, levels, units
from synergy.analysis.kit.goal import ABOUT, Goal
from synergy.analysis.kit.measures import (
    COUNT,
    Measure,
    is_an_ending,
    measures_of,
    of_metric,
    read_measure,
)
from synergy.analysis.kit.periods import DAYS
from synergy.analysis.kit.search import EVERY_PART, Found, search, stamped
from synergy.analysis.metrics import Metric
from synergy.errors import InputError
from synergy.records.findings import Finding
from synergy.tables.database import Database
from synergy.tables.schema import Table, listed

_FUNNEL = ("conversion", "where people drop off", "a funnel")
_RETENTION = ("retention", "churn", "whether people come back")


def segments(table: Table, metric: Metric | str, db: Database) -> list[Finding]:
    """The groups that differ in one measure, best first, and then its level."""
    return _on(table, [metric], db, ("segments",)).findings


def drivers(table: Table, metric: Metric | str, db: Database) -> list[Finding]:
    """The same, ranked by what is left of each gap with the other columns held fixed."""
    return _on(table, [metric], db, ("segments", "drivers")).findings


def trend(table: Table, metric: Metric | str, db: Database) -> list[Finding]:
    """How one measure has changed over time, if it has, and then its level."""
    if not any(column.role == "date" for column in table.columns):
        raise InputError(f"A trend needs a column of dates, and {table.locator} has none.")
    return _on(table, [metric], db, ("trends",)).findings


def funnel(table: Table, db: Database, steps: Sequence[str] = (), unit: str = "") -> list[Finding]:
    """The steps, and then the groups that get through one more or less often."""
    if not (found := funnels.find(table, db, steps, unit)):
        raise InputError(
            f"No steps follow one another in {table.locator}. A funnel needs a row for each event, "
            "with who did it, when and what. If it has those, name the steps."
        )
    return _funnel(found, db, 1).findings


def retention(table: Table, db: Database, period: str = "", unit: str = "") -> list[Finding]:
    """From a log of events, or from a start date and an end date."""
    if period not in ("", *DAYS):
        raise InputError(f"The period must be {listed(DAYS, 'or')}.")
    found = _returning(table, db, 1, period, unit).findings
    for start, end in cohorts.open_spans(table, db)[:1] * (not found):
        found = [stamped(f, table) for f in cohorts.staying(table, start, end, db, period)]
    if not found:
        raise InputError(
            f"{table.locator} shows no retention. That needs two whole periods, and either a row "
            "for each visit with who and when, or a start date and an end date."
        )
    return found


def explore(table: Table, db: Database, goal: Goal, metrics: Sequence[Metric | str] = ()) -> Found:
    """With `metrics`, only those."""
    found = _on(table, metrics, db, EVERY_PART, goal) if metrics else _everything(table, db, goal)
    return found + Found(levels=[stamped(f, table) for f in levels.flaws(table, db)])


def _on(
    table: Table,
    metrics: Sequence[Metric | str],
    db: Database,
    parts: Sequence[str],
    goal: Goal | None = None,
) -> Found:
    wanted: dict[str, list[Measure]] = {}
    for metric in metrics:
        read = (
            read_measure(metric, table, db) if isinstance(metric, str) else of_metric(metric, table)
        )
        for measure in read:
            wanted.setdefault(_owner(measure, table), []).append(measure)
    found = Found()
    for owner, measures in wanted.items():
        rows = units.by_owner(table, table.column(owner)) if owner else table
        found += search(rows, db, goal or Goal(""), measures, parts=parts)
    return found


def _owner(measure: Measure, table: Table) -> str:
    """The id for which it has one value, so that it counts once for each."""
    owners = {table.column(name).per for name in measure.columns}
    return owners.pop() if len(owners) == 1 else ""


def _everything(table: Table, db: Database, goal: Goal) -> Found:
    if steps := funnels.find(table, db):
        named = [n for n, step in enumerate(steps.steps, 1) if n > 1 and goal.ends_at(str(step))]
        steps = replace(steps, steps=steps.steps[: max(named, default=None)])
    found = _funnel(steps, db, min(goal.on_any(_FUNNEL) + 0.2, 1)) if steps else Found()
    if cohorts.activity(table, db):
        back = _returning(table, db, bearing := goal.on_any(_RETENTION))
        if back.ranked and (
            steps or bearing >= ABOUT or back.ranked[1:] or _fades(back.findings[0])
        ):
            found += back
    for start, end in [s for s in cohorts.open_spans(table, db) if is_an_ending(s[1].name)][:1]:
        staying = (stamped(f, table) for f in cohorts.staying(table, start, end, db))
        found += Found([(3 * goal.on_any(_RETENTION), finding) for finding in staying])
    for rows, measures in _grains(table, db):
        # In a log, the share of the rows with some value is about clicks, and not about people.
        offered = [m for m in measures if not (steps and m.is_value and rows is table)]
        found += search(rows, db, goal, offered=offered)
    return found


def _fades(retention: Finding) -> bool:
    """Rows that come at random give a flat curve, which is no news."""
    first, *later = (group.interval or (0, 1) for group in retention.groups[1:])
    return sum(high < first[0] for _, high in later) > len(later) / 2


def _grains(table: Table, db: Database) -> Iterator[tuple[Table, list[Measure]]]:
    """Each measure on the table that has it once for each of its units."""
    measures = [*measures_of(table, db), COUNT]
    for owner in dict.fromkeys(_owner(m, table) for m in measures):
        own = [m for m in measures if _owner(m, table) == owner]
        yield (units.by_owner(table, table.column(owner)), [*own, COUNT]) if owner else (table, own)


def _funnel(steps: funnels.Funnel, db: Database, bearing: float) -> Found:
    rows, measures = funnels.journeys(steps, db)
    whole = stamped(funnels.funnel(steps, db), steps.table)
    return _under(whole, search(rows, db, Goal(""), measures), bearing)


def _returning(
    table: Table, db: Database, bearing: float, period: str = "", unit: str = ""
) -> Found:
    activity = cohorts.activity(table, db, period, unit)
    if not (activity and (found := cohorts.returning(activity, db))):
        return Found()
    rows, measures = cohorts.newcomers(activity)
    return _under(stamped(found[0], table), search(rows, db, Goal(""), measures), bearing)


def _under(whole: Finding, parts: Found, bearing: float) -> Found:
    """A funnel or a cohort, with the groups that differ in it. A log is about these by nature."""
    bearing = max(bearing, ABOUT)
    own = ((score, f.model_copy(update={"part_of": whole.measure})) for score, f in parts.ranked)
    ranked = [(min(score - 4, 1.4) + 4 * bearing, finding) for score, finding in own]
    outcome = (bearing, whole.measure)
    return replace(parts, ranked=[(1.5 + 4 * bearing, whole), *ranked], levels=[], outcome=outcome)
