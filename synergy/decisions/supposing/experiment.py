"""An experiment's findings with supposed figures. Each arm keeps its size and its spread."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from synergy.analysis import checks, comparing
from synergy.analysis.design import MIN_GAIN, Amount, Experiment
from synergy.analysis.distributions import critical, holm, wilson
from synergy.analysis.estimates import ALPHA, Difference, Estimate
from synergy.analysis.metrics import Metric
from synergy.decisions.supposing.reading import GAPS, LEVEL, Change
from synergy.errors import InputError
from synergy.records import SUPPOSITION
from synergy.records.findings import SHARE, Design, Finding, Group
from synergy.tables.schema import Column, Table

_MARK = "Supposed, not measured: "


def supposed_findings(
    findings: Sequence[Finding], design: Design, changes: Sequence[Change]
) -> list[Finding]:
    """Raises InputError if a figure does not fit its measure."""
    passed = {change.item.name for change in changes if change.item.kind == "sound"}
    compared = [f for f in findings if f.kind == "comparison"]
    compared.sort(key=lambda f: f.role == "other")
    moved = [_moved(f, design, changes) for f in compared]
    raw = [new.p if new else f.p or 0 for f, new in zip(compared, moved, strict=True)]
    deciding = sum(f.role != "other" for f in compared)
    adjusted = [*holm(raw[:deciding]), *holm(raw)[deciding:]]
    e = _experiment(design, compared)
    found = [f for f in findings if f.kind != "comparison" and not (f.check in passed and f.logic)]
    for old, new, p in zip(compared, moved, adjusted, strict=True):
        if not new and (p < ALPHA) == bool(old.direction):
            facts = [fact for fact in old.logic if not fact.startswith("p_value(")]
            facts += [_atom("p_value", old, round(p * 10**6))] * bool(facts)
            found.append(old.model_copy(update={"logic": tuple(facts), "p_adjusted": p}))
            continue
        lower = old.measure in design.lower_is_better
        metric = Metric(_column(old.measure, old.unit), None, None, "", old.role or "other", lower)
        d = new or Difference(*(_level(group, old.unit) for group in old.groups))
        c = comparing.Comparison(metric, old.group, cast(Any, ()), d, "", p)
        made = comparing.finding(c, e, old.label)
        is_safe = old.role == "guardrail" and _is_harmless(old, changes) and design.margin
        logic = (*made.logic, *[_atom("within_margin", old)] * bool(is_safe and made.logic))
        found.append(_as_supposed(made, id=old.id, logic=logic))
        if new and d.arm.is_share:
            few = _atom("too_few", old)
            found = [f for f in found if few not in f.logic]
            text = f"There are too few events to trust the result on {old.label}."
            fields = {"measure": old.measure, "group": old.group, "logic": (few,)}
            if d.has_few and made.logic and "few events" not in passed:
                thin = checks.quality("few events", text, "", old.n, **fields)
                found.append(_as_supposed(thin, id=f"{old.id}a"))
    return found


def _moved(f: Finding, design: Design, changes: Sequence[Change]) -> Difference | None:
    """None if nothing is supposed of it."""
    control, arm = levels = [_level(group, f.unit) for group in f.groups]
    own = [c for c in changes if c.item.kind == "level" and c.item.name == f.measure]
    for_control = {_value(c, control, f) for c in own if c.item.role == "control"}
    control = _at(control, next(iter(for_control), control.value))
    on_arm = (c for c in own if c.item.role != "control" and c.item.arm == f.group)
    for_arm = {_value(c, control, f) for c in on_arm}
    arm = _at(arm, next(iter(for_arm), arm.value))
    way, is_harmless = -1 if f.measure in design.lower_is_better else 1, _is_harmless(f, changes)
    if is_harmless and way * (arm.value - control.value) < 0:
        for_arm.add(control.value)
        arm = _at(arm, control.value)
    if len(for_arm) > 1 or len(for_control) > 1:
        raise InputError(f"The suppositions give an arm two figures for {f.label}.")
    return Difference(control, arm) if is_harmless or [control, arm] != levels else None


def _is_harmless(f: Finding, changes: Sequence[Change]) -> bool:
    return ("harmless", f.measure, f.group) in [(i.kind, i.name, i.arm) for i, _, _ in changes]


def _value(change: Change, control: Estimate, f: Finding) -> float:
    item, figure, how = change
    if not figure or (how != LEVEL and item.role == "control"):
        raise InputError(f"Give the figure that {f.label} would have with {item.called}.")
    number, is_share = float(figure.value), f.unit == SHARE
    if how.startswith("percent"):
        value = control.value + GAPS[how] * abs(number * control.value) / 100
    elif figure.unit not in ("", "%" if is_share else f.unit.lower()):
        raise InputError(f"{f.label} is not measured in {figure.unit}.")
    elif how in GAPS:
        value = control.value + GAPS[how] * abs(number) / (100 if is_share else 1)
    elif is_share and not figure.unit and number >= 1:  # It may be a count, or a percentage.
        raise InputError(f"{f.label} is a share. Give it as a percentage, with %.")
    else:
        value = number / 100 if is_share and figure.unit else number
    if is_share and not 0 <= value <= 1:
        raise InputError(f"{f.label} is a share, and must lie between 0% and 100%.")
    return value


def _level(group: Group, unit: str) -> Estimate:
    """The estimate that gave the group's interval."""
    value, n = group.value, group.n
    if not group.interval:
        return Estimate(value, math.inf, n)
    low, high = group.interval
    is_share = unit == SHARE and 0 <= value <= 1
    if is_share and math.isclose(wilson(value * n, n)[1], high, rel_tol=1e-6):
        return Estimate(value, value * (1 - value) / n, n, is_share=True)
    return Estimate(value, ((high - low) / 2 / critical(ALPHA, n - 1)) ** 2, n, freedom=n - 1)


def _at(level: Estimate, value: float) -> Estimate:
    variance = value * (1 - value) / level.n if level.is_share else level.variance
    return replace(level, value=value, variance=variance)


def _experiment(design: Design, compared: Sequence[Finding]) -> Experiment:
    """As much of it as a comparison needs. The table itself may be gone."""
    called = {str(f.group): f.groups[1].name for f in compared}
    control = next((f.groups[0].name for f in compared), "")
    return Experiment(
        design=design.model_copy(update={"names": design.names | called | {control: control}}),
        table=Table(design.table, "", "", 0, ()),
        by=_column(design.by),
        arms=(control, *called),
        metrics=(),
        shares=(),
        unit=None,
        weight=None,
        pre=None,
        within=(),
        margin=Amount.read(design.margin, "--margin") if design.margin else None,
        min_gain=Amount.read(design.min_gain or MIN_GAIN, "--min-gain"),
        needs_min_gain=bool(design.min_gain),
    )


def _column(name: str, unit: str = "") -> Column:
    return Column(name, "VARCHAR", 0, 0, 0, (), None, None, unit)


def _atom(predicate: str, f: Finding, *more: int) -> str:
    return comparing.atom(predicate, str(f.group), f.measure, *more)


def _as_supposed(f: Finding, **fields: object) -> Finding:
    return f.model_copy(update={"text": _MARK + f.text, "table": SUPPOSITION, **fields})
