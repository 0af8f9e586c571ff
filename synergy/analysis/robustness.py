"""Whether a result survives without its extreme values, as a median, and within groups.

A reversal breaks the test if the arms have a different mix of groups and, like for like, the result
turns or vanishes. The arm may itself have set a column of numbers or of yes and no, so within one
of those only a turn counts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from synergy.analysis import wording as say
from synergy.analysis.checks import BROKEN, independence, quality
from synergy.analysis.comparing import Comparison, atom, finding, gap, on, shown
from synergy.analysis.estimates import ALPHA, Difference, Method, Numbers, Sample, estimate, pooled
from synergy.analysis.metrics import Metric
from synergy.analysis.units import Units
from synergy.records.findings import Finding, Group
from synergy.tables.schema import Column, listed, literal

_GAP = 3
_DEVIATIONS = 8
_COVERED = 0.7


def outlier_bounds(values: Numbers) -> tuple[float, float] | None:
    """The range of all but a few values that stand far apart. A long, smooth tail has none."""
    if len(values) < 10:
        return None
    far = np.sort(np.abs(values - (middle := float(np.median(values)))))[::-1]
    most = max(len(values) // 100, 2)
    for k in np.flatnonzero((far[:most] > _GAP * far[1 : most + 1]) & (far[1 : most + 1] > 0))[
        ::-1
    ]:
        if far[k] > _DEVIATIONS * np.sqrt(np.mean(far[k + 1 :] ** 2)):
            kept = values[np.abs(values - middle) < far[k]]
            return float(kept.min()), float(kept.max())
    return None


def outliers(comparisons: Sequence[Comparison], units: Units) -> Iterator[Finding]:
    for metric, group in groupby(comparisons, lambda c: c.metric):
        found = list(group)
        samples = [found[0].samples[0].sample, *(c.samples[1].sample for c in found)]
        values = np.concatenate([sample.top for sample in samples])
        is_mean = units.method(metric) == "ratio" and not metric.is_share
        if is_mean and (bounds := outlier_bounds(values)):
            yield _outliers(found, values, bounds, units)


def _outliers(
    found: Sequence[Comparison], values: Numbers, bounds: tuple[float, float], units: Units
) -> Finding:
    e, metric, (low, high) = units.experiment, found[0].metric, bounds
    unit, extreme = metric.unit, values[(values < low) | (values > high)]
    worst = float(extreme[np.abs(extreme - np.median(values)).argmax()])
    pairs = []
    for c in found:
        whole = _difference([arm.sample for arm in c.samples], "ratio")
        rest = without_outliers(c, bounds)
        if whole and rest:
            # The same correction as the whole result had.
            times = c.p_adjusted / c.difference.p if 0 < c.p_adjusted < 1 else 1
            pairs.append(
                (c, whole, rest, shown(whole, whole.p * times) != shown(rest, rest.p * times))
            )
    turned = [c for c, _, _, turns in pairs if turns]
    nearest = high if worst > high else low
    how_many = f"{len(extreme):,} outliers, as far out as" if len(extreme) > 1 else "one outlier,"
    text = (
        f"There {'are' if len(extreme) > 1 else 'is'} {how_many} {say.level(worst, unit)}"
        f"{_whose(worst, metric, units)}, in {e.called(metric)}. The next "
        f"{'highest' if worst > high else 'lowest'} is {say.level(nearest, unit)}."
    )
    if pairs:
        c, whole, rest, _ = max(pairs, key=lambda p: (p[3], abs(p[1].value - p[2].value)))
        text += (
            f" Without {'it' if len(extreme) == 1 else 'them'}, the change with {e.called(c.arm)} "
            f"is {say.change(rest.value, unit)} ({say.p_value(rest.p)}) in place of "
            f"{say.change(whole.value, unit)}, which "
            f"{'changes the answer' if turned else 'does not change the answer'}."
        )
    cell, rows = metric.sql, units.rows
    query = f"SELECT * FROM {rows} WHERE {cell} NOT BETWEEN {literal(low)} AND {literal(high)}"
    if units.has_repeats and e.unit:
        query = (
            f"SELECT {e.unit.sql}, sum({cell}) FROM {rows} GROUP BY 1 "
            f"HAVING sum({cell}) NOT BETWEEN {literal(low)} AND {literal(high)}"
        )
    return quality(
        "outliers",
        text,
        query,
        len(values),
        measure=metric.name,
        value=worst,
        unit=unit,
        logic=tuple(atom("hangs_on_outliers", str(c.arm), metric.name) for c in turned),
        undone_by=f"Knowing whether the outliers in {e.called(metric)} are real." * bool(turned),
    )


def without_outliers(c: Comparison, bounds: tuple[float, float]) -> Difference | None:
    (low, high), samples = bounds, (arm.sample for arm in c.samples)
    return _difference([s.where((s.top >= low) & (s.top <= high)) for s in samples], "ratio")


def _whose(value: float, metric: Metric, units: Units) -> str:
    unit = units.experiment.unit
    if not unit or units.has_repeats:
        return ""
    query = f"SELECT min({unit.sql}) FROM {units.rows} WHERE {metric.sql} = {literal(value)}"
    ((found,),) = units.db.rows(query)
    return "" if found is None else f" ({unit.name} {str(found)[:40]})"


def reversals(comparisons: Sequence[Comparison], units: Units) -> Iterator[Finding]:
    for c in (c for c in comparisons if c.metric.role != "other"):
        method = units.method(c.metric)
        whole = _difference([arm.sample for arm in c.samples], method)
        for column in c.samples[0].groups:
            if whole and (found := _within(column, c, whole, units)):
                yield found


def _within(column: Column, c: Comparison, whole: Difference, units: Units) -> Finding | None:
    method, parts, sizes = units.method(c.metric), dict[str, Difference](), []
    for place, value in enumerate(column.values):
        samples = [arm.sample.where(arm.groups[column] == place) for arm in c.samples]
        sizes.append([s.total(s.bottom) if method == "share" else s.times.sum() for s in samples])
        # A group in which the outcome never varies is set by the outcome, not the other way round.
        if (part := _difference(samples, method)) and 0 < part.error < np.inf:
            parts[str(value)] = part
    covered = sum(part.arm.n + part.control.n for part in parts.values())
    if len(parts) < 2 or covered < _COVERED * (whole.arm.n + whole.control.n):
        return None
    sign, like = shown(whole, whole.p), pooled(list(parts.values()))
    is_mixed, is_reversed = independence(sizes) < BROKEN, sign * shown(like, like.p) < 0
    is_gone = sign * like.value < sign * whole.value / 2 and shown(like, like.p) != sign
    if is_mixed and (is_gone if sign else like.p < ALPHA / 5):
        # The arm may itself have set a yes or no, and then the mix should differ.
        is_fault = is_reversed or not (column.is_flag or column.is_number)
        return _mixed(column, c, whole, like, parts, is_fault, units)
    against = {v: d for v, d in parts.items() if sign * shown(d, d.p * len(parts)) < 0}
    is_a_day = units.experiment.design.totals and column.type == "DATE"
    return _against(column, c, against, units) if against and not is_a_day else None


def _mixed(
    column: Column,
    c: Comparison,
    whole: Difference,
    like: Difference,
    parts: dict[str, Difference],
    is_fault: bool,
    units: Units,
) -> Finding:
    e, unit = units.experiment, c.metric.unit
    other_way = [name for name, part in parts.items() if part.value * whole.value < 0]
    verb = "reverses" if whole.value * like.value < 0 else "changes"
    text = (
        f"The result on {e.called(c.metric)} {verb} within groups of {column.name}. Overall, "
        f"the difference for {e.called(c.arm)} is {say.change(whole.value, unit)}"
        + f", yet it goes the other way in {len(other_way)} of "
        f"{len(parts)} groups ({listed(sorted(other_way)[:8])})"
        * bool(other_way)
        + f". The two sides have a different mix of {column.name}, and like for like the "
        f"difference is {gap(like, unit)}."
    )
    return quality(
        "reversal",
        text,
        units.query(c.metric, within=column),
        like.arm.n + like.control.n,
        measure=c.metric.name,
        label=e.called(c.metric),
        by=column.name,
        value=like.value,
        interval=like.interval(),
        p=like.p,
        unit=unit,
        groups=_groups(parts),
        severity="fault" if is_fault and e.is_randomised else "warning",
        undone_by=(
            f"A test whose arms have the same mix of {column.name}. If the arm itself sets "
            f"{column.name}, pass --within {e.by.name}, which checks no groups."
        )
        * e.is_randomised,
    )


def _against(column: Column, c: Comparison, parts: dict[str, Difference], units: Units) -> Finding:
    e, unit = units.experiment, c.metric.unit
    name, part = min(parts.items(), key=lambda pair: pair[1].p)
    return quality(
        "reversal",
        f"The result on {e.called(c.metric)} reverses where {column.name} is {name}: there, "
        f"the difference for {e.called(c.arm)} is {gap(part, unit)}.",
        units.query(c.metric, within=column),
        part.arm.n + part.control.n,
        measure=c.metric.name,
        by=column.name,
        group=name,
        direction="higher" if part.value > 0 else "lower",
        value=part.value,
        interval=part.interval(),
        p=part.p,
        unit=unit,
        undone_by=f"Deciding apart for the {e.noun} whose {column.name} is {name}.",
    )


def _groups(parts: dict[str, Difference]) -> tuple[Group, ...]:
    return tuple(
        Group(name=name, value=d.value, interval=d.interval(), n=round(d.arm.n + d.control.n))
        for name, d in sorted(parts.items())
    )


def _difference(samples: Sequence[Sample], method: Method) -> Difference | None:
    control, arm = (estimate(sample, method) for sample in samples)
    return Difference(control, arm) if control and arm else None


_SKEWED = 1.25
"""A mean of this many times the median says little about a typical unit."""


def long_tails(comparisons: Sequence[Comparison], units: Units) -> Iterator[Finding]:
    """A mean with a long tail, seen in other ways. None of them bears on the verdict."""
    e, named = units.experiment, {c.metric.name for c in comparisons}
    if units.has_repeats or e.weight or e.design.totals:
        return
    for metric, group in groupby(comparisons, lambda c: c.metric):
        if metric.is_share or metric.per or metric.statistic:
            continue
        found = list(group)
        arms = [found[0].samples[0], *(c.samples[1] for c in found)]
        values, label = np.concatenate([arm.sample.top for arm in arms]), e.called(metric)
        others = list[tuple[Comparison, str]]()
        if not e.pre and (bounds := outlier_bounds(values)):
            others += ((c, f"{label} without outliers") for c in _trimmed(found, bounds, units))
        if values.min() >= 0 and values.mean() > _SKEWED * (middle := np.median(values)):
            yield _spread(values, metric, units)
            median = replace(metric, statistic="median", role="other")
            if middle and median.name not in named:
                others += ((c, f"median {label}") for c in on(median, units))
        for c, name in others:
            corrected = replace(c, p_adjusted=min(c.difference.p * (len(comparisons) + 1), 1))
            changes = {"kind": "segment", "role": None, "view_of": metric.name}
            yield finding(corrected, e, name).model_copy(update=changes)


def _trimmed(
    found: Sequence[Comparison], bounds: tuple[float, float], units: Units
) -> Iterator[Comparison]:
    for c in found:
        if rest := without_outliers(c, bounds):
            where = f"{c.metric.sql} BETWEEN {literal(bounds[0])} AND {literal(bounds[1])}"
            query = units.query(c.metric, where=where)
            yield replace(c, metric=replace(c.metric, role="other"), difference=rest, query=query)


def _spread(values: Numbers, metric: Metric, units: Units) -> Finding:
    e, zeros = units.experiment, float(np.mean(values == 0))
    ends = np.quantile(values, [0.25, 0.5, 0.75], method="inverted_cdf")
    low, middle, high = (say.level(float(end), metric.unit) for end in ends)
    parts = [f"{say.percent(zeros)} have 0"] * bool(zeros)
    parts += [f"a quarter have {low} or less"] * bool(ends[0])
    parts += [f"half have {middle} or less"] * bool(ends[1])
    parts += [f"three quarters have {high} or less"] * bool(ends[2])
    return Finding(
        kind="segment",
        text=f"There is a long tail in {e.called(metric)}. Of all {e.noun}, {', '.join(parts)}.",
        measure=metric.name,
        label=e.called(metric),
        value=float(ends[1]),
        n=len(values),
        unit=metric.unit,
        query=f"SELECT avg(({metric.sql} = 0)::INT) AS zeros, quantile_disc({metric.sql}, "
        f"[0.25, 0.5, 0.75]) AS quartiles FROM {units.rows}",
    )
