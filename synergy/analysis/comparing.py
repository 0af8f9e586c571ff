"""Each arm against the control on each measure, and what the test could have found."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from synergy.analysis import wording as say
from synergy.analysis.design import Experiment
from synergy.analysis.distributions import holm
from synergy.analysis.estimates import ALPHA, FEWEST, Difference, Estimate, Sample, cuped, estimate
from synergy.analysis.metrics import Metric
from synergy.analysis.units import Arm, Units
from synergy.errors import InputError
from synergy.records.findings import SHARE, Finding, Group

_UNEVEN_ROWS = 0.01
_LEANING = 0.2
"""A guardrail needs less evidence than a gain does: a one-sided p under 10% holds a launch."""


@dataclass(frozen=True)
class Comparison:
    metric: Metric
    arm: Any
    samples: tuple[Arm, Arm]
    """The control's, then the arm's."""
    difference: Difference
    query: str
    p_adjusted: float = 1

    @property
    def sign(self) -> int:
        """0 unless the difference is more than chance would give."""
        return shown(self.difference, self.p_adjusted)


def shown(difference: Difference, p: float) -> int:
    return 0 if p >= ALPHA else 1 if difference.value > 0 else -1


def atom(predicate: str, *terms: str | int) -> str:
    """An ASP fact."""
    said = (json.dumps(named(t) if isinstance(t, str) else t, ensure_ascii=False) for t in terms)
    return f"{predicate}({', '.join(said)})."


def named(text: str) -> str:
    """As the rules see it. A program may not hold #include, even inside a string."""
    return text.replace("#", "＃")


def compare(units: Units) -> list[Comparison]:
    """Corrected by Holm's method: those that decide for each other, and the rest for all."""
    found = [c for metric in units.experiment.metrics for c in on(metric, units)]
    deciding = sum(c.metric.role != "other" for c in found)
    raw = [c.difference.p for c in found]
    adjusted = [*holm(raw[:deciding]), *holm(raw)[deciding:]]
    found = [replace(c, p_adjusted=p) for c, p in zip(found, adjusted, strict=True)]
    for c in (c for c in found if units.has_repeats and c.metric.role != "other"):
        _check_per_row(c, units)
    return found


def _check_per_row(c: Comparison, units: Units) -> None:
    """An arm that adds small orders lowers the mean order and raises what each buyer spends."""
    metric, unit = c.metric, units.experiment.unit
    if metric.per or metric.statistic or metric.is_per_row or not unit:
        return
    rows = (Sample(a.sample.bottom, a.sample.times, a.sample.times) for a in c.samples)
    control, arm = (estimate(sample, "ratio") for sample in rows)
    if not (control and arm) or Difference(control, arm).p >= _UNEVEN_ROWS:
        return
    total = next(
        t.difference for t in on(replace(metric, statistic="sum"), units) if t.arm == c.arm
    )
    if shown(total, total.p) != shown(c.difference, c.difference.p):
        raise InputError(
            f"The arms differ in rows per {unit.name} ({say.number(control.value)} against "
            f"{say.number(arm.value)}), so {metric.name} gives one answer per row and another per "
            f"{unit.name}. Pass --metric 'mean({metric.name})' or --metric 'sum({metric.name})'."
        )


def on(metric: Metric, units: Units) -> Iterator[Comparison]:
    e, arms, method, slope = units.experiment, units.arms(metric), units.method(metric), 0.0
    levels = [level for arm in arms if (level := estimate(arm.sample, method))]
    if len(levels) < len(arms):
        if metric.role == "other":
            return
        empty = next(n for n, arm in enumerate(arms) if not estimate(arm.sample, method))
        cause = ", once the units that are in two arms are left out" * bool(units.crossed)
        raise InputError(f"{metric.name} has no value in the arm {e.arms[empty]}{cause}.")
    if e.pre and method != "median" and not e.design.totals:
        levels, slope = cuped([arm.sample for arm in arms])
    query = units.query(metric, slope=slope)
    for name, arm, level in list(zip(e.arms, arms, levels, strict=True))[1:]:
        yield Comparison(metric, name, (arms[0], arm), Difference(levels[0], level), query)


def finding(c: Comparison, e: Experiment, label: str = "") -> Finding:
    d, label = c.difference, label or e.called(c.metric)
    return Finding(
        kind="comparison",
        text=_text(c, e, label) + " That is within the margin." * holds(c, e)["within_margin"],
        measure=c.metric.name,
        by=e.by.name,
        group=str(c.arm),
        direction="higher" if c.sign > 0 else "lower" if c.sign else None,
        value=d.value,
        interval=d.interval(),
        p=d.p,
        p_adjusted=c.p_adjusted,
        n=round(d.arm.n + d.control.n),
        query=c.query,
        unit=c.metric.unit,
        label=label,
        relative=d.relative,
        relative_interval=d.relative_interval(),
        groups=(group(e.called(e.arms[0]), d.control), group(e.called(c.arm), d.arm)),
        role=c.metric.role,
        logic=tuple(_facts(c, e)) if e.is_randomised and c.metric.role != "other" else (),
        undone_by=_undone_by(c, e),
    )


def group(name: str, level: Estimate) -> Group:
    return Group(name=name, value=level.value, interval=level.interval(), n=round(level.n))


def gap(d: Difference, unit: str) -> str:
    """As in: -0.82 points (95% interval -1.33 to -0.31; p = 0.0016)."""
    if not (interval := d.interval()):
        return say.change(d.value, unit)
    return (
        f"{say.change(d.value, unit)} (95% interval {say.span(interval, unit)}; {say.p_value(d.p)})"
    )


def _text(c: Comparison, e: Experiment, measure: str) -> str:
    d, unit = c.difference, c.metric.unit
    control, arm = e.called(e.arms[0]), e.called(c.arm)
    was, now = (
        say.level(a.value, unit, b.value) for a, b in ((d.control, d.arm), (d.arm, d.control))
    )
    relative = "" if d.relative is None else f", or {say.percent(d.relative, '+')}"
    if not c.sign:
        is_luck = d.p < ALPHA
        luck = f", which chance could give among this many comparisons (corrected {_corrected(c)})"
        return (
            f"There is no clear difference in {measure}: {was} with {control} and {now} with "
            f"{arm}, a change of {gap(d, unit)}{luck * is_luck}."
        )
    if not e.is_randomised:
        way = "higher" if c.sign > 0 else "lower"
        figures = f"{now} against {was}, {gap(d, unit)}"
        return f"For {arm}, {measure} is {way} than for {control}: {figures}."
    verb = "rose" if c.sign > 0 else "fell"
    text = f"With {arm}, {measure} {verb} from {was} to {now}: {gap(d, unit)}{relative}."
    if unit != SHARE or c.metric.role == "other":
        return text
    count = say.about(abs(d.value) * 100_000)
    noun = e.base_of(c.metric) or e.design.names.get("units", "")
    more = "more" if c.sign > 0 else "fewer"
    return f"{text} That is about {count} {more} in every 100,000{noun and f' {noun}'}."


def _corrected(c: Comparison) -> str:
    return say.p_value(c.p_adjusted)


def _gains(c: Comparison, e: Experiment) -> tuple[float, float]:
    """The interval, turned so that more is better, and wide enough for all the arms."""
    low, high = c.difference.interval(ALPHA / (len(e.arms) - 1)) or (-math.inf, math.inf)
    return (-high, -low) if c.metric.lower_is_better else (low, high)


def holds(c: Comparison, e: Experiment) -> dict[str, bool]:
    """kb/experiment.lp says what each means."""
    d, unit = c.difference, c.metric.unit
    way, (low, high) = -1 if c.metric.lower_is_better else 1, _gains(c, e)
    margin, is_little = e.margin_on(c.metric), high < e.min_gain.of(d.control.value, unit)
    return {
        c.metric.role: True,
        "better": way * c.sign > 0,
        "worse": way * c.sign < 0,
        "leans_worse": way * d.value < 0 and d.p < _LEANING,
        "little_to_gain": is_little,
        "falls_short": is_little and e.needs_min_gain and way * c.sign > 0,
        "has_margin": bool(margin),
        "within_margin": bool(margin and low > -margin.of(d.control.value, unit)),
    }


def _is_in_doubt(c: Comparison, e: Experiment) -> bool:
    facts = holds(c, e)
    is_open = not facts["within_margin"] if facts["has_margin"] else facts["leans_worse"]
    return c.metric.role == "guardrail" and is_open and not facts["worse"]


def _facts(c: Comparison, e: Experiment) -> Iterator[str]:
    d, pair, way = c.difference, (str(c.arm), c.metric.name), -1 if c.metric.lower_is_better else 1
    yield from (atom(predicate, *pair) for predicate, is_so in holds(c, e).items() if is_so)
    yield atom("p_value", *pair, round(c.p_adjusted * 10**6))
    if d.relative is not None:
        yield atom("gain", *pair, round(max(min(way * d.relative, 10**4), -(10**4)) * 10**4))


def _undone_by(c: Comparison, e: Experiment) -> str:
    d, measure, arm = c.difference, e.called(c.metric), e.called(c.arm)
    unit, gain = c.metric.unit, c.sign * (-1 if c.metric.lower_is_better else 1)
    if margin := e.margin_on(c.metric):
        size = margin.of(d.control.value, unit)
        if _gains(c, e)[0] <= -size and gain >= 0:
            loss = say.change(size, unit, "")
            return f"More data that rules out {measure} getting worse by {loss} or more."
    if gain > 0:
        return f"Evidence that {arm} harms something that this table does not measure."
    if gain < 0:
        return (
            f"Evidence that {arm} gains enough on something that this table does not measure to "
            f"make up for {measure}."
        )
    if c.metric.role == "guardrail":
        return f"More data on {measure}, or a margin that says how much harm to it is acceptable."
    if _gains(c, e)[1] < e.min_gain.of(d.control.value, unit):
        return f"A reason to want {arm} even if {measure} does not gain."
    return f"A larger test that shows whether {arm} changes {measure}."


def power(comparisons: Sequence[Comparison], e: Experiment) -> Iterator[Finding]:
    """For the leading primary measure or, once that has gained, for a guardrail in doubt."""
    primary = [c for c in comparisons if c.metric.role == "primary"]
    c = min(
        primary,
        key=lambda c: (c.metric.name != primary[0].metric.name and not c.sign, c.p_adjusted),
    )
    if holds(c, e)["better"]:
        c = next((g for g in comparisons if g.arm == c.arm and _is_in_doubt(g, e)), c)
    d, unit = c.difference, c.metric.unit
    wanted = (e.margin_on(c.metric) or e.min_gain).of(d.control.value, unit)
    if not (wanted and 0 < d.error < math.inf):
        return
    way = -1 if c.metric.lower_is_better else 1
    needed, seen = max(d.units_needed(way * wanted), FEWEST), ""
    if c.sign and abs(d.value) > wanted:
        size = say.change(abs(d.value), unit, "")
        seen = (
            f", or {say.about(d.units_needed(way * abs(d.value)))} for one like this test's {size}"
        )
    share = (
        f" ({say.percent(wanted / abs(d.control.value))} of its level)" if d.control.value else ""
    )
    yield Finding(
        kind="quality",
        check="power",
        text=(
            f"This test could detect a change of {say.change(d.detectable, unit, '')} in "
            f"{e.called(c.metric)}. The next needs about {say.about(needed)} "
            f"{e.base_of(c.metric) or e.noun} in each arm to detect a change of "
            f"{say.change(wanted, unit, '')}{share}{seen}, at 80% power and 5% two-sided."
        ),
        measure=c.metric.name,
        by=e.by.name,
        value=d.detectable,
        n=round(d.arm.n + d.control.n),
        query=c.query,
        unit=unit,
        needed=needed,
    )
