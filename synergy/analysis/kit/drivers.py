"""What is left of each gap with the other columns held fixed, by a linear regression.

A gap fades if little of it is left or its interval then includes 0, and it is then never the
headline or a next step. A finding's query gives the plain levels, and not the regression.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from synergy.analysis import wording as say
from synergy.analysis.distributions import critical
from synergy.analysis.estimates import ALPHA, Numbers
from synergy.analysis.kit.frame import Codes, Frame, Lead
from synergy.analysis.kit.measures import Measure, Split
from synergy.records.findings import Finding, Group, Standing
from synergy.tables.schema import listed

_MOST_ROWS = 100_000
_MOST_TERMS = 150
_ROWS_A_TERM = 10
_EXPLAINED = 0.9
"""A column of which the others explain this much cannot be held apart from them."""
_STAYS = 0.2
_FEWEST, _FEW = 30, 0.02


def held_fixed(
    frame: Frame, m: Measure, leads: Sequence[Lead], splits: Sequence[Split]
) -> list[Lead]:
    """The leads on one measure, best first, each with its gap when `splits` are held fixed."""
    if m.is_median:
        return list(leads)
    sample, values = frame.sample(m), frame.values(m)
    rows = np.flatnonzero((sample.times * sample.bottom > 0) & np.isfinite(values))
    if len(rows) > _MOST_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False))
    ranked = dict.fromkeys([*(lead.split for lead in leads if lead.split), *splits])
    model = _Model(frame, rows, (sample.times * sample.bottom)[rows], list(ranked))
    return [_with_held(lead, model, values[rows]) for lead in leads]


class _Model:
    def __init__(self, frame: Frame, rows: Codes, weights: Numbers, splits: list[Split]) -> None:
        self.frame, self.rows, self.weights = frame, rows, weights
        self.n = float(frame.times[rows].sum())
        terms, self.owners = [np.ones(len(rows))], list[Split | None]([None])
        for split in splits:
            own = self._terms(split)
            if len(terms) + len(own) <= min(_MOST_TERMS, self.n / _ROWS_A_TERM):
                terms += own
                self.owners += [split] * len(own)
        self.terms = np.column_stack(terms)
        self.products = self.terms.T @ (self.terms * weights[:, None])
        self.splits = [split for split in splits if split in self.owners]
        for split in [s for s in reversed(self.splits) if s.number]:
            others = [s for s in self.splits if s != split]
            if self._left(self.terms[:, self.owners.index(split)], others)[2] < 1 - _EXPLAINED:
                self.splits.remove(split)

    def _terms(self, split: Split) -> list[Numbers]:
        """A number counts both as itself and by its bands, so that a curve is followed too."""
        places = self.frame.places[split][self.rows]
        terms = [(places == place).astype(float) for place in np.unique(places)[1:]]
        if split.number and terms:
            values = self.frame.values(split.number)[self.rows]
            terms.insert(0, np.nan_to_num((values - np.nanmean(values)) / (np.nanstd(values) or 1)))
        return terms

    def _left(self, values: Numbers, held: Sequence[Split]) -> tuple[Numbers, int, float]:
        """What these columns do not explain, how many terms they have, and its share."""
        used = np.array([owner is None or owner in held for owner in self.owners])
        moments = (self.terms.T @ (self.weights * values))[used]
        slopes = np.zeros(len(used))
        slopes[used], _, rank, _ = np.linalg.lstsq(self.products[used][:, used], moments, 1e-10)
        left = values - self.terms @ slopes
        spread = self.weights @ (values - np.average(values, weights=self.weights)) ** 2
        return left, int(rank), float(self.weights @ left**2 / (spread or 1))

    def gap(self, lead: Lead, values: Numbers) -> tuple[Group, float] | None:
        """By Frisch and Waugh's theorem, with errors that count units. And its size."""
        assert lead.split and lead.rows is not None
        own, places = lead.rows[self.rows].astype(float), self.frame.places[lead.split][self.rows]
        held = [split for split in self.splits if split != lead.split]
        while held and self._left(own, held)[2] < 1 - _EXPLAINED:  # It has another name too.
            held.remove(max(held, key=lambda s: self._left(own, [h for h in held if h != s])[2]))
        if not held:
            return None
        (x, terms, _), (y, _, _) = self._left(own, held), self._left(values, held)
        apart = places < 0  # The rows that are on neither side of the gap.
        apart |= (own == 0) & (places > 0) & (lead.finding.kind == "association")
        if apart.any():
            z = self._left(apart.astype(float), held)[0]
            if (length := self.weights @ z**2) > 1e-9:
                x, y, terms = (
                    *(v - z * (self.weights @ (z * v)) / length for v in (x, y)),
                    terms + 1,
                )
        if (spread := self.weights @ x**2) < 1e-9:
            return None
        slope = float(self.weights @ (x * y) / spread)
        pull = self.weights * x * (y - slope * x) / spread
        freedom = max(self.n - terms - 1, 1)
        variance = (pull**2 / self.frame.times[self.rows]).sum() * self.n / freedom
        for _, units in self.frame.units(lead.split):
            sums, count = np.bincount(units[self.rows], pull), len(np.unique(units[self.rows]))
            variance = max(variance, sums @ sums * count / max(count - 1, 1))
            freedom = min(freedom, max(count - 1, 1))
        reach = critical(ALPHA, freedom) * math.sqrt(variance)
        found = Group(
            name="", value=slope, interval=(slope - reach, slope + reach), n=round(self.n)
        )
        return found, abs(slope / (lead.finding.value or 1))


def _with_held(lead: Lead, model: _Model, values: Numbers) -> Lead:
    f = lead.finding
    assert f.standing and f.value
    if not (found := model.gap(lead, values)):
        return lead
    held, left = found
    assert held.interval
    is_clear = held.interval[0] * held.interval[1] > 0
    stays = is_clear and held.value * f.value > 0 and left >= _STAYS
    figures = say.gap(held.value, held.interval, f.unit)
    fate = "is" if stays else "turns round, to" if is_clear and left >= _STAYS else "fades to"
    text = f"{f.text} With the other columns held fixed, the gap {fate} {figures}."
    if stays and f.standing.part and f.direction == "higher":
        text += (
            f" These {say.counted(f.standing.own.n, f.noun)} are "
            f"{say.percent(f.standing.own.n / f.n)} of all, and account for "
            f"{say.percent(f.standing.part)} of {say.cases(f.label)}."
        )
    standing = f.standing.model_copy(update={"held": held, "is_driver": stays})
    finding = f.model_copy(update={"text": text, "standing": standing})
    return replace(lead, finding=finding, size=lead.size * (min(left, 1) if stays else _STAYS))


def together(frame: Frame, m: Measure, leads: Sequence[Lead]) -> Iterator[Finding]:
    """The rows that are in all of the leading groups in which a share is higher."""
    own = [x for x in leads if x.measure == m and (s := x.finding.standing) and s.is_driver]
    own = list(takewhile(lambda x: x.finding.direction == "higher", own[:3]))
    sample = frame.sample(m)
    while m.is_share and own[1:]:
        rows = np.all([x.rows for x in own if x.rows is not None], axis=0)
        sides = [frame.group("", m, sample, side) for side in (rows, ~rows)]
        inside, rest = sides
        if inside and rest and inside.n >= max(_FEWEST, _FEW * rest.n):
            break
        own.pop()
    else:
        return
    splits = [(x.split, x.split.groups.index(str(x.finding.group))) for x in own if x.split]
    where, n = listed(split.wheres[place] for split, place in splits), inside.n + rest.n
    test = " AND ".join(split.tests[place] for split, place in splits)
    part = sample.total(sample.top * rows) / sample.total(sample.top)
    yield Finding(
        kind="segment",
        text=f"Where {where}, {m.label} is {say.percent(inside.value)} against "
        f"{say.percent(rest.value)} elsewhere. These {say.counted(inside.n, frame.noun)} are "
        f"{say.percent(inside.n / n)} of all, and account for {say.percent(part)} of "
        f"{say.cases(m.label)}.",
        measure=m.name,
        label=m.label,
        by=splits[0][0].name,
        n=n,
        noun=frame.noun,
        unit=m.unit,
        standing=Standing(where=where, own=inside, rest=rest, part=part),
        query=f"SELECT coalesce({test}, false) AS in_group, count({m.top}) AS n, "
        f"{m.level(frame.weight)} AS level FROM {frame.table.sql} GROUP BY 1 ORDER BY 1",
    )
