"""What goes together only by definition, such as a total and its parts."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, pairwise

import numpy as np

from synergy.analysis.estimates import Numbers
from synergy.analysis.kit.frame import Frame, Lead, Mask
from synergy.analysis.kit.measures import Measure, Split

_SAMPLE = 2000
_MOST_NUMBERS = 16
_MOST_LEADS = 60
_FEWEST = 20
_MISS = 0.005
"""The share of a column's variance that a formula may leave, for rounding and small fees."""
_SAME_ROWS = 0.9


class Ties:
    def __init__(self, frame: Frame) -> None:
        self.frame, step = frame, max(frame.table.rows // _SAMPLE, 1)
        numbers = [split.number for split in frame.splits if split.number][:_MOST_NUMBERS]
        values = {m.name: frame.values(m)[::step] for m in numbers}
        self.copies: dict[str, str] = {}
        """A number that is an earlier one in other units, and that one."""
        for a, b in combinations(values, 2):
            if _missed(values[b], values[a]) < _MISS:
                self.copies.setdefault(b, a)
        values = {name: v for name, v in values.items() if name not in self.copies}
        self.parts = dict(_formulas(values))
        """For a number that is worked out from others, those."""

    def follows(self, m: Measure, split: Split) -> bool:
        """The measure is part of the column's definition, or the other way round."""
        a, b = (self.copies.get(name, name) for name in (m.name, split.name))
        if a == b or a in self.parts.get(b, ()) or b in self.parts.get(a, ()):
            return True
        if set(m.columns) & set(split.columns):
            return True
        values, places = self.frame.values(m), self.frame.places[split] + 1
        values, places = values[known := np.isfinite(values)], places[known]
        if split.number and _is_cut(self.frame.values(split.number)[known], values > 0, m):
            return True
        if m.is_share:
            return _decides(values, places) or _is_a_sequel(values, places)
        return _exists_only_in(values, places) or (not split.number and _is_banded(values, places))

    def without_definitions(self, leads: Sequence[Lead], asked: Sequence[Measure]) -> list[Lead]:
        """The first of those that say something. In what is asked about, even 100% is news."""

        def is_real(lead: Lead) -> bool:
            if not (lead.finding.standing and lead.split):
                return True
            is_given = lead.measure not in asked and _is_structural(lead, self.frame)
            return not (is_given or self.follows(lead.measure, lead.split))

        return list(islice(filter(is_real, leads), _MOST_LEADS))

    def holdable(self, m: Measure) -> list[Split]:
        """The columns to hold fixed."""
        own = (s for s in self.frame.splits if s.name not in (*self.copies, *self.parts))
        return [split for split in own if not self.follows(m, split)]


def restates(lead: Lead, earlier: Lead) -> bool:
    """It is about the same two columns, or about the same rows under another name."""
    a, b = lead.finding, earlier.finding
    if lead.measure.columns == earlier.measure.columns and a.by == b.by:
        if a.kind == "trend":
            return (lead.measure, a.direction) == (earlier.measure, b.direction)
        is_item = lead.split and earlier.split and lead.split != earlier.split
        return lead.measure.is_value or (a.measure == b.measure and not is_item)
    if not (lead.split and earlier.split and lead.rows is not None and earlier.rows is not None):
        return False
    if (lead.measure.columns, lead.split.columns) == (
        earlier.split.columns,
        earlier.measure.columns,
    ):
        return True
    return lead.measure.columns == earlier.measure.columns and _same_rows(lead.rows, earlier.rows)


def _same_rows(a: Mask, b: Mask) -> bool:
    if len(a) != len(b) or a.all() or b.all():
        return False
    return bool(abs(np.corrcoef(a, b)[0, 1]) >= _SAME_ROWS)


def _missed(target: Numbers, *terms: Numbers) -> float:
    """The share of its variance that the best weighted sum of the terms leaves."""
    known = np.isfinite(target + sum(terms))
    if known.sum() < _FEWEST or not np.ptp(target[known]):
        return 1
    matrix = np.column_stack([term[known] - term[known].mean() for term in terms])
    own = target[known] - target[known].mean()
    return float((own - matrix @ np.linalg.lstsq(matrix, own)[0]).var() / own.var())


def _formulas(values: dict[str, Numbers]) -> Iterator[tuple[str, set[str]]]:
    """Products and sums of two or three. Of a + b = c, the largest is taken for the result."""
    left = sorted(values, key=lambda name: -np.nanmean(np.append(abs(values[name]), 0)))
    for name in list(left):
        others, own = [other for other in left if other != name], values[name]
        for parts in (*combinations(others, 2), *combinations(others[:8], 3)):
            terms = [values[part] for part in parts]
            if min(_missed(own, np.prod(terms, axis=0)), _missed(own, *terms)) < _MISS:
                left.remove(name)
                yield name, set(parts)
                break


def _decides(hits: Numbers, places: np.ndarray) -> bool:
    """The group says for sure whether a row counts, as a reason for leaving says who left."""
    sizes, counts = np.bincount(places), np.bincount(places, hits)
    rarer = min(counts.sum(), sizes.sum() - counts.sum())
    return bool(np.minimum(counts, sizes - counts).sum() <= 0.01 * rarer)


def _is_a_sequel(hits: Numbers, places: np.ndarray) -> bool:
    """Only the rows that count have a value in it, though not all of them do."""
    sizes, counts = np.bincount(places), np.bincount(places, hits)
    rarer = counts if 2 * counts.sum() < sizes.sum() else sizes - counts
    is_pure, usual = (rarer == sizes) & (sizes > 0), int(sizes.argmax())
    has_values = usual == 0 or is_pure.sum() > 1
    return bool(has_values and _FEWEST <= sizes[is_pure].sum() == sizes.sum() - sizes[usual])


def _is_cut(numbers: Numbers, hits: Mask, m: Measure) -> bool:
    """A flag that says whether a number is past some line."""
    a, b = (side[np.isfinite(side)] for side in (numbers[hits], numbers[~hits]))
    is_flag = m.is_share and min(len(a), len(b)) >= _FEWEST
    return is_flag and bool(a.min() > b.max() or b.min() > a.max())


def _exists_only_in(values: Numbers, places: np.ndarray) -> bool:
    """It is nought in all of some groups and in none of the others."""
    return bool((values == 0).sum() >= _FEWEST) and _decides((values == 0).astype(float), places)


def _is_banded(values: Numbers, places: np.ndarray) -> bool:
    """The groups are ranges of the number that meet, as age groups are."""
    parts = [values[places == place] for place in np.unique(places) if place]
    ranges = sorted((part.min(), part.max()) for part in parts)
    gaps = [b[0] - a[1] for a, b in pairwise(ranges)]
    widest = max((high - low for low, high in ranges), default=0)
    return len(values) >= _FEWEST and bool(gaps) and 0 <= min(gaps) <= max(gaps) <= widest / 4


def _is_structural(lead: Lead, frame: Frame) -> bool:
    """One label has a value only when another has some value, as a city has its country."""
    s = lead.finding.standing
    if not (s and lead.split and lead.measure.is_share):
        return False
    if s.own.value in (0, 1) or s.rest.value in (0, 1) or lead.size >= _SAME_ROWS:
        return True
    own = (split for split in frame.splits if split.columns == lead.measure.columns)
    return any(frame.shared(split, lead.split) for split in own)


def distinct(leads: Sequence[Lead]) -> list[Lead]:
    kept: list[Lead] = []
    for lead in leads:
        kept += [lead] * (not any(restates(lead, earlier) for earlier in kept))
    return kept
