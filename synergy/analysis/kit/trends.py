"""A measure over time: whether it rises or falls, and where that changes.

A trend is a line, a step, a bend or a spell at another level, over whole periods. Newer accounts
have had less time to churn or spend, so against a start date such a measure counts only if it jumps
between older cohorts.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import combinations
from typing import Any

import numpy as np

from synergy.analysis import wording as say
from synergy.analysis.distributions import critical, two_sided
from synergy.analysis.estimates import ALPHA, Numbers
from synergy.analysis.kit.frame import Frame, Lead
from synergy.analysis.kit.goal import accrues
from synergy.analysis.kit.measures import COUNT, Measure
from synergy.analysis.kit.periods import DAYS, Periods, day_of, periods
from synergy.records.findings import Finding, Group
from synergy.tables.schema import Column

_FEWEST = 6
_MOST = 56
_SIDE = 2
_BEYOND_DOUBT = 1e-4
_MOST_CARRIED = 0.5
_A_PARAMETER = 1.5
"""What a shape must gain for each date that it chooses, in units of the information criterion."""


@dataclass(frozen=True)
class Shape:
    kind: str
    """A line, a step to a new level, a bend into a line, or a spell at another level."""
    places: tuple[int, ...]
    curve: Numbers


@dataclass(frozen=True)
class Fit:
    shape: Shape
    change: float
    error: float
    freedom: float
    p: float
    """Corrected for the choice of its dates."""
    before: float


def in_group(frame: Frame, lead: Lead, when: Column) -> Iterator[Lead]:
    """The trend of a group that stands out, unless the other rows go the same way."""
    assert lead.split and lead.finding.group
    place = lead.split.groups.index(lead.finding.group)
    test, where = lead.split.tests[place], f"Where {lead.split.wheres[place]}, "
    for found in trend(frame, lead.measure, when, f" AND {test}"):
        f, others = found.finding, trend(frame, lead.measure, when, f" AND NOT {test}")
        if all(other.finding.direction != f.direction for other in others):
            opening = len(f.label)
            text, gist = (where + f.label + said[opening:] for said in (f.text, f.gist))
            said = {"text": text, "gist": gist, "label": f"{f.label}, w{where[1:-2]}"}
            said |= {"by": lead.split.name, "group": lead.finding.group}
            yield Lead(f.model_copy(update=said), lead.measure, min(found.size, 0.9 * lead.size))


def trend(
    frame: Frame, m: Measure, when: Column, only: str = "", *, is_total: bool = False
) -> Iterator[Lead]:
    """The p-value is not corrected for other measures. `only` is more of the WHERE clause."""
    has_ended = m.span and m.is_share  # That always falls: the new have had less time.
    if has_ended or not (cut := periods(frame.table, when, frame.db, _MOST)):
        return
    is_total, shown = is_total or m == COUNT, m
    if is_total and m.is_level:  # Only the rows of one date add up.
        periods_ = f"count(DISTINCT {cut.of(when.sql)})"
        is_total = frame.db.rows(f"SELECT {periods_} FROM {frame.table.sql}") == [(when.distinct,)]
    times = f" * {frame.weight.sql}" if frame.weight else ""
    level = f"sum({m.top}{times})" if is_total else m.level(frame.weight)
    cells = f"SELECT {cut.of(when.sql)} AS {cut.unit}, count({m.each}) AS n, {level} AS level"
    rows = (
        f"FROM {frame.table.sql} WHERE {cut.whole(when.sql)}{_finished(frame, m, when, cut)}{only} "
        f"GROUP BY 1 HAVING count({m.each}) > 0 ORDER BY 1"
    )
    spread = f"sum(({m.top})::DOUBLE ** 2)" if is_total else f"coalesce(var_samp({m.each}), 0)"
    found = frame.db.rows(f"{cells}, {spread} {rows}")
    if len(found := _with_empty(found, frame, cut) if is_total else found) < _FEWEST:
        return
    starts = [row[0] for row in found]
    sizes, values, spreads = np.array([row[1:] for row in found], float).T
    if not np.isfinite(values).all() or not np.ptp(values):
        return
    frame.look(m, 1, over_time=True)
    elapsed = np.array([(day - starts[0]).days for day in starts], float)
    if is_total:
        # Against the usual one, so that a short month is no dip.
        lengths = np.append(np.diff(elapsed) / DAYS[cut.unit], 1) ** (
            when.distinct > len(found) + 2
        )
        noise = np.maximum(spreads, spreads.mean()) * (m == COUNT or np.ptp(sizes / lengths) > 1)
        fit, usual = best_fit(elapsed, values / lengths, lengths, noise), abs(values.mean())
        what = f"the number of {frame.noun}" if m == COUNT else f"total {m.label}"
        name, unit = m.name if m == COUNT else f"sum({m.name})", m.unit * (not m.is_share)
        shown = replace(m, name=name, label=f"{what} a {cut.unit}", unit=unit, is_total=True)
    else:
        noise = np.maximum(spreads, np.average(spreads, weights=sizes)) / sizes
        fit, usual = (
            best_fit(elapsed, values, sizes, noise),
            math.sqrt(spreads.mean() + values.var()),
        )
    # Having had less time gives a slope, or a drop at the very end. It gives no earlier jump.
    is_jump = fit.shape.kind in ("step", "spell") and fit.shape.places[-1] < len(found) - 3
    if fit.p <= ALPHA and ((is_jump and fit.p < _BEYOND_DOUBT) or not accrues(m, when.name)):
        levels = zip(starts, values, sizes, strict=True)
        groups = [Group(name=cut.name(day), value=value, n=int(n)) for day, value, n in levels]
        about = {"by": when.name, "noun": frame.noun, "query": f"{cells} {rows}"}
        size = abs(fit.change) * fit.shape.curve.std() / (usual or 1)
        yield Lead(_finding(fit, shown, cut, groups).model_copy(update=about), m, min(size, 1))


def _finished(frame: Frame, m: Measure, when: Column, cut: Periods) -> str:
    """Of what began lately only the quick has ended, which would look like a fall."""
    lag, last = m.lag, day_of(when.high)
    if m.span:
        start, end = m.span
        ((lag, last),) = frame.db.rows(
            f"SELECT quantile_disc(date_diff('day', {start.sql}, {end.sql}), 0.95), "
            f"greatest(max({start.sql}), max({end.sql}))::DATE FROM {frame.table.sql}"
        )
    if not lag:
        return f" AND {cut.of(when.sql)} > '{day_of(when.low)}'" * m.skips_first
    latest = last - timedelta(days=lag + DAYS[cut.unit] - 1)
    return f" AND {cut.of(when.sql)} <= '{latest}'"


def _with_empty(found: list[tuple[Any, ...]], frame: Frame, cut: Periods) -> list[tuple[Any, ...]]:
    known = {row[0]: row for row in found}
    every = f"generate_series(DATE '{cut.first}', DATE '{cut.last}', INTERVAL 1 {cut.unit})"
    days = frame.db.rows(f"SELECT day::DATE FROM {every} AS days(day)")
    return [known.get(day, (day, 0, 0, 0)) for (day,) in days]


def _shapes(elapsed: Numbers) -> Iterator[Shape]:
    """Each runs from 0 to 1."""
    size, place = len(elapsed), np.arange(len(elapsed))
    yield Shape("line", (), elapsed / elapsed[-1])
    for n in range(_SIDE, size - _SIDE + 1):
        yield Shape("step", (n,), (place >= n).astype(float))
        since = np.maximum(elapsed - elapsed[n - 1], 0)
        yield from [Shape("bend", (n,), since / since[-1])] * (n > _SIDE)
    for a, b in combinations(range(_SIDE, size + 1), 2):
        if b - a <= size / 3 and (b < size or a == size - 1):
            yield Shape("spell", (a, b - 1), ((place >= a) & (place < b)).astype(float))


def best_fit(elapsed: Numbers, series: Numbers, weights: Numbers, noise: Numbers) -> Fit:
    """The closest shape if it is beyond doubt, or else the surest of the closest of each kind."""
    shapes, size = list(_shapes(elapsed)), len(series)
    weights, curves = weights / weights.sum(), np.stack([shape.curve for shape in shapes])
    xs, y = curves - (curves @ weights)[:, None], series - weights @ series
    misses = y**2 @ weights * (1 + 1e-9) - (xs @ (weights * y)) ** 2 / (xs**2 @ weights)
    chosen = np.array([len(shape.places) for shape in shapes])
    closest: dict[str, Shape] = {}
    for place in np.argsort(size * np.log(misses) + _A_PARAMETER * math.log(size) * chosen):
        closest.setdefault(shapes[place].kind, shapes[place])
    # A line has half of the chance of a false alarm, and the other three kinds share the rest.
    tried = Counter(shape.kind for shape in shapes * 6)
    tried["line"] = 2
    fits = [_fit(shape, series, weights, noise, tried[kind]) for kind, shape in closest.items()]
    return min(fits, key=lambda fit: max(fit.p, _BEYOND_DOUBT))


def _fit(shape: Shape, series: Numbers, weights: Numbers, noise: Numbers, tried: int) -> Fit:
    """Its error is the larger of what the rows' `noise` gives, and the scatter about the shape."""
    x, y, size = shape.curve - shape.curve @ weights, series - weights @ series, len(series)
    pull = weights * x / (x**2 @ weights)
    change = float(pull @ y)
    left = (y - change * x) * np.sqrt(weights)
    # A level that wanders carries on from one period to the next, so the periods are worth fewer.
    carried = float(left[1:] @ left[:-1] / (left @ left or 1))
    hidden = (2 + 4 * max(carried, 0)) * (1 + len(shape.places) / 2) / size  # By the fit itself.
    carried = min(max(carried + hidden, 0), _MOST_CARRIED)
    stretch = (1 + carried) / (1 - carried)
    freedom = max((size - 2) / math.sqrt(stretch), 2)
    scatter = math.sqrt(left @ left / (size - 2) / (x**2 @ weights) * stretch) or 1e-12
    chance = math.sqrt(pull**2 @ noise) or scatter
    p = max(two_sided(change / scatter, freedom), two_sided(change / chance))
    before = float(weights @ series - change * (shape.curve @ weights))
    return Fit(shape, change, max(scatter, chance), freedom, min(p * tried, 1), before)


def _finding(fit: Fit, m: Measure, cut: Periods, groups: list[Group]) -> Finding:
    kind, is_up = fit.shape.kind, fit.change > 0
    changed = tuple(dict.fromkeys(groups[place].name for place in fit.shape.places))
    label = m.label
    moved, since = "rose" if is_up else "fell", " to ".join(map(cut.said, changed))
    gist = {
        "line": f"{label} {moved} over time",
        "step": f"{label} {moved} to a new level in {since}",
        "bend": f"{label} has been {'rising' if is_up else 'falling'} since {since}",
        "spell": f"{label} was {'higher' if is_up else 'lower'} "
        f"{'from' if changed[1:] else 'in'} {since}",
    }[kind]
    if kind in ("step", "spell"):
        was, now = fit.before, fit.before + fit.change
    else:  # A fitted line can run past what was ever seen.
        few = max(len(groups) // 4, 1)
        was, now = _mean(groups[:few], m), _mean(groups[-few:], m)
    a, b = say.level(was, m.unit, now), say.level(now, m.unit, was)
    levels = {"step": f"from {a} to {b}", "spell": f"{b} against {a} at other times"}.get(kind)
    if not levels:
        span = say.counted(few, f"{cut.unit}s").removeprefix("1 ")
        levels = f"from {a} in the first {span} to {b} in the last"
    reach = critical(ALPHA, fit.freedom) * fit.error
    ways = ("higher", "lower") if kind == "spell" else ("rising", "falling")
    return Finding(
        kind="trend",
        text=f"{say.capital(gist)}: {levels} ({say.p_value(fit.p)}). That is over the "
        f"{len(groups)} whole {cut.unit}s from {groups[0].name} to {groups[-1].name}.",
        gist=say.capital(gist),
        measure=m.name,
        label=label,
        direction=ways[not is_up],  # type: ignore[arg-type]
        value=fit.change,
        interval=(fit.change - reach, fit.change + reach),
        p=fit.p,
        n=sum(group.n for group in groups),
        unit=m.unit,
        groups=tuple(groups),
        changed=changed,
        query="",
    )


def _mean(groups: list[Group], m: Measure) -> float:
    weights = None if m.is_total else [group.n for group in groups]
    return float(np.average([group.value for group in groups], weights=weights))
