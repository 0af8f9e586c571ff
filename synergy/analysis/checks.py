"""What may be wrong with an experiment's data. These come before any verdict.

An uneven split, units in two arms and uneven blanks can break a test. Swings in rows of totals
never do: they widen the interval, and a result that does not survive that settles nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from synergy.analysis import wording as say
from synergy.analysis.comparing import Comparison, atom, gap, holds
from synergy.analysis.distributions import chi_square_tail
from synergy.analysis.estimates import ALPHA, FEWEST, Difference, Estimate
from synergy.analysis.structure import row_keys
from synergy.analysis.units import Units
from synergy.records.findings import SHARE, Check, Finding, Group
from synergy.tables.schema import Column, listed, literal

BROKEN = 0.001
"""Every test is checked, so only a p-value this small calls one broken."""
_MOST_CROSSED = 0.01


def quality(check: Check, text: str, query: str, n: float, **fields: Any) -> Finding:
    """A fault tells the rules that the test is broken."""
    logic = (atom("broken", check),) * (fields.get("severity") == "fault")
    usual: dict[str, Any] = {"measure": "count", "severity": "warning", "logic": logic}
    return Finding(
        kind="quality", check=check, text=text, query=query, n=round(n), **(usual | fields)
    )


def independence(counts: Any) -> float:
    """The p-value of a table of counts, if its rows and columns were independent."""
    counts = np.array(counts, dtype=float)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return 1.0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return chi_square_tail(float(((counts - expected) ** 2 / expected).sum()), freedom)


def split(comparisons: Sequence[Comparison], units: Units) -> Iterator[Finding]:
    e, (sizes, query) = units.experiment, units.sizes()
    if not (e.is_randomised or e.design.split) or not (total := sum(sizes)):
        return
    excess = [size - total * share for size, share in zip(sizes, e.shares, strict=True)]
    statistic = sum(more**2 / (total * share) for more, share in zip(excess, e.shares, strict=True))
    p, largest = chi_square_tail(statistic, len(sizes) - 1), excess.index(max(excess))
    plan = "/".join(say.number(round(100 * share, 1)) for share in e.shares)
    base = f" {units.widest.name.lower()}" if e.design.totals else ""
    seen = listed(
        f"{size:,.0f}{base} with {e.called(arm)}" for arm, size in zip(e.arms, sizes, strict=True)
    )
    figures = f"{seen}, against {'a planned' if e.design.split else 'an even'} {plan}"
    if p >= ALPHA:
        severity, text = "ok", f"The split is as expected: {figures} ({say.p_value(p)})."
    elif p >= BROKEN:
        severity = "warning"
        text = f"The split is a little uneven: {figures} ({say.p_value(p)})."
        text += " That is too little to void the test, but worth a look at the assignment logs."
        text += _at_worst(comparisons, sizes, units)
    else:
        severity, text = (
            "fault",
            f"The split is too uneven for chance: {figures} ({say.p_value(p)}).",
        )
        text += " If that was the plan, pass --split." * (not e.design.split)
        text += base and f" If the arm itself changes the{base}, divide by an earlier count."
    yield quality(
        "split",
        text,
        query,
        total,
        by=e.by.name,
        group=str(e.arms[largest]) if p < ALPHA else None,
        direction="higher" if p < ALPHA else None,
        value=sizes[largest] / total,
        p=p,
        severity=severity,
        groups=tuple(
            Group(name=e.called(arm), value=size, n=round(size))
            for arm, size in zip(e.arms, sizes, strict=True)
        ),
        undone_by="A new test, once the cause of the uneven split is found and mended."
        if p < BROKEN
        else "Assignment logs which show that the uneven split is a fault and not chance.",
    )


def _at_worst(comparisons: Sequence[Comparison], sizes: Sequence[float], units: Units) -> str:
    """What is left of the clearest result on a share, if the surplus all goes against it."""
    e = units.experiment
    shown = [c for c in comparisons if c.sign and c.metric.role == "primary"]
    if len(sizes) > 2 or not (c := min(shown, key=lambda c: c.p_adjusted, default=None)):
        return ""
    larger = int(sizes[1] / e.shares[1] > sizes[0] / e.shares[0])
    extra = sizes[larger] - sizes[1 - larger] * e.shares[larger] / e.shares[1 - larger]
    levels = [c.difference.control, c.difference.arm]
    if not (level := levels[larger]).is_share or level.n != sizes[larger]:
        return ""
    are_hits = (c.sign > 0) == bool(larger)
    hits, n = level.value * level.n - extra * are_hits, level.n - extra
    share = min(max(hits / n, 0), 1)
    levels[larger] = Estimate(share, share * (1 - share) / n, n, is_share=True)
    left = Difference(*levels)
    return (
        f" If all {extra:,.0f} extra were false entries that add to the gap, the change in "
        f"{e.called(c.metric)} would be {say.change(left.value, SHARE)} ({say.p_value(left.p)})."
    )


def rows_and_units(units: Units) -> Iterator[Finding]:
    e = units.experiment
    table, unit = e.table, e.unit
    if not unit:
        return
    if units.crossed:
        share = units.crossed / unit.distinct
        yield quality(
            "overlap",
            f"Some {e.noun} are in more than one arm: {units.crossed:,} by {unit.name} "
            f"({say.percent(share)}). They are left out.",
            f"SELECT count(*) FROM ({units.crossing})",
            unit.distinct,
            by=unit.name,
            value=units.crossed,
            severity="fault" if share > _MOST_CROSSED and e.is_randomised else "warning",
            undone_by=f"A new test in which each {unit.name} stays in one arm.",
        )
    query = f"SELECT count(*), count(DISTINCT {unit.sql}) FROM {table.sql}"
    if units.copies:
        yield quality(
            "duplicates",
            f"Duplicates are left out: {say.counted(units.copies, 'rows')} that repeat another in "
            "every cell.",
            f"SELECT count(*) - (SELECT count(*) FROM (SELECT DISTINCT * FROM {table.sql})) "
            f"FROM {table.sql}",
            table.rows,
            value=units.copies,
        )
    if units.has_repeats:
        yield quality(
            "repeats",
            f"There are several rows for one {unit.name}: {table.rows:,} rows for "
            f"{unit.distinct:,}. Figures are per row, and their intervals count each {unit.name} "
            "once.",
            query,
            table.rows,
            by=unit.name,
            value=unit.distinct,
        )
    elif unit.distinct == unit.filled:
        text = f"There are no duplicates of {unit.name}."
        yield quality("duplicates", text, query, table.rows, by=unit.name, value=0, severity="ok")


def blanks(units: Units) -> Iterator[Finding]:
    e = units.experiment
    deciding = {c for m in e.metrics if m.role != "other" for c in m.columns}
    used = dict.fromkeys([e.by, *(c for m in e.metrics for c in m.columns), e.weight])
    gappy = [column for column in used if column and column.filled < e.table.rows]
    for column in gappy:
        yield _blanks_in(column, column in deciding, units)
    if not gappy:
        counts = ", ".join(f"count({column.sql})" for column in used if column)
        query = f"SELECT count(*), {counts} FROM {e.table.sql}"
        text = "No cell that the comparison uses is blank."
        yield quality("blanks", text, query, e.table.rows, value=0, severity="ok")


def _blanks_in(column: Column, decides: bool, units: Units) -> Finding:
    e, blank = units.experiment, units.experiment.table.rows - column.filled
    query = (
        f"SELECT {e.by.sql}, count(*) - count({column.sql}) AS blank, "
        f"count({column.sql}) AS filled FROM {e.table.sql} GROUP BY 1 ORDER BY 1"
    )
    counts = {arm: rest for arm, *rest in units.db.rows(query) if arm is not None}
    p = independence(list(counts.values()))
    text = (
        f"{column.name} is blank in {blank:,} of {e.table.rows:,} rows, which are left out of it."
    )
    if cause := _filled_with(column, units):
        text, p = f"{column.name} is filled only with {cause.name}, so it compares just those.", 1
    if p < BROKEN:
        shares = (f"{say.percent(b / (b + f))} with {e.called(a)}" for a, (b, f) in counts.items())
        text += f" The arms differ in this: {listed(shares)} ({say.p_value(p)})."
    return quality(
        "blanks",
        text,
        query,
        e.table.rows,
        measure=column.name,
        value=blank,
        p=p,
        severity="fault" if p < BROKEN and decides and e.is_randomised else "warning",
        undone_by=f"The missing values of {column.name}. If a blank means 0, write 0."
        * (p < BROKEN),
    )


def _filled_with(column: Column, units: Units) -> Column | None:
    """Such as the purchase, without which there is no order value."""
    table = units.experiment.table
    for flag in (c for c in table.columns if c.is_flag and c != column and c.distinct == 2):
        same = f"({column.sql} IS NOT NULL) = ({flag.sql} = {literal(flag.yes)})"
        if (
            flag != units.experiment.by
            and units.db.rows(f"SELECT bool_and({same}) FROM {table.sql}")[0][0]
        ):
            return flag
    return None


def few_events(comparisons: Sequence[Comparison], units: Units) -> Iterator[Finding]:
    e = units.experiment
    for c in (c for c in comparisons if c.metric.role != "other"):
        d, samples = c.difference, [arm.sample for arm in c.samples]
        if d.arm.is_share:
            events = [round(level.value * level.n) for level in (d.control, d.arm)]
        else:
            events = [round(sample.total(sample.top != 0)) for sample in samples]
        if d.has_few or (not d.arm.is_share and sum(events) < 2 * FEWEST):
            yield quality(
                "few events",
                f"There are too few events to trust the result on {e.called(c.metric)}: "
                f"{events[0]:,} in {d.control.n:,.0f} with {e.called(e.arms[0])}, and "
                f"{events[1]:,} in {d.arm.n:,.0f} with {e.called(c.arm)}.",
                c.query,
                d.arm.n + d.control.n,
                measure=c.metric.name,
                by=e.by.name,
                group=str(c.arm),
                value=sum(events),
                logic=(atom("too_few", str(c.arm), c.metric.name),),
                undone_by=f"A longer test, with well over {FEWEST} events in each arm.",
            )


_FEWEST_PAIRS = 5
_UNSTEADY = 0.01


def unsteady(comparisons: Sequence[Comparison], units: Units) -> Iterator[Finding]:
    """Rates on rows of totals that vary more from row to row than independent trials would.

    The arms are paired on each day or segment, so what moves both alike does not count.
    """
    e = units.experiment
    keys = row_keys(e.table, e.by)
    for c in (c for c in comparisons if keys and c.metric.is_rate and c.metric.role != "other"):
        assert c.metric.per
        sums = ", ".join(
            f"sum({cell}) FILTER ({e.by.sql} = {literal(arm)})"
            for arm in (e.arms[0], c.arm)
            for cell in (c.metric.sql, c.metric.per.sql)
        )
        query = f"SELECT {sums} FROM {units.rows} GROUP BY {', '.join(key.sql for key in keys)}"
        pairs = [row for row in units.db.rows(query) if None not in row and row[1] and row[3]]
        if len(pairs) >= _FEWEST_PAIRS and (wide := _widened(c, np.array(pairs, dtype=float))):
            deciding = ("better", "worse", "within_margin")
            turns = any(holds(c, e)[fact] != holds(wide, e)[fact] for fact in deciding)
            yield quality(
                "unsteady",
                f"The gap in {e.called(c.metric)} varies more by {keys[0].name} than chance would "
                f"make it. Allowing for that, the change with {e.called(c.arm)} is "
                f"{gap(wide.difference, SHARE)}, which "
                f"{'changes the answer' if turns else 'does not change the answer'}.",
                query,
                len(pairs),
                measure=c.metric.name,
                group=str(c.arm),
                value=wide.difference.value,
                interval=wide.difference.interval(),
                p=wide.difference.p,
                unit=SHARE,
                logic=(atom("unsteady", str(c.arm), c.metric.name),) * turns,
                undone_by="A longer test, or the same one with a row for each unit." * turns,
            )


def _widened(c: Comparison, pairs: np.ndarray) -> Comparison | None:
    """By Cochran's Q over its degrees of freedom, as a quasi-binomial model would."""
    hits, trials, arm_hits, arm_trials = pairs.T
    share = (hits + arm_hits) / (trials + arm_trials)
    variances = share * (1 - share) * (1 / trials + 1 / arm_trials)
    gaps, weights = (arm_hits / arm_trials - hits / trials)[variances > 0], variances[variances > 0]
    if (freedom := len(gaps) - 1) < 1:
        return None
    q = float(np.sum((gaps - np.average(gaps, weights=1 / weights)) ** 2 / weights))
    if chi_square_tail(q, freedom) >= _UNSTEADY:
        return None
    d = c.difference
    levels = (Estimate(a.value, a.variance * q / freedom, a.n) for a in (d.control, d.arm))
    wide = Difference(*(replace(level, freedom=freedom / 2) for level in levels))
    times = c.p_adjusted / d.p if 0 < c.p_adjusted < 1 else 1
    return replace(c, difference=wide, p_adjusted=min(wide.p * times, 1))
