"""Whether a rate on rows of totals varies more from row to row than independent trials would."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from synergy.analysis.checks import quality
from synergy.analysis.comparing import Comparison, atom, gap, holds
from synergy.analysis.estimates import Difference, Estimate
from synergy.analysis.sql import literal
from synergy.analysis.structure import row_keys
from synergy.analysis.units import Units
from synergy.distributions import chi_square_tail
from synergy.records.findings import SHARE, Finding

_FEWEST_PAIRS = 5
_UNSTEADY = 0.01


def unsteady(comparisons: Sequence[Comparison], units: Units) -> Iterator[Finding]:
    """The arms are paired on each day or segment, so what moves both alike does not count."""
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
