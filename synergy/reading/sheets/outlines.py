"""Labels that are written once for a group of rows, above it or beside its first row."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

from synergy.reading.sheets.cells import Raw, Row, is_label, shown
from synergy.reading.sheets.columns import Origin
from synergy.reading.sheets.levels import Name
from synergy.reading.sheets.periods import period
from synergy.reading.sheets.sums import SURE, Figures, adds_up

_MOST_LEVELS = 3
_ALONE = -1
"""The level of a record that stands beside the groups, in none of them."""


def flatten(rows: list[Row], totals: list[Row], origin: Origin) -> tuple[int, list[Row], list[Row]]:
    """Turns the rows that head groups into labels of their rows.

    Gives the number of columns added in front, the records, and the rows taken out.
    """
    levels = _levels(rows, totals) if len(rows) > 3 else []
    leaves = [row for row, level in zip(rows, levels, strict=False) if not level]
    depth, one_column = max(levels, default=0), all(row.cells[0] for row in leaves)
    if not depth or not (one_column or not any(any(row.cells[:depth]) for row in leaves)):
        return 0, rows, []
    path: list[Raw] = []
    records, heads = [], []
    for row, level in zip(rows, levels, strict=False):
        if level == _ALONE:
            records.append(row._replace(cells=row.cells[:1] + row.cells))
        elif level:
            path[depth - level :] = [row.filled()[0]]
            heads.append(row)
        else:
            records.append(row._replace(cells=path + row.cells[0 if one_column else depth :]))
    origin.note(f"a row that heads a group is read as its label, not as data ({origin.at(heads)}).")
    if root := rows[len(levels) :]:
        origin.note(f"totals are left out of the table ({origin.at(root)}).")
    return depth * one_column, records, heads + root


def _levels(rows: list[Row], totals: list[Row]) -> list[int]:
    """Each row's height above the records. A last row that totals them all has none."""
    table = Figures(rows)
    if not table.amounts or any(len(table.words(at)) != 1 for at in range(len(rows))):
        return []
    if levels := _headed(table) or _indented(table):
        return levels
    rooted = Figures(rows + totals[-1:])
    for depth in range(_MOST_LEVELS, 0, -1):
        if levels := _nested(rooted, depth, SURE if totals else 1) or _nested(table, depth, 0):
            return levels
    return _ragged(rooted) if totals and all(row.cells[0] for row in rows) else []


def _ragged(table: Figures) -> list[int]:
    """Where only some rows are broken down, and the last row's total bears that out."""
    *values, _ = (table.value(position, table.amounts[0]) for position in range(len(table.rows)))
    levels: list[int] = []
    while (head := len(levels)) < len(values):
        sums = enumerate(accumulate(values[head + 1 : head + 50]), 1)
        size = next(
            (n for n, total in sums if n > 1 and total and math.isclose(total, values[head])), 0
        )
        levels += [1, *[0] * size] if size else [_ALONE]
    tops = [position for position, level in enumerate(levels) if level]
    return levels if 1 in levels and table.odds(len(values), tops) > 1 else []


def _indented(table: Figures) -> list[int]:
    """By a workbook's indents, since an average or a count of people over a group is no sum."""
    steps = sorted({row.indent for row in table.rows}, reverse=True)
    levels = [steps.index(row.indent) for row in table.rows]
    for head, level in enumerate(levels):
        end = next((at for at in range(head + 1, len(levels)) if levels[at] >= level), len(levels))
        if level and levels[head + 1 : head + 2] != [level - 1]:
            return []
        terms = [
            table.value(at, table.amounts[0]) for at in range(head, end) if levels[at] == level - 1
        ]
        stated = table.value(head, table.amounts[0])
        if (
            level
            and stated
            and not min(*terms, sum(terms)) - 1e-6 <= stated <= max(*terms, sum(terms)) + 1e-6
        ):
            return []
    return levels if levels[0] == len(steps) - 1 > 0 else []


def _headed(table: Figures) -> list[int]:
    """1 for a heading with no figures, and 0 for a record."""
    levels = [int(len(row.filled()) == 1) for row in table.rows]
    if not levels[0] or levels[-1] or sum(levels) < 2 or (1, 1) in pairwise(levels):
        return []
    indented = all(bool(row.cells[0]) == n for row, n in zip(table.rows, levels, strict=True))
    return levels if indented or _labels_recur(table, levels) else []


def _labels_recur(table: Figures, levels: Sequence[int]) -> bool:
    """Whether the groups have their own names, and list the same things once each."""
    heads = {table.words(at)[0] for at, level in enumerate(levels) if level}
    groups: list[list[str]] = []
    for position, level in enumerate(levels):
        if level:
            groups.append([])
        else:
            groups[-1].append(table.words(position)[0])
    inner = [label for group in groups for label in group]
    once = all(len(set(group)) == len(group) for group in groups)
    return once and len(set(inner)) < len(inner) and heads.isdisjoint(inner)


def _nested(table: Figures, depth: int, rooted: float) -> list[int]:
    """Each row's height in a tree in which every heading is the sum of what it heads.

    `rooted` is the odds that the last row totals the tree, or 0 if it is a part of it.
    """
    count = len(table.rows) - bool(rooted)
    levels: list[int] = []
    odds: list[float] = []

    def take(level: int, column: int) -> bool:
        head = len(levels)
        levels.append(level)
        children: list[int] = []
        terms: list[float] = []
        while level and len(levels) < count:
            whole = adds_up(table.value(head, column), terms)
            if whole and table.value(len(levels), column):
                break
            children.append(len(levels))
            terms.append(table.value(len(levels), column))
            if len(terms) > 500 or not take(level - 1, column):
                return False
        if level:
            odds.append(table.odds(head, children))
        return not level or bool(odds[-1])

    for column in table.amounts[:3]:
        levels.clear()
        odds.clear()
        while len(levels) < count and take(depth, column):
            pass
        tops = [position for position, level in enumerate(levels) if level == depth]
        # A level that adds nothing would be found in any run of equal figures.
        if len(levels) < count or not all(odds) or len(tops) < 2 or max(odds) == 1:
            continue
        shaped = _labels_recur(table, levels) or not all(row.cells[0] for row in table.rows)
        root = table.odds(count, tops) * rooted if rooted else 1
        if math.prod(odds[:9]) * root * (SURE / 2 if shaped else 1) >= SURE:
            return levels
    return []


def fill_down(names: Sequence[Name], rows: list[Row], origin: Origin) -> tuple[list[Row], str]:
    """The rows with their outline's labels, and a doubt about the first column if it is unclear."""
    depth = next((i for i in range(len(names)) if all(row.cells[i] for row in rows)), 0)
    if not depth or not all(rows[0].cells[:depth]) or not _is_key(rows, 0):
        return rows, ""
    starts = [position for position, row in enumerate(rows) if row.cells[0]]
    groups = [rows[a:b] for a, b in pairwise([*starts, len(rows)])]
    if len({group[0].cells[0] for group in groups}) < len(groups):
        return rows, ""  # An outline names each group once.
    # Beside an amount that is given once for several lines, only the key belongs to them all.
    outer = depth if all(_is_key(rows, index) for index in range(depth)) else 1
    firsts = [position for position, row in enumerate(rows) if any(row.cells[:outer])]
    inner = [[r.cells[depth] for r in rows[a:b]] for a, b in pairwise([*firsts, len(rows)])]
    name = " ".join(names[0]) or "Column 1"
    blank = origin.at([row for row in rows if not row.cells[0]])
    long = sum(len(group) > 1 for group in groups)
    once = _is_key(rows, depth) and all(len(set(labels)) == len(labels) for labels in inner)
    seen = [row.cells[depth] for row in rows]
    ordered = len(set(seen)) < len(seen) and 2 * long >= len(groups)
    if once and len(groups) > 1 and (long == len(groups) or ordered):
        origin.note(f'a blank in "{name}" is read as the label above it ({blank}).')
        filled = rows[:1]
        for row in rows[1:]:
            first = next((index for index in range(outer) if row.cells[index]), outer)
            filled.append(row._replace(cells=filled[-1].cells[:first] + row.cells[first:]))
        return filled, ""
    cause = f"is blank ({blank}), which may mean the label above or none. Fill those cells in."
    if 2 * long > len(groups) > 1:
        origin.note(f'column "{name}" is not computed on: it {cause}')
        return rows, f"It {cause}"
    if once and (len(groups) == 1 or len(set(seen)) < len(seen)):
        origin.note(f'column "{name}" {cause}')
    return rows, ""


def _is_key(rows: Sequence[Row], column: int) -> bool:
    cells = {row.cells[column] for row in rows[:500]} - {""}
    return all(is_label(cell) or period(shown(cell)) for cell in cells)
