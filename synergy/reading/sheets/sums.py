"""Rows that are the sum of others, whatever they are called. Small numbers add up by chance.

So in 100, 200, 300 the last row stays, with a note, while in 1,234, 2,210, 3,444 it is a sum.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence

from synergy.reading.sheets.cells import Raw, Row, is_missing, shown
from synergy.reading.sheets.columns import Origin
from synergy.reading.sheets.header import SAMPLE, typed_columns
from synergy.reading.sheets.periods import period
from synergy.reading.sheets.totals import figure_of
from synergy.text.numbers import written

SURE = 200.0
"""The odds against chance from which a row is taken for a sum."""
MOST_LABELS = 300
_GROUP = 1000


class Figures:
    """A table's labels and amounts. A row is given by its position."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows, sample = rows, rows[:SAMPLE]
        self.amounts = [
            index
            for index in sorted(typed_columns(rows) - {0})
            if any(figure_of(row.cells[index]) for row in sample)
            and not all(period(shown(row.cells[index])) for row in sample if row.cells[index])
        ]
        self.labels = [index for index in range(len(rows[0].cells)) if index not in self.amounts]
        self._usual = [
            i for i in self.labels if 2 * sum(bool(r.cells[i]) for r in sample) > len(sample)
        ]
        # Remarks after the figures do not name a row.
        self._naming = [
            i
            for i in self.labels
            if i < max(self.amounts, default=0)
            or (i in self._usual and len({r.cells[i] for r in sample}) > 1)
        ]
        self._usual = [index for index in self._usual if index in self._naming]
        self._commas = {
            i
            for i in self.amounts
            if any((f := figure_of(r.cells[i])) and f.point is None for r in sample)
        }
        self._shapes = Counter(_shape(shown(row.cells[i])) for row in sample for i in self.labels)

    def value(self, position: int, column: int) -> float:
        figure = figure_of(self.rows[position].cells[column])
        return (figure and figure.under("," if column in self._commas else ".")) or 0.0

    def words(self, position: int) -> list[str]:
        return [shown(cell) for i in self._naming if (cell := self.rows[position].cells[i])]

    def is_bare(self, position: int) -> bool:
        """Whether it lacks a label that records have."""
        return not all(self.rows[position].cells[index] for index in self._usual)

    def may_be_sum(self, position: int) -> bool:
        """A row with an id or a date of its own, or with all of several labels, is a record."""
        if len(self._usual) > 1 and not self.is_bare(position):
            return False
        words = self.words(position)
        own = (period(w) or ("0" in _shape(w) and self._shapes[_shape(w)] > 1) for w in words)
        return len(words) < 2 and not any(own)

    def odds(self, position: int, group: Sequence[int]) -> float:
        """Roughly the odds against its summing the group by chance, or 0 if it does not."""
        found: dict[tuple[int, ...], float] = {}
        matched = missed = 0
        for column in self.amounts:
            cell, total = self.rows[position].cells[column], self.value(position, column)
            terms = [term for other in group if (term := self.value(other, column))]
            if is_missing(cell) or not (total or terms):
                continue
            if not adds_up(total, terms):
                # A rate does not add up. A whole number that does not may be an id.
                if total.is_integer() and "%" not in shown(cell) and not self.is_bare(position):
                    return 0
                missed += min(terms, default=0) > total or total > max(terms, default=0)
                continue
            matched += 1
            cents = [round(term * 100) for term in terms]
            steps = tuple(cent // (math.gcd(*cents) or 1) for cent in cents)
            found[steps] = _odds(steps)  # Columns in proportion count once.
        return math.prod(found.values()) if matched and matched >= missed else 0


def _odds(steps: Sequence[int]) -> float:
    """Of terms with no common factor. The more there are, the rarer is a row as large as all."""
    size = float(sum(map(abs, steps)))
    if len(steps) < 2 or not sum(steps):
        return 1
    if min(steps) > 0 or max(steps) < 0:
        return size * 5.0 ** min(len(steps) - 2, 3)
    # Gains and losses cancel, unless it is a statement: an income, less its costs.
    return size * 30 if sum(steps) > 0 > max(steps[1:]) else max(map(abs, steps))


def _shape(label: str) -> str:
    return re.sub(r"\d+", "0", label)


def adds_up(total: float, terms: Sequence[float]) -> bool:
    """Whole numbers must add up exactly, and others to within their rounding."""
    places = max(len(written(number).partition(".")[2]) for number in [total, *terms[:20]])
    slack = 0.51 * math.sqrt(len(terms) + 1) * 10**-places if places > 1 else 0
    return bool(terms) and math.isclose(sum(terms), total, rel_tol=1e-9, abs_tol=slack)


def split_sums(rows: list[Row], origin: Origin, totalled: bool) -> tuple[list[Row], list[Row]]:
    """The data, and its sums. `totalled` says that a total was already found by its name."""
    if len(rows) < 3 or not (table := Figures(rows)).amounts:
        return rows, []
    last = len(rows) - 1
    readings = [_running(table, bare=True), _running(table, bare=False)]
    for edge, others in ((0, range(1, last + 1)), (last, range(last))):
        if not totalled and table.may_be_sum(edge) and (odds := table.odds(edge, others)):
            readings.insert(0, {edge: odds})
    for found in readings:
        odds = math.prod(
            min(odds * _set_apart(table, at), 1e9) for at, odds in [*found.items()][:9]
        )
        # Within a table there are many places at which chance can strike.
        odds /= len(rows) ** min(len(found) - 1, 2)
        if found and odds >= (SURE if {0, last} & found.keys() else SURE * 10 * len(rows)):
            sums = [rows[position] for position in found]
            origin.note(f"a row that is the sum of others is left out ({origin.at(sums)}).")
            return [row for position, row in enumerate(rows) if position not in found], sums
    if not (totalled or table.labels[1:]) and any(last in found for found in readings):
        _note_chance(rows[-1:], origin)
    return rows, []


def _note_chance(rows: Sequence[Row], origin: Origin) -> None:
    origin.note(
        f"a row that may be the sum of others by chance is kept as data ({origin.at(rows)}). "
        "Delete it if it is a total."
    )


def _set_apart(table: Figures, position: int) -> float:
    rows = table.rows
    gap = (
        position > 1 and not rows[position].touches(rows[position - 1]) and rows[1].touches(rows[0])
    )
    return SURE / 2 if table.is_bare(position) or gap else 1


def _running(table: Figures, bare: bool) -> dict[int, float]:
    """Each row that sums the rows since the last such row, or all the rows before it."""
    found: dict[int, float] = {}
    kept: list[int] = []
    start = 0
    for position in range(len(table.rows)):
        last = position == len(table.rows) - 1
        near = len(kept) - start <= (_GROUP if bare else 30)
        groups = [kept[start:]] if near or last else []
        groups += [kept] if start and (last or len(kept) < 30) else []
        if groups and (table.is_bare(position) or not bare) and table.may_be_sum(position):
            least = 1 if bare and found else 2
            odds = max((table.odds(position, g) for g in groups if len(g) >= least), default=0)
            if odds:
                found[position], start = odds, len(kept)
                continue
        kept.append(position)
    return found


def split_margins(rows: list[Row], origin: Origin) -> tuple[list[Row], list[Row]]:
    """The data, and the rows of a label that in every group is the sum of the other labels."""
    if len(rows) < 6 or len((table := Figures(rows)).labels) < 2 or not table.amounts:
        return rows, []
    margins: set[int] = set()
    for column in table.labels:
        if len({row.cells[column] for row in rows[:_GROUP]}) > MOST_LABELS:
            continue
        others = [index for index in table.labels if index != column]
        groups: dict[tuple[Raw, ...], dict[Raw, int]] = {}
        for position, row in enumerate(rows):
            group = groups.setdefault(tuple(row.cells[index] for index in others), {})
            if group.setdefault(row.cells[column], position) != position:
                break  # The labels do not tell the rows apart, so these are no groups.
        else:
            margins.update(_margin(table, list(groups.values()), origin))
    if not margins:
        return rows, []
    sums = [rows[position] for position in sorted(margins)]
    origin.note(f"a row that is the sum of others is left out ({origin.at(sums)}).")
    return [row for position, row in enumerate(rows) if position not in margins], sums


def _margin(table: Figures, groups: Sequence[dict[Raw, int]], origin: Origin) -> list[int]:
    for label in groups[0] if groups[1:] else ():
        odds = set()  # Groups in proportion count once.
        for group in groups:
            rest = [position for other, position in group.items() if other != label]
            found = table.odds(group[label], rest) if label in group else 0
            if not found and (label not in group or table.value(group[label], table.amounts[0])):
                break
            odds.add(max(found, 1))
        else:
            if math.prod(sorted(odds)[-9:]) * 10 ** min(len(odds) - 1, 3) >= SURE:
                return [group[label] for group in groups]
            if max(odds) > 1:
                _note_chance([table.rows[group[label]] for group in groups], origin)
    return []
