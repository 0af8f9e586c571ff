"""What a careful analyst does with a table before anyone asks: check it, then compare."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from synergy.analysis import checks, comparing, robustness, segments
from synergy.analysis.design import Experiment, resolve
from synergy.analysis.kit.themes import all_themes
from synergy.analysis.metrics import Metric, read_metric
from synergy.analysis.units import Units
from synergy.errors import InputError
from synergy.records.findings import Design, Finding, Study
from synergy.tables.database import Database
from synergy.tables.schema import Table, listed
from synergy.text.words import spaced

_MOST_TABLES = 10
_MOST_TURNED = 3


def study(db: Database, design: Design, goal: str = "") -> Study:
    """An experiment if the design names its arms, else what stands out. Raises InputError."""
    if design.by or design.control:
        return _experiment(resolve(design, db), db)
    if extra := design.given.keys() - {"table", "metrics", "names"}:
        flag = min(extra).replace("_", "-").removesuffix("s")
        raise InputError(f"--{flag} is for comparing arms. Pass --by or --control with it.")
    tables = [db.table(design.table)] if design.table else db.whole
    found: list[Finding] = []
    for table in _having(design.metrics, tables)[:_MOST_TABLES]:
        metrics = [read_metric(m, table) for m in design.metrics] or _by_goal(table, goal)
        described = _described(table, db, metrics)
        found += all_themes(table, db)
        found += [*described, *_stamped(_reversed_gaps(described, table, db), table)]
    notes = [f"Only the first {_MOST_TABLES} tables were studied."] * (len(tables) > _MOST_TABLES)
    return Study(findings=numbered(_nearest_first(found, goal)), notes=tuple(notes))


def study_within(db: Database, design: Design, where: str) -> Study:
    """Of the rows that meet a SQL condition. Each finding says which those are."""
    if not where:
        return study(db, design)
    if design.by or design.control:
        part = _experiment(resolve(design, db, where), db)
    else:
        whole = db.table(design.table) if design.table else _having(design.metrics, db.whole)[0]
        table = db.within(whole, where)
        metrics = [read_metric(metric, table) for metric in design.metrics]
        part = Study(findings=tuple(_described(table, db, metrics)))
    worded = (f.model_copy(update={"text": f"Only where {where}: {f.text}"}) for f in part.findings)
    return part.model_copy(update={"findings": tuple(worded)})


def numbered(findings: Iterable[Finding], start: int = 1) -> tuple[Finding, ...]:
    return tuple(f.model_copy(update={"id": f"F{n}"}) for n, f in enumerate(findings, start))


def _described(table: Table, db: Database, metrics: list[Metric]) -> list[Finding]:
    return _stamped(segments.describe(table, db, metrics), table)


def _experiment(e: Experiment, db: Database) -> Study:
    units = Units(e, db)
    comparisons = comparing.compare(units)
    found = [
        *(comparing.finding(c, e) for c in comparisons),
        *checks.split(comparisons, units),
        *checks.rows_and_units(units),
        *robustness.reversals(comparisons, units),
        *robustness.outliers(comparisons, units),
        *robustness.long_tails(comparisons, units),
        *checks.unsteady(comparisons, units),
        *checks.few_events(comparisons, units),
        *checks.blanks(units),
        *(comparing.power(comparisons, e) if e.is_randomised else ()),
    ]
    findings = numbered(_stamped(sorted(found, key=_rank), e.table))
    return Study(findings=findings, design=e.design, reading=_reading(e))


def _reversed_gaps(described: Sequence[Finding], table: Table, db: Database) -> Iterator[Finding]:
    """Of the leading gaps between two groups, those that go the other way like for like."""
    pairs = [f for f in described if f.direction and f.by and table.column(f.by).distinct == 2]
    for f in pairs[:_MOST_TURNED]:
        other = next(group.name for group in f.groups if group.name != f.group)
        names = {value: f"{f.by} = {value}" for value in (other, str(f.group))}
        design = Design(table=table.name, by=f.by or "", metrics=(f.measure,), names=names)
        with suppress(InputError):  # The table may not be one that a comparison can take.
            units = Units(resolve(design, db), db)
            c, *_ = comparing.compare(units)
            found = (r for r in robustness.reversals([c], units) if not r.group)
            yield from islice((r for r in found if (r.value or 0) * c.difference.value < 0), 1)


def _rank(finding: Finding) -> tuple[int, float]:
    """Faults, what decides, what is wrong, the other measures, and the checks that passed."""
    if finding.kind == "quality":
        return {"fault": 0, "warning": 4, "ok": 7}[finding.severity], 0
    if finding.kind == "segment":
        return 6, 2
    if finding.role == "other":
        return 5 + (not finding.direction), finding.p or 0
    return 1 if finding.direction else 2 + (finding.role == "guardrail"), finding.p or 0


def _reading(e: Experiment) -> str:
    def measures(role: str) -> str:
        return listed(
            m.name + " (lower is better)" * m.lower_is_better for m in e.metrics if m.role == role
        )

    design, control, where = e.design, e.arms[0], f"column {e.by.name} of {e.table.locator}"
    if not e.is_randomised:
        parts = [f"The groups are in {where}, and each is set against {control}."]
        parts += ["Without a randomised control, there is no verdict."]
    else:
        way = "" if design.lower_is_better else ", where higher is better"
        guarded = f"{measures('guardrail')} must not get worse" if design.guardrails else ""
        parts = [f"The arms are in {where}, with {control} as the control."]
        parts += [
            f"The decision rests on {measures('primary')}{way}{guarded and f', and {guarded}'}."
        ]
    parts += [
        design.margin and f"A loss of up to {design.margin} is accepted.",
        design.weight and f"Rows are weighted by {design.weight}.",
        design.pre and f"Results are adjusted for {design.pre} (CUPED).",
        "Each row holds totals." * bool(design.totals),
    ]
    return " ".join(filter(None, parts))


def _having(metrics: Sequence[str], tables: list[Table]) -> list[Table]:
    """The tables that have these measures. If none has, the first, so that it can say why."""
    return [t for t in tables if all(t.find(metric) for metric in metrics)] or tables[:1]


def _by_goal(table: Table, goal: str) -> list[Metric]:
    return sorted(segments.measures_of(table), key=lambda m: -_closeness(goal, m.label))


def _nearest_first(findings: list[Finding], goal: str) -> list[Finding]:
    """The groups that differ, those on the goal's measure first. Then the rest."""
    differing = [finding for finding in findings if finding.direction]
    near = {finding.label: _closeness(goal, finding.label) for finding in differing}
    differing.sort(key=lambda finding: near[finding.label] < max(near.values()))
    return [*differing, *(finding for finding in findings if not finding.direction)]


def _closeness(goal: str, label: str) -> float:
    if not goal:
        return 0
    from synergy.models.embedder import similarity

    return similarity(goal, spaced(label))


def _stamped(findings: Iterable[Finding], table: Table) -> list[Finding]:
    about = {"table": table.locator, "digest": table.digest, "audience": table.audience}
    return [finding.model_copy(update=about) for finding in findings]
