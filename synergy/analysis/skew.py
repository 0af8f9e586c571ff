"""A mean with a long tail, seen in other ways. None of them bears on the verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from synergy.analysis import wording as say
from synergy.analysis.comparing import Comparison, finding, on
from synergy.analysis.estimates import Numbers
from synergy.analysis.metrics import Metric
from synergy.analysis.robustness import outlier_bounds, without_outliers
from synergy.analysis.sql import literal
from synergy.analysis.units import Units
from synergy.records.findings import Finding

_SKEWED = 1.25
"""A mean of this many times the median says little about a typical unit."""


def views(comparisons: Sequence[Comparison], units: Units) -> Iterator[Finding]:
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
