"""What a careful analyst does with a table before anyone asks: check it, then compare."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from synergy.analysis import checks, comparing, robustness
from synergy.analysis.design import Experiment, resolve
from synergy.analysis.kit.explore import explore
from synergy.analysis.kit.goal import ABOUT, SAYING, Goal, is_a_voice
from synergy.analysis.kit.joins import across, keyed
from synergy.analysis.kit.search import Found, stamped
from synergy.analysis.kit.themes import all_themes
from synergy.analysis.units import Units
from synergy.errors import InputError
from synergy.records.findings import Design, Finding, Study
from synergy.tables.database import Database
from synergy.tables.schema import Table, listed

Part = Callable[..., list[Finding]]
"""It takes a `table` and a `db`."""

_MOST_TABLES = 10
_MOST_TURNED = 3
_MOST_FINDINGS = 16
_FEW_COLUMNS = 10
_TELLING = 1.5
"""The score of a sure, large gap that has a little to do with the goal."""


def study(db: Database, design: Design, goal: str = "") -> Study:
    """An experiment if the design names its arms, else what stands out. Raises InputError."""
    if design.by or design.control:
        return _experiment(resolve(design, db), db)
    if extra := design.given.keys() - {"table", "metrics", "names", "settled"}:
        flag = min(extra).replace("_", "-").removesuffix("s")
        raise InputError(f"--{flag} is for comparing arms. Pass --by or --control with it.")
    tables = [db.table(design.table)] if design.table else db.whole
    found, said, aim = Found(), list[Finding](), Goal(goal)
    for table in _having(design.metrics, tables)[:_MOST_TABLES]:
        own = explore(keyed(table, db), db, aim, design.metrics)
        turned = _stamped(_reversed_gaps(own.findings, table, db), table)
        found += own + Found(levels=turned)
        said += all_themes(table, db) if _wants_themes(own, aim, table) else []
    found += across(db, aim, design.metrics, tables)
    ranked = [finding for _, finding in found.ranked[:_MOST_FINDINGS]]
    ranked = [*said, *ranked] if said and _words_lead(found, aim, tables) else [*ranked, *said]
    notes = [f"Only the first {_MOST_TABLES} tables were studied."] * (len(tables) > _MOST_TABLES)
    return Study(
        findings=numbered([*ranked, *found.levels]),
        notes=tuple(notes),
        outcome=found.outcome[1],
        looked_at=found.looked_at,
    )


def _wants_themes(found: Found, goal: Goal, table: Table) -> bool:
    """Not of the descriptions in a wide table, where the goal is about one of its figures."""
    if len(table.columns) <= _FEW_COLUMNS or found.outcome[0] < ABOUT or not goal.text:
        return True
    texts = [column.name for column in table.columns if column.role == "prose"]
    return bool(texts) and (any(map(is_a_voice, texts)) or goal.on_any(SAYING) >= found.outcome[0])


def _words_lead(found: Found, goal: Goal, tables: Sequence[Table]) -> bool:
    """The goal is about what people say, or there are few figures and they tell little."""
    if not found.ranked or goal.on_any(SAYING) >= max(ABOUT, found.outcome[0] - 0.1):
        return True
    is_narrow = all(len(table.columns) <= _FEW_COLUMNS for table in tables)
    return is_narrow and found.ranked[0][0] < _TELLING


def study_within(db: Database, design: Design, where: str) -> Study:
    """Of the rows that meet a SQL condition. Each finding says which those are."""
    if not where:
        return study(db, design)
    if design.by or design.control:
        part = _experiment(resolve(design, db, where), db)
    else:
        whole = db.table(design.table) if design.table else _having(design.metrics, db.whole)[0]
        table = db.within(whole, where)
        part = Study(findings=tuple(explore(table, db, Goal(""), design.metrics).findings))
    return part.model_copy(update={"findings": _only(where, part.findings)})


def one_part(
    part: Part, db: Database, table: str = "", where: str = "", metrics: Sequence[str] = ()
) -> tuple[Finding, ...]:
    """One of the kit's parts, on the table that is named, or else on the first that suits it."""
    errors = []
    tables = [db.table(table)] if table else sorted(db.whole, key=lambda t: not _has(metrics, t))
    for whole in tables:
        try:
            return _only(where, part(table=db.within(whole, where) if where else whole, db=db))
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _only(where: str, findings: Sequence[Finding]) -> tuple[Finding, ...]:
    opening = f"Only where {where}: " * bool(where)
    return tuple(f.model_copy(update={"text": opening + f.text}) for f in findings)


def numbered(findings: Iterable[Finding], start: int = 1) -> tuple[Finding, ...]:
    return tuple(f.model_copy(update={"id": f"F{n}"}) for n, f in enumerate(findings, start))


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
    gaps = (f for f in described if f.standing and f.group and len(f.groups) == 2)
    pairs = [f for f in gaps if (by := table.find(f.by or "")) and by.distinct == 2]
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
    return [table for table in tables if _has(metrics, table)] or tables[:1]


def _has(metrics: Sequence[str], table: Table) -> bool:
    return all(table.find(metric) or table.find(metric.partition("=")[0]) for metric in metrics)


def _stamped(findings: Iterable[Finding], table: Table) -> list[Finding]:
    return [stamped(finding, table) for finding in findings]
