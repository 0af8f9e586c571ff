"""Groups that differ from the rest, numbers that move together, and groups with the most rows."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from synergy.analysis import wording as say
from synergy.analysis.distributions import two_sided, wilson
from synergy.analysis.estimates import ALPHA, Numbers, Sample
from synergy.analysis.kit.frame import FEWEST, Frame, Gap, Lead
from synergy.analysis.kit.measures import COUNT, Measure, Split
from synergy.records.findings import Finding, Group, Standing
from synergy.tables.schema import MOST_GROUPS

_WORTH_TESTING = 2.3
"""A z below this survives no correction."""
_STEADY = 0.85
_NEARLY_AS_FAR = 0.7


def differing(frame: Frame, m: Measure) -> Iterator[Lead]:
    """For each column, the group that differs most surely. The p-values are not corrected."""
    sample = frame.sample(m)
    if not (whole := sample.total(sample.bottom)):
        return
    for split in frame.splits:
        if split.is_time or set(split.columns) & set(m.columns):
            continue
        scores, levels = _scores(sample, frame.places[split] + 1, len(split.groups), whole)
        scores[frame.borrowed(split)] = 0
        tried = int(np.count_nonzero(scores))
        frame.look(m, 1 if len(split.groups) == 2 else tried + bool(split.number))
        if abs(scores).max() < _WORTH_TESTING and not m.is_median:
            continue
        is_steady = split.number and not m.is_share and abs(_slope(levels)) >= _STEADY
        found = _association(frame, m, sample, split) if is_steady else None
        if found := found or _segment(frame, m, sample, split, _best(scores, split)):
            yield found


def _scores(sample: Sample, places: np.ndarray, size: int, whole: float) -> tuple[Numbers, Numbers]:
    """Roughly, each group's z against the rest. And its level."""

    def sums(values: Numbers | int) -> Numbers:
        return np.bincount(places, sample.times * values, size + 1)[1:].astype(float)

    n, tops, bottoms = sums(1), sums(sample.top), sums(sample.bottom)
    mean = tops.sum() / (bottoms.sum() or whole)
    squares = sums((sample.top - mean * sample.bottom) ** 2).sum()
    with np.errstate(all="ignore"):
        scores = (tops - mean * bottoms) / np.sqrt(squares * n * (n.sum() - n) / n.sum() ** 2)
        is_fit = (np.minimum(n, n.sum() - n) >= FEWEST) & np.isfinite(scores)
        return np.where(is_fit, scores, 0), tops / bottoms


def _slope(levels: Numbers) -> float:
    known = levels[np.isfinite(levels)]
    is_flat = len(known) < 2 or not np.ptp(known)
    return 0 if is_flat else float(np.corrcoef(known, np.arange(len(known)))[0, 1])


def _best(scores: Numbers, split: Split) -> int:
    """Where a measure is high says more than where it is low."""
    if split.yes is not None:
        return split.yes
    is_high = scores.max() >= _NEARLY_AS_FAR * -scores.min()
    return int(scores.argmax() if is_high else scores.argmin())


def _segment(frame: Frame, m: Measure, sample: Sample, split: Split, best: int) -> Lead | None:
    places = frame.places[split]
    own, rest = places == best, (places != best) & (places >= 0)
    if not (gap := frame.gap(m, sample, split, own, rest)) or gap.p > ALPHA:
        return None
    way = "higher" if gap.difference.value > 0 else "lower"
    gist = f"Where {split.wheres[best]}, {m.label} is {way}"
    text = f"{gist}: {_levels(gap, m)} elsewhere, {_figures(gap, m)}."
    lead = _lead(frame, m, sample, split, best, gap)
    said = {"text": text, "gist": gist, "direction": way, "group": split.groups[best]}
    return replace(lead, finding=lead.finding.model_copy(update=said))


def _association(frame: Frame, m: Measure, sample: Sample, split: Split) -> Lead | None:
    """It goes one way from band to band, so the highest band is set against the lowest."""
    assert split.number
    places, top = frame.places[split], len(split.groups) - 1
    if not (gap := frame.gap(m, sample, split, places == top, places == 0)) or gap.p > ALPHA:
        return None
    is_rising = gap.difference.value > 0
    gist = f"{m.label} {'rises' if is_rising else 'falls'} as {split.number.label} rises"
    high, low = _levels(gap, m).split(" against ")
    text = (
        f"{say.capital(gist)}: {high} where {split.wheres[top]}, against {low} where it is "
        f"{split.groups[0]}, {_figures(gap, m)}."
    )
    lead = _lead(frame, m, sample, split, top, gap, is_banded=True)
    said = {"kind": "association", "direction": "rising" if is_rising else "falling"}
    said |= {"text": text, "gist": say.capital(gist)}
    return replace(lead, finding=lead.finding.model_copy(update=said))


def _levels(gap: Gap, m: Measure) -> str:
    a, b = gap.own.value, gap.rest.value
    return f"{say.level(a, m.unit, b)} against {say.level(b, m.unit, a)}"


def _figures(gap: Gap, m: Measure) -> str:
    d = gap.difference
    return say.change(d.value, m.unit) + say.doubt(d.interval(), gap.p, m.unit)


def _lead(
    frame: Frame,
    m: Measure,
    sample: Sample,
    split: Split,
    best: int,
    gap: Gap,
    is_banded: bool = False,
) -> Lead:
    """With all but its words."""
    places, d = frame.places[split], gap.difference
    own = places == best
    sizes = np.bincount(places + 1, sample.times, len(split.groups) + 1)[1:]
    shown = sorted({best, *np.argsort(-sizes, kind="stable")[: MOST_GROUPS - 1]})
    groups = (frame.group(split.groups[n], m, sample, places == n) for n in shown)
    total = sample.total(sample.top * (places >= 0))
    is_summed = total > 0 and sample.top.min() >= 0 and not m.is_median
    part = sample.total(sample.top * own) / total if is_summed and m.is_share else None
    within = f" AND ({split.tests[0]} OR {split.tests[best]})" * is_banded
    n = gap.own.n + gap.rest.n
    finding = Finding(
        kind="segment",
        text="",
        measure=m.name,
        label=m.label,
        by=split.name,
        value=d.value,
        interval=d.interval(),
        p=gap.p,
        n=n,
        noun=frame.noun,
        unit=m.unit,
        relative=d.relative,
        groups=tuple(filter(None, groups)),
        standing=Standing(where=split.wheres[best], own=gap.own, rest=gap.rest, part=part),
        query=f"SELECT {split.tests[best]} AS in_group, count({m.top}) AS n, "
        f"{m.level(frame.weight)} AS level FROM {frame.table.sql} "
        f"WHERE {_known(split, frame)} IS NOT NULL{within} GROUP BY 1 ORDER BY 1",
    )
    known = (sample.times > 0) & np.isfinite(values := frame.values(m))
    mean = np.average(values[known], weights=sample.times[known])
    spread = math.sqrt(np.average((values[known] - mean) ** 2, weights=sample.times[known]))
    size = abs(d.value) * math.sqrt(gap.own.n * gap.rest.n / n / sizes.sum()) / (spread or 1)
    return Lead(finding, m, min(size, 1), split, own)


def _known(split: Split, frame: Frame) -> str:
    return split.number.each if split.number else frame.table.column(split.name).sql


def crowded(frame: Frame) -> Iterator[Lead]:
    """For each label of three values or more, the one with the most rows, if that is no chance."""
    for split in frame.splits:
        column = frame.table.find(split.name)
        if split.number or len(split.groups) < 3 or not column or column.per:
            continue
        places, size = frame.places[split], len(split.groups)
        counts = np.bincount(places + 1, frame.times, size + 1)[1:]
        frame.look(COUNT, size)
        best, n = int(counts.argmax()), counts.sum()
        if not n:
            continue
        share, worth = counts[best] / n, _worth(frame, split, best, n)
        # The likelihood ratio, as the usual z is too bold when a value is expected only rarely.
        sides = ((share, 1 / size), (1 - share, 1 - 1 / size))
        ratio = 2 * worth * sum(seen * math.log(seen / even) for seen, even in sides if seen)
        if (p := two_sided(math.sqrt(max(ratio, 0)))) > ALPHA:
            continue
        order = np.argsort(-counts, kind="stable")[:MOST_GROUPS]
        gist = f"The commonest {split.name} is {split.groups[best]}"
        low, high = wilson(share * worth, worth)
        counted = f"sum({frame.weight.sql})" if frame.weight else "count(*)"
        finding = Finding(
            kind="segment",
            text=f"{gist}: {round(counts[best]):,} of {say.counted(n, frame.noun)}, or "
            f"{say.percent(share)}. An even share would be {say.percent(1 / size)}, and the next, "
            f"{split.groups[order[1]]}, has {round(counts[order[1]]):,}.",
            gist=gist,
            measure=COUNT.name,
            label=f"the number of {frame.noun}",
            by=split.name,
            group=split.groups[best],
            direction="higher",
            value=counts[best],
            interval=(low * n, high * n),
            p=p,
            n=round(n),
            noun=frame.noun,
            groups=tuple(
                Group(name=split.groups[g], value=counts[g], n=round(counts[g])) for g in order
            ),
            query=f"SELECT {column.sql}, {counted} AS n FROM {frame.table.sql} "
            f"WHERE {column.sql} IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1",
        )
        lead = (counts[best] - counts[order[1]]) / n
        yield Lead(finding, COUNT, (lead + share - 1 / size) / 2, split, places == best)


def _worth(frame: Frame, split: Split, best: int, n: float) -> float:
    """How many independent rows these are worth."""
    places = frame.places[split]
    known = frame.times * (places >= 0)
    away = known * ((places == best) - known @ (places == best) / n)
    sums = (np.bincount(units, away) for _, units in frame.units(split))
    return n / max([1.0, *(float(s @ s / (away @ away or 1)) for s in sums)])
