"""A table's measures and groups as arrays, and the gap between two sets of its rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from synergy.analysis.estimates import Difference, Estimate, Numbers, Sample, estimate, fisher
from synergy.analysis.kit.measures import MOST_VALUES, Measure, Split, splits_of
from synergy.analysis.structure import count_column
from synergy.records.findings import Finding, Group
from synergy.tables.database import Database
from synergy.tables.schema import MOST_GROUPS, Column, Table

Mask = NDArray[np.bool_]
Codes = NDArray[np.intp]

FEWEST = 5
"""Rows, or units, in a group that is compared."""
_MOST_SPLITS = 40
_MOST_IDS = 3
_EXACT = 2000


@dataclass(frozen=True)
class Lead:
    """A finding, with what ranks it among others."""

    finding: Finding
    measure: Measure
    size: float
    """From 0 to 1, as a correlation is."""
    split: Split | None = None
    rows: Mask | None = field(default=None, compare=False)
    """Those of its group."""


@dataclass(frozen=True)
class Gap:
    own: Group
    rest: Group
    difference: Difference
    p: float


class Frame:
    def __init__(
        self, table: Table, db: Database, measures: Sequence[Measure], others: Sequence[Measure]
    ) -> None:
        """The numbers among `others` are cut into bands to split the rows by."""
        self.table, self.db, self.weight = table, db, count_column(table, db)
        counts = (self.weight.name,) if self.weight else None
        self.measures = [m for m in measures if m.columns != counts]
        self.splits = splits_of(table, [m for m in others if m.columns != counts], db)
        self.splits = self.splits[:_MOST_SPLITS]
        self.ids = [c for c in table.repeated_ids if c.distinct > MOST_GROUPS][:_MOST_IDS]
        self.noun = "cases" if self.weight else table.noun
        self.looked_at = Counter[tuple[str, bool]]()
        """The comparisons made, by their measure and by whether they are over time."""
        self._borrowed: dict[Split, list[int]] = {}
        used = [*self.measures, *(s.number for s in self.splits if s.number)]
        numbers = {cell: None for m in used for cell in (m.top, m.bottom) if cell != "1"}
        cells = [
            *(f"coalesce(({cell})::DOUBLE, 'nan')" for cell in numbers),
            *(split.place for split in self.splits),
            *(f"if({c.sql} IS NULL, 0, hash({c.sql}) | 1)" for c in self.ids),
            f"coalesce({self.weight.sql if self.weight else 1}, 0)::DOUBLE",
        ]
        named = ", ".join(f"{cell} AS _{n}" for n, cell in enumerate(cells))
        loaded = iter(db.arrays(f"SELECT {named} FROM {table.sql}").values())
        self._numbers = {cell: next(loaded) for cell in numbers} | {"1": np.ones(table.rows)}
        self.places: dict[Split, Codes] = {split: next(loaded) for split in self.splits}
        self._units = {column: _units(next(loaded)) for column in self.ids}
        self.times: Numbers = next(loaded)

    def look(self, measure: Measure, comparisons: int, over_time: bool = False) -> None:
        self.looked_at[measure.name, over_time] += comparisons

    def sample(self, m: Measure) -> Sample:
        """Every row. One with no value stands for no unit."""
        top, bottom = self._numbers[m.top], self._numbers[m.bottom]
        known = np.isfinite(top + bottom)
        return Sample(np.where(known, top, 0), np.where(known, bottom, 0), self.times * known)

    def values(self, m: Measure) -> Numbers:
        """Each row's own, or NaN."""
        bottom = self._numbers[m.bottom]
        found = self._numbers[m.top] / np.where(bottom == 0, np.nan, bottom)
        return np.where(np.isfinite(found), found, np.nan)

    def borrowed(self, split: Split) -> list[int]:
        """A value that only repeats an earlier column's, as "no car" does under "make of car"."""
        if split not in self._borrowed:
            earlier = self.splits[: self.splits.index(split)] * (len(split.groups) > 2)
            same = {n for other in earlier if not split.number for n in self.shared(split, other)}
            self._borrowed[split] = list(same) * (len(same) == 1)
        return self._borrowed[split]

    def shared(self, split: Split, other: Split) -> list[int]:
        """Its groups whose rows are just those of one of the other's."""
        size = MOST_VALUES + 1
        cells = (self.places[split].astype(int) + 1) * size + self.places[other] + 1
        counts = np.bincount(cells, minlength=size * size).reshape(size, size)
        is_same = (
            (counts == counts.sum(0)) & (counts == counts.sum(1)[:, None]) & (counts >= FEWEST)
        )
        return [int(n) for n in np.flatnonzero(is_same[1:].any(1))]

    def units(self, split: Split | None = None) -> Iterator[tuple[Column, Codes]]:
        """For each id that repeats, the unit of each row."""
        return ((c, u) for c, u in self._units.items() if not split or c.name != split.name)

    def level(self, m: Measure, sample: Sample, rows: Mask) -> Estimate | None:
        """Where rows share an id, it is only as sure as the units make it."""
        rows = rows & (sample.times > 0)
        found = _estimate(m, sample.where(rows))
        for _, units in self.units() if found else ():
            assert found
            sums = np.bincount(units[rows], _pull(sample, rows)[rows])
            found = _widened(found, float(sums @ sums), _count(units[rows]))
        return found

    def group(self, name: str, m: Measure, sample: Sample, rows: Mask) -> Group | None:
        if not (level := self.level(m, sample, rows)):
            return None
        n = round(sample.times[rows].sum())
        return Group(name=name, value=level.value, interval=level.interval(), n=n)

    def gap(self, m: Measure, sample: Sample, split: Split, own: Mask, rest: Mask) -> Gap | None:
        """None if either side has too few units."""
        own, rest = own & (sample.times > 0), rest & (sample.times > 0)
        a, b = (_estimate(m, sample.where(rows)) for rows in (own, rest))
        if not (a and b) or min(a.n, b.n) < FEWEST:
            return None
        sizes, plain = (round(a.n), round(b.n)), a.variance + b.variance
        pull = _pull(sample, own) - _pull(sample, rest)
        stretch, fewest = 1.0, np.inf
        for column, units in self.units(split):
            if (count := min(_count(units[own]), _count(units[rest]))) >= FEWEST:
                sums = np.bincount(units, pull)
                stretch = max(stretch, float(sums @ sums) * count / (count - 1) / (plain or 1))
                fewest = min(fewest, count)
            elif column.distinct > MOST_VALUES:
                return None
        a, b = (_widened(e, e.variance * stretch, fewest) for e in (a, b))
        d = Difference(b, a)
        p = d.p
        if not (m.is_share or m.is_median):  # Each test alone is fooled by a long tail.
            spread = (a.variance * a.n * (a.n - 1) + b.variance * b.n * (b.n - 1)) / (a.n + b.n - 2)
            p = max(p, Difference(*(replace(e, variance=spread / e.n) for e in (b, a))).p)
        elif fewest < np.inf:
            p = max(p, Difference(*(replace(e, is_share=False) for e in (b, a))).p)
        elif m.is_share and min(sizes) < _EXACT:  # The z-test is too bold far out in its tail.
            p = max(p, fisher(*(round(x) for e in (a, b) for x in (e.value * e.n, e.n))))
        sides = zip((a, b), sizes, strict=True)
        one, other = (Group(name="", value=e.value, interval=e.interval(), n=n) for e, n in sides)
        return Gap(one, other, d, p)


def _estimate(m: Measure, sample: Sample) -> Estimate | None:
    return estimate(sample, "share" if m.is_share else "median" if m.is_median else "ratio")


def _pull(sample: Sample, rows: Mask) -> Numbers:
    """How far each row moves the level of these rows."""
    times = sample.times * rows
    whole = times @ sample.bottom
    return times * (sample.top - times @ sample.top / whole * sample.bottom) / whole


def _widened(level: Estimate, variance: float, units: float) -> Estimate:
    """A share's interval comes from its n, so that shrinks to what the variance is worth."""
    freedom = min(level.freedom, max(units - 1, 1))
    if not 0 < level.variance < variance:
        return replace(level, freedom=freedom)
    n = level.n * level.variance / variance if level.is_share else level.n
    return replace(level, variance=variance, n=n, freedom=freedom)


def _count(units: Codes) -> int:
    return int(np.count_nonzero(np.bincount(units)))


def _units(hashes: NDArray[np.uint64]) -> Codes:
    """A row with no id is a unit of its own."""
    own = np.where(hashes == 0, np.arange(len(hashes), dtype=np.uint64), hashes.astype(np.uint64))
    return np.unique(own, return_inverse=True)[1]
